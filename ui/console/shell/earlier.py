"""The list of earlier sessions, from which one can be saved, debriefed or deleted."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QListWidget

from agent.watchkeeping.autosave import EarlierSession
from weather_data import InputError

from ..drawing.controls import button
from .actions import JOURNAL, RUN, DialogActions
from .dialogs import Dialog

_KEPT = "Each session is kept as it goes. The oldest are dropped in time, so save what you need."
_INTERRUPTED = "A session ended before it was saved. It has been kept, and can be saved now."


class EarlierSessions:
    """Shows the list whenever the console's `recovery` has found the sessions."""

    def __init__(self, actions: DialogActions) -> None:
        self._actions = actions
        self._dialog: EarlierDialog | None = None
        actions.console.recovery.found.observe(self._show)
        actions.console.recovery.told.observe(self._tell)

    def _show(self, sessions: list[EarlierSession]) -> None:
        self._dialog = EarlierDialog(self._actions, sessions)
        self._dialog.finished.connect(self._forget)

    def _forget(self) -> None:
        self._dialog = None

    def _tell(self, message: str) -> None:
        self._actions.console.show_notice(message.partition("\n")[0])
        if self._dialog:
            self._dialog.tell(message)
            self._dialog.refresh()


class EarlierDialog(Dialog):
    def __init__(self, actions: DialogActions, sessions: list[EarlierSession]) -> None:
        offered = [each for each in sessions if each.to_offer]
        super().__init__(actions.window, "Earlier sessions", _INTERRUPTED if offered else _KEPT)
        self._actions, self._console, self._sessions = actions, actions.console, sessions
        self.list = QListWidget()
        self.list.setMinimumWidth(36 * self.fontMetrics().height())
        self.list.setWordWrap(True)
        self.list.addItems([""] * len(sessions))
        self.list.setCurrentRow(sessions.index(offered[0]) if offered else 0)
        self.list.currentRowChanged.connect(self._enable)
        self.column.addWidget(self.list, 1)
        self.save = button("Save...", self._save)
        self.debrief = button("Debrief", lambda: self._console.recovery.debrief(self._chosen))
        self.delete = button("Delete...", self._confirm_deletion)
        self.refresh()
        self.offer("Close", None, self.save, self.debrief, self.delete)
        for each in offered:
            with suppress(OSError, InputError):  # It is then offered once more.
                each.mark(offer=False)

    @property
    def _chosen(self) -> EarlierSession:
        return self._sessions[self.list.currentRow()]

    def refresh(self) -> None:
        for row, each in enumerate(self._sessions):
            state = ", not saved" * each.unsaved
            self.list.item(row).setText(f"{each.began:%Y-%m-%d %H:%M} UTC    {each.summary}{state}")
        self._enable()

    def _enable(self) -> None:
        chosen = 0 <= self.list.currentRow() < len(self._sessions)
        self.save.setEnabled(chosen)
        self.delete.setEnabled(chosen)
        self.debrief.setEnabled(chosen and self._chosen.has_run)

    def _save(self) -> None:
        write = partial(self._console.recovery.save, self._chosen)
        self._actions.save_as(RUN if self._chosen.has_run else JOURNAL, write, parent=self)

    def _confirm_deletion(self) -> None:
        row = self.list.currentRow()

        def delete() -> None:
            if self._console.attempt("The session was not deleted", self._sessions[row].delete):
                self.list.takeItem(row)
                del self._sessions[row]
                self._enable()

        Dialog(self, "Delete this session?", self.list.item(row).text()).offer("Delete", delete)
