"""The plots of an evaluation report, drawn from the content of `report.json`."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from agent.evaluation.baselines import BOOSTING, ORACLE, PERSISTENCE
from agent.evaluation.circles import at_circle

Report = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_MODELS = ("#0072b2", "#cc79a7", "#56b4e9", "#d55e00")
_BASELINES = {PERSISTENCE: "#e69f00", BOOSTING: "#009e73", ORACLE: "#000000"}
_FLOOR = 1e-4  # the lowest share that a logarithmic axis shows
_FEWEST_ROWS = 30  # a bin with fewer rows is not drawn
_ON_THE_EDGE: dict[str, Any] = {"clip_on": False, "in_layout": False}  # dots are drawn whole
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:g}%")


def tradeoff(report: Report) -> Figure:
    """Plot the time freed against the share of wrong "may leave", for every method."""
    figure, (axes,) = _figure(1, height=4.2)
    colours = {m["name"]: _MODELS[i % len(_MODELS)] for i, m in enumerate(report["models"])}
    colours |= _BASELINES
    lines, names, lowest, worst = [], [], 1.0, 0.2
    for method in report["models"] + report["baselines"]:
        if (colour := colours.get(method["name"])) is None:
            continue
        freed, wrong = (np.array(method["tradeoff"][name]) for name in ("freed", "wrong"))
        # Show the most time that any threshold frees without exceeding each share of wrong advice.
        least_wrong = np.minimum.accumulate(wrong[::-1])[::-1]
        lines += axes.plot(np.maximum(least_wrong, _FLOOR / 2), freed, color=colour)
        names.append(method["name"].replace("$", r"\$"))
        own = method["measures"]
        if own["wrong_leave"]["value"] is not None:
            given = max(own["wrong_leave"]["value"], _FLOOR), own["time_freed"]["value"]
            axes.plot(*given, "o", color=colour, markeredgecolor="white", ms=9, **_ON_THE_EDGE)
            worst, lowest = max(worst, given[0]), min(lowest, given[1])
    axes.axvline(report["equal_wrong"], color="grey", linestyle=":")
    axes.set(xscale="log", xlim=(_FLOOR, worst), ylim=(max(lowest - 0.2, 0), 1))
    axes.set(xlabel='wrong "may leave"', ylabel="time freed")
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(lines, names, loc="lower right")
    return figure


def reliability(model: Report, circle: float) -> Figure:
    """Plot stated against observed chances: of passing each ring, and of being right."""
    figure, panels = _figure(3)
    diagrams = model["reliability"]
    titles = {"risk_5m": "Chance of 5 m or more", "risk_10m": "Chance of over 10 m"}
    for axes, (name, title) in zip(panels, titles.items(), strict=False):
        _diagram(axes, diagrams[name], _MODELS[0], _FLOOR)
        axes.set(
            title=at_circle(title, circle),
            xscale="log",
            yscale="log",
            xlim=(_FLOOR, 1),
            ylim=(_FLOOR, 1),
        )
    _diagram(panels[2], diagrams["top_score"], _BASELINES[PERSISTENCE], 0, "top score")
    _diagram(panels[2], diagrams["certainty"], _MODELS[0], 0, "ICM")
    panels[2].set(title="Certainty of being right", xlim=(0, 1), ylim=(0, 1))
    panels[2].legend(loc="upper left")
    for axes in panels:
        axes.plot([_FLOOR, 1], [_FLOOR, 1], color="grey", linestyle=":")
        axes.set_xlabel("stated")
        axes.xaxis.set_major_formatter(_PERCENT)
        axes.yaxis.set_major_formatter(_PERCENT)
    panels[0].set_ylabel("observed")
    return figure


def warning_times(model: Report, circle: float) -> Figure:
    """Plot the share of excursions that had at least a given warning time."""
    figure, (axes,) = _figure(1)
    for (ring, found), colour in zip(model["excursions"].items(), _MODELS, strict=False):
        minutes = np.sort([max(each["warning_minutes"], 0.5) for each in found])
        share = 1 - np.arange(len(found) + 1) / max(len(found), 1)
        label = f"past {at_circle(ring, circle).removesuffix('m')} m ({len(found)})"
        axes.step([0.5, *minutes], share, where="post", color=colour, label=label)
    axes.axvline(2, color="grey", linestyle=":")
    axes.set(xscale="log", xlim=(1, 1440), ylim=(0, 1.02), ylabel="excursions")
    axes.set_xticks([1, 2, 5, 15, 60, 240, 1440], ["1 min", "2", "5", "15", "1 h", "4", "24"])
    axes.set_xlabel('at least this long without "may leave" beforehand')
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left")
    return figure


def _diagram(axes: Axes, bins: list[Report], colour: str, floor: float, label: str = "") -> None:
    bins = [each for each in bins if each["rows"] >= _FEWEST_ROWS]
    stated = np.maximum([each["stated"] for each in bins], floor)
    observed = np.array([list(each["observed"].values()) for each in bins], float).reshape(-1, 3)
    value, low, high = np.maximum(observed, floor).T
    axes.vlines(stated, low, high, color=colour, linewidth=1)
    axes.plot(stated, value, "o-", color=colour, ms=4, linewidth=1, label=label, **_ON_THE_EDGE)


def _figure(panels: int, height: float = 3.2) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, height), layout="constrained")
    row = list(figure.subplots(1, panels, squeeze=False)[0])
    for axes in row:
        axes.grid(color="#e8e8e8")
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row
