"""The prior: the chance of each class before any similar case has voted."""

from dataclasses import dataclass

import numpy as np

from icm._space import SMALLEST_SCORE
from icm.cases import Cases


@dataclass(frozen=True)
class Prior:
    """The classifier's calibrated scores or, if it gives no scores, its past record.

    slope, intercept: the Platt calibration of the log-odds of the predicted class.
    record: the weighted counts of past cases, with predicted classes in rows and true in columns.
    """

    slope: float
    intercept: float
    record: np.ndarray

    @classmethod
    def fit(cls, cases: Cases, n_classes: int) -> Prior:
        cells = cases.predicted * n_classes + cases.truth
        record = np.bincount(cells, cases.weight, n_classes**2).reshape(n_classes, n_classes)
        if not cases.scores.shape[1]:
            return cls(1.0, 0.0, record)
        odds = _log_odds(_padded(cases.scores, n_classes), cases.predicted)
        right = cases.predicted == cases.truth
        return cls(*fit_logistic(odds, right, cases.weight, towards=(1, 0)), record)

    def chances(self, predicted: np.ndarray, scores: np.ndarray, n_classes: int) -> np.ndarray:
        """Return each class's chance, with shape (queries, classes).

        The predicted class gets its calibrated score. The others share the rest by their scores.
        """
        if not scores.shape[1]:
            return self._past_chances(n_classes)[predicted]
        scores, rows = _padded(scores, n_classes), np.arange(len(scores))
        right = sigmoid(self.slope * _log_odds(scores, predicted) + self.intercept)
        scores[rows, predicted] = 0
        chances = scores * ((1 - right) / np.einsum("ij->i", scores))[:, None]
        chances[rows, predicted] = right
        return chances

    def _past_chances(self, n_classes: int) -> np.ndarray:
        """Return how often each true class (column) followed each predicted class (row).

        One right and one wrong case are added to each row, so no chance is 0 (Laplace smoothing).
        """
        record = np.pad(self.record, (0, n_classes - len(self.record)))
        right = np.eye(n_classes)
        record = record + right + (1 - right) / max(n_classes - 1, 1)
        return record / (record.sum(axis=1, keepdims=True) + (n_classes == 1))


def sigmoid(x: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + exp(-x)) for each element of `x`, which turns log-odds into chances."""
    return 0.5 + 0.5 * np.tanh(x / 2)


def fit_logistic(
    x: np.ndarray, y: np.ndarray, weight: np.ndarray, towards: tuple[float, float], ridge: float = 1
) -> tuple[float, float]:
    """Fit the chance of `y` as sigmoid(slope * x + intercept), and return (slope, intercept).

    x: the one predictor, with shape (cases,).
    y: the outcomes, from 0 to 1 or as booleans, with shape (cases,).
    weight: how much each case counts, with shape (cases,).
    towards: the slope and intercept that the penalty pulls the fit towards. scikit-learn's
        logistic regression can pull only towards zero.
    ridge: the penalty is half of this times the squared distance from `towards`.
    """
    design, guess = np.column_stack([x, np.ones(len(x))]), np.array(towards)
    coefficients = np.zeros(2)  # Starting from zero keeps Newton's method from overshooting.
    for _ in range(50):
        p = sigmoid(design @ coefficients)
        gradient = design.T @ (weight * (p - y)) + ridge * (coefficients - guess)
        curvature = (design.T * (weight * p * (1 - p))) @ design + ridge * np.eye(2)
        step = np.linalg.solve(curvature, gradient)
        coefficients -= step
        if np.abs(step).max() < 1e-9:
            break
    return float(coefficients[0]), float(coefficients[1])


def _padded(scores: np.ndarray, n_classes: int) -> np.ndarray:
    """Return scores above 0 for every class, including classes that the classifier lacks."""
    wide = np.full((len(scores), n_classes), SMALLEST_SCORE)
    wide[:, : scores.shape[1]] += scores
    return wide


def _log_odds(scores: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Return the log-odds of each query's predicted class against all other classes."""
    own = scores[np.arange(len(scores)), predicted]
    return np.log(own / (np.einsum("ij->i", scores) - own))
