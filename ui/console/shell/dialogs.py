"""The dialogs. None of them blocks: the watch goes on behind it, and a callback gets the answer."""

from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from weather_data import InputError

from ..drawing.controls import ErrorLabel, button, column, label, row
from ..models.library import is_log


class Dialog(QDialog):
    """A title, some text and buttons. Add any fields to `column`, then call `offer`."""

    def __init__(self, parent: QWidget, title: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = label(text, wrap=True)
        self.error = ErrorLabel()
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
            self.error.tell(error)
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


class Output(NamedTuple):
    """Something that the user can save."""

    what: str  # as in "Save the run"
    name: str  # the suggested name of its file, without a suffix
    formats: dict[str, str]  # the description of each suffix; the first is the default


def choose_new_file(parent: QWidget, output: Output, action: Callable[[Path], object]) -> None:
    """Ask where to save `output`, and pass the path to `action`. Qt asks before it replaces."""
    what, name, formats = output
    dialog = _file_dialog(parent, f"Save the {what}", action)
    filters = {f"{words} (*.{suffix})": suffix for suffix, words in formats.items()}
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    # Suggest an unused name. A log is a folder, so Qt would enter an existing one, not save.
    folder = Path(dialog.directory().path())
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    dialog.selectFile(next(each for each in names if not any(folder.glob(f"{each}.*"))))
    dialog.open()
