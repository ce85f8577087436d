"""`dpwatch vessel new`: a few particulars become a whole vessel file."""

from pathlib import Path
from typing import Annotated

import typer

from weather_data.outputs import Kind, write_text

from .options import option
from .outputs import Overwrite, claim_output

vessel = typer.Typer(
    help="Make a file that describes your own vessel.", no_args_is_help=True, rich_markup_mode=None
)


@vessel.command()
def new(
    out: Annotated[Path, option("TOML", "The vessel file to write.")],
    name: Annotated[str | None, option("TEXT", "The vessel's name, as reports show it.")] = None,
    length: Annotated[float | None, option("M", "Length between perpendiculars, in m.")] = None,
    beam: Annotated[float | None, option("M", "Beam at the waterline, in m.")] = None,
    draught: Annotated[
        float | None, option("M", "The draught, in m.", "--draught", "--draft")
    ] = None,
    displacement: Annotated[float | None, option("T", "The displacement, in tonnes.")] = None,
    front_area: Annotated[float | None, option("M2", "Windage area from ahead, in m2.")] = None,
    side_area: Annotated[float | None, option("M2", "Windage area from abeam, in m2.")] = None,
    azimuths: Annotated[int, option("N", "The number of azimuth thrusters at the stern.")] = 2,
    tunnels: Annotated[int, option("N", "The number of tunnel thrusters at the bow.")] = 2,
    bow_azimuths: Annotated[int, option("N", "The number of azimuth thrusters forward.")] = 0,
    azimuth_power: Annotated[float | None, option("KW", "Power per stern thruster, in kW.")] = None,
    bow_power: Annotated[float | None, option("KW", "Power per bow thruster, in kW.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a vessel file from the main particulars.

    Whatever you leave out is estimated, and marked as an estimate in the file's comments.
    """
    options = dict(locals())
    from dpsim import assess_capability
    from dpsim.capability.sizing import Particulars, estimate_vessel
    from dpsim.settings import validate
    from dpsim.vessel.file import vessel_toml

    claim_output(out, Kind("vessel file", (".toml",), "[hull]"), overwrite)
    given = {field: options[field] for field in Particulars.model_fields}
    estimate = estimate_vessel(validate(given, Particulars, "vessel new"))
    write_text(out, vessel_toml(*estimate))
    capability = assess_capability(estimate.vessel)
    _, intact, _, failed = capability.summary
    abeam = capability.intact.dp_number[capability.intact.direction.index(90)]
    typer.echo(f"Wrote {out}: {estimate.vessel.name}. Check each line marked ESTIMATE.")
    typer.echo(
        f"Its DP number abeam is {abeam}. The lowest all round is {intact}, and {failed} after the "
        "worst single failure."
    )
    for warning in estimate.warnings():
        typer.echo(warning)
