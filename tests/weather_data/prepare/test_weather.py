import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator

import dpsim
import weather_data
from weather_data import InputError, Weather
from weather_data.clock import DAY, HOUR, MINUTE, to_tick, to_times
from weather_data.variables import make_records

START = to_tick("2020-01-01")


def weather_of(hours, attrs=None, **columns):
    columns = {"wind_speed": 8, "wind_direction": 270, "wave_height": 2} | columns
    values = {name: np.zeros(len(hours)) + column for name, column in columns.items()}
    return Weather(make_records(to_times(at(*hours)), values, **attrs or {}))


def at(*hours):
    return START + np.rint(np.array(hours) * HOUR).astype(np.int64)


@pytest.fixture(scope="module")
def bundled():
    return Weather.bundled()


def test_the_bundled_years_are_whole_and_credited(bundled):
    records = bundled.records
    assert records.sizes["time"] == 731 * 24
    assert bundled.spans == [(to_tick("2008-01-01"), to_tick("2009-12-31T23:00"))]
    assert records.wave_height.max() == records.wave_height.sel(time="2009-12-17T21:00") == 5.14
    assert "Based on data from MET Norway" in bundled.credits[0]
    assert bundled.provenance["current_speed"] == "assumed"
    apart = (records.wave_direction - records.wind_direction + 180) % 360 - 180
    assert abs(apart[records.wave_height > 2]).median() < 15


def test_means_are_scipys_monotone_cubic(bundled):
    knots = bundled.start + HOUR * np.arange(200)
    ticks = np.arange(knots[1], knots[-2], 97)
    expected = PchipInterpolator(knots, bundled.records.wind_speed[:200])(ticks)
    np.testing.assert_allclose(bundled.means(ticks).wind_speed, expected, atol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(st.integers(1, 60), st.floats(0, 20), st.floats(0, 359.9)), min_size=2, max_size=8
    )
)
def test_means_meet_the_records_without_overshoot_and_turn_the_short_way(rows):
    steps, heights, directions = np.array(rows).T
    hours = np.cumsum(steps) / 10
    weather = weather_of(hours, wave_height=heights, wind_direction=directions)
    for i in range(len(rows) - 1):
        means = weather.means(at(*np.linspace(hours[i], hours[i + 1], 13)))
        assert means.wave_height[[0, -1]] == pytest.approx(heights[i : i + 2])
        assert np.abs(np.diff(means.wave_height)).sum() == pytest.approx(
            abs(heights[i + 1] - heights[i]), abs=1e-9
        )
        turned = np.abs((np.diff(means.wind_direction) + 180) % 360 - 180).sum()
        assert turned == pytest.approx(
            abs((directions[i + 1] - directions[i] + 180) % 360 - 180), abs=1e-6
        )
        assert ((means.wind_direction >= 0) & (means.wind_direction < 360)).all()


def test_short_gaps_are_bridged_and_long_ones_skipped_per_variable():
    heights, speeds = np.full(40, 2.0), np.full(40, 8.0)
    heights[3:8], speeds[20:26], speeds[26:] = np.nan, np.nan, 12
    weather = weather_of(range(40), wave_height=heights, wind_speed=speeds)
    assert weather.spans == [tuple(at(0, 19)), tuple(at(26, 39))]
    assert weather.bridged(at(1.5, 2, 2.5, 7.9, 8, 22)).tolist() == [0, 0, 1, 1, 0, 0]
    assert weather.means(at(-99, 22, 23, 99)).wind_speed.tolist() == [8, 8, 12, 12]
    assert len(weather_of(range(40), {"max_gap": 7}, wind_speed=speeds).spans) == 1


def test_a_change_of_rate_is_no_gap():
    hours = np.r_[np.arange(0, 288, 3), np.arange(288, 336, 1 / 6)]
    assert weather_of(hours).bridged_share == 0


def test_a_calm_without_direction_is_no_gap():
    calm = (np.arange(20) > 2) & (np.arange(20) < 15)
    weather = weather_of(
        range(20), wind_speed=np.where(calm, 0, 3), wind_direction=np.where(calm, np.nan, 90)
    )
    assert weather.spans == [tuple(at(0, 19))]


def test_what_the_records_lack_is_filled_in_and_said():
    weather = weather_of(range(48), wave_height=4)
    means = weather.means(at(24))
    assert (means.wave_period, means.wave_direction) == (pytest.approx(10), pytest.approx(270))
    assert list(weather.provenance.values()) == ["measured"] * 3 + ["derived"] * 2 + ["assumed"] * 3
    for name in ("wave_period", "wave_direction", "current_speed", "current_direction", "depth"):
        assert any(note.startswith(name) for note in weather.notes)


