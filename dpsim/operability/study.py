"""The result of an operability study: its tables, assumptions and warnings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import xarray as xr

from weather_data import Weather
from weather_data.clock import HOUR, to_tick
from weather_data.outputs import Format

from ..capability import Capability
from ..vessel import Vessel
from .job import Job
from .limits import WEATHER_FIGURES
from .planning import as_planned
from .tables import ALL, BEST, ENOUGH_YEARS, footprint, forecast, seasons

FORMAT = Format("operability study", 1)
_UNEVEN = 0.005  # the conclusion mentions uneven seasons if they shift the workable share this much
LIKELY = 0.95  # a forecast calls a start good from this chance up


@dataclass(frozen=True)
class Study:
    """The result of `assess_operability`. docs/operability.md describes the tables' columns.

    Attributes:
        job: The job that was studied.
        weather: The weather that it was studied in.
        capability: The vessel's static capability.
        failures: The names of the simulated failures; empty for an intact vessel.
        hours: Each hour's weather, figures and verdicts, by heading, seed and time.
    """

    job: Job
    weather: Weather
    capability: Capability
    failures: list[str]
    hours: xr.Dataset

    @property
    def vessel(self) -> Vessel:
        return self.capability.vessel

    @property
    def summary(self) -> pd.DataFrame:
        """The first seed's figures by heading and month, with their spread between years."""
        return self._seasons[0]

    @property
    def years(self) -> pd.DataFrame:
        """The first seed's figures by heading, year and month."""
        return self._seasons[1]

    @property
    def overall(self) -> dict[Any, Any]:
        """The summary's row for all months, at the best heading if there is a choice."""
        return self.summary[self.summary["month"] == ALL].iloc[-1].to_dict()

    @cached_property
    def footprint(self) -> pd.DataFrame:
        """The motion of the vessel and its points, and thrust use, by heading and sea state."""
        return footprint(self.hours, self.job)

    @cached_property
    def costs(self) -> pd.DataFrame:
        """The hours that each limit costs, the largest cost first, for the row `overall`.

        `hours` counts those past the limit, and `hours_alone` those past no other.
        """
        row, limits, quantities = self.overall, self.job.all_limits(), self.job.quantities()
        table = pd.DataFrame(
            {
                "limit": name,
                "title": quantities[name].title,
                "most": quantities[name].amount(limits[name]) if name in limits else "",
                "hours": round(row[f"over_{name}"] * row["known_hours"]),
                "hours_alone": round(row[f"only_{name}"] * row["known_hours"]),
            }
            for name in (key.removeprefix("over_") for key in row if key.startswith("over_"))
        )
        return table.sort_values("hours", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def forecast(self) -> pd.DataFrame | None:
        """Each hour's chance that the job can start and finish; None with only one seed."""
        return forecast(self.hours, self.job) if self.hours.sizes["seed"] > 1 else None

    @cached_property
    def _seasons(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return seasons(self.hours.isel(seed=0), self.job)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table by name. An unknown hour has empty cells."""
        hours = self.hours.drop_vars("known").where(self.hours["known"])
        tables = {
            "summary": self.summary,
            "years": self.years,
            "footprint": self.footprint,
            "hours": hours.to_dataframe(["heading", "seed", "time"]).reset_index(),
        }
        return tables if self.forecast is None else tables | {"forecast": self.forecast}

    def conclusion(self) -> str:
        """Return the study's main result in a few sentences."""
        if self.forecast is not None:
            return _forecast_conclusion(self.forecast, self.hours.sizes["seed"])
        row = self.overall
        median, p90 = (_wait(row[name]) for name in ("wait_median", "wait_p90"))
        answer = (
            f"{row['workable']:.1%} of the known hours are workable ({row['static_workable']:.1%} "
            f"by static capability). They hold {row['windows']:,} jobs of "
            f"{self.job.duration_hours} h{', each at one heading' * (row['heading'] == BEST)}. "
            f"The median wait is {median}, and the 90th percentile {p90}."
        )
        if abs(row["workable_year_round"] - row["workable"]) >= _UNEVEN:
            answer += (
                " The records hold more of some seasons than of others: over an even year, "
                f"{row['workable_year_round']:.1%} is workable."
            )
        if (dearest := self.costs.iloc[0])["hours"]:
            limit = f"{dearest['title']} over {dearest['most']}".removesuffix(" over ")
            answer += (
                f" {limit} costs the most: {dearest['hours']:,} h, of which "
                f"{dearest['hours_alone']:,} h are within every other limit."
            )
        return answer

    def warnings(self) -> list[str]:
        """Return warnings about anything that could make the figures misleading."""
        row, warnings = self.overall, []
        if self.forecast is not None:
            warnings.append(
                "The chances take the forecast as true. They cover gusts, wave groups and sensor "
                "noise, not the forecast's own error: lower the Hs and wind limits to allow for it."
            )
        elif row["too_few_years"]:
            years, days = row["years"], row["known_hours"] / 24
            length = f"{years:.1f} years" if years >= 1 else f"{days:.3g} day{'s' * (days != 1)}"
            warnings.append(
                f"Too few years: these figures rest on {length} of weather, and {ENOUGH_YEARS} "
                "years or more are needed to show how much one year differs from another."
            )
        if self.forecast is None and pd.isna(row["workable_year_round"]):
            warnings.append(
                "Some months are missing or mostly gap, so these are not the figures of a year."
            )
        if row["unknown_hours"]:
            warnings.append(
                f"Gaps in the records leave {row['unknown_hours']:,} h unknown. No window crosses "
                "one, so some windows are missed. Shares are too high if the gaps came in bad "
                "weather."
            )
        records = self.weather.records
        warnings += [
            f"The weather has no records of {name}, so its limit is judged against an estimate "
            "that may be far from the site's. Add a file that has it."
            for name in self.job.all_limits()
            if name in WEATHER_FIGURES and (name not in records or records[name].isnull().all())
        ]
        if self.job.points and self.job.heading == "weathervane":
            warnings.append(
                "A point's horizontal excursion leaves out the swing of weathervaning. For work "
                "against a fixed structure, give a heading or a range."
            )
        first = as_planned(self.hours.isel(seed=0))
        if adrift := int((first["workable"] * first["off_station"] > 0).sum()):
            warnings.append(
                f"The vessel was off station in {adrift:,} h called workable. The job limits only "
                "the weather; add a drift limit to count them as lost."
            )
        return warnings

    def weather_notes(self) -> list[str]:
        """Return the weather's notes for the time that was studied."""
        first, last = map(to_tick, self.hours["time"].to_numpy()[[0, -1]])
        return self.weather.notes_between(first, last + HOUR)

    def assumptions(self) -> list[str]:
        """Return a sentence for each assumption that the study made beyond its inputs."""
        notes = self.weather_notes()
        if self.vessel.estimated:
            notes.append(f"Estimated vessel data: {', '.join(self.vessel.estimated)}.")
        if defaulted := _left_out(self.vessel):
            notes.append(f"Left out of the vessel file, so typical: {', '.join(defaulted)}.")
        seeds = self.hours["seed"].to_numpy()
        drawn = f"seed {seeds[0]}" if len(seeds) == 1 else f"seeds {seeds[0]} to {seeds[-1]}"
        notes += [
            f"Gusts, waves and sensor noise are synthesised from {drawn}. The sea is one "
            "system with one period and direction; a swell beside the wind sea is not told apart.",
            f"The controller runs at {self.job.gain} gain. There are no squalls, no sensor faults "
            "and no loads from the work itself.",
        ]
        if self.job.points or self.job.all_limits().keys() & {"roll", "pitch", "heave"}:
            notes.append(
                "Wave motion is that of a box with the hull's main dimensions and roll period, not "
                "of the vessel's own response tables. It has no anti-roll tank beyond roll_damping."
            )
        notes += [
            f"{point.name} is fixed to the hull, {point.z - self.vessel.hull.draught:.3g} m above "
            "the waterline. Its motion is what a compensator would have to take up."
            for point in self.job.points
        ]
        if self.vessel.switchboards:
            notes.append("The switchboards that work share their power, as with a closed bus tie.")
        else:
            notes.append("The vessel file has no [switchboards], so power is unlimited.")
        if self.failures:
            notes.append("A failure lasts throughout; the excursion at its moment is left out.")
        if self.forecast is None:
            notes.append("Windows and waits are those of a crew that never starts a job in vain.")
        if self.forecast is None and self.hours.sizes["heading"] > 1:
            notes.append(
                "The best heading is chosen from the mean weather, as from a perfect forecast: "
                "for each hour in the workable share, and once for each job in the other figures."
            )
        return notes

    def settings(self) -> dict[str, Any]:
        """Return the study's inputs, assumptions and warnings, ready to be written as JSON."""
        time = self.hours["time"].to_index()
        return FORMAT.stamp() | {
            "job": self.job.model_dump(mode="json", exclude_none=True),
            "vessel": self.vessel.model_dump(mode="json"),
            "weather": {"digest": self.weather.digest, "credits": self.weather.credits},
            "start": time[0].isoformat(),
            "hours": len(time),
            "seeds": self.hours["seed"].to_numpy().tolist(),
            "failures": self.failures,
            "assumptions": self.assumptions(),
            "warnings": self.warnings(),
        }


def _left_out(vessel: Vessel) -> list[str]:
    """List the vessel's numbers that took their defaults and are not marked as estimates."""
    parts = [(name, getattr(vessel, name)) for name in ("hull", "windage", "dynamics", "sensors")]
    fields = {
        f"{section}.{name}" if part.model_fields_set else section: section
        for section, part in [*parts, *(("thrusters", each) for each in vessel.thrusters)]
        for name, value in part
        if name not in part.model_fields_set and type(value) in (int, float) and value
    }
    return [
        field for field, section in fields.items() if not {field, section} & {*vessel.estimated}
    ]


def _wait(hours: float) -> str:
    return "longer than the records can show" if pd.isna(hours) else f"{hours:g} h"


def _forecast_conclusion(table: pd.DataFrame, seeds: int) -> str:
    if table["chance"].isna().all():
        return "No stretch of the forecast without a gap is as long as the job."
    if not table["chance"].max():
        return f"The job finishes from no start, in any of {seeds} runs."
    likely = table["chance"] >= LIKELY
    row = table.iloc[likely.argmax() if likely.any() else table["chance"].argmax()]
    lead = "The first good" if likely.any() else f"No start has a {LIKELY:.0%} chance. The best"
    return (
        f"{lead} start is {row['time']:%Y-%m-%d %H:%M} UTC at heading "
        f"{row['heading']}: the job finishes in {round(row['chance'] * seeds)} of {seeds} runs."
    )
