"""The polar plot of DP capability."""

import numpy as np
from matplotlib.figure import Figure

from dpsim.capability import Capability
from dpsim.capability.scale import NUMBERS


def polar_plot(capability: Capability) -> Figure:
    """Plot the DP number and the limiting wind (m/s) by the weather's direction, bow up."""
    figure = Figure(figsize=(10, 5.9), layout="constrained")
    numbers, winds = figure.subplots(1, 2, subplot_kw={"projection": "polar"})
    angles = np.radians([*capability.intact.direction, 360])
    for label, envelope, colour in (
        ("Intact", capability.intact, "#1d3c67"),
        ("After the worst single failure", capability.worst, "#d97b00"),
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
    figure.suptitle(title, parse_math=False)
    legend = numbers.get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=2, frameon=False)
    return figure
