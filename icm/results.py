"""How neighbours and the prior share the weight, and the result of their vote."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from icm._validation import encode_known

_CASES_PRINTED = 5


@dataclass(frozen=True)
class Vote:
    """The vote on each query. Where it is unfamiliar, every class has the same chance."""

    classes: np.ndarray
    chances: np.ndarray  # (queries, classes)
    certainty: np.ndarray  # the chance of the predicted class
    case_share: np.ndarray  # the part of the weight that past cases carried
    remoteness: np.ndarray  # distance to the nearest case, over the most that is familiar

    @property
    def unfamiliar(self) -> np.ndarray:
        return self.remoteness > 1

    def chance_of(self, labels: Iterable[Any]) -> np.ndarray:
        """The chance that the truth is one of `labels`."""
        return self.chances[:, _class_codes(labels, self.classes)].sum(axis=1)


class Difference(NamedTuple):
    """A feature in which a past case differs from the query."""

    feature: str
    query: float
    case: float
    share: float  # of the squared distance between their features


class SimilarCase(NamedTuple):
    id: Any  # as given at fit; by default the case's place among all cases seen
    weight: float  # its share of the vote
    truth: Any
    predicted: Any
    distance: float
    recent: bool  # from the `recent` cases of this call, not from the memory
    differences: tuple[Difference, ...]  # the largest first


@dataclass(frozen=True)
class Explanation:
    """The weights of `cases` and `prior_share` add up to 1, and

    certainty = the weights of the cases whose truth is `predicted` + prior_share x prior.
    """

    predicted: Any
    certainty: float
    unfamiliar: bool  # then the nearest cases are listed, but have no weight
    cases: tuple[SimilarCase, ...]  # the heaviest first
    prior: float  # the prior's chance of the predicted class
    prior_share: float
    classes: np.ndarray
    prior_chances: np.ndarray  # of each class

    def chance_of(self, labels: Iterable[Any]) -> float:
        """The chance that the truth is one of `labels`, from the cases and the prior."""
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
    """The codes of one label or several, each once."""
    several = isinstance(labels, Iterable) and not isinstance(labels, str)
    wanted = np.array(list(labels) if several else [labels], object)
    return np.unique(encode_known(wanted, classes.tolist()))
