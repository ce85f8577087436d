"""`dpwatch dataset`: logs become one labelled row a minute."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weather_data import InputError

from .options import Workers, argument, option
from .outputs import Overwrite, claim_output
from .progress import progress_bar

if TYPE_CHECKING:
    from agent import Dataset


def dataset(
    out: Annotated[Path, option("DIR", "The folder to write the dataset to.")],
    logs: Annotated[list[Path] | None, argument("LOG", "The logs to build it from.")] = None,
    benchmark: Annotated[str | None, option("NAME", "Build this benchmark, with no LOG.")] = None,
    splits_from: Annotated[Path | None, option("DIR", "Split time as this dataset does.")] = None,
    test_only: Annotated[
        bool, option(None, "Keep every row for testing, and none for training.", "--test-only")
    ] = False,
    workers: Workers = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn logs into a dataset with one labelled row a minute.

    Name several logs to join sites, seeds or vessels. For more seeds of an earlier dataset's
    weather, use --splits-from, so that both hold back the same days for testing.

    A real ship's log is labelled by her measured drift. To score the bundled model on all of it,
    use --test-only.

    The benchmarks are northsea-weather-v2, northsea-faults-v2 and fleet-v1. Each simulates its own
    logs into --out, which takes 6 to 7 GB. If that is interrupted, the same command resumes it.
    """
    if bool(logs) == bool(benchmark):
        raise InputError("Name one or more logs, or else a --benchmark.")
    if benchmark and splits_from:
        raise InputError("A benchmark has its own splits. Leave out --splits-from.")
    if test_only and (benchmark or splits_from):
        raise InputError("--test-only sets the splits. Leave out --benchmark and --splits-from.")
    import agent
    from agent.dataset.header import DATASET

    claim_output(out, DATASET, overwrite)
    with progress_bar("Building the dataset") as progress:
        if benchmark:
            built = agent.build_benchmark(
                benchmark, out, workers=workers, overwrite=overwrite, progress=progress
            )
        else:
            splits = agent.load_dataset(splits_from).splits if splits_from else None
            if splits == []:
                raise InputError(f"{splits_from} is split by vessel. Leave out --splits-from.")
            built = agent.build_dataset(
                logs or [],
                out,
                splits=splits,
                test_only=test_only,
                workers=workers,
                progress=progress,
            )
    typer.echo(_summary(built, out, test_only or bool(splits_from)))


def _summary(built: Dataset, out: Path, splits_chosen: bool) -> str:
    from agent.dataset.datasheet import FEW_EPISODES, left_out_text, scarce_classes
    from agent.dataset.header import CUSTOM, DATASHEET
    from agent.drift import CLASSES

    header = built.header
    checked = "" if built.benchmark == CUSTOM else ", which matches its reference figures"
    lines = [
        f"Benchmark: {built.benchmark}{checked}",
        f"{'':<12}{'rows':>10}" + "".join(f"{name:>9}" for name in CLASSES) + "   episodes",
    ]
    for split, figures in header.figures.items():
        if rows := sum(figures.rows):
            shares = "".join(f"{count / rows:>9.2%}" for count in figures.rows)
            lines.append(
                f"{split:<12}{rows:>10,}{shares}   {' / '.join(map(str, figures.episodes))}"
            )
    lines.append(left_out_text(header))
    if built.real_ship:
        lines.append("This is a real ship, so the labels rest on her measured drift.")
        if not splits_chosen and not sum(header.figures["train"].rows):
            lines.append("Her time on station is too short to train on, so all rows are test rows.")
    if scarce := scarce_classes(header.figures["test"]):
        lines.append(
            f"Under {FEW_EPISODES} test episodes of {' and '.join(scarce)}: scores will be rough."
        )
    return "\n".join([*lines, f"Datasheet: {out / DATASHEET}"])
