"""What all panels share."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from PySide6.QtGui import QWheelEvent

from agent.watchkeeping.readings import Readings

from ..models.console import Console
from .canvas import CENTRE, Box, Canvas, Pen
from .theme import Theme

Item = TypeVar("Item")


class Picture(Canvas):
    """A canvas that shows the console's state."""

    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__(theme)
        self.console = console
        self._drawn: object = None
        console.changed.observe(self.refresh)

    def subject(self) -> object:
        """What the picture depends on; it is redrawn only when this changes."""
        return self.console.revision

    def refresh(self) -> None:
        subject = self.subject(), self.console.settings_revision
        if subject != self._drawn:
            self._drawn = subject
            self.update()


class Listing(Picture):
    """A picture with rows that the mouse wheel scrolls."""

    ROW = 24
    first = 0  # the first row in view

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.first += -1 if event.angleDelta().y() > 0 else 1
        self.update()

    def rows(self, pen: Pen, box: Box, items: Sequence[Item]) -> Iterator[tuple[Box, Item]]:
        """Each of `items` that is in view within `box`, and its place."""
        left, top, width, height = box
        room = max(1, int(height / self.ROW))
        self.first = max(0, min(self.first, len(items) - room))
        if len(items) > room:
            step = room * self.ROW / len(items)
            thumb = (left + width + 6, top + self.first * step, 4, max(6, room * step))
            pen.box(thumb, pen.colours.frame, radius=2)
        for row, item in enumerate(items[self.first : self.first + room]):
            yield (left, top + row * self.ROW, width, self.ROW), item


class Instrument(Picture):
    """A picture of the readings. Without fresh ones it says so, and shows no old values."""

    def subject(self) -> object:
        return self.console.readings

    def draw(self, pen: Pen, width: float, height: float) -> None:
        readings = self.console.readings
        if readings is None:
            pen.text((0, 0, width, height), "No data", 14, pen.colours.muted, CENTRE)
        else:
            self.show_readings(pen, width, height, readings)

    def show_readings(self, pen: Pen, width: float, height: float, readings: Readings) -> None:
        raise NotImplementedError
