"""What the advisor says at one moment: its verdict, its reason and the cases behind it."""

from dataclasses import dataclass
from enum import IntEnum

from ..bridge.findings import Guard


class Verdict(IntEnum):
    """The advice in a word. `RETURN_NOW` is shown for five minutes after leave is withdrawn."""

    NO_ADVICE = 0
    MAY_LEAVE = 1
    STAY = 2
    RETURN_NOW = 3

    @property
    def text(self) -> str:
        return self.name.lower().replace("_", " ")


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
    """The advice at one tick. The figures are None when no prediction can be believed."""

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
