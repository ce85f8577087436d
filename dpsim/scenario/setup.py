"""All that fixes the samples of a run."""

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
    """`start` is the tick that events count from.

    A `noise_seed` redraws gusts, waves and sensor noise, and keeps the headings and events;
    it also redraws the random events that begin at the tick `redrawn_from` or later.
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
                struck_thrusters(event, self.vessel)

    @property
    def noise(self) -> int:
        """The seed of gusts, waves and sensor noise."""
        return self.seed if self.noise_seed is None else self.noise_seed

    @cached_property
    def channels(self) -> dict[str, Channel]:
        records = self.weather.records
        depths = records["depth"].to_numpy() if "depth" in records else np.zeros(1)
        return channels(self.vessel, float(np.fmax.reduce(depths, initial=0.0)))


def struck_thrusters(event: ThrusterEvent, vessel: Vessel) -> list[int]:
    """Indices of the thrusters that `event` names; none if it leaves the choice to chance."""
    thrusters = list(enumerate(vessel.thrusters))
    struck = []
    if event.switchboard is not None:
        struck = [index for index, each in thrusters if each.switchboard == event.switchboard]
        if not struck:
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
        struck += named
    return sorted(set(struck))
