"""Find, save and debrief the earlier sessions that were saved automatically."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from agent.watchkeeping import journal
from agent.watchkeeping.autosave import EarlierSession, prune

from .session import explain
from .signals import Signal

if TYPE_CHECKING:
    from agent.watchkeeping.debrief import Debrief

    from .console import Console


class Recovery:
    """Works in the background on the sessions in `root`. Without a `root` there are none."""

    def __init__(self, console: Console, root: Path | None) -> None:
        self._console, self.root = console, root
        self.found: Signal[[list[EarlierSession]]] = Signal()
        self.told: Signal[[str]] = Signal()  # how the saving of a session is going

    def find(self) -> None:
        """Signal `found` with the earlier sessions, the latest first."""
        self._look(self.found)

    def offer(self) -> None:
        """Signal `found` only if a session ended with unsaved work, and was never offered."""

        def offer_unsaved(sessions: list[EarlierSession]) -> None:
            if any(each.to_offer for each in sessions):
                self.found(sessions)

        self._look(offer_unsaved)

    def tidy(self) -> None:
        """Delete the oldest sessions if there are too many, or they take too much room."""
        self._look(lambda _: None)

    def _look(self, take: Callable[[list[EarlierSession]], None]) -> None:
        root, failure = self.root, "The earlier sessions could not be read"
        self._submit(lambda: prune(root) if root else [], take, failure)

    def save(self, session: EarlierSession, path: Path) -> None:
        """Save a live run as a log with its journal beside it, or else the journal alone."""

        def write() -> str:
            if session.has_run:
                return session.save_log(path)
            session.save_journal(path)
            return ""

        def finish(warning: str) -> None:
            if session.has_run:
                self._console.remember(path)
            self.told(f"Saved {path}\n{warning}".strip())

        self.told(f"Saving {path.name}...")
        self._submit(write, finish, f"{path.name} was not saved")

    def debrief(self, session: EarlierSession) -> None:
        def make() -> Debrief:
            from agent.watchkeeping.debrief import debrief

            setup, stop, warning = session.run()
            recorded = journal.read_sessions(session.journal_path)[-1]
            return debrief(setup, stop, recorded, warning=warning)

        self._console.drill.show_debrief(make)

    def _submit[Result](
        self, work: Callable[[], Result], done: Callable[[Result], None], failure: str
    ) -> None:
        console = self._console
        console.session.background.submit(
            object(), work, done, lambda error: console.failed(failure, explain(error))
        )
