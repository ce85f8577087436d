"""Choose the space, the kernel's sharpness and the prior's strength by cross-validation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from icm._neighbours import Index, Neighbours, chunks, nearest
from icm._prior import Prior
from icm._space import Space, distances, log_scores
from icm._voting import Parameters, Tuning, kernel, prior_weight
from icm.cases import Cases

_LEAST_RELEVANCE = 0.02  # A feature that is useless alone may still matter together with others.
_ENOUGH_ERRORS = 50  # With fewer errors than this, no weights are learnt from the errors.
# These are the ratios to try between the variance of the scores and that of the features.
_SCORE_WEIGHTS = (0.5, 0.0, 0.1, 2.0, 10.0)
_SHARPNESSES = (0.25, 1.0, 2.0, 4.0, 8.0, 16.0)
_STRENGTHS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)
_OUTLIER_COORDINATE = 3.0  # Before stretching, only an outlier has a coordinate beyond this.
_USUAL_QUANTILE = 0.99
_LEAST_GAP = 0.02  # This keeps the usual gap above 0 when every case has an exact duplicate.


class _Candidate(NamedTuple):
    loss: float
    space: Space
    sharpness: float
    strength: float


def tune(memory: Cases, queries: Cases, n_classes: int, params: Parameters) -> Tuning:
    """Return the settings under which `memory` votes on `queries` with the least log-loss.

    The queries are past cases, so each is voted on without the cases of its own group. The feature
    weights are chosen first, and then the weight of the scores.
    """
    prior, plain = Prior.fit(queries, n_classes), Space.linear(queries.X)
    if len(np.unique(memory.groups)) < 2:
        plain = replace(plain, metric_stretch=float(params.metric is not None))
        return Tuning(plain, plain, prior)
    chances = prior.chances(queries.predicted, queries.scores, n_classes)
    prior_chance = chances[np.arange(len(queries)), queries.predicted]
    score_variance = log_scores(queries.scores).var(axis=0).sum()
    score_weights = _SCORE_WEIGHTS if score_variance > 1e-12 else (0.0,)

    def attempt(space: Space, score_weight: float) -> _Candidate:
        stretch = np.sqrt(score_weight / score_variance) if score_weight else 0
        index = Index(replace(space, score_stretch=float(stretch)), memory, params.metric)
        return _best_kernel(index, queries, prior_chance, params)

    plain, spaces = _spaces(plain, queries, params)
    best = min((attempt(space, score_weights[0]) for space in spaces), key=lambda r: r.loss)
    best = min([best, *(attempt(best.space, w) for w in score_weights[1:])], key=lambda r: r.loss)
    gaps = [table.min(axis=1) for table in _left_out(Index(plain, memory, params.metric), queries)]
    gap = max(float(np.sqrt(np.quantile(np.concatenate(gaps), _USUAL_QUANTILE))), _LEAST_GAP)
    return Tuning(best.space, plain, prior, best.sharpness, best.strength, gap)


def _spaces(linear: Space, cases: Cases, params: Parameters) -> tuple[Space, list[Space]]:
    """Return the space for testing familiarity, and the spaces to try for voting.

    Each is scaled so that the variances of its coordinates add up to 1.
    """
    if params.metric is not None:
        some = cases.X[:: len(cases) // 300 + 1]
        measured = distances(params.metric, some, some)
        spread = np.sqrt(np.mean(measured**2, where=np.isfinite(measured)) / 2)
        own = replace(linear, metric_stretch=float(1 / (spread or 1)))
        return own, [own]

    def clipped(space: Space) -> np.ndarray:
        return np.clip(space.features(cases.X), -_OUTLIER_COORDINATE, _OUTLIER_COORDINATE)

    def weighted(space: Space, weights: np.ndarray) -> Space:
        variance = clipped(space).var(axis=0, dtype=float) @ weights
        return replace(space, stretch=np.sqrt(weights / (variance if variance > 1e-20 else 1)))

    ranked, given = Space.ranked(cases.X), params.feature_weights
    if given is not None:
        return weighted(linear, given), [weighted(ranked, given)]
    features = clipped(ranked)
    to_class = _relevance(features, cases.truth) + _LEAST_RELEVANCE
    even, wrong = np.ones(len(to_class)), cases.predicted != cases.truth
    candidates = [even, np.sqrt(to_class), to_class]
    if wrong.sum() >= _ENOUGH_ERRORS:
        # These weights can find a region in which the classifier is often wrong.
        to_error = _relevance(features, wrong)
        candidates.append(to_error + _LEAST_RELEVANCE * to_error.max() + 1e-12)
    return weighted(linear, even), [weighted(ranked, weights) for weights in candidates]


def _relevance(features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Return the share of each feature's variance that the outcomes explain (eta squared)."""
    centred = features - features.mean(axis=0, dtype=float)
    between = np.zeros(features.shape[1])
    for outcome in np.unique(outcomes):
        members = centred[outcomes == outcome]
        between += len(members) * members.mean(axis=0) ** 2
    return between / (np.square(centred).sum(axis=0) + 1e-12)


def _left_out(index: Index, queries: Cases) -> Iterator[np.ndarray]:
    """Yield the squared distances for each chunk of queries, infinite within a query's group."""
    for rows in chunks(len(queries), len(index.cases)):
        table = index.squared_distances(queries.X[rows], queries.scores[rows])
        table[queries.groups[rows, None] == index.cases.groups] = np.inf
        yield table


def _best_kernel(
    index: Index, queries: Cases, prior_chance: np.ndarray, params: Parameters
) -> _Candidate:
    """Return the sharpness and strength that give the certainty the least log-loss.

    `prior_chance` is the chance that the prior gives to each query's predicted class.
    """
    parts = [nearest(table, params.n_neighbors) for table in _left_out(index, queries)]
    found = Neighbours(*map(np.concatenate, zip(*parts, strict=True)))
    weight = index.cases.weight[found.indices]
    agreeing = weight * (index.cases.truth[found.indices] == queries.predicted[:, None])
    right = queries.predicted == queries.truth
    results = []
    for sharpness in _SHARPNESSES:
        near = kernel(found.distance, sharpness)
        total, agreed = np.einsum("ij,ij->i", near, weight), np.einsum("ij,ij->i", near, agreeing)
        for strength in _STRENGTHS:
            alpha = prior_weight(total, strength, params.min_case_share)
            certainty = (agreed + alpha * prior_chance) / (total + alpha)
            loss = -np.log(np.where(right, certainty, 1 - certainty) + 1e-6) @ queries.weight
            results.append(_Candidate(float(loss), index.space, sharpness, strength))
    return min(results, key=lambda result: result.loss)
