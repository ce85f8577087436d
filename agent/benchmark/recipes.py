"""The two kinds of benchmark: one vessel split by time, and a fleet split by vessel."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

from dpsim import Scenario, Vessel
from dpsim.scenario.events import LONGEST_RANDOM_EVENT
from dpsim.scenario.setup import Setup
from dpsim.settings import Settings
from dpsim.simulation import prepare
from weather_data import Weather
from weather_data.clock import DAY, HOUR
from weather_data.spans import Span

from ..dataset.header import BENCHMARK_LOG, BENCHMARK_LOGS
from ..dataset.splits import Period, Split
from ..fleet.runs import Fleet


class PlannedLog(NamedTuple):
    """The log of `setup` up to the tick `stop`, at `path` within the benchmark's folder."""

    path: str
    setup: Setup
    stop: int


class SiteRecipe(Settings):
    """One log of the bundled weather over the time of `splits`."""

    kind: Literal["site"] = "site"
    seed: int
    vessel: Vessel
    scenario: Scenario
    splits: list[Period]

    @property
    def size(self) -> int:
        """The number of logs."""
        return 1

    def log(self, number: int) -> PlannedLog:
        start, stop = self.splits[0].start, self.splits[-1].stop
        setup = prepare(vessel=self.vessel, scenario=self.scenario, start=start, seed=self.seed)
        return PlannedLog(BENCHMARK_LOG, setup, stop)


class FleetRecipe(Settings):
    """One log for each vessel of a `Fleet`.

    Attributes:
        hours: The length of a log.
        vessels: How many vessels each split has. They are numbered in this order.
        seen_weather, test_weather: The ticks of the bundled weather that a vessel's own is made
            from, outside the test split and in it.
    """

    kind: Literal["fleet"] = "fleet"
    seed: int
    hours: int
    vessels: dict[Split, int]
    seen_weather: Span
    test_weather: Span

    @property
    def size(self) -> int:
        """The number of logs."""
        return sum(self.vessels.values())

    @property
    def vessel_splits(self) -> list[Split]:
        return [split for split, count in self.vessels.items() for _ in range(count)]

    def log(self, number: int) -> PlannedLog:
        tested = self.vessel_splits[number] == "test"
        allowed = self.test_weather if tested else self.seen_weather
        (run,) = Fleet(self.seed, self._site, allowed, self.hours).runs(number, 1)
        setup = replace(run.setup, scenario=self._unforeseeable(run.setup.scenario))
        return PlannedLog(f"{BENCHMARK_LOGS}/{number:03}.zarr", setup, run.stop)

    @cached_property
    def _site(self) -> Weather:
        return Weather.bundled()

    def _unforeseeable(self, scenario: Scenario) -> Scenario:
        """Let each fault that has a fixed time come at random instead, on average once a log.

        The oracle redraws only random faults, and would foresee the others.
        """
        at_random = {"after": None, "per_day": DAY / (self.hours * HOUR)}
        events = tuple(
            event.model_copy(
                update=at_random | {"duration": min(event.duration, LONGEST_RANDOM_EVENT)}
            )
            if event.after is not None and event.duration
            else event
            for event in scenario.events
        )
        return scenario.model_copy(update={"events": events})


Recipe = SiteRecipe | FleetRecipe
