"""Let the nearest cases and the prior vote on each query. Voting never changes the memory.

    chance(c) = (sum of w_i over cases whose true class is c + alpha prior(c)) / (sum w_i + alpha)

w_i is a case's own weight times the `kernel` of its distance, and alpha is the `prior_weight`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from icm._neighbours import Index, Neighbours, chunks, nearest
from icm._prior import Prior
from icm._space import Metric, Space
from icm.cases import Cases
from icm.results import Difference, Explanation, SimilarCase, Vote

_WIDTH_RANK = 10  # The kernel is as wide as the distance to the neighbour of this rank.


@dataclass(frozen=True)
class Tuning:
    """Everything that an ICM learns apart from the cases themselves.

    space: the coordinates in which the nearest cases are found.
    plain: the coordinates in which familiarity is tested. They are linear in the features, and
        depend on neither scores nor outcomes.
    prior: the chance of each class before any case has voted.
    sharpness: how fast a case's weight falls with its distance.
    strength: the prior counts as much as this many cases at the distance of the nearest one.
    usual_gap: 99% of left-out cases have another case within this distance in `plain`. It is 0
        if there were too few cases to leave any out.
    """

    space: Space
    plain: Space
    prior: Prior
    sharpness: float = 1.0
    strength: float = 1.0
    usual_gap: float = 0.0


class Parameters(NamedTuple):
    """The parameters of `ICM` that voting and tuning need."""

    n_neighbors: int
    min_case_share: float
    unfamiliar_margin: float
    feature_weights: np.ndarray | None
    metric: Metric | None


class Queries(NamedTuple):
    """Checked queries, with the recent cases that may vote on them.

    `predicted` holds class codes, with -1 for a class that was never seen. The recent cases that
    vote on query i are `recent[first[i]:stop[i]]`.
    """

    X: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    recent: Cases | None
    first: np.ndarray
    stop: np.ndarray


class _Result(NamedTuple):
    """The vote on the chunk of queries at `rows`.

    `found` indexes the memory followed by the recent cases. `shares` has shape (queries,
    neighbours), `prior` and `chances` have shape (queries, classes), and the rest (queries,).
    """

    rows: slice
    found: Neighbours
    shares: np.ndarray
    prior_share: np.ndarray
    prior: np.ndarray
    chances: np.ndarray
    certainty: np.ndarray
    remoteness: np.ndarray


class Voting:
    """A tuned memory that is ready to vote on queries and to explain its votes."""

    def __init__(
        self, memory: Cases, classes: np.ndarray, tuning: Tuning, params: Parameters
    ) -> None:
        self._memory, self._classes, self._tuning, self._params = memory, classes, tuning, params
        self._voting_index = Index(tuning.space, memory, params.metric)
        self._familiarity_index = Index(tuning.plain, memory, params.metric)
        self._guess = 1 / max(len(classes), 2)
        self._true_classes = np.union1d(
            memory.truth, np.flatnonzero(tuning.prior.record.sum(axis=0))
        )

    def vote(self, queries: Queries) -> Vote:
        chances = np.empty((len(queries.X), len(self._classes)))
        certainty, case_share, remoteness = np.empty((3, len(queries.X)))
        for chunk in self._vote_in_chunks(queries):
            chances[chunk.rows], certainty[chunk.rows] = chunk.chances, chunk.certainty
            case_share[chunk.rows] = 1 - chunk.prior_share
            remoteness[chunk.rows] = chunk.remoteness
        return Vote(self._classes, chances, certainty, case_share, remoteness)

    def explain(
        self, queries: Queries, labels: list[Any], names: list[str], n_differences: int
    ) -> list[Explanation]:
        voters = self._memory + queries.recent if queries.recent else self._memory
        explanations = []
        for chunk in self._vote_in_chunks(queries):
            for i, row in enumerate(range(chunk.rows.start, chunk.rows.stop)):
                familiar, code = chunk.remoteness[i] <= 1, queries.predicted[row]
                explanation = Explanation(
                    predicted=labels[row],
                    certainty=float(chunk.certainty[i]),
                    unfamiliar=not familiar,
                    cases=self._similar(queries.X[row], voters, chunk, i, names, n_differences),
                    prior=float(chunk.prior[i, code] if familiar else self._guess),
                    prior_share=float(chunk.prior_share[i]),
                    classes=self._classes,
                    prior_chances=chunk.prior[i],
                )
                explanations.append(explanation)
        return explanations

    def _vote_in_chunks(self, queries: Queries) -> Iterator[_Result]:
        tuning, params, n = self._tuning, self._params, len(self._classes)
        recent = Index(tuning.space, queries.recent, params.metric) if queries.recent else None
        parts = [self._memory, recent.cases] if recent else [self._memory]
        # A missing neighbour has index 0, so an extra entry is needed in case there are no cases.
        truth = np.concatenate([*(part.truth for part in parts), [0]])
        weight = np.concatenate([*(part.weight for part in parts), [0]])
        widest = int((queries.stop - queries.first).max(initial=0))
        for rows in chunks(len(queries.X), len(self._memory) + widest):
            predicted, each = queries.predicted[rows], np.arange(rows.stop - rows.start)
            remoteness = self._remoteness(queries, rows)
            familiar = remoteness <= 1
            found = self._neighbours(queries, rows, recent)
            shares = kernel(found.distance, tuning.sharpness) * weight[found.indices]
            shares[~familiar] = 0
            total = shares.sum(axis=1)
            alpha = prior_weight(total, tuning.strength, params.min_case_share)
            shares /= (total + alpha)[:, None]
            prior_share, prior = alpha / (total + alpha), np.full((len(each), n), self._guess)
            chances, certainty = prior, np.full(len(each), self._guess)
            if familiar.any():
                scores = queries.scores[rows][familiar]
                prior[familiar] = tuning.prior.chances(predicted[familiar], scores, n)
                cells = truth[found.indices] + n * each[:, None]
                voted = np.bincount(cells.ravel(), shares.ravel(), prior.size).reshape(-1, n)
                chances = np.minimum(voted + prior * prior_share[:, None], 1)
                certainty = chances[each, predicted]
            yield _Result(rows, found, shares, prior_share, prior, chances, certainty, remoteness)

    def _remoteness(self, queries: Queries, rows: slice) -> np.ndarray:
        """Return each query's distance to the memory, divided by the largest familiar distance.

        The weights cannot show this, because the kernel widens to reach cases however far away.
        """
        reach = self._tuning.usual_gap * self._params.unfamiliar_margin
        if not reach > 0:
            return np.full(rows.stop - rows.start, np.inf)
        table = self._familiarity_index.squared_distances(queries.X[rows], queries.scores[rows])
        gap = table.min(axis=1, initial=np.inf)
        seen = np.isin(queries.predicted[rows], self._true_classes)
        return np.where(seen, np.sqrt(gap, dtype=float) / reach, np.inf)

    def _neighbours(self, queries: Queries, rows: slice, recent: Index | None) -> Neighbours:
        """Return the nearest cases among the memory and each query's window of recent cases."""
        X, scores, n = queries.X[rows], queries.scores[rows], self._params.n_neighbors
        found = nearest(self._voting_index.squared_distances(X, scores), n)
        if recent is None:
            return found
        extra = _nearest_in_windows(recent, X, scores, queries.first[rows], queries.stop[rows], n)
        # Ties go to the later column, so reverse each list and put the recent cases last.
        indices = np.hstack([found.indices[:, ::-1], extra.indices[:, ::-1] + len(self._memory)])
        both = nearest(np.hstack([found.distance[:, ::-1], extra.distance[:, ::-1]]), n)
        return both._replace(indices=np.take_along_axis(indices, both.indices, axis=1))

    def _similar(
        self, query: np.ndarray, voters: Cases, chunk: _Result, i: int, names: list[str], n: int
    ) -> tuple[SimilarCase, ...]:
        """Describe the cases that voted on query `i` of `chunk`, with `n` differences for each."""
        order = np.argsort(-chunk.shares[i], kind="stable")
        order = order[np.isfinite(chunk.found.distance[i, order])]
        indices = chunk.found.indices[i, order]
        cases, classes, space = voters[indices], self._classes.tolist(), self._tuning.space
        squares = np.square(space.features(cases.X) - space.features(query[None]), dtype=float)
        differing = _differences(names, query, cases.X, squares, n)
        ids = list(cases.ids) if cases.ids.dtype.kind == "M" else cases.ids.tolist()
        return tuple(
            SimilarCase(
                id=ids[j],
                weight=float(chunk.shares[i, rank]),
                truth=classes[cases.truth[j]],
                predicted=classes[cases.predicted[j]],
                distance=float(chunk.found.distance[i, rank]) ** 0.5,
                recent=bool(indices[j] >= len(self._memory)),
                differences=differing[j],
            )
            for j, rank in enumerate(order)
        )


