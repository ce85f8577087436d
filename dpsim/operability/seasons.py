"""Workable time, windows and waiting, by heading, month and year."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .job import Job
from .verdicts import breaches
from .windows import can_start, find_windows, wait_quantile

BEST = "best"  # in place of a heading: each job takes any one of those simulated
ALL = "all"  # in place of a month
ENOUGH_YEARS = 10
WHOLE = 0.8  # the known share from which a month or year counts in the spread between years
SPREAD = ("workable", "windows_per_year", "wait_median", "wait_p90")

Series = dict[str, NDArray[Any]]


def seasons(hours: xr.Dataset, job: Job) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Figures of one seed's `hours`: by heading and month, and by heading, year and month."""
    time = pd.DatetimeIndex(hours["time"])
    years, months = time.year.to_numpy(), time.month.to_numpy()
    pooled, yearly = [], []
    for heading, series in _series(hours, job):
        for month in [ALL, *np.unique(months).tolist()]:
            chosen = np.arange(len(time)) if month == ALL else np.flatnonzero(months == month)
            days = 365 + time.is_leap_year if month == ALL else time.days_in_month.to_numpy()
            part = {name: values[chosen] for name, values in series.items()}
            part["share_of_year"] = 1 / (24 * days[chosen])
            each = [
                {"heading": heading, "year": year, "month": month}
                | _figures({name: values[years[chosen] == year] for name, values in part.items()})
                for year in np.unique(years[chosen])
            ]
            yearly += each
            figures = _figures(part)
            figures["too_few_years"] = round(figures["years"], 1) < ENOUGH_YEARS
            pooled.append({"heading": heading, "month": month} | figures | _spread(each))
    return pd.DataFrame(pooled), pd.DataFrame(yearly)


def _series(hours: xr.Dataset, job: Job) -> Iterator[tuple[str, Series]]:
    """What each hour offers, at each heading and then with a free choice among them."""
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
        # The limits to blame for an hour are those of the heading that came nearest to working.
        nearest = np.lexsort((hours["drift"].to_numpy()[rows], count[rows]), axis=0)[0]
        at = np.array(rows)[nearest], np.arange(len(nearest))
        series = find_windows(workable[rows], job.duration_hours)._asdict()
        series["workable"] = workable[at]
        series["static_workable"] = static[rows].max(axis=0)
        series["static_can_start"] = can_start(static[rows], job.duration_hours).max(axis=0)
        series |= {f"over_{name}": flags[at] for name, flags in over.items()}
        series |= {f"only_{name}": flags[at] & (count[at] == 1) for name, flags in over.items()}
        yield heading, series


def _figures(series: Series) -> dict[str, Any]:
    known, whole = ~np.isnan(series["workable"]), ~np.isnan(series["can_start"])
    years = series["share_of_year"][known].sum()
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


def _spread(yearly: list[dict[str, Any]]) -> dict[str, float]:
    """The lowest and highest of the years that are nearly whole; NaN with fewer than two."""
    whole = [figures for figures in yearly if figures["years"] >= WHOLE]
    spread = {}
    for name in SPREAD:
        values = np.array([figures[name] for figures in whole] if len(whole) > 1 else [np.nan])
        # A wait that outlasted the record is NaN: it is not the lowest, and may be the highest.
        spread[f"{name}_lowest"] = np.fmin.reduce(values)
        spread[f"{name}_highest"] = values.max()
    return spread


def _mean(values: NDArray[Any]) -> float:
    return float(values.mean()) if len(values) else np.nan
