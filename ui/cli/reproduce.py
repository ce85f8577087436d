"""`dpwatch reproduce`: the ICM paper's experiments, published beside measured."""

import json
from pathlib import Path
from typing import Annotated

import typer

from weather_data.outputs import Kind, replacing

from .options import Model, option
from .outputs import Overwrite, claim_output
from .progress import progress_bar

_JSON, _HTML = "reproduction.json", "report.html"
_REPRODUCTION = Kind("reproduction", files=(_JSON, _HTML))


def reproduce(
    out: Annotated[Path, option("DIR", "The folder to write the report to.")],
    dataset: Annotated[Path | None, option("DIR", "The dataset for the DP experiment.")] = None,
    model: Model = None,
    days: Annotated[int, option("N", "Days to simulate if there is no --dataset.", min=0)] = 120,
    draws: Annotated[int, option("N", "How many random memories to average over.", min=2)] = 20,
    seed: Annotated[int, option("N", "The random seed of the experiments.", min=0)] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Repeat the experiments of the ICM paper, and say which of its claims hold.

    ICM is the certainty measure of van der Waa and others (2018). Without --dataset, the DP
    experiment simulates the last days of the bundled weather; --days 0 leaves it out.
    """
    claim_output(out, _REPRODUCTION, overwrite)

    import agent
    from ui.report import reproduction

    with progress_bar("Reproducing") as progress:
        found = agent.reproduce(
            dataset, model, draws=draws, seed=seed, days=days, progress=progress
        )
    with replacing(out, _REPRODUCTION) as folder:
        (folder / _JSON).write_text(json.dumps(found.report, indent=1, allow_nan=False), "utf-8")
        (folder / _HTML).write_text(reproduction.page(found), "utf-8")
    for claim in found.report["claims"]:
        typer.echo("{experiment}: {claim}.\n  This {verdict}: {evidence}.".format(**claim))
    typer.echo(f"Report: {out / _HTML}")
