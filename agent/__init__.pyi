from .advice import Advice as Advice
from .advice import Verdict as Verdict
