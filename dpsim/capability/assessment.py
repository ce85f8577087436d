"""A vessel's static capability, intact and after its worst single failure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from weather_data.outputs import Format

from ..vessel import Vessel
from .envelope import DIRECTIONS, Envelope, find_envelope

FORMAT = Format("capability", 1)
_BOW_SECTOR = 30  # degrees to either side


@dataclass(frozen=True)
class Capability:
    """A vessel's capability envelopes.

    Attributes:
        vessel: The vessel that was assessed.
        intact: The envelope with all thrusters working.
        failures: The envelope after each single failure, by the failure's name.
    """

    vessel: Vessel
    intact: Envelope
    failures: dict[str, Envelope]

    @property
    def worst(self) -> Envelope:
        """In each direction, the envelope after the failure that is worst there."""
        return Envelope(tuple(self._levels().min(axis=0).tolist()))

    @property
    def worst_failure(self) -> list[str]:
        """The name of the worst failure in each direction."""
        return [list(self.failures)[index] for index in self._levels().argmin(axis=0)]

    @property
    def summary(self) -> tuple[int, int, int, int]:
        """DNV's DP capability numbers (A, B, C, D).

        A is the lowest DP number within 30 degrees of the bow and B the lowest all round, both
        intact. C and D are the same after the worst single failure.
        """
        intact, worst = self.intact, self.worst
        return (
            intact.lowest(_BOW_SECTOR),
            intact.lowest(),
            worst.lowest(_BOW_SECTOR),
            worst.lowest(),
        )

    @property
    def key(self) -> str:
        """Two sentences that say what the four numbers of `summary` mean."""
        return (
            "Intact, the DP number is at least {} within {sector} degrees of the bow, and {} all "
            "round. After the worst single failure, it is at least {} and {}."
        ).format(*self.summary, sector=_BOW_SECTOR)

    def to_dict(self) -> dict[str, Any]:
        """Return the document that `dpwatch capability --json` prints."""
        return FORMAT.stamp() | {
            "standard": "DNV-ST-0111 Level 1",
            "vessel": self.vessel.name,
            "estimated": list(self.vessel.estimated),
            "summary": list(self.summary),
            "direction": list(DIRECTIONS),
            **_lists(self.intact),
            "worst_single_failure": _lists(self.worst) | {"failure": self.worst_failure},
            "failures": {name: _lists(each) for name, each in self.failures.items()},
        }

    def _levels(self) -> np.ndarray:
        return np.array([each.level for each in self.failures.values()])


def single_failures(vessel: Vessel) -> dict[str, tuple[int, ...]]:
    """Return the thrusters (indices from 0) that each single failure stops, by its name.

    A thruster on a switchboard is not listed by itself, as losing the board is at least as bad.
    """
    failures: dict[str, tuple[int, ...]] = {}
    for index, each in enumerate(vessel.thrusters):
        name = each.name if each.switchboard is None else f"switchboard {each.switchboard}"
        failures[name] = (*failures.get(name, ()), index)
    return failures


def assess_capability(vessel: Vessel) -> Capability:
    """Compute the static capability of `vessel` by DNV-ST-0111 Level 1.

    Returns:
        The envelopes, intact and after each single failure, for weather from every 10 degrees.
    """
    failures = {name: find_envelope(vessel, lost) for name, lost in single_failures(vessel).items()}
    return Capability(vessel, find_envelope(vessel), failures)


def _lists(envelope: Envelope) -> dict[str, list[Any]]:
    return {"dp_number": envelope.dp_number, "wind_speed": envelope.wind_speed().round(1).tolist()}
