"""ICM as it was published, and the baseline that the paper compares it with.

Van der Waa, van Diggelen, Neerincx and Raaijmakers, ICAART 2018, doi:10.5220/0006542603140321.
The code follows the paper's equations and symbols:

    x        the input that the classifier is asked about
    A(x)     the class that the classifier predicts for x
    M        the memory, which holds at most k past inputs x_i
    T(x_i)   the true class of x_i
    d        the distance between two inputs
    w_i      the weight of x_i, exp(-d(x, x_i)^2 / (2 sigma^2))
    C(x)     the certainty: the sum of w_i where T(x_i) = A(x), divided by the sum of all w_i

docs/icm.md lists the places where a formula does not work as printed, and how it is read here.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from icm._estimator import Estimator
from icm._neighbours import chunks
from icm._prior import fit_logistic, sigmoid
from icm._space import Metric, distances
from icm._validation import as_array, as_labels, as_scores, check_comparable, distinct, encode


@dataclass(eq=False, kw_only=True)
class PublishedICM(Estimator):
    """The paper's certainty measure, for reproducing its results. For other work, use `ICM`.

    It does not scale the features, it ignores the classifier's scores, and it gives a certainty
    however far a query is from every case.

    memory_size: k, the most cases that the memory holds.
    sigma: the width of the Gaussian weights, in the unit of the distance.
    mu_time: the mean of the time term, as a number of cases since the last one was stored.
    sigma_time: the standard deviation of the time term, as a number of cases.
    metric: the distance d, given as for `ICM`. The default is the Euclidean distance.
    random_state: the seed for the choice of cases to store and to replace.

    After fitting, `X_` holds the memory's inputs, with shape (cases, features), and `ids_` holds
    the position of each of them in the stream, counted from 0.
    """

    memory_size: int = 350
    sigma: float = 0.5
    mu_time: float = 5.0
    sigma_time: float = 1.25
    metric: Metric | None = None
    random_state: int = 0

    def fit(self, X: ArrayLike, predicted: ArrayLike, truth: ArrayLike, scores: Any = None) -> Self:
        """Empty the memory, offer it the cases one by one, and return this measure.

        The arguments are those of `ICM.fit`, but `scores` is ignored.
        """
        features, labels = self._check_cases(X, predicted, truth)
        self._set_memory(features[:0], labels[:0])
        return self.partial_fit(features, predicted, labels)

    def remember(self, X: ArrayLike, predicted: ArrayLike, truth: ArrayLike) -> Self:
        """Make exactly these cases the memory, and return this measure. See `fit` for shapes."""
        features, labels = self._check_cases(X, predicted, truth)
        self._require("memory_size", len(labels) <= self.memory_size, f"at least {len(labels)}")
        self._set_memory(features, labels)
        return self

    def partial_fit(
        self, X: ArrayLike, predicted: ArrayLike, truth: ArrayLike, scores: Any = None
    ) -> Self:
        """Offer the memory more cases, one by one, and return this measure. See `fit`."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X, predicted, truth)
        features = self._features(X).astype(float)
        labels, classes = as_labels(truth, "truth", len(features)), self.classes_.tolist()
        for x, label in zip(features, labels.tolist(), strict=True):
            if label not in classes:
                classes.append(label)
            self.n_seen_ += 1
            T_x = classes.index(label)
            if self._random.random() < self._chance_to_store(x, T_x, len(classes)):
                self._store(x, T_x)
        self.classes_: np.ndarray = as_array(classes)
        return self

    def certainty(self, X: ArrayLike, predicted: ArrayLike, scores: Any = None) -> np.ndarray:
        """Return C(x), from 0 to 1, for each row of `X`, with shape (queries,).

        X: the inputs x, with shape (queries, features).
        predicted: the predicted classes A(x), with shape (queries,).
        scores: ignored.
        """
        self._require_fitted()
        x = self._features(X)
        A = self._codes(predicted, len(x))
        if not len(self.X_):
            raise ValueError("The memory is empty, so no case can vote. Fit on at least one case.")
        C = np.empty(len(x))
        for rows in chunks(len(x), len(self.X_)):
            log_w = self._log_weights(x[rows])
            # Dividing all weights by the largest leaves C as it is, and avoids 0 / 0 far from M.
            w = np.exp(log_w - log_w.max(axis=1, keepdims=True))
            agrees = A[rows, None] == self._T
            C[rows] = (w * agrees).sum(axis=1) / w.sum(axis=1)
        return C

    def _check_cases(self, X: Any, predicted: Any, truth: Any) -> tuple[np.ndarray, np.ndarray]:
        """Check the parameters and the first cases, and return their features and true classes."""
        for name in "memory_size", "sigma", "sigma_time":
            self._require(name, getattr(self, name) > 0, "above 0")
        features = self._first_features(X).astype(float)
        labels = as_labels(truth, "truth", len(features))
        check_comparable(as_labels(predicted, "predicted", len(features)), labels)
        return features, labels

    def _set_memory(self, features: np.ndarray, labels: np.ndarray) -> None:
        self.X_, self.classes_ = features, as_array(distinct(labels))
        self._T, self.ids_ = encode(labels, self.classes_.tolist()), np.arange(len(labels))
        self.n_seen_: int = len(labels)
        self._last_stored = len(labels)
        self._random: np.random.Generator = np.random.default_rng(self.random_state)

    def _log_weights(self, x: np.ndarray) -> np.ndarray:
        """Return log w_i for each query and each case in M, with shape (queries, cases)."""
        d = distances(self.metric or "euclidean", x, self.X_)
        return -0.5 * (d / self.sigma) ** 2

    def _chance_to_store(self, x: np.ndarray, T_x: int, n_classes: int) -> float:
        """Return the chance that x, whose true class is T(x), enters M: the mean of three terms.

        The time term grows with the number of cases since the last one was stored, the distance
        term with the distance to the nearest case in M, and the class term as T(x) gets rarer in M.
        """
        p_time = NormalDist(self._last_stored + self.mu_time, self.sigma_time).cdf(self.n_seen_)
        p_distance = p_class = 1.0
        if len(self.X_):
            p_distance = 1 - np.exp(self._log_weights(x[None]).max())
            p_class = max(1 - n_classes * np.count_nonzero(T_x == self._T) / len(self._T), 0)
        return (p_time + p_distance + p_class) / 3

    def _store(self, x: np.ndarray, T_x: int) -> None:
        """Add x to M. If M is full, x replaces a random case of its class, or else of any class."""
        self._last_stored, position = self.n_seen_, self.n_seen_ - 1
        if len(self.X_) < self.memory_size:
            self.X_ = np.vstack([self.X_, x])
            self._T, self.ids_ = np.append(self._T, T_x), np.append(self.ids_, position)
        else:
            same_class = np.flatnonzero(T_x == self._T)
            i = self._random.choice(same_class if len(same_class) else len(self.X_))
            self.X_[i], self._T[i], self.ids_[i] = x, T_x, position


