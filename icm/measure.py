"""`ICM`, the default certainty measure."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from icm import _archive
from icm._estimator import Estimator
from icm._space import Metric
from icm._tuning import tune
from icm._validation import (
    Window,
    as_array,
    as_labels,
    as_scores,
    as_window,
    check_comparable,
    distinct,
    encode,
    score_classes,
)
from icm._voting import Parameters, Queries, Tuning, Voting
from icm.cases import Cases, Sample
from icm.certain_model import CertainModel
from icm.results import Explanation, Vote

_TUNING_SIZE = 10_000  # Tuning votes on at most this many cases.
_RETUNE_SHARE = 0.25  # partial_fit tunes again when the cases have grown by this share.
_SAVED = "classes_", "n_features_in_", "feature_names_in_", "n_seen_", "_tuned_at", "_n_scores"


@dataclass(eq=False, kw_only=True)
class ICM(Estimator):
    """Estimate the chance that a classifier is right, by a vote of similar past cases.

    Fit it on cases that the classifier was not trained on, or the certainty will be too high.

    memory_size: the most cases that are kept.
    n_neighbors: how many of the nearest cases vote on each query.
    min_case_share: the cases carry at least this share of each vote. The prior carries the rest.
    unfamiliar_margin: a query is unfamiliar if its nearest case is more than this many times as
        far away as the distance within which 99% of left-out cases have a neighbour.
    half_life: a case's weight halves each time this many newer cases have arrived. With None,
        old and new cases count the same.
    feature_weights: each scaled feature's weight in the squared distance, as a sequence or as a
        mapping from column names. By default the weights are learnt.
    metric: your own distance on the unscaled features. Give a name that SciPy's `cdist` knows, or
        a function of two arrays that returns a table of distances as `cdist` does.
    classes: the class of each column of `scores`. The default is the sorted labels.
    random_state: the seed for the choice of cases to keep.

    After fitting, `classes_` holds the class labels, `memory_` the cases that were kept, and
    `n_seen_` the number of cases that were offered.
    """

    memory_size: int = 5000
    n_neighbors: int = 40
    min_case_share: float = 0.25
    unfamiliar_margin: float = 2.0
    half_life: float | None = None
    feature_weights: Any = None
    metric: Metric | None = None
    classes: Any = None
    random_state: int = 0

    def fit(
        self,
        X: ArrayLike,
        predicted: ArrayLike,
        truth: ArrayLike,
        scores: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        ids: ArrayLike | None = None,
    ) -> Self:
        """Start a new memory from past cases, tune the vote on them, and return this ICM.

        X: the features, as an array or data frame of numbers with shape (cases, features).
        predicted: the classes that the classifier predicted, with shape (cases,).
        truth: the true classes, with shape (cases,).
        scores: the classifier's probabilities, if it has any, with shape (cases, classes).
        groups: a label, such as a day or a patient, shared by cases that depend on each other,
            with shape (cases,). Cases in one group do not vote on each other in tuning.
        ids: a name for each case to use in explanations, with shape (cases,).
        """
        # Fitting a copy leaves this ICM as it was if the input is refused.
        fresh = type(self)(**self.get_params())
        fresh._start(X, predicted, truth, scores)
        fresh.partial_fit(X, predicted, truth, scores, groups=groups, ids=ids)
        vars(self).update(vars(fresh))
        return self

    @classmethod
    def from_model(
        cls,
        model: Any,
        X: Any,
        truth: Any,
        *,
        groups: Any = None,
        ids: Any = None,
        **parameters: Any,
    ) -> CertainModel:
        """Fit an ICM on a classifier's outputs, and return the two joined as a `CertainModel`.

        model: a fitted classifier or pipeline with scikit-learn's `predict`.
        X: inputs that the model was not trained on, in any form that it accepts.
        truth, groups, ids: as for `fit`.
        parameters: any parameters of `ICM`.
        """
        parameters.setdefault("classes", getattr(model, "classes_", None))
        return CertainModel(model, cls(**parameters)).partial_fit(X, truth, groups=groups, ids=ids)

    def partial_fit(
        self,
        X: ArrayLike,
        predicted: ArrayLike,
        truth: ArrayLike,
        scores: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        ids: ArrayLike | None = None,
    ) -> Self:
        """Add more cases to the memory, and return this ICM. The arguments are those of `fit`.

        The new cases vote at once, and may bring new classes. The vote is tuned again whenever the
        number of cases seen has grown by a quarter.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, predicted, truth, scores, groups=groups, ids=ids)
        known = self.classes_.tolist()
        called, actual = as_labels(predicted, "predicted"), as_labels(truth, "truth")
        labels = distinct(self.classes_, called, actual)
        check_comparable(called, self.classes_ if self.n_seen_ else actual)
        classes = known + [label for label in labels if label not in known]
        cases = self._cases(X, predicted, truth, scores, groups, ids, classes)
        seen = self.n_seen_ + len(cases)
        worth = np.arange(self.n_seen_, seen) * np.log(2) / (self.half_life or np.inf)
        # Skipping ahead gives each case the same random number however the stream is cut up.
        random = np.random.Generator(np.random.PCG64(self.random_state).advance(self.n_seen_))
        pool = Sample.draw(cases, worth, random).keep(max(self.memory_size, _TUNING_SIZE))
        pool = self._sample + pool if self.n_seen_ else pool
        sample = pool.keep(self.memory_size)
        remembered = min(self._tuned_at, 2 * (self.half_life or np.inf))
        due = seen - self._tuned_at >= _RETUNE_SHARE * remembered or not self.tuning_.usual_gap
        if due:
            tuning = tune(sample.cases, pool.keep(_TUNING_SIZE).cases, len(classes), self._params())
        self._set_memory(sample, classes, tuning if due else self.tuning_)
        self.n_seen_: int = seen
        self._tuned_at: int = seen if due else self._tuned_at
        return self

    def certainty(
        self, X: ArrayLike, predicted: ArrayLike, scores: ArrayLike | None = None
    ) -> np.ndarray:
        """Return the chance that each prediction is right, with shape (queries,).

        The arguments are those of `vote`. An unfamiliar query gets the chance of a blind guess.
        """
        return self.vote(X, predicted, scores).certainty

    def unfamiliar(
        self, X: ArrayLike, predicted: ArrayLike, scores: ArrayLike | None = None
    ) -> np.ndarray:
        """Return whether each query is far from every case, or predicts a class that none had.

        The arguments are those of `vote`, and the result has shape (queries,).
        """
        return self.vote(X, predicted, scores).unfamiliar

    def vote(
        self,
        X: ArrayLike,
        predicted: ArrayLike,
        scores: ArrayLike | None = None,
        *,
        recent: Cases | None = None,
        window: Window | None = None,
    ) -> Vote:
        """Vote on each query, and return its certainty and every class's chance as a `Vote`.

        A query gets exactly the same numbers alone as in any batch.

        X: the features, with shape (queries, features).
        predicted: the classes that the classifier predicted, with shape (queries,).
        scores: its probabilities, with shape (queries, classes), if `fit` was given scores.
        recent: extra cases, made by `cases`, that vote together with the memory in this call only.
        window: two arrays (first, stop), each with shape (queries,). Of the recent cases, only
            recent[first[i]:stop[i]] then vote on query i.
        """
        queries = self._queries(X, predicted, scores, recent, window)
        return self._voting.vote(queries)

    def explain(
        self,
        X: ArrayLike,
        predicted: ArrayLike,
        scores: ArrayLike | None = None,
        *,
        recent: Cases | None = None,
        window: Window | None = None,
        n_differences: int = 3,
    ) -> list[Explanation]:
        """Return an `Explanation` for each query: the cases and the prior behind its certainty.

        `n_differences` is the most features to list in which a case differs from the query. The
        other arguments are those of `vote`.
        """
        queries = self._queries(X, predicted, scores, recent, window)
        names = self.feature_names_in_ or [f"x{j}" for j in range(self.n_features_in_)]
        labels = as_labels(predicted, "predicted").tolist()
        return self._voting.explain(queries, labels, names, n_differences)

    def cases(
        self,
        X: ArrayLike,
        predicted: ArrayLike,
        truth: ArrayLike,
        scores: ArrayLike | None = None,
        *,
        ids: ArrayLike | None = None,
        weight: ArrayLike = 1.0,
    ) -> Cases:
        """Return `Cases` to pass as `recent` to `vote` or `explain`. The memory does not change.

        `weight` is one number, or one for each case. An average case in the memory has weight 1.
        The other arguments are those of `fit`.
        """
        self._require_fitted()
        cases = self._cases(X, predicted, truth, scores, None, ids, self.classes_.tolist())
        cases.weight[:] = weight
        if not (np.isfinite(cases.weight) & (cases.weight > 0)).all():
            raise ValueError("weight must be above 0.")
        if (cases.truth < 0).any() or (cases.predicted < 0).any():
            raise ValueError(f"Recent cases must be of the classes {self.classes_.tolist()}.")
        return cases

    def save(self, path: str | Path) -> None:
        """Write this ICM to the file `path`, replacing any file that is there.

        The file holds arrays and JSON, without pickle. A function given as `metric` is not stored.
        """
        self._require_fitted()
        parameters = self.get_params() | {"metric": callable(self.metric) or self.metric}
        parameters["classes"] = None if self.classes is None else list(self.classes)
        state = {"parameters": parameters} | {name: getattr(self, name) for name in _SAVED}
        parts = _archive.flatten(self._sample, "sample") | _archive.flatten(self.tuning_, "tuning")
        _archive.write(path, state | parts)

    @classmethod
    def load(cls, path: str | Path, *, metric: Metric | None = None) -> Self:
        """Return the ICM that `save` wrote to `path`.

        If it was fitted with a function as `metric`, pass that function again. A file that is
        damaged or of another format version raises a ValueError.
        """
        state = _archive.read(path)
        self = cls(**state["parameters"])
        if state["parameters"]["metric"] is True:
            if metric is None:
                raise ValueError(f"{path} was fitted with your own distance. Pass it as metric=.")
            self.metric = metric
        self.metric = self.metric or None
        vars(self).update({name: state[name] for name in _SAVED})
        sample = _archive.unflatten(Sample, state, "sample")
        classes = np.array(state["classes_"], object).tolist()
        self._set_memory(sample, classes, _archive.unflatten(Tuning, state, "tuning"))
        return self

    @property
    def memory_(self) -> Cases:
        """The cases that are kept, in the order in which they arrived."""
        return self._sample.cases

    def _start(self, X: Any, predicted: Any, truth: Any, scores: Any) -> None:
        """Check the parameters, and record the columns and classes. The memory stays empty."""
        self._require_counts("memory_size", "n_neighbors")
        self._require("min_case_share", 0 <= self.min_case_share < 1, "at least 0 and below 1")
        self._require("unfamiliar_margin", self.unfamiliar_margin > 0, "above 0")
        self._require("half_life", self.half_life is None or self.half_life > 0, "above 0")
        whole = isinstance(self.random_state, int | np.integer)
        self._require("random_state", whole, "a whole number")
        alone = self.metric is None or self.feature_weights is None
        self._require("feature_weights", alone, "None when a metric is given")
        n = len(self._first_features(X))
        called, actual = as_labels(predicted, "predicted", n), as_labels(truth, "truth", n)
        classes = [] if self.classes is None else as_labels(self.classes, "classes").tolist()
        self._n_scores = 0 if scores is None else as_scores(scores, n).shape[1]
        if self._n_scores and not classes:
            classes = score_classes(scores, called, actual)
        if classes and self._n_scores not in (0, len(set(classes))):
            raise ValueError(f"scores has {self._n_scores} columns for the classes {classes}.")
        self.classes_: np.ndarray = as_array(classes)
        self.n_seen_ = self._tuned_at = 0

    def _params(self) -> Parameters:
        weights = self._feature_weights(self.feature_weights)
        return Parameters(
            self.n_neighbors, self.min_case_share, self.unfamiliar_margin, weights, self.metric
        )

    def _set_memory(self, sample: Sample, classes: list[Any], tuning: Tuning) -> None:
        self._voting = Voting(sample.cases, as_array(classes), tuning, self._params())
        self._sample: Sample = sample
        self.tuning_: Tuning = tuning
        self.classes_ = as_array(classes)

    def _scores(self, scores: Any, length: int) -> np.ndarray:
        if (scores is None) != (self._n_scores == 0):
            fitted, fix = ("with", "Pass them") if self._n_scores else ("without", "Pass none")
            raise ValueError(f"This ICM was fitted {fitted} scores. {fix} here too.")
        if scores is None:
            return np.empty((length, 0))
        return as_scores(scores, length, self.classes_[: self._n_scores].tolist())

    def _cases(
        self, X: Any, predicted: Any, truth: Any, scores: Any, groups: Any, ids: Any, classes: list
    ) -> Cases:
        features = self._features(X)
        n = len(features)
        serial = np.arange(self.n_seen_, self.n_seen_ + n, dtype=np.int64)
        group_codes = -1 - serial  # By default each case is a group of its own.
        if groups is not None:  # A checksum gives a group the same code in every call.
            names = as_labels(groups, "groups", n)
            unique = distinct(names)
            checksums = np.array([zlib.crc32(str(name).encode()) for name in unique], np.int64)
            group_codes = checksums[encode(names, unique)]
        return Cases(
            X=features,
            predicted=encode(as_labels(predicted, "predicted", n), classes),
            truth=encode(as_labels(truth, "truth", n), classes),
            scores=self._scores(scores, n),
            ids=serial if ids is None else as_labels(ids, "ids", n),
            groups=group_codes,
            weight=np.ones(n),
        )

    def _queries(
        self, X: Any, predicted: Any, scores: Any, recent: Cases | None, window: Window | None
    ) -> Queries:
        self._require_fitted()
        features = self._features(X)
        n, extra = len(features), 0 if recent is None else len(recent)
        codes = self._codes(predicted, n)
        first, stop = as_window(window, n, extra)
        return Queries(features, codes, self._scores(scores, n), recent, first, stop)