def test_a_long_gap_in_the_period_is_estimated_and_marked():
    weather = weather_of(
        range(48), wave_height=4, wave_period=np.where(np.arange(48) < 36, 7, np.nan)
    )
    assert weather.means(at(10, 45)).wave_period == pytest.approx([7, 10])
    assert weather.bridged(at(10, 45)).tolist() == [False, True]
    assert any("wave_period is derived in its long gaps (25.5%" in note for note in weather.notes)


def test_the_assumed_tide_is_semi_diurnal_with_springs_and_neaps(bundled):
    means = bundled.means(bundled.start + np.arange(0, 59 * DAY, 10 * MINUTE))
    daily_peaks = means.current_speed.reshape(59, -1).max(axis=1)
    assert (daily_peaks.min(), daily_peaks.max()) == pytest.approx((0.25, 0.5), abs=0.01)
    assert np.abs(np.fft.rfft(means.depth - 20)).argmax() == round(59 * 24 / 12.42)
    # The moon was new on 8 January 2008, and springs follow in a day or two.
    assert daily_peaks[:14].argmax() + 1 in (9, 10, 11)


def test_measured_current_and_depth_get_no_second_tide():
    means = weather_of([0, 6], current_speed=0.3, current_direction=10, depth=[30, 31]).means(at(3))
    assert (means.current_speed, means.depth) == (0.3, 30.5)


def test_wind_is_lifted_to_ten_metres():
    # ISO 19901-1: 10 m/s at 10 m is 10 (1 + 0.0573 sqrt(2.5) ln 0.5) = 9.372 m/s at 5 m.
    weather = weather_of([0, 1], {"anemometer_height": 5}, wind_speed=9.372)
    assert weather.means(at(0)).wind_speed == pytest.approx(10, abs=1e-3)
    assert weather.digest != weather_of([0, 1], wind_speed=9.372).digest


def test_steady_weather_has_no_tide():
    means = Weather.steady(wind_speed=12, wind_direction=-90, current_speed=0.4).means([0, 10**10])
    assert np.ptp(means, axis=1).max() == 0
    assert (means.wave_direction[0], means.current_speed[0], means.depth[0]) == (270, 0.4, 50)


def test_records_and_json_attributes_or_a_pickle_make_the_same_weather(bundled):
    records = bundled.records.drop_attrs().assign_attrs(
        json.loads(json.dumps(bundled.records.attrs))
    )
    ticks = bundled.start + np.arange(0, DAY, 999)
    for again in (Weather(records), pickle.loads(pickle.dumps(bundled))):
        assert (again.digest, again.notes) == (bundled.digest, bundled.notes)
        np.testing.assert_array_equal(again.means(ticks), bundled.means(ticks))


@pytest.mark.parametrize(
    ("hours", "columns", "message"),
    [
        ([0, 1], {"wind_speed": np.nan}, "no values of wind_speed. "),
        ([0, 12], {}, "at most 6 h apart.*--max-gap"),
        ([0, 1], {"wave_height": -1}, "wave_height is -1 at 2020-01-01"),
        ([1, 0], {}, "must rise"),
    ],
)
def test_records_that_cannot_be_simulated_say_why(hours, columns, message):
    with pytest.raises(InputError, match=message):
        weather_of(hours, **columns)


def test_a_window_is_empty_in_long_gaps():
    window = weather_of([0, 1, 9, 10]).window("2020-01-01T00:30", "2020-01-01T01:30")
    assert window.wave_elevation.notnull().values.tolist() == [True] * 3600 + [False] * 3600


def test_a_window_is_what_the_simulator_feels(bundled):
    start = to_tick("2009-12-17T20:00")
    setup = dpsim.Setup(dpsim.load_vessel(), bundled, dpsim.load_scenario(), 7, start)
    felt = dpsim.Run(setup, start).advance(20 * MINUTE)
    window = bundled.window("2009-12-17T20:00", "2009-12-17T20:20", seed=7)
    for name in [*weather_data.VARIABLES, "wave_elevation"]:
        np.testing.assert_array_equal(window[name], felt[name])


def test_a_window_of_years_is_lazy_and_equal_to_a_short_one(bundled):
    years = bundled.window("2008-01-01", "2009-12-31", seed=3)
    assert years.wind_speed.chunks
    short = bundled.window("2008-01-02T23:50", "2008-01-03T00:10", seed=3)
    part = years.isel(time=slice(2 * DAY - 10 * MINUTE, 2 * DAY + 10 * MINUTE)).compute()
    for name in ("time", "wind_speed", "wave_elevation", "bridged"):
        np.testing.assert_array_equal(part[name], short[name])


