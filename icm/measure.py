"""The default certainty measure: a self-tuning vote of similar past cases."""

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
    as_array,
    as_features,
    as_labels,
    as_scores,
    check_comparable,
    distinct,
    encode,
    score_classes,
)
from icm._voting import Parameters, Queries, Tuning, Voting
from icm.cases import Cases, Sample
from icm.results import Explanation, Vote

_MOST_TUNING_CASES = 10_000  # the most cases that tuning votes on
_RETUNE_SHARE = 0.25  # partial_fit tunes again once this share of what it knows is new
_WHOLE = int | np.integer
_SAVED_ATTRIBUTES = (
    "classes_",
    "n_features_in_",
    "feature_names_in_",
    "n_seen_",
    "_tuned_at",
    "_n_scores",
)
_PREPARED_PREFIX = "prepared "  # starts the features' names, which is how a loaded ICM tells
_MOST_SPARSE_FEATURES = 2000  # columns that are still made dense

Window = tuple[ArrayLike, ArrayLike]


@dataclass(eq=False, kw_only=True)
class ICM(Estimator):
    """How likely a classifier's prediction is to be right, by a vote of similar past cases.

    Fit it on cases that the classifier was not trained on.

    memory_size: the most cases kept.
    n_neighbors: how many of them vote.
    min_case_share: the least share of each vote that cases carry; the prior has the rest.
    unfamiliar_margin: a query is unfamiliar if its nearest case is this many times as far as
        it is for 99% of left-out cases.
    half_life: a case's weight halves with each so many newer cases. None forgets nothing.
    feature_weights: each scaled feature's part in the squared distance, in order or by name.
        By default they are learnt.
    metric: your own distance on the features as given: a name that scipy's `cdist` knows, or a
        function of two arrays that returns what `cdist` would.
    classes: the class of each column of `scores`. By default the sorted labels.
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
        """Remember cases: X (cases, features), labels (cases,), scores (cases, classes).

        Cases that share one of `groups`, such as a day or a patient, never vote on each other in
        tuning. `ids` come back in explanations.
        """
        fresh = type(self)(**self.get_params())  # so that a refused call changes nothing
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
    ) -> "CertainModel":
        """Fit on the outputs of a fitted classifier, on cases that it was not trained on."""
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
        """Add outcomes as they arrive. They vote at once, and may bring new classes."""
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
        random = np.random.Generator(np.random.PCG64(self.random_state).advance(self.n_seen_))
        pool = Sample.draw(cases, worth, random).keep(max(self.memory_size, _MOST_TUNING_CASES))
        pool = self._sample + pool if self.n_seen_ else pool
        sample = pool.keep(self.memory_size)
        remembered = min(self._tuned_at, 2 * (self.half_life or np.inf))
        due = seen - self._tuned_at >= _RETUNE_SHARE * remembered or not self.tuning_.usual_gap
        if due:
            tuning = tune(
                sample.cases, pool.keep(_MOST_TUNING_CASES).cases, len(classes), self._parameters()
            )
        self._set_memory(sample, classes, tuning if due else self.tuning_)
        self.n_seen_: int = seen
        self._tuned_at: int = seen if due else self._tuned_at
        return self

    def certainty(
        self, X: ArrayLike, predicted: ArrayLike, scores: ArrayLike | None = None
    ) -> np.ndarray:
        """The chance that each prediction is right; for an unfamiliar query, that of a guess."""
        return self.vote(X, predicted, scores).certainty

    def unfamiliar(
        self, X: ArrayLike, predicted: ArrayLike, scores: ArrayLike | None = None
    ) -> np.ndarray:
        """Whether each query is far from every case, or predicts a class never seen."""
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
        """Certainty, every class's chance, the cases' share and the remoteness of each query.

        `recent` (see `cases`) vote beside the memory, in this call only. With `window` =
        (first, stop), query i sees recent[first[i]:stop[i]]. A batch gives exactly the numbers
        that its queries give alone.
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
        """For each query, the cases and the prior that add up to its certainty."""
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
        """Cases to pass as `recent`. A `weight` of 1 is that of an average case in the memory."""
        self._require_fitted()
        cases = self._cases(X, predicted, truth, scores, None, ids, self.classes_.tolist())
        cases.weight[:] = weight
        if not (np.isfinite(cases.weight) & (cases.weight > 0)).all():
            raise ValueError("weight must be above 0.")
        if (cases.truth < 0).any() or (cases.predicted < 0).any():
            raise ValueError(f"Recent cases must be of the classes {self.classes_.tolist()}.")
        return cases

    def save(self, path: str | Path) -> None:
        """Write one file of arrays and JSON. A function given as `metric` is not stored."""
        self._require_fitted()
        parameters = self.get_params() | {"metric": callable(self.metric) or self.metric}
        parameters["classes"] = None if self.classes is None else list(self.classes)
        state = {"parameters": parameters} | {
            name: getattr(self, name) for name in _SAVED_ATTRIBUTES
        }
        parts = _archive.flatten(self._sample, "sample") | _archive.flatten(self.tuning_, "tuning")
        _archive.write(path, state | parts)

    @classmethod
    def load(cls, path: str | Path, *, metric: Metric | None = None) -> Self:
        """Read what `save` wrote. If it was fitted with a function as `metric`, pass that again."""
        state = _archive.read(path)
        self = cls(**state["parameters"])
        if state["parameters"]["metric"] is True:
            if metric is None:
                raise ValueError(f"{path} was fitted with your own distance. Pass it as metric=.")
            self.metric = metric
        self.metric = self.metric or None
        vars(self).update({name: state[name] for name in _SAVED_ATTRIBUTES})
        sample = _archive.unflatten(Sample, state, "sample")
        classes = np.array(state["classes_"], object).tolist()
        self._set_memory(sample, classes, _archive.unflatten(Tuning, state, "tuning"))
        return self

    @property
    def memory_(self) -> Cases:
        return self._sample.cases

    def _start(self, X: Any, predicted: Any, truth: Any, scores: Any) -> None:
        """Note the columns and the classes, with nothing in the memory yet."""
        for name in "memory_size", "n_neighbors":
            value = getattr(self, name)
            self._require(name, isinstance(value, _WHOLE) and value > 0, "a whole number above 0")
        self._require("min_case_share", 0 <= self.min_case_share < 1, "at least 0 and below 1")
        self._require("unfamiliar_margin", self.unfamiliar_margin > 0, "above 0")
        self._require("half_life", self.half_life is None or self.half_life > 0, "above 0")
        self._require("random_state", isinstance(self.random_state, _WHOLE), "a whole number")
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

    def _parameters(self) -> Parameters:
        weights = self._feature_weights(self.feature_weights)
        return Parameters(
            self.n_neighbors, self.min_case_share, self.unfamiliar_margin, weights, self.metric
        )

    def _set_memory(self, sample: Sample, classes: list[Any], tuning: Tuning) -> None:
        self._voting = Voting(sample.cases, as_array(classes), tuning, self._parameters())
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
        group_codes = -1 - serial
        if groups is not None:  # a checksum, so that a group keeps its code from call to call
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
        ends = (0, extra) if window is None else window
        first, stop = (np.broadcast_to(np.asarray(end, np.intp), n) for end in ends)
        if not ((first >= 0) & (first <= stop) & (stop <= extra)).all():
            raise ValueError(f"window must have 0 <= first <= stop <= {extra}, the recent cases.")
        return Queries(features, codes, self._scores(scores, n), recent, first, stop)


