"""The weather of each clock hour, and which hours the records really cover."""

import numpy as np
import xarray as xr

from weather_data import InputError, Weather
from weather_data.clock import HOUR, to_text, to_times
from weather_data.prepare.completion import knots_of
from weather_data.reading import gaps
from weather_data.spans import contains

from .job import WEATHER_LIMITS

_DECIMALS = 5  # a record equal to its limit must not pass it by a rounding error


def hourly_weather(weather: Weather, start: int, stop: int) -> xr.Dataset:
    """Wind and waves of each whole hour in [start, stop), and whether the hour is `known`.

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
        values[name] = np.where(unrecorded, getattr(means, name), largest).round(_DECIMALS)
    if not known.any():
        raise InputError(f"Every hour from {to_text(start)} to {to_text(stop)} is in a gap.")
    hours = xr.Dataset({name: ("time", v) for name, v in values.items()}, {"time": to_times(ticks)})
    return hours.assign(known=("time", known))
