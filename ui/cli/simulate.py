"""`dpwatch simulate`: weather, a vessel and a scenario become a 2 Hz log."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ui.report.text import labelled_lines

from .options import Days, ScenarioName, Scheduler, Seed, Start, VesselName, Workers, option
from .outputs import Overwrite
from .progress import progress_bar
from .weather_options import WeatherFiles, takes_weather

if TYPE_CHECKING:
    from dpsim import SimulatedLog


@takes_weather
def simulate(
    out: Annotated[Path, option("LOG", "The log folder to write, or to resume.")],
    weather: WeatherFiles,
    vessel: VesselName = None,
    scenario: ScenarioName = None,
    start: Start = None,
    days: Days = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Simulate a vessel holding station, and write a 2 Hz log.

    If it is interrupted, the same command resumes it.
    """
    import dpsim

    try:
        with progress_bar("Simulating") as progress:
            log = dpsim.simulate(
                out,
                weather=weather.load(),
                vessel=vessel,
                scenario=scenario,
                start=start,
                days=days,
                seed=seed,
                workers=workers,
                scheduler=scheduler,
                overwrite=overwrite,
                progress=progress,
            )
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished weeks are kept; the same command resumes.", err=True)
        raise
    typer.echo(_summary(log, out, days))


def _summary(log: SimulatedLog, out: Path, days: float | None) -> str:
    from weather_data.clock import DAY, HOUR, to_text
    from weather_data.spans import Span, length

    def hours(stretches: list[Span]) -> str:
        plural = "stretch" if len(stretches) == 1 else "stretches"
        return f"{length(stretches) / HOUR:,.1f} h in {len(stretches)} {plural}"

    ticks = log.stop - log.start
    cut_short = days is not None and days * DAY > ticks + 1
    rows = [
        ("Log", f"{out}, {log.size / 1e6:,.1f} MB"),
        ("Time", f"{to_text(log.start)} to {to_text(log.stop)} UTC, {ticks / DAY:.2f} days"),
        *([("", f"The weather ends there, short of {days:g} days.")] if cut_short else []),
        ("Samples", f"{length(log.spans):,} of {len(log.channels)} channels"),
        ("Run", f"{log.vessel.name}; scenario {log.scenario.name}; seed {log.seed}"),
        ("Events", f"{len(log.events):,}"),
        ("Abandoned", hours(log.abandonments)),
        ("Breaks", f"{len(log.breaks)} at {len(log.seams)} seams"),
        ("Bridged", hours(log.bridged)),
        ("Skipped", hours(log.skipped)),
        *(("Weather", line) for line in (*log.credits, *log.notes)),
    ]
    return labelled_lines(rows, 10)
