"""Long runs as fixed segments that can be simulated apart, in any order, on any worker.

Weather, noise and events are functions of the seed and the time, and a vessel on DP forgets its
past within minutes. So a segment that starts after a discarded lead-in joins its neighbour.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from weather_data import spans
from weather_data.clock import DAY

from ..engine.run import LEAD_IN, Run
from ..log.layout import SEGMENT
from ..log.seams import Track, last_minute
from ..log.source import Samples
from ..scenario.setup import Setup
from .parallel import task_runner

Result = TypeVar("Result")


class Segment(NamedTuple):
    """The stretch [start, stop), number `number` of its run."""

    number: int
    start: int
    stop: int


class Piece(NamedTuple):
    """Samples from `tick` on. `lead` is the end of the lead-in, where the vessel was restarted."""

    tick: int
    samples: Samples
    lead: Track | None


def plan(start: int, stop: int, length: int = SEGMENT) -> list[Segment]:
    """The segments of a run from `start` to `stop`."""
    return [Segment(n, *span) for n, span in enumerate(spans.cut(start, stop, length, start))]


def pieces(setup: Setup, segment: Segment, step: int = DAY) -> Iterator[Piece]:
    """Simulate `segment`, `step` ticks at a time, leaving out long gaps in the weather."""
    for start, stop in spans.clip(setup.weather.spans, segment.start, segment.stop):
        run, lead = settled(setup, start)
        for first, last in spans.cut(start, stop, step, segment.start):
            yield Piece(first, run.advance(last - first), lead if first == start else None)


def settled(setup: Setup, tick: int) -> tuple[Run, Track]:
    """A run that stands at `tick` with its lead-in behind it, and how the lead-in ended."""
    run = Run(setup, tick - LEAD_IN)
    return run, last_minute(run.advance(LEAD_IN))


def map_segments(
    work: Callable[[Setup, Segment], Result],
    setup: Setup,
    segments: Sequence[Segment],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> list[Result]:
    """`work(setup, segment)` for each segment, through Dask, in the order of `segments`.

    `work` reduces `pieces(setup, segment)` to something small. See `TaskRunner` for its rules.
    """
    results: dict[int, Any] = {}

    def keep(index: int, result: Result) -> None:
        results[index] = result
        if progress:
            progress(len(results), len(segments))

    with task_runner(workers, scheduler) as run_tasks:
        run_tasks(work, setup, segments, keep)
    return [results[index] for index in range(len(segments))]
