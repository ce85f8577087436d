"""Workable time, windows and waiting, by heading, month and year."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .job import Job
from .planning import easiest
from .verdicts import breaches
from .windows import can_start, find_windows, wait_quantile

BEST = "best"  # in place of a heading: each job takes any one of those simulated
ALL = "all"  # in place of a month
ENOUGH_YEARS = 10
WHOLE = 0.8  # the known share from which a month counts as one; a year needs twelve such months
_DAYS = pd.date_range("2001", periods=12, freq="MS").days_in_month
SPREAD = ("workable", "windows_per_year", "wait_median", "wait_p90")

Series = dict[str, NDArray[Any]]
Row = dict[str, Any]


def seasons(hours: xr.Dataset, job: Job) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Figures of one seed's `hours`: by heading and month, and by heading, year and month."""
    time = pd.DatetimeIndex(hours["time"])
    calendar = {
        "year": time.year.to_numpy(),
        "month": time.month.to_numpy(),
        "share_of_year": 1 / (24 * (365 + time.is_leap_year)),
        "share_of_month": 1 / (24 * time.days_in_month.to_numpy()),
    }
    pooled, yearly = [], []
    for heading, offers in _series(hours, job):
        series = offers | calendar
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
    """A row for all months, then one for each.

    What is said of a year is built from its twelve months, because records that miss a winter, or
    hold two summers, would flatter it.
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
    """What each hour offers, at each heading and then at the one planned for it."""
    workable = hours["workable"].to_numpy()
    static = hours["static_workable"].to_numpy()
    over = {
        name: flags.broadcast_like(hours["workable"]).to_numpy()
        for name, flags in breaches(hours, job.limits).items()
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


def _figures(series: Series, weight: NDArray[np.float64]) -> Row:
    """`weight` is what each hour adds to the years that stand behind the row."""
    known, whole = ~np.isnan(series["workable"]), ~np.isnan(series["can_start"])
    years = weight[known].sum()
    waits = series["wait"][whole], series["cut_short"][whole]
    windows = int(series["taken"].sum())
    blame = {name: _mean(flags[known]) for name, flags in series.items() if _is_blame(name)}
    over = {name.removeprefix("over_"): v for name, v in blame.items() if name.startswith("over_")}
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
        **blame,
    }


def _is_blame(name: str) -> bool:
    return name.startswith(("over_", "only_"))


def _spread(yearly: list[Row]) -> dict[str, float]:
    """The lowest and highest of the years that are nearly whole; NaN with fewer than two."""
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
