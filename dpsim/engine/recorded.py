"""Put a real ship's recorded sensors through the tests and the vote of the simulated DP system."""

import math
from collections.abc import Mapping
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weather_data import InputError
from weather_data.clock import STEP

from ..angles import rotate
from ..compiled import block, jit
from ..control.observer import Observer, observe, observer_of, restart_observer
from ..control.wave_filter import Tuning, restart, tunings
from ..loads.periods import period_index
from ..log.channels import FAR_RANGE, channels, sensor_channels
from ..log.source import Samples
from ..motion.manoeuvring import inertia_of
from ..sensors.instruments import Sensors
from ..sensors.monitor import SELECTED, Monitor, Monitors, monitors_of, receive, use_wind
from ..sensors.voting import VOTE_INTERVAL, vote
from ..vessel import Vessel
from .recorder import SLOTS, Recorder, flush, put, recorder_of
from .recording import record_sensors, record_vote

# The channels that hold the reading itself, for a sensor of each group.
_PARTS = {
    "reference": ("north", "east"),
    "gyro": ("heading",),
    "anemometer": ("speed", "angle"),
}
# What the tests assume where the ship has not measured it.
_SEA = {"measured_wave_height": 2.0, "measured_wave_period": 8.0, "measured_depth": 100.0}
_IN_USE = ("gps_north", "gps_east", "gyro_heading", "anemometer_speed", "anemometer_angle")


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
    given = {name: np.asarray(values, np.float32) for name, values in samples.items()}
    if len({values.shape for values in given.values()}) != 1:
        raise InputError("Give one or more channels, all of the same length.")
    length = len(next(iter(given.values())))
    blank = np.full(length, np.nan, np.float32)
    readings = np.zeros((sum(map(len, vessel.sensor_groups.values())), 2, length))
    units = [
        (group, n + 1) for group, all_ in vessel.sensor_groups.items() for n in range(len(all_))
    ]
    for reading, (group, number) in zip(readings, units, strict=True):
        for part, name in enumerate(_PARTS[group]):
            values = given.get(f"{group}_{number}_{name}", blank)
            reading[part] = np.radians(values) if name in ("heading", "angle") else values
    sea = np.array([np.nan_to_num(given.get(name, blank), nan=_SEA[name]) for name in _SEA], float)

    every, groups = channels(vessel), (_IN_USE, sensor_channels(vessel))
    in_use, each_sensor = (
        recorder_of({name: every[name] for name in names}, np.empty((len(names), length), "f4"))
        for names in groups
    )
    observer, monitors = observer_of(inertia_of(vessel), STEP, FAR_RANGE), monitors_of(vessel, STEP)
    _judge(observer, tunings(STEP), monitors, Sensors(), readings, sea, (in_use, each_sensor))
    judged = dict(zip(chain(*groups), chain(in_use.table, each_sensor.table), strict=True))
    for reading, (group, number) in zip(readings, units, strict=True):
        before_first = ~np.logical_or.accumulate(np.isfinite(reading).all(axis=0))
        for name in _PARTS[group]:
            judged[f"{group}_{number}_{name}"][before_first] = np.nan
    return given | judged


@jit
def _judge(
    observer: Observer,
    filters: list[Tuning],
    monitors: Monitors,
    sensors: Sensors,
    readings: NDArray[np.float64],
    sea: NDArray[np.float64],
    out: tuple[Recorder, Recorder],
) -> None:
    references, gyros, anemometers = monitors
    in_use, each_sensor = out
    has_heading = has_position = has_wind = False
    for at in range(sea.shape[1]):
        slot = at % SLOTS
        sensors.wave_height, sensors.depth = sea[0, at], sea[2, at]
        fix = _receive_all(references, readings, 0, at)
        compass = _receive_all(gyros, readings, len(references), at)
        has_wind |= _receive_all(anemometers, readings, len(references) + len(gyros), at) >= 0
        if compass >= 0 and not has_heading:
            restart_observer(observer, gyros[compass].first - gyros[compass].offset_first)
            has_heading = True
        if fix >= 0 and has_heading and not has_position:
            first = references[fix]
            north, east = rotate(first.x, first.y, observer.reckoning.sin, observer.reckoning.cos)
            restart(observer.north, first.first - first.offset_first - north)
            restart(observer.east, first.second - first.offset_second - east)
            has_position = True
        for each in references:
            each.fresh &= has_position  # An antenna cannot be moved to midships without a heading.

        use_wind(anemometers, sensors)
        # The thrust is not known, so the observer's bias has to explain every load.
        observe(observer, filters[period_index(sea[1, at])], monitors, sensors, (0.0, 0.0, 0.0))
        if at % VOTE_INTERVAL == 0:
            vote(monitors, sensors)
            record_vote(each_sensor, slot, monitors, sensors)

        position = 1.0 if has_position and _any_selected(references) else math.nan
        heading = 1.0 if has_heading and _any_selected(gyros) else math.nan
        wind = 1.0 if has_wind and _any_selected(anemometers) else math.nan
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
def _receive_all(group: list[Monitor], readings: NDArray[np.float64], row: int, at: int) -> int:
    """Give each monitor its reading, and return the index of the first that got one, or -1."""
    heard = -1
    for index in range(len(group) - 1, -1, -1):
        first, second = readings[row + index, 0, at], readings[row + index, 1, at]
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
