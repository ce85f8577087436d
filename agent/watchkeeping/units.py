"""The unit that the operator reads wind and current in."""

import math
from enum import StrEnum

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
        number = "--" if math.isnan(value) else f"{value:.{digits}f}"
        return f"{number}{'' if unit in ('%', '°') else ' '}{unit}"
