"""What the bridge's instruments show at one tick, and over the half hour before it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.log.channels import Status, channels
from dpsim.scenario import GAINS
from weather_data.clock import MINUTE, SECOND

from ..bridge.guard_flags import Guard

if TYPE_CHECKING:
    from dpsim import Source, Vessel

HISTORY = 30 * MINUTE
_SMOOTH = 20 * SECOND  # evens out waves and gusts, yet follows a squall
_FAULT_HOLD = 10 * SECOND

Series = NDArray[np.floating]


def turn(start: float, end: float) -> float:
    """Degrees from the bearing `start` to `end`, the short way; clockwise is positive."""
    return (end - start + 180) % 360 - 180


class ThrusterReading(NamedTuple):
    """Thrust in % of nominal; angles in degrees from the bow, the way that it pushes."""

    name: str
    azimuth: bool
    order: float
    feedback: float
    angle_order: float
    angle: float
    lost: bool


class Readings:
    """Series by name: the bridge's channels, and those of `_DERIVED`. Truth is kept apart."""

    def __init__(self, vessel: "Vessel", tick: int, samples: Mapping[str, Series]) -> None:
        self.vessel, self.tick = vessel, tick
        self.guards: Guard | None = None  # those tripped in the last seconds, once checked
        self.straying: list[int] = []  # the thrusters that tripped one, from 0
        hidden = {name for name, channel in channels(vessel).items() if channel["truth"]}
        self.truth = {name: float(samples[name][-1]) for name in hidden if name in samples}
        self._series = {name: values for name, values in samples.items() if name not in hidden}
        self._derived: dict[str, Series] = {}

    @classmethod
    def take(cls, source: "Source", tick: int) -> "Readings | None":
        """The readings at `tick`, or None where `source` has no sample."""
        first = next((start for start, stop in source.spans if start <= tick < stop), None)
        if first is None:
            return None
        samples = source.read(max(first, tick + 1 - HISTORY), tick + 1)
        return cls(source.vessel, tick, samples)

    def check(self, source: "Source") -> None:
        """Run the advisor's guards. Loading them takes longer than all the rest of a start."""
        from ..bridge import guards

        bits = guards.tripped(source, self.tick + 1 - _FAULT_HOLD, self.tick + 1)
        self.guards, self.straying = guards.guards_in(bits), guards.thrusters_in(bits)

    def channel(self, name: str) -> Series:
        return self._series[name]

    def series(self, name: str) -> Series:
        if name not in _DERIVED:
            return self._series[_ALIASES.get(name, name)]
        if name not in self._derived:
            self._derived[name] = _DERIVED[name](self)
        return self._derived[name]

    def now(self, name: str) -> float:
        return float(self.series(name)[-1])

    def peak(self, name: str, ticks: int) -> float:
        """The largest value in the last `ticks`."""
        return float(self.series(name)[-ticks:].max())

    def growth(self, name: str) -> float:
        """The mean of the last 20 s less that of the 20 s before, in which waves average out."""
        recent = self.series(name)[-40 * SECOND :]
        half = len(recent) // 2
        return float(recent[half:].mean() - recent[:half].mean()) if half else 0.0

    @property
    def on_station(self) -> bool:
        """False while the job is abandoned, when the distance from the setpoint means nothing."""
        return not int(self.now("status")) & Status.OFF_STATION

    @property
    def gain(self) -> str:
        return GAINS[int(self.now("gain"))]

    @cached_property
    def thrusters(self) -> list[ThrusterReading]:
        lost, found = int(self.now("thrusters_lost")), []
        for index, thruster in enumerate(self.vessel.thrusters):
            azimuth, prefix = thruster.kind == "azimuth", f"thruster_{index + 1}_"
            order, feedback = self.now(f"{prefix}order"), self.now(f"{prefix}feedback")
            angle_order = self.now(f"{prefix}angle_order") if azimuth else 90.0
            angle = self.now(f"{prefix}angle_feedback") if azimuth else 90.0
            out = bool(lost >> index & 1)
            found.append(
                ThrusterReading(thruster.name, azimuth, order, feedback, angle_order, angle, out)
            )
        return found


def _mean(values: Series, ticks: int = _SMOOTH) -> Series:
    """The mean of the last `ticks` at each sample, or of as many as there are."""
    sums = np.cumsum(values, dtype=np.float64)
    sums[ticks:] -= sums[:-ticks].copy()
    return sums / np.minimum(np.arange(1, len(values) + 1), ticks)


def _position(readings: Readings, axis: str) -> Series:
    """The GPS fix, or the DP system's dead reckoning where it has none that it believes."""
    status = readings.channel("status").astype(np.int32)
    blind = status & int(Status.GPS_DROPOUT | Status.GPS_REJECTED) != 0
    return np.where(blind, readings.channel(f"estimate_{axis}"), readings.channel(f"gps_{axis}"))


def _heading_error(readings: Readings) -> Series:
    """Without the yawing in waves, which a DP system does not try to stop."""
    error = readings.channel("gyro_heading") - readings.channel("heading_setpoint")
    return np.abs(_mean(error - 360 * np.rint(error / 360)))


def _wind_from(readings: Readings) -> Series:
    angle = np.radians(readings.channel("anemometer_angle") + readings.channel("gyro_heading"))
    return np.degrees(np.arctan2(_mean(np.sin(angle)), _mean(np.cos(angle)))) % 360


def _thrust(readings: Readings) -> Series:
    """The load of the hardest-working thruster."""
    numbers = range(1, len(readings.vessel.thrusters) + 1)
    return _mean(np.abs([readings.channel(f"thruster_{n}_feedback") for n in numbers]).max(axis=0))


def _power(readings: Readings) -> Series:
    return _mean(100 * readings.channel("power") / np.maximum(readings.channel("power_limit"), 1))


_ALIASES = {
    "heading": "gyro_heading",
    "gust": "anemometer_speed",
    "waves": "measured_wave_height",
    "period": "measured_wave_period",
    "waves_from": "measured_wave_direction",
    "current": "measured_current_speed",
    "current_to": "measured_current_direction",
    "depth": "measured_depth",
}

# Wind, thrust and power are means over `_SMOOTH`; thrust and power are in %.
_DERIVED: dict[str, Callable[[Readings], Series]] = {
    "north": lambda readings: _position(readings, "north"),
    "east": lambda readings: _position(readings, "east"),
    "deviation": lambda readings: np.hypot(readings.series("north"), readings.series("east")),
    "heading_error": _heading_error,
    "wind": lambda readings: _mean(readings.channel("anemometer_speed")),
    "wind_from": _wind_from,
    "roll": lambda readings: np.abs(readings.channel("mru_roll")),
    "pitch": lambda readings: np.abs(readings.channel("mru_pitch")),
    "thrust": _thrust,
    "power": _power,
}
