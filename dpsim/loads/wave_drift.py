"""The wave-drift load from moment to moment, by Newman's approximation.

A hull reflects short waves and rides over long ones, so its drift coefficient rises with frequency.
The elevation passes through a high-pass filter whose gain is the root of that coefficient, and the
load is the square of the result (Faltinsen, Sea Loads on Ships and Offshore Structures, chapter 5).
The part of that square at twice the wave frequency is too quick to move the hull. The coefficient
is scaled so that the mean load is the standard's.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from weather_data.clock import STEP
from weather_data.synthesis.spectra import HIGHEST_PEAK, Floats, jonswap_shares, peak_enhancement

from ..compiled import Record, block
from .exposure import Exposure
from .forces import reflected_share
from .periods import FREQUENCIES, PERIODS, period_index

# Each filter's cut-off frequency times the standard's period for its axis. They are fitted to the
# slow drift of R/V Gunnerus. With them the filters give about the standard's mean before scaling.
_SURGE_CUT_OFF, _SWAY_CUT_OFF = 0.38, 0.5
_peak_enhancement: Callable[..., Any] = block(peak_enhancement)


class HighPass(Record):
    """A third-order Butterworth filter, fed with the third difference of the elevation."""

    a1: float  # the weights of its last three outputs
    a2: float
    a3: float
    y1: float  # those outputs
    y2: float
    y3: float
    scale: float  # turns a squared output into Hs^2 (m2) times the share from `reflection`


class Differences(Record):
    """The last elevation (m), and its last first and second differences."""

    elevation: float
    first: float
    second: float


class WaveDrift(NamedTuple):
    differences: Differences
    surge: HighPass
    sway: HighPass
    # 1 / `HighPass.scale`, by period, by axis, and for the least and the largest peak factor.
    passed: Floats


def wave_drift_of(hull: Exposure) -> WaveDrift:
    axes = _design(_SURGE_CUT_OFF, hull.surge_period), _design(_SWAY_CUT_OFF, hull.sway_period)
    surge, sway = (HighPass(a1=a1, a2=a2, a3=a3) for (a1, a2, a3), _ in axes)
    return WaveDrift(Differences(), surge, sway, np.stack([passed for _, passed in axes], axis=1))


@lru_cache(maxsize=32)
def _design(cut_off: float, hull_period: float) -> tuple[Floats, Floats]:
    """Return the weights of one axis's filter, and its part of `WaveDrift.passed`."""
    weights = _butterworth(cut_off / hull_period)
    delay = np.exp(-1j * math.tau * FREQUENCIES * STEP)
    gain = np.abs((1 - delay) ** 3 / (1 - delay[:, None] ** [1, 2, 3] @ weights)) ** 2
    shares = jonswap_shares(FREQUENCIES, PERIODS[:, None, None], np.array([[1], [HIGHEST_PEAK]]))
    variance = shares @ gain / 16  # of the output, when Hs is 1 m
    return weights, variance / [[reflected_share(period, hull_period)] for period in PERIODS]


def _butterworth(cut_off: float) -> Floats:
    """Return the weights of `HighPass` for a `cut_off` in Hz, by the bilinear transform."""
    warped = math.tan(math.pi * min(cut_off * STEP, 0.45))
    poles = warped * np.exp(1j * math.pi * np.array([2, 3, 4]) / 3)
    return -np.poly((1 + poles) / (1 - poles)).real[1:]


@block
def set_sea_state(drift: WaveDrift, height: float, period: float) -> None:
    """Scale both filters to give the standard's mean load in a sea of this Hs (m) and Tp (s)."""
    index = period_index(period)
    peaked = math.log(_peak_enhancement(height, period)) / math.log(HIGHEST_PEAK)
    for axis, each in enumerate((drift.surge, drift.sway)):
        broad, narrow = drift.passed[index, axis, 0], drift.passed[index, axis, 1]
        each.scale = 1 / (broad + peaked * (narrow - broad))


@block
def reflected_waves(drift: WaveDrift, elevation: float) -> tuple[float, float]:
    """Take in this tick's `elevation` (m), and return the factors on the load in surge and sway.

    Each is the Hs^2 (m2) of short waves that would give the present load as their mean.
    """
    last = drift.differences
    first = elevation - last.elevation
    second = first - last.first
    third = second - last.second
    last.elevation, last.first, last.second = elevation, first, second
    return _squared_output(drift.surge, third), _squared_output(drift.sway, third)


@block
def _squared_output(each: HighPass, third_difference: float) -> float:
    output = third_difference + each.a3 * each.y3 + each.a2 * each.y2 + each.a1 * each.y1
    # In a flat calm the output would otherwise decay into slow subnormal numbers.
    each.y1, each.y2, each.y3 = output + 1e-30, each.y1, each.y2
    return each.scale * output * output
