"""Hold the vote: of the memory, any recent cases, and the prior. Nothing here changes state."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from icm._neighbours import Neighbours, Index, chunks, nearest
from icm._prior import Prior
from icm._space import Metric, Space
from icm.cases import Cases
from icm.results import Difference, Explanation, SimilarCase, Vote

_WIDTH_RANK = 10  # the kernel is as wide as the distance to this neighbour


@dataclass(frozen=True)
class Tuning:
    """All that is learnt beside the cases themselves."""

    space: Space  # for voting
    plain: Space  # for familiarity: linear, and blind to scores and outcomes
    prior: Prior
    sharpness: float = 1.0
    strength: float = 1.0  # the prior counts as this many cases at the nearest one's distance
    usual_gap: float = 0.0  # nearly all left-out cases have a case this near; 0 if none is left


class Parameters(NamedTuple):
    """What the user has fixed."""

    n_neighbors: int
    min_case_share: float
    unfamiliar_margin: float
    feature_weights: np.ndarray | None
    metric: Metric | None


class Queries(NamedTuple):
    X: np.ndarray
    predicted: np.ndarray  # codes; -1 for a class never seen
    scores: np.ndarray
    recent: Cases | None
    first: np.ndarray  # query i sees recent[first[i]:stop[i]]
    stop: np.ndarray


class _Result(NamedTuple):
    """The shares of the vote on a chunk of queries."""

    rows: slice
    found: Neighbours  # indices in the memory, and past its end in the recent cases
    shares: np.ndarray  # (queries, neighbours)
    prior_share: np.ndarray
    prior: np.ndarray  # (queries, classes)
    chances: np.ndarray
    certainty: np.ndarray
    remoteness: np.ndarray


class Voting:
    def __init__(
        self, memory: Cases, classes: np.ndarray, tuning: Tuning, params: Parameters
    ) -> None:
        self._memory, self._classes, self._tuning, self._params = memory, classes, tuning, params
        self._voting_index = Index(tuning.space, memory, params.metric)
        self._familiarity_index = Index(tuning.plain, memory, params.metric)
        self._guess = 1 / max(len(classes), 2)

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
        # One spare entry, for the index 0 that stands for no case when there are none at all.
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
        """A test of its own, since the vote's kernel widens to reach cases however far they are."""
        reach = self._tuning.usual_gap * self._params.unfamiliar_margin
        if not reach > 0:
            return np.full(rows.stop - rows.start, np.inf)
        table = self._familiarity_index.squared_distances(queries.X[rows], queries.scores[rows])
        gap = table.min(axis=1, initial=np.inf)
        return np.where(queries.predicted[rows] < 0, np.inf, np.sqrt(gap, dtype=float) / reach)

    def _neighbours(self, queries: Queries, rows: slice, recent: Index | None) -> Neighbours:
        X, scores, n = queries.X[rows], queries.scores[rows], self._params.n_neighbors
        found = nearest(self._voting_index.squared_distances(X, scores), n)
        if recent is None:
            return found
        extra = _nearest_in_windows(recent, X, scores, queries.first[rows], queries.stop[rows], n)
        # Reversed and with the recent cases last, so that ties still go to the later case.
        indices = np.hstack([found.indices[:, ::-1], extra.indices[:, ::-1] + len(self._memory)])
        both = nearest(np.hstack([found.distance[:, ::-1], extra.distance[:, ::-1]]), n)
        return both._replace(indices=np.take_along_axis(indices, both.indices, axis=1))

    def _similar(
        self, query: np.ndarray, voters: Cases, chunk: _Result, i: int, names: list[str], n: int
    ) -> tuple[SimilarCase, ...]:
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
    """exp(-sharpness (D - D_1) / D_10) for squared distances in order; 0 for no case."""
    near = distance[:, :_WIDTH_RANK]
    width = near[:, -1:]
    if np.isinf(width).any():
        width = np.where(np.isinf(near), 0, near).max(axis=1, keepdims=True)
    least = np.minimum(near[:, :1], width)
    with np.errstate(over="ignore"):
        return np.exp((distance - least) * (np.float32(-sharpness) / np.maximum(width, 1e-20)))


def prior_weight(case_weight: np.ndarray, strength: float, min_case_share: float) -> np.ndarray:
    """The prior's weight beside the cases' total: `strength`, unless that breaks the floor."""
    if not min_case_share:
        return np.full_like(case_weight, strength)
    most = case_weight * (1 / min_case_share - 1)
    return np.where(case_weight > 0, np.minimum(strength, most), strength)


def _nearest_in_windows(
    index: Index, X: np.ndarray, scores: np.ndarray, first: np.ndarray, stop: np.ndarray, n: int
) -> Neighbours:
    """Measure against the span that covers all windows; halve the queries if that is wasteful."""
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
    """For each case, the `n` features that add most to its distance; `squares` is what they add."""
    largest = np.argsort(-squares, axis=1, kind="stable")[:, :n].tolist()
    shares = (squares / (squares.sum(axis=1, keepdims=True) + 1e-300)).tolist()
    here = query.tolist()
    return [
        tuple(Difference(names[j], here[j], case[j], share[j]) for j in columns if share[j] > 0)
        for case, share, columns in zip(cases.tolist(), shares, largest, strict=True)
    ]
