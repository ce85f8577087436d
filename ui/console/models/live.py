"""A live simulation, which the operator and the instructor can change while it runs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent.watchkeeping import journal
from agent.watchkeeping.drill import LIVE
from agent.watchkeeping.orders import Orders
from dpsim.scenario import Order, saving
from dpsim.scenario.editing import with_event_added
from dpsim.scenario.schedule import timed_events
from weather_data import InputError
from weather_data.clock import HOUR, to_text
from weather_data.spans import between, length

from .session import Advise, Frame, Session, explain, no_advice

if TYPE_CHECKING:
    from agent import Advisor
    from agent.watchkeeping.exercise import Exercise
    from dpsim import LiveRun
    from dpsim.scenario import AnyEvent
    from dpsim.scenario.setup import Setup


class Live(Session):
    """A session whose samples are simulated as the clock reaches them."""

    SPEEDS = (1, 2, 5, 10, 20, 50, 100)

    def __init__(self, exercise: Exercise, advisor: Advisor) -> None:
        setup, opening = exercise.setup, exercise.opening
        title = f"{LIVE}{setup.scenario.name}, seed {setup.seed}"
        super().__init__(setup.vessel, title, opening, advisor.watch_circle)
        self.exercise = exercise
        self.run: LiveRun | None = None
        self.unsaved = False  # whether there are orders or events that are not saved
        self.logged: list[tuple[Path, str]] = []  # each newly saved log, with its identity
        self.playing = True
        starting = "Starting the simulation. The first start after installing takes a minute."
        self.frame = Frame(opening, None, no_advice(opening, starting))

        def look_back() -> tuple[LiveRun, Advise]:
            from agent.advice.advisor import LOOK_BACK
            from dpsim import LiveRun

            run = LiveRun(setup, history=LOOK_BACK + HOUR)
            self._run_to(run, opening)
            return run, self._watching(advisor, run, opening)[1]

        def begin(ready: tuple[LiveRun, Advise]) -> None:
            self.source = self.run = ready[0]
            self._take_advisor((advisor, ready[1]))
            if exercise.trained_on:
                self.noticed("The model was trained on this weather, which flatters its advice.")

        def fail(error: Exception) -> None:
            self.starting = False
            self._fail(opening, error)

        self.background.submit("look back", look_back, begin, fail)

    @staticmethod
    def _run_to(run: LiveRun, tick: int) -> None:
        while run.stop <= tick and not run.ended:
            gaps = between(run.setup.weather.spans, run.stop, tick + 1)
            run.advance(max(1, tick + 1 - run.stop - length(gaps)))

    def _reach(self, tick: int) -> int:
        assert self.run is not None
        self._run_to(self.run, tick)
        if self.run.stop <= tick:
            raise InputError("The weather ends here. The run can still be saved.")
        return self.run.stop - 1

    def _show(self, frame: Frame) -> None:
        super()._show(frame)
        self._move(max(self._cursor, frame.tick))  # the run skips gaps in the weather

    @property
    def setup(self) -> Setup:
        """The setup, with every event and order so far."""
        return self.run.setup if self.run else self.exercise.setup

    @property
    def begun(self) -> LiveRun:
        """The run. Until it has begun, this is an `InputError`."""
        if self.run is None:
            raise InputError("The simulation has not begun yet.")
        return self.run

    def inject(self, event: AnyEvent) -> None:
        """Start `event` at the next sample. One that the run cannot take is an `InputError`."""
        with_event_added(self.begun.setup, event, self.tick)
        self._change(partial(self.begun.add, event), event)

    def schedule(self, event: AnyEvent, tick: int) -> None:
        """Start `event` at `tick`. One that the run cannot take then is an `InputError`."""
        if not with_event_added(self.begun.setup, event, tick).weather.usable(tick):
            raise InputError(f"The run has no weather at {to_text(tick)} UTC. Choose another time.")
        self._change(partial(self.begun.add, event, tick))

    def end(self, event: AnyEvent) -> None:
        """End one of the scenario's events at the next sample, or cancel it if it is pending."""
        self._change(partial(self.begun.end, event), event)

    def give(self, orders: Orders) -> None:
        """Give `orders` from the next sample. If one is forbidden, raise and give none."""
        scenario = self.begun.setup.scenario
        for order in orders:
            scenario.with_event(order)  # raises an InputError for a heading outside the sector
        for order in orders:
            self.inject(order)

    def end_faults(self) -> None:
        self._change(self.begun.end_faults)

    def _change(self, change: Callable[[], None], event: AnyEvent | None = None) -> None:
        """Have the worker make a `change`, by which `event` begins or ends now."""
        self.unsaved = True
        if isinstance(event, Order):
            self.look_ahead.order_given(self.tick)
        self._edit(change)

    def _edit(self, change: Callable[[], None]) -> None:
        self.worker.submit(object(), change, lambda _: None, lambda e: self.failed(explain(e)))

    def save_log(self, path: Path, kept: journal.Journal) -> None:
        """Write the run so far as an ordinary log, with the journal beside it."""
        run = self.begun
        journal.check_unused(path, kept.path)
        kept.save(journal.beside(path))
        self._save(path, lambda: self.logged.append((path, run.save_log(path).identity)))

    def save_scenario(self, path: Path) -> None:
        """Write a scenario file that repeats this run, with its orders and events."""
        run = self.begun
        self._save(path, lambda: run.save_scenario(path, overwrite=True))

    def save_drill(self, path: Path, drill: Setup) -> None:
        """Write `drill` as a scenario, and name the run after it. The run itself stays unsaved."""
        run = self.begun
        stop = max([run.stop, *(each.start + HOUR for each in timed_events(drill))])
        self._write("Saving", path, partial(saving.save_scenario, path, drill, stop, True))
        self._edit(partial(run.name_after, path))

    def _save(self, path: Path, write: Callable[[], object]) -> None:
        was_unsaved, self.unsaved = self.unsaved, False

        def write_or_stay_unsaved() -> None:
            try:
                write()
            except Exception:
                self.unsaved |= was_unsaved
                raise

        self._write("Saving", path, write_or_stay_unsaved)
