"""The setup of a run: everything that determines its samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from weather_data import InputError
from weather_data.clock import MINUTE

from ..log.channels import ORDER_CHANNELS, Channel, channels
from ..vessel import Sensor, Thruster, Vessel
from .description import Scenario
from .events import (
    ReferenceEvent,
    SensorEvent,
    SensorOrder,
    SetpointChange,
    StopOrStart,
    ThrusterEvent,
    WrongTarget,
)

if TYPE_CHECKING:
    from weather_data import Weather


@dataclass(frozen=True)
class Setup:
    """Everything that determines the samples of a run.

    Attributes:
        vessel: The vessel to simulate.
        weather: The mean weather.
        scenario: The heading plan, gain and events.
        seed: The seed of everything random, from 0 up to but not including 2**63.
        start: The tick (half seconds since 1970) of the first sample.
        noise_seed: Another seed for gusts, waves and sensor noise. Headings and events keep `seed`.
        redrawn_from: Random events that begin at this tick or later also use `noise_seed`.
    """

    vessel: Vessel
    weather: Weather
    scenario: Scenario
    seed: int
    start: int
    noise_seed: int | None = None
    redrawn_from: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 2**63:
            raise InputError(f"The seed must be a whole number from 0 up, not {self.seed}.")
        for event in self.scenario.events:
            if isinstance(event, ThrusterEvent):
                affected_thrusters(event, self.vessel)
            elif isinstance(event, SensorEvent):
                affected_sensors(event, self.vessel)
            elif isinstance(event, SensorOrder):
                ordered_sensor(event, self.vessel)

    @property
    def opening(self) -> int:
        """The tick that an event's `after` counts from: the end of the scenario's `look_back`."""
        return self.start + round((self.scenario.look_back or 0) * MINUTE)

    @property
    def noise(self) -> int:
        """The seed of gusts, waves and sensor noise."""
        return self.seed if self.noise_seed is None else self.noise_seed

    @cached_property
    def channels(self) -> dict[str, Channel]:
        """The channels that a log of this setup holds, by name.

        A log in which the vessel is put back holds no far positions, and holds the channels of the
        operator's orders only if there are such orders. That keeps long logs small and quick.
        """
        records = self.weather.records
        depths = records["depth"].to_numpy() if "depth" in records else np.zeros(1)
        far = self.scenario.way_back == "simulated"
        table = channels(self.vessel, float(np.fmax.reduce(depths, initial=0.0)), far)
        if far or any(isinstance(e, SetpointChange | StopOrStart) for e in self.scenario.events):
            return table
        return {name: each for name, each in table.items() if name not in ORDER_CHANNELS}


def affected_thrusters(event: ThrusterEvent, vessel: Vessel) -> list[int]:
    """Return the indices of the thrusters that `event` names; none if it leaves that to chance."""
    thrusters = list(enumerate(vessel.thrusters))
    affected = []
    if event.switchboard is not None:
        affected = [index for index, each in thrusters if each.switchboard == event.switchboard]
        if not affected:
            boards = sorted({each.switchboard for _, each in thrusters if each.switchboard})
            raise InputError(
                f"The scenario names switchboard {event.switchboard!r}, but {vessel.name} has "
                f"{', '.join(boards) or 'none'}."
            )
    if event.thruster is not None:
        affected += _named(event.thruster, "thruster", vessel.thrusters, vessel)
    return sorted(set(affected))


def affected_sensors(event: SensorEvent, vessel: Vessel) -> list[int]:
    """Return the indices, within the event's group, of the sensors that `event` strikes."""
    if event.sensor is not None:
        return _named(event.sensor, event.group, vessel.sensor_groups[event.group], vessel)
    if not isinstance(event, ReferenceEvent):
        return [0]
    gnss = not isinstance(event, WrongTarget)
    found = [i for i, each in enumerate(vessel.references) if (each.kind == "gnss") == gnss]
    if not found:
        raise InputError(
            f"The scenario has a fault of {'GNSS' if gnss else 'a reference other than GNSS'}, but "
            f"{vessel.name} has none. Name the reference that it strikes with `sensor`."
        )
    return found if gnss else found[:1]


def ordered_sensor(order: SensorOrder, vessel: Vessel) -> tuple[str, int]:
    """Return the group of the sensor that `order` names, and its index in that group."""
    places = {
        each.name: (group, index)
        for group, sensors in vessel.sensor_groups.items()
        for index, each in enumerate(sensors)
    }
    for name, place in places.items():
        if name.casefold() == order.sensor.casefold():
            return place
    raise InputError(
        f"The scenario names sensor {order.sensor!r}, but {vessel.name} has {', '.join(places)}."
    )


def _named(
    name: int | str, what: str, units: Sequence[Thruster | Sensor], vessel: Vessel
) -> list[int]:
    wanted = str(name).casefold()
    named = [
        i for i, each in enumerate(units) if wanted in ("all", str(i + 1), each.name.casefold())
    ]
    if not named:
        known = ", ".join(f"{number} ({each.name})" for number, each in enumerate(units, start=1))
        raise InputError(f"The scenario names {what} {name!r}, but {vessel.name} has {known}.")
    return named
