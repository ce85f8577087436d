"""Find the incidents that begin in one piece of a log, each with its likely cause.

A cause rests on what the bridge could see, and is in the words of the advice card.
"""

from bisect import bisect_left
from collections.abc import Iterator
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dpsim.log.channels import SensorState, has_bits
from dpsim.log.source import Values, read_or_missing
from weather_data import spans
from weather_data.clock import DAY, MINUTE
from weather_data.spans import Span

from ..advice import causes, objections
from ..bridge import guards, sensor_checks
from ..bridge.findings import BLINDING, NO_READING, STANDING, Finding, Guard, guards_in
from ..bridge.limits import OperatingLimits
from ..bridge.signals import Bridge
from ..drift import HORIZON
from ..predictor.cases import Columns
from . import evidence
from .incidents import FAULT_GAP, WAVES, WIND, Incident, IncidentKind
from .outcome import Drift
from .review import Review

if TYPE_CHECKING:
    from dpsim import Log

MARGIN = (HORIZON + 2) * MINUTE  # The advice is needed this far on either side of a piece.
ORDERED = "The operator's own order."
ANSWERED = "The operator then gave an order."
UNEXPLAINED = "The readings do not show why."

_BEFORE_CROSSING = 10 * MINUTE  # A guard that tripped this long before may name the cause.
_SENSOR_GUARDS = BLINDING & ~Guard.OFF_STATION | Guard.SENSOR_OUT
# These say that the vessel is in trouble, or why she gets no leave, but not what moved her.
_SYMPTOMS = Guard.DRIFT | Guard.LIMIT | Guard.THRUST | Guard.OFF_STATION | STANDING
_NO_CAUSE_OF_DRIFT = _SYMPTOMS | Guard.MISSING
_NO_TROUBLE = STANDING | Guard.SETTINGS  # These may stand although nothing has gone wrong.