@dataclass(eq=False)
class ParkBaseline(Estimator):
    """The paper's baseline, which follows Park et al. (2016).

    It is a logistic regression from the gap between a case's two highest scores to whether the
    classifier was right. It accepts `X` only so that it can be called like the other measures.
    """

    def fit(self, X: Any, predicted: ArrayLike, truth: ArrayLike, scores: ArrayLike) -> Self:
        """Fit `slope_` and `intercept_`, and return this measure. See `ICM.fit` for shapes."""
        predicted = as_labels(predicted, "predicted")
        truth, gap = as_labels(truth, "truth", len(predicted)), _score_gap(scores, len(predicted))
        classes = distinct(predicted, truth)
        check_comparable(predicted, truth)
        right = encode(predicted, classes) == encode(truth, classes)
        # A weak ridge keeps the fit finite when the classifier was never wrong.
        self.slope_, self.intercept_ = fit_logistic(gap, right, np.ones(len(gap)), (0, 0), 0.01)
        self.classes_ = as_array(classes)
        return self

    def certainty(self, X: Any, predicted: ArrayLike, scores: ArrayLike) -> np.ndarray:
        """Return the chance that each prediction is right, with shape (queries,).

        `predicted` has shape (queries,) and `scores` has shape (queries, classes).
        """
        self._require_fitted()
        gap = _score_gap(scores, len(as_labels(predicted, "predicted")))
        return sigmoid(self.slope_ * gap + self.intercept_)


def _score_gap(scores: ArrayLike, length: int) -> np.ndarray:
    """Return each case's highest score minus its second highest."""
    ordered = np.sort(as_scores(scores, length), axis=1)
    return ordered[:, -1] - ordered[:, -2]
