"""The headings that the job allows, and the turn to each."""

from dataclasses import dataclass

import dpsim
from dpsim import Log, SimulatedLog, Source
from weather_data import InputError
from weather_data.angles import signed

_SLACK = 0.1  # degrees, the resolution of the heading's setpoint


@dataclass(frozen=True)
class Sector:
    """From the first of `edges` clockwise to the second, in degrees. None allows every heading."""

    edges: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.edges and not (all(0 <= edge <= 360 for edge in self.edges) and self._reach):
            raise InputError(
                "A sector is two different headings from 0° to 360°, not "
                f"{self.edges[0]:g}° and {self.edges[1]:g}°."
            )

    @classmethod
    def of(cls, source: Source) -> Sector:
        """Return the sector of the source's scenario, which is an order that the operator knows."""
        if isinstance(source, Log):  # asked first, since `LiveRun` loads all that writes a log
            return cls(source.scenario.heading.sector if isinstance(source, SimulatedLog) else None)
        if isinstance(source, dpsim.LiveRun):
            return cls(source.setup.scenario.heading.sector)
        return cls()

    def allows(self, heading: float) -> bool:
        return abs(self._off_middle(heading)) <= self._reach + _SLACK

    def check(self, heading: float) -> None:
        """Refuse a sector that the vessel's present `heading` is not in."""
        if self.edges and not self.allows(heading):
            raise InputError(
                f"The vessel heads {heading:g}°, which is outside the sector from "
                f"{self.edges[0]:g}° clockwise to {self.edges[1]:g}°."
            )

    def turn(self, start: float, end: float) -> float:
        """Return the shortest allowed turn between two allowed headings, positive to starboard."""
        if self.edges is None:
            return float(signed(end - start))
        return self._off_middle(end) - self._off_middle(start)

    @property
    def _reach(self) -> float:
        return (self.edges[1] - self.edges[0]) % 360 / 2 if self.edges else 180

    def _off_middle(self, heading: float) -> float:
        return float(signed(heading - self.edges[0] - self._reach)) if self.edges else 0
