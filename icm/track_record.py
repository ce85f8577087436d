"""`TrackRecord`: correct the chances that a classifier states by how it has done of late.

The factor on a stated chance's odds is a Mantel-Haenszel odds ratio over the record's cases:

    factor = (sum of w (1 - p) where the event happened + a) / (sum of w p where it did not + a)

p is the chance that was stated for a case, w its weight for this query, and `a` holds the factor
near 1 while the record is short. Mantel and Haenszel, J. Natl. Cancer Inst. 22 (1959), 719-748.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from icm._validation import Window, as_window

_EXTREME = 1e-4  # Stated chances count as at least this far from 0 and 1.
# A past case has no weight if its stated odds were under 10% of the query's, and full weight from
# 30% on.
_EASIER = 0.1, 0.3
# The term `a` is one event, plus the variance of the number of events in 20 cases like the query.
_LEAST_STRENGTH, _STRENGTH_CASES = 1.0, 20.0
# The factor has half its effect if the events differ from the stated chances by this many standard
# deviations: one if it raises the chance, and two if it lowers it.
_HALF_BELIEVED = 1.0, 2.0
_SIGNIFICANT = 3.0  # standard deviations


@dataclass(frozen=True)
class Correction:
    """What a track record makes of each stated chance. Each field has shape (queries,).

    chance: the corrected chance.
    factor: the factor by which the record multiplied the odds.
    cases: how many of the record's cases bore on the query.
    observed, expected: the events among those cases, and the sum of the chances stated for them.
    surprise: by how many standard deviations the events exceed the stated chances, as weighted.
    """

    chance: np.ndarray
    factor: np.ndarray
    cases: np.ndarray
    observed: np.ndarray
    expected: np.ndarray
    surprise: np.ndarray

    @property
    def understated(self) -> np.ndarray:
        """Whether the event has happened significantly more often than the classifier said."""
        return self.surprise > _SIGNIFICANT

    @property
    def overstated(self) -> np.ndarray:
        """Whether the event has happened significantly less often than the classifier said."""
        return self.surprise < -_SIGNIFICANT


class TrackRecord:
    """The chances that a classifier gave to an event, and whether the event then happened.

    The event is whatever you must not be surprised by, such as one class or "the prediction is
    wrong". Cases that were stated as far safer than a query have no bearing on it, so no run of
    easy cases can lower the chance in a hard one. The cases should be roughly independent.

    stated: the chance that was given to the event in each case, with shape (cases,).
    happened: whether it happened, with shape (cases,).
    """

    def __init__(self, stated: ArrayLike, happened: ArrayLike) -> None:
        self.stated, outcomes = _as_chances(stated), np.asarray(happened)
        if outcomes.shape != self.stated.shape or not np.isin(outcomes, (0, 1)).all():
            raise ValueError(f"happened must hold True or False for each of {len(self)} cases.")
        self.happened = outcomes.astype(bool)

    def __len__(self) -> int:
        return len(self.stated)

    def correct(self, stated: ArrayLike, *, window: Window | None = None) -> Correction:
        """Correct the chances that the classifier states now, which have shape (queries,).

        window: two arrays (first, stop), each with shape (queries,). Only the cases from first[i]
            up to stop[i] then bear on query i. A query gets the same numbers alone as in a batch.
        """
        chance = _as_chances(stated)
        first, stop = as_window(window, len(chance), len(self))
        past, now = (np.clip(each, _EXTREME, 1 - _EXTREME) for each in (self.stated, chance))
        sums = _sums(past, self.happened, now, first, stop)
        missed, feared, variance, cases, observed, expected = sums.T
        strength = _LEAST_STRENGTH + _STRENGTH_CASES * now * (1 - now)
        surprise = (missed - feared) / np.sqrt(variance + 1)
        half = np.where(surprise > 0, *_HALF_BELIEVED)
        belief = surprise**2 / (surprise**2 + half**2)
        factor = ((missed + strength) / (feared + strength)) ** belief
        corrected = chance * factor / (1 + chance * (factor - 1))
        return Correction(
            corrected, factor, cases.astype(int), observed.astype(int), expected, surprise
        )


def _as_chances(values: ArrayLike) -> np.ndarray:
    chances = np.asarray(values, float)
    if chances.ndim != 1 or not ((chances >= 0) & (chances <= 1)).all():
        raise ValueError("stated must hold one chance from 0 to 1 for each case, and no NaN.")
    return chances


@njit(cache=True, nogil=True)
def _sums(
    past: np.ndarray, happened: np.ndarray, now: np.ndarray, first: np.ndarray, stop: np.ndarray
) -> np.ndarray:
    """Return, for each query, the six sums over its window that `TrackRecord.correct` unpacks."""
    odds = past / (1 - past)
    inverse_root, sums = 1 / np.sqrt(odds), np.empty((len(now), 6))
    least, full = _EASIER
    for i in range(len(now)):
        own = now[i] / (1 - now[i])
        root, inverse = np.sqrt(own), 1 / own
        missed = feared = variance = cases = observed = expected = 0.0
        for j in range(first[i], stop[i]):
            # Harder cases hold more events. They count for less, so as not to drown the like ones.
            weight = min((odds[j] * inverse - least) / (full - least), root * inverse_root[j], 1.0)
            if weight > 0:
                missed += weight * happened[j] * (1 - past[j])
                feared += weight * (1 - happened[j]) * past[j]
                variance += weight**2 * past[j] * (1 - past[j])
                cases, observed, expected = cases + 1, observed + happened[j], expected + past[j]
        sums[i] = missed, feared, variance, cases, observed, expected
    return sums
