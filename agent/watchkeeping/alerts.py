"""Alerts in the manner of IMO MSC.302(87): priority, acknowledgement, silence and escalation.

`now` is always in seconds of the operator's own time, however fast the simulation runs.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..bridge.limits import Priority

SILENCE = 30.0  # s
ESCALATION = 30.0  # s that a warning may go unacknowledged before it becomes an alarm


class Condition(NamedTuple):
    """Something that is wrong at present. `source` tells one condition from another."""

    source: str
    priority: Priority
    text: str


@dataclass
class Alert:
    source: str
    priority: Priority
    text: str
    tick: int
    raised: float
    cause: Priority  # the condition's own priority, before any escalation
    active: bool = True
    acknowledged: bool = False
    silent_until: float = float("-inf")

    @property
    def waiting(self) -> bool:
        """Whether it asks for an acknowledgement."""
        return self.priority > Priority.CAUTION and not self.acknowledged

    @property
    def state(self) -> str:
        if not self.active:
            return "rectified"
        if self.acknowledged:
            return "acknowledged"
        return "escalated" if self.priority > self.cause else "active"


class AlertList:
    """The alerts that are active, or that still wait for an acknowledgement."""

    def __init__(self) -> None:
        self._alerts: dict[str, Alert] = {}

    def ordered(self) -> list[Alert]:
        """Return the alerts in display order.

        Active unacknowledged alerts come first, then rectified ones, acknowledged ones and
        cautions. Within each group, alarms come before warnings and newer alerts before older ones.
        """

        def rank(alert: Alert) -> tuple[int, int, float]:
            if alert.waiting:
                group = 0 if alert.active else 1
            else:
                group = 2 if alert.priority > Priority.CAUTION else 3
            return group, -alert.priority, -alert.raised

        return sorted(self._alerts.values(), key=rank)

    def update(self, conditions: Iterable[Condition], tick: int, now: float) -> list[Alert]:
        """Take all present `conditions`; return the alerts that they raised or that escalated."""
        present = {condition.source: condition for condition in conditions}
        for alert in list(self._alerts.values()):
            condition = present.get(alert.source)
            # A warning that has eased to a caution is rectified, but is still to be acknowledged.
            eased = condition is not None and condition.priority is Priority.CAUTION
            if condition is None or (eased and alert.waiting):
                alert.active = False
                present.pop(alert.source, None)
                if not alert.waiting:
                    del self._alerts[alert.source]
        return [self._alerts[c.source] for c in present.values() if self._hold(c, tick, now)]

    def _hold(self, condition: Condition, tick: int, now: float) -> bool:
        """Create or update the condition's alert. Return whether it is new or has escalated."""
        source, priority, text = condition
        alert = self._alerts.get(source)
        if alert is None or not alert.active or priority > alert.cause:
            self._alerts[source] = Alert(source, priority, text, tick, now, cause=priority)
            return True
        alert.text = text
        if not alert.waiting:
            alert.priority = alert.cause = priority
            alert.acknowledged &= priority > Priority.CAUTION
        elif alert.priority is Priority.WARNING and now - alert.raised >= ESCALATION:
            alert.priority, alert.silent_until = Priority.ALARM, float("-inf")
            return True
        return False

    def acknowledge(self, source: str | None = None) -> Alert | None:
        """Acknowledge the alert from `source`, or else the first that waits."""
        for alert in self.ordered():
            if alert.waiting and source in (None, alert.source):
                alert.acknowledged = True
                if not alert.active:
                    del self._alerts[alert.source]
                return alert
        return None

    def silence(self, now: float) -> None:
        """Silence the present alerts for SILENCE seconds. A new or escalated one still sounds."""
        for alert in self._alerts.values():
            alert.silent_until = now + SILENCE

    def sounding(self, now: float) -> Alert | None:
        """The alert that should be heard."""
        heard = (a for a in self.ordered() if a.waiting and a.active and now >= a.silent_until)
        return next(heard, None)
