"""Find each query's nearest cases, in compiled code.

The squared differences are added in a fixed order, so a query gets the same result alone as in any
batch. A matrix product would round differently for each batch. If two cases are equally near, the
later one comes first.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit

from icm._space import FARTHEST, Metric, Space, distances
from icm.cases import Cases

_INFINITY_BITS = 0x7F800000  # These are the bits of infinity in float32.
_LAST_INDEX = 0x7FFFFFFF
_DISTANCES_PER_CHUNK = 2**19
_SURPLUS = 8  # The bisection stops once it has at most this many cases more than were asked for.


class Neighbours(NamedTuple):
    """The indices and squared distances of the nearest cases, nearest first.

    Both have shape (queries, n). If there are fewer than n cases, the rest of a row has index 0
    and an infinite distance.
    """

    indices: np.ndarray
    distance: np.ndarray


@njit(cache=True, nogil=True)
def add_squares(queries: np.ndarray, cases: np.ndarray, table: np.ndarray) -> None:
    """Add the squared distance from each query to each case to `table`.

    The shapes are (queries, axes), (axes, cases) and (queries, cases), all in float32. The loop
    takes two queries and four axes at a time, so that it loads each number less often.
    """
    axes, spare = len(cases), np.zeros(table.shape[1], np.float32)
    for i in range(0, len(queries), 2):
        paired = i + 1 < len(queries)
        p, q = queries[i], queries[i + paired]
        to_p, to_q = table[i], table[i + 1] if paired else spare
        for k in range(0, axes - 3, 4):
            a, b, c, d = cases[k], cases[k + 1], cases[k + 2], cases[k + 3]
            at_p, at_q = (p[k], p[k + 1], p[k + 2], p[k + 3]), (q[k], q[k + 1], q[k + 2], q[k + 3])
            for j in range(len(to_p)):
                case = a[j], b[j], c[j], d[j]
                to_p[j] += _square(case, at_p)
                to_q[j] += _square(case, at_q)
        for k in range(axes - axes % 4, axes):
            a, p_k, q_k = cases[k], p[k], q[k]
            for j in range(len(to_p)):
                to_p[j] += (a[j] - p_k) ** 2
                to_q[j] += (a[j] - q_k) ** 2


@njit(cache=True, nogil=True)
def _square(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return ((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) + ((a[2] - b[2]) ** 2 + (a[3] - b[3]) ** 2)


def nearest(table: np.ndarray, n: int) -> Neighbours:
    """Return the `n` smallest finite entries in each row of a float32 `table` of distances."""
    shape = len(table), n
    found = Neighbours(np.zeros(shape, np.intp), np.full(shape, np.inf, np.float32))
    _select(table.view(np.int32), found.indices, found.distance.view(np.int32))
    return found


@njit(cache=True, nogil=True)
def _select(table: np.ndarray, indices: np.ndarray, distance: np.ndarray) -> None:
    """Fill `indices` and `distance` with the smallest entries in each row of `table`, in order.

    The distances are viewed as integers, because floats of 0 or more sort as their bits do. Ranks
    are found by counting, which needs no branches and is therefore faster than a heap.
    """
    n, keys = indices.shape[1], np.empty(table.shape[1] + 1, np.int64)
    for q in range(len(table)):
        bits = table[q]
        limit, kept = _distance_limit(bits, n), 0
        for j in range(len(bits)):
            # Sorting by this key orders by distance, and puts the later of two tied cases first.
            keys[np.uint64(kept)] = (np.int64(bits[j]) << 32) | (_LAST_INDEX - j)
            kept += bits[j] <= limit
        if kept > n + _SURPLUS:  # Many cases tie at the limit, so keep only the last n of them.
            end, ties, kept = kept, np.sum(bits == limit), 0
            for i in range(end):
                tied = keys[i] >> 32 == limit
                keys[kept] = keys[i]
                kept += not tied or ties <= n
                ties -= tied
        for i in range(kept):
            key, rank = keys[i], 0
            for j in range(kept):
                rank += keys[j] < key
            if rank < n:
                indices[q, rank], distance[q, rank] = _LAST_INDEX - (key & _LAST_INDEX), key >> 32


@njit(cache=True, nogil=True)
def _distance_limit(bits: np.ndarray, n: int) -> int:
    """Find by bisection a finite limit that `n` of `bits`, or a few more, do not exceed."""
    low, high = -1, _INFINITY_BITS - 1
    while high - low > 1:
        middle, count = np.int32((low + high) // 2), np.int32(0)
        for j in range(len(bits)):
            count = np.int32(count + (bits[j] <= middle))
        if count < n:
            low = int(middle)
        else:
            high = int(middle)
            if count <= n + _SURPLUS:
                break
    return high


class Index:
    """Cases whose coordinates have been computed once, to measure many queries against."""

    def __init__(self, space: Space, cases: Cases, metric: Metric | None) -> None:
        self.space, self.cases, self._metric = space, cases, metric
        self._axes = np.ascontiguousarray(space.points(cases.X, cases.scores).T)

    def squared_distances(
        self, X: np.ndarray, scores: np.ndarray, span: slice = slice(None)
    ) -> np.ndarray:
        """Return the squared distances to the cases in `span`, as float32 (queries, cases)."""
        axes = np.ascontiguousarray(self._axes[:, span])
        table = np.zeros((len(X), axes.shape[1]), np.float32)
        if self._metric is not None and table.size:
            measured = distances(self._metric, X, self.cases.X[span]) * self.space.metric_stretch
            table[:] = np.square(np.minimum(measured, FARTHEST))
        add_squares(self.space.points(X, scores), axes, table)
        return table


def chunks(n_queries: int, n_cases: int) -> Iterator[slice]:
    """Split the queries into slices whose tables of distances fit in the processor's cache."""
    size = min(_DISTANCES_PER_CHUNK // max(n_cases, 1) + 1, 1024)
    return (slice(first, min(first + size, n_queries)) for first in range(0, n_queries, size))
