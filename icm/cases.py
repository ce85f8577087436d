"""Cases as parallel arrays, and the bounded sample of them that is the memory."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

_EASY_PRIORITY = 0.1  # how readily a sure and right case is kept, beside a wrong one


@dataclass(frozen=True)
class Cases:
    """Past cases, one to a row. Classes are codes into `ICM.classes_`."""

    X: np.ndarray
    predicted: np.ndarray
    truth: np.ndarray
    scores: np.ndarray  # no columns for a model without scores
    ids: np.ndarray
    groups: np.ndarray  # integer codes; tuning leaves out a group at a time
    weight: np.ndarray  # how many cases each stands for, relative to the others

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(_join, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class Sample:
    """A priority sample of a stream (Duffield, Lund and Thorup 2007).

    Each case draws a key, and the largest keys stay. Hard cases draw larger keys, and are weighted
    down by as much, so the weighted sample is unbiased. All three fields are logarithms.
    """

    cases: Cases
    key: np.ndarray
    worth: np.ndarray  # of each case before sampling: larger for newer ones when forgetting
    threshold: float = -np.inf  # the largest key that was dropped

    @classmethod
    def draw(cls, cases: Cases, worth: np.ndarray, random: np.random.Generator) -> Self:
        return cls(
            cases, worth + _log_priority(cases) - np.log1p(-random.random(len(cases))), worth
        )

    def __add__(self, other: Self) -> Self:
        key, worth = np.append(self.key, other.key), np.append(self.worth, other.worth)
        threshold = max(self.threshold, other.threshold)
        return type(self)(self.cases + other.cases, key, worth, threshold)

    def keep(self, size: int) -> Self:
        """At most `size` cases in the order they came, with weights whose mean is 1."""
        threshold, surplus = self.threshold, len(self.key) - size
        if surplus > 0:
            threshold = max(threshold, float(np.partition(self.key, surplus - 1)[surplus - 1]))
        rows = np.flatnonzero(self.key > threshold)
        cases, worth = self.cases[rows], self.worth[rows]
        if len(rows):
            log_weight = np.maximum(worth, threshold - _log_priority(cases))
            weight = np.exp(log_weight - log_weight.max())
            cases = replace(cases, weight=weight / weight.mean())
        return type(self)(cases, self.key[rows], worth, threshold)


def _log_priority(cases: Cases) -> np.ndarray:
    """The logarithm of how much a case is favoured: by how far the model missed the truth."""
    miss = (cases.predicted != cases.truth).astype(float)
    if cases.scores.shape[1]:
        miss = np.maximum(miss, np.sqrt(np.clip(1 - cases.scores.max(axis=1), 0, 1)))
    return np.log(_EASY_PRIORITY + (1 - _EASY_PRIORITY) * miss)


def _join(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if not len(first):
        return second
    alike = first.dtype.kind == second.dtype.kind
    return np.concatenate([first, second], dtype=None if alike else object)
