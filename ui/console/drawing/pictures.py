"""The base classes of the widgets that draw the console's state with a `Pen`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from agent.watchkeeping.orders import Proposal
from agent.watchkeeping.readings import Readings

from ..models.console import Console
from .pen import CENTRE, Box, Pen
from .theme import Theme

NO_VESSEL = "No data: there is no vessel file for her"


class Picture(QWidget):
    """A widget that is drawn by its `draw` method, and again whenever `depends_on` changes.

    `min_size` is the least width and height that `draw` is given, in design pixels. In a smaller
    widget the whole picture is scaled down.
    """

    min_size: tuple[int, int] = (200, 100)

    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.console, self.theme = console, theme
        self._drawn: object = None
        self.written: list[str] = []  # all the text last drawn, for screen readers
        self.cut_short: list[str] = []
        self._targets: list[tuple[QRectF, Callable[[], object]]] = []
        self._backdrop: tuple[object, QPixmap, list[str]] | None = None
        self.pointer = QPointF()  # where the mouse was last, in design pixels
        self.zoom = 1.0  # screen pixels per design pixel
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        console.changed.observe(self.refresh)

    def depends_on(self) -> object:
        """Return the state that the picture shows. It is redrawn only when this value changes."""
        return self.console.revision

    def refresh(self) -> None:
        state = self.depends_on(), self.console.settings_revision
        if state != self._drawn:
            self._drawn = state
            self.update()

    def draw(self, pen: Pen, width: float, height: float) -> None:
        """Draw the picture in an area of `width` by `height` design pixels."""
        raise NotImplementedError

    def draw_backdrop(self, pen: Pen, state: object, draw: Callable[[Pen], None]) -> None:
        """Lay down what `draw` draws, which is drawn anew only when `state` changes.

        Call this first in `draw`, for large shapes that seldom change.
        """
        ratio = self.devicePixelRatioF()
        key = state, self.size(), self.zoom, ratio, pen.colours
        if self._backdrop is None or self._backdrop[0] != key:
            image = QPixmap(self.size() * ratio)
            image.setDevicePixelRatio(ratio)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as painter:
                painter.scale(self.zoom, self.zoom)
                draw(own := Pen(painter, pen.colours))
            self._backdrop = key, image, own.written
        _, image, written = self._backdrop
        pen.painter.save()
        pen.painter.scale(1 / self.zoom, 1 / self.zoom)
        pen.painter.drawPixmap(0, 0, image)
        pen.painter.restore()
        pen.written += written

    def on_click(self, box: Box, action: Callable[[], object]) -> None:
        """Make a click in `box` call `action`. Call this from `draw`."""
        self._targets.append((QRectF(*box), action))

    def draw_button(self, pen: Pen, box: Box, text: str, action: Callable[[], object]) -> None:
        pen.box(box, pen.colours.face, pen.colours.frame, 4)
        pen.text(box, text, 12, None, CENTRE)
        self.on_click(box, action)

    def on_click_propose(self, box: Box, make: Callable[[Readings], Proposal]) -> None:
        """Make a click in `box` propose an order, if the operator can give one."""
        if self.console.orders.available:
            self.on_click(box, partial(self.console.orders.propose, make))

    def targets(self) -> list[QPointF]:
        """Return the middle of each clickable part, in screen pixels."""
        return [box.center() * self.zoom for box, _ in self._targets]

    def minimumSizeHint(self) -> QSize:
        return QSize(*self.min_size) * 0.6

    def paintEvent(self, event: QPaintEvent) -> None:
        wide, high = self.width() / self.min_size[0], self.height() / self.min_size[1]
        self.zoom, self._targets = min(self.theme.scale, wide, high), []
        with QPainter(self) as painter:
            painter.scale(self.zoom, self.zoom)
            pen = Pen(painter, self.theme.colours)
            self.draw(pen, self.width() / self.zoom, self.height() / self.zoom)
        self.written, self.cut_short = pen.written, pen.cut_short
        self.setAccessibleDescription(" ".join(pen.written))

    def _target(self, event: QMouseEvent) -> Callable[[], object] | None:
        point = self.pointer = event.position() / self.zoom
        return next((action for box, action in self._targets if box.contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if self._target(event) else shapes.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (action := self._target(event)):
            action()


class Listing(Picture):
    """A picture with rows that the mouse wheel scrolls."""

    ROW = 24
    ROWS_A_NOTCH = 1
    first = 0  # the first row in view
    _track: tuple[QRectF, int] = QRectF(), 0  # the scroll bar's, and the rows that it spans
    _scrolling = False

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.first += self.ROWS_A_NOTCH * (-1 if event.angleDelta().y() > 0 else 1)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._scrolling = self._track[0].contains(event.position() / self.zoom)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._scrolling:
            super().mouseMoveEvent(event)
            return
        track, count = self._track
        share = (event.position().y() / self.zoom - track.top()) / track.height()
        self.first = round(share * count - track.height() / self.ROW / 2)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._scrolling:
            super().mouseReleaseEvent(event)
        self._scrolling = False

    def rows[Item](self, pen: Pen, box: Box, items: Sequence[Item]) -> Iterator[tuple[Box, Item]]:
        """Yield the box and the item of each row that is in view, and draw the scroll bar."""
        left, top, width, height = box
        room = max(1, int(height / self.ROW))
        self.first = max(0, min(self.first, len(items) - room))
        self._track = QRectF(left + width, top, 14, room * self.ROW), len(items)
        if len(items) > room:
            long = max(12, room * room * self.ROW / len(items))
            down = (room * self.ROW - long) * self.first / (len(items) - room)
            thumb = (left + width + 6, top + down, 4, long)
            pen.box(thumb, pen.colours.frame, radius=2)
        for row, item in enumerate(items[self.first : self.first + room]):
            yield (left, top + row * self.ROW, width, self.ROW), item


class Instrument(Picture):
    """A picture of the sensors' readings. Without fresh ones it says "No data"."""

    needs: ClassVar[tuple[str, ...]] = ()  # the series without which there is nothing to draw
    needs_vessel = False  # whether it draws her hull and thrusters, which may be stand-ins

    def depends_on(self) -> object:
        return self.console.readings

    def draw(self, pen: Pen, width: float, height: float) -> None:
        readings = self.console.readings
        if self.needs_vessel and self.console.session.vessel.unknown:
            pen.placeholder(width, height, NO_VESSEL)
        elif readings is None or readings.lacks(*self.needs):
            pen.placeholder(width, height, "No data")
        else:
            self.show_readings(pen, width, height, readings)

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        """Draw `readings` in an area of `width` by `height` design pixels."""
        raise NotImplementedError
