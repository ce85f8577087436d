"""The dialogs of a drill: opening, saving and restarting a scenario, and the debrief."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTextBrowser

from dpsim.scenario import load_scenario
from dpsim.scenario.description import shipped_scenarios
from weather_data.outputs import write_text

from ..drawing.controls import Choice, button, label
from ..drawing.theme import Theme
from ..models.drill import NO_DEBRIEF
from .actions import DialogActions
from .dialogs import Dialog, Output, choose_file

_DEBRIEF = Output("debrief", "debrief", {"html": "Page"})
_PAGE_WIDTH = 1080  # pixels, which hold the page's plot
_PAGE_STYLE = "QTextBrowser { background: white; color: #1f1f1f; font-size: 15px; border: none; }"


class DrillActions:
    """Each public method asks the instructor what it needs to know, and then acts."""

    def __init__(self, actions: DialogActions, theme: Theme) -> None:
        self._actions, self._theme = actions, theme
        self._window, self._console = actions.window, actions.console
        self._console.drill.debriefed.observe(self._show_debrief)

    def choose_scenario(self) -> None:
        def from_file() -> None:
            dialog.accept()
            choose_file(self._window, "Open a scenario", "Scenario (*.toml)", self._open)

        def describe() -> None:
            description.setText(load_scenario(choice.currentText()).description)

        dialog = Dialog(self._window, "Open a scenario", "These come with dpwatch.")
        choice, description = Choice(self._theme, shipped_scenarios()), label(wrap=True)
        choice.setMaxVisibleItems(choice.count())
        choice.currentIndexChanged.connect(describe)
        description.setMinimumHeight(3 * description.fontMetrics().height())
        dialog.column.addWidget(choice)
        dialog.column.addWidget(description)
        describe()
        dialog.offer(
            "Open", lambda: self._open(choice.currentText()), button("From a file...", from_file)
        )

    def _open(self, name_or_path: str | Path) -> None:
        console, failure = self._console, "The scenario could not be opened"
        # A file with a mistake is refused before anyone is asked to give up the present run.
        if console.attempt(failure, partial(load_scenario, name_or_path)):
            begin = partial(console.drill.open, name_or_path)
            self._actions.replace_session("Open", failure, begin)

    def save(self) -> None:
        self._actions.save_as(
            Output("drill", "drill", {"toml": "Scenario"}), self._console.drill.save
        )

    def restart(self) -> None:
        failure = "The drill could not be restarted"
        self._actions.replace_session("Restart", failure, self._console.drill.restart)

    def debrief(self) -> None:
        self._console.attempt(NO_DEBRIEF, self._console.drill.debrief)

    def _show_debrief(self, html: str) -> None:
        def export() -> None:
            self._actions.save_as(_DEBRIEF, save, parent=dialog)

        def save(path: Path) -> None:
            write_text(path, html)
            dialog.tell(f"Saved {path}")

        dialog = Dialog(self._window, "Debrief", "")
        browser = QTextBrowser(openLinks=False)
        browser.setStyleSheet(_PAGE_STYLE)
        browser.setHtml(html)
        dialog.column.addWidget(browser, 1)
        room = self._window.size() * 0.95
        dialog.resize(min(room.width(), _PAGE_WIDTH), room.height())
        dialog.offer("Close", None, button("Export...", export))
