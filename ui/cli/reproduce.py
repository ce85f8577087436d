"""`dpwatch reproduce`: the ICM paper's experiments, published beside measured."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .outputs import Overwrite, claim_folder
from .progress import progress_bar

_JSON, _HTML = _FILES = ("reproduction.json", "report.html")


def reproduce(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    dataset: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the DP curve.  [default: see --days]")
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="The drift predictor.  [default: bundled]"),
    ] = None,
    days: Annotated[
        int,
        typer.Option(
            metavar="N",
            min=0,
            help="Without --dataset, simulate the bundled weather's last N days; 0 leaves DP out.",
        ),
    ] = 120,
    draws: Annotated[int, typer.Option(metavar="N", min=2, help="Of each memory.")] = 20,
    seed: Annotated[int, typer.Option(metavar="N", min=0)] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Repeat the ICM paper's experiments, and say which of its claims hold."""
    claim_folder(out, overwrite, "reproduction", *_FILES)

    import agent
    from ui.report import reproduction
    from weather_data.outputs import replacing

    with progress_bar("Reproducing") as progress:
        found = agent.reproduce(
            dataset, model, draws=draws, seed=seed, days=days, progress=progress
        )
    with replacing(out) as folder:
        folder.mkdir()
        (folder / _JSON).write_text(json.dumps(found.report, indent=1, allow_nan=False), "utf-8")
        (folder / _HTML).write_text(reproduction.page(found), "utf-8")
    for claim in found.report["claims"]:
        typer.echo("{experiment}: {claim}.\n  This {verdict}: {evidence}.".format(**claim))
    typer.echo(f"Report: {out / _HTML}")
