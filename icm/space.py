"""The space in which cases are near or far: scaled features, then log-scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from icm.cases import Cases
from icm.neighbours import Neighbours, Scope, nearest

Metric = str | Callable[[np.ndarray, np.ndarray], np.ndarray]

SMALLEST_SCORE = 1e-6
_FARTHEST = 1e12  # keeps squared distances finite in float32
_CHUNK = 1024  # queries at a time, so that memory does not grow with queries x cases


@dataclass(frozen=True)
class Space:
    """Maps cases to points. With a user's metric, that measures the features instead."""

    centre: np.ndarray
    stretch: np.ndarray  # per feature; with a user's metric, one number for its distances
    score_stretch: float

    def points(self, X: np.ndarray, scores: np.ndarray, metric: Metric | None) -> np.ndarray:
        """Shape (cases, axes)."""
        width = X.shape[1] if metric is None else 0
        points = np.empty((len(X), width + scores.shape[1]), np.float32)
        if width:
            points[:, :width] = self.scaled(X)
        points[:, width:] = log_scores(scores) * self.score_stretch
        return points

    def scaled(self, X: np.ndarray) -> np.ndarray:
        return np.clip((X - self.centre) * self.stretch, -_FARTHEST, _FARTHEST)


class Index:
    """Cases laid out for searching."""

    def __init__(
        self, space: Space, cases: Cases, metric: Metric | None, axes: np.ndarray | None = None
    ) -> None:
        self.space, self.cases, self.metric = space, cases, metric
        if axes is None:
            axes = space.points(cases.X, cases.scores, metric).T
        self._axes = np.ascontiguousarray(axes)

    def extended(self, more: Cases) -> "Index":
        axes = np.hstack([self._axes, Index(self.space, more, self.metric)._axes])
        return Index(self.space, self.cases + more, self.metric, axes)

    def search(
        self, X: np.ndarray, scores: np.ndarray, n: int, scope: Scope
    ) -> Iterator[tuple[slice, Neighbours]]:
        """Each query's `n` nearest cases, a chunk of queries at a time."""
        for first in range(0, len(X), _CHUNK):
            rows = slice(first, first + _CHUNK)
            points = self.space.points(X[rows], scores[rows], self.metric)
            width, start = X.shape[1], None
            if self.metric is not None:
                measured = distances(self.metric, X[rows], self.cases.X) * self.space.stretch
                width, start = 0, np.square(np.minimum(measured, _FARTHEST), dtype=np.float32)
            yield rows, nearest(points, self._axes, width, n, scope.rows(rows), start)


def log_scores(scores: np.ndarray) -> np.ndarray:
    return np.log(scores + SMALLEST_SCORE)


def distances(metric: Metric, queries: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """The user's distance from each query to each case."""
    if isinstance(metric, str):
        from scipy.spatial.distance import cdist

        if metric in ("seuclidean", "se", "s", "mahalanobis", "mahal", "mah"):
            raise ValueError(f"{metric} would be rescaled for each batch. Pass a function instead.")
        table = cdist(queries, cases, metric)
    else:
        table = np.ascontiguousarray(metric(queries, cases), float)
    if table.shape != (len(queries), len(cases)):
        raise ValueError(
            "metric(A, B) must give the distance from every row of A to every row of B, as "
            f"scipy's cdist does: the shape {len(queries), len(cases)}, not {table.shape}."
        )
    if not (table > -1e-6).all():
        raise ValueError("The metric gave a distance that is negative or NaN.")
    return table
