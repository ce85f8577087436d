"""What the controller steers for: the heading setpoint, the position setpoint and the way back.

The loop measures every position from the position setpoint, so the origin moves when that does.
"""

import math

import numpy as np

from weather_data.clock import STEP

from ..angles import atan2, clip, sin_cos, wrap
from ..compiled import Record, block
from ..loads.exposure import Exposure
from ..loads.forces import reflection
from ..sensors.instruments import Sensors

TURN_RATE = math.radians(20) / 60  # rad/s
_WEATHERVANE_TIME_CONSTANT = 300.0  # s
# She crosses the sector to its other edge only when the weather is this far past dead astern of its
# middle. Without that, she would swing from edge to edge.
_SECTOR_HYSTERESIS = math.radians(20)

_RETURN_SPEED = 0.5  # m/s, which is one knot
_LONGEST_LAG = 15.0  # m behind the aim. A soft controller returns more slowly, to keep to that.
# The controller never aims at a point further away than this, in metres. With the derived
# bandwidth, that error already asks for more than full thrust.
_LONGEST_PULL = 30.0


class Helm(Record):
    """The ordered heading, and the setpoint that turns towards it."""

    weathervane: bool
    sector_middle: float  # rad
    sector_reach: float  # rad to either side of the middle; 0 if every heading is allowed
    order: float  # rad, not wrapped: the setpoint gets there without passing a forbidden heading
    planned: float  # rad, the order that is due next
    setpoint: float  # rad
    rate: float  # rad/s
    weather_north: float  # N, mean weather load as a vector pointing to its source
    weather_east: float


def helm_of(sector: tuple[float, float] | None) -> Helm:
    """Return a helm that keeps from the first heading of `sector` clockwise to the second (deg)."""
    first, last = sector or (0, 0)
    reach = (last - first) % 360 / 2
    return Helm(sector_middle=math.radians(first + reach), sector_reach=math.radians(reach))


@block
def order_heading(helm: Helm, heading: float) -> None:
    """Order the allowed heading nearest to `heading` (rad), by the shortest allowed turn."""
    if helm.sector_reach > 0:
        helm.order = helm.sector_middle + clip(
            wrap(heading - helm.sector_middle), helm.sector_reach
        )
    else:
        helm.order = heading + math.tau * np.rint((helm.setpoint - heading) / math.tau)


@block
def steer(helm: Helm, dt: float) -> None:
    """Turn the heading setpoint towards the ordered heading for `dt` seconds."""
    turn = clip(helm.order - helm.setpoint, TURN_RATE * dt)
    helm.setpoint += turn
    helm.rate = turn / dt


@block
def head_into_weather(helm: Helm, hull: Exposure, sensors: Sensors, interval: float) -> None:
    """Order the allowed heading that best faces the weather. Call it every `interval` seconds.

    The weather's direction is a running mean of the measured wind and wave directions, each
    weighted by the load that it would put on the beam.
    """
    wind = hull.wind_sway * sensors.wind_speed**2
    waves = hull.wave_sway * sensors.wave_height**2 * reflection(hull, sensors.wave_period)[1]
    wind_east, wind_north = sin_cos(wrap(sensors.heading + sensors.wind_angle))
    wave_east, wave_north = sin_cos(wrap(sensors.wave_direction))
    share = interval / _WEATHERVANE_TIME_CONSTANT
    helm.weather_north += share * (wind * wind_north + waves * wave_north - helm.weather_north)
    helm.weather_east += share * (wind * wind_east + waves * wave_east - helm.weather_east)
    heading = atan2(helm.weather_east, helm.weather_north)
    off_middle = abs(wrap(heading - helm.sector_middle))
    if helm.sector_reach > 0 and off_middle > math.pi - _SECTOR_HYSTERESIS:
        side = helm.order - helm.sector_middle
        heading = helm.sector_middle + math.copysign(off_middle, side)
    order_heading(helm, heading)
    helm.planned = helm.order


class Setpoint(Record):
    """The position setpoint, and the point that the controller aims at on the way back to it."""

    # The scenario sets the present leg of its track, as `scenario.setpoint.Leg` describes it.
    moving: bool  # whether `advance_setpoint` has anything to do
    leg_start: int
    leg_north: float
    leg_east: float
    leg_velocity_north: float
    leg_velocity_east: float
    acceleration_north: float
    acceleration_east: float

    north: float  # m from the first setpoint
    east: float
    velocity_north: float  # m/s
    velocity_east: float

    returning: bool  # whether the aim is anywhere but on the setpoint
    aim_north: float  # m from the setpoint
    aim_east: float


@block
def advance_setpoint(setpoint: Setpoint, tick: int) -> tuple[float, float]:
    """Move the setpoint to where it is at `tick`, and return its step north and east (m)."""
    seconds = (tick - setpoint.leg_start) * STEP
    setpoint.velocity_north = setpoint.leg_velocity_north + seconds * setpoint.acceleration_north
    setpoint.velocity_east = setpoint.leg_velocity_east + seconds * setpoint.acceleration_east
    half = 0.5 * seconds
    north = setpoint.leg_north + half * (setpoint.leg_velocity_north + setpoint.velocity_north)
    east = setpoint.leg_east + half * (setpoint.leg_velocity_east + setpoint.velocity_east)
    step = north - setpoint.north, east - setpoint.east
    setpoint.north, setpoint.east = north, east
    return step


@block
def is_far_off(setpoint: Setpoint, north: float, east: float) -> bool:
    """Whether a vessel at this estimated position (m) needs `lead_back`."""
    return setpoint.returning | (north * north + east * east > _LONGEST_PULL**2)


@block
def return_speed(frequency: float) -> float:
    """Return the speed (m/s) on the way back, given the controller's natural frequency."""
    return min(_RETURN_SPEED, _LONGEST_LAG * frequency / 2)


@block
def lead_back(setpoint: Setpoint, north: float, east: float, step: float) -> bool:
    """Move the aim `step` metres towards the setpoint, but keep it within reach of the vessel.

    `north` and `east` are her estimated position (m). Returns whether she is following the aim, as
    opposed to dragging it after her or having reached the setpoint.
    """
    left = math.sqrt(setpoint.aim_north**2 + setpoint.aim_east**2)
    share = max(1 - step / max(left, 1e-9), 0.0)
    aim_north, aim_east = share * setpoint.aim_north, share * setpoint.aim_east
    pull = math.sqrt((aim_north - north) ** 2 + (aim_east - east) ** 2)
    dragged = pull > _LONGEST_PULL
    if dragged:
        # On the straight line home, so that she does not retrace the way that she drifted.
        distance = math.sqrt(north * north + east * east)
        share = max(1 - _LONGEST_PULL / max(distance, 1e-9), 0.0)
        aim_north, aim_east = share * north, share * east
    setpoint.aim_north, setpoint.aim_east, setpoint.returning = aim_north, aim_east, share > 0
    return setpoint.returning and not dragged


@block
def end_return(setpoint: Setpoint) -> None:
    """Aim at the setpoint itself."""
    setpoint.returning, setpoint.aim_north, setpoint.aim_east = False, 0.0, 0.0
