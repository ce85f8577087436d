"""Put a real ship's recorded sensors through the tests and the vote of the simulated DP system."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weather_data import InputError
from weather_data.clock import STEP

from ..angles import rotate, wrap
from ..compiled import Record, block, jit
from ..control.observer import (
    LONGEST_WAIT,
    Observer,
    move_origin,
    observe,
    observer_of,
    restart_observer,
)
from ..control.wave_filter import Tuning, restart, tunings
from ..loads.periods import period_index
from ..log.channels import FAR_RANGE, IN_USE, IN_USE_CHANNELS, channels, sensor_channels
from ..log.source import Samples
from ..motion.manoeuvring import inertia_of
from ..sensors.instruments import Sensors
from ..sensors.monitor import SELECTED, Monitor, Monitors, monitors_of, receive, use_wind
from ..sensors.voting import VOTE_INTERVAL, vote
from ..vessel import Vessel
from .channel_values import record_sensors, record_vote
from .recorder import SLOTS, Recorder, flush, put, recorder_of

# What the tests assume where the ship has not measured it.
_SEA = {"measured_wave_height": 2.0, "measured_wave_period": 8.0, "measured_depth": 100.0}
_UNDER_WAY = 1.0  # m/s
_FIXES_UNDER_WAY = 6  # More fixes than this in a row are no jump, even if one is interpolated.


def judge_sensors(vessel: Vessel, samples: Mapping[str, ArrayLike]) -> Samples:
    """Test and weigh recorded sensors, as the simulated DP system does with its own.

    Args:
        vessel: lists the sensors, with their places on board, rates and offsets.
        samples: 2 Hz arrays with NaN wherever no reading arrived. `reference_1_north` and
            `reference_1_east` are the metres from the setpoint to the first reference's antenna,
            `gyro_1_heading` is in degrees, and `anemometer_1_speed` and `anemometer_1_angle` are
            the relative wind. The measured wave height, period and depth are used if present.

    Returns:
        `samples` with the values in use and every sensor's weight and state, ready for a
        `Recording`. The references' fixes are moved to midships.
    """
    return SensorJudge(vessel).judge(samples)


class _Heard(Record):
    """The ticks so far, and whether a heading, a position and a wind have come in them."""

    ticks: int
    heading: bool
    position: bool
    wind: bool


class _LastFix(Record):
    """A reference's place on board, and its last fix, which tells steady motion from a jump."""

    x: float  # m
    y: float
    offset_north: float  # m
    offset_east: float
    tick: int
    north: float
    east: float
    fast: int  # the fixes in a row that came at more than `_UNDER_WAY`


