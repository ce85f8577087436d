"""`dpwatch weather`: inspect, convert and download weather files."""

import json
from pathlib import Path
from typing import Annotated

import typer

import weather_data
from ui.report.weather_summary import removals, summary_lines
from weather_data.outputs import Kind, replacing

from .options import argument, option
from .outputs import PLOT_SUFFIXES, Overwrite, claim_output
from .progress import progress_bar
from .weather_options import WeatherFiles, takes_weather

app = typer.Typer(help="Inspect, convert and download weather files.", no_args_is_help=True)
download = typer.Typer(help="Fetch measured weather into the cache.", no_args_is_help=True)
app.add_typer(download, name="download")

Files = Annotated[
    list[Path] | None, argument("[FILE]...", "Weather files.  [default: the bundled years]")
]
_CREATOR = "dpwatch weather inspect"  # --overwrite recognises our plots by this in their metadata


@app.command()
@takes_weather
def inspect(
    weather: WeatherFiles,
    files: Files = None,
    plot: Annotated[
        Path | None, option("PNG", "Draw the series, the gaps and a wind rose.")
    ] = None,
    as_json: Annotated[bool, option(None, "Print the report as JSON.", "--json")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Report the span, variables, gaps and doubtful values, and what would be assumed."""
    if plot:
        claim_output(plot, Kind("weather plot", PLOT_SUFFIXES, _CREATOR), overwrite, weather.files)
    records = weather.records()
    summary = weather_data.summarise(records)
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
    else:
        _say(*summary_lines(summary))
    if plot:
        from ui.report.weather_plot import weather_figure

        with replacing(plot) as scratch:
            weather_figure(records, summary).savefig(scratch, metadata={"Creator": _CREATOR})
        _say(f"Wrote {plot}", err=as_json)


@app.command()
@takes_weather
def convert(
    weather: WeatherFiles,
    out: Annotated[Path, option("X.csv|X.nc", "The file to write.")],
    files: Files = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the records as read, in our units and conventions, with the gaps left empty."""
    from dpsim.log.disk import require_space

    kind = Kind("converted weather file", (".csv", ".nc"), weather_data.is_converted)
    claim_output(out, kind, overwrite, weather.files)
    records = weather.records()
    require_space(out, records.nbytes)
    with replacing(out) as scratch:
        weather_data.write(records, scratch)
    _say(
        *(f"Note: {line}" for line in [*removals(records.attrs), *records.attrs["notes"]]),
        err=True,
    )
    _say(f"Wrote {records.sizes['time']:,} records of {', '.join(map(str, records))} to {out}")


@download.command()
def ndbc(
    station: Annotated[str, typer.Argument(help="The buoy's number, like 44014.")],
    years: Annotated[list[int], argument("YEAR...", "The whole years to fetch.")],
    cache: Annotated[
        Path | None, option("DIR", "Where to keep the files.  [default: your cache]")
    ] = None,
    server: Annotated[
        str | None,
        typer.Option(
            metavar="URL", envvar="DPWATCH_NDBC_URL", help="The address of a mirror of NDBC."
        ),
    ] = None,
) -> None:
    """Fetch years of a NOAA buoy with its anemometer heights, and print each file's path."""
    from weather_data.sources.ndbc import deployments

    with progress_bar(f"Buoy {station}") as progress:
        paths = weather_data.download_ndbc(station, years, cache, server, progress)
    for path in paths:
        typer.echo(path)
    if not deployments(paths[0]):
        _say("Note: NDBC gave no anemometer height for it (see --anemometer-height).", err=True)


def _say(*lines: str, err: bool = False) -> None:
    """Print `lines` without control characters, which could come from a file."""
    for line in lines:
        typer.echo("".join(c if c.isprintable() else "?" for c in line), err=err)
