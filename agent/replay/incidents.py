"""The list of a log's incidents, and its days and weeks."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim import SimulatedLog
from dpsim.log.source import span_at
from dpsim.scenario.events import Order
from weather_data import spans
from weather_data.clock import DAY, MINUTE

from ..drift import HORIZON
from .outcome import Drift, minute_peaks
from .review import Review

if TYPE_CHECKING:
    from dpsim import Log

FAULT_GAP = 10 * MINUTE  # A sensor's fault that comes back within this time is the same fault.
WIND, WAVES = "anemometer_speed", "measured_wave_height"
_WEEK = 7 * DAY
_A_MONDAY = 4 * DAY  # 5 January 1970


class IncidentKind(StrEnum):
    EXCURSION = "excursion"
    WRONG_ADVICE = "wrong advice"
    RECALL = "recall"
    SENSOR_FAULT = "sensor fault"
    OWN_ORDER = "own order"  # Leave ended because of the operator's order, so nobody was recalled.


WITHDRAWALS = IncidentKind.RECALL, IncidentKind.OWN_ORDER
# The kinds that a `Period` counts, in the order of its fields.
_COUNTED = [kind for kind in IncidentKind if kind is not IncidentKind.OWN_ORDER]


class Incident(NamedTuple):
    """Something in a log that a reviewer would want to look at. A figure that is unknown is NaN.

    Attributes:
        tick, stop: When it began and ended. A withdrawal lasts until leave is given again.
        cause: The likely cause, as the bridge's readings show it.
        channels: The channels that show that cause.
        wind, waves: The measured wind (m/s) and Hs (m), as means over a minute.
        drift: The largest drift (m) of an excursion, or in the 15 minutes after the others.
        peak: The start of the minute that has that drift.
        warning: The whole minutes without leave before the vessel passed the watch circle. It is
            NaN if she did not pass it, or had had no leave.
        events: In a simulated log, the kinds of the faults and squalls that were under way.
    """

    kind: IncidentKind
    tick: int
    stop: int
    cause: str
    channels: tuple[str, ...]
    wind: float
    waves: float
    drift: float = np.nan
    peak: int = 0
    warning: float = np.nan
    events: tuple[str, ...] = ()

    @property
    def duration(self) -> int:
        """The ticks that it lasted."""
        return self.stop - self.tick


class Period(NamedTuple):
    """A day or a week, in UTC, from `tick` to `stop`, with the incidents that began in it."""

    tick: int
    stop: int
    excursions: int
    wrong_advices: int
    recalls: int
    sensor_faults: int
    drift: float  # m, the largest
    peak: int  # the start of the minute that has that drift
    outside: int  # minutes in which the vessel passed the watch circle, or was off station
    freed: float  # the share of the minutes with advice that had leave
    wind: float  # m/s, the highest reading
    waves: float  # m, the highest reading of Hs


class IncidentList(NamedTuple):
    """A log's incidents, days and weeks, each in order of time. Weeks begin on Monday."""

    incidents: list[Incident]
    days: list[Period]
    weeks: list[Period]


def make_list(log: Log, onsets: Iterable[Incident], review: Review, drift: Drift) -> IncidentList:
    """Complete the `onsets`, which were found a piece at a time, and sum up each day and week."""
    incidents = _completed(log, _with_faults_joined(onsets), review, drift)
    weather = minute_peaks(log, WIND), minute_peaks(log, WAVES)
    days, weeks = (_periods(log, each, incidents, review, drift, weather) for each in (DAY, _WEEK))
    return IncidentList(incidents, days, weeks)


def _with_faults_joined(onsets: Iterable[Incident]) -> list[Incident]:
    """Return `onsets` in order of time. A fault that runs on into the next piece becomes one."""
    joined: list[Incident] = []
    latest: dict[str, int] = {}  # each fault's place in `joined`, by its cause
    for onset in sorted(onsets, key=lambda each: each.tick):
        if onset.kind is IncidentKind.SENSOR_FAULT:
            place = latest.get(onset.cause)
            if place is not None and onset.tick - joined[place].stop < FAULT_GAP:
                joined[place] = joined[place]._replace(stop=onset.stop)
                continue
            latest[onset.cause] = len(joined)
        joined.append(onset)
    return joined


def _completed(log: Log, onsets: list[Incident], review: Review, drift: Drift) -> list[Incident]:
    """Add what may lie outside an onset's own piece: its end, its size and its warning."""
    scheduled = log.events if isinstance(log, SimulatedLog) else []
    events = [each for each in scheduled if not isinstance(each.event, Order)]
    event_starts, event_stops = np.array([each[:2] for each in events], np.int64).reshape(-1, 2).T
    incidents = []
    for onset in onsets:
        start, stop = onset.tick, onset.stop
        if onset.kind in WITHDRAWALS:
            start -= MINUTE  # A guard may have tripped at any time in the minute before.
            stop = review.next_leave(onset.tick) or log.stop
            followed = onset.tick + HORIZON * MINUTE
        elif onset.kind is IncidentKind.WRONG_ADVICE:
            stop = review.end_of_miss(onset.tick)
            followed = stop - MINUTE + HORIZON * MINUTE
        elif onset.kind is IncidentKind.SENSOR_FAULT:
            followed = max(stop, start + HORIZON * MINUTE)
        else:
            followed = stop
        size, peak = drift.largest(start, followed)
        crossing = drift.crossing(start, followed)
        under_way = (event_starts < (crossing or onset.tick) + MINUTE) & (event_stops > start)
        kinds = dict.fromkeys(events[index].event.kind for index in np.flatnonzero(under_way))
        warning = np.nan if crossing is None else _warning(log, review, crossing)
        incidents.append(
            onset._replace(stop=stop, drift=size, peak=peak, warning=warning, events=tuple(kinds))
        )
    return incidents


def _warning(log: Log, review: Review, crossing: int) -> float:
    """Count as `evaluate` does: from the end of the last minute of leave to that of `crossing`."""
    leave, span = review.last_leave(crossing), span_at(log, crossing)
    if leave is None or span is None or leave < span[0] or not review.covers(leave, crossing):
        return np.nan
    return max(0, (crossing - leave) // MINUTE - 1)


def _periods(
    log: Log,
    length: int,
    incidents: list[Incident],
    review: Review,
    drift: Drift,
    weather: Iterable[NDArray[np.float32]],
) -> list[Period]:
    """Sum up each stretch of `length` ticks on the calendar that has samples."""
    cut = spans.cut(log.start, log.stop, length, _A_MONDAY)
    starts = np.array([start for start, _ in cut])
    firsts = (starts - log.start) // MINUTE
    places = np.searchsorted(starts, [each.tick for each in incidents], side="right") - 1
    counts = Counter(zip(places.tolist(), (each.kind for each in incidents), strict=True))
    wind, waves = (np.fmax.reduceat(each, firsts).tolist() for each in weather)
    return [
        Period._make(
            [
                *period,
                *(counts[index, kind] for kind in _COUNTED),
                *drift.largest(*period),
                drift.minutes_outside(*period),
                review.freed(*period),
                wind[index],
                waves[index],
            ]
        )
        for index, period in enumerate(cut)
        if spans.clip(log.spans, *period)
    ]
