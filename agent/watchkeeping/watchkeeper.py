"""One operator's watch: what is shown, what is raised, leaving the desk and the recall."""

from enum import Enum, auto

from agent.advice.verdict import FREEING, Advice, Verdict

from ..bridge.limits import OperatingLimits, Priority
from .alerts import Alert, AlertList, Condition
from .briefing import Absence, Briefing
from .disclosure import Disclosure
from .health import fault_conditions, limit_conditions
from .journal import Journal
from .presence import Presence, beside_alerts
from .readings import Readings
from .units import SpeedUnit

RECALL = "Recall"
NO_SOUND = Condition("Sound", Priority.CAUTION, "No sound: alerts cannot be heard")


class Tone(Enum):
    WARNING = auto()
    ALARM = auto()
    RECALL = auto()
    URGENT_RECALL = auto()


def _low_risk(advice: Advice) -> bool:
    return advice.risk is not None and advice.risk <= advice.cap


class Watchkeeper:
    """Takes readings and advice as they come. `now` is the operator's time in seconds."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.limits = OperatingLimits()
        self.disclosure = Disclosure.EXPLANATION
        self.speeds = SpeedUnit.KNOTS
        self.alerts = AlertList()
        self.audible = True  # whether the console can make a sound
        self.cautions: list[str] = []  # what else is amiss with the console, as "What: how"
        self.readings: Readings | None = None
        self.shown = Advice(0, Verdict.NO_ADVICE, "Starting.")
        self.absence: Absence | None = None
        self.presence = Presence()
        self.recall = ""  # why the operator is being called back
        self.briefing: Briefing | None = None
        self._shown_when_away = self.shown
        self._basis: object = None
        self._found: list[Condition] = []

    def observe(self, readings: Readings | None, advice: Advice, fault: str, now: float) -> None:
        """Take the present state. `fault` says what has stalled or failed, if anything."""
        conditions = [Condition("Console", Priority.WARNING, fault)] if fault else []
        conditions += [
            Condition(each.partition(":")[0], Priority.CAUTION, each) for each in self.cautions
        ]
        if not self.audible:
            conditions.append(NO_SOUND)
        if readings is not None:
            conditions += self._conditions_of(readings)
        alerted = any(each.priority > Priority.CAUTION for each in conditions)
        alerted |= any(alert.waiting for alert in self.alerts.ordered())
        self.shown = self.disclosure.of(beside_alerts(self.presence.of(advice), readings, alerted))
        self.journal.show(self.shown, self.disclosure)
        if self.absence and not self.recall:
            self.recall = self._reason_to_recall(conditions)
        if self.recall:
            conditions.append(Condition(RECALL, Priority.WARNING, "Return to the desk"))
        for alert in self.alerts.update(conditions, advice.tick, now):
            self.journal.alert(alert)
            if self.absence and alert.source != RECALL and alert.waiting:
                self.absence.alerts[alert.source] = alert.cause, alert.text

    def _conditions_of(self, readings: Readings) -> list[Condition]:
        if (basis := (readings, self.limits, self.speeds)) != self._basis:
            since = readings.tick - self.readings.tick if self.readings else 0
            self._found = limit_conditions(self.limits, readings, since, self.speeds)
            self._found += fault_conditions(readings)
            if self.absence:
                worst = readings.peak("deviation", max(1, since))
                self.absence.worst_deviation = max(self.absence.worst_deviation, worst)
            self._basis = basis
        self.readings = readings
        return self._found

    def _reason_to_recall(self, conditions: list[Condition]) -> str:
        earlier, self._shown_when_away = self._shown_when_away, self.shown
        before, verdict = earlier.verdict, self.shown.verdict
        # Whoever left against the advice is recalled only when it gets worse.
        worse = verdict in (Verdict.NO_ADVICE, Verdict.RETURN_NOW) or before in FREEING
        if verdict is not before and worse:
            return self.shown.reason or "The advice to leave is withdrawn."
        # On a real ship the card always says "stay", so only the risk shows that it gets worse.
        if earlier.real_ship and _low_risk(earlier) and not _low_risk(self.shown):
            return self.shown.reason or "The risk has risen."
        known = {alert.source: alert.cause for alert in self.alerts.ordered() if alert.active}
        if not self.audible and NO_SOUND.source not in known:
            return "The sound has failed, so a recall could not be heard."
        new = (c for c in conditions if c.priority > known.get(c.source, Priority.CAUTION))
        return next((f"{condition.text.rstrip('.')}." for condition in new), "")

    def forget(self) -> None:
        """Drop the alerts and the absence after a jump in time. They belong to another moment."""
        self.alerts = AlertList()
        self.presence = Presence()
        self.readings = self.absence = self.briefing = None
        self.recall = ""

    def leave(self) -> None:
        if self.readings is None or self.absence:
            return
        self.absence, self.briefing = Absence(self.readings, self.shown), None
        self.presence.left()
        self._shown_when_away = self.shown
        self.journal.follow_advice("leave desk", f"the card said {self.shown.verdict.text}")

    def come_back(self) -> None:
        """Acknowledge the recall, if there is one, and brief the operator."""
        if self.absence is None or self.readings is None:
            return
        self.briefing = self.absence.briefing(self.readings, self.shown, self.recall, self.speeds)
        self.alerts.acknowledge(RECALL)
        self.journal.act("return to desk", self.recall, answers=RECALL if self.recall else None)
        self.absence, self.recall = None, ""
        self.presence.seen()

    def acknowledge(self, source: str | None = None) -> None:
        """Acknowledge one alert. Acknowledging the recall also marks the operator's return."""
        if self.recall and source in (None, RECALL):
            self.come_back()
        elif alert := self.alerts.acknowledge(source):
            if not self.absence:
                self.presence.seen()
            self.journal.act("acknowledge", alert.text, answers=alert.source)

    def silence(self, now: float) -> None:
        if alert := self.alerts.sounding(now):
            self.alerts.silence(now)
            self.journal.act("silence", alert.text, answers=alert.source)

    def tone(self, now: float) -> Tone | None:
        """Return the tone that should be sounding, if any."""
        alert: Alert | None = self.alerts.sounding(now)
        if alert is None:
            return None
        urgent = alert.priority is Priority.ALARM
        if self.recall:
            return Tone.URGENT_RECALL if urgent else Tone.RECALL
        return Tone.ALARM if urgent else Tone.WARNING
