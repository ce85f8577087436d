"""The setup of a run: everything that determines its samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from weather_data import InputError

from ..log.channels import Channel, channels
from ..vessel import Vessel
from .description import Scenario
from .events import ThrusterEvent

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
        start: The tick (half seconds since 1970) that an event's `after` counts from.
        noise_seed: Another seed for gusts, waves and sensor noise. Headings and events keep `seed`.
        redrawn_from: Random events that begin at this tick or later also use `noise_seed`.
    """

    vessel: Vessel
    weather: "Weather"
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

    @property
    def noise(self) -> int:
        """The seed of gusts, waves and sensor noise."""
        return self.seed if self.noise_seed is None else self.noise_seed

    @cached_property
    def channels(self) -> dict[str, Channel]:
        """The channels that a run with this setup records, by name."""
        records = self.weather.records
        depths = records["depth"].to_numpy() if "depth" in records else np.zeros(1)
        return channels(self.vessel, float(np.fmax.reduce(depths, initial=0.0)))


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
        wanted = str(event.thruster).casefold()
        named = [i for i, each in thrusters if wanted in ("all", str(i + 1), each.name.casefold())]
        if not named:
            known = ", ".join(f"{index + 1} ({each.name})" for index, each in thrusters)
            raise InputError(
                f"The scenario names thruster {event.thruster!r}, but {vessel.name} has {known}."
            )
        affected += named
    return sorted(set(affected))
