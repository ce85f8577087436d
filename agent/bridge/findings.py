"""The guards by name, and what a guard says about the sensor or thruster that tripped it."""

from collections.abc import Iterable, Iterator
from enum import IntFlag
from typing import NamedTuple

import numpy as np

from .trailing import Flags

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
    SENSOR_OUT = 1024
    MISSING = 2048
    UNCONFIRMED = 4096
    SINGLE_FAILURE = 8192
    LIMIT = 16384
    THRUST = 32768

    @property
    def text(self) -> str:
        return " ".join(_GUARD_TEXT[guard][0] for guard in self)

    @property
    def past_text(self) -> str:
        """A clause that says what was wrong, for when the guard no longer stands."""
        return _GUARD_TEXT[self][1]


_GUARD_TEXT = {
    Guard.OFF_STATION: ("The vessel is off station.", "the vessel was off station"),
    Guard.GPS: ("No position reference can be believed.", "the position could not be believed"),
    Guard.GYRO: ("No gyro can be believed.", "the heading could not be believed"),
    Guard.SENSOR_OUT: (
        "A position reference, gyro or anemometer has a fault.",
        "a sensor was out of use",
    ),
    Guard.MISSING: ("Too many readings of the last hour are missing.", "readings were missing"),
    Guard.UNCONFIRMED: (
        "No second sensor confirms the position or the heading.",
        "no second sensor confirmed the position or the heading",
    ),
    Guard.SINGLE_FAILURE: (
        "In this weather the vessel would not hold if a switchboard failed.",
        "the vessel would not have held if a switchboard had failed",
    ),
    Guard.LIMIT: ("An operating limit is passed.", "an operating limit was passed"),
    Guard.THRUST: (
        "Thrust has fallen short in the last ten minutes.",
        "the thrusters could not give the force that was needed",
    ),
    Guard.WIND_SENSOR: (
        "The wind sensor is frozen or implausible.",
        "the wind could not be believed",
    ),
    Guard.OTHER_SENSOR: (
        "A motion, wave or current sensor is frozen or implausible.",
        "a motion, wave or current sensor could not be believed",
    ),
    Guard.THRUSTER: ("A thruster is not following its order.", "a thruster had a fault"),
    Guard.DRIFT: (
        "The vessel has strayed from her position or heading.",
        "the vessel strayed from her position or heading",
    ),
    Guard.SUDDEN_WIND: (
        "The wind has changed suddenly in speed or direction.",
        "the wind changed suddenly",
    ),
    Guard.SUDDEN_SEA: (
        "The waves or the current have risen suddenly.",
        "the waves or the current rose suddenly",
    ),
    Guard.SETTINGS: (
        "An order has been given, or the power limit has been cut.",
        "an order was given, or the power limit was cut",
    ),
}

# While one of these is tripped, the network's inputs cannot be believed.
BLINDING = Guard.OFF_STATION | Guard.GPS | Guard.GYRO
BLINDING |= Guard.WIND_SENSOR | Guard.OTHER_SENSOR | Guard.MISSING
# These withhold leave, but say nothing against the forecast, which is still shown.
STANDING = Guard.UNCONFIRMED | Guard.SINGLE_FAILURE

NO_READING = "no reading"  # the cause given for a sensor that has fallen silent
NOT_RECORDED = "not recorded"  # the cause given for a unit whose channels the source lacks


class Finding(NamedTuple):
    """Why a guard tripped. The advice card and the console's panels both show these words."""

    guard: Guard
    unit: str = ""  # the name of the sensor or thruster at fault, if there is one
    cause: str = ""  # a few words on what is wrong with that unit, or else a whole sentence
    thruster: int | None = None  # that thruster's index from 0

    @property
    def bits(self) -> int:
        """The finding as it is stored in the `guards` column."""
        own = 0 if self.thruster is None else 1 << _FIRST_THRUSTER_BIT + self.thruster
        return int(self.guard) | own


Checks = Iterator[tuple[Finding, Flags]]  # each finding, and the samples at which it holds


def in_last(checks: Checks, samples: int) -> list[Finding]:
    """Return the findings that held in the last `samples`, in the order in which they ended.

    Those that ended together come in the reverse order of `checks`, so the first check is last.
    """
    held = [
        (when[-1], -order, finding)
        for order, (finding, flags) in enumerate(checks)
        if len(when := np.flatnonzero(flags[-samples:]))
    ]
    return [finding for _, _, finding in sorted(held)]


def by_unit(found: Iterable[Finding]) -> dict[str, Finding]:
    """Return the latest finding about each sensor or thruster, from the result of `in_last`."""
    return {finding.unit: finding for finding in found if finding.unit}


def guards_in(bits: int) -> Guard:
    """Return the guards in a value of the `guards` column."""
    return Guard(int(bits) & (1 << _FIRST_THRUSTER_BIT) - 1)


def thrusters_in(bits: int) -> tuple[int, ...]:
    """Return the indices, from 0, of the thrusters that tripped `Guard.THRUSTER`."""
    failing = int(bits) >> _FIRST_THRUSTER_BIT
    return tuple(index for index in range(failing.bit_length()) if failing >> index & 1)
