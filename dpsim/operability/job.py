"""The job file: how long the work takes, at what heading, and within what limits."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, model_validator

from weather_data.angles import bearing

from ..scenario import Gain, HeadingPlan, Scenario, ThrusterLoss
from ..scenario.description import Bearing
from ..settings import Settings, load_named
from .limits import (
    POINT_FIGURES,
    VESSEL_FIGURES,
    WEATHER_FIGURES,
    Limits,
    Point,
    Quantity,
    point_figure,
)

MAX_POINTS = 8


class HeadingRange(Settings):
    """The headings clockwise from `first` to `last`, in degrees true."""

    model_config = Settings.model_config | {"serialize_by_alias": True}

    first: float = Field(alias="from", ge=0, le=360)
    last: float = Field(alias="to", ge=0, le=360)


def _kind_of_heading(value: Any) -> str | None:
    if isinstance(value, dict | HeadingRange):
        return "range"
    if value in ("best", "weathervane"):
        return "word"
    return "degrees" if type(value) in (int, float) else None


Heading = Annotated[
    Annotated[float, Field(ge=0, le=360), Tag("degrees")]
    | Annotated[HeadingRange, Tag("range")]
    | Annotated[Literal["best", "weathervane"], Tag("word")],
    Discriminator(
        _kind_of_heading,
        custom_error_type="heading",
        custom_error_message='must be degrees from 0 to 360, "best", "weathervane" '
        "or a range such as { from = 180, to = 270 }",
    ),
]


class Job(Settings):
    """Work that needs a number of workable hours in a row, at one heading.

    Attributes:
        name: The title in the report.
        duration_hours: The whole hours that the work takes.
        heading: Degrees true, a clockwise range such as {"from": 180, "to": 270}, "best" for any
            one heading, or "weathervane".
        sector: The allowed headings for "best" or "weathervane", from the first clockwise to the
            second, as in a scenario.
        heading_step: The degrees between the headings that are tried.
        condition: With "worst_failure", an hour must be workable after every single failure.
        gain: The controller's gain: "low", "medium" or "high".
        limits: Any of drift and heave (m), heading_error, roll and pitch (degrees), thrust_use (%
            of nominal), wave_height (m), wave_period (s), wind_speed and current_speed (m/s).
        points: Places on board, each with a name, x, y and z (m), and limits on any of its
            vertical_motion (m), vertical_velocity (m/s) and horizontal_excursion (m). A job needs
            at least one limit, here or in `limits`.
    """

    name: str = Field("Job", max_length=200)
    duration_hours: int = Field(ge=1, le=2000)
    heading: Heading
    sector: tuple[Bearing, Bearing] | None = None
    heading_step: float = Field(30, ge=5, le=180)
    condition: Literal["intact", "worst_failure"] = "intact"
    gain: Gain = "medium"
    limits: Limits = Limits()
    points: tuple[Point, ...] = Field((), max_length=MAX_POINTS)

    @model_validator(mode="after")
    def _has_a_limit_and_distinct_points(self) -> Self:
        if not self.all_limits():
            raise ValueError(
                f"limits: set at least one of {', '.join(Limits.model_fields)}, or one on a point"
            )
        if len({point.name.casefold() for point in self.points}) < len(self.points):
            raise ValueError("points: each needs a name of its own")
        return self

    @model_validator(mode="after")
    def _sector_can_take_effect(self) -> Self:
        if self.sector and not isinstance(self.heading, str):
            raise ValueError('a sector goes with heading = "best" or "weathervane"')
        if self.sector and not (self.sector[1] - self.sector[0]) % 360:
            raise ValueError("sector: its two headings must differ; leave it out to allow all")
        return self

    def all_limits(self) -> dict[str, float]:
        """Return every limit that is set, those of the points included, by its figure's name."""
        return self.limits.given() | {
            point_figure(number, name): most
            for number, point in enumerate(self.points, start=1)
            for name, most in point.limits.given().items()
        }

    def simulated_limits(self) -> dict[str, float]:
        """Return the limits on the vessel and its points, without those on the weather."""
        return {n: most for n, most in self.all_limits().items() if n not in WEATHER_FIGURES}

    def point_figures(self) -> dict[str, Quantity]:
        """Return the title and unit of each point's figures, by the figure's name."""
        return {
            point_figure(number, name): Quantity(f"{point.name}: {title}", unit)
            for number, point in enumerate(self.points, start=1)
            for name, (title, unit) in POINT_FIGURES.items()
        }

    def quantities(self) -> dict[str, Quantity]:
        """Return the title and unit of all that can make an hour unworkable, by name."""
        lost = {"off_station": Quantity("Off station", "")}
        return VESSEL_FIGURES | self.point_figures() | WEATHER_FIGURES | lost

    def headings(self) -> dict[str, float | None]:
        """Return the headings to simulate (degrees), by their names. None means weathervaning."""
        if self.heading == "weathervane":
            return {"weathervane": None}
        if isinstance(self.heading, HeadingRange):
            first, last = self.heading.first, self.heading.last
        elif self.heading == "best":
            first, last = self.sector or (0, 360)
        else:
            first = last = self.heading
        width = last - first + (360 if last < first else 0)
        turns = np.append(np.arange(0, width, self.heading_step), width)
        return {f"{degrees:g}": degrees for degrees in bearing((first + turns).round(3)).tolist()}

    def scenario(self, heading: float | None, failure: ThrusterLoss | None = None) -> Scenario:
        """Return the scenario simulated for `heading` (degrees), with an optional `failure`."""
        return Scenario(
            gain=self.gain,
            heading=HeadingPlan(
                mode="weathervane" if heading is None else "fixed",
                heading=heading,
                sector=self.sector if heading is None else None,
            ),
            events=(failure,) if failure else (),
        )


def load_job(name_or_path: str | Path) -> Job:
    """Read and check a job.

    Args:
        name_or_path: "example" for the shipped job, or the path of a TOML file.

    Raises:
        InputError: The file does not exist, or a field is missing, unknown or out of range.
    """
    return load_named(name_or_path, Path(__file__).with_name("jobs"), Job)
