"""What the DP system keeps about each redundant sensor, and how it takes in a reading."""

import math
from typing import NamedTuple, get_args

from weather_data.clock import SECOND, STEP

from ..compiled import Record, block
from ..log.channels import SensorState
from ..vessel import Vessel
from ..vessel.sensors import ReferenceKind
from .instruments import Sensors

SELECTED, SILENT, FROZEN, VOTED_OUT, DISPUTED, REJECTED, NOISY, DESELECTED = map(int, SensorState)
CHANGES_TO_LEARN = 20  # After this many votes with a new reading, a sensor's habits are known.
_SMOOTHING = 20.0  # s over which position references are averaged before they are compared
QUICK_SMOOTHING = 6.0  # s, for gyros and anemometers, which are less noisy
_SHALLOWEST = 40.0  # m; in less water, a seabed reference's errors shrink no further


class Monitor(Record):
    """What the DP system knows about one sensor.

    The `first` and `second` parts of a reading are north and east (m) for a position reference,
    heading (rad) and nothing for a gyro, and speed (m/s) and angle (rad) for an anemometer.
    """

    # From the vessel file.
    principle: int
    gnss: bool
    interval: float  # s between readings
    share: float  # of each new reading in the smoothed residual
    x: float  # m, a reference's place on board
    y: float
    offset_first: float
    offset_second: float
    to_10_m: float  # the wind at 10 m, divided by the wind at an anemometer's height
    seabed: bool  # whether the errors below are for 100 m of water, and grow with depth
    noise: float  # standard deviation from reading to reading
    wander: float  # standard deviation of the slow error
    smoothed_error: float  # standard deviation of both, once the noise is smoothed
    # The operator's choice, which takes effect at the next vote.
    barred: int  # DESELECTED or 0
    # The latest reading.
    first: float
    second: float
    fresh: bool  # whether it has just come, and is not a suspicious repeat
    north: float  # m, a reference's fix moved to midships
    east: float
    # What has happened since the last vote.
    heard: bool
    changed: bool
    missed: bool  # whether a reading failed the prediction test
    # What the tests remember.
    residual_first: float  # the reading minus the prediction, smoothed
    residual_second: float
    last_north: float  # the same for the last fix that passed, unsmoothed
    last_east: float
    scatter: float  # the variance of a reading, estimated from the steps between readings
    silence: float  # s without a reading
    repeat: float  # s for which the reading has stayed the same
    longest_repeat: float
    changes: int
    support: float  # disagreement with the closest sensor on another principle; 1 is the limit
    nearest: float  # squared distance from the closest other sensor
    # The result of the vote.
    size: float  # the factor on its stated errors at this depth
    gate: float  # the furthest that a reading may be from the prediction
    state: int
    weight: float
    uncertainty: float  # standard deviation of the smoothed residual


class Monitors(NamedTuple):
    """The monitors of each group of sensors, in the order of the vessel file."""

    references: list[Monitor]
    gyros: list[Monitor]
    anemometers: list[Monitor]


def interval_of(rate: float | None) -> int:
    """Return the ticks between a sensor's readings: 1, 2 or 4, whichever is nearest its `rate`."""
    return 2 ** max(0, round(math.log2(SECOND / (rate or SECOND))))


def monitors_of(vessel: Vessel, dt: float) -> Monitors:
    """Return monitors for a DP system that takes a step every `dt` seconds."""

    def monitor(rate: float | None, smoothing: float, **fields: float) -> Monitor:
        ticks = interval_of(rate)
        share = ticks * dt / smoothing
        made = Monitor(interval=ticks * STEP, share=share, **fields)
        made.smoothed_error = math.sqrt(made.wander**2 + 0.5 * share * made.noise**2)
        made.state, made.weight, made.size, made.gate = SELECTED, 1, 1, math.inf
        return made

    references = []
    for each in vessel.references:
        rate, noise, wander, _ = each.accuracy(vessel.sensors)
        references.append(
            monitor(
                rate,
                _SMOOTHING,
                principle=get_args(ReferenceKind).index(each.kind),
                gnss=each.kind == "gnss",
                x=each.x,
                y=each.y,
                offset_first=each.offset[0],
                offset_second=each.offset[1],
                seabed=each.reaches_seabed,
                noise=noise,
                wander=wander,
            )
        )
    gyros = (
        monitor(
            each.rate,
            QUICK_SMOOTHING,
            principle=index,
            offset_first=math.radians(each.offset),
            noise=math.radians(each.noise or vessel.sensors.gyro),
        )
        for index, each in enumerate(vessel.gyros)
    )
    anemometers = (
        monitor(
            each.rate,
            QUICK_SMOOTHING,
            principle=index,
            offset_second=math.radians(each.offset),
            to_10_m=1 / each.wind_factor,
            noise=each.noise or vessel.sensors.wind_speed,
        )
        for index, each in enumerate(vessel.anemometers)
    )
    return Monitors(*map(Monitor.table, (references, gyros, anemometers)))


@block
def depth_factor(seabed: bool, depth: float) -> float:
    """Return the factor on a reference's stated errors in water of this depth (m)."""
    return max(depth, _SHALLOWEST) * 0.01 if seabed else 1.0


@block
def receive(monitor: Monitor, first: float, second: float) -> None:
    """Take in a reading. A repeat is not used if the sensor has never repeated itself before."""
    changed = first != monitor.first or second != monitor.second
    monitor.first, monitor.second = first, second
    monitor.heard = True
    monitor.changed |= changed
    monitor.fresh = changed or monitor.longest_repeat > 0 or monitor.changes < CHANGES_TO_LEARN


@block
def compare_heading(gyro: Monitor, off: float) -> bool:
    """Note how far (rad) a fresh heading is from the prediction, and say whether it may be used."""
    gyro.residual_first += gyro.share * (off - gyro.residual_first)
    return _within_gate(gyro, off * off) and gyro.state & SELECTED != 0


@block
def compare_fix(reference: Monitor, north: float, east: float) -> bool:
    """Note how far (m) a fresh fix is from the prediction, and say whether it may be used."""
    reference.residual_first += reference.share * (north - reference.residual_first)
    reference.residual_second += reference.share * (east - reference.residual_second)
    if not _within_gate(reference, north * north + east * east):
        return False
    step_north, step_east = north - reference.last_north, east - reference.last_east
    reference.last_north, reference.last_east = north, east
    variance = 0.25 * (step_north * step_north + step_east * step_east)
    reference.scatter += reference.share * (variance - reference.scatter)
    return reference.state & SELECTED != 0


@block
def _within_gate(monitor: Monitor, squared: float) -> bool:
    """Run the prediction test on a fresh reading, whose squared distance is `squared`."""
    monitor.fresh = False
    if squared > monitor.gate**2:
        monitor.missed = True
        return False
    return True


@block
def use_wind(anemometers: list[Monitor], sensors: Sensors) -> None:
    """Put the wind of the anemometer that has all the weight into use."""
    for monitor in anemometers:
        if monitor.weight > 0:
            sensors.wind_speed = monitor.first * monitor.to_10_m
            sensors.wind_angle = monitor.second - monitor.offset_second
