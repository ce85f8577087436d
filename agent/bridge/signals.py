"""What a real bridge can see. Features, guards and the console read a source through this alone."""

import re
from collections.abc import Mapping
from functools import cached_property, reduce
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dpsim import Source, Vessel
from dpsim.log.channels import Status, as_bits, has_bits
from dpsim.log.source import gps_drift, magnitude
from weather_data.angles import signed
from weather_data.clock import SECOND

from . import dropouts
from .trailing import Flags, Series, change, mean

RADIANS = np.float32(np.pi / 180)  # in a degree
_DETAIL = re.compile(r"(reference|gyro|anemometer)_\d+_(north|east|heading|speed|angle|weight)")
SMOOTHING = 20 * SECOND  # A mean over this time evens out waves and gusts, yet follows a squall.


def components(size: Series | float, degrees: Series) -> tuple[Series, Series]:
    """Split a bearing into north and east, or an angle off the bow into forward and starboard."""
    angle = degrees * RADIANS
    return np.multiply(size, np.cos(angle)), np.multiply(size, np.sin(angle))


class Bridge:
    """A stretch of sensor, thruster and control channels, and the signals derived from them.

    A channel that the source lacks reads as missing (NaN) throughout.
    """

    def __init__(
        self, vessel: Vessel, samples: Mapping[str, Series], length: int, simulated: bool = True
    ) -> None:
        self.vessel, self._samples, self.length = vessel, samples, length
        self.simulated = simulated
        self.thrusters = () if vessel.unknown else vessel.thrusters  # Stand-ins do not count.
        self._converted: dict[str, NDArray[np.int16]] = {}

    @classmethod
    def read(
        cls, source: Source, start: int, stop: int, details: bool = False, held: bool = False
    ) -> Self:
        """Read the ticks [start, stop) of the channels of `source` that are not truth.

        Each redundant sensor's own reading and weight are read only with `details`. With `held`, as
        for advice, a real ship's last readings stand in for those lost in a short dropout.
        """
        names = [name for name, channel in source.channels.items() if not channel["truth"]]
        names = [name for name in names if details or not _DETAIL.fullmatch(name)]
        if source.simulated or not held:
            samples = source.read(start, stop, names)
        else:
            samples = dropouts.held(source.read(start - dropouts.LONGEST, stop, names))
            samples = {name: values[dropouts.LONGEST :] for name, values in samples.items()}
        return cls(source.vessel, samples, stop - start, source.simulated)

    def __getitem__(self, name: str) -> Series:
        return self._samples[name] if name in self._samples else self._absent

    @cached_property
    def _absent(self) -> Series:
        """The samples of every channel that the source lacks."""
        missing = np.full(self.length, np.nan, np.float32)
        missing.flags.writeable = False
        return missing

    def __contains__(self, name: str) -> bool:
        return name in self._samples

    def thruster(self, index: int, name: str) -> Series:
        """Return a channel, such as "feedback", of the thruster with this index from 0."""
        return self[f"thruster_{index + 1}_{name}"]

    def _bits(self, name: str) -> NDArray[np.int16]:
        """Return a channel of flags as integers, which are kept because many guards ask."""
        if name not in self._converted:
            self._converted[name] = as_bits(self[name])
        return self._converted[name]

    def reports(self, status: Status) -> Flags:
        """Whether the DP system shows any of the bits of `status`, at each sample."""
        return has_bits(self._bits("status"), status)

    def stopped(self, index: int) -> Flags:
        """Whether the DP system knows the thruster with this index to be out, at each sample."""
        return has_bits(self._bits("thrusters_lost"), 1 << index)

    def stopped_by_order(self, index: int) -> Flags:
        """Whether the thruster with this index is out because the operator has stopped it."""
        return has_bits(self._bits("thrusters_stopped"), 1 << index)

    @cached_property
    def put_back(self) -> Flags:
        """Whether the simulator has skipped the way back, so the position is no real motion."""
        return self.reports(Status.OFF_STATION) & ~self.reports(Status.EXCURSION)

    @cached_property
    def setpoint(self) -> tuple[Series, Series]:
        """Metres north and east of the first setpoint; 0 if the source does not record that."""
        fixed = np.zeros(self.length, np.float32)
        north, east = (self._samples.get(f"setpoint_{axis}", fixed) for axis in ("north", "east"))
        return north, east

    @cached_property
    def setpoint_moves(self) -> Flags:
        """Whether the setpoint has moved in the last two seconds, at each sample."""
        return magnitude(*(change(axis, 2 * SECOND) for axis in self.setpoint)) > 0

    @cached_property
    def drift(self) -> Series:
        """The measured distance from the setpoint, in metres."""
        return gps_drift({axis: self[axis] for axis in ("gps_north", "gps_east")})

    @cached_property
    def slow_drift(self) -> Series:
        """The observer's distance from the setpoint, without wave motion, in metres."""
        return magnitude(self["estimate_north"], self["estimate_east"])

    @cached_property
    def position(self) -> tuple[Series, Series]:
        """Metres north and east: as measured, or by dead reckoning while there is no good fix."""
        blind = self.reports(Status.GPS_DROPOUT | Status.GPS_REJECTED)
        north, east = (
            np.where(blind, self[f"estimate_{axis}"], self[f"gps_{axis}"])
            for axis in ("north", "east")
        )
        return north, east

    @cached_property
    def heading_error(self) -> Series:
        """The measured heading minus its setpoint, in degrees."""
        return signed(self["gyro_heading"] - self["heading_setpoint"])

    @cached_property
    def wind(self) -> tuple[Series, Series]:
        """The measured wind from the north and from the east, in m/s."""
        if "anemometer_speed" not in self:
            return self._absent, self._absent
        return components(self["anemometer_speed"], self["anemometer_angle"] + self["gyro_heading"])

    @cached_property
    def limited(self) -> dict[str, Series]:
        """The quantities that operating limits are set on, in the units of those limits.

        Thrust is the load of the busiest thruster. Thrust and power are in per cent.
        """
        feedback = [self.thruster(index, "feedback") for index in range(len(self.thrusters))]
        available: Series = np.maximum(self["power_limit"], 1)
        return {
            "deviation": magnitude(*self.position),
            "heading_error": np.abs(mean(self.heading_error, SMOOTHING)),
            "wind": mean(self["anemometer_speed"], SMOOTHING),
            "waves": self["measured_wave_height"],
            "roll": np.abs(self["mru_roll"]),
            "thrust": mean(reduce(np.maximum, map(np.abs, feedback or [self._absent])), SMOOTHING),
            "power": mean(np.float32(100) * self["power"] / available, SMOOTHING),
        }
