"""The tables of a study, computed from its judged hours.

`seasons` gives workable time, windows and waiting by heading, month and year. `footprint` shows how
far the vessel strays in each sea state. `forecast` gives each starting hour's chance of finishing
the job, from many seeds.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy.special import betaincinv

from weather_data.variables import Floats

from .hours import breaches
from .job import Job
from .limits import VESSEL_FIGURES, WEATHER_FIGURES
from .planning import as_planned, easiest, strain_of
from .windows import can_start, find_windows, wait_quantile

BEST = "best"  # the heading of rows in which each job takes the heading planned for it
ALL = "all"  # the month of rows that cover all months
ENOUGH_YEARS = 10
WHOLE = 0.8  # a month counts as whole if this share is known; a year needs twelve such months
_DAYS = pd.date_range("2001", periods=12, freq="MS").days_in_month
SPREAD = ("workable", "windows_per_year", "wait_median", "wait_p90")

Series = dict[str, NDArray[Any]]
Row = dict[str, Any]

BAND = 0.5  # m, the width of the footprint's bands of Hs

CONFIDENCE = 0.95  # of the forecast's lower bound


def seasons(hours: xr.Dataset, job: Job) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Summarise one seed's `hours` in two tables: by heading and month, and also by year."""
    time = pd.DatetimeIndex(hours["time"])
    calendar = {
        "year": time.year.to_numpy(),
        "month": time.month.to_numpy(),
        "share_of_year": 1 / (24 * (365 + time.is_leap_year)),
        "share_of_month": 1 / (24 * time.days_in_month.to_numpy()),
    }
    pooled, yearly = [], []
    for heading, by_hour in _series(hours, job):
        series = by_hour | calendar
        years = {year: _by_month(part) for year, part in _split(series, "year")}
        for month, row in _by_month(series).items():
            each = {year: rows[month] for year, rows in years.items() if month in rows}
            yearly += [{"heading": heading, "year": y, "month": month} | each[y] for y in each]
            row["too_few_years"] = round(row["years"], 1) < ENOUGH_YEARS
            pooled.append({"heading": heading, "month": month} | row | _spread([*each.values()]))
    return pd.DataFrame(pooled), pd.DataFrame(yearly)


def _split(series: Series, key: str) -> Iterator[tuple[int, Series]]:
    for value in np.unique(series[key]).tolist():
        chosen = np.flatnonzero(series[key] == value)
        yield value, {name: values[chosen] for name, values in series.items()}


def _by_month(series: Series) -> dict[int | str, Row]:
    """Return a row for all months together, then one for each month.

    Yearly figures are built from the twelve months, because records that miss a winter or hold two
    summers would otherwise look too good.
    """
    months: dict[int | str, Row] = {
        month: _figures(part, part["share_of_month"]) for month, part in _split(series, "month")
    }
    windows = np.array([row["windows_per_year"] for row in months.values()])
    year = {"windows_per_year": np.nan, "workable_year_round": np.nan}
    if np.isfinite(windows).sum() == len(_DAYS):
        shares = [row["workable"] for row in months.values()]
        year["windows_per_year"] = windows.sum()
        year["workable_year_round"] = np.average(shares, weights=_DAYS)
    return {ALL: _figures(series, series["share_of_year"]) | year, **months}


def _series(hours: xr.Dataset, job: Job) -> Iterator[tuple[str, Series]]:
    """Yield the hourly results at each heading, and then at the best planned heading."""
    workable = hours["workable"].to_numpy()
    static = hours["static_workable"].to_numpy()
    over = {
        name: flags.broadcast_like(hours["workable"]).to_numpy()
        for name, flags in breaches(hours, job).items()
    }
    count = np.sum(list(over.values()), axis=0)
    choices = {name: [i] for i, name in enumerate(hours["heading"].to_numpy().tolist())}
    if len(choices) > 1:
        choices[BEST] = list(range(len(choices)))
    for heading, rows in choices.items():
        strain = hours["expected_strain"].to_numpy()[rows]
        at = np.array(rows)[easiest(strain, 1)], np.arange(strain.shape[1])
        planned = easiest(strain, job.duration_hours)
        series = find_windows(workable[rows], job.duration_hours, planned)._asdict()
        series["workable"] = workable[at]
        series["static_workable"] = static[rows].max(axis=0)
        series["static_can_start"] = can_start(static[rows], job.duration_hours).max(axis=0)
        series |= {f"over_{name}": flags[at] for name, flags in over.items()}
        series |= {f"only_{name}": flags[at] & (count[at] == 1) for name, flags in over.items()}
        yield heading, series


