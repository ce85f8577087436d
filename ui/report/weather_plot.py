"""The picture of `dpwatch weather inspect`: each variable with its gaps, and a wind rose."""

import textwrap
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from weather_data import VARIABLES
from weather_data.angles import bearing
from weather_data.clock import HOUR, to_times
from weather_data.prepare.completion import ticks_of
from weather_data.reading import gaps
from weather_data.reading.suspects import suspects
from weather_data.spans import subtract
from weather_data.variables import Floats, Ticks, is_direction

from .style import label_dates

_SERIES, _BRIDGED, _LONG, _SUSPECT = "#1f5f8b", "#f0b429", "#c9c9c9", "#c62828"
_MOST_POINTS = 20_000
_SECTORS = 12  # so that directions in steps of 10 degrees fall evenly among them
_SPEEDS = [0, 4, 8, 12, 16, 20, np.inf]  # m/s


def weather_figure(records: xr.Dataset, summary: dict[str, Any]) -> Figure:
    """Draw `records`. `summary` is what `weather_data.summarise` returns for them."""
    ticks = ticks_of(records)
    values = {name: records[name].values for name in VARIABLES if name in records}
    if len(values) > 1 and "depth" in values and len(np.unique(values["depth"])) == 1:
        del values["depth"]
    doubts = suspects(ticks, values)
    figure = Figure(figsize=(14, max(5.5, 1 + 1.25 * len(values))), layout="constrained")
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(2.6, 1))[0]
    panels = left.subplots(len(values), sharex=True, squeeze=False)[:, 0]
    for axes, (name, series) in zip(panels, values.items(), strict=True):
        _draw_series(axes, name, ticks, series, summary["max_gap"] * HOUR)
        for mask in doubts.get(name, {}).values():
            axes.plot(to_times(ticks[mask]), series[mask], "x", color=_SUSPECT, markersize=5)
    label_dates(panels[-1])
    key = [
        Patch(color=_BRIDGED, label="bridged gap"),
        Patch(color=_LONG, label=f"gap over {summary['max_gap']:g} h"),
        Line2D([], [], marker="x", color=_SUSPECT, linestyle="", label="spike, dropout or stuck"),
    ]
    left.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)
    _draw_rose(right.add_subplot(projection="polar"), values)
    title = textwrap.shorten(", ".join(summary.get("files", ["Bundled weather"])), 110)
    figure.suptitle(f"{title} (UTC)", parse_math=False)
    credit = textwrap.shorten("; ".join(summary.get("credits", [])), 200)
    figure.supxlabel(credit, fontsize=8, parse_math=False)
    return figure


def _draw_series(axes: Axes, name: str, ticks: Ticks, series: Floats, limit: float) -> None:
    """Draw one variable, and shade its gaps. Those over `limit` ticks count as long."""
    known = ~np.isnan(series)
    at, series = ticks[known], series[known]
    long = subtract(np.array([[ticks[0], ticks[-1]]]), gaps.covered(at, limit))
    long = long[np.diff(long).ravel() > limit]
    for stretches, colour, extent in (
        (long, _LONG, (0, 1)),
        (gaps.short_gaps(at, limit), _BRIDGED, (0, 0.07)),
    ):
        days = date2num(to_times(stretches[:: 1 + len(stretches) // _MOST_POINTS]))
        bars = [(start, stop - start) for start, stop in days]
        axes.broken_barh(bars, extent, transform=axes.get_xaxis_transform(), color=colour, zorder=1)
    if is_direction(name):
        every = 1 + len(at) // _MOST_POINTS
        size = 1 if len(at) > 2000 else 3
        axes.plot(to_times(at[::every]), series[::every], ".", color=_SERIES, markersize=size)
        axes.set(ylim=(-30, 365), yticks=range(0, 361, 90), yticklabels=[*"NESWN"])
        unit = "to" if name == "current_direction" else "from"
    else:
        breaks = np.flatnonzero(np.diff(at) > limit) + 1
        times = to_times(np.insert(at, breaks, at[breaks]))
        marker = "." if len(at) < 200 else ""
        axes.plot(
            times, np.insert(series, breaks, np.nan), marker=marker, color=_SERIES, linewidth=0.7
        )
        axes.margins(y=0.1)
        unit = VARIABLES[name].unit
    axes.set_ylabel(f"{name.replace('_', ' ')}\n({unit})", fontsize=9)
    axes.margins(x=0.005)


def _draw_rose(axes: Any, values: dict[str, Floats]) -> None:
    """Draw the share of the time that the wind comes from each sector, split by its speed."""
    axes.set(theta_zero_location="N", theta_direction=-1)
    axes.set_thetagrids(range(0, 360, 45), ["N", "NE", "E", "SE", "S", "SW", "W", "NW"])
    speed, direction = (
        values.get(f"wind_{part}", np.array([np.nan])) for part in ("speed", "direction")
    )
    if not (known := np.isfinite(speed + direction)).any():
        axes.set(title="No wind rose: speed or direction is absent", yticks=[])
        return
    width = 360 / _SECTORS
    turned = bearing(direction[known] + width / 2)
    counts = np.histogram2d(speed[known], turned, (_SPEEDS, np.linspace(0, 360, _SECTORS + 1)))[0]
    shares = 100 * counts / known.sum()
    colours = colormaps["viridis"](np.linspace(0.05, 0.95, len(shares)))
    angles = np.radians(np.arange(_SECTORS) * width)
    for i, (share, top) in enumerate(zip(shares, shares.cumsum(axis=0), strict=True)):
        label = f"{_SPEEDS[i]} to {_SPEEDS[i + 1]}" if i + 1 < len(shares) else f"over {_SPEEDS[i]}"
        axes.bar(
            angles, share, np.radians(width * 0.92), top - share, color=colours[i], label=label
        )
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.set_rlabel_position(width * shares.sum(axis=0).argmin())
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.set_title("Wind comes from")
    axes.legend(
        title="m/s", loc="upper center", bbox_to_anchor=(0.5, -0.08), ncols=3, frameon=False
    )
