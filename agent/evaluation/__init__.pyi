from .evaluate import evaluate as evaluate
from .evaluate import quick_scores as quick_scores
from .predictions import write_template as write_template
from .report import Scorecard as Scorecard