class SensorJudge:
    """Judges one stretch of samples after another, as `judge_sensors` does a whole recording.

    Args:
        repeats: For each sensor of `vessel`, the seconds for which it may repeat a rounded reading
            while it works. A repeat that lasts ten times as long counts as a freeze.
    """

    def __init__(self, vessel: Vessel, repeats: Sequence[float] = ()) -> None:
        sensors = vessel.sensor_groups.items()
        self._units = [(group, n + 1) for group, all_ in sensors for n in range(len(all_))]
        self._repeats = np.zeros(len(self._units))
        self._repeats[: len(repeats)] = repeats
        self._has_read = np.zeros(len(self._units), bool)
        every = channels(vessel)
        self._channels = [
            {n: every[n] for n in names} for names in (IN_USE_CHANNELS, sensor_channels(vessel))
        ]
        self._observer = observer_of(inertia_of(vessel), STEP, FAR_RANGE)
        self._monitors, self._sensors = monitors_of(vessel, STEP), Sensors()
        self._filters, self._heard = tunings(STEP), _Heard()
        self._last_fixes = _LastFix.table(
            _LastFix(x=each.x, y=each.y, offset_north=each.offset[0], offset_east=each.offset[1])
            for each in vessel.references
        )
        for each in self._monitors.references:
            each.x = each.y = 0.0  # `_turn_arms` takes care of them.

    def move_origin(self, step: complex) -> None:
        """Measure positions from a point that lies `step` metres north + i east of the last one."""
        move_origin(
            self._observer, self._monitors.references, self._sensors, (step.real, step.imag)
        )
        for last in self._last_fixes:
            last.north, last.east = last.north - step.real, last.east - step.imag

    def judge(self, samples: Mapping[str, ArrayLike]) -> Samples:
        """Judge the `samples` that follow the last ones."""
        given = {name: np.asarray(values, np.float32) for name, values in samples.items()}
        if len({values.shape for values in given.values()}) != 1:
            raise InputError("Give one or more channels, all of the same length.")
        length = len(next(iter(given.values())))
        blank = np.full(length, np.nan, np.float32)
        readings = np.zeros((len(self._units), 2, length))
        for reading, (group, number) in zip(readings, self._units, strict=True):
            for part, name in enumerate(IN_USE[group]):
                values = given.get(f"{group}_{number}_{name}", blank)
                reading[part] = np.radians(values) if name in ("heading", "angle") else values
        sea = np.array([np.nan_to_num(given.get(n, blank), nan=_SEA[n]) for n in _SEA], float)
        in_use, each_sensor = (
            recorder_of(group, np.empty((len(group), length), "f4")) for group in self._channels
        )
        state = self._observer, self._monitors, self._sensors, self._heard, self._last_fixes
        _judge(state, self._filters, self._repeats, readings, sea, (in_use, each_sensor))
        rows = chain(in_use.table, each_sensor.table)
        judged = dict(zip(chain(*self._channels), rows, strict=True))
        for index, (group, number) in enumerate(self._units):
            has_read = np.isfinite(readings[index]).all(axis=0)
            has_read = np.logical_or.accumulate(np.r_[self._has_read[index], has_read])
            self._has_read[index] = has_read[-1]
            for name in IN_USE[group]:
                judged[f"{group}_{number}_{name}"][~has_read[1:]] = np.nan
        return given | judged


@jit
def _judge(
    state: tuple[Observer, Monitors, Sensors, _Heard, list[_LastFix]],
    filters: list[Tuning],
    repeats: NDArray[np.float64],
    readings: NDArray[np.float64],
    sea: NDArray[np.float64],
    out: tuple[Recorder, Recorder],
) -> None:
    observer, monitors, sensors, heard, last_fixes = state
    references, gyros, anemometers = monitors
    in_use, each_sensor = out
    first_gyro, first_anemometer = len(references), len(references) + len(gyros)
    for at in range(sea.shape[1]):
        slot = at % SLOTS
        sensors.wave_height, sensors.depth = sea[0, at], sea[2, at]
        _receive_all(references, readings, repeats, 0, at)
        compass = _receive_all(gyros, readings, repeats, first_gyro, at)
        heard.wind |= _receive_all(anemometers, readings, repeats, first_anemometer, at) >= 0
        if compass >= 0 and not heard.heading:
            restart_observer(observer, gyros[compass].first - gyros[compass].offset_first)
            heard.heading, sensors.heading = True, observer.heading.position
        _turn_arms(references, last_fixes, _heading_now(gyros, sensors))
        for index in range(len(references)):
            each = references[index]
            each.fresh &= heard.heading  # An antenna cannot be moved to midships without it.
            if each.fresh:
                _restart_if_lost(observer, each, last_fixes[index], heard, sensors)

        use_wind(anemometers, sensors)
        # The thrust is not known, so the observer's bias has to explain every load.
        observe(observer, filters[period_index(sea[1, at])], monitors, sensors, (0.0, 0.0, 0.0))
        # A sensor that the next vote selects has yet to give the value in use.
        position = 1.0 if heard.position and _any_selected(references) else math.nan
        heading = 1.0 if heard.heading and _any_selected(gyros) else math.nan
        wind = 1.0 if heard.wind and _any_selected(anemometers) else math.nan
        if heard.ticks % VOTE_INTERVAL == 0:
            vote(monitors, sensors)
        if heard.ticks % VOTE_INTERVAL == 0 or slot == 0:
            record_vote(each_sensor, slot, monitors, sensors)
        heard.ticks += 1

        put(in_use, 0, slot, position * sensors.north)
        put(in_use, 1, slot, position * sensors.east)
        put(in_use, 2, slot, heading * sensors.heading)
        put(in_use, 3, slot, wind * sensors.wind_speed)
        put(in_use, 4, slot, wind * sensors.wind_angle)
        record_sensors(each_sensor, slot, monitors)
        if slot == SLOTS - 1 or at == sea.shape[1] - 1:
            flush(in_use, slot, at)
            flush(each_sensor, slot, at)


