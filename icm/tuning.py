"""Choose the space, the kernel and the prior's strength by the loss on left-out cases."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from icm.cases import Cases
from icm.neighbours import Neighbours, Scope
from icm.prior import Prior
from icm.space import Index, Metric, Space, distances, log_scores
from icm.vote import closeness, prior_weight

_SCORE_WEIGHTS = (0.0, 0.1, 0.5, 2.0, 10.0)
_SHARPNESSES = (0.25, 1.0, 2.0, 4.0, 8.0, 16.0)
_STRENGTHS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)
_USUAL_GAP = 0.99  # the quantile of left-out distances to the nearest case


@dataclass(frozen=True)
class Tuning:
    """All that is learnt beside the cases themselves."""

    space: Space
    prior: Prior
    sharpness: float
    strength: float  # the prior counts as this many cases at the nearest one's distance
    usual_gap: float  # how far the nearest case is, at most, for nearly all left-out cases


class Rules(NamedTuple):
    """What the user has fixed."""

    n_neighbors: int
    min_case_share: float
    feature_weights: np.ndarray | None
    metric: Metric | None


def tune(memory: Cases, trials: Cases, n_classes: int, rules: Rules) -> Tuning:
    """Vote on `trials` with `memory`, each without its own group, and keep what does best."""
    prior = Prior.fit(trials, n_classes)
    width = memory.X.shape[1]
    if len(np.unique(memory.groups)) < 2:
        space = Space(np.zeros(width), np.ones(width if rules.metric is None else 1), 0.0)
        return Tuning(space, prior, 1.0, 1.0, 0.0)
    chances = prior.chances(trials.predicted, trials.scores, n_classes)
    belief = chances[np.arange(len(trials)), trials.predicted]
    plain, spread = (
        _plain_space(trials, rules),
        np.sqrt(log_scores(trials.scores).var(axis=0).sum()),
    )
    best = None
    for score_weight in _SCORE_WEIGHTS if spread else (0.0,):
        space = replace(plain, score_stretch=float(np.sqrt(score_weight) / (spread or 1)))
        found = _left_out(Index(space, memory, rules.metric), trials, rules.n_neighbors)
        loss, sharpness, strength = _best_kernel(found, memory, trials, belief, rules)
        if best is None or loss < best[0]:
            gap = float(np.sqrt(np.quantile(found.gap, _USUAL_GAP)))
            best = loss, Tuning(space, prior, sharpness, strength, gap)
    assert best is not None
    return best[1]


def _plain_space(cases: Cases, rules: Rules) -> Space:
    """Standardised features, scaled so that their variances add up to 1."""
    X = cases.X.astype(float)
    centre = X.mean(axis=0)
    if rules.metric is not None:
        some = cases.X[:: len(X) // 300 + 1]
        typical = np.sqrt(np.mean(distances(rules.metric, some, some) ** 2) / 2)
        return Space(centre, np.array([1 / (typical or 1)]), 0.0)
    constant = np.ptp(X, axis=0) == 0
    spread = np.where(constant, np.maximum(np.abs(centre), 1), X.std(axis=0))
    weights = np.ones(X.shape[1]) if rules.feature_weights is None else rules.feature_weights
    return Space(centre, np.sqrt(weights / weights.sum()) / spread, 0.0)


def _left_out(index: Index, trials: Cases, n: int) -> Neighbours:
    scope = Scope.all(len(trials), len(index.cases))
    scope = scope._replace(query_groups=trials.groups, case_groups=index.cases.groups)
    chunks = [found for _, found in index.search(trials.X, trials.scores, n, scope)]
    return Neighbours(*map(np.concatenate, zip(*chunks, strict=True)))


def _best_kernel(
    found: Neighbours, memory: Cases, trials: Cases, belief: np.ndarray, rules: Rules
) -> tuple[float, float, float]:
    """The least log-loss of the certainty, with the sharpness and strength that give it."""
    weight = memory.weight[found.index]
    agreeing = weight * (memory.truth[found.index] == trials.predicted[:, None])
    right = trials.predicted == trials.truth
    results = []
    for sharpness in _SHARPNESSES:
        near = closeness(found.distance, sharpness)
        total, agreed = np.einsum("ij,ij->i", near, weight), np.einsum("ij,ij->i", near, agreeing)
        for strength in _STRENGTHS:
            extra = prior_weight(total, strength, rules.min_case_share)
            certainty = (agreed + extra * belief) / (total + extra)
            loss = -np.log(np.where(right, certainty, 1 - certainty) + 1e-6) @ trials.weight
            results.append((float(loss), sharpness, strength))
    return min(results)
