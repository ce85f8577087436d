"""One row for each clock hour: its weather, its simulated figures and its verdict.

`hourly_weather` takes the weather from the records, `segment_figures` reduces the 2 Hz samples to a
few figures, and `judge` compares both with the job's limits.
"""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from weather_data import InputError, Weather
from weather_data.angles import signed
from weather_data.clock import HOUR, MINUTE, to_text, to_times
from weather_data.prepare.completion import knots_of
from weather_data.reading import gaps
from weather_data.spans import contains

from ..batch.segments import pieces
from ..log.channels import Status
from ..log.layout import Segment, decode
from ..log.packing import encode
from ..log.source import Samples, Values
from ..scenario.setup import Setup
from .job import WEATHER_LIMITS, Limits

_WEATHER_DECIMALS = 5  # so that rounding error cannot put a record over an equal limit

# `north` and `east` are the position at the hour's largest drift. `off_station` is 1 if the vessel
# was off station at any time in the hour.
FIGURES = ("drift", "north", "east", "heading_error", "roll", "thrust_use", "off_station")
THRUST_AVERAGE = 10 * MINUTE

_FIGURE_DECIMALS = 4  # the same for the simulated figures, which are float32


def hourly_weather(weather: Weather, start: int, stop: int) -> xr.Dataset:
    """Return the wind and waves of each whole hour in [start, stop), and whether it is `known`.

    Speed and height are the largest that the hour's own records show. Between records that are
    regularly further apart, they are interpolated to the hour's start. An hour whose record is
    missing is unknown, even where the simulation bridges the gap.
    """
    ticks = np.arange(-(-start // HOUR), stop // HOUR) * HOUR
    if not len(ticks):
        raise InputError(f"There is no whole hour from {to_text(start)} to {to_text(stop)}.")
    means = weather.means(ticks)
    known = weather.usable(ticks) & weather.usable(ticks + HOUR - 1)
    values = {"wind_direction": means.wind_direction, "wave_direction": means.wave_direction}
    knots = knots_of(weather.records)
    for name in WEATHER_LIMITS:
        recorded = knots[name].ticks
        inside = recorded[(recorded >= ticks[0]) & (recorded < ticks[-1] + HOUR)]
        largest = np.full(len(ticks), np.nan)
        np.fmax.at(largest, (inside - ticks[0]) // HOUR, getattr(weather.means(inside), name))
        unrecorded = np.isnan(largest)
        missing = gaps.short_gaps(recorded, weather.max_gap * HOUR)
        known &= ~(unrecorded & contains(missing, ticks))
        values[name] = np.where(unrecorded, getattr(means, name), largest).round(_WEATHER_DECIMALS)
    if not known.any():
        raise InputError(f"Every hour from {to_text(start)} to {to_text(stop)} is in a gap.")
    hours = xr.Dataset({name: ("time", v) for name, v in values.items()}, {"time": to_times(ticks)})
    return hours.assign(known=("time", known))


def segment_figures(setups: Sequence[Setup], task: tuple[int, Segment]) -> NDArray[np.float32]:
    """Simulate one segment. `task` is an index into `setups`, and the segment.

    Returns an array of shape (FIGURES, hours), with NaN for hours that are not wholly simulated.
    """
    index, segment = task
    table = np.full((len(FIGURES), (segment.stop - segment.start) // HOUR), np.nan, np.float32)
    for tick, samples, _ in pieces(setups[index], segment):
        skip = -tick % HOUR
        first, count = (tick + skip - segment.start) // HOUR, len(samples["drift"][skip:]) // HOUR
        if count:
            whole = {name: values[skip : skip + count * HOUR] for name, values in samples.items()}
            figures = _hour_figures(whole, setups[index])
            table[:, first : first + count] = [figures[name] for name in FIGURES]
    return table


def _hour_figures(samples: Samples, setup: Setup) -> dict[str, NDArray[np.floating]]:
    channels = setup.channels

    def logged(name: str, chosen: NDArray[np.int64] | slice = slice(None)) -> Values:
        """Round a channel as a log does, so that the figures equal those taken from a log."""
        values, resolution = samples[name][chosen], channels[name]["resolution"]
        codes = np.empty(len(values), np.int16)
        encode(name, values, resolution, codes)
        return decode(codes, resolution)

    def largest(values: Values) -> Values:
        return np.abs(values).reshape(-1, HOUR).max(axis=1)

    drift = logged("drift")
    furthest = drift.reshape(-1, HOUR).argmax(axis=1) + np.arange(0, len(drift), HOUR)
    turned = logged("heading") - logged("heading_setpoint")
    thrust = [
        np.abs(logged(f"thruster_{number}_feedback")).reshape(-1, THRUST_AVERAGE).mean(axis=1)
        for number in range(1, len(setup.vessel.thrusters) + 1)
    ]
    status = np.bitwise_or.reduce(samples["status"].astype(np.int16).reshape(-1, HOUR), axis=1)
    return {
        "drift": drift[furthest],
        "north": logged("north", furthest),
        "east": logged("east", furthest),
        "heading_error": largest(signed(turned)).round(2),
        "roll": largest(logged("roll")),
        "thrust_use": np.max(thrust, axis=0).reshape(len(furthest), -1).max(axis=1),
        "off_station": np.sign(status & Status.OFF_STATION.value),
    }


def breaches(hours: xr.Dataset, limits: Limits) -> dict[str, xr.DataArray]:
    """Return where each limit is exceeded.

    Being off station also counts as a breach, unless the job limits only the weather.
    """
    given = limits.given()
    over = {
        name: hours[name].astype(float).round(_FIGURE_DECIMALS) > most
        for name, most in given.items()
    }
    if set(given) - set(WEATHER_LIMITS):
        over["off_station"] = hours["off_station"] > 0
    return over


def judge(hours: xr.Dataset, limits: Limits) -> xr.Dataset:
    """Add `workable` and `static_workable` to `hours`: 1, 0, or NaN in a gap."""
    workable = xr.ones_like(hours["drift"], bool)
    static = hours["static_holds"]
    for name, over in breaches(hours, limits).items():
        workable = workable & ~over
        if name in WEATHER_LIMITS:
            static = static & ~over
    known = hours["known"]
    return hours.assign(workable=workable.where(known), static_workable=static.where(known))
