"""The heading setpoint, and the PID controller that holds position and heading.

The setpoint turns at a steady rate to the ordered heading, or into the weather. The controller
works on the observer's estimates, with wind feed-forward and anti-windup. Its gains follow Fossen's
pole placement: Kp = M wn^2, Kd = 2 M wn, Ki = Kp wn / 10.
"""

import math

from ..angles import atan2, clip, rotate, sin_cos, wrap
from ..compiled import Record, block
from ..loads.exposure import Exposure, Load, flow_at
from ..loads.forces import reflection, wind_load
from ..motion.manoeuvring import inertia_of
from ..scenario import Gain
from ..sensors.instruments import Sensors
from ..vessel import Vessel
from .observer import Observer

_GAINS = {"low": 0.7, "medium": 1.0, "high": 1.3}  # factors on the natural frequency
_FULL_THRUST_AT = 18.6  # m of sway error; gives the default vessel 0.10 rad/s
_FREQUENCIES = (0.04, 0.11)  # rad/s; above this range the wave filter lags too much
_YAW_FACTOR = 1.5  # natural frequency in yaw divided by that in surge and sway
_WIND_LAG = 1.5  # s, time constant of the filter on the measured wind load


TURN_RATE = math.radians(20) / 60  # rad/s
_WEATHERVANE_TIME_CONSTANT = 300.0  # s


class Helm(Record):
    """The ordered heading, and the setpoint that turns towards it."""

    weathervane: bool
    order: float  # rad
    planned: float  # rad, the order that is due next
    setpoint: float  # rad
    rate: float  # rad/s
    weather_north: float  # N, mean weather load as a vector pointing to its source
    weather_east: float


@block
def steer(helm: Helm, dt: float) -> None:
    """Turn the heading setpoint towards the ordered heading for `dt` seconds."""
    turn = clip(wrap(helm.order - helm.setpoint), TURN_RATE * dt)
    helm.setpoint += turn
    helm.rate = turn / dt


@block
def head_into_weather(helm: Helm, hull: Exposure, sensors: Sensors, interval: float) -> None:
    """Order the heading that faces the weather. Call it every `interval` seconds.

    The heading is a running mean of the measured wind and wave directions, each weighted by the
    load that it would put on the beam.
    """
    wind = hull.wind_sway * sensors.wind_speed**2
    waves = hull.wave_sway * sensors.wave_height**2 * reflection(hull, sensors.wave_period)[1]
    wind_east, wind_north = sin_cos(wrap(sensors.heading + sensors.wind_angle))
    wave_east, wave_north = sin_cos(wrap(sensors.wave_direction))
    share = interval / _WEATHERVANE_TIME_CONSTANT
    helm.weather_north += share * (wind * wind_north + waves * wave_north - helm.weather_north)
    helm.weather_east += share * (wind * wind_east + waves * wave_east - helm.weather_east)
    helm.order = helm.planned = atan2(helm.weather_east, helm.weather_north)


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
def measured_wind_load(controller: Controller, hull: Exposure, sensors: Sensors) -> Load:
    """Update and return the feed-forward: the smoothed load of the measured wind."""
    load = wind_load(hull, flow_at(sensors.wind_speed, sensors.wind_angle))
    controller.wind_surge += controller.wind_share * (load[0] - controller.wind_surge)
    controller.wind_sway += controller.wind_share * (load[1] - controller.wind_sway)
    controller.wind_yaw += controller.wind_share * (load[2] - controller.wind_yaw)
    return controller.wind_surge, controller.wind_sway, controller.wind_yaw


@block
def control(controller: Controller, observer: Observer, helm: Helm, shortfall: Load) -> Load:
    """Return the load to demand of the thrusters.

    `shortfall` is the part of the previous demand that they could not meet.
    """
    north, east, heading, own = observer
    ahead, abeam = rotate(north.position, east.position, -own.sin, own.cos)
    u, v = rotate(north.velocity, east.velocity, -own.sin, own.cos)
    off_heading = wrap(heading.position - helm.setpoint)

    wn, yaw_wn = controller.frequency, _YAW_FACTOR * controller.frequency
    surge = -controller.surge_mass * wn * wn * ahead
    sway = -controller.sway_mass * wn * wn * abeam
    yaw = -controller.yaw_inertia * yaw_wn * yaw_wn * off_heading

    rate = controller.dt * wn / 10
    more_surge = _anti_windup(rate * surge, shortfall[0])
    more_sway = _anti_windup(rate * sway, shortfall[1])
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
def _anti_windup(more: float, shortfall: float) -> float:
    """Return the integral's increment `more`, or 0 if it would add to a shortfall."""
    return 0.0 if more * shortfall > 0 else more
