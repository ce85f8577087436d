"""What the timeline and the review's plots share: the view of time, its shading, and the mouse."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QWheelEvent

from weather_data import spans
from weather_data.spans import Span

from ..drawing.pen import CENTRE, Box, Pen, faded
from ..drawing.pictures import Picture
from ..models.replay import Replay
from . import lanes, marks

GUTTER = 54  # the width for the lanes' names
AXIS = 18  # the height of the time axis
MOUSE_TOLERANCE = 4  # design pixels by which a click may miss, or move before it is a drag
_NOTCH = 120  # one step of a mouse wheel, in Qt's units
_ZOOM_A_NOTCH = 1.6


class TimePicture(Picture):
    """A picture of the time in a replay's view. A subclass's `draw` sets `replay` and `_width`.

    A click goes to that time, dragging pans and the wheel zooms. Dragging the cursor or the axis
    scrubs, and dragging with Shift or the right button selects.
    """

    replay: Replay
    _width = 1.0  # the width of the lanes, in design pixels
    _drag: Callable[[QPointF], None] | None = None
    _pressed = QPointF()
    _moved = False

    @property
    def _pixels(self) -> float:
        """The device's pixels in one design pixel."""
        return self.zoom * self.devicePixelRatio()

    def place(self, tick: float) -> float:
        """Return the x of `tick` in design pixels, kept to just beyond the edges of the view."""
        view = self.replay.view
        return GUTTER + self._width * min(max((tick - view.start) / view.width, -0.01), 1.01)

    def tick_at(self, point: QPointF) -> float:
        """Return the tick under `point`, which is in screen pixels."""
        view = self.replay.view
        return view.start + (point.x() / self.zoom - GUTTER) / self._width * view.width

    def _axis(self, pen: Pen, body: Box) -> None:
        view, colours = self.replay.view, pen.colours
        for tick, text in lanes.time_labels(view.start, view.stop, int(self._width / 85)).items():
            x = self.place(tick)
            pen.box((x - 0.5, AXIS - 3, 1, body[3] + 3), colours.divider)
            if x < GUTTER + self._width - 24:
                pen.label((x, AXIS / 2 - 1), text, 11, colours.neutral)

    def _shade(self, pen: Pen, body: Box, trained: list[Span]) -> None:
        """Shade `trained` time, time off station, gaps and the selection; cover the outcome."""
        replay, colours = self.replay, pen.colours
        view, log, (_, top, _, height) = replay.view, replay.log, body
        start, stop = int(view.start), int(view.stop) + 1
        trained = spans.clip(trained, start, stop)
        gaps = spans.between(log.spans, start, min(stop, log.stop))
        # A stretch under a pixel wide is left to its peak.
        pixel = view.width / view.columns
        put_back = [(a, b) for a, b in spans.clip(log.put_back, start, stop) if b - a >= pixel]
        covered = [] if self.console.outcome_shown else [self.console.covered]
        stretches = [
            (trained, "the model was trained on this time", faded(colours.muted, 0.22)),
            (put_back, "off station", faded(colours.alarm, 0.18)),
            (gaps, "no data", QColor(colours.panel)),
            ([replay.selection] if replay.selection else [], "", faded(colours.accent, 0.25)),
        ]
        for row, (found, words, ink) in enumerate(stretches):  # Each has a row for its words.
            for first, last in spans.as_list(spans.subtract(found, covered)):
                left, wide = self.place(first), max(1.0, self.place(last) - self.place(first))
                pen.box((left, top, wide, height), ink)
                if words and pen.width(words, 11) + 16 < wide:
                    self._tag(pen, left + wide / 2, top + 1 + 17 * row, words)
        if not self.console.outcome_shown:
            left, right = map(self.place, self.console.covered)
            marks.cover(pen, (left, top, right - left, height))
            if right - left > 100:
                self._tag(pen, (left + right) / 2, top + height / 2 - 8, "outcome hidden")

    def _tag(self, pen: Pen, middle: float, top: float, words: str) -> None:
        wide = pen.width(words, 11) + 10
        box = (middle - wide / 2, top, wide, 15)
        pen.box(box, faded(pen.colours.panel, 0.85), radius=3)
        pen.text(box, words, 11, pen.colours.neutral, CENTRE)

    def _cursor(self, pen: Pen, body: Box) -> None:
        replay, colours = self.replay, pen.colours
        x = self.place(replay.tick if replay.seeking else replay.frame.tick)
        pen.box((x - 1, AXIS - 2, 2, body[3] + 2), colours.text)
        pen.polygon([(x - 5, AXIS - 7), (x + 5, AXIS - 7), (x, AXIS)], colours.text, colours.panel)

    def wheelEvent(self, event: QWheelEvent) -> None:
        view, notches = self.replay.view, event.angleDelta() / _NOTCH
        factor = _ZOOM_A_NOTCH ** (-event.angleDelta().y() / _NOTCH)
        view.zoom(factor, self.tick_at(event.position()))
        view.show(view.start - 0.1 * view.width * notches.x(), view.width)
        self.console.poll()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        replay, point = self.replay, event.position()
        view, anchor = replay.view, self.tick_at(point)
        self._pressed, self._moved = point, False
        on_cursor = abs(point.x() / self.zoom - self.place(replay.tick)) <= MOUSE_TOLERANCE
        if self._selects(event):
            self._drag = lambda to: replay.select(round(anchor), round(self.tick_at(to)))
        elif on_cursor or point.y() / self.zoom < AXIS:
            self._drag = lambda to: replay.seek(self._within_view(to))
        else:
            self._drag = lambda to: view.show(view.start + anchor - self.tick_at(to), view.width)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            return
        distance = (event.position() - self._pressed).manhattanLength()
        self._moved |= distance > MOUSE_TOLERANCE * self.zoom
        if self._moved:
            self._drag(event.position())
            self.console.poll()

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
