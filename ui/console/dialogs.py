"""Dialogs. None blocks: the watch goes on behind it, and the answer comes by callback."""

from collections.abc import Callable
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QVBoxLayout, QWidget

from weather_data import InputError

from .controls import button, label, row
from .models.library import is_log


class Dialog(QDialog):
    """A title, some content, and buttons. An `InputError` from `confirm` keeps it open."""

    def __init__(self, parent: QWidget, title: str, text: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading, self.text = label(title, "title"), label(text, wrap=True)
        self.error = label(role="error", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        em = parent.fontMetrics().height()
        self.setMinimumWidth(27 * em)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(em, em, em, em)
        self.column.setSpacing(2 * em // 3)
        self.column.addWidget(self.heading)
        self.column.addWidget(self.text)
        self.text.setVisible(bool(text))

    def offer(
        self, verb: str, confirm: Callable[[], object] | None = None, *others: QWidget
    ) -> None:
        """Add the buttons and show the dialog. Without `confirm` there is nothing to cancel."""
        self._confirm = confirm
        self.ok, self.cancel = button(verb, self._try), button("Cancel", self.reject)
        self.column.addWidget(self.error)
        self.column.addLayout(row(*others, 1, self.cancel, self.ok, spacing=8))
        self.error.hide()
        self.cancel.setVisible(confirm is not None)
        self.ok.setDefault(True)
        self.open()

    def _try(self) -> None:
        try:
            if self._confirm:
                self._confirm()
        except InputError as error:
            self.error.setText(str(error))
            self.error.show()
        else:
            self.accept()


def tell(parent: QWidget, title: str, text: str) -> None:
    Dialog(parent, title, text).offer("Close")


def ask(parent: QWidget, title: str, text: str, verb: str, action: Callable[[], object]) -> None:
    Dialog(parent, title, text).offer(verb, action)


def ask_text(
    parent: QWidget,
    title: str,
    prompt: str,
    text: str,
    verb: str,
    action: Callable[[str], object],
    *others: QWidget,
) -> Dialog:
    dialog, field = Dialog(parent, title, prompt), QLineEdit(text)
    dialog.column.addWidget(field)
    dialog.offer(verb, lambda: action(field.text()), *others)
    field.selectAll()
    field.setFocus()
    return dialog


def _file_dialog(parent: QWidget, title: str, action: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # The system's own dialog is white, which would cost the night watch its dark vision.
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
    """`kinds` names each suffix on offer. Qt asks before an existing file is replaced."""
    dialog = _file_dialog(parent, title, action)
    filters = {f"{words} (*.{suffix})": suffix for suffix, words in kinds.items()}
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    # Qt takes the name of an earlier log, which is a folder, for an order to go into it.
    folder = Path(dialog.directory().path())
    names = chain([name], (f"{name}-{number}" for number in count(2)))
    dialog.selectFile(next(each for each in names if not any(folder.glob(f"{each}.*"))))
    dialog.open()
