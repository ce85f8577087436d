"""Cases laid out in a space, for measuring queries against them."""

from collections.abc import Iterator

import numpy as np

from icm.cases import Cases
from icm.neighbours import add_squares
from icm.space import FARTHEST, Metric, Space, distances

_CELLS = 2**19  # distances held at a time, so that memory does not grow with queries x cases


class Index:
    def __init__(self, space: Space, cases: Cases, metric: Metric | None) -> None:
        self.space, self.cases, self._metric = space, cases, metric
        self._axes = np.ascontiguousarray(space.points(cases.X, cases.scores).T)

    def table(self, X: np.ndarray, scores: np.ndarray, span: slice = slice(None)) -> np.ndarray:
        """Squared distances in float32, from each query to each case in `span`."""
        axes = np.ascontiguousarray(self._axes[:, span])
        table = np.zeros((len(X), axes.shape[1]), np.float32)
        if self._metric is not None and table.size:
            measured = distances(self._metric, X, self.cases.X[span]) * self.space.metric_stretch
            table[:] = np.square(np.minimum(measured, FARTHEST))
        add_squares(self.space.points(X, scores), axes, table)
        return table


def chunks(n_queries: int, n_cases: int) -> Iterator[slice]:
    """The queries, as many at a time as keep their distances in the processor's cache."""
    size = min(_CELLS // max(n_cases, 1) + 1, 1024)
    return (slice(first, min(first + size, n_queries)) for first in range(0, n_queries, size))
