"""`dpwatch evaluate`: the scorecard of a model, or of anyone's predictions."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from weather_data import InputError
from weather_data.outputs import Kind, replacing

from .options import TrustPosition, WatchCircle, Workers, argument, option
from .outputs import Overwrite, claim_output
from .progress import progress_bar

_JSON, _HTML, _ADVICE = "report.json", "report.html", "advice.parquet"
_REPORT = Kind("report", files=(_JSON, _HTML, _ADVICE))


def evaluate(
    dataset: Annotated[Path, argument("DATASET", "The dataset to score on.")],
    # A shell turns "--predictions runs/*" into one option and further arguments.
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="FILE")] = None,
    out: Annotated[Path | None, option("DIR", "The folder to write the report to.")] = None,
    model: Annotated[
        list[str] | None,
        option("DIR", "The model to score. Repeat it to compare models.  [default: bundled]"),
    ] = None,
    predictions: Annotated[
        list[Path] | None, option("FILE...", "Score these CSV or Parquet files of probabilities.")
    ] = None,
    template: Annotated[Path | None, option("FILE", "Only write a file for --predictions.")] = None,
    oracle: Annotated[bool, option(None, "Also score the oracle.", "--oracle")] = False,
    reruns: Annotated[
        int, option("N", "The most times that the oracle simulates each stretch again.", min=2)
    ] = 64,
    workers: Workers = None,
    scheduler: Annotated[str | None, option("ADDRESS", "A Dask cluster for the oracle.")] = None,
    moe: Annotated[str, option("home|away|TOML", "The levels that a model must reach.")] = "home",
    split: Annotated[
        Literal["test", "validation"],
        option("test|validation", "The part to score on. Use validation while you tune a model."),
    ] = "test",
    trust_position: TrustPosition = False,
    watch_circle: WatchCircle = 5.0,
    overwrite: Overwrite = False,
) -> None:
    """Score a model's advice, or your own predictions, against the baselines.

    It writes report.html, report.json and advice.parquet. To score a predictor of your own, write
    a --template, fill in its probabilities, and pass it to --predictions.

    --moe home sets the required levels for the site that the model was trained on, and away those
    for a new site or a weakened vessel. A TOML file sets your own.

    The oracle knows the mean weather to come, but not the gusts or the single waves, so it shows
    the best score that is possible. It takes minutes the first time, and is then cached.
    """
    if more and not predictions:
        raise InputError(
            f"{more[0]}: name one dataset. Files of probabilities follow --predictions."
        )
    if template and (out or predictions or model or workers or trust_position or watch_circle != 5):
        raise InputError("--template only writes the template. Score it in a second command.")
    if template:
        _write_template(dataset, template, split, overwrite)
        return
    if out is None:
        raise InputError("Name the folder to write with --out.")
    claim_output(out, _REPORT, overwrite)

    import agent
    from ui.report import evaluation

    with progress_bar("Scoring") as progress:
        card = agent.evaluate(
            dataset,
            model or [],
            [*(predictions or []), *(more or [])],
            split=split,
            moe=moe,
            trust_position=trust_position,
            watch_circle=watch_circle,
            oracle_reruns=reruns if oracle else None,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    with replacing(out, _REPORT) as folder:
        (folder / _JSON).write_text(json.dumps(card.report, indent=1, allow_nan=False), "utf-8")
        (folder / _HTML).write_text(evaluation.page(card.report), "utf-8")
        card.advice.to_parquet(folder / _ADVICE, index=False)
    typer.echo(evaluation.summary(card))
    typer.echo(f"Report: {out / _HTML}")


def _write_template(dataset: Path, path: Path, split: str, overwrite: bool) -> None:
    import agent
    from agent.drift import PROBABILITIES
    from agent.evaluation import write_template

    opened = agent.load_dataset(dataset)
    kind = Kind("template", (".csv", ".parquet"), PROBABILITIES[0])
    claim_output(path, kind, overwrite, inputs=dataset.glob("*.parquet"))
    rows = write_template(opened, path, split)
    typer.echo(f"{path}: fill in the three probabilities of its {rows:,} rows.")