def _figures(series: Series, weight: Floats) -> Row:
    """Compute one row. `weight` is each hour's share of the month or year that the row covers."""
    known, whole = ~np.isnan(series["workable"]), ~np.isnan(series["can_start"])
    years = weight[known].sum()
    waits = series["wait"][whole], series["cut_short"][whole]
    windows = int(series["taken"].sum())
    causes = {n: _mean(v[known]) for n, v in series.items() if n.startswith(("over_", "only_"))}
    over = {name.removeprefix("over_"): v for name, v in causes.items() if name.startswith("over_")}
    return {
        "known_hours": int(known.sum()),
        "unknown_hours": int((~known).sum()),
        "years": years,
        "workable": _mean(series["workable"][known]),
        "can_start": _mean(series["can_start"][whole]),
        "windows": windows,
        "windows_per_year": windows / years if years >= WHOLE else np.nan,
        "wait_median": wait_quantile(*waits, 0.5),
        "wait_p90": wait_quantile(*waits, 0.9),
        "static_workable": _mean(series["static_workable"][known]),
        "static_can_start": _mean(series["static_can_start"][whole]),
        "static_only": _mean((series["static_workable"] > series["workable"])[known]),
        "binding": max(over, key=over.__getitem__) if max(over.values()) > 0 else "",
        **causes,
    }


def _spread(yearly: list[Row]) -> dict[str, float]:
    """Return each figure's range over the nearly whole years; NaN with fewer than two."""
    whole = [figures for figures in yearly if np.isfinite(figures["windows_per_year"])]
    spread = {}
    for name in SPREAD:
        values = np.array([figures[name] for figures in whole] if len(whole) > 1 else [np.nan])
        # A wait that outlasted the record is NaN: it is not the lowest, and may be the highest.
        spread[f"{name}_lowest"] = np.fmin.reduce(values)
        spread[f"{name}_highest"] = values.max()
    return spread


def _mean(values: NDArray[Any]) -> float:
    return float(values.mean()) if len(values) else np.nan


def footprint(hours: xr.Dataset, job: Job) -> pd.DataFrame:
    """Summarise the hourly figures of the vessel and its points by heading and band of Hs.

    If there is a choice of headings, the last rows take each hour at the one planned for it.
    """
    hours = hours.isel(time=hours["known"])
    parts = {name: hours.sel(heading=name) for name in hours["heading"].to_numpy().tolist()}
    if len(parts) > 1:
        parts[BEST] = as_planned(hours)
    figures = [*VESSEL_FIGURES, *job.point_figures()]
    tables = {name: _by_sea_state(part, figures) for name, part in parts.items()}
    return pd.concat(tables, names=["heading"]).reset_index()


def _by_sea_state(hours: xr.Dataset, figures: list[str]) -> pd.DataFrame:
    """Summarise the hours of one heading.

    An hour off station counts as infinite drift and excursion. Leaving it out would flatter the
    worst seas most.
    """
    rows = hours.to_dataframe()
    for name in figures:
        if name == "drift" or name.endswith("horizontal_excursion"):
            rows[name] = rows[name].mask(rows["off_station"] > 0, np.inf)
    rows["hs_from"] = np.floor(rows["wave_height"] / BAND) * BAND
    bands = rows.groupby("hs_from")
    shares = bands[["workable", "static_workable", "off_station"]].mean()
    return pd.DataFrame(
        {
            "hs_below": bands["hs_from"].first() + BAND,
            "hours": bands.size(),
            **shares,
            "drift_median": bands["drift"].quantile(0.5, interpolation="higher"),
            "drift_largest": bands["drift"].max(),
            **{
                f"{name}_p95": bands[name].quantile(0.95, interpolation="higher")
                for name in figures
            },
        }
    )


def forecast(hours: xr.Dataset, job: Job) -> pd.DataFrame:
    """Return each starting hour's chance of finishing, at the heading that most seeds finish on.

    The heading is chosen once for all seeds, as a crew must choose before it knows the waves. Of
    headings that do equally well, it is the one that stays furthest within the limits.
    """
    duration, seeds = job.duration_hours, hours.sizes["seed"]
    finished = can_start(hours["workable"].to_numpy(), duration).sum(axis=1)
    ahead = {"time": 1 - duration}
    strain = strain_of(hours, job).mean("seed").rolling(time=duration, min_periods=1).max()
    choice = np.lexsort((strain.shift(ahead).to_numpy(), -finished), axis=0)[0]
    at = choice, np.arange(len(choice))
    successes = finished[at]

    stops = {}
    for name, over in breaches(hours, job).items():
        within = (~over).broadcast_like(hours["workable"]).to_numpy().astype(float)
        stops[name] = (1 - can_start(within, duration)).sum(axis=1)[at]
    binding = np.array(list(stops))[np.argmax(list(stops.values()), axis=0)]

    # The one-sided Clopper-Pearson bound, with a Bonferroni correction for having picked the best
    # of several headings.
    alpha = (1 - CONFIDENCE) / hours.sizes["heading"]
    at_least = betaincinv(successes, seeds - successes + 1, alpha)
    return pd.DataFrame(
        {
            "time": hours["time"],
            **{name: hours[name].where(hours["known"]) for name in WEATHER_FIGURES},
            "chance": successes / seeds,
            "chance_at_least": np.where(successes == 0, 0, at_least),
            "heading": np.where(successes > 0, hours["heading"].to_numpy()[choice], ""),
            "binding": np.where(successes < seeds, binding, ""),
            "static_can_start": can_start(hours["static_workable"].to_numpy(), duration).max(0),
        }
    )
