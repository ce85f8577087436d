"""`dpwatch export`: a stretch of a log for other tools."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .options import Model, TrustPosition, WatchCircle, argument, option, refuse_given
from .outputs import Overwrite, claim_output
from .progress import progress_bar


def export(
    context: typer.Context,
    log: Annotated[Path, argument("LOG", "A log from `dpwatch simulate` or `dpwatch import`.")],
    out: Annotated[Path, option("FILE", "The file to write: .csv, .parquet, .nc or .nmea.")],
    start: Annotated[str | None, option("TIME", "Start at this time, in UTC.")] = None,
    end: Annotated[str | None, option("TIME", "Stop before this time, in UTC.")] = None,
    channels: Annotated[list[str] | None, option("NAME,...", "Write only these channels.")] = None,
    advice: Annotated[
        bool, option(None, "Add the columns advice, risk and certainty.", "--advice")
    ] = False,
    model: Model = None,
    watch_circle: WatchCircle = 5.0,
    trust_position: TrustPosition = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a log, or part of it, as CSV, Parquet, NetCDF or NMEA 0183.

    By default it writes every channel, from the log's start to its end. NMEA holds what the
    bridge saw, and no truth.
    """
    import dpsim
    from dpsim.exporting import EXPORT

    if not advice:
        for_advice = "model", "watch_circle", "trust_position"
        refuse_given(context, for_advice, "takes effect only with --advice.")
    claim_output(out, EXPORT, overwrite)
    opened = dpsim.open_log(log)
    names = [name for given in channels or [] for name in given.replace(",", " ").split()]
    names = [name for name in names if name != "time"]  # the time is always written
    write: Callable[..., int] = dpsim.export
    if advice:
        import agent

        advisor = agent.Advisor.load(
            model, trust_position=trust_position, watch_circle=watch_circle
        )
        write = partial(agent.export_advice, advisor=advisor)
    with progress_bar("Exporting") as progress:
        rows = write(opened, out, start, end, names or None, progress)
    first, stop = opened.stretch(start, end)
    unit = "half seconds of sentences" if out.suffix.lower() == ".nmea" else "rows"
    typer.echo(f"Wrote {rows:,} {unit} to {out}. Times are UTC.")
    if rows < stop - first:
        cause = "gaps in the weather" if opened.simulated else "gaps in her recordings"
        cause += "" if opened.complete else " or unfinished weeks"
        typer.echo(f"{stop - first - rows:,} half seconds have no row, because of {cause}.")
    if advice and not opened.simulated:
        from agent.advice.verdict import HYPOTHETICAL

        typer.echo(HYPOTHETICAL)
    for credit in opened.credits:
        typer.echo(f"Weather: {credit}")
