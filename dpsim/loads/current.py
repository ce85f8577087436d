"""Load of the water streaming past the hull."""

import math

from ..compiled import block
from .exposure import Exposure, Flow, Load


@block
def current_load(hull: Exposure, water: Flow) -> Load:
    """Load of the `water` relative to the vessel: its quadratic drag and its Munk moment."""
    sway = -hull.current_sway * water.speed * water.abeam
    share = min(max(0.4 * (1 - 2 * abs(water.angle) / math.pi), -0.2), 0.25)
    arm = hull.current_centre + share * hull.length
    return -hull.current_surge * water.speed * water.ahead, sway, sway * arm


@block
def turning_drag(hull: Exposure, yaw_rate: float) -> float:
    """N m. The same sideways drag, summed along a hull that turns about midships."""
    return -hull.current_sway * hull.length**3 / 32 * yaw_rate * abs(yaw_rate)
