from .predictions import write_template as write_template
from .quick import quick_scores as quick_scores
from .scorecard import Scorecard as Scorecard
from .scoring import evaluate as evaluate
