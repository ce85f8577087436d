"""`dpwatch evaluate`: the scorecard of a model, or of anyone's predictions."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from weather_data import InputError

from .outputs import Overwrite, claim_file, claim_folder
from .progress import progress_bar

_JSON, _HTML, _ADVICE = _FILES = ("report.json", "report.html", "advice.parquet")


def evaluate(
    dataset: Annotated[Path, typer.Argument(metavar="DATASET", help="From `dpwatch dataset`.")],
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="FILE")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder to write.")] = None,
    model: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="MODEL", help="Repeat it to compare.  [default: bundled]"),
    ] = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE...", help="Score these CSV or Parquet files of probabilities."),
    ] = None,
    template: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Only write the rows that --predictions has to fill."),
    ] = None,
    oracle: Annotated[
        bool, typer.Option("--oracle", help="Add the oracle: minutes at first, then cached.")
    ] = False,
    reruns: Annotated[int, typer.Option(metavar="N", min=2, help="The oracle's, at most.")] = 64,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run the oracle on this Dask cluster.")
    ] = None,
    moe: Annotated[
        str, typer.Option(metavar="home|away|TOML", help="The required levels to judge by.")
    ] = "home",
    split: Annotated[
        Literal["test", "validation"], typer.Option(help="Score on validation while you tune.")
    ] = "test",
    overwrite: Overwrite = False,
) -> None:
    """Score advice beside the baselines, and write report.html, report.json and advice.parquet."""
    if more and not predictions:
        raise InputError(
            f"{more[0]}: name one dataset. Files of probabilities follow --predictions."
        )
    if template and (out or predictions or model):
        raise InputError("--template only writes the template. Score it in a second command.")
    if template:
        _write_template(dataset, template, split, overwrite)
        return
    if out is None:
        raise InputError("Name the folder to write with --out.")
    claim_folder(out, overwrite, "report", *_FILES)

    import agent
    from ui.report import evaluation
    from weather_data.outputs import replacing

    with progress_bar("Scoring") as progress:
        card = agent.evaluate(
            dataset,
            model or [],
            [*(predictions or []), *(more or [])],
            split=split,
            moe=moe,
            oracle_reruns=reruns if oracle else None,
            scheduler=scheduler,
            progress=progress,
        )
    with replacing(out) as folder:
        folder.mkdir()
        (folder / _JSON).write_text(json.dumps(card.report, indent=1, allow_nan=False), "utf-8")
        (folder / _HTML).write_text(evaluation.page(card.report), "utf-8")
        card.advice.to_parquet(folder / _ADVICE, index=False)
    typer.echo(evaluation.summary(card))
    typer.echo(f"Report: {out / _HTML}")


def _write_template(dataset: Path, path: Path, split: str, overwrite: bool) -> None:
    import agent
    from agent.evaluation import write_template
    from agent.evaluation.trial import PROBABILITIES

    opened = agent.load_dataset(dataset)
    inputs = tuple(dataset.glob("*.parquet"))
    claim_file(path, overwrite, ".csv", ".parquet", inputs=inputs, mark=PROBABILITIES[0])
    rows = write_template(opened, path, split)
    typer.echo(f"{path}: fill in the three probabilities of its {rows:,} rows.")
