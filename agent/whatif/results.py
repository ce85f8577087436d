"""What `WhatIf` finds. Every risk is the chance of leaving the watch circle within 15 minutes."""

from dataclasses import dataclass

import numpy as np

from dpsim.scenario import Gain


@dataclass(frozen=True)
class RiskRing:
    """The risk on every heading, once the vessel lies on it at the present gain."""

    headings: tuple[float, ...]  # degrees, evenly spaced and ascending; the present one is one
    risks: tuple[float, ...]
    allowed: tuple[bool, ...]  # whether each heading is inside the job's sector
    heading: float  # degrees, the present one, at which the risk is the card's

    def at(self, heading: float) -> float:
        """Return the risk on any heading, in degrees."""
        return float(np.interp(heading, self.headings, self.risks, period=360))


@dataclass(frozen=True)
class Suggestion:
    """A heading and a gain to order now."""

    heading: float  # degrees
    gain: Gain
    risk: float  # from the moment of the order, so with the turn itself
    turn: float  # degrees from the present heading, positive to starboard
    settled_risk: float  # once she lies on that heading


@dataclass(frozen=True)
class Remedy:
    """The best action in a sentence. The text is empty if the weather is no reason to stay."""

    text: str = ""
    suggestion: Suggestion | None = None


@dataclass(frozen=True)
class Footprint:
    """A closed outline that midships stays inside for 15 minutes, about nine times in ten."""

    north: tuple[float, ...]  # m from the setpoint
    east: tuple[float, ...]


@dataclass(frozen=True)
class DriftOff:
    """What would follow if a failure came now, with the track of a typical run."""

    failure: str  # "Blackout", or the name of the switchboard or thruster that is lost
    seconds: tuple[float, ...]  # from now to each point of the track
    north: tuple[float, ...]  # m from the setpoint
    east: tuple[float, ...]
    heading: tuple[float, ...]  # degrees
    # The median time to the watch circle, and to twice its radius; None if over 15 minutes.
    seconds_to_rings: tuple[float | None, float | None]
    text: str


@dataclass(frozen=True)
class AfterFailure:
    """The rule's verdict on the worst single failure, and the drift-offs that were simulated."""

    holds: bool | None  # None if she claims no redundancy, or if it cannot be checked
    verdict: str
    worst: DriftOff | None = None
    blackout: DriftOff | None = None
