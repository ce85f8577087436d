"""Simulate one segment of a long run, apart from the others and on any worker.

Weather, noise and events are functions of the seed and the time, and a vessel on DP forgets its
past within minutes. So a segment that starts after a discarded lead-in joins its neighbour.
"""

from collections.abc import Iterator

from weather_data import spans
from weather_data.clock import DAY

from ..engine.run import settled
from ..log.layout import Piece, Segment
from ..scenario.setup import Setup


def pieces(setup: Setup, segment: Segment, step: int = DAY) -> Iterator[Piece]:
    """Simulate `segment`, `step` ticks at a time, leaving out long gaps in the weather."""
    for start, stop in spans.clip(setup.weather.spans, segment.start, segment.stop):
        run, lead = settled(setup, start)
        for first, last in spans.cut(start, stop, step, segment.start):
            yield Piece(first, run.advance(last - first), lead if first == start else None)
