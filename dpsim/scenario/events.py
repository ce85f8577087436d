"""The kinds of event that a scenario can hold: squalls, orders and faults."""

from datetime import datetime
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator
from pydantic.fields import FieldInfo

from ..settings import Settings

Gain = Literal["low", "medium", "high"]
GAINS: tuple[Gain, ...] = ("low", "medium", "high")
LONGEST_RANDOM_EVENT = 24 * 60  # minutes


def _quantity(default: float | None, unit: str, description: str, **options: Any) -> Any:
    """Declare a numeric field whose unit `unit_of` can look up."""
    return Field(default, description=description, json_schema_extra={"unit": unit}, **options)


def is_unset(value: object) -> bool:
    """Return whether to leave an optional field out of a dump, and so out of a log's identity."""
    return value is None


def unit_of(field: FieldInfo) -> str:
    """Return the unit of an event's field, such as "m/s", or "" if it has none."""
    extra = field.json_schema_extra
    return str(extra["unit"]) if isinstance(extra, dict) else ""


class Event(Settings):
    """An event starts `after` some minutes, `at` a time, or at random `per_day`."""

    after: float | None = _quantity(None, "min", "minutes from the run's opening", ge=0, le=1e8)
    at: datetime | None = Field(None, description="a time, UTC unless it names a zone")
    per_day: float | None = Field(None, gt=0, le=48, description="mean number a day, at random")
    duration: float | None = _quantity(
        None, "min", "minutes; to the end of the run if left out", gt=0, le=1e8
    )

    @model_validator(mode="after")
    def _starts_one_way(self) -> Self:
        if sum(start is not None for start in (self.after, self.at, self.per_day)) > 1:
            raise ValueError("give only one of after, at and per_day")
        if self.per_day and not 0 < (self.duration or 0) <= LONGEST_RANDOM_EVENT:
            raise ValueError(f"a random event needs a duration of {LONGEST_RANDOM_EVENT} or less")
        return self


class Order(Event):
    """What the operator tells the DP system. Of two orders about one thing, the later leads."""


class Transient(Event):
    """An event that rises and dies away. Its shape depends on its whole duration."""

    cut_short: float | None = _quantity(
        None,
        "min",
        "minutes after which it dies away within one more",
        gt=0,
        le=600,
        exclude_if=is_unset,
    )


class Squall(Transient):
    """Extra wind that rises quickly and dies away over the rest of its duration."""

    kind: Literal["squall"] = "squall"
    duration: float = _quantity(20, "min", "minutes", ge=2, le=600)
    wind: float = _quantity(12, "m/s", "m/s added at its height", ge=0, le=40)
    veer: float = _quantity(40, "°", "degrees that the wind turns clockwise", ge=-180, le=180)
    rise: float = _quantity(
        1.5, "min", "minutes to reach its height; half the duration at most", ge=0.1, le=60
    )


class WeatherChange(Event):
    """Mean weather in place of the records'; a variable left out stays as it is."""

    kind: Literal["weather"] = "weather"
    wind_speed: float | None = _quantity(None, "m/s", "m/s at 10 m", ge=0, le=60)
    wind_direction: float | None = _quantity(None, "°", "degrees, coming from", ge=0, le=360)
    wave_height: float | None = _quantity(None, "m", "m, Hs", ge=0, le=20)
    wave_period: float | None = _quantity(None, "s", "s, Tp", ge=1, le=30)
    wave_direction: float | None = _quantity(None, "°", "degrees, coming from", ge=0, le=360)
    current_speed: float | None = _quantity(None, "m/s", "m/s", ge=0, le=4)
    current_direction: float | None = _quantity(None, "°", "degrees, going to", ge=0, le=360)
    ramp: float = _quantity(5, "min", "minutes to get there, and to get back", ge=1, le=1440)


class HeadingChange(Order):
    """A heading in place of the plan's."""

    kind: Literal["heading"] = "heading"
    heading: float | None = _quantity(None, "°", "degrees; else weathervane", ge=0, le=360)


class GainChange(Order):
    """Another controller gain."""

    kind: Literal["gain"] = "gain"
    gain: Gain = Field("high", description="low, medium or high")


class ThrusterEvent(Event):
    """An event that affects one thruster, all of them, or those on one switchboard."""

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


class SensorEvent(Event):
    """An event that affects some of the sensors of one `group`."""

    group: ClassVar[str]  # a key of `Vessel.sensor_groups`
    unnamed: ClassVar[str] = "The one in use"  # what it strikes if it names no sensor
    sensor: int | str | None = Field(
        None, description='its number from 1, its name, or "all"; the one in use if left out'
    )


class ReferenceEvent(SensorEvent):
    """An event that affects position references."""

    group = "reference"
    unnamed = "Every GNSS"
    sensor: int | str | None = Field(
        None, description='any reference by number or name, or "all"; every GNSS if left out'
    )


class GpsJump(ReferenceEvent):
    """The position reading steps aside."""

    kind: Literal["gps_jump"] = "gps_jump"
    distance: float = _quantity(8, "m", "m", ge=0, le=100)
    direction: float | None = _quantity(None, "°", "degrees; else at random", ge=0, le=360)


class GpsDrift(ReferenceEvent):
    """The position reading creeps aside."""

    kind: Literal["gps_drift"] = "gps_drift"
    rate: float = _quantity(1, "m/min", "m a minute", ge=0, le=30)
    direction: float | None = _quantity(None, "°", "degrees; else at random", ge=0, le=360)


