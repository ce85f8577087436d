"""The instructor's controls: scheduling and ending events, scenarios, and the debrief."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from agent.watchkeeping import journal
from agent.watchkeeping.drill import INSTRUCTOR, PlannedEvent, planned, without_orders
from agent.watchkeeping.wording import event_settings, event_title
from dpsim.scenario import AnyEvent, load_scenario
from dpsim.scenario.setup import Setup
from weather_data import InputError
from weather_data.clock import to_text

from .live import Live
from .replay import Replay
from .session import explain
from .signals import Signal

if TYPE_CHECKING:
    from agent.watchkeeping.debrief import Debrief
    from agent.watchkeeping.exercise import Exercise

    from .console import Console


NO_DEBRIEF = "There is no debrief"


class DrillDesk:
    """What the instructor does is journalled, but the operator is not told of it."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.exercise: Exercise | None = None  # that of the latest live run in this window
        self.debriefed: Signal[[str]] = Signal()  # the page, as HTML

    @property
    def next_tick(self) -> int:
        """The tick after the one on show, at which a change takes effect."""
        return self._console.session.frame.tick + 1

    @property
    def planned(self) -> list[PlannedEvent]:
        """The events that are pending or active, except the operator's orders."""
        if not isinstance(live := self._console.session, Live):
            return []
        return planned(without_orders(live.setup, self._console.journal.actions), self.next_tick)

    def _for_another_trainee(self) -> Setup:
        """Return the setup as it was planned: without orders, and with no fault ended early."""
        setup = self._console.live.begun.setup_as_planned
        return without_orders(setup, self._console.journal.actions)

    def inject(self, event: AnyEvent, delay: int = 0) -> None:
        """Start `event` now, or `delay` ticks after the moment on show."""
        live, title, settings = self._console.live, event_title(event.kind), event_settings(event)
        if delay:
            live.schedule(event, start := live.frame.tick + delay)
            self._record("Schedule", f"{title} at {to_text(start)}, {settings}".rstrip(", "))
        else:
            live.inject(event)
            self._record(title, settings)

    def end(self, entry: PlannedEvent) -> None:
        """End an active event, or cancel a pending one."""
        assert entry.event is not None
        self._console.live.end(entry.event)
        self._record("Cancel" if entry.start > self.next_tick else "End", entry.name)

    def end_faults(self) -> None:
        self._console.live.end_faults()
        self._record("End faults")

    def _record(self, event: str, detail: str = "") -> None:
        self._console.journal.act(INSTRUCTOR + event, detail)

    def save(self, path: Path) -> None:
        """Write the drill as a scenario for another trainee: without the operator's orders."""
        self._console.live.save_drill(path, self._for_another_trainee())

    def restart(self) -> None:
        """Go back to the opening, with the same events and without the operator's orders."""
        exercise = self._console.live.exercise._replace(setup=self._for_another_trainee())
        self._begin(Live(exercise, self._console.library.advisor()))

    def open(self, name_or_path: str | Path) -> None:
        """Run a shipped scenario or a file, on the vessel and in the weather of the latest run.

        It opens at the same time and has the same seed, unless it states its own.
        """
        library, latest = self._console.library, self.exercise
        scenario = load_scenario(name_or_path)
        if latest is None:
            self._begin(library.live(None, None, scenario, None, None))
            return
        setup, opening = latest.setup, None if scenario.start else latest.opening
        seed = setup.seed if scenario.seed is None else None
        self._begin(library.live(setup.weather, setup.vessel, scenario, seed, opening))

    def _begin(self, live: Live) -> None:
        live.play(False)
        self._console.replace_session(live)
        self._console.show_notice("The drill is paused at its opening. Press Space to begin.")

    def debrief(self) -> None:
        """Pause, and debrief the live run so far, or the drill that the replayed log holds."""
        from agent.watchkeeping.debrief import debrief, debrief_log

        console, session = self._console, self._console.session
        if isinstance(session, Replay):
            self.show_debrief(lambda: debrief_log(session.log))
        elif isinstance(session, Live):
            (setup, stop), text = session.begun.so_far(), console.journal.text()
            self.show_debrief(lambda: debrief(setup, stop, journal.parse_sessions(text)[-1]))
        else:
            raise InputError("Only a simulated run can be debriefed.")
        session.play(False)
        console.journal.note("debrief")

    def show_debrief(self, make: Callable[[], Debrief]) -> None:
        """Call `make` in the background, and signal `debriefed` with its page."""
        console = self._console

        def page() -> str:
            from ui.report.debrief import debrief_page

            return debrief_page(make())

        def show(html: str) -> None:
            console.show_notice("")
            self.debriefed(html)

        def fail(error: Exception) -> None:
            console.show_notice("")
            console.failed(NO_DEBRIEF, explain(error))

        console.show_notice("Working out the debrief...")
        console.session.background.submit("debrief", page, show, fail)