@block
def _heading_now(gyros: list[Monitor], sensors: Sensors) -> float:
    """Return the new reading of the gyro in use, or the last heading if it has none or jumps."""
    for each in gyros:
        heading = each.first - each.offset_first
        if each.fresh and each.weight > 0 and abs(wrap(heading - sensors.heading)) < each.gate:
            return heading
    return sensors.heading


@block
def _turn_arms(references: list[Monitor], last_fixes: list[_LastFix], heading: float) -> None:
    """Add each reference's lever arm to its offset.

    The observer would turn the arm by its predicted heading. Without the thrust, that can be a few
    degrees off in a seaway, which a long arm would show as motion.
    """
    sin, cos = math.sin(heading), math.cos(heading)
    for index in range(len(references)):
        each, last = references[index], last_fixes[index]
        north, east = rotate(last.x, last.y, sin, cos)
        each.offset_first, each.offset_second = last.offset_north + north, last.offset_east + east


@block
def _restart_if_lost(
    observer: Observer, reference: Monitor, last: _LastFix, heard: _Heard, sensors: Sensors
) -> None:
    """Start the observer on the first fix, and again after a gap or if it falls behind her."""
    own = observer.reckoning
    seconds = max(heard.ticks - last.tick, 1) * STEP
    northward = (reference.first - last.north) / seconds
    eastward = (reference.second - last.east) / seconds
    last.fast = last.fast + 1 if northward**2 + eastward**2 > _UNDER_WAY**2 else 0
    last.tick, last.north, last.east = heard.ticks, reference.first, reference.second
    under_way = last.fast >= _FIXES_UNDER_WAY and own.since_fix >= LONGEST_WAIT
    # Without the thrust, dead reckoning is no test of the first fix after a gap.
    after_a_gap = min(seconds, own.since_fix) > LONGEST_WAIT
    if under_way or after_a_gap or not heard.position:
        sensors.north = reference.first - reference.offset_first
        sensors.east = reference.second - reference.offset_second
        restart(observer.north, sensors.north)
        restart(observer.east, sensors.east)
        if under_way:
            observer.north.velocity, observer.east.velocity = northward, eastward
            observer.north.position -= STEP * northward  # It has yet to take this tick's step.
            observer.east.position -= STEP * eastward
        heard.position, own.since_fix = True, 0.0


@block
def _receive_all(
    group: list[Monitor],
    readings: NDArray[np.float64],
    repeats: NDArray[np.float64],
    row: int,
    at: int,
) -> int:
    """Give each monitor its reading, and return the index of the first that got one, or -1."""
    heard = -1
    for index in range(len(group) - 1, -1, -1):
        first, second = readings[row + index, 0, at], readings[row + index, 1, at]
        group[index].longest_repeat = max(group[index].longest_repeat, repeats[row + index])
        if math.isfinite(first + second):
            receive(group[index], first, second)
            heard = index
    return heard


@block
def _any_selected(group: list[Monitor]) -> bool:
    states = 0
    for each in group:
        states |= each.state
    return states & SELECTED != 0
