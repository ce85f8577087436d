"""Turn features and scores into the coordinates on which distances are measured."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import njit

Metric = str | Callable[[np.ndarray, np.ndarray], np.ndarray]

SMALLEST_SCORE = 1e-6
FARTHEST = 1e12  # Values are capped here, so that their squares stay finite in float32.
# The rank makes up this share of a coordinate, which evens out skewed features. The rest is linear,
# which keeps outliers and separate clusters apart.
_RANK_SHARE = 0.6
_ENDS = (0, 0.01, 0.99, 1)
_WIDEST = 10  # A feature's range is capped at this many times the range of its middle 98% of cases.
_QUANTILES = np.linspace(0, 1, 9)


@dataclass(frozen=True)
class Space:
    """A map from a case's features and scores to its coordinates.

    A feature's linear position is (value - origin) * slope. Its coordinate is that position plus
    an approximation of its rank, multiplied by `stretch`. The log-scores are further coordinates.

    origin, slope, stretch: one number for each feature.
    knots: the positions between which the rank is interpolated, with shape (knots, features).
    rises: how much the rank rises from each knot to the next, with shape (knots - 1, features).
    score_stretch: the factor on the log-scores. If it is 0, the scores are left out.
    metric_stretch: the factor on the user's own distance. Unless it is 0, that distance replaces
        the features' coordinates.
    """

    origin: np.ndarray
    slope: np.ndarray
    knots: np.ndarray
    rises: np.ndarray
    stretch: np.ndarray
    score_stretch: float = 0.0
    metric_stretch: float = 0.0

    @classmethod
    def linear(cls, X: np.ndarray) -> Self:
        """Scale each feature by its range, or a constant one by its size (at least 1)."""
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
        """Scale each feature by a blend of its linear position and its rank among the rows of X."""
        line, knots, ranks = cls.linear(X), [], []
        for column in np.sort(((X - line.origin) * line.slope).T.round(12)):
            # Knots also go among the distinct values, in case most cases share one value.
            at = np.sort([*_quantiles(column), *_quantiles(np.unique(column))[1:-1]])
            knots.append(at)
            ranks.append((column.searchsorted(at) + column.searchsorted(at, "right")) / 2 / len(X))
        rises = np.diff(ranks).T * _RANK_SHARE / (1 - _RANK_SHARE)
        return replace(line, knots=np.array(knots).T.copy(), rises=rises.copy())

    def features(self, X: np.ndarray) -> np.ndarray:
        """Return the features' coordinates in float32, with shape (cases, features)."""
        coordinates = np.empty(X.shape, np.float32)
        positions = np.ascontiguousarray((X - self.origin) * self.slope)
        _warp(positions, self.knots, self.rises, self.stretch, coordinates)
        return coordinates

    def points(self, X: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Return the coordinates of features and scores in float32, with shape (cases, axes)."""
        parts = [X[:, :0] if self.metric_stretch else self.features(X)]
        if self.score_stretch:
            parts.append(log_scores(scores) * self.score_stretch)
        return np.ascontiguousarray(np.hstack(parts, dtype=np.float32))


def log_scores(scores: np.ndarray) -> np.ndarray:
    return np.log(scores + SMALLEST_SCORE)


def distances(metric: Metric, queries: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Return the `metric` distance from each query to each case, with shape (queries, cases)."""
    if isinstance(metric, str):
        from scipy.spatial.distance import cdist

        if metric.lower() in ("seuclidean", "se", "s", "mahalanobis", "mahal", "mah"):
            raise ValueError(f"SciPy rescales {metric} for each batch. Pass a function instead.")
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
    """Fill `coordinates` with (position + interpolated rank) * stretch. This clips `positions`."""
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
