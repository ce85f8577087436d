"""The rows of a stretch of log: features, labels and split, and why a minute is left out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpsim import Log, SimulatedLog
from dpsim.log.source import span_at
from weather_data.clock import DAY, MINUTE, to_times
from weather_data.spans import Span, between

from .. import features
from ..bridge.findings import Guard
from ..bridge.signals import Bridge
from ..drift import CLASSES, UNKNOWN
from ..features.groups import NEEDS, lacking
from . import labels
from .splits import HISTORY, SPLITS, Period, assign
from .tracks import POSITION_FEATURES, position_columns

OFF_STATION, BREAK, GAP = REASONS = ("off station", "cut by a break", "gap between splits")
# A real ship's horizon may also have a gap in the position, and her last hour too many gaps.
REAL_REASONS = OFF_STATION, "cut by a gap or a break", GAP, "without a forecast's readings"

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


def stations_of(log: Log) -> list[Span]:
    """Return the unbroken stretches in which the vessel is on station."""
    return [part for span in log.spans for part in between(log.abandonments, *span)]


def features_of(log: Log) -> list[str]:
    """Name the features that the channels and the vessel of `log` give."""
    if log.simulated:
        return list(features.NAMES)
    lacks = lacking(Bridge.read(log, log.start, log.start + 1))
    # No forecast needs the depth, and a real sounder often loses the bottom.
    return [name for name in features.NAMES if not NEEDS[name] & lacks and name != "depth"]


def make_rows(log: Log, stretch: Stretch, periods: Sequence[Period]) -> pa.Table:
    """Return every minute of `stretch`. `left_out` says why a minute belongs to no split."""
    ticks = np.arange(stretch.start, stretch.stop, MINUTE)
    truth = labels.read_outcomes(log, stretch.start, len(ticks))
    cut = np.isnan(truth.max_drift)
    split = assign(ticks, periods)
    # This goes first, so that the log still holds those channels when the rest are read.
    position_only = position_columns(log, stretch.start, stretch.stop)
    minutes = features.minutes(log, stretch.start, stretch.stop, piece=features.LONG_PIECE)
    causes = [truth.off_station, cut, split < 0]
    if isinstance(log, SimulatedLog):
        means = log.weather.means(ticks)
        wave_height, wind_speed = means.wave_height, means.wind_speed
        del minutes["lacking"], minutes["real_ship"]  # These are the same in all simulated logs.
    else:
        wave_height, wind_speed = minutes["wave_height"], minutes["wind_speed"]
        if not between(log.abandonments, *span_at(log, stretch.start) or (0, 0)):
            truth.minute_class[:] = UNKNOWN  # A transit is no episode of drift.
        unknown = np.isnan([minutes[name] for name in POSITION_FEATURES]).any(axis=0)
        causes.append(unknown | (minutes["guards"] & np.uint32(Guard.MISSING) > 0))
    reason = np.select(causes, range(len(causes)), -1)
    return pa.table(
        {
            "row_id": stretch.log * _IDS_PER_LOG + (ticks - log.start) // MINUTE,
            "log": np.full(len(ticks), stretch.log, dtype=np.int16),
            "time": pa.array(to_times(ticks)),
            "tick": ticks,
            "split": _named(np.where(reason < 0, split, -1), SPLITS),
            "left_out": _named(reason, REASONS if log.simulated else REAL_REASONS),
            "label": _named(truth.label, CLASSES),
            "paper_label": _named(truth.paper_label, CLASSES),
            "max_drift": truth.max_drift,
            "true_drift": truth.drift,
            "true_minute_class": _named(truth.minute_class, CLASSES),
            "true_wave_height": wave_height.astype(np.float32),
            "true_wind_speed": wind_speed.astype(np.float32),
        }
        | minutes
        | position_only
    )


def _named(codes: NDArray[np.integer], names: Sequence[str]) -> pa.DictionaryArray:
    """Return an ordered categorical column that is empty where the code is negative."""
    indices = pa.array(codes.astype(np.int8), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(indices, names, ordered=True)
