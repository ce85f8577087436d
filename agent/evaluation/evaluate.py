"""The public calls that score models: `evaluate` in full, and `quick_scores` for a quick look.

Both turn each trained model or table of probabilities into a `Forecast`, add the baselines, and
score all of them on the same rows.
"""

import collections
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dpsim.settings import load_named
from icm import Requirements
from weather_data import InputError, spans

from ..advice.advisor import Advisor
from ..advice.rule import DEFAULT_CAP
from ..dataset.dataset import Dataset, load_dataset
from ..drift import INNER_RING, PROBABILITIES
from ..predictor.model import BUNDLED_NAME
from . import baselines
from .circles import reworded
from .measures import scores
from .oracle import chances, tallies
from .predictions import predicted
from .report import Scorecard, scorecard
from .trial import Forecast, Trial

Paths = str | Path | Sequence[str | Path]


def evaluate(
    dataset: Dataset | str | Path,
    models: Paths = (),
    predictions: Paths = (),
    *,
    split: str = "test",
    moe: str | Path = "home",
    trust_position: bool = False,
    watch_circle: float = INNER_RING,
    oracle_reruns: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Scorecard:
    """Score models beside the baselines, with confidence intervals.

    With neither `models` nor `predictions`, the bundled model is scored.

    Args:
        dataset: A dataset, or its folder.
        models: Folders of trained models. "bundled" stands for the bundled model.
        predictions: CSV or Parquet files of class probabilities, as from `write_template`.
        split: The part of the dataset to score.
        moe: The levels required of the measures of effectiveness: "home", "away" or a TOML file.
        trust_position: Let the models grant leave on a position that nothing confirms.
        watch_circle: The radius (m) that sets the classes and the advice, from 2 to 10. For any
            but 5 m the dataset's logs are read, and files of predictions are refused.
        oracle_reruns: The most times that the oracle simulates each stretch again, such as 64. None
            leaves the oracle out.
        workers: The number of local threads. The default is one for each core.
        scheduler: Where the oracle's simulations run, as for `dpsim.simulate`.
        progress: Called with the work done so far and the total.

    Returns:
        The report, and each model's advice for every scored row.
    """
    dataset = load_dataset(dataset)
    requirements = load_named(moe, Path(__file__).with_name("requirements"), Requirements)
    if not Path(moe).is_file():  # The shipped levels are worded for the 5 m circle.
        requirements = reworded(requirements, watch_circle)
    models, predictions = _listed(models), _listed(predictions)
    models = models if models or predictions else [BUNDLED_NAME]
    if trust_position and not models:
        raise InputError("--trust-position has no effect on files of predictions. Leave it out.")
    if predictions and watch_circle != INNER_RING:
        raise InputError("Files of predictions hold the classes at 5 m. Leave out --watch-circle.")
    folders = (None if model == BUNDLED_NAME else model for model in models)
    advisors = [
        Advisor.load(folder, trust_position=trust_position, watch_circle=watch_circle)
        for folder in folders
    ]
    cap = advisors[0].risk if advisors else DEFAULT_CAP
    trial = Trial(dataset, split, circle=watch_circle)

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
            advised(trial, advisor, name, workers) if advisor else predicted(trial, path, name, cap)
        )
        report(len(forecasts), total)
    against = baselines.forecasts(trial, cap)
    report(steps - 1, total)

    if oracle_reruns is not None:

        def rerun(done: float, rows: float) -> None:
            report(steps + (total - steps) * done / rows, total)

        local = None if scheduler else workers
        tally = tallies(trial, oracle_reruns, workers=local, scheduler=scheduler, progress=rerun)
        shares, risk, error = chances(tally, trial.circle)
        oracle = trial.forecast(baselines.ORACLE, shares, cap, risk)
        against.append(dataclasses.replace(oracle, ranking=risk, sampling_error=error))
    card = scorecard(trial, forecasts, against, requirements, cap, trust_position)
    report(total, total)
    return card


def _listed(paths: Paths) -> list[str | Path]:
    if hasattr(paths, "shape"):
        raise InputError("Save the probabilities to a file and name that, or use quick_scores.")
    return [paths] if isinstance(paths, str | Path) else list(paths)


def _names(paths: Sequence[str | Path]) -> list[str]:
    """Each file's name, or its whole path where that is needed to tell it from another."""
    short = [
        "bundled model" if path == BUNDLED_NAME else Path(path).resolve().name for path in paths
    ]
    uses = collections.Counter([*short, *baselines.NAMES])
    names = [
        name if uses[name] == 1 else str(Path(path).resolve())
        for name, path in zip(short, paths, strict=True)
    ]
    if len(set(names)) < len(names):
        raise InputError(f"{max(names, key=names.count)} is named twice. Name each model once.")
    return names


def advised(trial: Trial, advisor: Advisor, name: str, workers: int | None = None) -> Forecast:
    """Return the forecast that `advisor` gives for the trial's rows."""
    if advisor.watch_circle != trial.circle:
        raise InputError(
            f"{name} has another watch circle than the {trial.circle:g} m that is scored."
        )
    advice = advisor.advise_rows(trial.dataset, trial.split, workers)
    return Forecast(
        name,
        advice[list(PROBABILITIES)].to_numpy(np.float64),
        advice["may_leave"].to_numpy(),
        certainty=advice["certainty"].to_numpy(),
        level=advice["level"].to_numpy(),
        top_score=advice["top_score"].to_numpy(),
        case_share=advice["case_share"].to_numpy(),
        seen=_rows_seen(trial, advisor) / len(trial.rows),
    )


def _rows_seen(trial: Trial, advisor: Advisor) -> int:
    """Count the rows whose weather the advisor was trained on, with any seed."""
    seen = 0
    for log, rows in trial.by_log.items():
        trained = spans.union(advisor.trained_on_weather(trial.dataset.logs[log].weather))
        seen += int(spans.contains(trained, trial.ticks[rows]).sum())
    return seen


def quick_scores(
    dataset: Dataset | str | Path,
    split: str,
    models: Mapping[str, Advisor | ArrayLike],
    *,
    cap: float = DEFAULT_CAP,
    boosting: bool = False,
) -> pd.DataFrame:
    """Score models beside the simple baselines, without confidence intervals.

    Args:
        dataset: A dataset, or its folder.
        split: The part of the dataset to score, such as "validation".
        models: By name, an `Advisor` or class probabilities of shape (rows, 3), in the order of
            `dataset.rows(split)`.
        cap: The highest risk at which probabilities and baselines may advise "may leave".
        boosting: Whether to add the slower gradient-boosting baseline.

    Returns:
        A table with a row for each model and baseline, and a column for each measure.
    """
    trial = Trial(load_dataset(dataset), split, resamples=0)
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
