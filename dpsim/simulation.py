"""Simulate a vessel in weather, and write the log."""

import math
import operator
from collections.abc import Sequence
from pathlib import Path

import xarray as xr

import weather_data
from weather_data import InputError, Weather, spans
from weather_data.clock import DAY, MINUTE, Time, to_text, to_tick

from .batch.simulated_log import SimulatedLog
from .batch.writing import simulate_log
from .parallel import Progress
from .scenario import Scenario, load_scenario
from .scenario.schedule import check_event_times
from .scenario.setup import Setup
from .vessel import Vessel, load_vessel

WeatherLike = Weather | xr.Dataset | str | Path | Sequence[str | Path]


def simulate(
    out: str | Path,
    *,
    weather: WeatherLike | None = None,
    vessel: Vessel | str | Path | None = None,
    scenario: Scenario | str | Path | None = None,
    start: Time | None = None,
    days: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> SimulatedLog:
    """Write a 2 Hz log at `out`, or finish or repair the one there if its settings are the same.

    Args:
        weather: a `Weather`, records or weather files; the bundled hindcast by default.
        vessel, scenario: the object itself, the name of a shipped one, or a TOML file.
        start, days, seed: the UTC start, the length in days and the random seed. They default to
            the scenario's, or else to all of the weather and 0. The log ends if the weather does.
        workers: the number of threads, one for each core by default. The samples do not depend
            on it.
        scheduler: the address of a Dask scheduler whose workers can all reach `out`.
        overwrite: replace a log that is complete or has other settings.
        progress: called with the days done and the days in all.

    Returns:
        The finished log, open for reading.
    """
    setup = prepare(weather=weather, vessel=vessel, scenario=scenario, start=start, seed=seed)
    stop = stop_of(setup, setup.scenario.days if days is None else days)
    # A live run may have been saved before all of its events had come.
    repeats = setup.scenario.is_saved_run and days is None
    check_event_times(setup, setup.weather.stop if repeats else stop)
    return simulate_log(
        out,
        setup,
        stop,
        workers=workers,
        scheduler=scheduler,
        overwrite=overwrite,
        progress=progress,
    )


def prepare(
    *,
    weather: WeatherLike | None = None,
    vessel: Vessel | str | Path | None = None,
    scenario: Scenario | str | Path | None = None,
    start: Time | None = None,
    seed: int | None = None,
) -> Setup:
    """Return the `Setup` of a run, for `Run` or `LiveRun`. It starts on a whole minute.

    The arguments are those of `simulate`.
    """
    if not isinstance(vessel, Vessel):
        vessel = load_vessel(vessel)
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario)
    seed = (scenario.seed or 0) if seed is None else seed
    weather = _as_weather(weather)
    start = scenario.start if start is None else start
    first = weather.start if start is None else to_tick(start) // MINUTE * MINUTE
    if weather.start - DAY < first < weather.start:  # a buoy's year may open at 00:50
        first = weather.start
    if not weather.start <= first < weather.stop:
        raise InputError(
            f"The weather runs from {to_text(weather.start)} to {to_text(weather.stop)} UTC, so "
            f"a run cannot start at {to_text(first)}."
        )
    return Setup(vessel, weather, scenario, operator.index(seed), first)


def _as_weather(weather: WeatherLike | None) -> Weather:
    if weather is None:
        return Weather.bundled()
    if isinstance(weather, Weather):
        return weather
    return Weather(weather if isinstance(weather, xr.Dataset) else weather_data.read(weather))


def stop_of(setup: Setup, days: float | None) -> int:
    """Return the tick at which a run of `days` ends, or its weather does if that is sooner."""
    stop = setup.weather.stop
    if days is not None:
        if not (math.isfinite(days) and days * DAY >= 1):
            raise InputError(
                f"The number of days must be above 0 and give one sample or more, not {days:g}."
            )
        stop = min(stop, setup.start + round(min(days, 1e9) * DAY))
    if not spans.clip(setup.weather.spans, setup.start, stop):
        resumes = spans.clip(setup.weather.spans, setup.start, setup.weather.stop)[0][0]
        raise InputError(
            f"The weather has a gap from before {to_text(setup.start)} until {to_text(resumes)} "
            "UTC, so there is nothing to simulate. Start later."
        )
    return stop
