"""`dpwatch train`."""

from pathlib import Path
from typing import Annotated

import typer

from .outputs import Overwrite, claim_folder
from .progress import progress_bar


def train(
    datasets: Annotated[
        list[Path],
        typer.Argument(metavar="DATASET...", help="Folders that `dpwatch dataset` wrote."),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    preset: Annotated[
        str, typer.Option(help="The network: default, or paper (ReLU 1536-256-64).")
    ] = "default",
    risk: Annotated[
        float, typer.Option(help='The chance of 5 m or more above which "may leave" is withdrawn.')
    ] = 0.05,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model.")] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train the drift predictor, its certainty memory and the advice thresholds."""
    import agent
    from agent.predictor.model import FILES

    claim_folder(out, overwrite, "model", *FILES)
    with progress_bar("Training") as progress:
        advisor = agent.train(datasets, out, preset=preset, risk=risk, seed=seed, progress=progress)
    header = advisor.model.header
    losses = header.validation_losses
    typer.echo(
        f"Wrote {out}: the {preset} network, from {header.rows['train']:,} training rows.\n"
        f"Epoch {losses.index(min(losses)) + 1} of {len(losses)} did best on validation "
        f"(log-loss {min(losses):.4f}). {len(advisor.model.book.id):,} cases vote on certainty.\n"
        f'"May leave" is withdrawn above a risk of {100 * risk:g}%, and granted after ten minutes '
        f"at or under {50 * risk:g}%. `dpwatch evaluate` scores it."
    )
