"""Past cases, and the sample of them that an ICM keeps as its memory."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

_EASY_PRIORITY = 0.1  # A confident, right prediction has this priority, and a wrong one has 1.


@dataclass(frozen=True)
class Cases:
    """Past cases, one in each row. `ICM.cases` makes them, and `ICM.memory_` holds them.

    Select rows with `cases[rows]`, and join two sets with `+`. Each field has shape (cases,)
    unless another is given.

    X: the features, with shape (cases, features).
    predicted: the predicted classes, as indices into `ICM.classes_`.
    truth: the true classes, as indices into `ICM.classes_`.
    scores: the class probabilities, with shape (cases, classes), or (cases, 0) if there are none.
    ids: the names by which explanations refer to the cases.
    groups: an integer for each case's group. In tuning, a group does not vote on its own cases.
    weight: how much each case counts in a vote. An average case in the memory counts 1.
    """

    X: np.ndarray
    predicted: np.ndarray
    truth: np.ndarray
    scores: np.ndarray
    ids: np.ndarray
    groups: np.ndarray
    weight: np.ndarray

    def __len__(self) -> int:
        return len(self.X)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(_join, vars(self).values(), vars(other).values(), strict=True))


@dataclass(frozen=True)
class Sample:
    """A priority sample of a stream of cases (Duffield, Lund and Thorup 2007).

    Each case draws a random key, and the cases with the largest keys are kept. Errors and close
    calls tend to draw larger keys. Their weights are lowered to match, so the sample is unbiased.

    key: the logarithm of each case's key.
    worth: the logarithm of each case's weight before sampling. With a half-life, newer is larger.
    threshold: the logarithm of the largest key that has been dropped.
    """

    cases: Cases
    key: np.ndarray
    worth: np.ndarray
    threshold: float = -np.inf

    @classmethod
    def draw(cls, cases: Cases, worth: np.ndarray, random: np.random.Generator) -> Self:
        """Give each case its random key. No case is dropped until `keep` is called."""
        key = worth + _log_priority(cases) - np.log1p(-random.random(len(cases)))
        return cls(cases, key, worth)

    def __add__(self, other: Self) -> Self:
        key, worth = np.append(self.key, other.key), np.append(self.worth, other.worth)
        threshold = max(self.threshold, other.threshold)
        return type(self)(self.cases + other.cases, key, worth, threshold)

    def keep(self, size: int) -> Self:
        """Return at most `size` cases in their original order, with weights whose mean is 1."""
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
    """Return the logarithm of each case's priority, which is higher for errors and close calls."""
    miss = (cases.predicted != cases.truth).astype(float)
    if cases.scores.shape[1]:
        miss = np.maximum(miss, np.sqrt(np.clip(1 - cases.scores.max(axis=1), 0, 1)))
    return np.log(_EASY_PRIORITY + (1 - _EASY_PRIORITY) * miss)


def _join(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Concatenate two columns. If their types differ, each value keeps its own."""
    if not len(first):
        return second
    alike = first.dtype.kind == second.dtype.kind
    return np.concatenate([first, second], dtype=None if alike else object)
