"""The part of a log that the timeline shows."""

from weather_data.clock import SECOND

NARROWEST = 5 * SECOND  # ten samples across the screen


class View:
    def __init__(self, first: int, last: int) -> None:
        self.whole = (first, last)
        self.start, self.stop = float(first), float(last)
        self.columns = 1000  # of pixels

    @property
    def width(self) -> float:
        return self.stop - self.start

    def show(self, start: float, width: float) -> None:
        """Show `width` ticks from `start`, or the nearest to that which lies within the log."""
        first, last = self.whole
        width = self._allowed(width)
        self.start = min(max(start, first), last - width)
        self.stop = self.start + width

    def zoom(self, factor: float, about: float) -> None:
        """Widen by `factor`, keeping the tick `about` where it is on the screen."""
        width = self._allowed(self.width * factor)
        self.show(about - (about - self.start) * width / self.width, width)

    def follow(self, tick: float, widest: float = float("inf")) -> None:
        """Bring `tick` into a view of at most `widest`, moving only if it must."""
        if self.width > widest or not self.start <= tick < self.stop:
            width = min(self.width, widest)
            self.show(tick - width / 3, width)

    def _allowed(self, width: float) -> float:
        return min(max(width, NARROWEST), self.whole[1] - self.whole[0])
