"""PID on the observer's estimates, with wind feed-forward and anti-windup.

Gains follow Fossen's pole placement: Kp = M wn^2, Kd = 2 M wn, Ki = Kp wn / 10.
"""

import math

from ..angles import rotate, wrap
from ..compiled import Record, block
from ..loads.exposure import Exposure, Load, flow_at
from ..loads.wind import wind_load
from ..motion.manoeuvring import inertia_of
from ..scenario import Gain
from ..sensors.instruments import Sensors
from ..vessel import Vessel
from .heading import Helm
from .observer import Observer

_GAINS = {"low": 0.7, "medium": 1.0, "high": 1.3}  # times the natural frequency
_FULL_THRUST_AT = 18.6  # m of sway error; gives the default vessel 0.10 rad/s
_FREQUENCIES = (0.04, 0.11)  # rad/s; any higher would meet the wave filter's lag
_YAW_FACTOR = 1.5  # yaw's natural frequency over the others'
_WIND_LAG = 1.5  # s, smoothing the anemometer


class Controller(Record):
    dt: float  # s
    wind_share: float  # of a new reading in the smoothed wind load
    surge_mass: float  # kg
    sway_mass: float  # kg
    yaw_inertia: float  # kg m2
    frequency: float  # rad/s, wn

    wind_surge: float  # N, the smoothed load of the measured wind
    wind_sway: float
    wind_yaw: float  # N m
    held_north: float  # N, the integral; in earth axes, as the weather that it answers is
    held_east: float
    held_yaw: float  # N m


def natural_frequency(vessel: Vessel, gain: Gain = "medium") -> float:
    """rad/s. A vessel with more thrust for its mass is held more stiffly."""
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
    load = wind_load(hull, flow_at(sensors.wind_speed, sensors.wind_angle))
    controller.wind_surge += controller.wind_share * (load[0] - controller.wind_surge)
    controller.wind_sway += controller.wind_share * (load[1] - controller.wind_sway)
    controller.wind_yaw += controller.wind_share * (load[2] - controller.wind_yaw)
    return controller.wind_surge, controller.wind_sway, controller.wind_yaw


@block
def control(controller: Controller, observer: Observer, helm: Helm, shortfall: Load) -> Load:
    """The load to ask of the thrusters. `shortfall` is what they could not give of the last."""
    north, east, heading, own = observer
    ahead, abeam = rotate(north.position, east.position, -own.sin, own.cos)
    u, v = rotate(north.velocity, east.velocity, -own.sin, own.cos)
    off_heading = wrap(heading.position - helm.setpoint)

    wn, yaw_wn = controller.frequency, _YAW_FACTOR * controller.frequency
    surge = -controller.surge_mass * wn * wn * ahead
    sway = -controller.sway_mass * wn * wn * abeam
    yaw = -controller.yaw_inertia * yaw_wn * yaw_wn * off_heading

    rate = controller.dt * wn / 10
    more_surge = _unless_short(rate * surge, shortfall[0])
    more_sway = _unless_short(rate * sway, shortfall[1])
    more_north, more_east = rotate(more_surge, more_sway, own.sin, own.cos)
    held = rotate(controller.held_north, controller.held_east, -own.sin, own.cos)
    controller.held_north += more_north
    controller.held_east += more_east
    controller.held_yaw += _unless_short(_YAW_FACTOR * rate * yaw, shortfall[2])

    surge -= 2 * controller.surge_mass * wn * u
    sway -= 2 * controller.sway_mass * wn * v
    yaw -= 2 * controller.yaw_inertia * yaw_wn * (heading.velocity - helm.rate)
    return (
        surge + held[0] - controller.wind_surge,
        sway + held[1] - controller.wind_sway,
        yaw + controller.held_yaw - controller.wind_yaw,
    )


@block
def _unless_short(more: float, shortfall: float) -> float:
    """Anti-windup: do not ask for more of what the thrusters already cannot give."""
    return 0.0 if more * shortfall > 0 else more
