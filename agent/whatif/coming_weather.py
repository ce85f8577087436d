"""The mean weather of the next minutes, from the last hour's noisy readings.

A long mean lags behind a building sea, and a short one is mostly noise. So each quantity is taken
for a smooth curve (a Gaussian process with Matern's kernel of order 3/2) plus the sensor's error.
Curves of several sizes and speeds are weighed by how well each explains the readings.
"""

from typing import Any

import numpy as np

from dpsim import Vessel
from dpsim.log.source import magnitude

from ..bridge.signals import RADIANS
from ..bridge.trailing import Series
from ..features.sea_state import GUSTINESS, SeaState

_LEAD = 8  # minutes ahead
_SIZES = 0.5, 1.5, 5.0, 15.0, 50.0  # a curve's standard deviation, in those of the sensor's error
_LENGTHS = 15.0, 60.0, 240.0  # minutes over which a curve keeps its course
# Minutes that an error lasts. Gusts are the error of the wind, and a wave sensor averages.
_GUST_MEMORY, _WAVE_MEMORY, _CURRENT_MEMORY = 2.0, 5.0, 0.1
_LEAST_NOISE = 0.005  # in the quantity's own unit; even a perfect sensor's readings are rounded


def coming_weather(readings: SeaState, vessel: Vessel) -> SeaState:
    """Return one value of each quantity. It is NaN if there is no reading."""
    noise, latest = vessel.sensors, SeaState(*(np.nan_to_num(x[-1:]) for x in readings.over(10)))
    gusts = GUSTINESS[0] + GUSTINESS[1] * magnitude(latest.wind_north, latest.wind_east)[0]
    errors: tuple[tuple[Any, float], ...] = (
        *[(gusts, _GUST_MEMORY)] * 2,
        *[(noise.current_speed, _CURRENT_MEMORY)] * 2,
        *[(noise.wave_direction * RADIANS, _WAVE_MEMORY)] * 2,
        (noise.wave_height * latest.wave_height[0], _WAVE_MEMORY),
        (noise.wave_period * latest.wave_period[0], _WAVE_MEMORY),
    )
    return SeaState(*(_extrapolated(x, *error) for x, error in zip(readings, errors, strict=True)))


def _extrapolated(readings: Series, noise: float, memory: float) -> Series:
    """Return the expected value `_LEAD` minutes after the last of `readings`, one a minute."""
    minutes = np.flatnonzero(~np.isnan(readings))
    if not len(minutes):
        return readings[-1:]
    noise, level = max(noise, _LEAST_NOISE), readings[minutes].mean()
    values = (readings[minutes] - level) / noise
    apart = np.abs(np.append(minutes, len(readings) - 1 + _LEAD)[:, None] - minutes)
    scaled = np.sqrt(3) * apart / np.array(_LENGTHS)[:, None, None]
    curves = np.vstack([size**2 * (1 + scaled) * np.exp(-scaled) for size in _SIZES])
    covariances = curves[:, :-1] + np.exp(-apart[:-1] / memory)
    weights = np.linalg.solve(covariances, values)
    evidence = -(weights @ values + np.linalg.slogdet(covariances)[1]) / 2
    predictions = (curves[:, -1] * weights).sum(axis=1)
    expected = np.average(predictions, weights=np.exp(evidence - evidence.max()))
    return np.array([level + noise * expected], np.float32)
