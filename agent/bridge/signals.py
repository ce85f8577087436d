"""What a real bridge can see. Features and guards read a source through this alone."""

from functools import cached_property

import numpy as np

from dpsim import Source
from dpsim.compiled import jit
from dpsim.log.channels import Status, channels
from dpsim.log.source import gps_drift

from .trailing import Flags, Series

RADIANS = np.float32(np.pi / 180)  # in a degree
_TURN = np.float32(360)


@jit
def signed(degrees: Series) -> Series:
    """The same angles in [-180, 180]."""
    wrapped = np.empty(len(degrees), np.float32)
    for i in range(len(degrees)):
        wrapped[i] = degrees[i] - _TURN * np.rint(degrees[i] / _TURN)
    return wrapped


def components(size: Series | float, degrees: Series) -> tuple[Series, Series]:
    """North and east for a bearing; forward and to starboard for an angle off the bow."""
    angle = degrees * RADIANS
    return size * np.cos(angle), size * np.sin(angle)


def magnitude(x: Series, y: Series) -> Series:
    squared = x * x  # np.hypot takes ten times as long
    squared += y * y
    return np.sqrt(squared, out=squared)


class Bridge:
    """The sensor, thruster and control channels of `source` in [start, stop), by name."""

    def __init__(self, source: Source, start: int, stop: int) -> None:
        self.vessel = source.vessel
        names = [name for name, channel in channels(self.vessel).items() if not channel["truth"]]
        self._samples = source.read(start, stop, names)

    def __getitem__(self, name: str) -> Series:
        return self._samples[name]

    def thruster(self, index: int, name: str) -> Series:
        return self[f"thruster_{index + 1}_{name}"]

    def reports(self, status: Status) -> Flags:
        """Where the DP system shows any of the bits of `status`."""
        return self._status & np.int16(status) > 0

    @cached_property
    def _status(self) -> np.ndarray:
        return self["status"].astype(np.int16)

    @cached_property
    def drift(self) -> Series:
        """m, as the GPS has it."""
        return gps_drift(self._samples)

    @cached_property
    def slow_drift(self) -> Series:
        """m, as the observer has it, without wave motion."""
        return magnitude(self["estimate_north"], self["estimate_east"])

    @cached_property
    def heading_error(self) -> Series:
        """Degrees."""
        return signed(self["gyro_heading"] - self["heading_setpoint"])

    @cached_property
    def wind(self) -> tuple[Series, Series]:
        """m/s from the north and from the east."""
        return components(self["anemometer_speed"], self["anemometer_angle"] + self["gyro_heading"])
