"""The load from moment to moment, on generated seas."""

import numpy as np
import pytest

from dpsim import load_vessel
from dpsim.compiled import jit
from dpsim.loads.exposure import exposure_of
from dpsim.loads.forces import reflection
from dpsim.loads.wave_drift import reflected_waves, set_sea_state, wave_drift_of
from weather_data import Weather
from weather_data.clock import DAY, STEP
from weather_data.synthesis import synthesise

# Hs, Tp, and the standard deviation of the load below 0.15 rad/s as a share of the mean, in surge
# and in sway. They are from R/V Gunnerus's drift coefficients in MCSimPython 0.1.6.
GUNNERUS = [
    (2, 5.5, 0.65, 0.47),
    (2, 7, 0.58, 0.44),
    (3, 8, 0.56, 0.44),
    (3, 10, 0.56, 0.44),
    (4, 13, 0.55, 0.43),
]


@jit
def _through(drift, elevation, out):
    for at in range(len(elevation)):
        out[0, at], out[1, at] = reflected_waves(drift, float(elevation[at]))


def loads(hull, height, period):
    """Return a day of the load in surge and in sway, in units of Hs^2."""
    weather = Weather.steady(wave_height=height, wave_period=period)
    elevation = synthesise(weather.means, 0, weather.start, weather.start + DAY).wave_elevation
    drift, out = wave_drift_of(hull), np.empty((2, DAY))
    set_sea_state(drift, float(height), float(period))
    _through(drift, elevation, out)
    return out


@pytest.mark.parametrize(("height", "period", "surge", "sway"), GUNNERUS)
def test_the_slow_part_is_that_of_gunnerus(height, period, surge, sway):
    load = loads(exposure_of(load_vessel()), height, period)
    slow = 2 * np.pi * np.fft.rfftfreq(DAY, STEP) < 0.15
    share = np.fft.irfft(np.fft.rfft(load) * slow).std(axis=1) / load.mean(axis=1)
    print(np.round(share / [surge, sway], 3))
    assert share == pytest.approx([surge, sway], rel=0.15)


@pytest.mark.parametrize("vessel", ["default", "supply"])
@pytest.mark.parametrize(
    ("height", "period"), [(0.3, 2), (1, 4), (2, 5.5), (2, 6.5), (4, 8), (2, 12), (4, 18), (1, 28)]
)
def test_the_mean_is_the_standards(vessel, height, period):
    hull = exposure_of(load_vessel(vessel))
    share = loads(hull, height, period).mean(axis=1) / height**2 / reflection(hull, float(period))
    print(np.round(share, 3))
    assert share == pytest.approx([1, 1], rel=0.04)
