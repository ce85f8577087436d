"""Where a variable has records, where short gaps are bridged, and where long ones are not.

A set of stretches is an array of shape (n, 2): sorted, disjoint [start, stop) pairs of ticks.
"""

import numpy as np

from ..variables import Ticks

MAX_GAP = 6.0  # hours: the longest time between two values that is bridged
_NEIGHBOURS = 48  # intervals among which the usual one is judged; buoys change their rate


def covered(knots: Ticks, limit: float) -> Ticks:
    """The stretches in which no two successive `knots` are more than `limit` ticks apart."""
    if not len(knots):
        return np.empty((0, 2), np.int64)
    long = np.diff(knots) > limit
    return np.column_stack([knots[np.r_[True, long]], knots[np.r_[long, True]]])


def short_gaps(knots: Ticks, limit: float) -> Ticks:
    """The intervals within `limit` that are half as long again as is usual around them."""
    widths = np.diff(knots)
    if not len(widths):
        return np.empty((0, 2), np.int64)
    size = min(_NEIGHBOURS, len(widths))
    blocks = np.pad(widths, (0, -len(widths) % size), "reflect").reshape(-1, size)
    usual = np.sort(blocks)[:, (size - 1) * 3 // 5].repeat(size)[: len(widths)]
    gaps = np.flatnonzero((widths > 1.5 * usual) & (widths <= limit))
    return np.column_stack([knots[gaps] + 1, knots[gaps + 1]])