class Onsets:
    """Finds incidents in `log`, given `Advisor.timeline` with its features for a piece of it."""

    def __init__(self, log: Log, advice: Columns, drift: Drift, limits: OperatingLimits) -> None:
        self._log, self._advice, self._drift, self._limits = log, advice, drift, limits

    def between(self, start: int, stop: int, review: Review) -> Iterator[Incident]:
        """Yield the incidents that begin in [start, stop). `review` covers that and a `MARGIN`."""
        for first, last in self._drift.excursions:
            if start <= first < stop:
                yield self._crossing(IncidentKind.EXCURSION, first, last, first)
        for tick in review.misses.tolist():
            if start <= tick < stop:
                last = tick + HORIZON * MINUTE
                crossing = self._drift.crossing(tick, last) or last
                yield self._crossing(IncidentKind.WRONG_ADVICE, tick, tick, crossing)
        for tick in review.recalls.tolist():
            if start <= tick < stop:
                yield self._withdrawal(tick)
        yield from self._sensor_faults(start, stop)

    def _crossing(self, kind: IncidentKind, tick: int, stop: int, crossing: int) -> Incident:
        """Describe an incident by why the vessel passed the circle in the minute `crossing`."""
        now = crossing + MINUTE
        before, minute = (now - _BEFORE_CROSSING, now), self._minute(now)
        found = []
        if minute is None or self._tripped(*before) & ~_NO_CAUSE_OF_DRIFT:
            found = [each for each in self._found(*before) if each.guard not in _NO_CAUSE_OF_DRIFT]
        if any(map(_is_order, found)) and not self._order_came_first(found, *before):
            found = [each for each in found if not _is_order(each)]
            cause = f"{_in_words(found) if found else self._threat(minute)} {ANSWERED}"
        elif any(map(_is_order, found)):
            cause = f"{ORDERED} {_in_words(found)}"
        else:
            cause = _in_words(found) if found else self._threat(minute)
        return self._incident(kind, tick, stop, cause, found, before)

    def _withdrawal(self, tick: int) -> Incident:
        """Describe the end of a leave. It is a recall, unless the operator's own order ended it."""
        before, minute = (tick - MINUTE, tick), self._minute(tick)
        tripped, kind, found = self._tripped(*before), IncidentKind.RECALL, []
        if minute is None:
            cause = "The readings end."
        elif tripped in Guard.DRIFT | Guard.THRUST:  # These do not say what causes them.
            unlike = minute["unfamiliar"] and not tripped
            cause = "No past situation is like this one." if unlike else self._threat(minute)
        else:
            found = [each for each in self._found(*before) if each.guard in tripped]
            deselected = Guard.UNCONFIRMED in tripped and self._deselected(*before)
            ordered = deselected or any(map(_is_order, found))
            if ordered and self._order_came_first(found, *before):
                kind, cause = IncidentKind.OWN_ORDER, _in_words(found, tripped)
                cause = f"A sensor has been deselected. {cause}" if deselected else cause
            else:
                found = [each for each in found if not _is_order(each)]
                tripped &= ~Guard.SETTINGS
                strayed = Guard.DRIFT in tripped and tripped in _SYMPTOMS
                cause = self._threat(minute) if strayed else _in_words(found, tripped)
                cause = f"{cause} {ANSWERED}" if ordered else cause
        return self._incident(kind, tick, tick, cause, found, before)

    def _order_came_first(self, found: list[Finding], after: int, until: int) -> bool:
        """Whether nothing was wrong before the first order in (after, until].

        An order that follows trouble is an answer to it, and not its cause.
        """
        if any(each.cause == guards.POWER_CUT for each in found):
            return False
        if self._tripped(after, until) in _NO_TROUBLE:  # This is usual, and spares a reading.
            return True
        bridge = Bridge.read(self._log, after + 1 - guards.LOOK_BACK, until + 1, held=True)
        bits = guards.trips(bridge, self._drift.circle, self._limits)[guards.LOOK_BACK :]
        # A deselected sensor trips no guard of its own, but leaves the position unconfirmed.
        sign = Guard.SETTINGS if any(map(_is_order, found)) else Guard.UNCONFIRMED
        up_to_order = bits[: np.argmax(bits & np.uint32(sign) != 0) + 1]
        return guards_in(np.bitwise_or.reduce(up_to_order)) in _NO_TROUBLE

    def _sensor_faults(self, start: int, stop: int) -> Iterator[Incident]:
        """Yield each sensor's faults. Sensors with the same fault at once share an incident."""
        faults = (
            fault
            for findings in self._sensor_findings(start, stop).values()
            for fault in _faults_of_one_sensor(findings)
        )
        waiting = sorted(faults)
        while waiting:
            first = waiting[0]
            together = waiting[: bisect_left(waiting, first.start + MINUTE, key=itemgetter(0))]
            alike = [each for each in together if each.cause == first.cause]
            waiting[: len(together)] = [each for each in together if each not in alike]
            found, end = [each.finding for each in alike], max(each.stop for each in alike)
            cause = f"{', '.join(sorted(each.unit for each in found))}: {first.cause}."
            before = first.start - MINUTE, first.start
            yield self._incident(IncidentKind.SENSOR_FAULT, first.start, end, cause, found, before)

    def _sensor_findings(self, start: int, stop: int) -> dict[str, dict[Finding, list[Span]]]:
        """Return when each finding held, by sensor. Minutes with sound sensors are not read."""
        log, advice = self._log, self._advice
        sound = advice["tick"][advice["guards"] & np.uint32(_SENSOR_GUARDS) == 0]
        unread = spans.union(np.column_stack([sound - MINUTE + 1, sound + 1]), log.put_back)
        found: dict[str, dict[Finding, list[Span]]] = {}
        for span in log.spans:
            doubtful = spans.as_list(spans.subtract(spans.clip([span], start, stop), unread))
            for first, last in (part for a, b in doubtful for part in spans.cut(a, b, DAY, a)):
                since = max(span[0], first - sensor_checks.LOOK_BACK)
                bridge = Bridge.read(log, since, last)
                for finding, flags in sensor_checks.sensor_checks(bridge, self._drift.circle):
                    if finding.guard not in _SENSOR_GUARDS:
                        continue
                    held = _not_at_ends(finding, spans.where(flags[first - since :], first), span)
                    if held and evidence.of_sensor(log, finding.unit):
                        found.setdefault(finding.unit, {}).setdefault(finding, []).extend(held)
        return found

    def _incident(
        self, kind: IncidentKind, tick: int, stop: int, cause: str, found: list[Finding], when: Span
    ) -> Incident:
        """Add the channels for what was `found` in the ticks `when`, and the weather at its end."""
        weather = read_or_missing(self._log, when[1] - MINUTE, when[1], [WIND, WAVES])
        wind, waves = (_mean(weather[name]) for name in (WIND, WAVES))
        channels = evidence.channels(self._log, found, *when)
        return Incident(kind, tick, stop, cause, channels, wind, waves)

    def _minute(self, tick: int) -> causes.Minute | None:
        """Return the advice and the features at the whole minute `tick`, if there are any."""
        rows = np.flatnonzero(self._advice["tick"] == tick)
        if not len(rows):
            return None
        return {name: each[rows[0]].item() for name, each in self._advice.items()}

    def _tripped(self, after: int, until: int) -> Guard:
        """Return the guards that tripped in (after, until], both whole minutes."""
        rows = slice(*np.searchsorted(self._advice["tick"], [after, until], side="right"))
        return guards_in(np.bitwise_or.reduce(self._advice["guards"][rows]))

    def _found(self, after: int, until: int) -> list[Finding]:
        return guards.findings(self._log, after + 1, until + 1, self._limits, self._drift.circle)

    def _threat(self, minute: causes.Minute | None) -> str:
        """Say what strained the thrusters at `minute`, by its features."""
        cause = causes.of_incident(minute, self._log.vessel, self._drift.circle) if minute else ""
        return cause or UNEXPLAINED

    def _deselected(self, after: int, until: int) -> bool:
        """Whether the operator took a sensor out of use in (after, until]."""
        names = [name for name in self._log.channels if name.endswith("_state")]
        states = self._log.read(after, until + 1, names).values()
        ends = (has_bits(each[[0, -1]], SensorState.DESELECTED) for each in states)
        return any(now and not before for before, now in ends)


