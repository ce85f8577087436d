"""What changed while the operator was away."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from agent.advice.verdict import Advice
from weather_data import clock
from weather_data.angles import signed

from ..bridge.limits import Priority
from .readings import Readings
from .units import SpeedUnit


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


def bearing_text(degrees: float) -> str:
    return f"{round(degrees) % 360:03d}°" if math.isfinite(degrees) else "---°"


def deviation_text(readings: Readings) -> str:
    if readings.put_back or readings.lacks("deviation"):
        return "-- m"
    metres = readings.now("deviation")
    return f"{metres:.1f} m" if metres < 99.95 else distance_text(metres)


def distance_text(metres: float) -> str:
    """Return a distance in whole metres, or in kilometres from 1 km on."""
    return f"{metres:.0f} m" if metres < 999.5 else f"{round(metres / 1000, 2):g} km"


def duration_text(ticks: int) -> str:
    """Return a duration of `ticks` half seconds in its two largest units, as in '3 min 20 s'."""
    units = [("d", clock.DAY), ("h", clock.HOUR), ("min", clock.MINUTE), ("s", clock.SECOND)]
    for (large, large_ticks), (small, small_ticks) in pairwise(units):
        if ticks >= large_ticks:
            whole, rest = ticks // large_ticks, ticks % large_ticks // small_ticks
            return f"{whole} {large}" + (f" {rest} {small}" if rest else "")
    return f"{ticks / clock.SECOND:g} s"
