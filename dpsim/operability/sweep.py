"""Simulate every heading, seed and failure of a job, and keep each hour's figures."""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from weather_data import InputError
from weather_data.angles import signed
from weather_data.clock import DAY, HOUR, Time, to_tick

from ..batch.writing import fingerprint
from ..capability import Envelope, assess_capability, single_failures
from ..parallel import Progress, task_runner
from ..scenario import HeadingPlan, ThrusterLoss
from ..scenario.setup import Setup
from ..simulation import WeatherLike, prepare, stop_of
from ..vessel import Vessel
from .hours import figure_names, hourly_weather, judge
from .job import Job, load_job
from .planning import expected_strain
from .points import check_reach
from .resuming import simulate_figures
from .study import Study

FORECAST_DAYS = 16  # weather of up to this length is treated as a forecast
FORECAST_SEEDS = 30  # if all succeed at one heading, the chance is 90% or more with 95% confidence
MAX_SEEDS = 1000
MAX_HOURS = 10_000_000  # the most hours that one study may simulate


def assess_operability(
    job: Job | str | Path,
    *,
    vessel: Vessel | str | Path | None = None,
    weather: WeatherLike | None = None,
    start: Time | None = None,
    days: float | None = None,
    seed: int = 0,
    seeds: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Simulate the vessel in the weather, and find the hours in which `job` can be done.

    After an interruption, the same call resumes where it stopped.

    Args:
        job: A `Job`, the path of a job file, or "example".
        vessel: A `Vessel`, a shipped vessel's name or a TOML file; the default vessel if None.
        weather: As for `dpsim.simulate`; the bundled weather if None.
        start: The UTC time to start at, rounded up to a whole hour; the weather's start if None.
        days: The length of the study; to the end of the weather if None.
        seed: The first seed of gusts, waves and sensor noise.
        seeds: How many consecutive seeds to run. With more than one, the study has a forecast. The
            default is 30 for up to 16 days of weather, and 1 for more.
        workers: The number of parallel workers, as for `dpsim.simulate`.
        scheduler: Where the work runs, as for `dpsim.simulate`.
        progress: Called with the work done so far and the total.

    Returns:
        The hourly results, with their tables, assumptions and warnings.
    """
    job = job if isinstance(job, Job) else load_job(job)
    base = prepare(weather=weather, vessel=vessel, start=start, seed=seed)
    for point in job.points:
        check_reach(point, base.vessel)
    hours = hourly_weather(base.weather, base.start, stop_of(base, days), job.all_limits())
    first, count = to_tick(hours["time"].to_numpy()[0]), hours.sizes["time"]
    if count < job.duration_hours:
        raise InputError(f"The job takes {job.duration_hours} h, and the weather covers {count} h.")
    if seeds is None:
        seeds = FORECAST_SEEDS if count * HOUR <= FORECAST_DAYS * DAY else 1
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"The number of seeds must be from 1 to {MAX_SEEDS}, not {seeds}.")

    headings = job.headings()
    failures = single_failures(base.vessel) if job.condition == "worst_failure" else {}
    losses: list[ThrusterLoss | None] = [_loss(base.vessel, lost[0]) for lost in failures.values()]
    cases = headings.values(), range(seed, seed + seeds), losses or [None]
    shape = [len(options) for options in cases]
    if (total := np.prod(shape) * count) > MAX_HOURS:
        raise InputError(
            f"This study would simulate {total:,} hours, and the most is {MAX_HOURS:,}. Take "
            "fewer days or seeds, or a larger heading_step."
        )
    setups = [
        Setup(base.vessel, base.weather, job.scenario(heading, loss), each, first)
        for heading, each, loss in product(*cases)
    ]
    with task_runner(workers, scheduler, partial(fingerprint, setups[0])) as run_tasks:
        table = simulate_figures(job, setups, count, run_tasks, progress)
    hours = hours.assign_coords(heading=list(headings), seed=list(cases[1]))
    hours = hours.assign(_worst_of_failures(figure_names(job), table.reshape(-1, *shape, count)))

    means = base.weather.means(first + HOUR // 2 + HOUR * np.arange(count))
    hours["expected_strain"] = ("heading", "time"), expected_strain(hours, means, job)

    capability = assess_capability(base.vessel)
    envelope = capability.worst if failures else capability.intact
    holds = [
        _static_holds(hours, envelope, job.scenario(each).heading) for each in headings.values()
    ]
    hours["static_holds"] = ("heading", "time"), np.array(holds)
    return Study(job, base.weather, capability, list(failures), judge(hours, job))


def _loss(vessel: Vessel, index: int) -> ThrusterLoss:
    """Return the single failure that stops thruster `index`: its switchboard's, if it has one."""
    board = vessel.thrusters[index].switchboard
    return ThrusterLoss(thruster=index + 1) if board is None else ThrusterLoss(switchboard=board)


def _worst_of_failures(names: list[str], table: NDArray[np.float32]) -> dict[str, xr.Variable]:
    """Take each figure's largest value over the failures.

    `table` has shape (figures, headings, seeds, failures, hours).
    """
    figures = dict(zip(names, table, strict=True))
    furthest = figures["drift"].argmax(axis=2, keepdims=True)
    for axis in ("north", "east"):
        figures[axis] = np.take_along_axis(figures[axis], furthest, axis=2)
    return {
        name: xr.Variable(("heading", "seed", "time"), values.max(axis=2))
        for name, values in figures.items()
    }


def _static_holds(hours: xr.Dataset, envelope: Envelope, plan: HeadingPlan) -> NDArray[np.bool_]:
    """Return whether wind and waves both lie inside the envelope, for each hour.

    A vessel that weathervanes takes the allowed heading that is nearest to the wind.
    """
    bow = hours["wind_direction"].to_numpy() if plan.heading is None else np.array(plan.heading)
    if plan.sector:
        reach = plan.width / 2
        middle = plan.sector[0] + reach
        bow = middle + signed(bow - middle).clip(-reach, reach)
    wind = hours["wind_speed"] <= envelope.wind_speed(hours["wind_direction"] - bow)
    waves = hours["wave_height"] <= envelope.wave_height(hours["wave_direction"] - bow)
    return (wind & waves).to_numpy()
