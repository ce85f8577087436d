"""Estimate the low-frequency position and heading from the GPS and the gyro.

A fix that is repeated, or too far from the prediction, is rejected, and the observer goes on by
dead reckoning.
"""

from typing import NamedTuple

import numpy as np

from ..angles import clip, rotate, sin_cos, wrap
from ..compiled import Record, block
from ..loads.exposure import Load
from ..log.channels import POSITION_RANGE
from ..motion.manoeuvring import Matrix
from ..sensors.instruments import Sensors
from .wave_filter import Axis, Tuning, correct, predict, restart

# A fix is rejected if it is further from the prediction than this, plus allowances for the wave
# height and the GPS noise.
_GATE = 2.0  # m
_GATE_PER_HS = 0.5
_GATE_PER_NOISE = 6.0
_DEAD_RECKONING_LIMIT = 20.0  # s; after this long without a fix, any new fix is accepted
_BIAS_TIME_CONSTANT = 300.0  # s


class Reckoning(Record):
    """The state that the three axes share, and the vessel model for dead reckoning."""

    dt: float  # s
    a_uu: float  # entries of the inverse mass matrix
    a_vv: float
    a_vr: float
    a_rr: float
    sin: float  # of the predicted heading
    cos: float
    last_north: float  # m, the previous reading
    last_east: float
    since_fix: float  # s since a fix was used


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
    """Advance the estimates by one step, given the `known` load of thrust and wind during it."""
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
    """Correct the position with the latest fix, restart from it, or go on by dead reckoning."""
    north, east, _, own = observer
    fresh = sensors.north != own.last_north or sensors.east != own.last_east
    own.last_north, own.last_east = sensors.north, sensors.east
    off_north = sensors.north - north.position - north.wave
    off_east = sensors.east - east.position - east.wave
    gate = _GATE + _GATE_PER_HS * sensors.wave_height + _GATE_PER_NOISE * sensors.gps_noise

    if fresh and off_north * off_north + off_east * off_east < gate * gate:
        correct(north, tuning, off_north)
        correct(east, tuning, off_east)
        north.mean_bias += own.dt / _BIAS_TIME_CONSTANT * (north.bias - north.mean_bias)
        east.mean_bias += own.dt / _BIAS_TIME_CONSTANT * (east.bias - east.mean_bias)
        own.since_fix = 0.0
    elif fresh and own.since_fix >= _DEAD_RECKONING_LIMIT:
        restart(north, sensors.north)
        restart(east, sensors.east)
        own.since_fix = 0.0
    else:
        # The latest bias reflects the last wave group, so the mean bias predicts better.
        north.bias, east.bias = north.mean_bias, east.mean_bias
        north.position = clip(north.position, POSITION_RANGE)
        east.position = clip(east.position, POSITION_RANGE)
        own.since_fix += own.dt


@block
def restart_observer(observer: Observer, heading: float) -> None:
    """Tell the observer that the vessel lies still on the setpoint."""
    restart(observer.north, 0.0)
    restart(observer.east, 0.0)
    restart(observer.heading, wrap(heading))
    observer.reckoning.sin, observer.reckoning.cos = sin_cos(wrap(heading))
