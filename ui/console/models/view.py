"""The stretch of a log that the timeline and the review's plots show."""

import math

from weather_data.clock import SECOND

NARROWEST_TICKS = 5 * SECOND  # ten samples across the screen


class View:
    """The part of a log that the timeline shows, from the tick `start` to the tick `stop`."""

    def __init__(self, first: int, last: int) -> None:
        self.whole = (first, last)
        self.start, self.stop = float(first), float(last)
        self.columns = 1000  # the timeline's width in screen pixels

    @property
    def width(self) -> float:
        return self.stop - self.start

    @property
    def bins(self) -> tuple[int, int, int]:
        """The start, the stop and the number of bins of an envelope for this view."""
        # With fewer bins than columns, every bin has a column, so that every peak is drawn.
        return math.floor(self.start), math.ceil(self.stop), max(1, self.columns - 2)

    def show(self, start: float, width: float) -> None:
        """Show `width` ticks from `start`, moved or narrowed as needed to stay within the log."""
        first, last = self.whole
        width = self._allowed(width)
        self.start = min(max(start, first), last - width)
        self.stop = self.start + width

    def zoom(self, factor: float, about: float) -> None:
        """Multiply the width by `factor`, keeping the tick `about` at its place on the screen."""
        width = self._allowed(self.width * factor)
        self.show(about - (about - self.start) * width / self.width, width)

    def follow(self, tick: float, widest: float = float("inf")) -> None:
        """Bring `tick` into view, and narrow the view to `widest` ticks, if either is needed."""
        if self.width > widest or not self.start <= tick < self.stop:
            width = min(self.width, widest)
            self.show(tick - width / 3, width)

    def _allowed(self, width: float) -> float:
        return min(max(width, NARROWEST_TICKS), self.whole[1] - self.whole[0])
