"""A simulation that is watched and changed as it goes, and read like a log."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from weather_data import InputError, spans
from weather_data.clock import HOUR
from weather_data.spans import Span

from .batch.simulated_log import SimulatedLog
from .batch.writing import simulate_log
from .engine.run import settled
from .log import source
from .log.channels import Channel
from .log.ring import HISTORY, Ring
from .log.source import Envelope, Samples
from .parallel import Progress
from .scenario import AnyEvent, Scenario, editing, saving
from .scenario.setup import Setup
from .vessel import Vessel


class LiveRun:
    """A simulation that can be advanced, changed and read like a log while it runs.

    The vessel is never put back on the setpoint: its scenario's `way_back` is always "simulated".
    Its samples are rounded as a log stores them, so its saved log holds exactly the samples that
    were seen. One thread may advance it while others read.

    Args:
        setup: the vessel, weather, scenario and seed, as `dpsim.simulation.prepare` returns them.
        history: how many of the latest ticks are kept for reading.
    """

    simulated = True

    def __init__(self, setup: Setup, history: int = HISTORY) -> None:
        scenario = setup.scenario.model_copy(update={"way_back": "simulated"})
        self._setup = setup = replace(setup, scenario=scenario)
        self._history = history
        self._ring = Ring(setup.channels, setup.start, history)
        self._lock = threading.RLock()
        self._ended_early: dict[AnyEvent, AnyEvent] = {}  # each with what it was before
        self._ahead = spans.clip(setup.weather.spans, setup.start, setup.weather.stop)
        self._run, _ = settled(setup, self._ahead[0][0])

    @property
    def setup(self) -> Setup:
        """The setup, with every event that was added."""
        return self._run.setup

    @property
    def setup_as_planned(self) -> Setup:
        """The same, but each event that was ended early lasts as long as it was meant to."""
        setup = self.setup
        return editing.with_events(
            setup, (self._ended_early.get(e, e) for e in setup.scenario.events)
        )

    @property
    def vessel(self) -> Vessel:
        return self._setup.vessel

    @property
    def channels(self) -> dict[str, Channel]:
        return self._setup.channels

    @property
    def start(self) -> int:
        """The oldest tick that can still be read. The run itself began at `setup.start`."""
        return self._ring.start

    @property
    def stop(self) -> int:
        """The tick after the newest sample."""
        return self._ring.stop

    @property
    def spans(self) -> list[Span]:
        with self._lock:
            return spans.clip(self._setup.weather.spans, self.start, self.stop)

    @property
    def ended(self) -> bool:
        """Whether the weather has run out, after which `advance` does nothing."""
        return not self._ahead

    def advance(self, ticks: int) -> None:
        """Simulate `ticks` more samples. A long gap in the weather is skipped."""
        while ticks > 0 and not self.ended:
            with self._lock:
                tick = self._run.tick
                count = min(ticks, self._ahead[0][1] - tick, self._history, HOUR)
                self._ring.keep(tick, self._run.advance(count))
                self._pass_gap_if_due()
            ticks -= count

    def add(self, event: AnyEvent, at: int | None = None) -> None:
        """Let `event` start at the tick `at`. By default, or if that is past, it starts now."""
        self._edit(lambda setup, now: editing.with_event_added(setup, event, max(at or now, now)))

    def end(self, event: AnyEvent) -> None:
        """End one of the events of `setup.scenario` now, or cancel it if it has not begun.

        A squall or a surge dies away within a minute. A random or permanent event cannot be
        ended, which is an `InputError`.
        """
        self._edit(lambda setup, now: editing.with_event_ended(setup, event, now))

    def end_faults(self) -> None:
        """Let the faults that are under way end now."""
        self._edit(editing.with_faults_ended)

    def name_after(self, path: Path) -> None:
        """Give the scenario the name that it has when it is saved as `path`."""
        self._edit(lambda setup, _: saving.named_after(path, setup))

    def _edit(self, edit: Callable[[Setup, int], Setup]) -> None:
        with self._lock:
            edited = edit(self.setup, self._run.tick)
            self._ended_early |= editing.shortened(self.setup, edited)
            self._run.setup = edited

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """Return the channels `names`, or all, from `start` to `stop`; NaN outside the spans."""
        return self._ring.read(start, stop, names)

    def envelope(self, name: str, start: int, stop: int, points: int) -> Envelope:
        """Return the minima and maxima of the channel `name` in about `points` bins of time."""
        bins = source.bin_edges(start, stop, points, self._setup.start)
        values = self.read(bins.start, bins.stop, [name])[name]
        return source.binned(bins, values, values)

    def save_log(
        self, path: str | Path, overwrite: bool = False, progress: Progress | None = None
    ) -> SimulatedLog:
        """Simulate the whole run so far again into the folder `path`, and return that log.

        `overwrite` and `progress` are as for `dpsim.simulate`.
        """
        setup, stop = self.so_far()
        return simulate_log(path, setup, stop, overwrite=overwrite, progress=progress)

    def repeating_scenario(self) -> Scenario:
        """Return the scenario that repeats the run so far, given the same vessel and weather."""
        return saving.repeating_scenario(*self.so_far())

    def save_scenario(self, path: str | Path, overwrite: bool = False) -> None:
        """Write `repeating_scenario` as a TOML file. It takes its name from the file's."""
        saving.save_scenario(Path(path), *self.so_far(), overwrite)

    def so_far(self) -> tuple[Setup, int]:
        """Return a `setup` and a `stop` that repeat the run so far. This never waits."""
        stop = self.stop  # It is read first, as any later setup has the same past.
        if stop == self._setup.start:
            raise InputError("The run has not begun, so there is nothing to save.")
        return self.setup, stop

    def _pass_gap_if_due(self) -> None:
        if self.stop == self._ahead[0][1]:
            self._ahead.pop(0)
            if self._ahead:
                self._run, _ = settled(self.setup, self._ahead[0][0])
