import numpy as np
import pytest
from scipy.integrate import quad
from scipy.signal import correlate, welch

from weather_data import Weather
from weather_data.clock import DAY, HOUR, to_tick
from weather_data.synthesis import synthesise
from weather_data.synthesis.spectra import npd, peak_enhancement


def steady(days=3, **weather):
    weather = Weather.steady(**weather)
    return synthesise(weather.means, 0, weather.start, weather.start + days * DAY)


def jonswap(frequency, height, period, gamma):
    """m2/Hz, in DNV-RP-C205's form, which the synthesis does not use."""
    w, wp = 2 * np.pi * frequency, 2 * np.pi / period
    peak = gamma ** np.exp(-((w - wp) ** 2) / (2 * (0.07 if w <= wp else 0.09) ** 2 * wp**2))
    shape = 5 / 16 * height**2 * wp**4 / w**5 * np.exp(-1.25 * (wp / w) ** 4)
    return 2 * np.pi * (1 - 0.287 * np.log(gamma)) * shape * peak


def octave_ratios(samples, spectrum):
    """Variance over the spectrum's, in each octave that holds 5% of it."""
    power = 2 * np.abs(np.fft.rfft(samples.astype(float))) ** 2 / len(samples) ** 2
    frequencies = np.fft.rfftfreq(len(samples), 0.5)
    bands = [(2.0 ** -(n + 1), 2.0**-n) for n in range(12)]
    expected = np.array([quad(spectrum, *band)[0] for band in bands])
    found = np.array(
        [power[(frequencies >= low) & (frequencies < high)].sum() for low, high in bands]
    )
    held = expected > 0.05 * expected.sum()
    print(np.round(found[held] / expected[held], 3))
    return found[held] / expected[held]


@pytest.mark.parametrize(
    ("height", "period", "gamma"),
    [(0.3, 2.5, 1.65), (2, 5, 5), (2, 8, 1), (9, 12, 3.16), (1, 20, 1)],
)
def test_seas_return_their_height_and_spectrum(height, period, gamma):
    assert peak_enhancement(height, period) == pytest.approx(gamma, abs=0.01)
    elevation = steady(wave_height=height, wave_period=period).wave_elevation
    assert 4 * elevation.std() == pytest.approx(height, rel=0.02)
    ratios = octave_ratios(elevation, lambda f: jonswap(f, height, period, gamma))
    assert ratios == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("speed", "deviation"), [(5, 0.37), (10, 0.96), (20, 2.49)])
def test_gusts_follow_the_npd_spectrum(speed, deviation):
    series = steady(days=12, wind_speed=speed, wind_direction=359)
    assert series.wind_speed.mean() == pytest.approx(speed, rel=0.005)
    assert series.wind_speed.std() == pytest.approx(deviation, rel=0.05)
    assert octave_ratios(series.wind_speed, lambda f: npd(f, speed)) == pytest.approx(1, abs=0.2)
    veer = np.radians((series.wind_direction + 181) % 360 - 180)
    assert veer.std() == pytest.approx(0.75 * deviation / speed, rel=0.06)
    assert abs(np.corrcoef(veer, series.wind_speed)[0, 1]) < 0.05


def test_wave_groups_never_repeat_and_are_rayleigh():
    envelope = steady(wave_height=2, wave_period=8).wave_envelope
    assert np.mean(envelope > 1) == pytest.approx(np.exp(-2), rel=0.05)
    groups = envelope**2 - np.mean(envelope**2)
    correlation = correlate(groups, groups)[len(groups) - 1 :]
    assert np.abs(correlation[120:]).max() < 0.04 * correlation[0]


def test_a_changing_period_is_followed_without_a_jump():
    weather = Weather.steady(wave_height=2)

    def means(ticks):
        return weather.means(ticks)._replace(wave_period=np.interp(ticks, [0, DAY], [8, 16]))

    elevation = synthesise(means, 0, 0, 2 * DAY).wave_elevation
    frequencies, density = welch(elevation[DAY:], fs=2, nperseg=512)
    assert 1 / frequencies[density.argmax()] == pytest.approx(16, rel=0.06)
    bends = np.diff(elevation[DAY:], 2)
    assert np.abs(bends).max() < 5.5 * bends.std()


@pytest.mark.parametrize("start", [to_tick("2009-12-17"), -HOUR])
def test_any_window_equals_that_part_of_a_longer_one(start):
    means = Weather.bundled().means
    whole = synthesise(means, 3, start, start + 4 * HOUR)
    for first, last in np.sort(np.random.default_rng(0).integers(0, 4 * HOUR, (20, 2))):
        for part, all_of_it in zip(
            synthesise(means, 3, start + first, start + last), whole, strict=True
        ):
            np.testing.assert_array_equal(part, all_of_it[first:last])


def test_a_flat_calm_is_flat():
    series = steady(days=1)
    assert not series.wind_speed.any()
    assert not series.wave_elevation.any()
    assert np.isfinite(series).all()
