"""ICM as published, and the baseline that it was compared with.

Van der Waa, van Diggelen, Neerincx and Raaijmakers, ICAART 2018, doi:10.5220/0006542603140321.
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

_FLOAT32_REACH = 2000  # cases beyond this (distance / sigma)^2 from their centre need float64
_LEAST_TOTAL = 1e-15  # under this total weight, the largest exponent is subtracted first


@dataclass(eq=False, kw_only=True)
class PublishedICM(Estimator):
    """C(x): the share of the weights exp(-d^2 / (2 sigma^2)) on cases whose truth is predicted.

    Each case of the stream enters the memory with the mean of three chances: for the time since
    the last entry (normal, `mu_time` and `sigma_time`, in cases), for its distance from the
    nearest stored case, and for the rarity of its class there. It ignores `scores`, does not
    scale features, and gives a number however far a query is. `ICM` is the one to use.
    """

    memory_size: int = 350
    sigma: float = 0.5
    mu_time: float = 5.0
    sigma_time: float = 1.25
    metric: Metric | None = None
    random_state: int = 0

    def fit(self, X: ArrayLike, predicted: ArrayLike, truth: ArrayLike, scores: Any = None) -> Self:
        """Fill an empty memory from the cases, in order. `ids_` are the places of those kept."""
        features, labels = self._start(X, predicted, truth)
        self.X_, self._truth, self.ids_ = features[:0], np.zeros(0, int), np.zeros(0, int)
        self.classes_, self.n_seen_, self._last_entry = as_array([]), 0, 0
        self._random = np.random.default_rng(self.random_state)
        return self.partial_fit(features, predicted, labels)

    def remember(self, X: ArrayLike, predicted: ArrayLike, truth: ArrayLike) -> Self:
        """Take exactly these cases as the memory."""
        features, labels = self._start(X, predicted, truth)
        self._require("memory_size", len(labels) <= self.memory_size, f"at least {len(labels)}")
        self.X_, self.classes_ = features.copy(), as_array(distinct(labels))
        self._truth, self.ids_ = encode(labels, self.classes_.tolist()), np.arange(len(labels))
        self.n_seen_ = self._last_entry = len(labels)
        self._random = np.random.default_rng(self.random_state)
        return self

    def partial_fit(
        self, X: ArrayLike, predicted: ArrayLike, truth: ArrayLike, scores: Any = None
    ) -> Self:
        if not self.__sklearn_is_fitted__():
            return self.fit(X, predicted, truth)
        features = self._features(X).astype(float)
        labels, classes = as_labels(truth, "truth", len(features)), self.classes_.tolist()
        for case, label in zip(features, labels.tolist(), strict=True):
            if label not in classes:
                classes.append(label)
            self.n_seen_ += 1
            if self._admits(case, classes.index(label), len(classes)):
                self._store(case, classes.index(label))
        self.classes_ = as_array(classes)
        return self

    def certainty(self, X: ArrayLike, predicted: ArrayLike, scores: Any = None) -> np.ndarray:
        self._require_fitted()
        features = self._features(X)
        codes = self._codes(predicted, len(features))
        if not len(self.X_):
            raise ValueError("The memory is empty, so the published measure is 0 / 0.")
        # The spare last column has no cases: it serves the code -1 of a class never seen.
        ballots = (self._truth[:, None] == np.arange(len(self.classes_) + 1)).astype(np.float32)
        cases, certainty = self._lifted(self.X_), np.empty(len(features))
        near = cases[:, -2].max() * 2 < _FLOAT32_REACH
        cases = np.vstack([cases.T[:-2], -cases.T[:-3:-1]], dtype=np.float32 if near else float)
        for rows in chunks(len(features), len(self.X_)):
            queries, votes = features[rows], np.zeros((rows.stop - rows.start, ballots.shape[1]))
            if self.metric is None:
                with np.errstate(over="ignore", invalid="ignore"):
                    exponents = self._lifted(queries).astype(cases.dtype) @ cases
                    votes[:] = np.exp(exponents, out=exponents) @ ballots
            total = np.einsum("ij->i", votes)
            if (far := ~((total > _LEAST_TOTAL) & np.isfinite(total))).any():
                exponents = self._exponents(queries[far])
                votes[far] = np.exp(exponents - exponents.max(axis=1, keepdims=True)) @ ballots
                total = np.einsum("ij->i", votes)
            certainty[rows] = votes[np.arange(len(votes)), codes[rows]] / total
        return certainty

    def _start(self, X: Any, predicted: Any, truth: Any) -> tuple[np.ndarray, np.ndarray]:
        for name in "memory_size", "sigma", "sigma_time":
            self._require(name, getattr(self, name) > 0, "above 0")
        features = self._first_features(X).astype(float)
        labels = as_labels(truth, "truth", len(features))
        check_comparable(as_labels(predicted, "predicted", len(features)), labels)
        return features, labels

    def _lifted(self, X: np.ndarray) -> np.ndarray:
        """Rows (z, |z|^2 / 2, 1) for centred z in sigmas: one product then gives all exponents."""
        lifted = np.ones((len(X), X.shape[1] + 2))
        z = np.multiply(X - self.X_[0], 1 / self.sigma, out=lifted[:, :-2])
        lifted[:, -2] = np.einsum("ij,ij->i", z, z) / 2
        return lifted

    def _exponents(self, X: np.ndarray) -> np.ndarray:
        return -0.5 * (distances(self.metric or "euclidean", X, self.X_) / self.sigma) ** 2

    def _admits(self, case: np.ndarray, code: int, n_classes: int) -> bool:
        time = NormalDist(self._last_entry + self.mu_time, self.sigma_time).cdf(self.n_seen_)
        distance = rarity = 1.0
        if len(self.X_):
            distance = 1 - np.exp(self._exponents(case[None]).max())
            rarity = max(1 - n_classes * np.count_nonzero(self._truth == code) / len(self.X_), 0)
        return self._random.random() < (time + distance + rarity) / 3

    def _store(self, case: np.ndarray, code: int) -> None:
        self._last_entry, place = self.n_seen_, self.n_seen_ - 1
        if len(self.X_) < self.memory_size:
            self.X_ = np.vstack([self.X_, case])
            self._truth, self.ids_ = np.append(self._truth, code), np.append(self.ids_, place)
            return
        same = np.flatnonzero(self._truth == code)
        slot = self._random.choice(same if len(same) else len(self.X_))
        self.X_[slot], self._truth[slot], self.ids_[slot] = case, code, place


@dataclass(eq=False)
class ParkBaseline(Estimator):
    """Logistic regression from the gap between the two highest scores to "the model is right".

    The paper's baseline, after Park et al. (2016). It takes `X` only to match the other measures.
    """

    def fit(self, X: Any, predicted: ArrayLike, truth: ArrayLike, scores: ArrayLike) -> Self:
        called = as_labels(predicted, "predicted")
        actual, gap = as_labels(truth, "truth", len(called)), _gap(scores, len(called))
        classes = distinct(called, actual)
        check_comparable(called, actual)
        right = encode(called, classes) == encode(actual, classes)
        self.slope_, self.intercept_ = fit_logistic(gap, right, np.ones(len(gap)), (0, 0), 0.01)
        self.classes_ = as_array(classes)
        return self

    def certainty(self, X: Any, predicted: ArrayLike, scores: ArrayLike) -> np.ndarray:
        self._require_fitted()
        gap = _gap(scores, len(as_labels(predicted, "predicted")))
        return sigmoid(self.slope_ * gap + self.intercept_)


def _gap(scores: ArrayLike, length: int) -> np.ndarray:
    ordered = np.sort(as_scores(scores, length), axis=1)
    return ordered[:, -1] - ordered[:, -2]
