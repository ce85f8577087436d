"""The plots of the operability report."""

import calendar
from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from dpsim.operability.tables import ALL

_DARK, _LIGHT, _STATIC, _LIMIT = "#1d3c67", "#8fb4dd", "#d97b00", "#e30019"
_MOST_POINTS = 20_000
_ABOVE = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 2, "frameon": False}


def month_plot(months: pd.DataFrame) -> Figure:
    """Plot the workable share of each month, and the hours of waiting for a window."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    share, wait = figure.subplots(1, 2, sharex=True)
    x = np.arange(len(months))
    share.bar(x - 0.2, 100 * months["workable"], 0.4, color=_LIGHT, label="Workable")
    share.bar(x + 0.2, 100 * months["can_start"], 0.4, color=_DARK, label="Job can start")
    share.plot(x - 0.2, 100 * months["static_workable"], "D", color=_STATIC, label="Static")
    spread = 100 * months["workable_lowest"], 100 * months["workable_highest"]
    share.vlines(x - 0.2, *spread, color="black", label="Worst to best year")
    share.set(ylabel="% of known hours", ylim=(0, 103))
    wait.bar(x - 0.2, months["wait_median"], 0.4, color=_LIGHT, label="Median")
    wait.bar(x + 0.2, months["wait_p90"], 0.4, color=_DARK, label="90th percentile")
    wait.set(ylabel="Wait for a window, h", ylim=(0, None))
    for axes in (share, wait):
        axes.set_xticks(x, [calendar.month_abbr[month] for month in months["month"]])
        axes.legend(**_ABOVE)
    return figure


def heading_plot(summary: pd.DataFrame) -> Figure:
    """Plot the workable share of each heading in each month, as a coloured table."""
    months = summary[summary["month"] != ALL]
    table = 100 * months.pivot(index="heading", columns="month", values="workable")
    table = table.loc[months["heading"].unique()]
    figure = Figure(figsize=(10, 0.9 + 0.3 * len(table)), layout="constrained")
    axes = figure.subplots()
    axes.imshow(table, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        text = "?" if np.isnan(value) else f"{value:.0f}"
        axes.text(column, row, text, ha="center", va="center", color="w" if value > 55 else "k")
    axes.set_xticks(range(table.shape[1]), [calendar.month_abbr[month] for month in table.columns])
    axes.set_yticks(range(len(table)), table.index)
    axes.set(title="Workable, % of known hours", ylabel="Heading")
    return figure


def footprint_plot(hours: xr.Dataset, bands: pd.DataFrame, limits: Mapping[str, float]) -> Figure:
    """Plot where each hour's largest drift lay, and its size by sea state, for one heading."""
    rows = hours.to_dataframe().query("known and off_station == 0")
    rows = rows.iloc[:: len(rows) // _MOST_POINTS + 1].sort_values("wave_height", ascending=False)
    figure = Figure(figsize=(10, 4.3), layout="constrained")
    plan, size = figure.subplots(1, 2)
    points = plan.scatter(rows["east"], rows["north"], s=4, c=rows["wave_height"], cmap="viridis_r")
    figure.colorbar(points, label="Hs, m")
    reach = 1.1 * np.fmax(rows["drift"].quantile(0.995), limits.get("drift", 1))
    plan.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    plan.set(xlabel="East, m", ylabel="North, m", title="Each hour's furthest position")
    middle = (bands["hs_from"] + bands["hs_below"]) / 2
    size.plot(middle, bands["drift_median"], "o-", color=_LIGHT, label="Median")
    size.plot(middle, bands["drift_p95"], "o-", color=_DARK, label="95th percentile")
    if len(lost := middle[np.isinf(bands["drift_p95"])]):
        top = {"transform": size.get_xaxis_transform(), "label": "Off station in 5% or more"}
        size.plot(lost, np.full(len(lost), 0.97), "^", color=_DARK, **top)
    if "drift" in limits:
        plan.add_patch(Circle((0, 0), limits["drift"], fill=False, color=_LIMIT, linestyle="--"))
        size.axhline(limits["drift"], color=_LIMIT, linestyle="--", label="Limit")
    size.set(xlabel="Hs, m", ylabel="The hour's largest drift, m", ylim=(0, None))
    size.legend(**_ABOVE)
    return figure


def forecast_plot(forecast: pd.DataFrame, limits: Mapping[str, float]) -> Figure:
    """Plot the chance of finishing a job that starts in each hour, above the waves and wind."""
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    chance, waves, wind = figure.subplots(3, sharex=True, height_ratios=[2, 1, 1])
    time = forecast["time"].to_numpy()
    hour = {"width": np.timedelta64(1, "h"), "align": "edge"}
    chance.bar(time, 100 * forecast["chance"].isna(), color="#e6e6e6", label="Unknown", **hour)
    chance.bar(time, 100 * forecast["chance"], color=_LIGHT, label="Simulated", **hour)
    static = 100 * forecast["static_can_start"]
    chance.step(time, static, where="post", color=_STATIC, label="Static")
    chance.set(ylabel="Chance to finish, %", ylim=(-2, 103))
    chance.legend(**_ABOVE | {"ncols": 3})
    for axes, name, label in ((waves, "wave_height", "Hs, m"), (wind, "wind_speed", "Wind, m/s")):
        axes.plot(time, forecast[name], color=_DARK)
        if name in limits:
            axes.axhline(limits[name], color=_LIMIT, linestyle="--")
        axes.set(ylabel=label, ylim=(0, 1.1 * axes.get_ylim()[1]))
    wind.xaxis.set_major_formatter(ConciseDateFormatter(wind.xaxis.get_major_locator()))
    wind.set_xlabel("Start of the job, UTC")
    return figure
