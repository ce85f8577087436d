"""What changed while the operator was away."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agent.advice.verdict import Advice
from weather_data.angles import signed

from ..bridge.limits import Priority
from .readings import Readings
from .units import SpeedUnit, bearing_text, duration_text


class Change(NamedTuple):
    title: str
    before: str
    after: str


class Briefing(NamedTuple):
    absence: str  # how long, in words
    recall: str  # why the operator was called back; empty if they came by themselves
    changes: list[Change]
    worst_deviation: float  # m
    alerts: list[tuple[Priority, str]]


# Each reading's title, unit, and the smallest change that the briefing mentions.
_MAGNITUDES = {
    "wind": ("Wind", "m/s", 1.5),
    "waves": ("Waves", "m", 0.3),
    "current": ("Current", "m/s", 0.15),
    "thrust": ("Thrust used", "%", 10.0),
    "power": ("Power used", "%", 10.0),
    "deviation": ("Off position", "m", 1.5),
}
_MOST_ALERTS = 3  # the rest wait in the list of alerts
_BEARINGS = {"wind_from": ("Wind from", 20.0), "heading": ("Heading", 5.0)}


@dataclass
class Absence:
    """One period away from the desk, and what happened during it."""

    readings: Readings  # on leaving
    advice: Advice
    worst_deviation: float = 0.0
    alerts: dict[str, tuple[Priority, str]] = field(default_factory=dict)  # by source

    def briefing(self, now: Readings, advice: Advice, recall: str, speeds: SpeedUnit) -> Briefing:
        then, changes = self.readings, []
        if advice.verdict is not self.advice.verdict:
            before, after = (each.verdict.text.capitalize() for each in (self.advice, advice))
            changes.append(Change("Advice", before, after))
        for name, (title, unit, least) in _MAGNITUDES.items():
            old, new = then.now(name), now.now(name)
            if abs(new - old) >= least:
                changes.append(Change(title, speeds.text(old, unit), speeds.text(new, unit)))
        for name, (title, least) in _BEARINGS.items():
            old, new = then.now(name), now.now(name)
            if abs(signed(new - old)) >= least:
                changes.append(Change(title, bearing_text(old), bearing_text(new)))
        absence = duration_text(now.tick - then.tick)
        gravest = sorted(self.alerts.values(), key=lambda alert: -alert[0])[:_MOST_ALERTS]
        return Briefing(absence, recall, changes, self.worst_deviation, gravest)
