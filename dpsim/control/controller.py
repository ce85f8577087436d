"""The PID controller that holds position and heading.

It works on the observer's estimates, with wind feed-forward and anti-windup. Its gains follow
Fossen's pole placement: Kp = M wn^2, Kd = 2 M wn, Ki = Kp wn / 10.
"""

import math

from ..angles import clip, rotate, wrap
from ..compiled import Record, block
from ..loads.exposure import Exposure, Load, flow_at
from ..loads.forces import wind_load
from ..motion.manoeuvring import inertia_of
from ..scenario import Gain
from ..sensors.instruments import Sensors
from ..vessel import Vessel
from .guidance import Helm, Setpoint, is_far_off, lead_back, return_speed
from .observer import Observer

_GAINS = {"low": 0.7, "medium": 1.0, "high": 1.3}  # factors on the natural frequency
_FULL_THRUST_AT = 18.6  # m of sway error; gives the default vessel 0.10 rad/s
_FREQUENCIES = (0.04, 0.11)  # rad/s; above this range the wave filter lags too much
_YAW_FACTOR = 1.5  # natural frequency in yaw divided by that in surge and sway
_WIND_LAG = 1.5  # s, time constant of the filter on the measured wind load
# While she is far off, a larger heading error (rad) counts as this one, so that she turns calmly.
_LARGEST_TURN = math.radians(30)
_LARGEST_SLIP = 3.0  # m; any more would wind the integral up while she catches up with the aim


class Controller(Record):
    dt: float  # s
    wind_share: float  # weight of a new reading in the smoothed wind load
    surge_mass: float  # kg
    sway_mass: float  # kg
    yaw_inertia: float  # kg m2
    frequency: float  # rad/s, wn

    wind_surge: float  # N, the smoothed load of the measured wind
    wind_sway: float
    wind_yaw: float  # N m
    integral_north: float  # N; kept in earth axes, like the weather that it balances
    integral_east: float
    integral_yaw: float  # N m


def natural_frequency(vessel: Vessel, gain: Gain = "medium") -> float:
    """Return the closed loop's natural frequency in rad/s.

    Unless the vessel states its `bandwidth`, it rises with thrust per unit mass.
    """
    if vessel.bandwidth is not None:
        return _GAINS[gain] * vessel.bandwidth
    thrust = sum(thruster.nominal_thrust for thruster in vessel.thrusters)
    frequency = math.sqrt(thrust / (inertia_of(vessel)[1, 1] * _FULL_THRUST_AT))
    return _GAINS[gain] * min(max(frequency, _FREQUENCIES[0]), _FREQUENCIES[1])


def controller_of(vessel: Vessel, dt: float) -> Controller:
    surge, sway, yaw = inertia_of(vessel).diagonal()
    return Controller(
        dt=dt,
        wind_share=1 - math.exp(-dt / _WIND_LAG),
        surge_mass=surge,
        sway_mass=sway,
        yaw_inertia=yaw,
        frequency=natural_frequency(vessel),
    )


@block
def feed_wind_forward(controller: Controller, hull: Exposure, sensors: Sensors) -> None:
    """Update the feed-forward: the smoothed load of the measured wind."""
    load = wind_load(hull, flow_at(sensors.wind_speed, sensors.wind_angle))
    controller.wind_surge += controller.wind_share * (load[0] - controller.wind_surge)
    controller.wind_sway += controller.wind_share * (load[1] - controller.wind_sway)
    controller.wind_yaw += controller.wind_share * (load[2] - controller.wind_yaw)


@block
def control(
    controller: Controller, observer: Observer, helm: Helm, setpoint: Setpoint, shortfall: Load
) -> Load:
    """Return the load to demand of the thrusters.

    `shortfall` is the part of the previous demand that they could not meet.
    """
    north, east, heading, own = observer
    wn, yaw_wn = controller.frequency, _YAW_FACTOR * controller.frequency
    off_north, off_east = north.position, east.position
    off_heading = wrap(heading.position - helm.setpoint)
    following = False
    if is_far_off(setpoint, off_north, off_east):
        following = lead_back(setpoint, off_north, off_east, return_speed(wn) * controller.dt)
        off_north, off_east = off_north - setpoint.aim_north, off_east - setpoint.aim_east
        off_heading = clip(off_heading, _LARGEST_TURN)
    northward, eastward = north.velocity, east.velocity
    if setpoint.moving:  # Through the damping, this also feeds the acceleration forward.
        northward -= setpoint.velocity_north + setpoint.acceleration_north / (2 * wn)
        eastward -= setpoint.velocity_east + setpoint.acceleration_east / (2 * wn)
    ahead, abeam = rotate(off_north, off_east, -own.sin, own.cos)
    u, v = rotate(northward, eastward, -own.sin, own.cos)

    surge = -controller.surge_mass * wn * wn * ahead
    sway = -controller.sway_mass * wn * wn * abeam
    yaw = -controller.yaw_inertia * yaw_wn * yaw_wn * off_heading

    rate = controller.dt * wn / 10
    lasting = _slip_load(controller, observer, setpoint) if following else (surge, sway)
    more_surge = _anti_windup(rate * lasting[0], shortfall[0])
    more_sway = _anti_windup(rate * lasting[1], shortfall[1])
    more_north, more_east = rotate(more_surge, more_sway, own.sin, own.cos)
    integral = rotate(controller.integral_north, controller.integral_east, -own.sin, own.cos)
    controller.integral_north += more_north
    controller.integral_east += more_east
    controller.integral_yaw += _anti_windup(_YAW_FACTOR * rate * yaw, shortfall[2])

    surge -= 2 * controller.surge_mass * wn * u
    sway -= 2 * controller.sway_mass * wn * v
    yaw -= 2 * controller.yaw_inertia * yaw_wn * (heading.velocity - helm.rate)
    return (
        surge + integral[0] - controller.wind_surge,
        sway + integral[1] - controller.wind_sway,
        yaw + controller.integral_yaw - controller.wind_yaw,
    )


@block
def _slip_load(
    controller: Controller, observer: Observer, setpoint: Setpoint
) -> tuple[float, float]:
    """Return the load in surge and sway that the integral is fed with on the way back.

    She trails the moving aim by 2 v / wn. Integrating that lag would carry her past the setpoint,
    so only the rest of the error counts.
    """
    north, east, _, own = observer
    wn = controller.frequency
    left = math.sqrt(setpoint.aim_north**2 + setpoint.aim_east**2)
    behind = 1 + 2 * return_speed(wn) / (wn * left)
    slip = north.position - behind * setpoint.aim_north, east.position - behind * setpoint.aim_east
    ahead, abeam = rotate(slip[0], slip[1], -own.sin, own.cos)
    return (
        -controller.surge_mass * wn * wn * clip(ahead, _LARGEST_SLIP),
        -controller.sway_mass * wn * wn * clip(abeam, _LARGEST_SLIP),
    )


@block
def _anti_windup(more: float, shortfall: float) -> float:
    """Return the integral's increment `more`, or 0 if it would add to a shortfall."""
    return 0.0 if more * shortfall > 0 else more
