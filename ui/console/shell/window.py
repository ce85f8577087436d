"""The console's window. It puts the parts together, and polls the console on a timer."""

from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from weather_data import InputError

from ..drawing.controls import column, splitter
from ..drawing.theme import Theme
from ..live.instructor import InstructorDock
from ..models.console import Console
from ..models.live import Live
from ..models.session import explain
from .actions import DialogActions
from .alert_keys import AlertKeys
from .away import AwayView
from .bars import TopBar, Transport
from .desk import Desk
from .dialogs import Dialog
from .earlier import EarlierSessions
from .menus import Menus
from .review import ReviewView
from .sound import Sounder

POLL_INTERVAL_MS = 10
_TIMELINE_HEIGHT = 152  # design pixels, with its buttons
_INSTRUCTOR_WIDTH = 250


class Window(QMainWindow):
    others: ClassVar[list[Window]] = []  # second windows, kept from the garbage collector

    def __init__(self, console: Console, settings: Path | None = None) -> None:
        """Show `console`. The layout and preferences are saved to the file `settings`, if given."""
        super().__init__()
        self.console, self.settings, self.theme = console, settings, Theme()
        theme = self.theme
        theme.fit(self, console.preferences.palette, 1366, 768)
        self.sounder = Sounder(self)
        self.dialog_actions = DialogActions(self, console, self.sounder)
        self.top_bar = TopBar(console, theme, self.dialog_actions.test_sound)
        self.desk, self.away = Desk(console, theme), AwayView(console, theme)
        self.review = ReviewView(console, theme)
        self.instructor = InstructorDock(console, theme, self)
        self.menus = Menus(
            self.top_bar.menus, self.dialog_actions, self.desk, self.instructor, self.reset_layout
        )
        self.transport = Transport(console, theme, self.menus.actions)
        AlertKeys(self, [self.menus.actions[name] for name in ("acknowledge", "silence")])
        EarlierSessions(self.dialog_actions)
        self._assemble()
        self._may_close = False

        console.changed.observe(self._refresh)
        console.session_replaced.observe(self._fit_session)
        console.failed.observe(lambda title, text: Dialog(self, title, text).offer("Close"))
        console.journal_doubted.observe(self.dialog_actions.confirm_journal)
        console.leave_asked.observe(self.dialog_actions.leave)
        console.other_log_asked.observe(self._open_beside)
        self._restore_layout()
        self._fit_session()
        self.timer = QTimer(self, interval=POLL_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(console.poll)
        self.timer.start()

    def _assemble(self) -> None:
        self.views = QStackedWidget()
        self.views.addWidget(self.desk)
        self.views.addWidget(self.away)
        self.views.addWidget(self.review)
        self.split = splitter(Qt.Orientation.Vertical, self.views, self.transport)
        self.body = QWidget()
        self.body.setObjectName("desk")
        self.body.setLayout(column(self.split, margins=(4, 4, 4, 4)))
        self.body.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click here leaves a field
        self.setMenuWidget(self.top_bar)
        self.setCentralWidget(self.body)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.instructor)
        self.instructor.hide()
        self.instructor.take_commands(self.menus.actions)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.body.setFocus()
        self.setMinimumSize(1120, 600)
        self.resize(1366, 768)

    def _fit_session(self) -> None:
        if not isinstance(self.console.session, Live):
            self.instructor.hide()
        self._fit_scale()

    def _fit_scale(self) -> None:
        """Set the sizes that a style sheet cannot set."""
        self.instructor.setMinimumWidth(self.theme.px(_INSTRUCTOR_WIDTH))
        self.top_bar.banner.updateGeometry()

    def _refresh(self) -> None:
        console = self.console
        if self.theme.fit(self, console.preferences.palette, self.width(), self.height()):
            self._fit_scale()
        self.setWindowTitle(f"dpwatch - {console.title}".replace("[*]", "[*][*]"))
        self.instructor.keep_clear_of(self.top_bar)
        at_desk = self.review if console.reviewing else self.desk
        view = self.away if console.keeper.absence else at_desk
        if view is not self.views.currentWidget():
            self.views.setCurrentWidget(view)
            self.body.setFocus()
        if console.keeper.recall and not self.isActiveWindow():
            QApplication.alert(self)  # it may be minimised, or behind other work
        self.sounder.sound(console.tone or self.sounder.test_tone)
        console.keeper.audible = not self.sounder.trouble
        if console.unsaved_preferences:
            self._save_preferences()

    def _open_beside(self, log: Path, tick: int) -> None:
        """Replay another log in a second window, so that this watch goes on."""
        console = self.console

        def open_window() -> None:
            replay = console.library.replay(log, tick)
            preferences = console.preferences.model_copy(deep=True)
            other = Window(Console(console.library, preferences, replay, console.recovery.root))
            other.sounder.switched_on = self.sounder.switched_on
            self.others.append(other)
            other.show()

        console.attempt("The case's log could not be opened", open_window)

    def reset_layout(self) -> None:
        self.desk.reset()
        self.review.reset()
        self.split.setSizes([100 * (720 - _TIMELINE_HEIGHT), 100 * _TIMELINE_HEIGHT])
        self.instructor.setFloating(False)

    def _splitters(self) -> dict[str, QSplitter]:
        # A live run has no timeline, so it shares out its height differently.
        mode = type(self.console.session).__name__.lower()
        splitters = [self.split, *self.desk.splitters, self.review.split]
        return {f"{mode} {index}": each for index, each in enumerate(splitters)}

    def _restore_layout(self) -> None:
        self.reset_layout()
        states = {
            name: QByteArray.fromBase64(state.encode())
            for name, state in self.console.preferences.layout.items()
        }
        for name, each in self._splitters().items():
            each.restoreState(states.get(name, QByteArray()))
        self.restoreState(states.get("docks", QByteArray()))
        self.placed = self.restoreGeometry(states.get("window", QByteArray()))

    def _save_preferences(self) -> None:
        self.console.unsaved_preferences = False
        if self.settings is None:
            return
        try:
            self.console.preferences.save(self.settings)
        except (OSError, InputError) as error:
            self.console.show_notice(f"The settings were not saved. {explain(error)}")

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.console.loss and not self._may_close:
            event.ignore()
            self.dialog_actions.confirm_loss("Quit", self.end)
            return
        if not self.timer.isActive():
            return
        self.timer.stop()
        self.sounder.close()
        states = {name: each.saveState() for name, each in self._splitters().items()}
        states |= {"window": self.saveGeometry(), "docks": self.saveState()}
        for name, state in states.items():
            self.console.preferences.layout[name] = state.toBase64().toStdString()
        self._save_preferences()
        self.console.close()
        with suppress(ValueError):
            self.others.remove(self)

    def end(self) -> None:
        """Close the window without asking about unsaved work."""
        self._may_close = True
        self.close()