@dataclass(eq=False)
class CertainModel:
    """`ICM`'s calls with `predicted` and `scores` asked of `model`. See `ICM.from_model`."""

    model: Any
    icm: ICM

    def predict(self, X: Any) -> np.ndarray:
        return self.model.predict(X)

    def partial_fit(self, X: Any, truth: Any, *, groups: Any = None, ids: Any = None) -> Self:
        """Add outcomes to the memory. The model itself does not change."""
        features, predicted, scores = self._query(X)
        self.icm.partial_fit(features, predicted, truth, scores, groups=groups, ids=ids)
        return self

    def vote(self, X: Any) -> Vote:
        return self.icm.vote(*self._query(X))

    def certainty(self, X: Any) -> np.ndarray:
        return self.vote(X).certainty

    def unfamiliar(self, X: Any) -> np.ndarray:
        return self.vote(X).unfamiliar

    def explain(self, X: Any, *, n_differences: int = 3) -> list[Explanation]:
        return self.icm.explain(*self._query(X), n_differences=n_differences)

    def _query(self, X: Any) -> tuple[Any, np.ndarray, np.ndarray | None]:
        pipeline = getattr(self.model, "best_estimator_", self.model)
        prepare = len(getattr(pipeline, "steps", ())) > 1 and self._needs_preparing(X)
        return _prepared(pipeline[:-1], X) if prepare else X, *self._outputs(X)

    def _needs_preparing(self, X: Any) -> bool:
        """Settled by the first cases. Plain numbers stay as they are, so they explain better."""
        if hasattr(self.icm, "classes_"):
            return (self.icm.feature_names_in_ or [""])[0].startswith(_PREPARED_PREFIX)
        try:
            as_features(X)
        except ValueError:
            return True
        return False

    def _outputs(self, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
        """Predictions, and scores from probabilities or else from decision values."""
        predicted = self.model.predict(X)
        if hasattr(self.model, "predict_proba"):
            return predicted, self.model.predict_proba(X)
        one_against_one = getattr(self.model, "decision_function_shape", None) == "ovo"
        if one_against_one or not hasattr(self.model, "decision_function"):
            return predicted, None
        from scipy.special import softmax

        margins = np.asarray(self.model.decision_function(X), float)
        if margins.ndim == 1:
            margins = np.column_stack([-margins / 2, margins / 2])
        return predicted, softmax(margins, axis=1)


def _prepared(steps: Any, X: Any) -> Any:
    """The frame of numbers that the first `steps` of a pipeline make of text and missing values."""
    import pandas as pd

    features = steps.transform(X)
    if hasattr(features, "toarray"):
        if features.shape[1] > _MOST_SPARSE_FEATURES:
            raise ValueError(
                f"The pipeline makes {features.shape[1]:,} sparse features, too many to measure "
                "distances on. Give ICM().fit a dense embedding, such as TruncatedSVD's."
            )
        features = features.toarray()
    try:
        names = steps.get_feature_names_out()
    except AttributeError:  # a step does not name what it makes
        names = [f"x{j}" for j in range(features.shape[1])]
    return pd.DataFrame(
        np.asarray(features), columns=[f"{_PREPARED_PREFIX}{name}" for name in names]
    )
