"""The dialogs. None of them blocks: the watch goes on behind it, and a callback gets the answer."""

from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QGridLayout, QLineEdit, QWidget

from agent.bridge.limits import QUANTITIES, Limit, OperatingLimits, Priority
from dpsim.settings import validate
from weather_data import InputError

from ..drawing.controls import button, column, label, row
from ..models.console import Console
from ..models.library import is_log


class Dialog(QDialog):
    """A title, some text and buttons. Add any fields to `column`, then call `offer`."""

    def __init__(self, parent: QWidget, title: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = label(text, wrap=True)
        self.error = label(role="error", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        em = parent.fontMetrics().height()
        self.setMinimumWidth(27 * em)
        heading, margins = label(title, "title"), (em, em, em, em)
        self.column = column(heading, self.text, spacing=2 * em // 3, margins=margins)
        self.setLayout(self.column)
        self.text.setVisible(bool(text))

    def offer(
        self, verb: str, confirm: Callable[[], object] | None = None, *others: QWidget
    ) -> None:
        """Add the buttons and show the dialog.

        The button labelled `verb` calls `confirm`. If that raises an `InputError`, the dialog shows
        it and stays open. Without `confirm` there is no Cancel. `others` are further buttons.
        """
        self._confirm = confirm
        self.ok, self.cancel = button(verb, self._try), button("Cancel", self.reject)
        self.column.addWidget(self.error)
        self.column.addLayout(row(*others, 1, self.cancel, self.ok, spacing=8))
        self.error.hide()
        self.cancel.setVisible(confirm is not None)
        self.ok.setDefault(True)
        self.open()

    def tell(self, text: str) -> None:
        """Show `text` in place of the dialog's own."""
        self.text.setText(text)
        self.text.show()

    def _try(self) -> None:
        try:
            if self._confirm:
                self._confirm()
        except InputError as error:
            self.error.setText(str(error))
            self.error.show()
        else:
            self.accept()


class TextDialog(Dialog):
    """A dialog with a `field` for one line of text, which starts as `text`."""

    def __init__(self, parent: QWidget, title: str, prompt: str, text: str) -> None:
        super().__init__(parent, title, prompt)
        self.field = QLineEdit(text)
        self.column.addWidget(self.field)
        self.field.selectAll()
        self.field.setFocus()


def _file_dialog(parent: QWidget, title: str, action: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # The system's own dialog is white, which would spoil night vision.
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog)
    dialog.setViewMode(QFileDialog.ViewMode.List)
    folder = Path(dialog.directory().path())  # where the last dialog was left
    dialog.setDirectory(str(folder.parent if is_log(folder) else folder))
    dialog.resize(parent.size() * 0.55)
    dialog.fileSelected.connect(lambda name: action(Path(name)))
    return dialog


def choose_folder(parent: QWidget, title: str, action: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, action)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(parent: QWidget, title: str, kinds: str, action: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, action)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilter(kinds)
    dialog.open()


def choose_new_file(
    parent: QWidget, title: str, name: str, kinds: dict[str, str], action: Callable[[Path], object]
) -> None:
    """Ask where to save a file, suggesting `name`, and pass the path to `action`.

    `kinds` maps each suffix on offer to its description. Qt asks before a file is replaced.
    """
    dialog = _file_dialog(parent, title, action)
    filters = {f"{words} (*.{suffix})": suffix for suffix, words in kinds.items()}
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    # Suggest an unused name. A log is a folder, so Qt would enter an existing one, not save.
    folder = Path(dialog.directory().path())
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    dialog.selectFile(next(each for each in names if not any(folder.glob(f"{each}.*"))))
    dialog.open()


class LimitsDialog(Dialog):
    """The form for the vessel's operating limits, with speeds in the operator's unit."""

    def __init__(self, parent: QWidget, console: Console) -> None:
        vessel = console.session.vessel.name
        text = (
            f"For {vessel}. An empty field raises no alert. The warning limit on position is the "
            "watch circle, which the rings and the advice follow."
        )
        super().__init__(parent, "Operating limits", text)
        self.console = console
        self.fields: dict[tuple[str, str], QLineEdit] = {}
        self._exact: dict[tuple[str, str], float | None] = {}
        grid = QGridLayout()
        for place, (name, (title, unit)) in enumerate(QUANTITIES.items(), start=1):
            _, shown_unit = console.preferences.speeds.shown(1, unit)
            grid.addWidget(label(f"{title}, {shown_unit}"), place, 0)
            for priority in Priority:
                self.fields[name, priority.name.lower()] = field = QLineEdit()
                field.setAlignment(Qt.AlignmentFlag.AlignRight)
                field.setInputMethodHints(Qt.InputMethodHint.ImhFormattedNumbersOnly)
                field.setAccessibleName(f"{title} {priority.name.lower()}")
                grid.addWidget(field, place, priority)
        for priority in Priority:
            heading = label(f"{priority.name.capitalize()} over", "heading")
            grid.addWidget(heading, 0, priority, Qt.AlignmentFlag.AlignRight)
        self.column.addLayout(grid)
        self._fill(console.keeper.limits)
        defaults = OperatingLimits.at_circle(console.session.circle)
        self.offer("Apply", self._apply, button("Defaults", lambda: self._fill(defaults)))

    def _factor(self, name: str) -> float:
        return self.console.preferences.speeds.shown(1.0, QUANTITIES[name].unit)[0]

    def _rounded(self, name: str, value: float) -> float:
        return float(f"{value * self._factor(name):.3g}")

    def _fill(self, limits: OperatingLimits) -> None:
        for (name, level), field in self.fields.items():
            value = self._exact[name, level] = getattr(getattr(limits, name), level)
            field.setText("" if value is None else f"{self._rounded(name, value):g}")

    def _value(self, name: str, level: str) -> float | None:
        text, exact = self.fields[name, level].text().strip(), self._exact[name, level]
        if not text:
            return None
        try:
            typed = float(text.replace(",", "."))
        except ValueError:
            raise InputError(f"{QUANTITIES[name].title}: '{text}' is not a number.") from None
        # The field shows a rounded value. If it was not edited, keep the exact one.
        untouched = exact is not None and typed == self._rounded(name, exact)
        return exact if untouched else typed / self._factor(name)

    def _apply(self) -> None:
        limits = {}
        for name, (title, _) in QUANTITIES.items():
            values = {level: self._value(name, level) for level in Limit.model_fields}
            limits[name] = validate(values, Limit, title)
        self.console.set_limits(OperatingLimits(**limits))
