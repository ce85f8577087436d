"""Stretches of time as half-open (start, stop) pairs of ticks.

Spans are sorted and do not overlap, unless a function says otherwise. They are usually a list of
tuples. Long weather records can have millions of gaps, so `union`, `intersect` and `subtract`
return an array of shape (n, 2) instead, which `as_list` turns into tuples.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

Span = tuple[int, int]
SpanArray = NDArray[np.int64]  # shape (n, 2)
Spans = Iterable[Span] | SpanArray


def clip(spans: Iterable[Span], start: int, stop: int) -> list[Span]:
    """The parts of `spans` that lie in [start, stop)."""
    return [(max(a, start), min(b, stop)) for a, b in spans if max(a, start) < min(b, stop)]


def join(spans: Iterable[Span]) -> list[Span]:
    """The union of `spans` as a sorted list. They may be unsorted, and may touch or overlap."""
    return as_list(union(spans))


def split(spans: Iterable[Span], breaks: Sequence[int]) -> list[Span]:
    """The `spans`, cut in two wherever one of the sorted ticks `breaks` falls inside one."""
    return [
        part
        for start, stop in spans
        for part in pairwise([start, *(tick for tick in breaks if start < tick < stop), stop])
    ]


def between(spans: Iterable[Span], start: int, stop: int) -> list[Span]:
    """The parts of [start, stop) that `spans` leave out."""
    return as_list(subtract([(start, max(start, stop))], spans))


def cut(start: int, stop: int, step: int, origin: int) -> list[Span]:
    """Cut [start, stop) into pieces at every multiple of `step` ticks from `origin`."""
    cuts = range(start + step - (start - origin) % step, stop, step)
    return list(pairwise([start, *cuts, stop])) if start < stop else []


def where(mask: NDArray[np.bool_], start: int, step: int = 1) -> list[Span]:
    """The spans in which `mask` is true. Its first entry is at `start`, and each lasts `step`."""
    edges = start + step * np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return as_list(edges.reshape(-1, 2))


def last_true(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each entry of `mask`, the index of the last true one up to it, or 0 if there is none."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), 0))


def length(spans: Spans) -> int:
    """The number of ticks in `spans`."""
    return int(np.diff(_as_array(spans)).sum())


def contains(spans: Spans, ticks: ArrayLike) -> NDArray[np.bool_]:
    """Whether each of `ticks` lies in one of the `spans`."""
    return np.searchsorted(_as_array(spans).ravel(), np.asarray(ticks), side="right") % 2 == 1


def union(*sets: Spans) -> SpanArray:
    """The time that lies in any of the `sets`, whose spans may be unsorted and may overlap."""
    starts, stops = np.sort(np.concatenate([_as_array(spans) for spans in sets]), axis=0).T
    # With starts and stops sorted apart, there is a break wherever a start follows the last stop.
    ends = np.flatnonzero(starts[1:] > stops[:-1])
    return np.column_stack([np.r_[starts[:1], starts[ends + 1]], np.r_[stops[ends], stops[-1:]]])


def intersect(first: Spans, second: Spans) -> SpanArray:
    """The time that lies in both `first` and `second`."""
    return _select(_as_array(first), _as_array(second), in_second=True)


def subtract(first: Spans, second: Spans) -> SpanArray:
    """The time that lies in `first` and not in `second`."""
    return _select(_as_array(first), _as_array(second), in_second=False)


def as_list(spans: SpanArray) -> list[Span]:
    """An array of spans as a list of tuples."""
    return [(start, stop) for start, stop in spans.tolist()]


def _as_array(spans: Spans) -> SpanArray:
    pairs = spans if isinstance(spans, np.ndarray) else list(spans)
    return np.asarray(pairs, np.int64).reshape(-1, 2)


def _select(first: SpanArray, second: SpanArray, in_second: bool) -> SpanArray:
    edges = np.sort(np.concatenate([first, second]), axis=None)
    kept = contains(first, edges) & (contains(second, edges) == in_second)
    return edges[np.diff(kept, prepend=False)].reshape(-1, 2)
