"""`dpwatch demo`: the whole chain, from the bundled weather to advice on screen."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from weather_data.outputs import Kind

from .options import option
from .outputs import claim_output
from .progress import progress_bar

_NOTE = "made-by-dpwatch-demo.txt"
_OUTPUTS = ("log.zarr", "dataset", "model", "console.png")


def demo(
    out: Annotated[Path, option("DIR", "The folder to write everything to.")] = Path(
        "dpwatch-demo"
    ),
    no_console: Annotated[bool, option(None, "Stop after the scores.", "--no-console")] = False,
) -> None:
    """Simulate stormy weeks, train an advisor on them, score it, and open the console."""
    import agent
    import dpsim
    from agent.demo import DAYS, stormy_start, telling_moment
    from agent.drift import CLASSES
    from ui.console import has_display, open_console
    from ui.report.evaluation import score_table
    from weather_data import Weather
    from weather_data.clock import to_text

    log_path, dataset_path, model_path, picture = _claim(out)
    weather = Weather.bundled()
    start = stormy_start(weather)
    typer.echo(f"1. Simulating {DAYS} days at 2 Hz from {to_text(start)[:10]}.")
    for credit in weather.credits:
        typer.echo(f"   {credit}")
    with progress_bar("Simulating") as progress:
        log = dpsim.simulate(
            log_path, weather=weather, start=start, days=DAYS, overwrite=True, progress=progress
        )

    typer.echo("\n2. Labelling each minute with the drift of the next 15.")
    with progress_bar("Building the dataset") as progress:
        dataset = agent.build_dataset(log, dataset_path, progress=progress)
    counts = dataset.rows(columns=["label"])["label"].value_counts()
    typer.echo("   " + ", ".join(f"{counts[name]:,} minutes {name}" for name in CLASSES))

    typer.echo("\n3. Training the network and its certainty.")
    _train_in_child(dataset_path, model_path)

    typer.echo("\n4. Scores on the last fifth of the time, which training never saw:")
    advisor = agent.Advisor.load(model_path)
    typer.echo(score_table(agent.quick_scores(dataset, "test", {"network": advisor})))
    typer.echo("   Each forecast gets the same guards and ICM, so even a poor one gives advice.")

    moment = telling_moment(dataset, advisor)
    at = to_text(moment).replace(" ", "T")
    typer.echo(f'\n5. The console: dpwatch console "{log_path}" --model "{model_path}" --at {at}')
    if no_console:
        return
    screenshot = None if has_display() else picture
    if screenshot is None:
        typer.echo("   It opens paused, just before the advice changes. Space plays.")
    open_console(log_path, model=model_path, at=moment, screenshot=screenshot)
    if screenshot:
        typer.echo(f"   There is no display, so here is a screenshot: {screenshot.resolve()}")


def _claim(out: Path) -> list[Path]:
    """Return the demo's outputs in `out`. It replaces its own, and never anybody else's."""
    claim_output(out, Kind("demo", files=(_NOTE, *_OUTPUTS), beside=("*",)), overwrite=True)
    note = f"Running `dpwatch demo` again replaces {', '.join(_OUTPUTS)} in this folder.\n"
    (out / _NOTE).write_text(note, encoding="utf-8")
    return [out / name for name in _OUTPUTS]


def _train_in_child(dataset: Path, model: Path) -> None:
    """Train in a child process, so that TensorFlow's half a gigabyte is freed afterwards.

    Python's -P keeps it from importing some other package called `ui` from the working folder.
    """
    arguments = ["train", f"--out={model}", "--overwrite", "--", str(dataset)]
    if code := subprocess.call([sys.executable, "-P", "-m", "ui.cli", *arguments]):
        raise typer.Exit(code)
