"""What the advisor says at one moment: its verdict, its reason and the cases behind it."""

from dataclasses import dataclass
from enum import IntEnum

from weather_data.clock import STEP

from ..bridge.findings import Guard
from ..drift import INNER_RING

DEFAULT_CAP = 0.05  # the largest risk at which "may leave" stands

NO_LEAVE = "No leave is given on a real ship."
HYPOTHETICAL = f"This is only what the advice would have been. {NO_LEAVE}"


class Verdict(IntEnum):
    """The advice in a word. `RETURN_NOW` is shown for five minutes after leave is withdrawn.

    `MAY_LEAVE` is for simulated vessels alone. Where a real ship's log meets all its other
    conditions, the verdict is `WOULD_ALLOW_LEAVE`.
    """

    NO_ADVICE = 0
    MAY_LEAVE = 1
    STAY = 2
    RETURN_NOW = 3
    WOULD_ALLOW_LEAVE = 4

    @property
    def text(self) -> str:
        return self.name.lower().replace("_", " ")


FREEING = Verdict.MAY_LEAVE, Verdict.WOULD_ALLOW_LEAVE  # These are scored as time freed.


class Level(IntEnum):
    """How certain it is that the advice given is the right one."""

    NONE = 0
    LOW = 1
    MODERATE = 2
    HIGH = 3


class Trend(IntEnum):
    """Which way the risk has gone in the last ten minutes."""

    FALLING = -1
    STEADY = 0
    RISING = 1

    @property
    def text(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class SimilarCase:
    """A past moment that was counted towards the risk."""

    weight: float  # its share of the risk figure, which is the same for every case
    outcome: int  # the class of the drift that followed, at the watch circle
    drift_next: tuple[float, ...]  # m, the largest measured drift in each of the next 15 minutes
    wind_speed: float  # m/s
    wave_height: float  # m
    wave_period: float  # s
    current_speed: float  # m/s
    tick: int
    log: str  # the `identity` of the log that it is from; empty if recent, or of a fleet
    recent: bool  # from the ship's own record, in the log being advised on


@dataclass(frozen=True)
class ShipScore:
    """Counts of the last 30 days' quarters of an hour that had a forecast and an outcome."""

    quarters: int
    passed: int  # those in which she was measured outside the watch circle
    expected: float  # how many the forecast expected: the sum of its risks
    unforeseen: int  # those of `passed` whose forecast risk was at or under the cap
    unchecked: int = 0  # further ones, in which she was not seen outside but her position has a gap
    watch_circle: float = INNER_RING  # m

    @property
    def text(self) -> str:
        if not self.quarters:
            return "The forecast has not been checked on this ship yet."
        gaps = f" Gaps in her position hide {self.unchecked:,} more." * bool(self.unchecked)
        quarters = f"{self.quarters:,} quarter{'s' * (self.quarters > 1)} of an hour"
        counted = (
            f"So far this ship passed {self.watch_circle:g} m in {self.passed or 'none'} of "
            f"{quarters}, against {self.expected:.1f} forecast."
        )
        missed = f" The forecast missed {self.unforeseen or 'none'} of them." * bool(self.passed)
        return counted + missed + gaps


@dataclass(frozen=True)
class Advice:
    """The advice at one tick. The figures are None when no prediction can be believed."""

    tick: int
    verdict: Verdict
    reason: str
    probabilities: tuple[float, ...] | None = None  # of each class; the last two add up to `risk`
    certainty: float | None = None  # the chance that the most probable class comes true
    risk: float | None = None  # the chance of leaving the watch circle within 15 minutes
    claim: str = ""  # the risk in words: "Risk of passing 5 m: 3%"
    class_percents: tuple[str, ...] = ()  # `probabilities` in words that add up to the claim
    level: Level = Level.NONE
    understated: bool = False  # the ship's record shows that the model understates her risk
    unfamiliar: bool = False  # like no past case, so no certainty is given
    guards: Guard = Guard(0)  # noqa: RUF009
    thrusters: tuple[int, ...] = ()  # indices, from 0, of those that tripped Guard.THRUSTER
    cases: tuple[SimilarCase, ...] = ()  # the most similar first
    why: str = ""
    watch_circle: float = INNER_RING  # m, which the figures refer to
    cap: float = DEFAULT_CAP  # the largest risk at which "may leave" stands
    trend: Trend | None = None  # of the risk, when that is given and there is no leave
    leave_at: int | None = None  # the tick at which leave comes, if only the waiting time remains
    real_ship: bool = False  # The source is not simulated, so the verdict is never "may leave".
    hypothetical: bool = False  # It is a real ship's log, and this is what would have been said.
    score: ShipScore | None = None  # how the forecast has done so far, on a real ship

    @property
    def caveat(self) -> str:
        """What must be shown beside the advice on a real ship; empty on a simulated one."""
        return HYPOTHETICAL if self.hypothetical else NO_LEAVE * self.real_ship

    @property
    def countdown(self) -> float | None:
        """The seconds until leave comes, if only the waiting time remains."""
        return None if self.leave_at is None else (self.leave_at - self.tick) * STEP

    @property
    def may_leave(self) -> bool:
        return self.verdict is Verdict.MAY_LEAVE
