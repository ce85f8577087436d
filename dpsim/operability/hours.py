"""One row for each clock hour: its weather, its simulated figures and its verdict.

`hourly_weather` takes the mean weather, `segment_figures` reduces the 2 Hz samples to a few
figures, and `judge` compares both with the job's limits.
"""

from collections.abc import Collection, Sequence

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from weather_data import InputError, Weather
from weather_data.angles import signed
from weather_data.clock import HOUR, MINUTE, to_text, to_times
from weather_data.prepare.completion import knots_of, without_dropouts
from weather_data.reading import gaps
from weather_data.spans import contains
from weather_data.variables import REQUIRED, Floats, Ticks

from ..batch.segments import pieces
from ..log.channels import Status
from ..log.layout import Segment, decode
from ..log.packing import encode
from ..log.source import Samples, Values
from ..scenario.setup import Setup
from .job import Job
from .limits import VESSEL_FIGURES, WEATHER_FIGURES, point_figure
from .points import point_motion

_WEATHER_DECIMALS = 5  # so that rounding error cannot put a record over an equal limit
_WEATHER_STEP = 10 * MINUTE  # estimates, such as the tidal stream, have their knots on this grid

THRUST_AVERAGE = 10 * MINUTE

_FIGURE_DECIMALS = 4  # the same for the simulated figures, which are float32
_POINT_DECIMALS = 3


