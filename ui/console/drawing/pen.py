"""A thin layer over Qt's painter, with which every instrument is drawn."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)

from .theme import Palette, font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
MIN_TEXT_SCALE = 0.75  # text shrinks to this share of its size before it is cut short
_WRAPPED = int(Qt.AlignmentFlag.AlignTop) | int(Qt.TextFlag.TextWordWrap)

Colour = str | QColor | None
Box = tuple[float, float, float, float]  # left, top, width, height
Point = tuple[float, float]


class Dashed(str):
    """A line colour that makes the line dashed, as in `Dashed(colours.muted)`."""


@cache
def _typeface(size: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    chosen = font(size, bold)
    return chosen, QFontMetricsF(chosen)


def faded(colour: str, opacity: float) -> QColor:
    """Return `colour` with an `opacity` from 0 (invisible) to 1 (solid)."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def polar(radius: float, bearing: float) -> Point:
    """Return the point `radius` from the origin, at `bearing` degrees clockwise from up."""
    angle = math.radians(bearing)
    return radius * math.sin(angle), -radius * math.cos(angle)


class Pen:
    """Draws shapes and plain text, in design pixels with y pointing down.

    A shape has a `fill` and a `line` colour, and None leaves that part out. Text is fitted to its
    box. `written` collects all text, and `cut_short` the text that did not fit.
    """

    def __init__(self, painter: QPainter, colours: Palette) -> None:
        self.painter, self.colours = painter, colours
        self.written: list[str] = []
        self.cut_short: list[str] = []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    @contextmanager
    def at(self, x: float, y: float, turn: float = 0.0, zoom: float = 1.0) -> Iterator[None]:
        """Draw about (x, y) within the block, turned `turn` degrees clockwise and zoomed."""
        self.painter.save()
        self.painter.translate(x, y)
        self.painter.rotate(turn)
        self.painter.scale(zoom, zoom)
        try:
            yield
        finally:
            self.painter.restore()

    def _ink(self, fill: Colour, line: Colour, width: float) -> None:
        self.painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))
        if line is None:
            self.painter.setPen(Qt.PenStyle.NoPen)
            return
        style = Qt.PenStyle.DashLine if isinstance(line, Dashed) else Qt.PenStyle.SolidLine
        pen = QPen(QColor(line), width, style)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        self.painter.setPen(pen)

    def box(self, box: Box, fill: Colour, line: Colour = None, radius: float = 0) -> None:
        self._ink(fill, line, 1)
        self.painter.drawRoundedRect(QRectF(*box).normalized(), radius, radius)

    def hatch(self, box: Box) -> None:
        brush = QBrush(QColor(self.colours.frame), Qt.BrushStyle.BDiagPattern)
        self.painter.fillRect(QRectF(*box), brush)

    def circle(
        self, centre: Point, radius: float, fill: Colour, line: Colour = None, width: float = 1
    ) -> None:
        self._ink(fill, line, width)
        self.painter.drawEllipse(QPointF(*centre), radius, radius)

    def line(self, start: Point, end: Point, colour: Colour, width: float = 1) -> None:
        self._ink(None, colour, width)
        self.painter.drawLine(QPointF(*start), QPointF(*end))

    def polygon(
        self, points: Iterable[Point], fill: Colour, line: Colour = None, width: float = 1
    ) -> None:
        self._ink(fill, line, width)
        self.painter.drawPolygon(QPolygonF([QPointF(*point) for point in points]))

    def curve(self, points: Iterable[Point], colour: Colour, width: float = 0) -> None:
        """Draw a line through `points`. Width 0 means one screen pixel, which is far faster."""
        self._ink(None, colour, width)
        self.painter.drawPolyline(QPolygonF([QPointF(*point) for point in points]))

    def path(self, path: QPainterPath, fill: Colour, line: Colour = None, width: float = 1) -> None:
        self._ink(fill, line, width)
        self.painter.drawPath(path)

    def width(self, text: str, size: int = 12, bold: bool = False) -> float:
        """Return the width of `text` on one line."""
        return _typeface(size, bold)[1].horizontalAdvance(text)

    def height(self, text: str, width: float, size: int) -> float:
        """Return the height of `text` when it is wrapped to `width`."""
        metrics = _typeface(size, False)[1]
        return metrics.boundingRect(QRectF(0, 0, width, 10_000), _WRAPPED, text).height()

    def text(
        self,
        box: Box,
        text: str,
        size: int = 12,
        colour: Colour = None,
        align: Qt.AlignmentFlag = LEFT,
        bold: bool = False,
    ) -> float:
        """Write one line in `box`, shrunk or shortened to fit, and return its width."""
        self.written.append(text)
        room, wanted = box[2], self.width(text, size, bold)
        if wanted > room:
            size = max(int(size * room / wanted), int(size * MIN_TEXT_SCALE))
            if self.width(text, size, bold) > room + 1:
                self.cut_short.append(text)
                text = _typeface(size, bold)[1].elidedText(text, Qt.TextElideMode.ElideRight, room)
            wanted = self.width(text, size, bold)
        self._write(box, int(align) | int(Qt.TextFlag.TextDontClip), text, size, colour, bold)
        return wanted

    def label(
        self, centre: Point, text: str, size: int = 12, colour: Colour = None, bold: bool = False
    ) -> None:
        """Write one line centred on a point."""
        self.text((centre[0] - 200, centre[1] - 20, 400, 40), text, size, colour, CENTRE, bold)

    def placeholder(self, width: float, height: float, text: str) -> None:
        """Write `text` in the middle of a panel that has nothing else to show."""
        self.text((0, 0, width, height), text, 14, self.colours.muted, CENTRE)

    def paragraph(
        self, box: Box, text: str, size: int = 14, colour: Colour = None, centred: bool = False
    ) -> float:
        """Write wrapped lines from the top of `box`, and return their height."""
        self.written.append(text)
        flags = _WRAPPED | (int(Qt.AlignmentFlag.AlignHCenter) if centred else 0)
        for fitted in range(size, int(size * MIN_TEXT_SCALE) - 1, -1):
            height = self.height(text, box[2], fitted)
            if height <= box[3] + 1:
                break
        else:
            self.cut_short.append(text)
        self._write(box, flags, text, fitted, colour, False)
        return min(height, box[3])

    def _write(self, box: Box, flags: int, text: str, size: int, ink: Colour, bold: bool) -> None:
        self.painter.setFont(_typeface(size, bold)[0])
        self.painter.setPen(QColor(ink or self.colours.text))
        self.painter.drawText(QRectF(*box), flags, text)
