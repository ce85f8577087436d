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
from .splits import AHEAD, HISTORY, SPLITS, Period, assign

OFF_STATION, BREAK, GAP = REASONS = ("off station", "cut by a break", "gap between splits")

_STRETCH = 4 * DAY
_IDS_PER_LOG = 10**8  # minutes in 190 years


class Stretch(NamedTuple):
    """The minutes in [start, stop) of a log whose samples go on unbroken until `end`."""

    log: int
    start: int
    stop: int
    end: int


def stretches(logs: Sequence[Log]) -> Iterator[Stretch]:
    """Cut the minutes that have a whole history into pieces of work, in order."""
    for index, log in enumerate(logs):
        for start, end in log.spans:
            first = -(-(start + HISTORY) // MINUTE) * MINUTE
            for piece in range(first, end, _STRETCH):
                yield Stretch(index, piece, min(piece + _STRETCH, end), end)


def make_rows(log: SimulatedLog, stretch: Stretch, periods: Sequence[Period]) -> pa.Table:
    """Every minute of `stretch`; `left_out` gives the reason where it belongs to no split."""
    ticks = np.arange(stretch.start, stretch.stop, MINUTE)
    last = min(ticks[-1] + AHEAD, (stretch.end - 1) // MINUTE * MINUTE)
    samples = log.read(stretch.start - MINUTE + 1, int(last) + 1, labels.CHANNELS)
    truth = labels.outcomes(samples, len(ticks))
    cut = np.isnan(truth.max_drift)
    split = assign(ticks, periods)
    reason = np.select([truth.off_station, cut, split < 0], range(len(REASONS)), -1)
    means = log.weather.means(ticks)
    return pa.table(
        {
            "row_id": stretch.log * _IDS_PER_LOG + (ticks - log.start) // MINUTE,
            "log": np.full(len(ticks), stretch.log, dtype=np.int16),
            "time": pa.array(to_times(ticks)),
            "tick": ticks,
            "split": _named(np.where(reason < 0, split, -1), SPLITS),
            "left_out": _named(reason, REASONS),
            "label": _named(np.where(cut, -1, truth.label), CLASSES),
            "paper_label": _named(np.where(cut, -1, truth.paper_label), CLASSES),
            "max_drift": truth.max_drift,
            "true_drift": truth.drift,
            "true_minute_class": _named(truth.minute_class, CLASSES),
            "true_wave_height": means.wave_height.astype(np.float32),
            "true_wind_speed": means.wind_speed.astype(np.float32),
        }
        | features.minutes(log, stretch.start, stretch.stop)
    )


def _named(codes: NDArray[np.integer], names: Sequence[str]) -> pa.DictionaryArray:
    """An ordered categorical column, empty where the code is negative."""
    indices = pa.array(codes.astype(np.int8), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(indices, names, ordered=True)
