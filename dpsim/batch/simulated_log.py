"""A log that the simulator wrote, which also holds its seed, scenario, weather and events.

Opening a log must be quick, so each of those loads its libraries only when it is asked for.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from weather_data.spans import Span

from ..log import documents
from ..log.header import load_header
from ..log.layout import EVENTS
from ..log.reader import Log
from ..log.ship import ShipLog

if TYPE_CHECKING:
    from weather_data import Weather

    from ..scenario import AnyEvent, Scenario
    from ..scenario.setup import Setup


def open_log(path: str | Path) -> Log:
    """Open the log in the folder `path`. Of an interrupted log, the finished weeks can be read.

    Returns:
        A `SimulatedLog` if the simulator wrote it, a `ShipLog` if it was imported, and otherwise a
        plain `Log`.
    """
    header = load_header(Path(path))
    settings = header["settings"]
    kind = SimulatedLog if "scenario" in settings else ShipLog if "stations" in settings else Log
    return kind(Path(path), header)


class LoggedEvent(NamedTuple):
    """A scenario's `event`, which was under way from the tick `start` up to the tick `stop`."""

    start: int
    stop: int
    event: AnyEvent


class SimulatedLog(Log):
    """A `Log` with all that it takes to simulate any part of it again."""

    simulated = True
    weather_digest: str

    @property
    def seed(self) -> int:
        return int(self._settings["seed"])

    @cached_property
    def scenario(self) -> Scenario:
        from ..scenario import Scenario
        from ..settings import validate

        return validate(self._settings["scenario"], Scenario, str(self.path))

    @cached_property
    def weather(self) -> Weather:
        from ..log.metadata import load_weather

        self._files.check_unchanged()
        return load_weather(self.path, self.weather_digest)

    @cached_property
    def setup(self) -> Setup:
        from ..scenario.setup import Setup

        noise_seed = self._settings["noise_seed"]
        return Setup(self.vessel, self.weather, self.scenario, self.seed, self.start, noise_seed)

    @property
    def bridged(self) -> list[Span]:
        """The stretches in which a variable of the weather records had to be filled in."""
        return [(start, stop) for start, stop in self._planned["bridged"]]

    @cached_property
    def events(self) -> list[LoggedEvent]:
        """The scenario's events as they were scheduled, in order of time."""
        from ..scenario import EVENTS as KINDS

        return [
            LoggedEvent(each["start"], each["stop"], KINDS[each["event"]["kind"]](**each["event"]))
            for each in self._planned["events"]
        ]

    @cached_property
    def _planned(self) -> documents.Document:
        self._files.check_unchanged()
        return documents.load(self.path, EVENTS)
