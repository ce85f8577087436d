"""How the redundant sensors agree with each other, and how long each was at fault."""

from collections import Counter
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from dpsim import Vessel
from dpsim.log.channels import SensorState
from dpsim.vessel.sensors import Sensor
from weather_data.angles import signed

from ..bridge.sensor_checks import first_faults
from ..bridge.signals import Bridge, components
from ..bridge.trailing import Flags, Series


class SensorTime:
    """The ticks that one sensor was `sound`, and those that it spent in each of its `faults`."""

    def __init__(self, group: str, number: int, sensor: Sensor) -> None:
        self.group, self.sensor, self._stem = group, sensor, f"{group}_{number}"
        self.sound = 0
        self.faults: Counter[str] = Counter()

    def read(self, bridge: Bridge, name: str) -> Series:
        return bridge[f"{self._stem}_{name}"]

    def is_sound(self, bridge: Bridge) -> Flags:
        return self.read(bridge, "state") == SensorState.SELECTED.value

    def add(self, bridge: Bridge, recorded: Flags) -> None:
        """Count the samples of `bridge`. Faults count only in those that are `recorded`."""
        state, sound = self.read(bridge, "state"), self.is_sound(bridge)
        self.sound += int(np.count_nonzero(sound))
        unsound = recorded & ~sound
        for _, cause, faulty in first_faults(state, unsound) if unsound.any() else ():
            self.faults += {cause: int(np.count_nonzero(faulty))}


class Pair:
    """The readings of `second` minus those of `first`, over the `ticks` when both were sound.

    A difference has two parts for references: metres forward and to starboard at midships, or
    north and east if she has no heading. Gyros have one, in degrees. Anemometers have the angle in
    degrees and the speed in m/s.
    """

    def __init__(self, first: SensorTime, second: SensorTime) -> None:
        self.first, self.second, self.ticks = first, second, 0
        self._sums: NDArray[np.floating] | float = 0.0  # of the parts, and of their squares

    @property
    def steady(self) -> list[float]:
        """The mean of each part."""
        return list(np.divide(self._sums, self.ticks)[0])

    @property
    def scatter(self) -> list[float]:
        """The standard deviation of each part."""
        mean, square = np.divide(self._sums, self.ticks)
        return list(np.sqrt(np.maximum(square - mean**2, 0)))

    def add(self, bridge: Bridge) -> None:
        parts = np.array(self._difference(bridge), float)
        known = self.first.is_sound(bridge) & self.second.is_sound(bridge)
        # Indexing would give the columns in an order that is ten times as slow to sum.
        parts = parts.compress(known & ~np.isnan(parts).any(axis=0), axis=1)
        self.ticks += parts.shape[1]
        self._sums += np.array([parts.sum(axis=1), np.square(parts).sum(axis=1)])

    def _difference(self, bridge: Bridge) -> list[Series]:
        def minus(name: str) -> Series:
            return self.second.read(bridge, name) - self.first.read(bridge, name)

        if self.first.group == "gyro":
            return [signed(minus("heading"))]
        if self.first.group == "anemometer":
            return [signed(minus("angle")), minus("speed")]
        north, east = minus("north"), minus("east")
        if "gyro_heading" not in bridge:
            return [north, east]
        cos, sin = components(1.0, bridge["gyro_heading"])
        return [north * cos + east * sin, east * cos - north * sin]


def sensors_of(vessel: Vessel, channels: set[str]) -> list[SensorTime]:
    """Return an empty count for each sensor of `vessel` whose state is among the `channels`."""
    return [
        SensorTime(group, number, sensor)
        for group, sensors in vessel.sensor_groups.items()
        for number, sensor in enumerate(sensors, start=1)
        if f"{group}_{number}_state" in channels
    ]


def pairs_of(sensors: list[SensorTime]) -> list[Pair]:
    return [Pair(*two) for two in combinations(sensors, 2) if two[0].group == two[1].group]
