"""The loads that wind, current and waves put on the hull."""

import math

from ..angles import atan2
from ..compiled import block
from .exposure import Exposure, Flow, Load, flow_at

TP_OVER_TZ = 1.4049  # the standard's value, for a Pierson-Moskowitz spectrum


@block
def wind_load(hull: Exposure, wind: Flow) -> Load:
    """Return the load of the relative `wind`. Its centre shifts towards the windward end."""
    sway = -hull.wind_sway * wind.speed * wind.abeam
    arm = hull.wind_centre + 0.3 * (1 - 2 * abs(wind.angle) / math.pi) * hull.length
    return -hull.wind_surge * wind.speed * wind.ahead, sway, sway * arm


@block
def current_load(hull: Exposure, water: Flow) -> Load:
    """Return the load of the relative flow of `water`: quadratic drag and the Munk moment."""
    sway = -hull.current_sway * water.speed * water.abeam
    share = min(max(0.4 * (1 - 2 * abs(water.angle) / math.pi), -0.2), 0.25)
    arm = hull.current_centre + share * hull.length
    return -hull.current_surge * water.speed * water.ahead, sway, sway * arm


@block
def turning_drag(hull: Exposure, yaw_rate: float) -> float:
    """Return the cross-flow drag moment (N m) on a hull that turns about midships (rad/s)."""
    return -hull.current_sway * hull.length**3 / 32 * yaw_rate * abs(yaw_rate)


@block
def drift_load(hull: Exposure, height: float, period: float, angle: float) -> Load:
    """Return the mean wave-drift load for this Hs (m), Tp (s) and `angle` off the bow (rad)."""
    waves = flow_at(1.0, angle)
    lengthwise, crosswise = reflection(hull, period)
    return reflected_load(hull, waves, height**2 * lengthwise, height**2 * crosswise)


@block
def reflection(hull: Exposure, period: float) -> tuple[float, float]:
    """Return the shares of the short-wave drift load left at this Tp (s), in surge and sway."""
    return reflected_share(period, hull.surge_period), reflected_share(period, hull.sway_period)


@block
def reflected_load(hull: Exposure, waves: Flow, lengthwise: float, crosswise: float) -> Load:
    """Return the wave-drift load from the direction of `waves`, a flow of unit speed.

    `lengthwise` and `crosswise` are Hs^2 (m2) times the two shares from `reflection`.
    """
    off_bow = abs(waves.angle)
    aft = off_bow / math.pi
    shape = hull.bow_shape + aft * (hull.stern_shape - hull.bow_shape)
    aspect = 0.05 + 0.95 * atan2(1.45 * (off_bow - 1.75), 1.0)
    sway = -hull.wave_sway * crosswise * waves.abeam
    arm = hull.submerged_centre + (0.05 - 0.14 * aft) * hull.submerged_length
    return hull.wave_surge * lengthwise * shape * aspect, sway, sway * arm


@block
def reflected_share(period: float, hull_period: float) -> float:
    """Return one of the shares of `reflection`, given the `Exposure`'s period for that axis."""
    relative_period = period / TP_OVER_TZ / hull_period
    if relative_period < 1:
        return 1.0
    inverse_cube = 1 / (relative_period * relative_period * relative_period)
    return inverse_cube * math.exp(1 - inverse_cube)
