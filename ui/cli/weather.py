"""`dpwatch weather`: inspect, convert and download weather files."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import weather_data
from weather_data.outputs import Kind, replacing

from .outputs import PLOT_SUFFIXES, Overwrite, claim_output
from .progress import progress_bar
from .weather_options import WeatherFiles, takes_weather

__all__ = ["WeatherFiles", "app", "takes_weather"]

app = typer.Typer(help="Inspect, convert and download weather files.", no_args_is_help=True)
download = typer.Typer(help="Fetch measured weather into the cache.", no_args_is_help=True)
app.add_typer(download, name="download")

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Weather files.  [default: the bundled years]"),
]
_LISTED_GAPS = 5
_CREATOR = "dpwatch weather inspect"  # --overwrite recognises our plots by this in their metadata


@app.command()
@takes_weather
def inspect(
    weather: WeatherFiles,
    files: Files = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Draw the series, the gaps and a wind rose.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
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
        _say(*_report(summary))
    if plot:
        from ui.report.weather_plot import weather_figure

        with replacing(plot) as scratch:
            weather_figure(records, summary).savefig(scratch, metadata={"Creator": _CREATOR})
        _say(f"Wrote {plot}", err=as_json)


@app.command()
@takes_weather
def convert(
    weather: WeatherFiles,
    out: Annotated[Path, typer.Option(metavar="X.csv|X.nc", help="The file to write.")],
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
        *(f"Note: {line}" for line in [*_removals(records.attrs), *records.attrs["notes"]]),
        err=True,
    )
    _say(f"Wrote {records.sizes['time']:,} records of {', '.join(map(str, records))} to {out}")


@download.command()
def ndbc(
    station: Annotated[str, typer.Argument(help="The buoy's number, like 44014.")],
    years: Annotated[
        list[int], typer.Argument(metavar="YEAR...", help="The whole years to fetch.")
    ],
    cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to keep the files.  [default: your cache]"),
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


def _report(summary: dict[str, Any]) -> Iterator[str]:
    facts = {
        "Format": ", ".join(summary.get("formats", [])),
        "Station": summary.get("station"),
        "Position": "latitude" in summary and f"{summary['latitude']:g},{summary['longitude']:g}",
        "Span": f"{summary['start']} to {summary['end']} UTC",
        "Records": f"{summary['records']:,}",
        "Anemometer": "anemometer_height" in summary and f"{summary['anemometer_height']:g} m",
        "Credit": "; ".join(summary.get("credits", [])),
    }
    yield from (f"{key:<12}{value}" for key, value in facts.items() if value)
    yield ""
    yield from _variables(summary["variables"])
    limit = f"{summary['max_gap']:g} h"
    yield ""
    if "refusal" in summary:
        yield f"Cannot be simulated: {summary['refusal']}"
    else:
        yield (
            f"Can be simulated for {summary['usable_days']:,.1f} days. Gaps of up to {limit} are "
            f"bridged; {summary['bridged_share']:.1%} of that time has a variable filled in."
        )
        skipped = sorted(summary["skipped"], key=lambda gap: -gap["hours"])
        lines = [f"{gap['start']} to {gap['end']} ({gap['hours']:,.1f} h)" for gap in skipped]
        more = [f"and {len(lines) - _LISTED_GAPS} shorter ones"] * (len(lines) > _LISTED_GAPS)
        yield from _section(
            f"Skipped for lack of wind or waves ({len(lines)})", lines[:_LISTED_GAPS] + more
        )
    yield from _section("Read from", [f"{k}: {v}" for k, v in summary.get("columns", {}).items()])
    yield from _section("Removed", list(_removals(summary)) or ["nothing"])
    suspects = [
        f"{name}: {kind} {found['count']:,}, such as {found['value']:g} at {found['time']}"
        for name, variable in summary["variables"].items()
        for kind, found in variable.get("suspects", {}).items()
    ]
    title = "Suspect (dropouts are never simulated; --drop-suspect removes all)"
    yield from _section(
        title if suspects else "Suspect", suspects or ["no spikes, dropouts or stuck values"]
    )
    yield from _section("Notes", summary["notes"])


def _variables(variables: dict[str, dict[str, Any]]) -> Iterator[str]:
    row = "{:<18} {:<7} {:<9} {:>9} {:>8} {:>7} {:>7} {:>7} {:>8} {:>6} {:>10}".format
    headings = "variable unit origin values every min mean max bridged long longest"
    yield row(*headings.split())
    for name, about in variables.items():
        cells = [""] * 8
        if about["values"]:
            figures = [
                f"{about[key]:.4g}" if key in about else "" for key in ("min", "mean", "max")
            ]
            longest = f"{about['longest_gap_hours']:,.1f} h" if about["longest_gap_hours"] else ""
            cells = [f"{about['values']:,}", f"{about['step_minutes']:.4g} min", *figures]
            cells += [about["short_gaps"], about["long_gaps"], longest]
        yield row(name, about["unit"], about["provenance"], *cells).rstrip()


def _removals(attrs: dict[str, Any]) -> Iterator[str]:
    for name, reasons in attrs.get("removed", {}).items():
        for reason, found in reasons.items():
            yield (
                f"{name}: {found['count']:,} removed by {reason}; the largest was "
                f"{found['largest']:g} at {found['time']}"
            )


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []
