"""Slow position and heading from GPS and gyro, with outlier rejection and dead reckoning."""

from typing import NamedTuple

import numpy as np

from ..angles import clip, rotate, sin_cos, wrap
from ..compiled import Record, block
from ..loads.exposure import Load
from ..log.channels import POSITION_RANGE
from ..motion.manoeuvring import Matrix
from ..sensors.instruments import Sensors
from .wave_filter import Axis, Tuning, correct, predict, restart

_GATE = 2.0  # m that a fix may lie from the prediction, in calm water and without noise
_GATE_PER_HS = 0.5
_GATE_PER_NOISE = 6.0
_PATIENCE = 20.0  # s of dead reckoning, after which any fresh fix is believed
_BIAS_MEMORY = 300.0  # s


class Reckoning(Record):
    dt: float  # s
    a_uu: float  # M^-1
    a_vv: float
    a_vr: float
    a_rr: float
    sin: float  # of the predicted heading
    cos: float
    last_north: float  # m, the previous reading
    last_east: float
    blind: float  # s since a fix was used


class Observer(NamedTuple):
    north: Axis
    east: Axis
    heading: Axis
    reckoning: Reckoning


def observer_of(inertia: Matrix, dt: float) -> Observer:
    (a_uu, _, _), (_, a_vv, a_vr), (_, _, a_rr) = np.linalg.inv(inertia)
    reckoning = Reckoning(dt=dt, a_uu=a_uu, a_vv=a_vv, a_vr=a_vr, a_rr=a_rr, cos=1)
    return Observer(Axis(), Axis(), Axis(), reckoning)


@block
def observe(observer: Observer, tuning: Tuning, sensors: Sensors, known: Load) -> None:
    """One step, given the `known` load of thrust and wind since the last."""
    north, east, heading, own = observer
    sway = own.a_vv * known[1] + own.a_vr * known[2]
    northward, eastward = rotate(own.a_uu * known[0], sway, own.sin, own.cos)
    predict(north, tuning, northward, own.dt)
    predict(east, tuning, eastward, own.dt)
    predict(heading, tuning, own.a_vr * known[1] + own.a_rr * known[2], own.dt)
    own.sin, own.cos = sin_cos(wrap(heading.position))

    correct(heading, tuning, wrap(sensors.heading - heading.position - heading.wave))
    heading.position = wrap(heading.position)
    _use_fix(observer, tuning, sensors)


@block
def _use_fix(observer: Observer, tuning: Tuning, sensors: Sensors) -> None:
    north, east, _, own = observer
    fresh = sensors.north != own.last_north or sensors.east != own.last_east
    own.last_north, own.last_east = sensors.north, sensors.east
    off_north = sensors.north - north.position - north.wave
    off_east = sensors.east - east.position - east.wave
    gate = _GATE + _GATE_PER_HS * sensors.wave_height + _GATE_PER_NOISE * sensors.gps_noise

    if fresh and off_north * off_north + off_east * off_east < gate * gate:
        correct(north, tuning, off_north)
        correct(east, tuning, off_east)
        north.mean_bias += own.dt / _BIAS_MEMORY * (north.bias - north.mean_bias)
        east.mean_bias += own.dt / _BIAS_MEMORY * (east.bias - east.mean_bias)
        own.blind = 0.0
    elif fresh and own.blind >= _PATIENCE:
        restart(north, sensors.north)
        restart(east, sensors.east)
        own.blind = 0.0
    else:
        # The latest bias holds the last wave group; the mean is the better guess of what comes.
        north.bias, east.bias = north.mean_bias, east.mean_bias
        north.position = clip(north.position, POSITION_RANGE)
        east.position = clip(east.position, POSITION_RANGE)
        own.blind += own.dt


@block
def restart_observer(observer: Observer, heading: float) -> None:
    """Tell the observer that the vessel lies still on the setpoint."""
    restart(observer.north, 0.0)
    restart(observer.east, 0.0)
    restart(observer.heading, wrap(heading))
    observer.reckoning.sin, observer.reckoning.cos = sin_cos(wrap(heading))
