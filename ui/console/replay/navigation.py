"""Working the timeline with the mouse."""

import html
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from agent.watchkeeping.disclosure import Disclosure
from weather_data import clock

from .timeline import AXIS, TimelinePicture

_NOTCH = 120  # of a mouse wheel, in Qt's units
_ZOOM_A_NOTCH = 1.6
_SLACK = 4  # design pixels within which the mouse is on something, or has not moved
_MOST_TIPS = 8


class Timeline(TimelinePicture):
    """Click to go, drag to pan, wheel to zoom; drag the cursor to scrub, and Shift to select."""

    _drag: Callable[[QPointF], None] | None = None
    _pressed = QPointF()
    _moved = False

    def wheelEvent(self, event: QWheelEvent) -> None:
        view, notches = self.replay.view, event.angleDelta() / _NOTCH
        view.zoom(
            _ZOOM_A_NOTCH ** (-event.angleDelta().y() / _NOTCH), self.tick_at(event.position())
        )
        view.show(view.start - 0.1 * view.width * notches.x(), view.width)
        self.console.pulse()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        replay, point = self.replay, event.position()
        view, anchor = replay.view, self.tick_at(point)
        self._pressed, self._moved = point, False
        on_cursor = abs(point.x() / self.zoom - self.place(replay.tick)) <= _SLACK
        if self._selects(event):
            self._drag = lambda to: replay.select(round(anchor), round(self.tick_at(to)))
        elif on_cursor or point.y() / self.zoom < AXIS:
            self._drag = lambda to: replay.seek(self._within_view(to))
        else:
            self._drag = lambda to: view.show(view.start + anchor - self.tick_at(to), view.width)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            return
        self._moved |= (event.position() - self._pressed).manhattanLength() > _SLACK * self.zoom
        if self._moved:
            self._drag(event.position())
            self.console.pulse()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag and not self._moved:
            if self._selects(event):
                self.replay.select(0, 0)
            else:
                self.replay.seek(self._within_view(event.position()))
        self._drag = None

    def _selects(self, event: QMouseEvent) -> bool:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        return bool(shifted) or event.button() == Qt.MouseButton.RightButton

    def _within_view(self, point: QPointF) -> int:
        view = self.replay.view
        return int(min(max(self.tick_at(point), view.start + 0.999), view.stop - 0.001))

    def tip(self, point: QPointF) -> str:
        """The time under the mouse, and the events, bookmarks and actions there, as HTML."""
        replay, slack = self.replay, QPointF(_SLACK * self.zoom, 0)
        first, last = self.tick_at(point - slack), self.tick_at(point + slack)
        lines = [f"{clock.to_text(int(self.tick_at(point)))} UTC"]
        if int(first) in range(*self.console.covered):
            return lines[0]
        if replay.review and self.console.keeper.disclosure > Disclosure.NONE:
            shares = replay.review.shares(np.array([0, 1]) + self.tick_at(point))
            lines += [f"Advice: {verdict.text}" for verdict, share in shares.items() if share > 0.5]
        events = (e for e in replay.events if e.start <= last and first < e.stop)
        lines += [event.title for event in events]
        lines += [note for tick, note in replay.bookmarks.notes.items() if first <= tick <= last]
        lines += [f"{a.text} {a.response_text}" for a in replay.actions if first <= a.tick <= last]
        escaped = "<br>".join(html.escape(line) for line in lines[:_MOST_TIPS])
        return f'<p style="white-space: pre">{escaped}</p>'

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), self.tip(QPointF(event.pos())), self)
            return True
        return super().event(event)
