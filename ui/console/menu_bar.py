"""Turn the commands into menus and keys, and keep their ticks and states true."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from .commands import Command, menus

if TYPE_CHECKING:
    from .window import Window


class Menus:
    def __init__(self, window: "Window", bar: QMenuBar) -> None:
        self.window = window
        self.actions: dict[str, QAction] = {}
        self._commands: list[Command] = []
        self.recent = QMenu("Recent logs", window)
        self.recent.aboutToShow.connect(self._list_recent)
        for title, commands in menus(window).items():
            menu = QMenu(title, window)
            bar.addMenu(menu)
            for command in commands:
                if command is None:
                    menu.addSeparator()
                    continue
                menu.addAction(self._action(command))
                if command.name == "open":
                    menu.addMenu(self.recent)
        self._refresh()
        window.console.changed.observe(self._refresh)

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self.window)
        action.setShortcuts(QKeySequence.listFromString(command.keys))
        action.setCheckable(command.checked is not None)
        action.setAutoRepeat(command.name.startswith(("step", "minute", "zoom")))
        action.triggered.connect(lambda: self._run(command))
        self._commands.append(command)
        self.actions[command.name] = action
        return action

    def _run(self, command: Command) -> None:
        command.run()
        self.window.console.pulse()

    def _refresh(self) -> None:
        session = self.window.console.session
        for command in self._commands:
            if command.only:
                self.actions[command.name].setEnabled(isinstance(session, command.only))
            if command.checked:
                self.actions[command.name].setChecked(command.checked())

    def _list_recent(self) -> None:
        self.recent.clear()
        names = self.window.console.preferences.recent
        for name in names:
            # A single & would be taken for a key's mark.
            opening = partial(self.window.errands.open_log, Path(name))
            self.recent.addAction(name.replace("&", "&&"), opening)
        if not names:
            self.recent.addAction("None yet").setEnabled(False)
