"""The guards by name, and what a guard says about the sensor or thruster that tripped it."""

from enum import IntFlag
from typing import NamedTuple

_FIRST_THRUSTER_BIT = 16  # Above the bits of `Guard` there is one bit for each thruster.


class Guard(IntFlag):
    """A check that withdraws "may leave" at once, without asking the network."""

    OFF_STATION = 1
    GPS = 2
    GYRO = 4
    WIND_SENSOR = 8
    OTHER_SENSOR = 16
    THRUSTER = 32
    DRIFT = 64
    SUDDEN_WIND = 128
    SETTINGS = 256
    SUDDEN_SEA = 512
    GPS_ASIDE = 1024
    MISSING = 2048

    @property
    def text(self) -> str:
        return " ".join(_GUARD_TEXT[guard] for guard in self)


_GUARD_TEXT = {
    Guard.OFF_STATION: "The vessel is off station.",
    Guard.GPS: "The GPS position is stale, frozen or implausible.",
    Guard.GPS_ASIDE: "The GPS position jumped and has not jumped back, so it may be false.",
    Guard.MISSING: "Too many readings of the last hour are missing.",
    Guard.GYRO: "The gyro heading is frozen or implausible.",
    Guard.WIND_SENSOR: "The wind sensor is frozen or implausible.",
    Guard.OTHER_SENSOR: "A motion, wave or current sensor is frozen or implausible.",
    Guard.THRUSTER: "A thruster is not following its order.",
    Guard.DRIFT: "The vessel is drifting from its position or heading.",
    Guard.SUDDEN_WIND: "The wind has changed suddenly in speed or direction.",
    Guard.SUDDEN_SEA: "The waves or the current have risen suddenly.",
    Guard.SETTINGS: "The gain, the power limit or the heading has changed unplanned.",
}

# While one of these is tripped, the network's inputs cannot be believed.
BLINDING = Guard.OFF_STATION | Guard.GPS | Guard.GPS_ASIDE | Guard.GYRO
BLINDING |= Guard.WIND_SENSOR | Guard.OTHER_SENSOR | Guard.MISSING


class Finding(NamedTuple):
    """Why a guard tripped. The advice card and the console's panels both show these words."""

    guard: Guard
    unit: str = ""  # the name of the sensor or thruster at fault, if there is one
    cause: str = ""  # a few words on what is wrong with it
    thruster: int | None = None  # that thruster's index from 0

    @property
    def bits(self) -> int:
        """The finding as it is stored in the `guards` column."""
        own = 0 if self.thruster is None else 1 << _FIRST_THRUSTER_BIT + self.thruster
        return int(self.guard) | own


def guards_in(bits: int) -> Guard:
    """Return the guards in a value of the `guards` column."""
    return Guard(int(bits) & (1 << _FIRST_THRUSTER_BIT) - 1)


def thrusters_in(bits: int) -> tuple[int, ...]:
    """Return the indices, from 0, of the thrusters that tripped `Guard.THRUSTER`."""
    failing = int(bits) >> _FIRST_THRUSTER_BIT
    return tuple(index for index in range(failing.bit_length()) if failing >> index & 1)
