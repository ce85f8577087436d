"""The simulated position references, gyros and anemometers, each with its own errors and faults."""

import math
from typing import NamedTuple

from weather_data.clock import STEP

from ..angles import rotate
from ..compiled import Record, block
from ..loads.exposure import Flow
from ..vessel import Vessel
from .monitor import Monitor, Monitors, depth_factor, interval_of, receive
from .noise import noise_at

_NEVER = -(2**62)
_TOP_WIND = 150.0  # m/s, the range of an anemometer


class Instrument(Record):
    """One simulated sensor. A reading has a `first` and a `second` part, as `Monitor` explains."""

    key: int  # of its noise stream
    interval: int  # ticks between readings
    last_read: int  # the tick of its latest reading
    x: float  # m, its place on board
    y: float
    wind_factor: float  # the wind at its height, divided by the wind at 10 m
    noise_first: float  # standard deviations
    noise_second: float
    memory: float  # share of the wandering error that is left at the next reading
    renewal: float  # standard deviation of what is added to it
    wander_first: float
    wander_second: float
    bias_first: float
    bias_second: float
    # The faults that the scenario sets. An error grows by its rate for each tick since `origin`.
    origin: int
    error_first: float
    error_second: float
    rate_first: float
    rate_second: float
    scale: float  # the wind speed read, divided by the true one
    silent: bool
    frozen: bool


class Instruments(NamedTuple):
    """The simulated sensors of each group, in the order of the vessel file."""

    references: list[Instrument]
    gyros: list[Instrument]
    anemometers: list[Instrument]


def instruments_of(vessel: Vessel) -> Instruments:
    def instrument(rate: float | None, **fields: float) -> Instrument:
        return Instrument(interval=interval_of(rate), last_read=_NEVER, **fields)

    references, usual = [], vessel.sensors
    for each in vessel.references:
        rate, noise, wander, seconds = each.accuracy(usual)
        memory = math.exp(-interval_of(rate) * STEP / seconds)
        references.append(
            instrument(
                rate,
                x=each.x,
                y=each.y,
                noise_first=noise,
                noise_second=noise,
                memory=memory,
                renewal=wander * math.sqrt(1 - memory**2),
                bias_first=each.bias[0],
                bias_second=each.bias[1],
            )
        )
    gyros = (
        instrument(
            each.rate,
            noise_first=math.radians(each.noise or usual.gyro),
            bias_first=math.radians(each.bias),
        )
        for each in vessel.gyros
    )
    anemometers = (
        instrument(
            each.rate,
            wind_factor=each.wind_factor,
            noise_first=each.noise or usual.wind_speed,
            noise_second=math.radians(usual.wind_angle),
            bias_second=math.radians(each.bias),
        )
        for each in vessel.anemometers
    )
    return Instruments(*map(Instrument.table, (references, gyros, anemometers)))


@block
def read_references(
    instruments: Instruments, monitors: Monitors, tick: int, pose: tuple[float, ...], depth: float
) -> None:
    """Give each reference's monitor its fix, if one is due.

    `pose` is the true north and east of midships, and the sine and cosine of the true heading.
    """
    for index in range(len(instruments.references)):
        unit, monitor = instruments.references[index], monitors.references[index]
        new_tick = tick != unit.last_read
        if _reads(unit, monitor, tick):
            noise, size = noise_at(unit.key, tick), depth_factor(monitor.seabed, depth)
            if new_tick:  # The wander moves on once a reading, however many substeps there are.
                unit.wander_first = unit.memory * unit.wander_first + unit.renewal * noise[2]
                unit.wander_second = unit.memory * unit.wander_second + unit.renewal * noise[3]
            north, east = rotate(unit.x, unit.y, pose[2], pose[3])
            north += size * (unit.wander_first + unit.noise_first * noise[0])
            east += size * (unit.wander_second + unit.noise_second * noise[1])
            north_error, east_error = _errors(unit, tick)
            receive(monitor, pose[0] + (north + north_error), pose[1] + (east + east_error))


@block
def read_gyros(instruments: Instruments, monitors: Monitors, tick: int, heading: float) -> None:
    """Give each gyro's monitor its reading of the true `heading` (rad), if one is due."""
    for index in range(len(instruments.gyros)):
        unit, monitor = instruments.gyros[index], monitors.gyros[index]
        if _reads(unit, monitor, tick):
            error = unit.noise_first * noise_at(unit.key, tick)[0] + _errors(unit, tick)[0]
            receive(monitor, heading + error, 0.0)


@block
def read_anemometers(instruments: Instruments, monitors: Monitors, tick: int, wind: Flow) -> None:
    """Give each anemometer's monitor its reading of the relative `wind` at 10 m, if one is due."""
    for index in range(len(instruments.anemometers)):
        unit, monitor = instruments.anemometers[index], monitors.anemometers[index]
        if _reads(unit, monitor, tick):
            noise = noise_at(unit.key, tick)
            speed = unit.scale * unit.wind_factor * wind.speed + unit.noise_first * noise[0]
            error = unit.noise_second * noise[1] + _errors(unit, tick)[1]
            receive(monitor, min(abs(speed), _TOP_WIND), wind.angle + error)


@block
def _reads(unit: Instrument, monitor: Monitor, tick: int) -> bool:
    """Whether `unit` takes a new reading at `tick`. A frozen one sends its last reading again."""
    if tick & unit.interval - 1 or unit.silent:  # The interval is a power of two.
        return False
    if unit.frozen and unit.last_read != _NEVER:
        receive(monitor, monitor.first, monitor.second)
        return False
    unit.last_read = tick
    return True


@block
def _errors(unit: Instrument, tick: int) -> tuple[float, float]:
    """Return the bias plus the fault of both parts of a reading."""
    age = tick - unit.origin
    return (
        unit.bias_first + unit.error_first + unit.rate_first * age,
        unit.bias_second + unit.error_second + unit.rate_second * age,
    )
