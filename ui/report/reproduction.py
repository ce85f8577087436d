"""The page that sets the ICM paper's results beside ours."""

from typing import Any

from matplotlib import colormaps
from matplotlib.figure import Figure

from agent.paper.reproduction import ClaimVerdict, Reproduction

from .page import render
from .style import BLUE, GREEN, ORANGE

_NAMES = {
    "published": "ICM as published",
    "baseline": "Baseline (Park)",
    "always": "Always certain",
    "default": "Default ICM",
}
_STYLES = {ClaimVerdict.HOLDS: "pass", ClaimVerdict.FAILS: "fail"}
_LINES = {"published": BLUE, "baseline": ORANGE, "always": "#777777", "default": GREEN}


def page(found: Reproduction) -> str:
    """Return the HTML page of the reproduction."""
    dp = found.report["dp"]
    curve = _curve(dp["curve"]) if dp else None
    plots = {"maps": _maps(found), "curve": curve}
    return render("reproduction.html", **found.report, **plots, names=_NAMES, styles=_STYLES)


def _maps(found: Reproduction) -> Figure:
    figure = Figure(figsize=(9.5, 10), layout="constrained")
    grid = figure.subplots(len(found.maps), 4, sharex=True, sharey=True)
    colours = colormaps["viridis"].with_extremes(bad="#d9d9d9")
    for (cases, *panels), maps, result in zip(
        grid, found.maps, found.report["synthetic"], strict=True
    ):
        for truth, colour in enumerate((BLUE, ORANGE)):
            cases.plot(*maps.memory.X[maps.memory.truth == truth].T, ".", color=colour, ms=2.5)
        cases.set(ylabel=result["name"], aspect="equal")
        extent = (-maps.reach, maps.reach) * 2
        for axes, certainty in zip(panels, maps.certainty.values(), strict=True):
            image = axes.imshow(certainty, colours, vmin=0, vmax=1, origin="lower", extent=extent)
    titles = ["Memory, by true class", *(_NAMES[name] for name in found.maps[0].certainty)]
    for axes, title in zip(grid[0], titles, strict=True):
        axes.set_title(title, fontsize=11)
    label = "certainty that the machine is right (grey: unfamiliar)"
    figure.colorbar(image, ax=grid, location="bottom", shrink=0.6, aspect=35, pad=0.02, label=label)
    return figure


def _curve(points: list[dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(9.5, 4), layout="constrained")
    sizes = [point["size"] for point in points]
    titles = {"on_memory": "On the memory, as in the paper", "held_out": "Held out"}
    for axes, (reading, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for name in points[0][reading]:
            mean, error = ([p[reading][name][part] for p in points] for part in ("mean", "error"))
            style = "--" if name == "always" else "o-"
            axes.errorbar(
                sizes, mean, error, fmt=style, color=_LINES[name], label=_NAMES[name], ms=4
            )
        axes.set(title=title, xscale="log", xlabel="cases in the memory", ylabel="Acc")
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
