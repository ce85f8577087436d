"""`dpwatch operability`: how much of the time a job can be done."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Days, Scheduler, Seed, Start, VesselName, Workers, option
from .outputs import Overwrite, claim_output
from .progress import progress_bar
from .weather_options import WeatherFiles, takes_weather


@takes_weather
def operability(
    job: Annotated[str, option("NAME|TOML", "A file with the job's limits, or 'example'.")],
    out: Annotated[Path, option("DIR", "The folder to write report.html and the tables to.")],
    weather: WeatherFiles,
    vessel: VesselName = None,
    start: Start = None,
    days: Days = None,
    seed: Seed = None,
    seeds: Annotated[int | None, option("N", "Simulate each case with this many seeds.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Find by simulation when and how often a job can be done.

    With more than one seed, the report gives the chance of finishing a job that starts in each
    hour. --seeds is 30 by default for up to 16 days of weather, and otherwise 1.

    If it is interrupted, the same command resumes it.
    """
    import dpsim
    from ui.report.operability import STUDY, write_report

    claim_output(out, STUDY, overwrite)
    limits, particulars, records = dpsim.load_job(job), dpsim.load_vessel(vessel), weather.load()
    with progress_bar("Simulating") as progress:
        study = dpsim.assess_operability(
            limits,
            vessel=particulars,
            weather=records,
            start=start,
            days=days,
            seed=seed or 0,
            seeds=seeds,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    write_report(study, out)
    notes = [f"Weather: {note}" for note in study.weather_notes() if weather.files]
    for line in (study.conclusion(), *study.warnings(), *notes, f"Report: {out / 'report.html'}"):
        typer.echo(line)
