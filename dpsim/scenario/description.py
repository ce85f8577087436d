"""A scenario as its TOML file describes it: the heading plan, the gain and the events."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from weather_data import InputError

from ..settings import Settings, load_named, shipped_names
from .events import AnyEvent, Gain, HeadingChange, is_unset

LONGEST_NAME = 80  # characters
_SHIPPED = Path(__file__).with_name("shipped")
Bearing = Annotated[float, Field(ge=0, le=360)]


class HeadingPlan(Settings):
    """How the ordered heading is chosen during a run."""

    mode: Literal["jobs", "fixed", "weathervane"] = Field(
        "jobs", description="jobs (each on a random heading), fixed or weathervane"
    )
    heading: float | None = Field(None, ge=0, le=360, description="degrees, when fixed")
    shortest_job: float = Field(12, ge=1, le=10_000, description="hours")
    longest_job: float = Field(24, ge=1, le=10_000, description="hours")
    sector: tuple[Bearing, Bearing] | None = Field(
        None, description="degrees, the allowed headings from the first clockwise to the second"
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.mode == "fixed") != (self.heading is not None):
            raise ValueError('mode = "fixed" and a heading go together')
        if self.shortest_job > self.longest_job:
            raise ValueError("shortest_job is longer than longest_job")
        if self.sector and self.width == 0:
            raise ValueError("the sector's two headings are the same; leave it out to allow all")
        self.check_allowed(self.heading)
        return self

    @property
    def width(self) -> float:
        """The degrees that the allowed headings cover."""
        return (self.sector[1] - self.sector[0]) % 360 if self.sector else 360

    def check_allowed(self, heading: float | None) -> None:
        """Raise an `InputError` if `heading` (degrees) lies outside the sector."""
        if self.sector and heading is not None and (heading - self.sector[0]) % 360 > self.width:
            raise InputError(
                f"The heading {heading:g}° is outside the allowed sector, from "
                f"{self.sector[0]:g}° clockwise to {self.sector[1]:g}°"
            )


class Scenario(Settings):
    """The heading plan, controller gain and events of a run.

    `load_scenario` reads one from a TOML file. docs/vessels.md lists each field with its unit.
    """

    name: str = Field("custom", max_length=LONGEST_NAME, description="as logs and reports show it")
    description: str = Field("", description="a line on what it is for")
    seed: int | None = Field(None, ge=0, lt=2**63, description="used unless --seed is given")
    start: datetime | None = Field(None, description="used unless --start is given")
    days: float | None = Field(None, gt=0, description="used unless --days is given")
    look_back: float | None = Field(
        None,
        ge=0,
        le=10_000,
        exclude_if=is_unset,
        description="minutes from the start to the opening, which `after` counts from",
    )
    gain: Gain = Field("medium", description="of the controller: low, medium or high")
    abandon_distance: float = Field(30, ge=12, le=200, description="m of drift that ends the job")
    resume_after: float = Field(
        30, ge=5, le=45, description="minutes that it must hold station again before work resumes"
    )
    way_back: Literal["skipped", "simulated"] = Field(
        "skipped", description="after the job is abandoned: skipped or simulated"
    )
    heading: HeadingPlan = HeadingPlan()
    events: tuple[Annotated[AnyEvent, Field(discriminator="kind")], ...] = Field(
        (), max_length=10_000
    )

    @model_validator(mode="after")
    def _headings_are_allowed(self) -> Self:
        for event in self.events:
            if isinstance(event, HeadingChange):
                self.heading.check_allowed(event.heading)
        return self

    def with_event(self, event: AnyEvent) -> Scenario:
        """Return this scenario with one more event. A forbidden heading is an `InputError`."""
        if isinstance(event, HeadingChange):
            self.heading.check_allowed(event.heading)
        return self.model_copy(update={"events": (*self.events, event)})

    @property
    def is_saved_run(self) -> bool:
        """Whether it states every field, as a scenario that was saved from a live run does."""
        # Files that the first release saved have no `way_back`, and `look_back` is optional.
        stated = set(self.model_dump(exclude_unset=True, exclude_none=True))
        return stated | {"way_back", "look_back"} == set(dict(self))


def load_scenario(name_or_path: str | Path | None = None) -> Scenario:
    """Read and check a scenario.

    Args:
        name_or_path: A shipped scenario, such as "faults", or the path of a TOML file. None means
            "default".

    Raises:
        InputError: The file does not exist, or a field is missing, unknown or out of range.
    """
    return load_named(name_or_path or "default", _SHIPPED, Scenario)


def shipped_scenarios() -> list[str]:
    """Return the names of the scenarios that come with dpwatch."""
    return shipped_names(_SHIPPED)
