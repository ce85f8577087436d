"""`dpwatch export`: a stretch of a log for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from .options import argument, option
from .outputs import Overwrite, claim_output
from .progress import progress_bar


def export(
    log: Annotated[Path, argument("LOG", "A log from `dpwatch simulate`.")],
    out: Annotated[Path, option("FILE", "The file to write: .csv, .parquet, .nc or .nmea.")],
    start: Annotated[str | None, option("TIME", "Start at this time, in UTC.")] = None,
    end: Annotated[str | None, option("TIME", "Stop before this time, in UTC.")] = None,
    channels: Annotated[list[str] | None, option("NAME,...", "Write only these channels.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a log, or part of it, as CSV, Parquet, NetCDF or NMEA 0183.

    By default it writes every channel, from the log's start to its end. NMEA holds what the
    bridge saw, and no truth.
    """
    import dpsim
    from dpsim.exporting import EXPORT

    claim_output(out, EXPORT, overwrite)
    opened = dpsim.open_log(log)
    names = [name for given in channels or [] for name in given.replace(",", " ").split()]
    names = [name for name in names if name != "time"]  # the time is always written
    with progress_bar("Exporting") as progress:
        rows = dpsim.export(opened, out, start, end, names or None, progress)
    first, stop = opened.stretch(start, end)
    unit = "half seconds of sentences" if out.suffix.lower() == ".nmea" else "rows"
    typer.echo(f"Wrote {rows:,} {unit} to {out}. Times are UTC.")
    if rows < stop - first:
        cause = "gaps in the weather" + ("" if opened.complete else " or unfinished weeks")
        typer.echo(f"{stop - first - rows:,} half seconds have no row, because of {cause}.")
    for credit in opened.credits:
        typer.echo(f"Weather: {credit}")
