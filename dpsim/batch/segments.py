"""Simulate one segment of a long run, apart from the others and on any worker.

Weather, noise and events are functions of the seed and the time, and a vessel on DP forgets its
past within minutes. So a segment that starts after a discarded lead-in joins its neighbour.

A vessel that is never put back may be far away for days, and does not forget that. Her segments
start from the state that an `UnbrokenRun` has reached.
"""

import threading
from collections.abc import Callable, Iterator
from typing import Any

from weather_data import spans
from weather_data.clock import DAY

from ..engine.run import Run, settled
from ..log.layout import SEGMENT, Piece, Segment
from ..log.seams import Track, last_minute
from ..scenario.setup import Setup

Starter = Callable[[Setup, int], tuple[Run, Track]]


def pieces(
    setup: Setup, segment: Segment, step: int = DAY, starter: Starter = settled
) -> Iterator[Piece]:
    """Simulate `segment`, `step` ticks at a time, leaving out long gaps in the weather."""
    for start, stop in spans.clip(setup.weather.spans, segment.start, segment.stop):
        run, lead = starter(setup, start)
        for first, last in spans.cut(start, stop, step, segment.start):
            yield Piece(first, run.advance(last - first), lead if first == start else None)


class UnbrokenRun:
    """A `Starter` for one setup. Like a live run, it restarts only after a gap in the weather.

    It keeps its state at each seam, so that the threads of a process simulate the way there once.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._passed: dict[int, tuple[Run, Track]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def __call__(self, setup: Setup, tick: int) -> tuple[Run, Track]:
        since, _ = spans.clip(setup.weather.spans, setup.start, tick + 1)[-1]
        with self._lock:
            if since not in self._passed:
                self._passed[since] = settled(setup, since)
            for start, stop in spans.cut(since, tick, SEGMENT, setup.start):
                if stop not in self._passed:
                    run = self._passed[start][0].copy()
                    for first, last in spans.cut(start, stop, DAY, setup.start):
                        lead = last_minute(run.advance(last - first))
                    self._passed[stop] = run, lead
            run, lead = self._passed[tick]
            return run.copy(), lead
