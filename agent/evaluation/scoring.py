"""Gather the forecasts of models and baselines, and make their scorecard."""

import collections
from collections.abc import Callable, Sequence
from pathlib import Path

from dpsim.settings import load_named
from icm import Requirements
from weather_data import InputError

from ..advisor import Advisor
from ..dataset.dataset import Dataset, load_dataset
from ..rule import DEFAULT_CAP
from . import baselines
from .advised import advised
from .oracle import oracle
from .predictions import predicted
from .scorecard import Scorecard, scorecard
from .trial import Trial

BUNDLED = "bundled"  # in place of a model's path

Paths = str | Path | Sequence[str | Path]


def evaluate(
    dataset: Dataset | str | Path,
    models: Paths = (),
    predictions: Paths = (),
    *,
    split: str = "test",
    moe: str | Path = "home",
    oracle_reruns: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Scorecard:
    """Score files of `predictions` and trained `models`; with neither, the bundled model.

    The model "bundled" is that one too. `moe` is "home", "away" or a TOML file of required
    levels. The oracle joins the baselines if it is given `oracle_reruns`, such as 64.
    """
    dataset = load_dataset(dataset)
    requirements = load_named(moe, Path(__file__).with_name("requirements"), Requirements)
    models, predictions = _listed(models), _listed(predictions)
    models = models if models or predictions else [BUNDLED]
    advisors = [Advisor.load(None if model == BUNDLED else model) for model in models]
    cap = advisors[0].risk if advisors else DEFAULT_CAP
    trial = Trial(dataset, split)

    paths = [*predictions, *models]
    names = _names(paths)
    # The oracle's re-runs take some ten times as long as all the rest.
    steps = len(paths) + 2
    total = steps * (1 if oracle_reruns is None else 10)
    report = progress or (lambda done, total: None)
    report(0, total)

    forecasts = []
    for path, name, advisor in zip(paths, names, [None] * len(predictions) + advisors, strict=True):
        forecasts.append(
            advised(trial, advisor, name) if advisor else predicted(trial, path, name, cap)
        )
        report(len(forecasts), total)
    against = baselines.forecasts(trial, cap)
    report(steps - 1, total)

    if oracle_reruns is not None:

        def rerun(done: float, rows: float) -> None:
            report(steps + (total - steps) * done / rows, total)

        against.append(oracle(trial, cap, oracle_reruns, scheduler=scheduler, progress=rerun))
    card = scorecard(trial, forecasts, against, requirements, cap)
    report(total, total)
    return card


def _listed(paths: Paths) -> list[str | Path]:
    if hasattr(paths, "shape"):
        raise InputError("Save the probabilities to a file and name that, or use quick_scores.")
    return [paths] if isinstance(paths, str | Path) else list(paths)


def _names(paths: Sequence[str | Path]) -> list[str]:
    """Each file's name, or its whole path where that is needed to tell it from another."""
    short = ["bundled model" if path == BUNDLED else Path(path).resolve().name for path in paths]
    uses = collections.Counter([*short, *baselines.NAMES])
    names = [
        name if uses[name] == 1 else str(Path(path).resolve())
        for name, path in zip(short, paths, strict=True)
    ]
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is named twice. Name each model once.")
    return names
