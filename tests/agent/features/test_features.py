import numpy as np
import pytest
from scipy.optimize import linprog

import dpsim
from agent import features
from agent.bridge.findings import Guard
from agent.features.capability import leverage_of, share
from agent.features.groups import NEEDS, Group
from dpsim.log.channels import channels
from dpsim.scenario import HeadingChange, ThrusterWear, WeatherChange
from weather_data.clock import DAY, HOUR, MINUTE


def latest(source):
    columns = features.minutes(source, source.stop - MINUTE, source.stop)
    return {name: column.item() for name, column in columns.items()}


def test_a_minute_rests_on_the_bridge_channels_of_its_last_hour_alone(small_log, doctored):
    tick = small_log.start + 5 * DAY + 7 * MINUTE

    def blank_all_else(name, ticks, values):
        seen = (
            (ticks > tick - HOUR)
            & (ticks <= tick)
            & (not channels(small_log.vessel)[name]["truth"])
        )
        return np.where(seen, values, 1)

    stretch = tick - 3 * HOUR, tick + HOUR
    whole = features.minutes(small_log, *stretch)
    blanked = features.minutes(doctored(small_log, blank_all_else), *stretch)
    for name in whole:
        assert whole[name][180] == blanked[name][180], name
    assert whole["drift_mean_60"][179] != blanked["drift_mean_60"][179]


def test_features_do_not_depend_on_how_the_log_is_cut(small_log):
    start, stop = small_log.start + HOUR, small_log.start + 6 * DAY
    whole = features.minutes(small_log, start, stop)
    lively = np.flatnonzero((whole["turn"] > 0) | (whole["guards"] > 0))
    for row in np.random.default_rng(0).choice(lively, 25):
        alone = features.minutes(small_log, whole["tick"][row], whole["tick"][row] + 1)
        assert alone == {name: column[row] for name, column in whole.items()}
    assert all(np.isfinite(column).all() for column in whole.values())


def test_drift_features_equal_a_plain_calculation(on_station):
    run = on_station()
    gps = run.read(run.stop - 30 * MINUTE, run.stop, ["gps_north", "gps_east"])
    peaks = np.hypot(*gps.values()).reshape(30, -1).max(axis=1)
    assert latest(run)["drift_mean_30"] == pytest.approx(peaks.mean(), rel=1e-5)
    assert latest(run)["drift_peak_15"] == pytest.approx(peaks[-15:].max(), rel=1e-5)


def test_the_weather_is_recovered_and_explains_the_thrust(on_station):
    row = latest(on_station(wind_speed=12, wave_height=1.2))
    assert row["wind_speed"] == pytest.approx(12, rel=0.08)
    assert row["wave_height"] == pytest.approx(1.2, rel=0.08)
    assert row["wind_off_bow"] == pytest.approx(60, abs=5)
    assert row["current_off_bow"] == pytest.approx(20, abs=3)
    assert row["thrust_share_30"] == pytest.approx(row["load_share"], rel=0.2)


def test_the_sea_estimate_follows_a_sudden_rise(on_station):
    run = on_station()
    run.add(WeatherChange(wave_height=2.0, ramp=1))
    run.advance(3 * MINUTE)
    assert latest(run)["wave_height"] > 1.6  # the half hour's mean is about 1.0


def test_wear_that_no_feedback_reports_shows_as_effort(on_station):
    sound = latest(on_station(wind_speed=14))
    worn = latest(on_station(wind_speed=14, events=[ThrusterWear(thruster="all", loss=0.3)]))
    assert sound["effort_60"] == pytest.approx(1, abs=0.1)
    assert worn["effort_60"] > 1.2 * sound["effort_60"]


def test_a_planned_turn_is_foreseen(small_log):
    rows = features.minutes(small_log, small_log.start + HOUR, small_log.stop - DAY)
    before = np.flatnonzero((rows["turn"] > 30) & (rows["next_heading_time"] > 0.9))
    before = before[rows["turned_10"][before] == 0]
    assert len(before) >= 3
    foreseen, found = rows["next_load_share"][before], rows["load_share"][before + 15]
    np.testing.assert_allclose(foreseen, found, rtol=0.2, atol=0.02)
    assert np.abs(rows["load_share"][before] - found).max() > 0.05


def test_a_turn_ordered_at_once_is_followed_to_its_end(on_station):
    run = on_station()
    run.add(HeadingChange(heading=150))
    run.advance(2 * MINUTE)
    assert latest(run)["turn"] == pytest.approx(150 - 2 * 20, abs=1)


@pytest.mark.parametrize("name", ["default", "supply"])
def test_load_share_is_close_to_a_linear_programme(name):
    vessel = dpsim.load_vessel(name)
    columns, owners = [], []
    for index, each in enumerate(vessel.thrusters):
        turns = np.arange(72) / 72 if each.kind == "azimuth" else np.array([0.25, 0.75])
        for x, y in zip(np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns), strict=True):
            columns.append(np.array([x, y, each.x * y - each.y * x]) * each.nominal_thrust)
            owners.append(index)
    use = np.equal.outer(np.arange(len(vessel.thrusters)), owners)
    loads = np.random.default_rng(0).normal(size=(30, 3)) * [3e4, 3e4, 3e3 * vessel.hull.length]
    exact = [
        linprog(
            np.eye(len(owners) + 1)[-1],
            A_ub=np.column_stack([use, -np.ones(len(use))]),
            b_ub=np.zeros(len(use)),
            A_eq=np.column_stack([*columns, np.zeros(3)]),
            b_eq=load,
        ).fun
        for load in loads
    ]
    shares = share(leverage_of(vessel), np.ones((len(loads), len(use))), loads)
    np.testing.assert_allclose(shares, exact, rtol=0.05)


@pytest.mark.parametrize(
    ("group", "prefixes"),
    [
        (Group.WIND, "anemometer"),
        (Group.WAVES, "measured_wave"),
        (Group.CURRENT, "measured_current"),
        (Group.MOTION, "mru"),
        (Group.THRUSTERS, "thruster_"),
        (Group.DP_SYSTEM, ("estimate", "heading_", "gain", "power", "status", "thrusters_lost")),
    ],
)
def test_a_source_that_lacks_a_group_loses_just_the_features_that_need_it(
    on_station, doctored, group, prefixes
):
    run = on_station()
    reduced = doctored(run, lambda name, ticks, values: values)
    reduced.channels = {n: each for n, each in run.channels.items() if not n.startswith(prefixes)}
    whole, row = latest(run), latest(reduced)
    assert (whole["lacking"], row["lacking"]) == (0, group)
    for name, needs in NEEDS.items():
        if needs & group:
            assert np.isnan(row[name]) or name.endswith("_alarm"), name
        elif group is Group.DP_SYSTEM and name.endswith(("off_bow", "drift_30", "motion_30")):
            assert row[name] == pytest.approx(whole[name], rel=0.2), name  # from gyro and position
        else:
            assert row[name] == whole[name], name
    assert bool(row["guards"] & Guard.SINGLE_FAILURE) == bool(group & NEEDS["load_share"])
