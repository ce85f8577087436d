"""`dpwatch train`: datasets become a model."""

from pathlib import Path
from typing import Annotated

import typer

from .options import argument, option
from .outputs import Overwrite, claim_output
from .progress import progress_bar


def train(
    datasets: Annotated[list[Path], argument("DATASET", "Datasets from `dpwatch dataset`.")],
    out: Annotated[Path, option("DIR", "The folder to write the model to.")],
    track: Annotated[str, option("all|position", "The sensors that the model may use.")] = "all",
    preset: Annotated[str, option("default|paper", "The network to train.")] = "default",
    risk: Annotated[float, option("P", "The risk cap, as a probability.")] = 0.05,
    seed: Annotated[int, option("N", "The random seed. The same seed gives the same model.")] = 0,
    start_from: Annotated[
        str | None, option("DIR|bundled", "Adapt this model's network, in place of a new one.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model for the vessels and sites of your datasets.

    "May leave" is withdrawn when the chance of drifting 5 m or more within 15 minutes is above the
    risk cap. The paper preset is the ICM paper's network, with ReLU layers of 1536, 256 and 64.
    On the track position, the model learns from position and heading only.
    """
    import agent
    from agent.predictor.model import MODEL

    claim_output(out, MODEL, overwrite)
    with progress_bar("Training") as progress:
        advisor = agent.train(
            datasets,
            out,
            track=track,
            preset=preset,
            risk=risk,
            seed=seed,
            start_from=start_from,
            progress=progress,
        )
    header = advisor.model.header
    losses = header.validation_losses
    typer.echo(
        f"Wrote {out}: the {header.preset} network, from {header.rows['train']:,} training rows.\n"
        f"Epoch {losses.index(min(losses)) + 1} of {len(losses)} did best on validation "
        f"(log-loss {min(losses):.4f}). {len(advisor.model.memory):,} cases vote on certainty.\n"
        f'"May leave" is withdrawn above a risk of {100 * risk:g}%, and granted after ten minutes '
        f"at or under {50 * risk:g}%. `dpwatch evaluate` scores it."
    )
