"""Estimate the low-frequency position and heading from the position references and the gyros.

A reading that is too far from the prediction is rejected. Without any fix that it believes, the
observer goes on by dead reckoning.
"""

from typing import NamedTuple

import numpy as np

from weather_data.clock import STEP

from ..angles import clip, rotate, sin_cos, turned_slightly, wrap
from ..compiled import Record, block
from ..loads.exposure import Load
from ..motion.manoeuvring import Matrix
from ..sensors.instruments import Sensors
from ..sensors.monitor import SELECTED, Monitor, Monitors, compare_fix, compare_heading
from .wave_filter import Axis, Tuning, correct, predict, restart

LONGEST_WAIT = 2.0  # s between the fixes of the slowest reference; any longer is dead reckoning
_DEAD_RECKONING_LIMIT = 20.0  # s; after this long without a fix, any new fix is accepted
_BIAS_TIME_CONSTANT = 300.0  # s


class Reckoning(Record):
    """The state that the three axes share, and the vessel model for dead reckoning."""

    dt: float  # s
    reach: float  # m north or east of the setpoint; no fix or estimate goes further
    a_uu: float  # entries of the inverse mass matrix
    a_vv: float
    a_vr: float
    a_rr: float
    sin: float  # of the estimated heading
    cos: float
    since_fix: float  # s since a fix was used


class Observer(NamedTuple):
    north: Axis
    east: Axis
    heading: Axis
    reckoning: Reckoning


def observer_of(inertia: Matrix, dt: float, reach: float) -> Observer:
    (a_uu, _, _), (_, a_vv, a_vr), (_, _, a_rr) = np.linalg.inv(inertia)
    reckoning = Reckoning(dt=dt, reach=reach, a_uu=a_uu, a_vv=a_vv, a_vr=a_vr, a_rr=a_rr, cos=1)
    return Observer(Axis(), Axis(), Axis(), reckoning)


@block
def observe(
    observer: Observer, tuning: Tuning, monitors: Monitors, sensors: Sensors, known: Load
) -> None:
    """Advance the estimates by one step, and put the position and heading in use into `sensors`.

    `known` is the load of thrust and wind during the step.
    """
    north, east, heading, own = observer
    sway = own.a_vv * known[1] + own.a_vr * known[2]
    northward, eastward = rotate(own.a_uu * known[0], sway, own.sin, own.cos)
    predict(north, tuning, northward, own.dt)
    predict(east, tuning, eastward, own.dt)
    predict(heading, tuning, own.a_vr * known[1] + own.a_rr * known[2], own.dt)
    facing = turned_slightly(own.sin, own.cos, own.dt * heading.velocity + heading.wave)

    _use_gyros(heading, tuning, monitors.gyros, sensors)
    own.sin, own.cos = sin_cos(heading.position)
    _use_references(observer, tuning, monitors.references, sensors, facing)


@block
def _use_gyros(heading: Axis, tuning: Tuning, gyros: list[Monitor], sensors: Sensors) -> None:
    """Correct the heading by the first selected gyro that passes the prediction test.

    If none passes, the one with the weight is used anyway, as there is no other source of heading.
    """
    predicted, innovation, passed, used = heading.position + heading.wave, 0.0, False, False
    for gyro in gyros:
        if gyro.fresh:
            off = wrap(gyro.first - gyro.offset_first - predicted)
            passes = compare_heading(gyro, off)
            if not passed and (passes or gyro.weight > 0):
                innovation, passed, used = off, passes, True
        else:
            passed |= gyro.weight > 0 and gyro.interval > STEP  # A slow gyro is waited for.
    if used:
        sensors.heading = predicted + innovation
        correct(heading, tuning, innovation)
    heading.position = wrap(heading.position)


@block
def _use_references(
    observer: Observer,
    tuning: Tuning,
    references: list[Monitor],
    sensors: Sensors,
    facing: tuple[float, float],
) -> None:
    """Correct the position by the weighted mean of the fixes that pass the prediction test.

    `facing` is the sine and cosine of the heading, by which each fix is moved to midships.
    """
    north, east, _, own = observer
    predicted_north, predicted_east = north.position + north.wave, east.position + east.wave
    total = sum_north = sum_east = heaviest = 0.0
    best = -1
    for index in range(len(references)):
        each = references[index]
        if not each.fresh:
            continue
        arm_north, arm_east = rotate(each.x, each.y, facing[0], facing[1])
        each.north = clip(each.first - (arm_north + each.offset_first), own.reach)
        each.east = clip(each.second - (arm_east + each.offset_second), own.reach)
        off_north, off_east = each.north - predicted_north, each.east - predicted_east
        if compare_fix(each, off_north, off_east):
            total += each.weight
            sum_north += each.weight * off_north
            sum_east += each.weight * off_east
        elif each.state & SELECTED and each.weight > heaviest:
            best, heaviest = index, each.weight

    if total > 0:
        off_north, off_east = sum_north * (1 / total), sum_east * (1 / total)
        sensors.north, sensors.east = predicted_north + off_north, predicted_east + off_east
        correct(north, tuning, off_north)
        correct(east, tuning, off_east)
        share = (min(own.since_fix, LONGEST_WAIT) + own.dt) / _BIAS_TIME_CONSTANT
        north.mean_bias += share * (north.bias - north.mean_bias)
        east.mean_bias += share * (east.bias - east.mean_bias)
        own.since_fix = 0.0
        return
    own.since_fix += own.dt
    if own.since_fix < LONGEST_WAIT:
        return
    if best >= 0:
        sensors.north, sensors.east = references[best].north, references[best].east
    if best >= 0 and own.since_fix >= _DEAD_RECKONING_LIMIT:
        restart(north, sensors.north)
        restart(east, sensors.east)
        own.since_fix = 0.0
    else:
        # The latest bias reflects the last wave group, so the mean bias predicts better.
        north.bias, east.bias = north.mean_bias, east.mean_bias
        north.position = clip(north.position, own.reach)
        east.position = clip(east.position, own.reach)


@block
def move_origin(
    observer: Observer, references: list[Monitor], sensors: Sensors, step: tuple[float, float]
) -> None:
    """Measure the estimate and the latest fixes from a setpoint that has moved by `step` (m)."""
    reach = observer.reckoning.reach
    observer.north.position -= step[0]
    observer.east.position -= step[1]
    sensors.north = clip(sensors.north - step[0], reach)
    sensors.east = clip(sensors.east - step[1], reach)
    for each in references:
        each.first, each.second = each.first - step[0], each.second - step[1]
        each.north, each.east = clip(each.north - step[0], reach), clip(each.east - step[1], reach)


@block
def restart_observer(observer: Observer, heading: float) -> None:
    """Tell the observer that the vessel lies still on the setpoint."""
    restart(observer.north, 0.0)
    restart(observer.east, 0.0)
    restart(observer.heading, wrap(heading))
    observer.reckoning.sin, observer.reckoning.cos = sin_cos(wrap(heading))
