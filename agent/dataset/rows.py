"""The rows of a stretch of log: features, labels and split, and why a minute is left out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpsim import Log, SimulatedLog
from weather_data.clock import DAY, MINUTE, to_times

from .. import features
from ..drift import CLASSES
from . import labels
from .splits import HISTORY, SPLITS, Period, assign
from .tracks import position_columns

OFF_STATION, BREAK, GAP = REASONS = ("off station", "cut by a break", "gap between splits")

_STRETCH = 4 * DAY
_IDS_PER_LOG = 10**8  # minutes in 190 years


class Stretch(NamedTuple):
    """The minutes in the ticks [start, stop) of the log with this index. No break lies in them."""

    log: int
    start: int
    stop: int


def stretches(logs: Sequence[Log]) -> Iterator[Stretch]:
    """Cut the minutes that have an hour of samples before them into pieces of work, in order."""
    for index, log in enumerate(logs):
        for start, end in log.spans:
            first = -(-(start + HISTORY) // MINUTE) * MINUTE
            for piece in range(first, end, _STRETCH):
                yield Stretch(index, piece, min(piece + _STRETCH, end))


def make_rows(log: SimulatedLog, stretch: Stretch, periods: Sequence[Period]) -> pa.Table:
    """Return every minute of `stretch`. `left_out` says why a minute belongs to no split."""
    ticks = np.arange(stretch.start, stretch.stop, MINUTE)
    truth = labels.read_outcomes(log, stretch.start, len(ticks))
    cut = np.isnan(truth.max_drift)
    split = assign(ticks, periods)
    reason = np.select([truth.off_station, cut, split < 0], range(len(REASONS)), -1)
    means = log.weather.means(ticks)
    # This goes first, so that the log still holds those channels when the rest are read.
    position_only = position_columns(log, stretch.start, stretch.stop)
    minutes = features.minutes(log, stretch.start, stretch.stop)
    del minutes["lacking"], minutes["real_ship"]  # A simulated log lacks nothing.
    return pa.table(
        {
            "row_id": stretch.log * _IDS_PER_LOG + (ticks - log.start) // MINUTE,
            "log": np.full(len(ticks), stretch.log, dtype=np.int16),
            "time": pa.array(to_times(ticks)),
            "tick": ticks,
            "split": _named(np.where(reason < 0, split, -1), SPLITS),
            "left_out": _named(reason, REASONS),
            "label": _named(truth.label, CLASSES),
            "paper_label": _named(truth.paper_label, CLASSES),
            "max_drift": truth.max_drift,
            "true_drift": truth.drift,
            "true_minute_class": _named(truth.minute_class, CLASSES),
            "true_wave_height": means.wave_height.astype(np.float32),
            "true_wind_speed": means.wind_speed.astype(np.float32),
        }
        | minutes
        | position_only
    )


def _named(codes: NDArray[np.integer], names: Sequence[str]) -> pa.DictionaryArray:
    """Return an ordered categorical column that is empty where the code is negative."""
    indices = pa.array(codes.astype(np.int8), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(indices, names, ordered=True)
