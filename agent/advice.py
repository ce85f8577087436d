"""What the advisor says, and the words that it says it in."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag

import numpy as np
from numpy.typing import ArrayLike, NDArray

CLASSES = ("<5m", "5-10m", ">10m")
HORIZON = 15  # minutes
INNER_RING, OUTER_RING = 5.0, 10.0  # m


def drift_class(drift: ArrayLike) -> NDArray[np.int8]:
    """Index into `CLASSES` of each drift in metres; 5 and 10 m both belong to the middle class."""
    drift = np.asarray(drift)
    return (drift >= INNER_RING).astype(np.int8) + (drift > OUTER_RING)


class Verdict(IntEnum):
    """`RETURN_NOW` stands for the first minutes after `MAY_LEAVE` is withdrawn."""

    NO_ADVICE = 0
    MAY_LEAVE = 1
    STAY = 2
    RETURN_NOW = 3

    @property
    def text(self) -> str:
        return self.name.lower().replace("_", " ")


class Guard(IntFlag):
    """What withdraws "may leave" at once, without asking the network."""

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

    @property
    def text(self) -> str:
        return " ".join(_GUARD_TEXT[guard] for guard in self)


_GUARD_TEXT = {
    Guard.OFF_STATION: "The vessel is off station.",
    Guard.GPS: "The GPS position is stale, frozen or implausible.",
    Guard.GPS_ASIDE: "The GPS position jumped and has not jumped back, so it may be false.",
    Guard.GYRO: "The gyro heading is frozen or implausible.",
    Guard.WIND_SENSOR: "The wind sensor is frozen or implausible.",
    Guard.OTHER_SENSOR: "A motion, wave or current sensor is frozen or implausible.",
    Guard.THRUSTER: "A thruster is not following its order.",
    Guard.DRIFT: "The vessel is drifting from its position or heading.",
    Guard.SUDDEN_WIND: "The wind has changed suddenly in speed or direction.",
    Guard.SUDDEN_SEA: "The waves or the current have risen suddenly.",
    Guard.SETTINGS: "The gain, the power limit or the heading has changed unplanned.",
}

# With one of these tripped, the network's inputs cannot be believed.
BLINDING = Guard.OFF_STATION | Guard.GPS | Guard.GPS_ASIDE | Guard.GYRO
BLINDING |= Guard.WIND_SENSOR | Guard.OTHER_SENSOR


@dataclass(frozen=True)
class SimilarCase:
    """A past moment that voted on the certainty."""

    weight: float  # share of the vote; with `Advice.prior_share` the weights add up to 1
    outcome: int  # index into CLASSES
    drift_next: tuple[float, ...]  # m, the largest measured drift in each of the next 15 minutes
    wind_speed: float  # m/s
    wave_height: float  # m
    wave_period: float  # s
    current_speed: float  # m/s
    tick: int
    log: str  # the `identity` of the log that it is from; empty if recent
    recent: bool  # from the last 12 hours of the log being advised on


@dataclass(frozen=True)
class Advice:
    """The advice at one tick. The numbers are None when there is no prediction to be believed."""

    tick: int
    verdict: Verdict
    reason: str
    probabilities: tuple[float, ...] | None = None  # the network's, one for each of CLASSES
    certainty: float | None = None  # ICM's, that the most probable class comes true
    vote_risk: float | None = None  # the vote's chance of 5 m or more
    claim: str = ""  # the figure to show, in words: "97% sure to stay under 5 m"
    low_certainty: bool = False  # the network would allow leave, but the vote is too unsure
    unfamiliar: bool = False  # like no past case, so no certainty is given
    guards: Guard = Guard(0)  # noqa: RUF009
    thrusters: tuple[int, ...] = ()  # indices, from 0, of those that tripped Guard.THRUSTER
    cases: tuple[SimilarCase, ...] = ()  # heaviest first
    prior_share: float | None = None  # the network's own share of the vote
    why: str = ""

    @property
    def may_leave(self) -> bool:
        return self.verdict is Verdict.MAY_LEAVE
