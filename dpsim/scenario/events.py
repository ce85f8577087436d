"""The kinds of event that a scenario can hold: squalls, orders and faults."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from ..settings import Settings

Gain = Literal["low", "medium", "high"]
GAINS: tuple[Gain, ...] = ("low", "medium", "high")
LONGEST_RANDOM_EVENT = 24 * 60  # minutes


class Event(Settings):
    """An event starts `after` some minutes, `at` a time, or at random `per_day`."""

    after: float | None = Field(None, ge=0, le=1e8, description="minutes from the run's start")
    at: datetime | None = Field(None, description="a time, UTC unless it names a zone")
    per_day: float | None = Field(None, gt=0, le=48, description="mean number a day, at random")
    duration: float | None = Field(
        None, gt=0, le=1e8, description="minutes; to the end of the run if left out"
    )

    @model_validator(mode="after")
    def _starts_one_way(self) -> Self:
        if sum(start is not None for start in (self.after, self.at, self.per_day)) > 1:
            raise ValueError("give only one of after, at and per_day")
        if self.per_day and not 0 < (self.duration or 0) <= LONGEST_RANDOM_EVENT:
            raise ValueError(f"a random event needs a duration of {LONGEST_RANDOM_EVENT} or less")
        return self


class Squall(Event):
    """Extra wind that rises quickly and dies away over the rest of its duration."""

    kind: Literal["squall"] = "squall"
    duration: float = Field(20, ge=2, le=600, description="minutes")
    wind: float = Field(12, ge=0, le=40, description="m/s added at its height")
    veer: float = Field(40, ge=-180, le=180, description="degrees that the wind turns clockwise")
    rise: float = Field(
        1.5, ge=0.1, le=60, description="minutes to reach its height; half the duration at most"
    )


class WeatherChange(Event):
    """Mean weather in place of the records'; a variable left out stays as it is."""

    kind: Literal["weather"] = "weather"
    wind_speed: float | None = Field(None, ge=0, le=60, description="m/s at 10 m")
    wind_direction: float | None = Field(None, ge=0, le=360, description="degrees, coming from")
    wave_height: float | None = Field(None, ge=0, le=20, description="m, Hs")
    wave_period: float | None = Field(None, ge=1, le=30, description="s, Tp")
    wave_direction: float | None = Field(None, ge=0, le=360, description="degrees, coming from")
    current_speed: float | None = Field(None, ge=0, le=4, description="m/s")
    current_direction: float | None = Field(None, ge=0, le=360, description="degrees, going to")
    ramp: float = Field(5, ge=1, le=1440, description="minutes to get there, and to get back")


class HeadingChange(Event):
    """A heading in place of the plan's."""

    kind: Literal["heading"] = "heading"
    heading: float | None = Field(None, ge=0, le=360, description="degrees; else weathervane")


class GainChange(Event):
    """Another controller gain."""

    kind: Literal["gain"] = "gain"
    gain: Gain = Field("high", description="low, medium or high")


class ThrusterEvent(Event):
    thruster: int | str | None = Field(
        None, description='its number from 1, its name, or "all"; one at random if left out'
    )
    switchboard: str | None = Field(None, description="every thruster on this switchboard")


class ThrusterLoss(ThrusterEvent):
    """The thruster stops. The DP system notices within seconds and does without it."""

    kind: Literal["thruster_loss"] = "thruster_loss"


class ThrusterWear(ThrusterEvent):
    """The thruster gives less than its feedback claims, and nothing announces it."""

    kind: Literal["thruster_wear"] = "thruster_wear"
    loss: float = Field(0.3, ge=0, le=1, description="share of thrust lost")


class ThrusterRunaway(ThrusterEvent):
    """The thruster goes to full thrust where it points, whatever its order."""

    kind: Literal["thruster_runaway"] = "thruster_runaway"


class PowerLimit(Event):
    """Less power for the thrusters."""

    kind: Literal["power_limit"] = "power_limit"
    share: float = Field(0.2, ge=0, le=1, description="of the thrusters' full power")


class GpsJump(Event):
    """The position reading steps aside."""

    kind: Literal["gps_jump"] = "gps_jump"
    distance: float = Field(8, ge=0, le=100, description="m")
    direction: float | None = Field(None, ge=0, le=360, description="degrees; else at random")


class GpsDrift(Event):
    """The position reading creeps aside, and the DP system follows it."""

    kind: Literal["gps_drift"] = "gps_drift"
    rate: float = Field(1, ge=0, le=30, description="m a minute")
    direction: float | None = Field(None, ge=0, le=360, description="degrees; else at random")


class GpsFreeze(Event):
    """The position reading repeats itself."""

    kind: Literal["gps_freeze"] = "gps_freeze"


class GpsDropout(Event):
    """No position arrives."""

    kind: Literal["gps_dropout"] = "gps_dropout"


class WindSensorFault(Event):
    """The anemometer reads wrong, as in a crane's lee, or repeats itself."""

    kind: Literal["wind_sensor"] = "wind_sensor"
    scale: float = Field(0.3, ge=0, le=3, description="reading over true speed")
    offset: float = Field(0, ge=-180, le=180, description="degrees added to the angle")
    frozen: bool = Field(False, description="whether it repeats its last reading instead")


class GyroFault(Event):
    """The heading reading steps or creeps aside, or repeats itself."""

    kind: Literal["gyro"] = "gyro"
    offset: float = Field(10, ge=-180, le=180, description="degrees, at once")
    rate: float = Field(0, ge=-30, le=30, description="degrees a minute")
    frozen: bool = Field(False, description="whether it repeats its last reading instead")


AnyEvent = (
    Squall
    | ThrusterLoss
    | ThrusterWear
    | ThrusterRunaway
    | PowerLimit
    | GpsJump
    | GpsDrift
    | GpsFreeze
    | GpsDropout
    | WindSensorFault
    | GyroFault
    | WeatherChange
    | HeadingChange
    | GainChange
)
# In the order of their bits in the log's `faults` channel: a new kind goes last.
EVENTS: dict[str, type[AnyEvent]] = {
    event.model_fields["kind"].default: event for event in AnyEvent.__args__
}
