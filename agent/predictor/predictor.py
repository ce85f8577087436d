"""Ask a network about minutes of features, some of which a source may lack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..features.groups import NEEDS, Group
from .network import Network

# Each chance that a group is withheld from a training row, and the share of the rows that it is
# used for. Most rows keep everything, and some keep only position and heading.
_WITHHOLDING = {0.0: 0.6, 0.2: 0.16, 0.5: 0.16, 1.0: 0.08}


@dataclass(frozen=True)
class Predictor:
    """A network, with the meaning of its inputs and outputs.

    Attributes:
        inputs: The network's features, in order.
        edges: The edges of its bands of drift, in metres.
        optional: The groups of channels that it was trained to do without.
    """

    network: Network
    inputs: Sequence[str]
    edges: Sequence[float]
    optional: Sequence[Group] = ()

    def needs_any(self, groups: int) -> bool:
        """Whether it gives no forecast for a source that lacks these groups of channels."""
        return any(
            NEEDS[name] & groups and not NEEDS[name] & groups & sum(self.optional)
            for name in self.inputs
        )

    def bands(self, minutes: Mapping[str, NDArray[Any]]) -> NDArray[np.float32]:
        """Return the chance of each band at each of `minutes`, with shape (rows, bands).

        `minutes` are the columns of `features.minutes` or of a dataset. A row is NaN where a
        reading is missing, or where the source lacks a group that is not optional.
        """
        features = np.array([minutes[name] for name in self.inputs], dtype=np.float32).T
        lacking = np.asarray(minutes.get("lacking", np.zeros(len(features), np.uint8)))
        lacking = lacking & np.uint8(sum(self.optional))
        chances = self.network.probabilities(masked(features, self.inputs, lacking, self.optional))
        chances[(np.isnan(features) & ~withheld(self.inputs, lacking)).any(axis=1)] = np.nan
        return chances


def masked(
    features: NDArray[np.float32],
    inputs: Sequence[str],
    lacking: NDArray[np.uint8],
    optional: Sequence[Group],
) -> NDArray[np.float32]:
    """Return `features` as a network takes them, given the groups that each row is `lacking`.

    A feature that needs such a group becomes NaN. A further column for each `optional` group is 1
    where it is lacking, so that the network can tell a withheld feature from an average one.
    """
    flags = lacking[:, None] & np.array(optional, np.uint8) > 0
    return np.hstack([np.where(withheld(inputs, lacking), np.nan, features), flags])


def randomly_masked(
    features: NDArray[np.float32],
    random: np.random.Generator,
    inputs: Sequence[str],
    optional: Sequence[Group],
) -> NDArray[np.float32]:
    """Return `features` as `masked` does, with `optional` groups withheld from rows at random.

    A column after those of the `inputs`, if there is one, holds the groups that each row lacks.
    """
    lacking = features[:, len(inputs) :].sum(axis=1).astype(np.uint8)
    features = features[:, : len(inputs)]
    if not optional:
        return features
    chance = random.choice(list(_WITHHOLDING), len(features), p=list(_WITHHOLDING.values()))
    lacks = random.random((len(features), len(optional))) < chance[:, None]
    lacking |= np.dot(lacks, np.array(optional, np.uint8))
    return masked(features, inputs, lacking, optional)


def withheld(inputs: Sequence[str], lacking: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether each of the `inputs` needs a group that each row is `lacking`."""
    return lacking[:, None] & np.array([NEEDS[name] for name in inputs], np.uint8) > 0
