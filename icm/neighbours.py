"""The compiled search for each query's nearest cases.

Each query is worked alone, from plain differences, so its result does not depend on the batch it
came in, as the rounding of a matrix product would. Ties go to the later case.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

_INFINITE = 0x7F800000  # the bits of float32 infinity; non-negative floats sort as their bits do
_LAST = 0x7FFFFFFF


class Neighbours(NamedTuple):
    """Nearest first. Where cases run out the index is 0 and the distance infinite."""

    index: np.ndarray  # (queries, n)
    distance: np.ndarray  # (queries, n), squared
    gap: np.ndarray  # (queries,) squared distance to the nearest case on the features alone


class Scope(NamedTuple):
    """Which cases each query sees: the first `shared`, and its own window of the rest."""

    shared: int
    first: np.ndarray  # (queries,) counted from `shared`
    stop: np.ndarray
    query_groups: np.ndarray  # a query sees no case of its own group; empty for no groups
    case_groups: np.ndarray

    @classmethod
    def all(cls, queries: int, cases: int) -> "Scope":
        no_window, no_groups = np.zeros(queries, np.int64), np.zeros(0, np.int64)
        return cls(cases, no_window, no_window, no_groups, no_groups)

    def rows(self, rows: slice) -> "Scope":
        return self._replace(
            first=self.first[rows], stop=self.stop[rows], query_groups=self.query_groups[rows]
        )


def nearest(
    queries: np.ndarray,
    cases: np.ndarray,
    n_features: int,
    n: int,
    scope: Scope,
    start: np.ndarray | None = None,
) -> Neighbours:
    """The `n` nearest of `cases` (axes, cases) to each of `queries` (queries, axes), in float32.

    The first `n_features` axes are features. `start` (queries, cases) is added to their distance.
    """
    found = Neighbours(
        np.zeros((len(queries), n), np.intp),
        np.full((len(queries), n), np.inf, np.float32),
        np.empty(len(queries), np.float32),
    )
    start = np.zeros((0, 0), np.float32) if start is None else start
    _search(queries, cases, n_features, start, *scope, *found)
    return found


@njit(cache=True, nogil=True)
def _search(
    queries: np.ndarray,
    cases: np.ndarray,
    n_features: int,
    start: np.ndarray,
    shared: int,
    first: np.ndarray,
    stop: np.ndarray,
    query_groups: np.ndarray,
    case_groups: np.ndarray,
    index: np.ndarray,
    distance: np.ndarray,
    gap: np.ndarray,
) -> None:
    total = np.empty(cases.shape[1], np.float32)
    keys = np.empty(cases.shape[1] + 1, np.int64)
    distance_bits, gap_bits = distance.view(np.int32), gap.view(np.int32)
    for q in range(len(queries)):
        query, own, seen = queries[q], shared + first[q], shared + stop[q] - first[q]
        common, window, bits = total[:shared], total[shared:seen], total[:seen].view(np.int32)
        total[:seen] = 0
        if len(start):
            _copy(start[q], common)
            _copy(start[q, own:], window)
        if len(query_groups):
            for j in range(shared):
                common[j] = np.inf if case_groups[j] == query_groups[q] else common[j]
        _add_squares(query, cases, 0, n_features, 0, common)
        _add_squares(query, cases, 0, n_features, own, window)
        gap_bits[q] = _smallest(bits)
        _add_squares(query, cases, n_features, len(query), 0, common)
        _add_squares(query, cases, n_features, len(query), own, window)
        _select(bits, keys, index[q], distance_bits[q])
        for i in range(index.shape[1]):
            index[q, i] += first[q] if index[q, i] >= shared else 0


@njit(cache=True, nogil=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for j in range(len(target)):
        target[j] = source[j]


@njit(cache=True, nogil=True)
def _add_squares(
    query: np.ndarray, cases: np.ndarray, axis: int, end: int, first: int, total: np.ndarray
) -> None:
    """Add squared differences on the axes from `axis` to `end`, for the cases from `first` on."""
    while axis + 4 <= end:  # four at a time, to pass over `total` less often
        a, b = cases[axis, first:], cases[axis + 1, first:]
        c, d = cases[axis + 2, first:], cases[axis + 3, first:]
        qa, qb, qc, qd = query[axis], query[axis + 1], query[axis + 2], query[axis + 3]
        for j in range(len(total)):
            total[j] += ((a[j] - qa) ** 2 + (b[j] - qb) ** 2) + (
                (c[j] - qc) ** 2 + (d[j] - qd) ** 2
            )
        axis += 4
    for rest in range(axis, end):
        a, qa = cases[rest, first:], query[rest]
        for j in range(len(total)):
            total[j] += (a[j] - qa) ** 2


@njit(cache=True, nogil=True)
def _smallest(bits: np.ndarray) -> int:
    least = np.int32(_INFINITE)
    for j in range(len(bits)):
        least = min(least, bits[j])
    return int(least)


@njit(cache=True, nogil=True)
def _select(bits: np.ndarray, keys: np.ndarray, index: np.ndarray, distance: np.ndarray) -> None:
    """Write the smallest of `bits` in order. Counting has no branches, so it beats a heap."""
    n = len(index)
    low, high = _smallest(bits) - 1, _INFINITE - 1
    while high - low > 1:  # bisect for a limit with n cases, or a few more, at or under it
        middle = np.int32((low + high) // 2)
        count = np.int32(0)
        for j in range(len(bits)):
            count = np.int32(count + (bits[j] <= middle))
        if count < n:
            low = int(middle)
        else:
            high = int(middle)
            if count <= n + 8:
                break
    kept = 0
    for j in range(len(bits)):
        keys[np.uint64(kept)] = (np.int64(bits[j]) << 32) | (_LAST - j)
        kept += bits[j] <= high
    if kept > 2 * n + 8:  # a crowd of ties: keep all that are nearer, and the last n of them
        crowd, ties, kept = keys[:kept][::-1].copy(), 0, 0
        for key in crowd:
            ties += key >> 32 == high
            keys[kept] = key
            kept += key >> 32 < high or ties <= n
    for i in range(kept):
        key, rank = keys[i], 0
        for j in range(kept):
            rank += keys[j] < key
        if rank < n:
            index[rank], distance[rank] = _LAST - (key & _LAST), key >> 32
