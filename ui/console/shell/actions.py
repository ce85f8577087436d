"""The menu actions that need a dialog: leaving the desk, opening, saving and bookmarking."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from agent.watchkeeping.disclosure import Disclosure
from weather_data import InputError, clock

from ..drawing.controls import button
from ..models.console import Console
from ..models.following import Following
from ..models.library import is_log
from ..models.live import Live
from ..models.replay import Replay
from .dialogs import Dialog, Output, TextDialog, choose_file, choose_folder, choose_new_file
from .limits import LimitsDialog
from .sound import Sounder

RUN = Output("run", "exercise", {"zarr": "Log"})
JOURNAL = Output("journal", "journal", {"csv": "Journal"})
_KEPT = " The session stays under File > Earlier sessions for a time."


class DialogActions:
    """Each public method asks the user what it needs to know, and then acts on the console."""

    def __init__(self, window: QWidget, console: Console, sounder: Sounder) -> None:
        self.window, self.console, self.sounder = window, console, sounder
        self._after_saving: Callable[[], object] | None = None
        console.changed.observe(self._go_on_when_saved)

    @property
    def replay(self) -> Replay:
        assert isinstance(self.console.session, Replay)
        return self.console.session

    def leave(self) -> None:
        """Leave the desk. Ask first if there is no sound, or the advice is not "may leave"."""
        keeper, warnings = self.console.keeper, []
        if trouble := self.sounder.trouble:
            warnings.append(f"{trouble} A recall will be shown, but you will not hear it.")
        if keeper.disclosure > Disclosure.NONE and not keeper.shown.may_leave:
            warnings.append(f"The card says \u201c{keeper.shown.verdict.text}\u201d.")
        if caveat := self.console.session.caveat:
            warnings.append(caveat)
        if not warnings:
            self.console.leave()
            return
        seen = keeper.shown.verdict

        def confirm() -> None:
            # If the advice changed while the dialog was open, the operator must be asked again.
            if keeper.shown.verdict is seen or keeper.shown.may_leave:
                self.console.leave()
            else:
                self.leave()

        Dialog(self.window, "Leave the desk?", "\n\n".join(warnings)).offer("Leave anyway", confirm)

    def test_sound(self) -> None:
        if trouble := self.sounder.trouble:
            Dialog(self.window, "No sound", trouble).offer("Close")
        self.sounder.start_test()

    def edit_limits(self) -> None:
        LimitsDialog(self.window, self.console)

    def confirm_loss(self, verb: str, action: Callable[[], object]) -> None:
        """Call `action`, but first offer to save any work that it would lose. `verb` names it."""
        console = self.console
        if not console.loss:
            action()
            return
        kept = _KEPT if console.autosave.folder else ""
        dialog = Dialog(self.window, "End this session?", console.loss + kept)

        def discard() -> None:
            dialog.accept()
            with console.autosave.without_offer():
                action()

        if console.session.writing or isinstance(console.session, Following):
            dialog.offer(f"{verb} anyway", discard)
            return
        save = self.save_log if isinstance(console.session, Live) else self.save_journal
        dialog.offer("Save...", lambda: save(action), button(f"{verb} without saving", discard))
        dialog.ok.setFocus()  # or Space, the key for pausing, would discard the run

    def replace_session(self, verb: str, failure: str, replace: Callable[[], object]) -> None:
        """Call `replace` as `confirm_loss` does, and report a bad input under `failure`."""
        self.confirm_loss(verb, partial(self.console.attempt, failure, replace))

    def _go_on_when_saved(self) -> None:
        if self._after_saving and not self.console.session.writing:
            action, self._after_saving = self._after_saving, None
            if not self.console.loss:  # A save that failed has said so, and the session stays.
                QTimer.singleShot(0, self.window, action)

    def confirm_journal(self, doubt: str, show: Callable[[], None]) -> None:
        Dialog(self.window, "Open this journal?", doubt).offer("Open anyway", show)

    def open_log(self, path: Path) -> None:
        failure = "The log could not be opened"
        self.replace_session("Open", failure, partial(self.console.open_log, path))

    def choose_log(self) -> None:
        choose_folder(self.window, "Open a log (a folder)", self.open_log)

    def choose_journal(self) -> None:
        choose_file(self.window, "Open a journal", "Journal (*.csv)", self.replay.open_journal)

    def save_as(
        self,
        output: Output,
        write: Callable[[Path], object],
        then: Callable[[], object] | None = None,
        parent: QWidget | None = None,
    ) -> None:
        """Ask for a file and `write` it. Once all is saved, `then` ends the session, if given."""

        def write_outside_logs(path: Path) -> None:
            if log := next(filter(is_log, path.resolve().parents), None):
                raise InputError(f"{log} is a log. Choose a folder outside it.")
            write(path)

        def attempt(path: Path) -> None:
            if then:
                self.console.session.play(False)  # or there would be more to save at once
            self.console.poll()
            failure = f"The {output.what} could not be saved"
            if self.console.attempt(failure, lambda: write_outside_logs(path)):
                self._after_saving = then

        choose_new_file(parent or self.window, output, attempt)

    def save_log(self, then: Callable[[], object] | None = None) -> None:
        write = partial(self.console.live.save_log, kept=self.console.journal)
        self.save_as(RUN, write, then)

    def save_scenario(self) -> None:
        self.save_as(
            Output("scenario", "exercise", {"toml": "Scenario"}), self.console.live.save_scenario
        )

    def save_journal(self, then: Callable[[], object] | None = None) -> None:
        self.save_as(JOURNAL, self.console.journal.keep_at, then)

    def export(self) -> None:
        replay = self.replay
        span = replay.to_export  # taken now, as the view may move on behind the dialog
        what = "selection" if replay.selection else "time in view"
        what += f" from {clock.to_text(span[0])} to {clock.to_text(span[1])} UTC"
        kinds = {"csv": "Text table", "parquet": "Parquet", "nc": "NetCDF", "nmea": "NMEA 0183"}
        advised = self.console.keeper.disclosure >= Disclosure.CERTAINTY
        self.save_as(Output(what, "selection", kinds), partial(replay.export, *span, advised))

    def set_setpoint(self) -> None:
        prompt = (
            "Where midships is meant to be. Write here, or a latitude and a longitude such as "
            "63 26.304 N 10 24.539 E. It stays until you set it again, and is not sent to the ship."
        )
        dialog = TextDialog(self.window, "Set the setpoint", prompt, "here")
        dialog.offer("Set", lambda: self.console.set_setpoint(dialog.field.text()))

    def go_to(self) -> None:
        replay = self.replay
        first, last = (clock.to_text(tick)[:16] for tick in replay.view.whole)
        prompt = f"The log runs from {first} to {last} UTC."
        dialog = TextDialog(self.window, "Go to a time", prompt, clock.to_text(replay.tick))
        dialog.offer("Go", lambda: replay.go_to(dialog.field.text()))

    def bookmark(self) -> None:
        replay = self.replay
        tick, notes = replay.tick, replay.bookmarks.notes

        def keep(note: str | None) -> None:
            self.console.attempt(
                "The bookmark was not saved", lambda: replay.bookmarks.set(tick, note)
            )

        def forget() -> None:
            dialog.reject()
            keep(None)

        remove = [button("Remove", forget)] if tick in notes else []
        prompt = f"A note for {clock.to_text(tick)} UTC"
        dialog = TextDialog(self.window, "Bookmark", prompt, notes.get(tick, ""))
        dialog.offer("Save", lambda: keep(dialog.field.text()), *remove)
