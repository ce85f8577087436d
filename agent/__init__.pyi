from .advice import Advice as Advice
from .advice import Verdict as Verdict
from .dataset.benchmarks import build_benchmark as build_benchmark
from .dataset.build import build_dataset as build_dataset
from .dataset.dataset import Dataset as Dataset
from .dataset.dataset import load_dataset as load_dataset
from .evaluation.quick import quick_scores as quick_scores
from .evaluation.scoring import evaluate as evaluate
