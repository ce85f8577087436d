import numpy as np
import pytest
from scipy.signal import butter, hilbert, sosfiltfilt, welch

from weather_data.clock import HOUR

# R/V Gunnerus in Hs 2 m, from the response tables in MCSimPython's vessel data. Standard deviations
# by Tp: surge m, heave m, pitch degrees in head seas; sway m, heave m, roll degrees abeam.
GUNNERUS = {
    6: (0.25, 0.26, 2.4, 0.36, 0.51, 9.2),
    8: (0.36, 0.39, 2.0, 0.42, 0.51, 6.0),
    12: (0.45, 0.47, 1.3, 0.46, 0.50, 3.0),
}


def at_wave_frequency(samples):
    """Standard deviation at periods under 20 s, which leaves the slow drift out."""
    frequencies, density = welch(samples, fs=2, nperseg=1024)
    return np.sqrt(density[frequencies > 0.05].sum() * frequencies[1])


@pytest.mark.parametrize("period", GUNNERUS)
def test_motion_is_within_thirty_percent_of_gunnerus(steady_run, period):
    head, beam = (
        steady_run(wave_height=2, wave_period=period, wave_direction=side).advance(6 * HOUR)
        for side in (0, 90)
    )
    series = head["north"], head["heave"], head["pitch"], beam["east"], beam["heave"], beam["roll"]
    ours = [float(at_wave_frequency(each)) for each in series]
    print(period, np.round(ours, 2))
    assert ours == pytest.approx(GUNNERUS[period], rel=0.3)


def test_roll_is_bounded_and_rings_near_its_own_period(steady_run):
    storm = steady_run(wave_height=14, wave_period=6, wave_direction=90).advance(HOUR)
    assert 30 < np.abs(storm["roll"]).max() < 40
    sea = steady_run(wave_height=1, wave_period=5.5, wave_direction=90).advance(3 * HOUR)
    frequencies, density = welch(sea["roll"], fs=2, nperseg=256)
    assert 1 / frequencies[density.argmax()] == pytest.approx(5, abs=0.6)


def test_yaw_is_largest_in_oblique_seas(steady_run):
    head, oblique = (
        at_wave_frequency(
            (steady_run(wave_height=1.5, wave_direction=side).advance(HOUR)["heading"] + 180) % 360
        )
        for side in (0, 45)
    )
    assert oblique > 2 * head


@pytest.mark.parametrize("side", [0, 40, 90, 220])
def test_in_very_long_waves_the_hull_moves_as_the_water_does(steady_run, side):
    """By linear wave theory, for waves from `side` that pass as cos(wt + k(x cos + y sin))."""
    sea = steady_run(wave_height=1, wave_period=20, wave_direction=side).advance(6 * HOUR)
    elevation = sea["wave_elevation"]
    quadrature = hilbert(elevation).imag
    sin, cos = np.sin(np.radians(side)), np.cos(np.radians(side))

    def correlation(one, other):
        """Over periods above 12 s, since the short waves of any sea ring the roll."""
        return np.corrcoef(sosfiltfilt(butter(6, 1 / 12, fs=2, output="sos"), [one, other]))[0, 1]

    np.testing.assert_allclose(-sea["heave"], elevation, atol=0.02)
    # No slope of a sea is in phase with its elevation.
    assert abs(correlation(sea["pitch"], elevation)) < 0.1
    assert abs(correlation(sea["roll"], elevation)) < 0.15
    if abs(cos) > 0.5:
        assert correlation(sea["pitch"], -cos * quadrature) > 0.85
    if abs(sin) > 0.5:
        assert correlation(sea["roll"], sin * quadrature) > 0.7
    if abs(sin * cos) > 0.25:
        turning = np.diff(np.unwrap(sea["heading"], period=360))
        assert correlation(turning, -sin * cos * np.diff(elevation)) > 0.5
