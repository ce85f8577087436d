"""Gather the forecasts of models and baselines, and make their scorecard."""

import collections
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dpsim.settings import load_named
from icm import Requirements
from weather_data import InputError

from ..advice.advisor import Advisor
from ..advice.rule import DEFAULT_CAP
from ..dataset.dataset import Dataset, load_dataset
from . import baselines
from .measures import scores
from .oracle import oracle
from .predictions import predicted
from .report import Scorecard, scorecard
from .trial import PROBABILITIES, Forecast, Trial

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


def advised(trial: Trial, advisor: Advisor, name: str) -> Forecast:
    advice = advisor.advise_rows(trial.dataset, trial.split)
    return Forecast(
        name,
        advice[list(PROBABILITIES)].to_numpy(np.float64),
        advice["may_leave"].to_numpy(),
        certainty=np.where(advice["unfamiliar"], np.nan, advice["certainty"]),
        top_score=advice["top_score"].to_numpy(),
        case_share=advice["case_share"].to_numpy(),
        seen=_rows_seen(trial, advisor) / len(trial.rows),
    )


def _rows_seen(trial: Trial, advisor: Advisor) -> int:
    """How many rows lie in weather that the advisor was trained on, with whatever seed."""
    return sum(
        int(np.diff(np.searchsorted(trial.ticks[rows], span))[0])
        for log, rows in trial.by_log.items()
        for span in advisor.trained_on_weather(trial.dataset.logs[log].weather)
    )


def quick_scores(
    dataset: Dataset | str | Path,
    split: str,
    models: Mapping[str, Advisor | ArrayLike],
    *,
    cap: float = DEFAULT_CAP,
    boosting: bool = False,
) -> pd.DataFrame:
    """A row for each model, "always <5m" and persistence; a column for each measure.

    A model is an `Advisor`, or probabilities (rows, 3) in the order of `dataset.rows(split)`.
    """
    trial = Trial(load_dataset(dataset), split, draws=0)
    forecasts = [
        advised(trial, model, name)
        if isinstance(model, Advisor)
        else trial.forecast(name, model, cap)
        for name, model in models.items()
    ]
    forecasts += baselines.forecasts(trial, cap, with_boosting=boosting)
    table = {
        each.name: {name: e.value for name, e in scores(trial, each).estimates.items()}
        for each in forecasts
    }
    return pd.DataFrame(list(table.values()), index=list(table), dtype=float)
