"""The menus: every command of the console, with its text and its keyboard shortcut."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from types import UnionType
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.units import SpeedUnit
from weather_data import clock

from ..drawing.theme import PALETTES
from ..live.instructor import InstructorDock
from ..live.order_form import CONTROLS
from ..models.console import Console
from ..models.following import Following
from ..models.live import Live
from ..models.replay import Landmark, Replay
from .actions import DialogActions
from .desk import Desk
from .drills import DrillActions
from .help import HelpWindow

_LANDMARK_KEYS = {
    Landmark.EXCURSION: "E",
    Landmark.MISS: "W",
    Landmark.RECALL: "R",
    Landmark.BOOKMARK: "M",
}
_STEPS = {  # name: (text, ticks to move, key)
    "step on": ("Half a second on", 1, "Right"),
    "step back": ("Half a second back", -1, "Left"),
    "minute on": ("A minute on", clock.MINUTE, "Shift+Right"),
    "minute back": ("A minute back", -clock.MINUTE, "Shift+Left"),
}
_PLAYED = Live | Replay  # Not a ship that is followed.
_FULL_SCREEN = Qt.WindowState.WindowFullScreen
_DISCLOSURES = {
    Disclosure.NONE: "Show no advice",
    Disclosure.ADVICE: "Show the advice alone",
    Disclosure.CERTAINTY: "Show advice and certainty",
    Disclosure.EXPLANATION: "Show advice, certainty and explanation",
}


class Command(NamedTuple):
    """One entry of a menu. `name` identifies it in code, and `text` is what the user sees."""

    name: str
    text: str
    keys: str  # shortcuts, separated by "; "
    run: Callable[[], object]
    checked: Callable[[], bool] | None = None
    only: type | UnionType | None = None  # the kind of session that it needs
    repeats: bool = False  # whether holding the key down repeats it


Menu = list[Command | QMenu | None]  # None is a separator line


# fmt: off
def _file(actions: DialogActions, recent: QMenu) -> Menu:
    return [
        Command("open", "Open a log...", "Ctrl+O", actions.choose_log),
        recent,
        None,
        Command("save log", "Save the run as a log...", "Ctrl+S", actions.save_log, only=Live),
        Command("save scenario", "Save the run as a scenario...", "Ctrl+Shift+S",
                actions.save_scenario, only=Live),
        Command("export", "Export the selection...", "Ctrl+E", actions.export, only=Replay),
        None,
        Command("open journal", "Open a journal...", "", actions.choose_journal, only=Replay),
        Command("save journal", "Save the journal...", "Ctrl+J", actions.save_journal),
        Command("earlier", "Earlier sessions...", "", actions.console.recovery.find),
        None,
        Command("quit", "Quit", "Ctrl+Q", actions.window.close),
    ]


def _watch(console: Console, actions: DialogActions) -> Menu:
    def leave_or_return() -> None:
        (console.come_back if console.keeper.absence else console.ask_to_leave)()

    return [
        Command("leave", "Leave the desk, or come back", "L", leave_or_return),
        Command("acknowledge", "Acknowledge", "A; F12", console.acknowledge),
        Command("silence", "Silence for 30 seconds", "S; Shift+F12", console.silence),
        Command("dismiss", "Close the briefing", "Esc", console.close_briefing),
        None,
        Command("setpoint", "Set the ship's setpoint...", "F2", actions.set_setpoint,
                only=Following),
        Command("limits", "Operating limits...", "Ctrl+L", actions.edit_limits),
        Command("test sound", "Test the recall tone", "", actions.test_sound),
    ]


def _orders(console: Console) -> Menu:
    return [
        *(Command(f"order {each.title.lower()}", f"{each.purpose}...", each.key,
                  partial(console.orders.propose, each.proposal), only=Live) for each in CONTROLS),
        None,
        Command("follow prompt", "Order what would help...", "F8",
                console.assistance.follow_prompt, only=Live),
    ]


def _go(console: Console, actions: DialogActions) -> Menu:
    def step(ticks: int) -> None:
        actions.replay.play(False)
        actions.replay.seek(actions.replay.tick + ticks)

    def find(landmark: Landmark, forwards: bool) -> None:
        console.journal.act(f"find {landmark}")
        actions.replay.find(landmark, forwards)

    return [
        Command("play", "Play or pause", "Space",
                lambda: console.session.play(not console.session.playing), only=_PLAYED),
        Command("faster", "Faster", "Up", lambda: console.session.change_speed(1), only=_PLAYED),
        Command("slower", "Slower", "Down", lambda: console.session.change_speed(-1), only=_PLAYED),
        None,
        *(Command(name, text, key, partial(step, ticks), only=Replay, repeats=True)
          for name, (text, ticks, key) in _STEPS.items()),
        Command("go to", "Go to a time...", "G; Ctrl+G", actions.go_to, only=Replay),
        Command("go back", "Back to before the jump", "Backspace; Alt+Left",
                lambda: actions.replay.go_back(), only=Replay),
        None,
        *(Command(f"{way} {landmark}", f"{way.capitalize()} {landmark}", shift + key,
                  partial(find, landmark, forwards), only=Replay)
          for landmark, key in _LANDMARK_KEYS.items()
          for way, forwards, shift in (("next", True, ""), ("previous", False, "Shift+"))),
        None,
        Command("bookmark", "Bookmark this moment...", "B", actions.bookmark, only=Replay),
        Command("select from", "Select from here", "I", lambda: actions.replay.select_from_here(),
                only=Replay),
        Command("select to", "Select up to here", "Shift+I",
                lambda: actions.replay.select_to_here(), only=Replay),
    ]


def _view(console: Console, actions: DialogActions, desk: Desk,
          reset_layout: Callable[[], None]) -> Menu:
    window, preferences = actions.window, console.preferences

    def choice(setting: str, value: object, text: str, key: str) -> Command:
        return Command(str(value), text, key, lambda: console.prefer(**{setting: value}),
                       lambda: getattr(preferences, setting) == value)

    def zoom(factor: float) -> None:
        actions.replay.view.zoom(factor, actions.replay.tick)
        actions.replay.view.follow(actions.replay.tick)

    return [
        *(choice("palette", name, name.capitalize(), f"{number}")
          for number, name in enumerate(PALETTES, start=1)),
        None,
        choice("speeds", SpeedUnit.KNOTS, "Knots", "K"),
        choice("speeds", SpeedUnit.METRES_PER_SECOND, "Metres a second", "Shift+K"),
        None,
        Command("head up", "Head up", "H", lambda: console.prefer(head_up=not preferences.head_up),
                lambda: preferences.head_up),
        Command("plot", "Position or capability", "C", desk.slots["plot"].next_tab),
        Command("failure", "Why, or after a failure", "D", desk.slots["why"].next_tab),
        None,
        Command("review", "Review", "V", lambda: console.show_review(not console.reviewing),
                lambda: console.reviewing, Replay),
        Command("zoom in", "Zoom in", "+; =", partial(zoom, 0.25), only=Replay, repeats=True),
        Command("zoom out", "Zoom out", "-", partial(zoom, 4), only=Replay, repeats=True),
        Command("whole log", "Show the whole log", "0", partial(zoom, 1e12), only=Replay),
        Command("outcome", "Show the outcome", "O",
                lambda: console.show_outcome(not console.outcome_shown),
                lambda: console.outcome_shown, Replay),
        None,
        Command("full screen", "Full screen", "F11",
                lambda: window.setWindowState(window.windowState() ^ _FULL_SCREEN),
                window.isFullScreen),
        Command("reset layout", "Reset the layout", "", reset_layout),
    ]


def _drill(drills: DrillActions, dock: InstructorDock) -> Menu:
    return [
        Command("instructor", "Instructor's panel", "F9", lambda: dock.setVisible(dock.isHidden()),
                dock.isVisible, Live),
        Command("other screen", "Move it to the other screen", "Shift+F9", dock.to_other_screen,
                only=Live),
        None,
        Command("open scenario", "Open a scenario...", "", drills.choose_scenario),
        Command("save drill", "Save the drill as a scenario...", "", drills.save, only=Live),
        Command("restart", "Restart the drill", "Ctrl+R", drills.restart, only=Live),
        None,
        Command("debrief", "Debrief...", "Ctrl+D", drills.debrief, only=_PLAYED),
    ]


def _study(console: Console) -> Menu:
    def level(each: Disclosure, text: str) -> Command:
        return Command(f"show {each.name.lower()}", text, "", lambda: console.disclose(each),
                       lambda: console.keeper.disclosure is each)

    return [
        Command("truth", "Show the truth", "T", lambda: console.show_truth(not console.truth),
                lambda: console.truth),
        None,
        *(level(each, text) for each, text in _DISCLOSURES.items()),
        None,
        Command("blind", "Hide the log's name, events and future", "",
                lambda: console.set_blind(not console.blind), lambda: console.blind),
    ]
# fmt: on


class Menus:
    """Fills the menu `bar`, and keeps each entry's tick and enabled state up to date.

    `actions` holds Qt's action for each command, by the command's name.
    """

    def __init__(
        self,
        bar: QMenuBar,
        actions: DialogActions,
        desk: Desk,
        instructor: InstructorDock,
        reset_layout: Callable[[], None],
    ) -> None:
        self.window, self.console = window, console = actions.window, actions.console
        self._theme = desk.theme
        self.actions: dict[str, QAction] = {}
        self._commands: list[Command] = []
        self.recent = QMenu("Recent logs", window)
        self.recent.aboutToShow.connect(lambda: self._list_recent(actions.open_log))
        self.contents: dict[str, Menu] = {
            "&File": _file(actions, self.recent),
            "&Watch": _watch(console, actions),
            "&Orders": _orders(console),
            "&Go": _go(console, actions),
            "&View": _view(console, actions, desk, reset_layout),
            "&Drill": _drill(DrillActions(actions, desk.theme), instructor),
            "&Study": _study(console),
            "&Help": [Command("help", "Keys and meanings", "F1", lambda: self.help.bring_up())],
        }
        for title, commands in self.contents.items():
            menu = QMenu(title, window)
            bar.addMenu(menu)
            for command in commands:
                if command is None:
                    menu.addSeparator()
                elif isinstance(command, QMenu):
                    menu.addMenu(command)
                else:
                    menu.addAction(self._action(command))
        self._refresh()
        console.changed.observe(self._refresh)

    @cached_property
    def help(self) -> HelpWindow:
        keys = {
            title.replace("&", ""): [self.actions[c.name] for c in menu if isinstance(c, Command)]
            for title, menu in self.contents.items()
        }
        return HelpWindow(self.window, self.console, self._theme, keys)

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self.window)
        action.setShortcuts(QKeySequence.listFromString(command.keys))
        action.setCheckable(command.checked is not None)
        action.setAutoRepeat(command.repeats)
        action.triggered.connect(lambda: self._run(command))
        self._commands.append(command)
        self.actions[command.name] = action
        return action

    def _run(self, command: Command) -> None:
        command.run()
        self.console.poll()

    def _refresh(self) -> None:
        session = self.console.session
        for command in self._commands:
            if command.only:
                self.actions[command.name].setEnabled(isinstance(session, command.only))
            if command.checked:
                self.actions[command.name].setChecked(command.checked())

    def _list_recent(self, open_log: Callable[[Path], None]) -> None:
        self.recent.clear()
        names = self.console.preferences.recent
        for name in names:
            # Qt would take a single & as the mark of a shortcut letter.
            self.recent.addAction(name.replace("&", "&&"), partial(open_log, Path(name)))
        if not names:
            self.recent.addAction("None yet").setEnabled(False)