def test_spikes_dropouts_and_stuck_values_are_reported_and_can_be_dropped(read):
    speeds = np.r_[10 + np.sin(np.arange(30)), np.full(30, 9.0)]
    speeds[5], speeds[15] = 35, 0
    times = to_times(at(*range(60)))
    text = "time,wspd\n" + "".join(f"{t},{v}\n" for t, v in zip(times, speeds, strict=True))
    found = weather_data.summarise(read(text))["variables"]["wind_speed"]["suspects"]
    assert found["spikes"] == {"count": 1, "value": 35, "time": "2020-01-01 05:00:00"}
    assert (found["dropouts"]["count"], found["stuck values"]["count"]) == (1, 30)
    assert read(text, drop_suspect=True).wind_speed.count() == 28


def hourly(**columns):
    rows = zip(to_times(at(*range(48))), *columns.values(), strict=False)
    return "\n".join([",".join(["time", *columns]), *(",".join(map(str, row)) for row in rows)])


def test_a_dropout_in_a_gale_is_bridged_and_never_simulated_as_a_calm(read):
    records = read(hourly(wspd=[20, 20, 0, 0, 0, 20], wdir=[200, 200, 0, 0, 0, 200], hs=[4] * 6))
    weather = Weather(records)
    means = weather.means(at(3))
    assert (means.wind_speed[0], means.wind_direction[0]) == pytest.approx((20, 200))
    assert weather.bridged(at(3))[0]
    assert any("wind_speed has dropouts (3, first at 2020-01-01 02:00" in n for n in weather.notes)
    assert records.wind_speed[3] == 0


def test_dropping_a_dropout_drops_its_direction(read):
    records = read(hourly(wspd=[20, 0, 20], wdir=[200, 0, 200]), drop_suspect=True)
    np.testing.assert_array_equal(records.wind_direction, [200, np.nan, 200])


def test_hours_of_zeros_from_a_logger_are_skipped(read):
    on = np.r_[np.ones(4), np.zeros(12), np.ones(4)]
    weather = Weather(read(hourly(wspd=15 * on, wdir=200 * on, hs=3 * on, tp=8 * on)))
    assert weather.spans == [tuple(at(0, 3)), tuple(at(16, 19))]


@pytest.mark.parametrize(
    ("wind", "waves"),
    [([2, 1, 0, 0, 2], [3] * 5), ([0] * 9, [3] * 9), ([0, 0, 0, 10, 20], [0, 0, 0, 1, 3])],
    ids=["lull in a swell", "study without wind", "study from a flat calm"],
)
def test_a_true_calm_is_simulated(read, wind, waves):
    means = Weather(read(hourly(wspd=wind, wdir=[90] * 9, hs=waves))).means(at(2))
    assert (means.wind_speed[0], means.wave_height[0]) == (0, waves[2])


def test_a_spike_is_simulated_and_noted(read):
    weather = Weather(read(hourly(wspd=[9] * 5, wdir=[90] * 5, hs=[1, 1, 11, 1, 1])))
    assert weather.means(at(2)).wave_height[0] == pytest.approx(11)
    assert any("wave_height has spikes (1, first at 2020-01-01 02:00" in n for n in weather.notes)


def test_the_notes_of_a_stretch_tell_only_of_that_stretch(read):
    heights, periods = [1] * 48, [7] * 36 + [""] * 12
    heights[5] = heights[30] = 11
    weather = Weather(read(hourly(wspd=[9] * 48, wdir=[90] * 48, hs=heights, tp=periods)))

    def notes(first, last):
        return " ".join(weather.notes_between(*at(first, last)))

    assert notes(0, 47) == " ".join(weather.notes)
    assert "spikes (2, first at 2020-01-01 05:00" in notes(0, 47)
    assert "spikes (1, first at 2020-01-02 06:00" in notes(24, 46)
    assert "wave_period is derived in its long gaps (50% of" in notes(24, 46)
    assert "spikes" not in notes(10, 20) and "wave_period is" not in notes(10, 20)
    assert "current_speed is assumed" in notes(10, 20)


def test_a_depth_that_the_user_gives_is_not_called_assumed():
    weather = Weather(weather_data.with_site(weather_data.bundled(), 47, None))
    assert weather.provenance["depth"] == "stated"
    assert any(note.startswith("depth is stated: 47 m, with an assumed") for note in weather.notes)
    assert weather_of([0, 1], depth=30).provenance["depth"] == "measured"


def test_a_tick_serves_wherever_a_time_does():
    tick = np.int64(to_tick("2009-12-17T21:00"))
    weather = Weather.steady(start=tick, wave_height=1)
    assert weather.start == tick
    assert weather.window(tick, tick + 4)["time"][0] == np.datetime64("2009-12-17T21:00")
