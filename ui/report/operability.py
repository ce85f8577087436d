"""The operability report: one HTML page, and its tables as CSV."""

import calendar
import json
import math
from pathlib import Path

import pandas as pd

from dpsim.operability import Study
from dpsim.operability.job import UNITS
from dpsim.operability.tables import ALL, BEST, ENOUGH_YEARS, WHOLE
from weather_data.outputs import Kind, replacing

from . import operability_plots as plots
from .capability import polar_plot
from .page import render

_TABLES = "summary", "years", "footprint", "hours", "forecast"
STUDY = Kind("study", files=("study.json", "report.html", *(f"{name}.csv" for name in _TABLES)))
LIMITS = {
    "drift": "Drift",
    "heading_error": "Heading error",
    "roll": "Roll",
    "thrust_use": "Thrust use",
    "wave_height": "Hs",
    "wind_speed": "Wind",
    "off_station": "Off station",
}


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
    summary, limits = study.summary, study.job.limits.given()
    headings = summary[summary["month"] == ALL]
    chosen = summary[summary["heading"] == study.overall["heading"]]
    months = chosen[chosen["month"] != ALL]
    simulated = headings[headings["heading"] != BEST]
    steadiest = simulated["heading"][simulated["workable"].fillna(0).idxmax()]
    sea_states = study.footprint[study.footprint["heading"] == steadiest]
    several = len(simulated) > 1
    forecast = study.forecast
    time = pd.DatetimeIndex(study.hours["time"])
    return render(
        "operability.html",
        study=study,
        job=study.job,
        period=f"{time[0]:%Y-%m-%d %H:%M} to {time[-1] + pd.Timedelta(hours=1):%Y-%m-%d %H:%M}",
        limits={LIMITS[name]: _amount(most, UNITS[name]) for name, most in limits.items()},
        blamed={name: label for name, label in LIMITS.items() if f"over_{name}" in summary},
        overall=study.overall,
        months=months.to_dict("records"),
        headings=headings.to_dict("records"),
        several=several,
        steadiest=steadiest,
        sea_states=sea_states.to_dict("records"),
        forecast=None if forecast is None else forecast.to_dict("records"),
        forecast_plot=None if forecast is None else plots.forecast_plot(forecast, limits),
        month_plot=plots.month_plot(months) if forecast is None else None,
        heading_plot=plots.heading_plot(summary) if several and forecast is None else None,
        footprint_plot=plots.footprint_plot(study.hours.sel(heading=steadiest), sea_states, limits),
        polar_plot=polar_plot(study.capability),
        enough_years=ENOUGH_YEARS,
        whole=WHOLE,
        month_names=calendar.month_abbr,
        percent=percent,
        number=number,
        missing=math.isnan,
    )


def percent(share: float) -> str:
    """Format a share from 0 to 1. Rounding never gives 0% or 100%, which mean none and all."""
    if math.isnan(share):
        return "unknown"
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def number(value: float, decimals: int = 0) -> str:
    """Format a figure. NaN is "unknown", and infinity (the drift when off station) is "lost"."""
    if math.isinf(value):
        return "lost"
    return "unknown" if math.isnan(value) else f"{value:,.{decimals}f}"


def _amount(value: float, unit: str) -> str:
    return f"{value:g}{unit}" if unit in "°%" else f"{value:g} {unit}"
