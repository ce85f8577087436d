"""What a job may limit: the vessel's motion, the weather, and the motion of points on board."""

from typing import NamedTuple

from pydantic import Field

from ..settings import Settings


class Quantity(NamedTuple):
    """How reports name an hourly figure."""

    title: str
    unit: str

    def amount(self, value: float) -> str:
        """Return `value` with the unit, such as "2.5 m" or "5°"."""
        return f"{value:g}{self.unit}" if self.unit in ("°", "%") else f"{value:g} {self.unit}"


VESSEL_FIGURES = {
    "drift": Quantity("Drift", "m"),
    "heading_error": Quantity("Heading error", "°"),
    "roll": Quantity("Roll", "°"),
    "pitch": Quantity("Pitch", "°"),
    "heave": Quantity("Heave", "m"),
    "thrust_use": Quantity("Thrust use", "%"),
}
WEATHER_FIGURES = {
    "wave_height": Quantity("Hs", "m"),
    "wind_speed": Quantity("Wind", "m/s"),
    "wave_period": Quantity("Tp", "s"),
    "current_speed": Quantity("Current", "m/s"),
}
POINT_FIGURES = {
    "vertical_motion": Quantity("vertical motion", "m"),
    "vertical_velocity": Quantity("vertical velocity", "m/s"),
    "horizontal_excursion": Quantity("horizontal excursion", "m"),
}


class _Limits(Settings):
    def given(self) -> dict[str, float]:
        """Return the limits that are set, by name."""
        return self.model_dump(exclude_none=True)


class Limits(_Limits):
    """The largest figures that a workable hour may have. None means no limit.

    `VESSEL_FIGURES` and `WEATHER_FIGURES` give their units, and docs/operability.md defines each.
    """

    drift: float | None = Field(None, gt=0, le=100)
    heading_error: float | None = Field(None, gt=0, le=180)
    roll: float | None = Field(None, gt=0, le=60)
    pitch: float | None = Field(None, gt=0, le=30)
    heave: float | None = Field(None, gt=0, le=20)
    thrust_use: float | None = Field(None, gt=1, le=100)  # over 1, to refuse 0.8 meant as 80%
    wave_height: float | None = Field(None, gt=0, le=30)
    wind_speed: float | None = Field(None, gt=0, le=80)
    wave_period: float | None = Field(None, ge=1, le=30)
    current_speed: float | None = Field(None, gt=0, le=5)


class PointLimits(_Limits):
    """The largest motion that a point may have in a workable hour. None means no limit.

    Attributes:
        vertical_motion: Metres up or down from its height in calm water.
        vertical_velocity: Metres a second, up or down.
        horizontal_excursion: Metres from where it would be with the vessel upright, on her
            setpoint and on her ordered heading.
    """

    vertical_motion: float | None = Field(None, gt=0, le=30)
    vertical_velocity: float | None = Field(None, gt=0, le=20)
    horizontal_excursion: float | None = Field(None, gt=0, le=100)


class Point(Settings):
    """A place that moves with the hull, such as the tip of a gangway or a crane.

    Attributes:
        name: As the report shows it.
        x: Metres forward of midships.
        y: Metres to starboard of the centreline.
        z: Metres above the keel, as in the vessel file.
        limits: Without any, the point's motion is only reported.
    """

    name: str = Field(min_length=1, max_length=40)
    x: float = Field(ge=-300, le=300)
    y: float = Field(ge=-150, le=150)
    z: float = Field(ge=-20, le=200)
    limits: PointLimits = PointLimits()


def point_figure(number: int, name: str) -> str:
    """Return the column that holds the figure `name` of the point `number`, counted from 1."""
    return f"point_{number}_{name}"
