"""`CountingICM`: the chance of an event, by a vote that anyone can check by counting.

    chance = (events among the similar cases + prior_cases * stated chance) / (cases + prior_cases)

A similar case was given about the query's chance by the classifier, and of those is among the
nearest in its features. That is matching within a caliper: Rosenbaum and Rubin, The American
Statistician 39 (1985), 33-38. Every case has one vote.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from icm._estimator import Estimator
from icm._neighbours import chunks, nearest
from icm._space import Space
from icm._validation import Window, as_features, as_scores, as_window, feature_names
from icm.track_record import Correction, TrackRecord

_EXTREME = 7.0  # Beyond these log-odds, about 1 in 1,000, all chances are within the caliper.
_TINY = 1e-12
_CALIPER = 0.5  # the largest difference in log-odds between a query and a similar case
_CANDIDATES = 5  # For each vote, so many cases of the nearest stated chance are measured.

Outcomes = tuple[ArrayLike, ArrayLike, ArrayLike]  # X, scores and truth


@dataclass(frozen=True)
class Count:
    """The result of `CountingICM.count`. A field has shape (queries,) unless another is given.

    chances: the chance of each class, with shape (queries, classes).
    chance: the chance of the event, which is the sum of its classes' chances.
    cases, events: how many similar cases voted, and in how many of them the event happened.
    case_share: the share of the vote that they carried. The classifier's scores carried the rest.
    similar: their rows, nearest first and then -1, with shape (queries, n_neighbors). The rows of
        the recent cases follow those of the memory.
    correction: what the track record of the recent cases made of the classifier's own chance.
    outlying: the column of a feature that lies outside the memory's range, or -1 if none does.
    """

    chances: np.ndarray
    chance: np.ndarray
    cases: np.ndarray
    events: np.ndarray
    case_share: np.ndarray
    similar: np.ndarray
    correction: Correction
    outlying: np.ndarray

    @property
    def unfamiliar(self) -> np.ndarray:
        """Whether each query has a feature outside the range of the memory."""
        return self.outlying >= 0


class _Points(NamedTuple):
    """Cases or queries. `axes` has shape (features, cases), and `level` is the stated log-odds."""

    axes: np.ndarray
    level: np.ndarray


@dataclass(eq=False, kw_only=True)
class CountingICM(Estimator):
    """Estimate the chance of an event from similar cases that each have one vote.

    Nothing is tuned, so fitting takes milliseconds. The cases must be a fair sample: you may choose
    them by their features or scores, but never by their outcome.

    event: the columns of `scores` whose classes make up the event.
    n_neighbors: the most cases that vote on each query.
    prior_cases: the classifier's own scores count as much as this many cases.
    unfamiliar_margin: a query is unfamiliar if a feature lies outside the memory's range by more
        than this share of that range.
    """

    event: Any = (1,)
    n_neighbors: int = 100
    prior_cases: float = 150.0
    unfamiliar_margin: float = 0.1

    def fit(self, X: ArrayLike, scores: ArrayLike, truth: ArrayLike) -> Self:
        """Remember past cases that the classifier was not trained on, and return this ICM.

        X: the features, with shape (cases, features). NaN stands for a value that is not known.
        scores: the classifier's probabilities, with shape (cases, classes).
        truth: the column of `scores` of each case's true class, with shape (cases,).
        """
        self._require_counts("n_neighbors")
        self._require("prior_cases", 0 < self.prior_cases < np.inf, "above 0")
        self._require("unfamiliar_margin", self.unfamiliar_margin >= 0, "at least 0")
        features = as_features(X, missing=True)
        table = as_scores(scores, len(features))
        classes = np.arange(table.shape[1])
        in_event = np.isin(classes, self.event)
        fitting = np.isin(self.event, classes).all() and 0 < in_event.sum() < len(classes)
        self._require("event", fitting, f"some but not all of the columns {classes.tolist()}")
        known = ~np.isnan(features)
        if not known.any(axis=0).all():
            raise ValueError("X must hold at least one case, and a value of every feature.")
        self._truth = _as_columns(truth, table)
        self.n_features_in_, self.feature_names_in_ = features.shape[1], feature_names(X)
        self.classes_, self._in_event = classes, in_event

        low, self._usual, high = np.nanquantile(features, (0, 0.5, 1), axis=0)
        margin = self.unfamiliar_margin * np.where(high > low, high - low, np.abs(high))
        self._familiar = low - margin, high + margin
        self._space = Space.ranked(np.where(known, features, self._usual))
        points = self._points(features, table)
        self._rows = np.argsort(points.level, kind="stable")
        self._memory = _Points(points.axes[:, self._rows].copy(), points.level[self._rows])
        return self

    def count(
        self,
        X: ArrayLike,
        scores: ArrayLike,
        *,
        recent: Outcomes | None = None,
        window: Window | None = None,
    ) -> Count:
        """Vote on each query. A query gets exactly the same numbers alone as in any batch.

        X, scores: as for `fit`. A feature that is NaN plays no part in finding similar cases.
        recent: the X, scores and truth of the classifier's latest cases, in order of time. They
            vote where they are similar, and their `TrackRecord` corrects the rest of the vote.
        window: two arrays (first, stop), each with shape (queries,). Only the recent cases from
            first[i] up to stop[i] then bear on query i.
        """
        self._require_fitted()
        features, table = self._checked(X, scores)
        past, past_table = self._checked(*recent[:2]) if recent else (features[:0], table[:0])
        past_truth = _as_columns(recent[2] if recent else [], past_table)
        ends = as_window(window, len(features), len(past))
        record = TrackRecord(self._stated(past_table), self._in_event[past_truth])
        correction = record.correct(self._stated(table), window=ends)

        similar = self._similar(features, table, self._points(past, past_table), *ends)
        stored, own = _tally(similar, self._truth, past_truth, len(self.classes_))
        # The memory and the scores know nothing of the recent past, so the record corrects both.
        votes = own + self._corrected(stored + self.prior_cases * table, correction.factor)
        chances, counts = votes / votes.sum(axis=1, keepdims=True), stored + own
        cases = counts.sum(axis=1)
        outside = (features < self._familiar[0]) | (features > self._familiar[1])
        return Count(
            chances=chances,
            chance=self._stated(chances),
            cases=cases,
            events=counts[:, self._in_event].sum(axis=1),
            case_share=cases / (cases + self.prior_cases),
            similar=similar,
            correction=correction,
            outlying=np.where(outside.any(axis=1), outside.argmax(axis=1), -1),
        )

    def _checked(self, X: Any, scores: Any) -> tuple[np.ndarray, np.ndarray]:
        features = as_features(X, self.feature_names_in_, self.n_features_in_, missing=True)
        return features, as_scores(scores, len(features), self.classes_.tolist())

    def _stated(self, scores: np.ndarray) -> np.ndarray:
        return np.minimum(scores[:, self._in_event].sum(axis=1), 1)

    def _points(self, features: np.ndarray, scores: np.ndarray) -> _Points:
        """Place cases in the space. A value that is not known is taken as the usual one."""
        filled = np.where(np.isnan(features), self._usual, features)
        chance = self._stated(scores)
        level = np.log((chance + _TINY) / (1 - chance + _TINY)).astype(np.float32)
        return _Points(np.ascontiguousarray(self._space.features(filled).T), level)

    def _corrected(self, votes: np.ndarray, factor: np.ndarray) -> np.ndarray:
        """Return as many `votes`, with the odds of the event multiplied by `factor`."""
        total = votes.sum(axis=1, keepdims=True)
        moved = votes * np.where(self._in_event, factor[:, None], 1)
        return moved * (total / moved.sum(axis=1, keepdims=True))

    def _similar(
        self,
        features: np.ndarray,
        scores: np.ndarray,
        recent: _Points,
        first: np.ndarray,
        stop: np.ndarray,
    ) -> np.ndarray:
        """Return the rows of each query's similar cases, as `Count.similar` has them."""
        queries, size = self._points(features, scores), len(self._rows)
        known, level = ~np.isnan(features), queries.level
        width = min(_CANDIDATES * self.n_neighbors, size)
        rank = sum(np.searchsorted(self._memory.level, level, s) for s in ("left", "right")) // 2
        lowest = np.clip(rank - width // 2, 0, size - width)
        similar = np.empty((len(features), self.n_neighbors), np.int32)
        widest = int((stop - first).max(initial=0))
        for rows in chunks(len(features), width + widest):
            table = np.full((rows.stop - rows.start, width + widest), np.inf, np.float32)
            here = np.ascontiguousarray(queries.axes[:, rows].T), known[rows], level[rows]
            _measure(*here, *self._memory, lowest[rows], lowest[rows] + width, table, 0)
            _measure(*here, *recent, first[rows], stop[rows], table, width)
            column, distance = nearest(table, self.n_neighbors)
            stored = self._rows[lowest[rows, None] + np.minimum(column, width - 1)]
            found = np.where(column < width, stored, size + first[rows, None] + column - width)
            similar[rows] = np.where(np.isfinite(distance), found, -1)
        return similar


def _as_columns(truth: ArrayLike, scores: np.ndarray) -> np.ndarray:
    columns, (cases, classes) = np.asarray(truth), scores.shape
    if columns.shape != (cases,) or not np.isin(columns, range(classes)).all():
        raise ValueError(
            f"truth must give a column of scores, from 0 to {classes - 1}, for each of the {cases} "
            "cases. For labels, pass numpy.searchsorted(model.classes_, labels)."
        )
    return columns.astype(np.intp)


@njit(cache=True, nogil=True)
def _measure(
    queries: np.ndarray,
    known: np.ndarray,
    level: np.ndarray,
    axes: np.ndarray,
    case_level: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    table: np.ndarray,
    offset: int,
) -> None:
    """Write the squared distances from query i to the cases from first[i] up to stop[i].

    They go into row i of `table` from the column `offset`, and are infinite beyond the caliper.
    """
    for i in range(len(queries)):
        row, levels = table[i, offset : offset + stop[i] - first[i]], case_level[first[i] : stop[i]]
        own = min(max(level[i], -_EXTREME), _EXTREME)
        for j in range(len(row)):
            apart = abs(min(max(levels[j], -_EXTREME), _EXTREME) - own)
            row[j] = 0.0 if apart <= _CALIPER else np.inf
        for k in range(len(axes)):
            if known[i, k]:
                axis, here = axes[k, first[i] : stop[i]], queries[i, k]
                for j in range(len(row)):
                    row[j] += (axis[j] - here) ** 2


@njit(cache=True, nogil=True)
def _tally(
    similar: np.ndarray, stored: np.ndarray, recent: np.ndarray, n_classes: int
) -> np.ndarray:
    """Count each true class among the similar cases of the memory, and among the recent ones."""
    counts = np.zeros((2, len(similar), n_classes), np.int64)
    for i in range(len(similar)):
        for row in similar[i]:
            if row >= len(stored):
                counts[1, i, recent[row - len(stored)]] += 1
            elif row >= 0:
                counts[0, i, stored[row]] += 1
    return counts
