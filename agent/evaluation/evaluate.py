"""The public calls that score models: `evaluate` in full, and `quick_scores` for a quick look.

Both turn each model into an `Entry` of probabilities and add the baselines. One advisor then
judges every entry, so that all get the same guards, rule and ICM.
"""

import collections
import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from dpsim.parallel import Progress
from dpsim.settings import load_named
from icm import Requirements
from weather_data import InputError, spans

from ..advice.advisor import Advisor
from ..dataset.dataset import Dataset, load_dataset
from ..drift import CLASSES, FORECASTS, INNER_RING
from ..predictor.model import BUNDLED_NAME
from . import baselines, causal, oracle
from .circles import reworded
from .forecast import Entry, Forecast, Probabilities, checked
from .measures import scores
from .predictions import read_predictions
from .report import Scorecard, Terms, scorecard
from .trial import Trial

Paths = str | Path | Sequence[str | Path]

_BUNDLED_TITLE = "bundled model"
_TO_COME = np.empty((0, len(CLASSES)))  # in place of probabilities that `_advised` works out
_ORACLE_STEPS = 20  # The oracle's re-runs take about as long as this many other steps.


def evaluate(
    dataset: Dataset | str | Path,
    models: Paths = (),
    predictions: Paths = (),
    *,
    predictors: Mapping[str, Any] | None = None,
    track: str | None = None,
    split: str = "test",
    moe: str | Path = "home",
    trust_position: bool = False,
    watch_circle: float = INNER_RING,
    oracle_reruns: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Scorecard:
    """Rank models beside the baselines, and score their advice, with confidence intervals.

    With no `models`, `predictions` or `predictors`, the bundled model is scored. All get the
    guards, rule and ICM of the first of `models`, or else those of the bundled model.

    Args:
        dataset: A dataset, or its folder.
        models: Folders of trained models. "bundled" stands for the bundled model.
        predictions: CSV or Parquet files of class probabilities, as from `write_template`. They
            are marked as unverified, because they may have been made with later rows.
        predictors: Your own models by name, which are fed only the past. Each is a `RowPredictor`,
            a `WindowPredictor`, or a function or estimator that takes one row of features.
        track: "all" for all sensors, or "position" for position and heading only. By default it is
            the track that `dataset` was opened on.
        split: The part of the dataset to score.
        moe: The levels required of the measures of effectiveness: "home", "away" or a TOML file.
        trust_position: Grant leave on a position that nothing confirms.
        watch_circle: The radius (m) that sets the classes and the advice, from 2 to 10. For any
            but 5 m the dataset's logs are read, and only `models` can be scored.
        oracle_reruns: The most times that the oracle simulates each stretch again, such as 64. With
            None, the oracle is scored only on a named benchmark, which comes with its re-runs.
        workers: The number of local threads. The default is one for each core.
        scheduler: Where the oracle's simulations run, as for `dpsim.simulate`.
        progress: Called with the work done so far and the total.

    Returns:
        The report, and each model's advice for every scored row.
    """
    dataset = load_dataset(dataset, track)
    requirements = load_named(moe, Path(__file__).with_name("requirements"), Requirements)
    if not Path(moe).is_file():  # The shipped levels are worded for the 5 m circle.
        requirements = reworded(requirements, watch_circle)
    models, files, predictors = _listed(models), _listed(predictions), _by_name(predictors)
    if (files or predictors) and watch_circle != INNER_RING:
        raise InputError("Your own models predict the classes at 5 m. Leave out --watch-circle.")
    models = models if models or files or predictors else [BUNDLED_NAME]
    names = _names([*files, *models], list(predictors))
    advisors = [
        Advisor.load(
            None if model == BUNDLED_NAME else model,
            trust_position=trust_position,
            watch_circle=watch_circle,
        )
        for model in models or [BUNDLED_NAME]
    ]
    terms = Terms(names[len(files)] if models else _BUNDLED_TITLE, advisors[0])
    trial = Trial(dataset, split, circle=watch_circle)

    entries: list[Entry] = []
    total = len(predictors) + len(names) + 2 + (0 if oracle_reruns is None else _ORACLE_STEPS)

    def report(done: float = 0, of: float = 1, steps: float = 1) -> None:
        if progress:
            progress(min(len(entries) + steps * done / of, total), total)

    # Files come first, as a mistake in one should not wait for a slow predictor.
    read = [read_predictions(path, trial) for path in files]
    for name, predictor in predictors.items():
        entries.append(Entry(name, "predictor", causal.predict(trial, name, predictor, report)))
    entries += [Entry(name, "file", each) for name, each in zip(names, read, strict=False)]
    for name, advisor in zip(names[len(files) :], advisors, strict=False):
        entries.append(_entry_of(trial, name, advisor, advisor is terms.advisor, workers))
        report()
    against = baselines.entries(trial)
    if oracle_reruns is None:
        tally = oracle.shipped_tallies(trial)
    else:
        tally = oracle.tallies(
            trial,
            oracle_reruns,
            workers=None if scheduler else workers,
            scheduler=scheduler,
            progress=lambda done, rows: report(done, rows, _ORACLE_STEPS),
        )
    if tally is not None:
        against.append(_oracle_entry(tally, trial.circle))
    forecasts = _advised(trial, terms.advisor, [*entries, *against], workers)
    card = scorecard(trial, forecasts, requirements, terms)
    report(total)
    return card


def quick_scores(
    dataset: Dataset | str | Path,
    split: str,
    models: Mapping[str, Advisor | ArrayLike],
    *,
    cap: float | None = None,
    boosting: bool = False,
) -> pd.DataFrame:
    """Score models beside the simple baselines, with no intervals and no test for look-ahead.

    All get the guards, rule and ICM of the first `Advisor` in `models`, or else those of the
    bundled model.

    Args:
        dataset: A dataset, or its folder.
        split: The part of the dataset to score, such as "validation".
        models: By name, an `Advisor` or class probabilities of shape (rows, 3), in the order of
            `dataset.rows(split)`.
        cap: The highest risk at which "may leave" stands. By default it is that advisor's own.
        boosting: Whether to add the slower gradient-boosting baseline.

    Returns:
        A table with a row for each model and baseline, and a column for each measure.
    """
    trial = Trial(load_dataset(dataset), split, resamples=0)
    advisor = next((each for each in models.values() if isinstance(each, Advisor)), None)
    entries = [
        _entry_of(trial, name, model, model is advisor)
        if isinstance(model, Advisor)
        else Entry(name, "file", checked(name, model, len(trial.rows)))
        for name, model in models.items()
    ]
    advisor = advisor or Advisor.load()
    if cap is not None:
        header = advisor.model.header.model_copy(update={"risk": cap})
        model = dataclasses.replace(advisor.model, header=header)
        advisor = Advisor(model, advisor.trust_position, own_record=advisor.own_record)
    forecasts = _advised(trial, advisor, [*entries, *baselines.entries(trial, boosting)])
    table = [{n: e.value for n, e in scores(trial, each).estimates.items()} for each in forecasts]
    return pd.DataFrame(table, index=[each.name for each in forecasts], dtype=float)


def _advised(
    trial: Trial, advisor: Advisor, entries: Sequence[Entry], workers: int | None = None
) -> list[Forecast]:
    """Put every entry through the guards, the rule and the ICM of `advisor`."""
    given = [each.probabilities if each.smoothed is None else each.smoothed for each in entries]
    forecasts = [None if each is _TO_COME else each for each in given]
    advised = advisor.advise_forecasts(trial.dataset, trial.split, forecasts, workers)
    found = []
    for entry, advice in zip(entries, advised, strict=True):
        if entry.probabilities is _TO_COME:
            own = _filled(advice[list(FORECASTS)].to_numpy())
            entry = dataclasses.replace(entry, probabilities=own)
        found.append(Forecast(entry, advice))
    return found


def _filled(forecast: NDArray[np.floating]) -> Probabilities:
    """Where a reading is missing there is no forecast, which is scored as no preference."""
    return np.nan_to_num(forecast.astype(np.float64), nan=1 / len(CLASSES))


def _entry_of(
    trial: Trial, name: str, advisor: Advisor, judges: bool, workers: int | None = None
) -> Entry:
    """Return the forecast of a trained model's network, before ICM.

    The advisor that `judges` all entries forecasts as it does so, which saves reading the rows.
    """
    if advisor.watch_circle != trial.circle:
        raise InputError(
            f"{name} has another watch circle than the {trial.circle:g} m that is scored."
        )
    dataset, split = trial.dataset, trial.split
    forecast = _TO_COME if judges else _filled(advisor.forecast_rows(dataset, split, workers))
    seen = 0
    for log, rows in trial.by_log.items():
        trained = spans.union(advisor.trained_on_weather(trial.dataset.logs[log].weather))
        seen += int(spans.contains(trained, trial.ticks[rows]).sum())
    return Entry(name, "model", forecast, seen=seen / len(trial.rows))


def _oracle_entry(tally: NDArray, circle: float) -> Entry:
    shares, risk, error = oracle.chances(tally, circle)
    far = np.minimum(shares[:, 2], risk)
    smoothed = np.column_stack([1 - risk, risk - far, far])
    return Entry(baselines.ORACLE, "baseline", shares, smoothed=smoothed, sampling_error=error)


def _listed(paths: Paths) -> list[str | Path]:
    if isinstance(paths, str | Path):
        return [paths]
    if hasattr(paths, "shape"):
        raise InputError("Save the probabilities to a file and name that, or use quick_scores.")
    is_list = isinstance(paths, Iterable) and not isinstance(paths, Mapping)
    listed = list(paths) if is_list else []
    if not is_list or not all(isinstance(each, str | Path) for each in listed):
        raise InputError('Give a model of your own with a name: predictors={"mine": model}.')
    return listed


def _by_name(predictors: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if predictors is not None and not isinstance(predictors, Mapping):
        raise InputError('Give each predictor a name: predictors={"mine": model}.')
    return predictors or {}


def _names(paths: Sequence[str | Path], taken: Sequence[str]) -> list[str]:
    """Return each file's name, or its whole path where that is needed to tell it from another."""
    short = [
        _BUNDLED_TITLE if path == BUNDLED_NAME else Path(path).resolve().name for path in paths
    ]
    uses = collections.Counter([*short, *baselines.NAMES])
    names = [
        name if uses[name] == 1 else str(Path(path).resolve())
        for name, path in zip(short, paths, strict=True)
    ]
    name, count = collections.Counter([*names, *taken, *baselines.NAMES]).most_common(1)[0]
    if count > 1:
        others = "The baselines have names of their own." * (name in baselines.NAMES)
        raise InputError(f"{name} is named twice. {others or 'Name each model once.'}")
    return names
