"""The inputs of the load formulas: a hull's coefficients, and a flow that meets the hull."""

import math
from typing import NamedTuple

from ..angles import atan2, sin_cos, wrap
from ..compiled import Record, block
from ..vessel import AIR_DENSITY, GRAVITY, WATER_DENSITY, Vessel

Load = tuple[float, float, float]  # X (N), Y (N), N (N m)


class Exposure(Record):
    """A hull's load coefficients. Each `centre` is an x from midships."""

    length: float  # m, Lpp
    wind_surge: float  # N per (m/s)^2, head on
    wind_sway: float  # N per (m/s)^2, abeam
    wind_centre: float  # m
    current_surge: float  # N per (m/s)^2
    current_sway: float  # N per (m/s)^2
    current_centre: float  # m
    wave_surge: float  # N per m^2 of Hs
    wave_sway: float  # N per m^2 of Hs
    submerged_centre: float  # m, x_Los
    submerged_length: float  # m, Los
    bow_shape: float  # h1 in head seas
    stern_shape: float  # h1 in following seas
    surge_period: float  # s, the Tz above which the drift load in surge falls off
    sway_period: float  # s, the same in sway


def exposure_of(vessel: Vessel, air_density: float = AIR_DENSITY) -> Exposure:
    hull, windage = vessel.hull, vessel.windage
    air, water = air_density / 2, WATER_DENSITY / 2
    return Exposure(
        length=hull.length,
        wind_surge=0.7 * air * windage.front_area,
        wind_sway=0.9 * air * windage.side_area,
        wind_centre=windage.side_centre,
        current_surge=0.07 * water * hull.beam * hull.draught,
        current_sway=0.6 * water * hull.side_area,
        current_centre=hull.side_centre,
        wave_surge=0.09 * water * GRAVITY * hull.beam,
        wave_sway=0.09 * water * GRAVITY * hull.submerged_length,
        submerged_centre=hull.submerged_centre,
        submerged_length=hull.submerged_length,
        bow_shape=0.8 * math.radians(hull.bow_angle) ** 0.45,
        stern_shape=0.7 * min(max(hull.aft_waterplane, 0.85), 1.15) ** 2,
        surge_period=0.9 * hull.length**0.33,
        sway_period=0.75 * math.sqrt(hull.beam),
    )


class Flow(NamedTuple):
    """Wind, current or waves relative to the hull. The angle is where they come from."""

    speed: float  # m/s
    angle: float  # rad in [-pi, pi], clockwise from the bow
    ahead: float  # m/s, speed x cos(angle)
    abeam: float  # m/s, speed x sin(angle)


@block
def flow_at(speed: float, angle: float) -> Flow:
    """Make a flow from its speed (m/s) and its angle off the bow (rad)."""
    angle = wrap(angle)
    sin, cos = sin_cos(angle)
    return Flow(speed, angle, speed * cos, speed * sin)


@block
def flow_from(ahead: float, abeam: float) -> Flow:
    """Make a flow from its components from ahead and from starboard (m/s)."""
    return Flow(math.sqrt(ahead * ahead + abeam * abeam), atan2(abeam, ahead), ahead, abeam)
