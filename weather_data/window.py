"""Any window of the 2 Hz weather, as a Dataset."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from .clock import DAY, to_text, to_times
from .errors import InputError
from .synthesis import synthesise
from .variables import VARIABLES

if TYPE_CHECKING:
    from .weather import Weather

_EAGER = 31 * DAY  # about 270 MB
_UNITS = {name: kind.unit for name, kind in VARIABLES.items()}
_UNITS |= {"wave_elevation": "m", "wave_envelope": "m"}


def window(weather: "Weather", start: int, stop: int, seed: int) -> xr.Dataset:
    """The ticks [start, stop): in memory and indexed by time, or if long, lazy by the day."""
    if stop <= start or stop <= weather.start or start >= weather.stop:
        raise InputError(
            f"There is no weather from {to_text(start)} to {to_text(stop)}. It runs from "
            f"{to_text(weather.start)} to {to_text(weather.stop)}."
        )
    ticks: Any
    if stop - start <= _EAGER:
        ticks = np.arange(start, stop)
        samples = np.empty((len(_UNITS), len(ticks)), np.float32)
        for first in range(0, len(ticks), DAY):
            samples[:, first : first + DAY] = _samples(weather, seed, ticks[first : first + DAY])
        bridged, coords = weather.bridged(ticks), xr.Coordinates({"time": to_times(ticks)})
    else:
        import dask.array

        ticks = dask.array.arange(start, stop, chunks=DAY, dtype=np.int64)
        samples = ticks.map_blocks(
            partial(_samples, weather, seed),
            new_axis=0,
            chunks=((len(_UNITS),), *ticks.chunks),
            meta=np.empty((0, 0), np.float32),
        )
        bridged = ticks.map_blocks(weather.bridged, meta=np.empty(0, bool))
        times = ticks.map_blocks(to_times, meta=to_times([]))
        coords = xr.Coordinates({"time": ("time", times)}, indexes={})
    variables = {
        name: ("time", samples[row], {"units": unit})
        for row, (name, unit) in enumerate(_UNITS.items())
    }
    attrs = {"seed": seed, "credits": "; ".join(weather.credits)}
    return xr.Dataset(variables | {"bridged": ("time", bridged, {})}, coords, attrs)


def _samples(weather: "Weather", seed: int, ticks: np.ndarray) -> np.ndarray:
    series = synthesise(weather.means, seed, int(ticks[0]), int(ticks[-1]) + 1)
    samples = np.stack([getattr(series, name) for name in _UNITS])
    samples[:, ~weather.usable(ticks)] = np.nan
    return samples
