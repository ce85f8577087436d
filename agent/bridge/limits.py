"""Operating limits for a vessel and job, which the alerts and the advice both keep to."""

from enum import IntEnum
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from dpsim.settings import Settings

from ..drift import INNER_RING

Threshold = Annotated[float, Field(gt=0, le=1000)] | None


class Priority(IntEnum):
    CAUTION = 1  # be aware; takes no acknowledgement and makes no sound
    WARNING = 2  # attend now
    ALARM = 3  # act now


class Quantity(NamedTuple):
    title: str
    unit: str


# The keys are the fields of `OperatingLimits`, and the names in `Readings.series`.
QUANTITIES = {
    "deviation": Quantity("Position", "m"),
    "heading_error": Quantity("Heading", "°"),
    "wind": Quantity("Wind", "m/s"),
    "waves": Quantity("Waves", "m"),
    "roll": Quantity("Roll", "°"),
    "thrust": Quantity("Thrust", "%"),
    "power": Quantity("Power", "%"),
}


class Limit(Settings):
    """The values above which each priority is raised; None raises nothing."""

    caution: Threshold = None
    warning: Threshold = None
    alarm: Threshold = None

    @model_validator(mode="after")
    def _rising(self) -> Self:
        values = list(self.thresholds().values())
        if values != sorted(set(values)):
            raise ValueError("the limits must rise from caution to warning to alarm")
        return self

    def thresholds(self) -> dict[Priority, float]:
        values = zip(Priority, (self.caution, self.warning, self.alarm), strict=True)
        return {priority: value for priority, value in values if value is not None}

    def passed(self, value: float) -> Priority | None:
        """The highest priority whose threshold `value` is above."""
        return max((p for p, limit in self.thresholds().items() if value > limit), default=None)


class OperatingLimits(Settings):
    """The limits on each quantity, in the units of `QUANTITIES`.

    The defaults for position and heading follow IMCA M 220's example. The rest depend on the job.
    """

    deviation: Limit = Limit(caution=3, warning=5, alarm=10)
    heading_error: Limit = Limit(caution=3, warning=5)
    wind: Limit = Limit(caution=18)
    waves: Limit = Limit(caution=3.5)
    roll: Limit = Limit(caution=15)
    # One thruster often passes 80% while its neighbour has thrust to spare.
    thrust: Limit = Limit(caution=60, warning=90)
    power: Limit = Limit(caution=60, warning=80)

    @classmethod
    def at_circle(cls, circle: float) -> Self:
        """Return the default limits, with those on position scaled to a watch circle (m)."""
        return cls().scaled_to(circle)

    def scaled_to(self, circle: float) -> Self:
        """Return these limits with those on position scaled, so that the warning is at `circle`."""
        warning = self.deviation.warning or INNER_RING
        metres = {
            p.name.lower(): v * circle / warning for p, v in self.deviation.thresholds().items()
        }
        return self.model_copy(update={"deviation": Limit(**metres)})

    def warnings(self) -> dict[str, float]:
        """Return the value above which each quantity raises a warning or an alarm, if any does."""
        limits: dict[str, Limit] = dict(self)
        lowest = {name: limit.warning or limit.alarm for name, limit in limits.items()}
        return {name: value for name, value in lowest.items() if value}
