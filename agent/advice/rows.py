"""Advice on the rows of a dataset, from the features that it stores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dpsim.parallel import in_order
from weather_data import InputError

from .. import features
from ..bridge.limits import OperatingLimits
from ..dataset.dataset import Dataset
from ..dataset.tracks import WAIVED_GUARDS
from ..drift import FORECASTS, INNER_RING
from ..features.groups import NEEDS
from ..predictor import cases
from ..predictor.cases import Columns
from . import record, rule
from .judgement import PIECE

if TYPE_CHECKING:
    from .advisor import Advisor


def advise_forecasts(
    advisor: Advisor,
    dataset: Dataset,
    split: str | None,
    forecasts: Sequence[NDArray[np.floating] | None],
    workers: int | None,
    limits: OperatingLimits | None,
) -> list[pd.DataFrame]:
    """Do the work of `Advisor.advise_forecasts`."""
    pieces = _pieces(dataset, split)
    if any(each is None for each in forecasts):
        _check_suits(advisor, dataset, pieces)

    def judged(piece: pd.DataFrame) -> list[Columns]:
        ticks = piece["tick"].to_numpy()
        first, last = int(ticks[0]), int(ticks[-1])
        since = first - rule.LOOK_BACK - record.SPAN
        minutes = _stored(advisor, dataset, int(piece["log"].iloc[0]), since, last + 1)
        advised: list[Columns] = []
        for forecast in forecasts:
            given = {} if forecast is None else _placed(forecast[piece.index], ticks, minutes)
            advice = advisor.advise_minutes({**minutes, **given}, first, limits)
            advised.append(cases.rows_of(advice, np.searchsorted(advice["tick"], ticks)))
        return advised

    by_forecast = zip(*in_order(judged, pieces, workers), strict=True)
    return [pd.DataFrame(cases.joined(parts)) for parts in by_forecast]


def forecast_rows(
    advisor: Advisor, dataset: Dataset, split: str | None, workers: int | None
) -> NDArray[np.float32]:
    """Do the work of `Advisor.forecast_rows`."""

    def forecast(piece: pd.DataFrame) -> NDArray[np.float32]:
        log, ticks = int(piece["log"].iloc[0]), piece["tick"].to_numpy()
        minutes = _stored(advisor, dataset, log, int(ticks[0]), int(ticks[-1]) + 1)
        rows = np.searchsorted(minutes["tick"], ticks)
        return advisor.judge.forecast(cases.rows_of(minutes, rows))

    pieces = _pieces(dataset, split)
    _check_suits(advisor, dataset, pieces)
    return np.concatenate(list(in_order(forecast, pieces, workers)))


def _pieces(dataset: Dataset, split: str | None) -> list[pd.DataFrame]:
    """Return the `log` and `tick` of a split's rows, in pieces of one log and at most a month."""
    rows = dataset.rows(split, ["log", "tick"])
    if rows.empty:
        raise InputError(f"{dataset.path} has no {split} rows.")
    return [piece for _, piece in rows.groupby(["log", rows["tick"] // PIECE])]


def _check_suits(advisor: Advisor, dataset: Dataset, pieces: Sequence[pd.DataFrame]) -> None:
    """Refuse a dataset if the model is not made for its channels, or for a vessel in `pieces`."""
    model = advisor.model
    for log in sorted({piece["log"].iloc[0] for piece in pieces}):
        if reason := model.unfamiliar_vessel(dataset.logs[log].vessel):
            raise InputError(f"{dataset.path}: {reason} Train one with `dpwatch train`.")
    optional = sum(model.predictor.optional)
    lacked = [n for n in model.header.inputs if n not in dataset.features]
    if not (needed := [name for name in lacked if not NEEDS[name] & optional]):
        return
    if dataset.track == "position":
        raise InputError(
            "This model needs all sensors, so it cannot forecast on the track 'position'. "
            "Train one with `dpwatch train --track position`."
        )
    raise InputError(
        f"This model needs {needed[0]}, which the channels of {dataset.path} do not give. Use the "
        "bundled model, or train one on this dataset."
    )


def _stored(advisor: Advisor, dataset: Dataset, log: int, start: int, stop: int) -> Columns:
    """Return the minutes of one of a dataset's logs, with the guards of the advisor's circle."""
    if advisor.watch_circle != INNER_RING:
        minutes = advisor.minutes(dataset.source(log), start, stop)
        return minutes | {"guards": minutes["guards"] & ~WAIVED_GUARDS[dataset.track]}
    columns = [*advisor.columns, *(features.PEAKS.values() if dataset.checks_position else ())]
    frame = dataset.minutes(log, start, stop, [*columns, "lacking", "real_ship"])
    return {name: frame[name].to_numpy() for name in frame}


def _placed(forecast: NDArray[np.floating], ticks: NDArray[np.int64], minutes: Columns) -> Columns:
    """Return the `forecast` at `ticks` as columns for `minutes`, with NaN at the other minutes."""
    columns = np.full((len(FORECASTS), len(minutes["tick"])), np.nan, np.float32)
    columns[:, np.searchsorted(minutes["tick"], ticks)] = forecast.T
    return dict(zip(FORECASTS, columns, strict=True))
