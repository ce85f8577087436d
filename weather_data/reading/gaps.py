"""Find the gaps in one variable's records. `knots` are the rising ticks at which it has values."""

import numpy as np

from ..spans import SpanArray
from ..variables import Ticks

MAX_GAP = 6.0  # hours: the longest time between two values that is bridged
_NEIGHBOURS = 48  # the usual interval is judged among this many, since buoys change their rate


def covered(knots: Ticks, limit: float) -> SpanArray:
    """The spans in which no two successive `knots` are more than `limit` ticks apart."""
    if not len(knots):
        return np.empty((0, 2), np.int64)
    long = np.diff(knots) > limit
    return np.column_stack([knots[np.r_[True, long]], knots[np.r_[long, True]]])


def short_gaps(knots: Ticks, limit: float) -> SpanArray:
    """The gaps that are bridged: over 1.5 times the usual interval, and at most `limit` ticks."""
    widths = np.diff(knots)
    if not len(widths):
        return np.empty((0, 2), np.int64)
    size = min(_NEIGHBOURS, len(widths))
    blocks = np.pad(widths, (0, -len(widths) % size), "reflect").reshape(-1, size)
    usual = np.sort(blocks)[:, (size - 1) * 3 // 5].repeat(size)[: len(widths)]
    gaps = np.flatnonzero((widths > 1.5 * usual) & (widths <= limit))
    return np.column_stack([knots[gaps] + 1, knots[gaps + 1]])
