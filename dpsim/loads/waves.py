"""Wave drift load."""

import math

from ..angles import atan2
from ..compiled import block
from .exposure import Exposure, Flow, Load, flow_at

TP_OVER_TZ = 1.4049  # as the standard has it, for a Pierson-Moskowitz sea


@block
def drift_load(hull: Exposure, height: float, period: float, angle: float) -> Load:
    """Mean load of a sea of this Hs (m) and Tp (s), coming from `angle` (rad) off the bow."""
    waves = flow_at(1.0, angle)
    lengthwise, crosswise = reflection(hull, period)
    return reflected_load(hull, waves, height**2 * lengthwise, height**2 * crosswise)


@block
def reflection(hull: Exposure, period: float) -> tuple[float, float]:
    """Shares of the short-wave load that remain at this Tp (s), lengthwise and crosswise."""
    zero_crossing = period / TP_OVER_TZ
    return _share(zero_crossing / hull.surge_period), _share(zero_crossing / hull.sway_period)


@block
def reflected_load(hull: Exposure, waves: Flow, lengthwise: float, crosswise: float) -> Load:
    """Load of `waves` of unit speed, given Hs^2 (m2) times each share from `reflection`."""
    off_bow = abs(waves.angle)
    aft = off_bow / math.pi
    shape = hull.bow_shape + aft * (hull.stern_shape - hull.bow_shape)
    aspect = 0.05 + 0.95 * atan2(1.45 * (off_bow - 1.75), 1.0)
    sway = -hull.wave_sway * crosswise * waves.abeam
    arm = hull.wave_centre + (0.05 - 0.14 * aft) * hull.wave_length
    return hull.wave_surge * lengthwise * shape * aspect, sway, sway * arm


@block
def _share(relative_period: float) -> float:
    if relative_period < 1:
        return 1.0
    inverse_cube = 1 / (relative_period * relative_period * relative_period)
    return inverse_cube * math.exp(1 - inverse_cube)
