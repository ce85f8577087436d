"""What the vessel really did: after one moment, and in the excursions of a whole log."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.log.source import Envelope, drift_channel
from weather_data import spans
from weather_data.clock import MINUTE

from ..dataset.labels import episodes, read_outcomes
from ..drift import INNER_RING, UNKNOWN, drift_class

if TYPE_CHECKING:
    from dpsim import Log, Source


class Outcome(NamedTuple):
    drift: float  # m, the largest in the next 15 minutes
    label: int  # index into CLASSES


def outcome(source: Source, tick: int, circle: float = INNER_RING) -> Outcome | None:
    """Return what followed `tick`, or None if any sample of the next 15 minutes is missing."""
    found = read_outcomes(source, tick, 1, circle)
    return None if found.label == UNKNOWN else Outcome(found.max_drift.item(), found.label.item())


def excursions(log: Log, circle: float = INNER_RING) -> NDArray[np.int64]:
    """Return the start of the minute in which each episode outside the watch circle (m) begins."""
    if drift_channel(log) not in log.arrays:
        return np.empty(0, np.int64)
    minutes = -((log.start - log.stop) // MINUTE)
    stop = log.start + minutes * MINUTE
    ticks, _, peaks = log.envelope(drift_channel(log), log.start, stop, minutes)
    return ticks[[episode[0] for episode in episodes(ticks, drift_class(peaks, circle))]]


def real_motion(log: Log, name: str, start: int, stop: int, points: int) -> Envelope:
    """Return `log.envelope`, with NaN in the bins that hold only samples of a vessel put back."""
    ticks, minima, maxima = log.envelope(name, start, stop, points)
    step = ticks[1] - ticks[0] if len(ticks) > 1 else stop - start
    within = [(first, last - step + 1) for first, last in log.put_back if last - first >= step]
    blank = spans.contains(within, ticks)
    return Envelope(ticks, np.where(blank, np.nan, minima), np.where(blank, np.nan, maxima))
