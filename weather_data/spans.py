"""Stretches of time as sorted lists of half-open (start, stop) pairs of ticks."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]


def clip(spans: Iterable[Span], start: int, stop: int) -> list[Span]:
    """The parts of `spans` that lie in [start, stop)."""
    return [(max(a, start), min(b, stop)) for a, b in spans if max(a, start) < min(b, stop)]


def join(spans: Iterable[Span]) -> list[Span]:
    """The union of `spans`, in order: those that touch or overlap are made one."""
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
        else:
            joined.append((start, stop))
    return joined


def split(spans: Iterable[Span], breaks: Sequence[int]) -> list[Span]:
    """`spans`, parted at each of the sorted `breaks`."""
    return [
        part
        for start, stop in spans
        for part in pairwise([start, *(tick for tick in breaks if start < tick < stop), stop])
    ]


def between(spans: Iterable[Span], start: int, stop: int) -> list[Span]:
    """The parts of [start, stop) that `spans` leave out."""
    edges = [start, *(edge for span in clip(spans, start, stop) for edge in span), stop]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def cut(start: int, stop: int, step: int, origin: int) -> list[Span]:
    """[start, stop) in pieces, cut wherever a whole number of `step`s from `origin` falls."""
    cuts = range(start + step - (start - origin) % step, stop, step)
    return list(pairwise([start, *cuts, stop])) if start < stop else []


def where(mask: NDArray[np.bool_], start: int, step: int = 1) -> list[Span]:
    """The stretches in which `mask` holds; its entries are `step` apart from `start`."""
    edges = start + step * np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [(a, b) for a, b in edges.reshape(-1, 2).tolist()]


def length(spans: Iterable[Span]) -> int:
    """The number of ticks in `spans`."""
    return sum(stop - start for start, stop in spans)
