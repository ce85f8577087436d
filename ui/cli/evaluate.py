"""`dpwatch evaluate`: the scorecard of a model, or of anyone's predictions."""

import runpy
import sys
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from weather_data import InputError
from weather_data.outputs import Kind

from .options import TrustPosition, WatchCircle, Workers, argument, option, refuse_given
from .outputs import Overwrite, claim_output
from .progress import progress_bar


def evaluate(
    context: typer.Context,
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
    predictor: Annotated[
        list[str] | None,
        option("FILE.py:NAME", "Run this predictor of yours on the past only. It may be repeated."),
    ] = None,
    track: Annotated[
        Literal["all", "position"],
        option("all|position", "Score with all sensors, or with position and heading only."),
    ] = "all",
    template: Annotated[Path | None, option("FILE", "Only write a file for --predictions.")] = None,
    oracle: Annotated[
        bool, option(None, "Simulate the oracle. A named benchmark has it.", "--oracle")
    ] = False,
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
    """Rank models beside the baselines, and score the advice that each would give.

    It writes report.html, report.json and advice.parquet. Every model gets the same guards, rule
    and ICM: those of the first --model, or else those of the bundled model.

    To score a model of your own, define it in a Python file and name it with --predictor. It is fed
    one minute at a time, so it cannot see the future. Or write a --template, fill in its
    probabilities, and pass it to --predictions; such a file is marked as unverified.

    --moe home sets the levels that an operator would require, and away those for a site that the
    model never saw. A TOML file sets your own.

    The oracle knows the mean weather to come, but not the gusts or the single waves, so it shows
    the best score that is possible. Simulating it takes minutes the first time, and is then cached.
    """
    if more and not predictions:
        raise InputError(
            f"{more[0]}: name one dataset. Files of probabilities follow --predictions."
        )
    if not oracle:
        refuse_given(context, ["reruns", "scheduler"], "takes effect only with --oracle.")
    if template:
        unused = sorted(context.params.keys() - {"dataset", "template", "split", "overwrite"})
        why = "is for scoring, and --template only writes the template. Use a second command."
        refuse_given(context, unused, why)
        _write_template(dataset, template, split, overwrite)
        return
    if out is None:
        raise InputError("Name the folder to write with --out.")
    import agent
    from ui.report import evaluation

    claim_output(out, evaluation.REPORT, overwrite)
    predictors = _predictors(predictor or [])
    with progress_bar("Scoring") as progress:
        card = agent.evaluate(
            dataset,
            model or [],
            [*(predictions or []), *(more or [])],
            predictors=predictors,
            track=track,
            split=split,
            moe=moe,
            trust_position=trust_position,
            watch_circle=watch_circle,
            oracle_reruns=reruns if oracle else None,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    evaluation.write_report(card, out)
    typer.echo(evaluation.summary(card))
    typer.echo(f"Report: {out / evaluation.HTML}")


def _predictors(places: list[str]) -> dict[str, Any]:
    """Run each Python file once, and return the objects that `places` name as FILE.py:NAME."""
    run, found = cache(runpy.run_path), {}
    for place in places:
        file, _, name = place.rpartition(":")
        if not (name.isidentifier() and Path(file).is_file()):
            raise InputError(
                f"--predictor {place}: give a Python file and a name in it, as mine.py:model."
            )
        if name in found:
            raise InputError(f"{name} is named twice. Give each predictor a name of its own.")
        sys.path.insert(0, str(Path(file).resolve().parent))  # as when Python runs the file
        if name not in (defined := run(file)):
            raise InputError(f"{file} does not define {name}.")
        found[name] = defined[name]
    return found


def _write_template(dataset: Path, path: Path, split: str, overwrite: bool) -> None:
    import agent
    from agent.drift import PROBABILITIES
    from agent.evaluation import write_template

    opened = agent.load_dataset(dataset)
    kind = Kind("template", (".csv", ".parquet"), PROBABILITIES[0])
    claim_output(path, kind, overwrite, inputs=dataset.glob("*.parquet"))
    rows = write_template(opened, path, split)
    typer.echo(f"{path}: fill in the three probabilities of its {rows:,} rows.")
