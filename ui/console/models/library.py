"""Opens sessions with the model in use, and finds the logs that its similar cases come from."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import dpsim
import weather_data
from agent.drift import INNER_RING
from dpsim.log.layout import LEDGER
from dpsim.scenario import Scenario
from dpsim.vessel import Vessel
from weather_data import InputError

from .following import Following
from .live import Live
from .replay import Replay

if TYPE_CHECKING:
    from agent import Advisor


def is_log(folder: Path) -> bool:
    return (folder / LEDGER).is_file()


class Library:
    """Holds the advisor, which is loaded on first use, and the paths of the known logs."""

    def __init__(
        self,
        model: Path | None = None,
        advisor: Advisor | None = None,
        trust_position: bool = False,
        watch_circle: float | None = None,
    ) -> None:
        self._model, self._advisor = model, advisor
        self.trust_position = advisor.trust_position if advisor else trust_position
        if advisor and advisor.watch_circle != INNER_RING:
            watch_circle = advisor.watch_circle
        self.watch_circle = watch_circle  # m; None leaves it to each vessel's limits
        self._circle = INNER_RING if watch_circle is None else watch_circle
        self._logs: dict[str, Path] = {}  # by identity

    def advisor(self) -> Advisor:
        if self._advisor is None:
            from agent import Advisor

            self._advisor = Advisor.load(
                self._model, trust_position=self.trust_position, watch_circle=self._circle
            )
        return self._advisor

    def replay(self, path: Path, tick: int | None = None) -> Replay:
        """Open the log at `path` for replay from `tick`."""
        log = dpsim.open_log(path)
        self._logs[log.identity] = log.path
        return Replay(log, self.advisor, tick, self._circle)

    def live(
        self,
        weather: weather_data.Weather | None,
        vessel: Vessel | str | Path | None,
        scenario: Scenario | str | Path | None,
        seed: int | None,
        tick: int | None,
    ) -> Live:
        """Start a live simulation that opens at `tick`. None stands for the default."""
        from agent.watchkeeping.exercise import plan

        vessel = vessel if isinstance(vessel, Vessel) else dpsim.load_vessel(vessel)
        scenario = scenario if isinstance(scenario, Scenario) else dpsim.load_scenario(scenario)
        advisor, weather = self.advisor(), weather or weather_data.Weather.bundled()
        return Live(plan(advisor, weather, vessel, scenario, seed, tick), advisor)

    def follow(
        self, address: str, vessel: str | Path | None, record: Path | None, setpoint: str | None
    ) -> Following:
        """Start to follow a ship's feed. The arguments are those of `dpsim.Feed`."""
        advisor, known = self.advisor(), None if vessel is None else dpsim.load_vessel(vessel)
        return Following(dpsim.Feed(address, known, record, setpoint), advisor)

    def find_logs(self, recent: Iterable[str]) -> None:
        """Look for logs among the `recent` paths, in the working folder, and beside the model."""
        folders = [Path.cwd(), *([self._model.resolve().parent] if self._model else [])]
        nearby = (header.parent for folder in folders for header in folder.glob(f"*/{LEDGER}"))
        for path in [*map(Path, recent), *nearby]:
            with suppress(InputError, OSError):
                self._logs.setdefault(dpsim.open_log(path).identity, path)

    def find(self, identity: str) -> Path | None:
        """Return the path of the log with this identity, or None if it is not known."""
        return self._logs.get(identity)
