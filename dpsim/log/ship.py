"""A log that was imported from a real ship's recordings, with the places where she held station."""

from typing import Literal, NamedTuple

from .reader import Log

type Ending = Literal["deliberate", "unexplained", "end of data"]


class Station(NamedTuple):
    """The ticks [start, stop) in which she held one position, and why that ended.

    The position is the setpoint at the start, in degrees. It is None if the files give only metres.
    """

    start: int
    stop: int
    latitude: float | None
    longitude: float | None
    ending: Ending


class ShipLog(Log):
    """A `Log` from `dpsim.import_log`. Its `notes` say what was found, assumed and dropped."""

    @property
    def stations(self) -> list[Station]:
        return [Station(*each) for each in self._settings["stations"]]

    @property
    def origin(self) -> tuple[float, float] | None:
        """The latitude and longitude from which the setpoint is measured, if the files give any."""
        origin = self._settings["origin"]
        return origin and (origin[0], origin[1])
