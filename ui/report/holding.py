"""The report on a ship's log: one HTML page on her stations, her footprint and her sensors."""

import math
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from agent.drift import INNER_RING
from agent.holding.agreement import Pair, SensorTime
from agent.holding.assessment import ALL, BANDS, Band, Holding
from agent.holding.simulated import RUNS
from agent.watchkeeping.units import duration_text
from dpsim.vessel.sensors import Anemometer, Gyro, PositionReference
from weather_data.outputs import Kind, write_text

from .page import render
from .style import BLUE, ORANGE, RED, add_grid

PAGE = Kind("report on a ship", (".html",), "<!-- dpwatch report -->")

_MOST_STATIONS = 40  # in the table; with more, departures come first
_TITLES = {"wind_speed": "Wind, m/s", "wave_height": "Significant wave height, m"}


def write_report(holding: Holding, path: Path) -> None:
    """Write the page to `path`, in place of an earlier one."""
    write_text(path, page(holding), PAGE)


def conclusion(holding: Holding) -> str:
    """Sum up her time on station in two sentences."""
    if ALL not in holding.measured:
        return "She has no position on station in this log, so there is no footprint."
    count, whole = len(holding.stations), holding.measured[ALL]
    lost = sum(each.ending == "unexplained" for each in holding.stations)
    left = "abandoned job" if holding.log.simulated else "unexplained departure"
    return (
        f"{count:,} station{'s' * (count != 1)}, with {duration_text(whole.ticks)} of positions "
        f"and {lost or 'no'} {left}{'s' * (lost > 1)}. She kept within {whole.within(0.95):.2f} m "
        f"of the setpoint for 95% of that time, and went up to {whole.largest:.2f} m off."
    )


def page(holding: Holding) -> str:
    log = holding.log
    shown = sorted(holding.stations, key=lambda each: each.ending != "unexplained")
    return render(
        "holding.html",
        holding=holding,
        log=log,
        conclusion=conclusion(holding),
        stations=sorted(shown[:_MOST_STATIONS]),
        whole=ALL,
        bands=_bands(holding),
        runs=RUNS,
        lost=sum(math.isinf(each.largest) for each in holding.runs),
        plot=_plot(holding) if holding.quarters else None,
        pairs=[_pair(each, "gyro_heading" in log.channels) for each in holding.pairs],
        mounting=_mounting,
    )


def _bands(holding: Holding) -> dict[str, dict[str, Band]]:
    """Return the bands of weather that she met, by their names, under the title of each kind."""
    groups: dict[str, dict[str, Band]] = {}
    for name, edges in BANDS.items():
        titles = [*(f"{low:g} to {high:g}" for low, high in pairwise(edges)), f"over {edges[-1]:g}"]
        met = {title: (name, n) for n, title in enumerate(titles) if (name, n) in holding.measured}
        groups |= {_TITLES[name]: met} if met else {}
    return groups


def _mounting(each: SensorTime) -> str:
    """Say where a sensor sits, and what is taken off its readings."""
    match each.sensor:
        case PositionReference(x=x, y=y, offset=offset):
            parts = [_on_board(x, y)] * bool(x or y)
            parts += [f"offset {_over_ground(*offset)}"] * any(offset)
            return "; ".join(parts) or "at midships"
        case Gyro(offset=offset) | Anemometer(offset=offset) if offset:
            return f"offset {offset:+.2f}°"
    return ""


def _on_board(x: float, y: float) -> str:
    along, across = "forward" if x >= 0 else "aft", "starboard" if y >= 0 else "port"
    return f"{abs(x):.2f} m {along}, {abs(y):.2f} m to {across}"


def _over_ground(north: float, east: float) -> str:
    return f"{north:+.2f} m north, {east:+.2f} m east"


def _pair(pair: Pair, has_heading: bool) -> list[str]:
    """Return the cells of a pair's row: its name, its steady difference and its scatter."""
    name = f"{pair.second.sensor.name} minus {pair.first.sensor.name}"
    if not pair.ticks:
        return [name, "never healthy at the same time", ""]
    steady, scatter = pair.steady, pair.scatter
    if pair.first.group == "gyro":
        return [name, f"{steady[0]:+.2f}°", f"{scatter[0]:.2f}°"]
    if pair.first.group == "anemometer":
        return [
            name,
            "{:+.1f}°, {:+.2f} m/s".format(*steady),
            "{:.1f}°, {:.2f} m/s".format(*scatter),
        ]
    if has_heading:
        return [name, _on_board(*steady), "{:.2f} m along, {:.2f} m across".format(*scatter)]
    return [name, _over_ground(*steady), "{:.2f} m north, {:.2f} m east".format(*scatter)]


def _plot(holding: Holding) -> Figure:
    """Plot her positions, and beside them her largest drift against each kind of weather."""
    known = [name for name in BANDS if any(band[0] == name for band in holding.measured)]
    figure = Figure(figsize=(9 if known else 4, 3.4), layout="constrained")
    plan, *panels = figure.subplots(1, 1 + len(known), squeeze=False)[0]
    size = 5 if len(holding.quarters) > 50 else 10
    _draw_positions(plan, holding)
    series = {"measured": (holding.quarters, BLUE), "simulated": (holding.runs, ORANGE)}
    for axes, name in zip(panels, known, strict=True):
        for label, (quarters, colour) in series.items():
            if quarters:
                points = np.array([(getattr(each, name), each.largest) for each in quarters])
                axes.plot(*points.T, ".", color=colour, ms=size, alpha=0.7, mew=0, label=label)
        axes.set(xlabel=_TITLES[name], ylabel="largest drift in 15 minutes, m")
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.legend(loc="upper left")
    for axes in plan, *panels:
        add_grid(axes)
    return figure


def _draw_positions(axes: Axes, holding: Holding) -> None:
    north, east = holding.positions
    drift = holding.measured[ALL]
    # Every excursion is in view, but a departure may not shrink the rest to a dot.
    reach = 1.2 * max(drift.within(0.999), min(drift.largest, 2 * INNER_RING), 0.1)
    axes.plot(east, north, ".", color=BLUE, ms=4, alpha=0.3, mew=0)
    axes.add_patch(Circle((0, 0), INNER_RING, fill=False, color=RED, linestyle="--"))
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect=1)
    axes.set(xlabel="m east of the setpoint", ylabel="m north")
