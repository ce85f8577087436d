"""Where cases lie: each feature on a scale of its own, then the logarithms of the scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import njit

Metric = str | Callable[[np.ndarray, np.ndarray], np.ndarray]

SMALLEST_SCORE = 1e-6
FARTHEST = 1e12  # keeps squared distances finite in float32
_RANK_SHARE = 0.6  # ranks tame skewed features; the linear rest keeps tails and gaps apart
_ENDS = (0, 0.01, 0.99, 1)
_WIDEST = 10  # a range counts for at most this many times that of the middle 98% of cases
_QUANTILES = np.linspace(0, 1, 9)


@dataclass(frozen=True)
class Space:
    """A feature's coordinate is `stretch` x (a blend of its rank and its linear position)."""

    origin: np.ndarray
    slope: np.ndarray
    knots: np.ndarray  # (knots, features): the rank rises in straight ramps between them
    rises: np.ndarray  # (knots - 1, features)
    stretch: np.ndarray
    score_stretch: float = 0.0
    metric_stretch: float = 0.0  # scales the user's own distance, which then replaces features

    @classmethod
    def linear(cls, X: np.ndarray) -> Self:
        """Each feature over its range. A constant one counts in multiples of its value, or of 1."""
        ends = np.quantile(X if len(X) else np.zeros((1, X.shape[1])), _ENDS, 0, method="lower")
        least, low, high, most = ends.astype(float)
        size, bulk = np.maximum(np.abs(low), np.abs(high)), high - low
        rounding = 1e-12 * size
        # One wild value, such as -9999 for missing, must not squeeze all others into a point.
        span = np.minimum(most - least, np.where(bulk > rounding, _WIDEST * bulk, np.inf))
        slope = 1 / np.where(span > rounding, span, np.maximum(size, 1))
        no_ramps = np.zeros((0, len(low)))
        return cls(low, slope, no_ramps, no_ramps, np.ones(len(low)))

    @classmethod
    def ranked(cls, X: np.ndarray) -> Self:
        line, knots, ranks = cls.linear(X), [], []
        for column in np.sort(((X - line.origin) * line.slope).T.round(12)):
            # Knots among the distinct values too, for columns that are mostly one value.
            at = np.sort([*_quantiles(column), *_quantiles(np.unique(column))[1:-1]])
            knots.append(at)
            ranks.append((column.searchsorted(at) + column.searchsorted(at, "right")) / 2 / len(X))
        rises = np.diff(ranks).T * _RANK_SHARE / (1 - _RANK_SHARE)
        return replace(line, knots=np.array(knots).T.copy(), rises=rises.copy())

    def features(self, X: np.ndarray) -> np.ndarray:
        """Shape (cases, features), in float32."""
        coordinates = np.empty(X.shape, np.float32)
        positions = np.ascontiguousarray((X - self.origin) * self.slope)
        _warp(positions, self.knots, self.rises, self.stretch, coordinates)
        return coordinates

    def points(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Shape (cases, axes), in float32."""
        parts = [X[:, :0] if self.metric_stretch else self.features(X)]
        if self.score_stretch:
            parts.append(log_scores(scores) * self.score_stretch)
        return np.ascontiguousarray(np.hstack(parts, dtype=np.float32))


def log_scores(scores: np.ndarray) -> np.ndarray:
    return np.log(scores + SMALLEST_SCORE)


def distances(metric: Metric, queries: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """The user's distance from each query to each case."""
    if isinstance(metric, str):
        from scipy.spatial.distance import cdist

        if metric.lower() in ("seuclidean", "se", "s", "mahalanobis", "mahal", "mah"):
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


def _quantiles(ordered: np.ndarray) -> np.ndarray:
    return ordered[np.rint(_QUANTILES * (len(ordered) - 1)).astype(int)]


@njit(cache=True, nogil=True)
def _warp(
    positions: np.ndarray,
    knots: np.ndarray,
    rises: np.ndarray,
    stretch: np.ndarray,
    coordinates: np.ndarray,
) -> None:
    width = positions.shape[1]
    slopes, total = np.empty(rises.shape), np.empty(width)
    for k in range(len(rises)):
        for j in range(width):
            slopes[k, j] = rises[k, j] / max(knots[k + 1, j] - knots[k, j], 1e-12)
    for i in range(len(positions)):
        x = positions[i]
        for j in range(width):
            x[j] = total[j] = min(max(x[j], -FARTHEST), FARTHEST)
        for k in range(len(rises)):
            for j in range(width):
                total[j] += min(max((x[j] - knots[k, j]) * slopes[k, j], 0.0), rises[k, j])
        for j in range(width):
            coordinates[i, j] = total[j] * stretch[j]
