"""How neighbours and the prior share the weight, and the result of their vote."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from icm.labels import encode

_WIDTH_RANK = 10  # the kernel is as wide as the distance to this neighbour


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
        return self.chances[:, class_codes(labels, self.classes)].sum(axis=1)


def class_codes(labels: Iterable[Any], classes: np.ndarray) -> np.ndarray:
    """The codes of one label or several, each once."""
    several = isinstance(labels, Iterable) and not isinstance(labels, str)
    wanted = np.array(list(labels) if several else [labels], object)
    codes = encode(wanted, classes.tolist())
    if (codes < 0).any():
        raise ValueError(f"{wanted[codes.argmin()]!r} is not among {classes.tolist()}.")
    return np.unique(codes)


def closeness(distance: np.ndarray, sharpness: float) -> np.ndarray:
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
