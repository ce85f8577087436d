"""What `ICM.vote` and `ICM.explain` return. All chances and shares lie from 0 to 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from icm._validation import encode_known

_CASES_PRINTED = 5


@dataclass(frozen=True)
class Vote:
    """The result of the vote on each query. If a query is unfamiliar, all classes are as likely.

    classes: the class labels, with shape (classes,).
    chances: the chance that each class is the true one, with shape (queries, classes).
    certainty: the chance that the predicted class is the true one, with shape (queries,).
    case_share: the share of the vote that past cases carried, with shape (queries,). The prior
        carried the rest.
    remoteness: the distance to the nearest case in the memory, divided by the largest distance
        that is still familiar, with shape (queries,).
    """

    classes: np.ndarray
    chances: np.ndarray
    certainty: np.ndarray
    case_share: np.ndarray
    remoteness: np.ndarray

    @property
    def unfamiliar(self) -> np.ndarray:
        """Whether each query is too far from every case to be judged, with shape (queries,)."""
        return self.remoteness > 1

    def chance_of(self, labels: Iterable[Any]) -> np.ndarray:
        """Return the chance that the true class is one of `labels`, with shape (queries,)."""
        return self.chances[:, _class_codes(labels, self.classes)].sum(axis=1)


class Difference(NamedTuple):
    """A feature in which a past case differs from the query.

    feature: the feature's name.
    query: its value in the query, in the unit in which it was given.
    case: its value in the past case, in the same unit.
    share: its share of the squared distance between the scaled features of the two.
    """

    feature: str
    query: float
    case: float
    share: float


class SimilarCase(NamedTuple):
    """A past case that took part in a vote.

    id: the id that it was given, or else its position among all cases seen, counted from 0.
    weight: its share of the vote.
    truth: its true class.
    predicted: the class that the classifier predicted for it.
    distance: its distance from the query, on the scale that the ICM has learnt.
    recent: whether it came from the `recent` cases of this call rather than from the memory.
    differences: the features in which it differs most from the query, the largest first.
    """

    id: Any
    weight: float
    truth: Any
    predicted: Any
    distance: float
    recent: bool
    differences: tuple[Difference, ...]


@dataclass(frozen=True)
class Explanation:
    """The cases and the prior behind one certainty. Printing it gives a short summary.

    The weights of `cases` and `prior_share` add up to 1. The certainty is the total weight of the
    cases whose true class is `predicted`, plus `prior_share` times `prior`.

    predicted: the class that the classifier predicted.
    certainty: the chance that this prediction is right.
    unfamiliar: whether the query is too far from every case. If so, all cases have weight 0.
    cases: the nearest past cases, in order of falling weight.
    prior: the chance that the prior gives to the predicted class.
    prior_share: the prior's share of the vote.
    classes: the class labels, with shape (classes,).
    prior_chances: the chance that the prior gives to each class, with shape (classes,).
    """

    predicted: Any
    certainty: float
    unfamiliar: bool
    cases: tuple[SimilarCase, ...]
    prior: float
    prior_share: float
    classes: np.ndarray
    prior_chances: np.ndarray

    def chance_of(self, labels: Iterable[Any]) -> float:
        """Return the chance that the true class is one of `labels`."""
        codes = _class_codes(labels, self.classes)
        wanted = self.classes[codes].tolist()
        voted = sum(case.weight for case in self.cases if case.truth in wanted)
        return float(voted + self.prior_share * self.prior_chances[codes].sum())

    def __str__(self) -> str:
        if self.unfamiliar:
            lines = [f"Unfamiliar: no past case is like this prediction of {self.predicted}."]
        else:
            agreed = [case.weight for case in self.cases if case.truth == self.predicted]
            lines = [
                f"{self.certainty:.1%} sure of {self.predicted}: {sum(agreed):.1%} from the "
                f"{len(agreed)} of {len(self.cases)} similar cases that were {self.predicted}, "
                f"and {self.prior_share * self.prior:.1%} from a prior of {self.prior:.1%} "
                f"with {self.prior_share:.1%} of the weight."
            ]
        for case in self.cases[:_CASES_PRINTED]:
            differs = ", ".join(
                f"{d.feature} {d.case:.4g} (here {d.query:.4g})" for d in case.differences
            )
            lines.append(f"  {case.weight:5.1%}  case {case.id} was {case.truth}; {differs}")
        return "\n".join(line.removesuffix("; ") for line in lines)


def _class_codes(labels: Iterable[Any], classes: np.ndarray) -> np.ndarray:
    """Return the indices in `classes` of one label or several, without repeats."""
    several = isinstance(labels, Iterable) and not isinstance(labels, str)
    wanted = np.array(list(labels) if several else [labels], object)
    return np.unique(encode_known(wanted, classes.tolist()))
