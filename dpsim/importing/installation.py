"""A ship's sensors, as the DP system's vote takes them."""

from dataclasses import dataclass, field
from typing import Any

from weather_data.spans import Span
from weather_data.variables import Ticks

from ..log.channels import Channel
from ..nmea.geodesy import Points
from ..nmea.sentences import Quantity
from ..vessel import Vessel
from . import antennas
from .sensors import Sensor
from .store import covering

# For each group: the most sensors that the vote takes, and the word for one that has no name.
GROUPS = {"references": (8, "GNSS"), "gyros": (4, "Gyro"), "anemometers": (4, "Wind")}

type Entry = dict[str, Any]  # a sensor's table in a vessel file


@dataclass
class Installation:
    """A ship's sensors. Each list of redundant ones is in the order of `vessel`.

    Attributes:
        vessel: The vessel, with the sensors that were found in place of those in her file.
        channels: The channels that her log has.
        single: The sensor of each other channel, and of the current.
        targets: For each reference that sees a transponder, by its index, where that lies from
            each tick on.
        repeats: For each redundant sensor of `vessel`, the seconds that it may repeat a reading.
        orders: The sensors of the setpoint and of `on_station`, if the files have any.
        notes: What was assumed and left out, in sentences.
    """

    vessel: Vessel
    references: list[Sensor]
    gyros: list[Sensor]
    anemometers: list[Sensor]
    channels: dict[str, Channel] = field(default_factory=dict)
    single: dict[str, Sensor] = field(default_factory=dict)
    targets: dict[int, list[tuple[int, complex]]] = field(default_factory=dict)
    repeats: list[float] = field(default_factory=list)
    orders: dict[str, Sensor] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def covered(self) -> list[Span]:
        """The ticks in which some reference gives fixes, with short gaps closed."""
        return covering(*(each.covered for each in self.references))

    @property
    def receivers(self) -> list[Sensor]:
        """The references that give a place of their own, and not a transponder's."""
        return [each for each in self.references if each.is_receiver]

    def named(self) -> dict[str, Sensor]:
        """Return the redundant sensors by the names that they have in `vessel`."""
        return {
            entry.name: sensor
            for group in GROUPS
            for entry, sensor in zip(
                getattr(self.vessel, group), getattr(self, group), strict=False
            )
        }

    def to_target(self, reference: Sensor, ticks: Ticks) -> Points:
        """Return the metres north and east from a `reference` on board to its transponder."""
        offset = reference.interpolated(ticks)
        off_bow = reference.signal.quantity == Quantity.TARGET_OFF_BOW
        return offset * antennas.bow_direction(self.gyros[0], ticks) if off_bow else offset
