"""`dpwatch debrief`: a saved drill as one HTML page."""

from pathlib import Path
from typing import Annotated

import typer

from weather_data.outputs import Kind, write_text

from .options import argument, option
from .outputs import Overwrite, claim_output

_PAGE = Kind("debrief", (".html",), "<title>Debrief: ")


def debrief(
    log: Annotated[Path, argument("LOG", "A live run that the console has saved.")],
    out: Annotated[Path, option("HTML", "The page to write.")],
    journal: Annotated[
        Path | None, option("CSV", "The run's journal.  [default: the one beside LOG]")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Debrief a drill from its log and its journal.

    For each event, the page gives what was shown, what the trainee did and how soon, and the
    largest drift beside that of the same run with no action.
    """
    from agent.watchkeeping.debrief import debrief_log
    from ui.report.debrief import debrief_page

    claim_output(out, _PAGE, overwrite)
    page = debrief_page(debrief_log(log, journal))
    write_text(out, page)
    typer.echo(f"Saved {out}")
