"""The polar plot of DP capability."""

import re
import textwrap

import numpy as np
from matplotlib.figure import Figure

from dpsim.capability import Capability
from dpsim.capability.scale import NUMBERS

from .style import AMBER, DARK

_NOTE_WIDTH, _NOTE_LINES = 135, 4  # characters and lines of the list of estimates
_NOT_IN_THE_BALANCE = ("dynamics", "sensors")  # sections of a vessel file


def polar_plot(capability: Capability) -> Figure:
    """Plot the DP number and the limiting wind (m/s) by the weather's direction, bow up."""
    figure = Figure(figsize=(10, 6.9), layout="constrained")
    rows = figure.add_gridspec(2, height_ratios=[5.6, 0.9])
    plots, notes = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    numbers, winds = plots.subplots(1, 2, subplot_kw={"projection": "polar"})
    angles = np.radians([*capability.intact.direction, 360])
    for label, envelope, colour in (
        ("Intact", capability.intact, DARK),
        ("After the worst single failure", capability.worst, AMBER),
    ):
        for axes, values in ((numbers, envelope.dp_number), (winds, envelope.wind_speed())):
            closed = np.append(values, values[0])
            axes.plot(angles, closed, color=colour, label=label)
            axes.fill(angles, closed, color=colour, alpha=0.12)
    numbers.set(title="DP capability number", ylim=(0, NUMBERS[-1] + 0.5), yticks=NUMBERS[1:])
    winds.set(title="Limiting wind, m/s", ylim=(0, 34), yticks=range(5, 35, 5))
    for axes in (numbers, winds):
        axes.set(theta_offset=np.pi / 2, theta_direction=-1, rlabel_position=105)
        axes.set_xticks(angles[:-1:3], ["Bow", *(f"{angle}°" for angle in range(30, 360, 30))])
        axes.tick_params(labelsize=9)
        axes.grid(alpha=0.5)
    title = f"{capability.vessel.name}: DNV-ST-0111 Level 1 {capability.summary}"
    estimates = _estimates(capability.vessel.estimated)
    title += "\nAn estimate: the vessel data named below are not her own" * bool(estimates)
    figure.suptitle(title, parse_math=False)
    legend = numbers.get_legend_handles_labels()
    plots.legend(*legend, loc="outside lower center", ncols=2, frameon=False)
    key = (
        f"{capability.summary}: {capability.key}",
        "Wind, waves and current all come from the direction shown, clockwise from the bow.",
    )
    notes.text(
        0.5, 1, "\n".join([*key, *estimates]), ha="center", va="top", fontsize=9, parse_math=False
    )
    return figure


def _estimates(fields: tuple[str, ...]) -> list[str]:
    """Return lines that name the estimated `fields` by their section, for all thrusters at once."""
    sections: dict[str, list[str]] = {}
    for field in dict.fromkeys(re.sub(r"\[\d+\]", "", each) for each in fields):
        section, _, name = field.replace("_", " ").partition(".")
        if section not in _NOT_IN_THE_BALANCE:
            sections.setdefault(section, []).append(name)
    parts = [f"{key} ({', '.join(names)})".removesuffix(" ()") for key, names in sections.items()]
    text = f"Estimated: {'; '.join(parts)}." if parts else ""
    return textwrap.wrap(text, _NOTE_WIDTH, max_lines=_NOTE_LINES, placeholder=" and more.")
