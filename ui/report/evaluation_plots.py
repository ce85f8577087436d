"""The plots of an evaluation report, drawn from the content of `report.json`."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from agent.evaluation.baselines import ALWAYS, BOOSTING, ORACLE, PERSISTENCE
from agent.evaluation.circles import at_circle

from .style import BLUE, GREEN, ORANGE, add_grid

Report = dict[str, Any]

_MODELS = (BLUE, "#cc79a7", "#56b4e9", "#d55e00", "#c9bb1c")
_BASELINES = {ALWAYS: "#999999", PERSISTENCE: ORANGE, BOOSTING: GREEN, ORACLE: "#000000"}
_FLOOR = 1e-4  # the lowest share that a logarithmic axis shows
_FEWEST_ROWS = 30  # a bin with fewer rows is not drawn
_ON_THE_EDGE: dict[str, Any] = {"clip_on": False, "in_layout": False}  # dots are drawn whole
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:g}%")


def colours_of(report: Report) -> dict[str, str]:
    """Return the colour of each model and baseline, by its name."""
    names = (model["name"] for model in report["models"])
    return dict(zip(names, itertools.cycle(_MODELS))) | _BASELINES


def tradeoff(report: Report) -> Figure:
    """Plot the time freed against the share of wrong "may leave", for every method."""
    figure, (axes,) = _figure(1, height=4.2)
    colours = colours_of(report)
    lines, names, lowest, highest, worst = [], [], 1.0, 0.0, 0.05
    for method in report["models"] + report["baselines"]:
        colour = colours[method["name"]]
        freed, wrong = (np.array(method["tradeoff"][name]) for name in ("freed", "wrong"))
        # Show the most time that any threshold frees without exceeding each share of wrong advice.
        least_wrong = np.minimum.accumulate(wrong[::-1])[::-1]
        lines += axes.plot(np.maximum(least_wrong, _FLOOR / 2), freed, color=colour)
        highest = max(highest, freed.max(initial=0))
        names.append(method["name"].replace("$", r"\$"))
        own = method["measures"]
        if own["wrong_leave"]["value"] is not None:
            given = max(own["wrong_leave"]["value"], _FLOOR), own["time_freed"]["value"]
            axes.plot(*given, "o", color=colour, markeredgecolor="white", ms=9, **_ON_THE_EDGE)
            worst, lowest = max(worst, given[0]), min(lowest, given[1])
    axes.set(xscale="log", xlim=(_FLOOR, worst))
    axes.set_ylim(max(lowest - 0.2, 0), min(highest + 0.03, 1))
    axes.set(xlabel='wrong "may leave"', ylabel="time freed")
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(lines, names, loc="lower right")
    return figure


def reliability(model: Report, circle: float) -> Figure:
    """Plot stated against observed chances of passing each ring."""
    figure, panels = _figure(2)
    diagrams = model["reliability"]
    titles = {"risk_5m": "Chance of 5 m or more", "risk_10m": "Chance of over 10 m"}
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        _diagram(axes, diagrams[name])
        axes.set(
            title=at_circle(title, circle),
            xscale="log",
            yscale="log",
            xlim=(_FLOOR, 1),
            ylim=(_FLOOR, 1),
        )
        axes.plot([_FLOOR, 1], [_FLOOR, 1], color="grey", linestyle=":")
        axes.set_xlabel("stated")
        axes.xaxis.set_major_formatter(_PERCENT)
        axes.yaxis.set_major_formatter(_PERCENT)
    panels[0].set_ylabel("observed")
    return figure


def _diagram(axes: Axes, bins: list[Report]) -> None:
    bins = [each for each in bins if each["rows"] >= _FEWEST_ROWS]
    stated = np.maximum([each["stated"] for each in bins], _FLOOR)
    observed = np.array([list(each["observed"].values()) for each in bins], float).reshape(-1, 3)
    value, low, high = np.maximum(observed, _FLOOR).T
    axes.vlines(stated, low, high, color=BLUE, linewidth=1)
    axes.plot(stated, value, "o-", color=BLUE, ms=4, linewidth=1, **_ON_THE_EDGE)


def _figure(panels: int, height: float = 3.2) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, height), layout="constrained")
    row = list(figure.subplots(1, panels, squeeze=False)[0])
    for axes in row:
        add_grid(axes)
    return figure, row
