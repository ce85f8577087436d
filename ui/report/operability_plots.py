"""The plots of the operability report."""

import calendar
import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from dpsim.operability.limits import WEATHER_FIGURES, Quantity
from dpsim.operability.tables import ALL

from .style import AMBER, DARK, LIGHT, RED, label_dates

_MOST_POINTS = 20_000
_ABOVE = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 2, "frameon": False}


def month_plot(months: pd.DataFrame) -> Figure:
    """Plot the workable share of each month, and the hours of waiting for a window."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    share, wait = figure.subplots(1, 2, sharex=True)
    x = np.arange(len(months))
    share.bar(x - 0.2, 100 * months["workable"], 0.4, color=LIGHT, label="Workable")
    share.bar(x + 0.2, 100 * months["can_start"], 0.4, color=DARK, label="Job can start")
    share.plot(x - 0.2, 100 * months["static_workable"], "D", color=AMBER, label="Static")
    spread = 100 * months["workable_lowest"], 100 * months["workable_highest"]
    share.vlines(x - 0.2, *spread, color="black", label="Worst to best year")
    share.set(ylabel="% of known hours", ylim=(0, 103))
    wait.bar(x - 0.2, months["wait_median"], 0.4, color=LIGHT, label="Median")
    wait.bar(x + 0.2, months["wait_p90"], 0.4, color=DARK, label="90th percentile")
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


def cost_plot(costs: pd.DataFrame) -> Figure:
    """Plot the hours that each limit costs, from `Study.costs`."""
    figure = Figure(figsize=(10, 1.1 + 0.3 * len(costs)), layout="constrained")
    axes = figure.subplots()
    rows, alone = range(len(costs)), costs["hours_alone"]
    axes.barh(rows, alone, color=DARK, label="Past this limit alone")
    bars = axes.barh(rows, costs["hours"] - alone, left=alone, color=LIGHT, label="And others too")
    counts = [f"{row.hours:,} ({row.hours_alone:,} alone)" for row in costs.itertuples()]
    axes.bar_label(bars, counts, padding=4)
    axes.set_yticks(rows, (costs["title"] + " " + costs["most"]).str.strip(), parse_math=False)
    axes.set(xlabel="Hours lost", xlim=(0, 1.35 * max(costs["hours"].max(), 1)))
    axes.invert_yaxis()
    axes.legend(**_ABOVE)
    return figure


def motion_plot(
    hours: pd.DataFrame, motions: Mapping[str, Quantity], limits: Mapping[str, float]
) -> Figure:
    """Plot each hour's largest motions against Hs, coloured by Tp, three to a row."""
    rows = _thinned(hours)
    figure = Figure(figsize=(10, 0.3 + 2.7 * len(motions) / 3), layout="constrained")
    grid = figure.subplots(len(motions) // 3, 3, sharex=True, squeeze=False)
    for axes, (name, quantity) in zip(grid.flat, motions.items(), strict=True):
        points = axes.scatter(rows["wave_height"], rows[name], s=4, c=rows["wave_period"])
        if name in limits:
            axes.axhline(limits[name], color=RED, linestyle="--")
        title = f"{quantity.title}, {quantity.unit}"
        axes.set_title(textwrap.fill(title, 38), fontsize=10, parse_math=False)
        axes.set_ylim(0, 1.05 * max(axes.get_ylim()[1], limits.get(name, 0)))
    for axes in grid[-1]:
        axes.set(xlabel="Hs, m", xlim=(0, None))
    figure.colorbar(points, ax=grid, label="Tp, s", aspect=15 * len(grid))
    return figure


def _thinned(hours: pd.DataFrame) -> pd.DataFrame:
    return hours.iloc[:: len(hours) // _MOST_POINTS + 1]


def footprint_plot(hours: pd.DataFrame, bands: pd.DataFrame, limits: Mapping[str, float]) -> Figure:
    """Plot where the largest drift of each of `hours` lay, and its size by sea state."""
    rows = _thinned(hours).sort_values("wave_height", ascending=False)
    figure = Figure(figsize=(10, 4.3), layout="constrained")
    plan, size = figure.subplots(1, 2)
    points = plan.scatter(rows["east"], rows["north"], s=4, c=rows["wave_height"], cmap="viridis_r")
    figure.colorbar(points, label="Hs, m")
    reach = 1.1 * np.fmax(rows["drift"].quantile(0.995), limits.get("drift", 1))
    plan.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    plan.set(xlabel="East, m", ylabel="North, m", title="Each hour's furthest position")
    middle = (bands["hs_from"] + bands["hs_below"]) / 2
    size.plot(middle, bands["drift_median"], "o-", color=LIGHT, label="Median")
    size.plot(middle, bands["drift_p95"], "o-", color=DARK, label="95th percentile")
    if len(lost := middle[np.isinf(bands["drift_p95"])]):
        top = {"transform": size.get_xaxis_transform(), "label": "Off station in 5% or more"}
        size.plot(lost, np.full(len(lost), 0.97), "^", color=DARK, **top)
    if "drift" in limits:
        plan.add_patch(Circle((0, 0), limits["drift"], fill=False, color=RED, linestyle="--"))
        size.axhline(limits["drift"], color=RED, linestyle="--", label="Limit")
    size.set(xlabel="Hs, m", ylabel="The hour's largest drift, m", ylim=(0, None))
    size.legend(**_ABOVE)
    return figure


def forecast_plot(forecast: pd.DataFrame, limits: Mapping[str, float]) -> Figure:
    """Plot the chance of finishing a job that starts in each hour, above the weather."""
    shown = [name for name in WEATHER_FIGURES if name in ("wave_height", "wind_speed", *limits)]
    figure = Figure(figsize=(10, 2.6 + 1.3 * len(shown)), layout="constrained")
    ratios = [2] + [1] * len(shown)
    chance, *below = figure.subplots(len(ratios), sharex=True, height_ratios=ratios)
    time = forecast["time"].to_numpy()
    hour = {"width": np.timedelta64(1, "h"), "align": "edge"}
    chance.bar(time, 100 * forecast["chance"].isna(), color="#e6e6e6", label="Unknown", **hour)
    chance.bar(time, 100 * forecast["chance"], color=LIGHT, label="Simulated", **hour)
    static = 100 * forecast["static_can_start"]
    chance.step(time, static, where="post", color=AMBER, label="Static")
    chance.set(ylabel="Chance to finish, %", ylim=(-2, 103))
    chance.legend(**_ABOVE | {"ncols": 3})
    for axes, name in zip(below, shown, strict=True):
        axes.plot(time, forecast[name], color=DARK)
        if name in limits:
            axes.axhline(limits[name], color=RED, linestyle="--")
        axes.set(ylabel=", ".join(WEATHER_FIGURES[name]), ylim=(0, 1.1 * axes.get_ylim()[1]))
    label_dates(below[-1])
    below[-1].set_xlabel("Start of the job, UTC")
    return figure