def kernel(distance: np.ndarray, sharpness: float) -> np.ndarray:
    """Return exp(-sharpness (D - D_1) / D_10), or 0 where there is no case.

    Each row of `distance` holds squared distances D in rising order, and D_n is the n-th of them.
    """
    near = distance[:, :_WIDTH_RANK]
    width = near[:, -1:]
    if np.isinf(width).any():
        width = np.where(np.isinf(near), 0, near).max(axis=1, keepdims=True)
    least = np.minimum(near[:, :1], width)
    with np.errstate(over="ignore"):
        return np.exp((distance - least) * (np.float32(-sharpness) / np.maximum(width, 1e-20)))


def prior_weight(case_weight: np.ndarray, strength: float, min_case_share: float) -> np.ndarray:
    """Return the prior's weight: `strength`, or less if the cases need it for `min_case_share`."""
    if not min_case_share:
        return np.full_like(case_weight, strength)
    most = case_weight * (1 / min_case_share - 1)
    return np.where(case_weight > 0, np.minimum(strength, most), strength)


def _nearest_in_windows(
    index: Index, X: np.ndarray, scores: np.ndarray, first: np.ndarray, stop: np.ndarray, n: int
) -> Neighbours:
    """Return the `n` nearest cases to query i among the cases from first[i] up to stop[i].

    All queries are measured against one span that covers every window. If that span is much longer
    than the windows, the queries are first split in two.
    """
    span = slice(first.min(), stop.max())
    if span.stop - span.start > 2 * (stop - first).max() + 512:
        order = np.argsort(first, kind="stable")
        halves = [
            _nearest_in_windows(index, X[half], scores[half], first[half], stop[half], n)
            for half in np.array_split(order, 2)
        ]
        back = np.argsort(order)
        return Neighbours(*(np.concatenate(part)[back] for part in zip(*halves, strict=True)))
    table, indices = index.squared_distances(X, scores, span), np.arange(span.start, span.stop)
    table[(indices < first[:, None]) | (indices >= stop[:, None])] = np.inf
    found = nearest(table, n)
    return found._replace(indices=np.minimum(found.indices + span.start, len(index.cases) - 1))


def _differences(
    names: list[str], query: np.ndarray, cases: np.ndarray, squares: np.ndarray, n: int
) -> list[tuple[Difference, ...]]:
    """Return, for each case, the `n` features that add most to its distance from `query`.

    `squares` is what each feature adds to the squared distance, with shape (cases, features).
    """
    largest = np.argsort(-squares, axis=1, kind="stable")[:, :n].tolist()
    shares = (squares / (squares.sum(axis=1, keepdims=True) + 1e-300)).tolist()
    here = query.tolist()
    return [
        tuple(Difference(names[j], here[j], case[j], share[j]) for j in columns if share[j] > 0)
        for case, share, columns in zip(cases.tolist(), shares, largest, strict=True)
    ]
