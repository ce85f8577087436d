"""`dpwatch vessel new`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .outputs import Overwrite, claim_file

vessel = typer.Typer(help="Describe a vessel.", no_args_is_help=True, rich_markup_mode=None)


def _option(unit: str, meaning: str) -> Any:
    return typer.Option(metavar=unit, help=meaning)


@vessel.command()
def new(
    out: Annotated[Path, _option("TOML", "The file to write.")],
    name: Annotated[str | None, _option("TEXT", "As reports show it.")] = None,
    length: Annotated[float | None, _option("M", "Between perpendiculars.")] = None,
    beam: Annotated[float | None, _option("M", "At the waterline.")] = None,
    draught: Annotated[float | None, typer.Option("--draught", "--draft", metavar="M")] = None,
    displacement: Annotated[float | None, _option("TONNES", "At that draught.")] = None,
    front_area: Annotated[float | None, _option("M2", "Above water, from ahead.")] = None,
    side_area: Annotated[float | None, _option("M2", "Above water, from abeam.")] = None,
    azimuths: Annotated[int, _option("N", "Azimuth thrusters at the stern.")] = 2,
    tunnels: Annotated[int, _option("N", "Tunnel thrusters at the bow.")] = 2,
    bow_azimuths: Annotated[int, _option("N", "Azimuths below the keel, forward.")] = 0,
    azimuth_power: Annotated[float | None, _option("KW", "Of each at the stern.")] = None,
    bow_power: Annotated[float | None, _option("KW", "Of each thruster forward.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a commented vessel file. Whatever you leave out is estimated, and marked so."""
    options = dict(locals())
    from dpsim import assess_capability
    from dpsim.capability.sizing import Particulars, estimate_vessel
    from dpsim.settings import validate
    from dpsim.vessel.file import vessel_toml
    from weather_data.outputs import replacing

    claim_file(out, overwrite, ".toml", mark="[hull]")
    given = {field: options[field] for field in Particulars.model_fields}
    estimate = estimate_vessel(validate(given, Particulars, "vessel new"))
    with replacing(out) as file:
        file.write_text(vessel_toml(*estimate), encoding="utf-8")
    _, intact, _, failed = assess_capability(estimate.vessel).summary
    typer.echo(f"Wrote {out}: {estimate.vessel.name}. Check each line marked ESTIMATE.")
    typer.echo(f"Its DP number all round is {intact}, and {failed} after the worst single failure.")