class GpsFreeze(ReferenceEvent):
    """The position reading repeats itself."""

    kind: Literal["gps_freeze"] = "gps_freeze"


class GpsDropout(ReferenceEvent):
    """No position arrives."""

    kind: Literal["gps_dropout"] = "gps_dropout"


class WindSensorFault(SensorEvent):
    """The anemometer reads wrong, as in a crane's lee, or repeats itself."""

    group = "anemometer"
    kind: Literal["wind_sensor"] = "wind_sensor"
    scale: float = Field(0.3, ge=0, le=3, description="reading over true speed")
    offset: float = _quantity(0, "°", "degrees added to the angle", ge=-180, le=180)
    frozen: bool = Field(False, description="whether it repeats its last reading instead")


class GyroFault(SensorEvent):
    """The heading reading steps or creeps aside, or repeats itself."""

    group = "gyro"
    kind: Literal["gyro"] = "gyro"
    offset: float = _quantity(10, "°", "degrees, at once", ge=-180, le=180)
    rate: float = _quantity(0, "°/min", "degrees a minute", ge=-30, le=30)
    frozen: bool = Field(False, description="whether it repeats its last reading instead")


class WrongTarget(ReferenceEvent):
    """A reference loses its target for a few seconds, and then locks onto another one."""

    unnamed = "First non-GNSS"
    kind: Literal["wrong_target"] = "wrong_target"
    sensor: int | str | None = Field(
        None, description="any reference by number or name; the first that is no GNSS if left out"
    )
    distance: float = _quantity(4.5, "m", "m", ge=0, le=100)
    direction: float | None = _quantity(None, "°", "degrees; else at random", ge=0, le=360)


class WaveSensorFault(Event):
    """The wave sensor reads the wrong height, or repeats itself."""

    kind: Literal["wave_sensor"] = "wave_sensor"
    scale: float = Field(0.5, ge=0, le=3, description="reading over true height")
    frozen: bool = Field(False, description="whether it repeats its last reading instead")


class CurrentSensorFault(Event):
    """The current meter reads wrong, or repeats itself."""

    kind: Literal["current_sensor"] = "current_sensor"
    scale: float = Field(0.3, ge=0, le=3, description="reading over true speed")
    offset: float = _quantity(0, "°", "degrees added to the angle", ge=-180, le=180)
    frozen: bool = Field(False, description="whether it repeats its last reading instead")


class ThrusterReversed(ThrusterEvent):
    """The thruster pushes the opposite way, while its feedback looks right."""

    kind: Literal["thruster_reversed"] = "thruster_reversed"


class CurrentSurge(Transient):
    """An extra current that rises quickly and dies away, as when a soliton passes."""

    kind: Literal["current_surge"] = "current_surge"
    duration: float = _quantity(10, "min", "minutes", ge=2, le=600)
    speed: float = _quantity(1.5, "m/s", "m/s added at its height", ge=0, le=3)
    direction: float | None = _quantity(
        None, "°", "degrees, going to; else at random", ge=0, le=360
    )
    rise: float = _quantity(
        1.5, "min", "minutes to reach its height; half the duration at most", ge=0.1, le=60
    )


class SetpointChange(Order):
    """Another position setpoint, to which the vessel moves."""

    kind: Literal["setpoint"] = "setpoint"
    north: float = _quantity(0, "m", "m north of the first setpoint", ge=-10_000, le=10_000)
    east: float = _quantity(0, "m", "m east of the first setpoint", ge=-10_000, le=10_000)
    speed: float = _quantity(0.25, "m/s", "m/s over the ground", ge=0.01, le=1.5)

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        if self.per_day:
            raise ValueError("a setpoint cannot move at random: give after or at, not per_day")
        return self


class StopOrStart(ThrusterEvent, Order):
    """An order about one thruster, all of them, or those on one switchboard."""

    @model_validator(mode="after")
    def _names_a_thruster(self) -> Self:
        if self.thruster is None and self.switchboard is None:
            raise ValueError("give the thruster or the switchboard")
        return self


class ThrusterStop(StopOrStart):
    """The operator stops the thruster, and the DP system does without it at once."""

    kind: Literal["thruster_stop"] = "thruster_stop"


class ThrusterStart(StopOrStart):
    """The operator starts a stopped thruster again. A fault that it has stays."""

    kind: Literal["thruster_start"] = "thruster_start"


class SensorOrder(Order):
    """An order about one of the redundant sensors."""

    sensor: str = Field(description="the name of a position reference, gyro or anemometer")


class SensorDeselect(SensorOrder):
    """The operator takes the sensor out of use and out of the vote."""

    kind: Literal["sensor_deselect"] = "sensor_deselect"


class SensorReselect(SensorOrder):
    """The operator lets the DP system use the sensor again. An error that it has stays."""

    kind: Literal["sensor_reselect"] = "sensor_reselect"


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
    | WrongTarget
    | WaveSensorFault
    | CurrentSensorFault
    | ThrusterReversed
    | CurrentSurge
    | SetpointChange
    | ThrusterStop
    | ThrusterStart
    | SensorDeselect
    | SensorReselect
)
# The order gives each kind its bit in the log's channels of faults, so new kinds go at the end.
EVENTS: dict[str, type[AnyEvent]] = {
    event.model_fields["kind"].default: event for event in AnyEvent.__args__
}
