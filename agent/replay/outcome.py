"""What the vessel really did: after one moment, and in the excursions of a whole log."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.log.layout import SEGMENT
from dpsim.log.source import Envelope, Values, drift_channel
from weather_data import spans
from weather_data.clock import MINUTE
from weather_data.spans import Span

from ..dataset.labels import episodes, read_outcomes
from ..drift import INNER_RING, UNKNOWN

if TYPE_CHECKING:
    from dpsim import Log, Source


class Outcome(NamedTuple):
    drift: float  # m, the largest in the next 15 minutes
    label: int  # index into CLASSES


def outcome(source: Source, tick: int, circle: float = INNER_RING) -> Outcome | None:
    """Return what followed `tick`, or None if any sample of the next 15 minutes is missing."""
    found = read_outcomes(source, tick, 1, circle)
    return None if found.label == UNKNOWN else Outcome(found.max_drift.item(), found.label.item())


def minute_peaks(log: Log, name: str) -> Values:
    """Return the largest value of a channel in each minute of `log`; NaN if it lacks that."""
    minutes = -((log.start - log.stop) // MINUTE)
    peaks = np.full(minutes, np.nan, np.float32)
    if name in log.arrays:
        for first, last in spans.cut(0, minutes, SEGMENT // MINUTE, 0):  # to spare memory
            start, stop = log.start + first * MINUTE, log.start + last * MINUTE
            peaks[first:last] = log.envelope(name, start, stop, last - first).maxima
    return peaks


class Drift:
    """The largest drift in each minute of a log, and when it passed the watch `circle` (m).

    The drift is the true one, or else the measured one. Going off station counts as passing the
    circle. Time in transit, which is off station from the start of a span, does not count at all.

    Attributes:
        excursions: The whole minutes of each episode outside the circle.
    """

    def __init__(self, log: Log, circle: float = INNER_RING) -> None:
        self.circle, self._start = circle, log.start
        starts = {start for start, _ in log.spans}
        off_station = spans.as_list(spans.intersect(log.abandonments, log.spans))
        off_station = spans.split(off_station, sorted(starts))
        working = spans.subtract(log.spans, [each for each in off_station if each[0] in starts])
        self._peaks = minute_peaks(log, drift_channel(log))
        for start, stop in spans.between(spans.as_list(working), log.start, log.stop):
            self._peaks[self._minutes(start, stop)] = np.nan
        outside = self._peaks >= circle
        for start, stop in off_station:
            outside[self._minutes(start, stop)] |= start not in starts
        self._outside = log.start + MINUTE * np.flatnonzero(outside)  # the start of each minute
        self.excursions: list[Span] = [
            (int(self._outside[each[0]]), int(self._outside[each[-1]]) + MINUTE)
            for each in episodes(self._outside, np.ones(len(self._outside), np.int8))
        ]

    def largest(self, start: int, stop: int) -> tuple[float, int]:
        """Return the largest drift in the minutes that [start, stop) touches, and its minute."""
        minutes = self._minutes(start, stop)
        peaks = self._peaks[minutes]
        if np.isnan(peaks).all():
            return np.nan, start
        place = int(np.nanargmax(peaks))
        return float(peaks[place]), self._start + (minutes.start + place) * MINUTE

    def crossing(self, start: int, stop: int) -> int | None:
        """Return the first of the minutes that [start, stop) touches that was outside, if any."""
        outside = self._outside_in(start, stop)
        return int(outside[0]) if len(outside) else None

    def minutes_outside(self, start: int, stop: int) -> int:
        return len(self._outside_in(start, stop))

    def _outside_in(self, start: int, stop: int) -> NDArray[np.int64]:
        return self._outside[slice(*np.searchsorted(self._outside, [start - MINUTE + 1, stop]))]

    def _minutes(self, start: int, stop: int) -> slice:
        """Return the places of the minutes that [start, stop) touches."""
        first, last = (start - self._start) // MINUTE, -((self._start - stop) // MINUTE)
        return slice(max(0, first), max(0, last))


def real_motion(log: Log, name: str, start: int, stop: int, points: int) -> Envelope:
    """Return `log.envelope`, with NaN in the bins that hold only samples of a vessel put back."""
    ticks, minima, maxima = log.envelope(name, start, stop, points)
    step = ticks[1] - ticks[0] if len(ticks) > 1 else stop - start
    within = [(first, last - step + 1) for first, last in log.put_back if last - first >= step]
    blank = spans.contains(within, ticks)
    return Envelope(ticks, np.where(blank, np.nan, minima), np.where(blank, np.nan, maxima))
