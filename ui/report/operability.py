"""The operability report: one HTML page, and its tables as CSV."""

import calendar
import json
import math
from pathlib import Path

import pandas as pd

from dpsim.operability import Study
from dpsim.operability.limits import VESSEL_FIGURES
from dpsim.operability.planning import as_planned
from dpsim.operability.tables import ALL, BEST, ENOUGH_YEARS, WHOLE
from weather_data.outputs import Kind, replacing

from . import operability_plots as plots
from .capability import polar_plot
from .page import render

_TABLES = "summary", "years", "footprint", "hours", "forecast"
STUDY = Kind("study", files=("study.json", "report.html", *(f"{name}.csv" for name in _TABLES)))
_WAVE_MOTION = ("roll", "pitch", "heave")


def write_report(study: Study, folder: Path) -> None:
    """Write `report.html`, the CSV tables and `study.json` to `folder`.

    If this is interrupted, the folder stays as it was.
    """
    with replacing(folder, STUDY) as new:
        (new / "study.json").write_text(json.dumps(study.settings(), indent=1), encoding="utf-8")
        (new / "report.html").write_text(report_page(study), encoding="utf-8")
        for name, table in study.tables().items():
            table.to_csv(new / f"{name}.csv", index=False, float_format="%.6g")


def report_page(study: Study) -> str:
    """Return the report of `study` as one self-contained HTML page."""
    summary, limits, quantities = study.summary, study.job.all_limits(), study.job.quantities()
    headings = summary[summary["month"] == ALL]
    chosen = summary[summary["heading"] == study.overall["heading"]]
    months = chosen[chosen["month"] != ALL]
    sea_states = study.footprint[study.footprint["heading"] == study.overall["heading"]]
    several = study.overall["heading"] == BEST
    hours = as_planned(study.hours).to_dataframe().query("known and off_station == 0")
    motions = {name: VESSEL_FIGURES[name] for name in _WAVE_MOTION} | study.job.point_figures()
    forecast = study.forecast
    time = pd.DatetimeIndex(study.hours["time"])
    return render(
        "operability.html",
        study=study,
        job=study.job,
        period=f"{time[0]:%Y-%m-%d %H:%M} to {time[-1] + pd.Timedelta(hours=1):%Y-%m-%d %H:%M}",
        limits=[
            f"{quantities[n].title} {quantities[n].amount(most)}" for n, most in limits.items()
        ],
        blamed={name: each.title for name, each in quantities.items() if f"over_{name}" in summary},
        motions=motions,
        overall=study.overall,
        months=months.to_dict("records"),
        headings=headings.to_dict("records"),
        several=several,
        sea_states=sea_states.to_dict("records"),
        forecast=None if forecast is None else forecast.to_dict("records"),
        forecast_plot=None if forecast is None else plots.forecast_plot(forecast, limits),
        month_plot=plots.month_plot(months) if forecast is None else None,
        heading_plot=plots.heading_plot(summary) if several and forecast is None else None,
        footprint_plot=plots.footprint_plot(hours, sea_states, limits),
        motion_plot=plots.motion_plot(hours, motions, limits),
        cost_plot=plots.cost_plot(study.costs),
        polar_plot=polar_plot(study.capability),
        enough_years=ENOUGH_YEARS,
        whole=WHOLE,
        month_names=calendar.month_abbr,
        missing=math.isnan,
    )
