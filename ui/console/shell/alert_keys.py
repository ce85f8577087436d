"""Keep the keys for alerts working while a field or a dialog has the keyboard."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QWidget


class AlertKeys(QObject):
    """Triggers `actions` by their keys, whichever part of `window` or its dialogs has the focus.

    Qt's own shortcuts yield to a field, and do not reach past a dialog. Only the focused widget is
    watched, because a filter on the whole application would slow every event down.
    """

    def __init__(self, window: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(window)
        self._actions = list(actions)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow)

    def _follow(self, _: QWidget | None, focused: QWidget | None) -> None:
        owner: QObject | None = focused
        while owner is not None and owner is not self.parent():
            owner = owner.parent()
        if focused is not None and owner is not None:
            focused.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.text().isalpha() and _takes_words(QApplication.focusWidget()):
            return False
        for action in self._actions:
            if QKeySequence(event.keyCombination()) in action.shortcuts():
                if not event.isAutoRepeat():
                    action.trigger()
                return True
        return False


def _takes_words(widget: QWidget | None) -> bool:
    if isinstance(widget, QLineEdit):
        return not widget.inputMethodHints() & Qt.InputMethodHint.ImhFormattedNumbersOnly
    return widget is not None and isinstance(widget.window(), QFileDialog)
