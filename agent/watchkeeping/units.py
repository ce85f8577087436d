"""Speeds, bearings, distances and durations as the operator reads them."""

import math
from enum import StrEnum
from itertools import pairwise

from weather_data import clock
from weather_data.variables import KNOT


class SpeedUnit(StrEnum):
    KNOTS = "kn"
    METRES_PER_SECOND = "m/s"

    def shown(self, value: float, unit: str = "m/s") -> tuple[float, str]:
        """Return `value` and its unit as the operator reads them. Only speeds are converted."""
        if unit == "m/s" and self is SpeedUnit.KNOTS:
            return value / KNOT, self.value
        return value, unit

    def text(self, value: float, unit: str = "m/s") -> str:
        value, unit = self.shown(value, unit)
        digits = 0 if unit in ("%", "kn") and abs(value) >= 9.95 else 1
        return ("--" if math.isnan(value) else f"{value:.{digits}f}") + unit_suffix(unit)


def unit_suffix(unit: str) -> str:
    """Return `unit` as it follows a number, which is after a space for most units."""
    return unit if unit in ("", "°", "%") else f" {unit}"


def bearing_text(degrees: float) -> str:
    return f"{round(degrees) % 360:03d}°" if math.isfinite(degrees) else "---°"


def distance_text(metres: float) -> str:
    """Return a distance in whole metres, or in kilometres from 1 km on."""
    return f"{metres:.0f} m" if metres < 999.5 else f"{round(metres / 1000, 2):g} km"


def drift_text(metres: float | None, unknown: str = "-- m") -> str:
    """Return a distance as `distance_text` does, but to a tenth of a metre under 100 m."""
    if metres is None or math.isnan(metres):
        return unknown
    return f"{metres:.1f} m" if metres < 99.95 else distance_text(metres)


def duration_text(ticks: int) -> str:
    """Return a duration of `ticks` half seconds in its two largest units, as in '3 min 20 s'."""
    units = [("d", clock.DAY), ("h", clock.HOUR), ("min", clock.MINUTE), ("s", clock.SECOND)]
    for (large, large_ticks), (small, small_ticks) in pairwise(units):
        if ticks >= large_ticks:
            whole, rest = ticks // large_ticks, ticks % large_ticks // small_ticks
            return f"{whole} {large}" + (f" {rest} {small}" if rest else "")
    return f"{ticks / clock.SECOND:g} s"
