"""What the bridge's instruments show at one tick, and over the half hour before it."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dpsim.log.channels import SensorState, Status
from dpsim.log.source import read_or_missing, span_at
from dpsim.scenario import GAINS
from weather_data.angles import bearing
from weather_data.clock import MINUTE, SECOND

from ..bridge import guards
from ..bridge.findings import NOT_RECORDED, Finding, Guard, in_last
from ..bridge.signals import SMOOTHING, Bridge
from ..bridge.trailing import Series, mean
from ..drift import INNER_RING

if TYPE_CHECKING:
    from dpsim import Source

HISTORY = 30 * MINUTE
_FAULT_HOLD = 10 * SECOND  # A fault stays on the screen for this long after it ends.
_ALIASES = {
    "heading": "gyro_heading",
    "gust": "anemometer_speed",
    "period": "measured_wave_period",
    "waves_from": "measured_wave_direction",
    "current": "measured_current_speed",
    "current_to": "measured_current_direction",
    "depth": "measured_depth",
}


class ThrusterReading(NamedTuple):
    """Thrust in % of nominal; angles in degrees from the bow, the way that it pushes."""

    name: str
    azimuth: bool
    order: float
    feedback: float
    angle_order: float
    angle: float
    lost: bool  # out of use, for whatever reason
    stopped_by_order: bool


class SensorReading(NamedTuple):
    """What the DP system makes of one position reference, gyro or anemometer."""

    name: str
    group: str  # a key of `Vessel.sensor_groups`
    principle: str  # a reference's kind, such as "gnss"; any other sensor's own name
    state: SensorState
    weight: float  # its share in the value in use
    north: float  # m from the setpoint, where a reference puts her; NaN for any other sensor
    east: float
    apart: float  # m, a reference's mean distance from the position in use over the last 20 s

    @property
    def deselected(self) -> bool:
        return SensorState.DESELECTED in self.state

    @property
    def use(self) -> str:
        """How the sensor is used when it has no fault."""
        if self.deselected:
            return "deselected"
        return "standby" if self.weight == 0 and self.group != "reference" else "in use"


class Readings:
    """The instruments' series by name, up to and including `tick`. A missing value is NaN.

    `truth` holds the latest value of each truth channel, if the source has any. It is kept apart
    from the series, so that no instrument can show it by mistake. `in_transit` says that a
    real ship has not been on station in this stretch of her log, so that no setpoint holds.
    """

    def __init__(
        self,
        bridge: Bridge,
        tick: int,
        truth: Mapping[str, float],
        findings: Sequence[Finding],
        in_transit: bool = False,
    ) -> None:
        self.bridge, self.vessel, self.tick, self.truth = bridge, bridge.vessel, tick, dict(truth)
        self.in_transit = in_transit
        self.fix_held = False  # whether her last fix stands in for one lost in a short dropout
        # The faults that the guards have found in the last few seconds. A sensor that she
        # does not have is no fault.
        self.findings = [each for each in findings if each.cause != NOT_RECORDED]
        self.unrecorded = {each.unit for each in findings if each.cause == NOT_RECORDED}
        from_north, from_east = (mean(part, SMOOTHING) for part in bridge.wind)
        self._derived = bridge.limited | {
            "north": bridge.position[0],
            "east": bridge.position[1],
            "wind_from": bearing(np.degrees(np.arctan2(from_east, from_north))),
            "pitch": np.abs(bridge["mru_pitch"]),
        }

    @classmethod
    def take(cls, source: Source, tick: int, circle: float = INNER_RING) -> Readings | None:
        """Return the readings at `tick`, or None if that lies outside the spans of `source`.

        The watch `circle` (m) decides which references are too noisy.
        """
        if (span := span_at(source, tick)) is None:
            return None
        bridge = Bridge.read(
            source, max(span[0], tick + 1 - HISTORY), tick + 1, details=True, held=True
        )
        names = [name for name, channel in source.channels.items() if channel["truth"]]
        truth = {name: values.item() for name, values in source.read(tick, tick + 1, names).items()}
        found = in_last(guards.checks(bridge, circle), _FAULT_HOLD)
        faults = [finding for finding in found if finding.guard is not Guard.SETTINGS]
        first = Bridge(source.vessel, read_or_missing(source, span[0], span[0] + 1, ["status"]), 1)
        off_station = (each.reports(Status.OFF_STATION)[-1] for each in (first, bridge))
        readings = cls(bridge, tick, truth, faults, not source.simulated and all(off_station))
        fix = read_or_missing(source, tick, tick + 1, ["gps_north"])["gps_north"]
        readings.fix_held = math.isnan(fix.item()) and not readings.lacks("gps_north")
        return readings

    def series(self, name: str) -> Series:
        """Return a derived signal, or else the bridge's channel of that name."""
        return (
            self._derived[name] if name in self._derived else self.bridge[_ALIASES.get(name, name)]
        )

    def motion(self, name: str) -> Series:
        """Return a series of her position, with NaN wherever the simulator has put her back."""
        return np.where(self.bridge.put_back, np.float32(np.nan), self.series(name))

    def track(self, ticks: int) -> tuple[Series, Series]:
        """Return her last `ticks` over the ground: metres north and east of the setpoint now."""
        north, east = (
            (self.motion(axis) + (setpoint - setpoint[-1]))[-ticks:]
            for axis, setpoint in zip(
                ("north", "east"), map(np.nan_to_num, self.bridge.setpoint), strict=True
            )
        )
        return north, east

    def now(self, name: str) -> float:
        return float(self.series(name)[-1])

    def lacks(self, *names: str) -> bool:
        """Whether the present value of any of the series `names` is missing."""
        return any(math.isnan(self.now(name)) for name in names)

    def peak(self, name: str, ticks: int) -> float:
        """Return the largest value in the last `ticks`, or NaN if all of them are missing."""
        return float(np.fmax.reduce(self.series(name)[-ticks:]))

    def growth(self, name: str) -> float:
        """Return the mean of the last 20 s minus that of the 20 s before, so waves average out."""
        recent = self.series(name)[-40 * SECOND :]
        half = len(recent) // 2
        return float(recent[half:].mean() - recent[:half].mean()) if half else 0.0

    @property
    def on_station(self) -> bool:
        """False while the job is abandoned."""
        return not self.bridge.reports(Status.OFF_STATION)[-1]

    @property
    def put_back(self) -> bool:
        """Whether the way back is being skipped, so her position means nothing."""
        return bool(self.bridge.put_back[-1])

    @property
    def deviation(self) -> float:
        """Her distance (m) from the setpoint now. It is NaN while she is put back."""
        return math.nan if self.put_back else self.now("deviation")

    @property
    def dead_reckoning(self) -> bool:
        """Whether no reference gives a position, so that it is only the observer's estimate."""
        if references := self.references:
            unusable = SensorState.REJECTED | SensorState.SILENT
            return not any(each.weight > 0 and not each.state & unusable for each in references)
        return bool(self.bridge.reports(Status.GPS_DROPOUT | Status.GPS_REJECTED)[-1])

    @property
    def weathervaning(self) -> bool:
        return bool(self.bridge.reports(Status.WEATHERVANING)[-1])

    @property
    def turning(self) -> bool:
        """Whether the heading setpoint has moved in the last two seconds."""
        return bool(np.ptp(self.series("heading_setpoint")[-2 * SECOND :]) > 0)

    @property
    def setpoint(self) -> tuple[float, float]:
        """Metres north and east of the first setpoint."""
        north, east = (float(axis[-1]) for axis in self.bridge.setpoint)
        return north, east

    @property
    def gain(self) -> str:
        return "unknown" if self.lacks("gain") else GAINS[int(self.now("gain"))]

    @cached_property
    def thrusters(self) -> list[ThrusterReading]:
        found = []
        for index, thruster in enumerate(self.vessel.thrusters):
            azimuth, prefix = thruster.kind == "azimuth", f"thruster_{index + 1}_"
            order, feedback = self.now(f"{prefix}order"), self.now(f"{prefix}feedback")
            angle_order = self.now(f"{prefix}angle_order") if azimuth else 90.0
            angle = self.now(f"{prefix}angle_feedback") if azimuth else 90.0
            lost = bool(self.bridge.stopped(index)[-1])
            by_order = bool(self.bridge.stopped_by_order(index)[-1])
            found.append(
                ThrusterReading(
                    thruster.name, azimuth, order, feedback, angle_order, angle, lost, by_order
                )
            )
        return found

    @cached_property
    def sensors(self) -> list[SensorReading]:
        """The redundant sensors whose states the source records."""
        return [
            self._sensor(group, number, sensor.name)
            for group, sensors in self.vessel.sensor_groups.items()
            for number, sensor in enumerate(sensors, start=1)
            if f"{group}_{number}_state" in self.bridge
        ]

    @property
    def references(self) -> list[SensorReading]:
        return [sensor for sensor in self.sensors if sensor.group == "reference"]

    def _sensor(self, group: str, number: int, name: str) -> SensorReading:
        prefix = f"{group}_{number}_"
        bits, weight = self.now(f"{prefix}state"), self.now(f"{prefix}weight")
        state = SensorState.SILENT if math.isnan(bits) else SensorState(int(bits))
        if group != "reference":
            return SensorReading(name, group, name, state, weight, math.nan, math.nan, math.nan)
        north, east = self.now(f"{prefix}north"), self.now(f"{prefix}east")
        offsets = (
            (self.series(prefix + axis)[-SMOOTHING:] - self.series(axis)[-SMOOTHING:]).mean()
            for axis in ("north", "east")
        )
        kind = self.vessel.references[number - 1].kind
        return SensorReading(name, group, kind, state, weight, north, east, math.hypot(*offsets))