def hourly_weather(
    weather: Weather, start: int, stop: int, limited: Collection[str] = ()
) -> xr.Dataset:
    """Return the weather of each whole hour in [start, stop), and whether it is `known`.

    Each of `WEATHER_FIGURES` is the largest mean that is simulated from the hour's start to its
    end. Directions are those at its start. An hour is unknown if its record of wind or Hs is
    missing or a dropout, even where the simulation bridges the gap. The same holds for the other
    variables that are `limited`, unless the records lack them altogether.
    """
    ticks = np.arange(-(-start // HOUR), stop // HOUR) * HOUR
    if not len(ticks):
        raise InputError(f"There is no whole hour from {to_text(start)} to {to_text(stop)}.")
    grid = weather.means(np.arange(ticks[0], ticks[-1] + HOUR + 1, _WEATHER_STEP))
    hourly = slice(None, -1, HOUR // _WEATHER_STEP)
    values = {name: getattr(grid, name)[hourly] for name in ("wind_direction", "wave_direction")}
    known = weather.usable(ticks) & weather.usable(ticks + HOUR - 1)
    knots = knots_of(without_dropouts(weather.records)[0])
    needed = [name for name in WEATHER_FIGURES if name in knots and name in (*REQUIRED, *limited)]
    for name in WEATHER_FIGURES:
        recorded = knots[name].ticks if name in knots else ticks[:0]
        values[name] = _largest_mean(weather, name, ticks, getattr(grid, name), recorded)
        if name in needed:
            known &= _is_recorded(ticks, recorded, weather.max_gap * HOUR)
    if not known.any():
        raise InputError(
            f"Every hour from {to_text(start)} to {to_text(stop)} is in a gap in one of "
            f"{', '.join(needed)}."
        )
    hours = xr.Dataset({name: ("time", v) for name, v in values.items()}, {"time": to_times(ticks)})
    return hours.assign(known=("time", known))


def _largest_mean(
    weather: Weather, name: str, hours: Ticks, on_grid: Floats, recorded: Ticks
) -> Floats:
    """Return the largest of one variable in each of `hours`.

    The curve between records never overshoots, so its largest is at a record or on the grid.
    """
    steps = np.maximum(on_grid[:-1], on_grid[1:])
    largest = steps.reshape(len(hours), -1).max(axis=1)
    inside = recorded[(recorded >= hours[0]) & (recorded < hours[-1] + HOUR)]
    np.maximum.at(largest, (inside - hours[0]) // HOUR, getattr(weather.means(inside), name))
    return largest.round(_WEATHER_DECIMALS)


def _is_recorded(hours: Ticks, recorded: Ticks, max_gap: float) -> NDArray[np.bool_]:
    """Return whether each hour holds a record, or lies between records at their usual interval."""
    holds_one = np.searchsorted(recorded, hours + HOUR) > np.searchsorted(recorded, hours)
    covered = contains(gaps.covered(recorded, max_gap), hours)
    return holds_one | (covered & ~contains(gaps.short_gaps(recorded, max_gap), hours))


def figure_names(job: Job) -> list[str]:
    """Return the figures that are taken from each simulated hour of `job`.

    `north` and `east` are the position at the hour's largest drift. `off_station` is 1 if the
    vessel was off station at any time in the hour.
    """
    return [*VESSEL_FIGURES, "north", "east", "off_station", *job.point_figures()]


def segment_figures(
    study: tuple[Job, Sequence[Setup]], task: tuple[int, Segment]
) -> NDArray[np.float32]:
    """Simulate one segment. `task` is an index into the setups of the `study`, and the segment.

    Returns an array of shape (figures, hours), with NaN for hours that are not wholly simulated.
    """
    (job, setups), (index, segment) = study, task
    names = figure_names(job)
    table = np.full((len(names), (segment.stop - segment.start) // HOUR), np.nan, np.float32)
    for tick, samples, _ in pieces(setups[index], segment):
        skip = -tick % HOUR
        first, count = (tick + skip - segment.start) // HOUR, len(samples["drift"][skip:]) // HOUR
        if count:
            whole = {name: values[skip : skip + count * HOUR] for name, values in samples.items()}
            figures = _hour_figures(whole, setups[index], job)
            table[:, first : first + count] = [figures[name] for name in names]
    return table


def _hour_figures(samples: Samples, setup: Setup, job: Job) -> dict[str, NDArray[np.floating]]:
    channels = setup.channels

    def logged(name: str, chosen: NDArray[np.int64] | slice = slice(None)) -> Values:
        """Round a channel as a log does, so that the figures equal those taken from a log."""
        values, resolution = samples[name][chosen], channels[name]["resolution"]
        codes = np.empty(len(values), np.int16)
        encode(name, values, resolution, codes)
        return decode(codes, resolution)

    def largest(values: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.abs(values).reshape(-1, HOUR).max(axis=1)

    drift = logged("drift")
    furthest = drift.reshape(-1, HOUR).argmax(axis=1) + np.arange(0, len(drift), HOUR)
    turned = logged("heading") - logged("heading_setpoint")
    thrust = [
        np.abs(logged(f"thruster_{number}_feedback")).reshape(-1, THRUST_AVERAGE).mean(axis=1)
        for number in range(1, len(setup.vessel.thrusters) + 1)
    ]
    status = np.bitwise_or.reduce(samples["status"].astype(np.int16).reshape(-1, HOUR), axis=1)
    # A point takes the samples unrounded, since its lever would magnify the steps of the angles.
    points = {
        point_figure(number, name): largest(values).round(_POINT_DECIMALS)
        for number, point in enumerate(job.points, start=1)
        for name, values in point_motion(samples, point, setup.vessel).items()
    }
    return points | {
        "drift": drift[furthest],
        "north": logged("north", furthest),
        "east": logged("east", furthest),
        "heading_error": largest(signed(turned)).round(2),
        **{name: largest(logged(name)) for name in ("roll", "pitch", "heave")},
        "thrust_use": np.max(thrust, axis=0).reshape(len(furthest), -1).max(axis=1),
        "off_station": np.sign(status & Status.OFF_STATION.value),
    }


def breaches(hours: xr.Dataset, job: Job) -> dict[str, xr.DataArray]:
    """Return where each limit is exceeded.

    Being off station also counts as a breach, unless the job limits only the weather.
    """
    over = {
        name: hours[name].astype(float).round(_FIGURE_DECIMALS) > most
        for name, most in job.all_limits().items()
    }
    if job.simulated_limits():
        over["off_station"] = hours["off_station"] > 0
    return over


def judge(hours: xr.Dataset, job: Job) -> xr.Dataset:
    """Add `workable` and `static_workable` to `hours`: 1, 0, or NaN in a gap."""
    workable = xr.ones_like(hours["drift"], bool)
    static = hours["static_holds"]
    for name, over in breaches(hours, job).items():
        workable = workable & ~over
        if name in WEATHER_FIGURES:
            static = static & ~over
    known = hours["known"]
    return hours.assign(workable=workable.where(known), static_workable=static.where(known))