class _Fault(NamedTuple):
    start: int
    stop: int
    finding: Finding
    cause: str


def _is_order(finding: Finding) -> bool:
    return finding.guard is Guard.SETTINGS and finding.cause != guards.POWER_CUT


def _in_words(found: list[Finding], tripped: int = 0) -> str:
    """Say what the guards `found`, and name any others that `tripped`."""
    return objections.present(sum({each.guard for each in found}) | tripped, found)


def _not_at_ends(finding: Finding, held: list[Span], span: Span) -> list[Span]:
    """Leave out what only shows that a recording begins or ends: loggers start and stop apart."""
    heard = [each for each in held if each[0] > span[0] or finding.cause != NO_READING]
    return [(a, b) for a, b in heard if b > span[0] + MINUTE and a < span[1] - MINUTE]


def _faults_of_one_sensor(findings: dict[Finding, list[Span]]) -> Iterator[_Fault]:
    """Join the times at which each finding held. A fault is named by the one that held longest."""
    faulty = spans.join(span for each in findings.values() for span in each)
    for start, stop in spans.join((a, b + FAULT_GAP) for a, b in faulty):
        held = {each: spans.length(spans.clip(findings[each], start, stop)) for each in findings}
        longest, stop = max(held, key=held.__getitem__), stop - FAULT_GAP
        intermittent = spans.length(spans.clip(faulty, start, stop)) < (stop - start) / 2
        yield _Fault(start, stop, longest, longest.cause + ", on and off" * intermittent)


def _mean(readings: Values) -> float:
    known = readings[~np.isnan(readings)]
    return float(known.mean()) if len(known) else np.nan
