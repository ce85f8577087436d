"""Measure how a ship's sensors differ from each other, and where her antennas sit on board.

Each difference is measured once, in the first minutes that two sensors share. It never adapts
afterwards, because it would then swallow a slow fault.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from weather_data import spans
from weather_data.clock import DAY, MINUTE, SECOND
from weather_data.spans import Span
from weather_data.variables import Ticks

from ..nmea.geodesy import Points, facing, offset_of
from .sensors import Sensor

SURVEY = 5 * MINUTE
_TRIES = 12  # This many surveys in a row may fail for want of readings.
_TURN_STEP, _TURN_STEPS = 10 * SECOND, 12  # Turns are measured over two minutes.
_LEAST_TURN = 0.17  # rad
_FURTHEST_ANTENNA = 80.0  # m; she is under way if she turns about a point further off
_PIVOT_ERROR = 1.5  # m, the largest standard error of an antenna's place that is accepted


def median(points: Points) -> complex:
    """Return the median of each axis of the `points` that are known. There must be one."""
    known = points[np.isfinite(points)]
    return complex(np.median(known.real), np.median(known.imag))


def steady_difference(
    difference: Callable[[Ticks], Points], *covered: list[Span]
) -> complex | None:
    """Return the median `difference` in the first minutes that all of `covered` hold."""
    shared = covered[0]
    for other in covered[1:]:
        shared = spans.as_list(spans.intersect(shared, other))
    surveys = (part for span in shared for part in spans.cut(*span, SURVEY, span[0]))
    for _, survey in zip(range(_TRIES), surveys, strict=False):
        if np.isfinite(found := difference(np.arange(*survey))).any():
            return median(found)
    return None


def bow_direction(gyro: Sensor, ticks: Ticks) -> Points:
    """Return the direction in which the bow points at `ticks`, as offsets of one metre."""
    direction = gyro.interpolated(ticks, lambda heading: facing(heading.real))
    return facing(np.angle(direction, deg=True))


def antenna_offset(receiver: Sensor, origin: complex, ticks: Ticks) -> Points:
    """Return the metres from `origin` to the antenna of `receiver` at `ticks`."""
    return receiver.interpolated(ticks, partial(offset_of, origin=origin))


def place_at(receiver: Sensor, tick: int) -> complex | None:
    """Return a place where `receiver` was soon after `tick`."""
    _, places = receiver.read(tick / SECOND - 10, (tick + SURVEY) / SECOND)
    return next(iter(places[np.isfinite(places)]), None)


def baseline(receiver: Sensor, main: Sensor, gyro: Sensor | None) -> complex | None:
    """Return the metres forward and to starboard from the antenna of `main` to that of `receiver`.

    Without a `gyro`, they are north and east.
    """

    def difference(ticks: Ticks) -> Points:
        origin = place_at(main, ticks[0]) or 0
        offset = antenna_offset(receiver, origin, ticks) - antenna_offset(main, origin, ticks)
        return offset * bow_direction(gyro, ticks).conj() if gyro else offset

    return steady_difference(difference, *(each.covered for each in (receiver, main, gyro) if each))


def arm_from_pivot(receiver: Sensor, gyro: Sensor) -> complex | None:
    """Return where an antenna sits from the point about which she turns, if her turns show it."""
    moves, turns = [np.zeros(0, complex)], [np.zeros(0, complex)]
    for span in spans.as_list(spans.intersect(receiver.covered, gyro.covered)):
        for start, stop in spans.cut(*span, DAY // 4, span[0]):
            ticks = np.arange(start, stop, _TURN_STEP)
            place, heading = receiver.interpolated(ticks), bow_direction(gyro, ticks)
            move = offset_of(place[_TURN_STEPS:], place[:-_TURN_STEPS])
            turn = heading[_TURN_STEPS:] - heading[:-_TURN_STEPS]
            on_the_spot = (abs(turn) >= _LEAST_TURN) & (abs(move) < _FURTHEST_ANTENNA * abs(turn))
            moves.append(move[on_the_spot])
            turns.append(turn[on_the_spot])
    move, turn = np.concatenate(moves), np.concatenate(turns)
    if len(move) < _TURN_STEPS:
        return None
    # The median finds the turns on the spot among those in which she also moved.
    miss = abs(move - median(move / turn) * turn)
    move, turn = (each[miss <= 3 * np.median(miss)] for each in (move, turn))
    weight = np.sum(abs(turn) ** 2)
    arm = complex(np.sum(move * turn.conj()) / weight)
    error = np.sqrt(np.mean(abs(move - arm * turn) ** 2) * _TURN_STEPS / weight)
    return arm if error <= _PIVOT_ERROR else None
