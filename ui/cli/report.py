"""`dpwatch report`: how a ship held station, and how her sensors agreed."""

from pathlib import Path
from typing import Annotated

import typer

from .options import argument, option
from .outputs import Overwrite, claim_output
from .progress import progress_bar


def report(
    log: Annotated[Path, argument("LOG", "A log from `dpwatch import` or `dpwatch simulate`.")],
    out: Annotated[Path, option("FILE.html", "The page to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Report how a ship held station, and how her sensors agreed.

    The page lists her stations and departures, and gives her footprint by wind and waves. If her
    vessel and the wind are known, the simulator's footprint in the same weather stands beside it.
    """
    import agent
    import dpsim
    from ui.report import holding

    claim_output(out, holding.PAGE, overwrite)
    with progress_bar("Reading the log") as progress:
        found = agent.assess_holding(dpsim.open_log(log), progress)
    holding.write_report(found, out)
    typer.echo(f"{holding.conclusion(found)}\nReport: {out}")
