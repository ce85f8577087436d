"""Wind load."""

import math

from ..compiled import block
from .exposure import Exposure, Flow, Load


@block
def wind_load(hull: Exposure, wind: Flow) -> Load:
    """Load of the `wind` relative to the vessel. It acts towards the end that meets it."""
    sway = -hull.wind_sway * wind.speed * wind.abeam
    arm = hull.wind_centre + 0.3 * (1 - 2 * abs(wind.angle) / math.pi) * hull.length
    return -hull.wind_surge * wind.speed * wind.ahead, sway, sway * arm
