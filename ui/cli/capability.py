"""`dpwatch capability`: the static capability of a vessel, as a table, JSON or a plot."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weather_data.outputs import Kind, replacing

from .options import VesselName, option
from .outputs import PLOT_SUFFIXES, Overwrite, claim_output

if TYPE_CHECKING:
    from dpsim.capability import Capability

_CREATOR = "dpwatch capability"  # kept in the plot's metadata, so --overwrite can recognise it


def capability(
    vessel: VesselName = None,
    plot: Annotated[Path | None, option("FILE", "Save a polar plot as .png, .svg or .pdf.")] = None,
    as_json: Annotated[bool, option(None, "Print JSON instead of a table.", "--json")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Work out the wind that a vessel can hold station in.

    This is the static capability of DNV-ST-0111 Level 1, for each direction of the weather, both
    intact and after the worst single failure.
    """
    import dpsim

    if plot:
        claim_output(plot, Kind("capability plot", PLOT_SUFFIXES, _CREATOR), overwrite)
    particulars = dpsim.load_vessel(vessel)
    result = dpsim.assess_capability(particulars)
    if plot:
        from ui.report.capability import polar_plot

        with replacing(plot) as new:
            polar_plot(result).savefig(new, dpi=130, metadata={"Creator": _CREATOR})
    typer.echo(json.dumps(result.to_dict()) if as_json else _table(result))


def _table(result: Capability) -> str:
    intact, worst = result.intact, result.worst
    lines = [
        f"{result.vessel.name}: DNV-ST-0111 Level 1 {result.summary}",
        textwrap.fill(result.key, 80),
        "",
        "Weather    Intact              After the worst single failure",
        "off bow    DP no.  Wind m/s    DP no.  Wind m/s  Failure",
    ]
    # Rounded up, a wind could reach the step of a DP number that the vessel does not hold.
    winds = [each.wind_speed() * 10 // 1 / 10 for each in (intact, worst)]
    columns = intact.dp_number, winds[0], worst.dp_number, winds[1]
    for row in zip(intact.direction, *columns, result.worst_failure, strict=True):
        lines.append("{:7}{:10}{:10.1f}{:10}{:10.1f}  {}".format(*row))
    if result.vessel.estimated:
        lines += ["", f"Estimated in the vessel file: {', '.join(result.vessel.estimated)}."]
    return "\n".join(lines)
