"""The tables, from made-up hours whose answers can be counted on paper."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

from dpsim import Job
from dpsim.operability.hours import judge
from dpsim.operability.limits import VESSEL_FIGURES
from dpsim.operability.planning import expected_strain
from dpsim.operability.tables import footprint, forecast, seasons
from weather_data import Means

JOB = Job(duration_hours=2, heading="best", limits={"drift": 5, "wave_height": 2})


def hours_of(drift, wave_height=1.0, known=True, off_station=0.0, start="2001-01-01"):
    """`drift` is (headings, seeds, hours)."""
    drift = np.array(drift, np.float32)
    headings, seeds, count = drift.shape
    every = ("heading", "seed", "time")
    by_time = {"wave_height": wave_height, "known": known}
    by_time |= {"wind_speed": 5.0, "wave_period": 8.0, "current_speed": 0.5}
    hours = xr.Dataset(
        dict.fromkeys(VESSEL_FIGURES, (every, drift))
        | {name: ("time", np.broadcast_to(values, count)) for name, values in by_time.items()}
        | {"off_station": (every, np.broadcast_to(off_station, drift.shape))}
        | {"expected_strain": (("heading", "time"), drift[:, 0] / 5)}
        | {"static_holds": (("heading", "time"), np.ones((headings, count), bool))},
        {
            "heading": [str(90 * n) for n in range(headings)],
            "seed": range(seeds),
            "time": pd.date_range(start, periods=count, freq="h"),
        },
    )
    return judge(hours, JOB)


def summary_of(hours):
    return seasons(hours.isel(seed=0), JOB)[0].set_index(["heading", "month"])


def test_the_limit_passed_most_often_binds():
    hours = hours_of([[[9, 9, 9, 1, 1, 5, 1, 1]]], wave_height=[1, 1, 3, 3, 1, 2, 1, 1])
    row = summary_of(hours).loc["0", "all"]
    assert (row.workable, row.static_workable, row.static_only) == (4 / 8, 6 / 8, 2 / 8)
    assert (row.over_drift, row.only_drift, row.only_wave_height) == (3 / 8, 2 / 8, 1 / 8)
    assert (row.binding, row.windows) == ("drift", 2)


def test_an_hour_off_station_is_not_workable_however_small_its_drift():
    hours = hours_of([[[1, 3, 2]]], off_station=[0, 1, 0])
    assert hours["workable"].to_numpy().ravel().tolist() == [1, 0, 1]
    (row,) = footprint(hours, JOB).itertuples()
    assert (row.hours, row.off_station) == (3, 1 / 3)
    assert (row.drift_median, row.drift_largest) == (2, np.inf)


def test_the_best_heading_is_one_for_the_whole_job():
    table = summary_of(hours_of([[[1, 9, 1, 9, 1, 1]], [[9, 1, 9, 1, 9, 9]]]))
    assert table.loc["best", "all"].workable == 1
    assert table.loc["best", "all"].windows == 1


def test_a_heading_that_only_luck_made_workable_is_not_the_best():
    hours = hours_of([[[9, 9, 1, 1]], [[1, 1, 9, 9]]])
    hours["expected_strain"][:] = [[0.9], [1.1]]
    best = summary_of(hours).loc["best", "all"]
    assert (best.workable, best.windows) == (0.5, 1)


def test_the_footprint_of_the_best_heading_takes_each_hour_at_its_planned_heading():
    table = footprint(hours_of([[[1, 9, 2, 8]], [[7, 3, 6, 4]]]), JOB).set_index("heading")
    assert table["drift_largest"].to_dict() == {"0": 9, "90": 7, "best": 4}
    assert table["workable"].to_dict() == {"0": 0.5, "90": 0.5, "best": 1}


def test_a_job_that_limits_only_the_weather_is_planned_for_the_least_drift():
    job = Job(duration_hours=1, heading="best", heading_step=90, limits={"wave_height": 2})
    random = np.random.default_rng(0)
    means = Means(*random.uniform(1, 2, (len(Means._fields), 200)))
    means = means._replace(wave_direction=random.choice([0.0, 90.0], 200))
    abeam = (means.wave_direction + 90 * np.arange(4)[:, None]) % 180 == 90
    hours = hours_of((2 + 4 * abeam)[:, None])
    hours["expected_strain"][:] = expected_strain(hours, means, job)
    assert footprint(hours, job).iloc[-1][["heading", "drift_largest"]].tolist() == ["best", 2]


def test_the_plan_keeps_a_point_off_the_centreline_on_its_better_side():
    tip = {"name": "Tip", "x": 0, "y": 20, "z": 9, "limits": {"vertical_motion": 2}}
    job = Job(duration_hours=1, heading="best", heading_step=180, points=[tip])
    random = np.random.default_rng(0)
    direction = random.choice([90.0, 270.0], 200)
    means = Means(*np.ones((len(Means._fields), 200)))._replace(
        wind_direction=direction, wave_direction=direction, current_direction=direction
    )
    to_weather = np.array([direction == 90, direction == 270])
    hours = hours_of((1 + 2 * to_weather)[:, None]).rename(drift="point_1_vertical_motion")
    np.testing.assert_array_equal(expected_strain(hours, means, job) > 1, to_weather)


def test_the_plan_learns_what_the_weather_does_and_not_what_luck_did():
    """Beam seas add a metre of drift. Beyond that, each hour and heading is a toss-up."""
    random, count = np.random.default_rng(0), 1000
    job = JOB.model_copy(update={"heading_step": 90})
    means = Means(*random.uniform(1, 2, (len(Means._fields), count)))
    means = means._replace(wave_direction=random.choice([0.0, 90.0], count))
    abeam = (means.wave_direction + 90 * np.arange(4)[:, None]) % 180 == 90
    hours = hours_of((4.5 + abeam + random.uniform(-1, 1, abeam.shape))[:, None])
    hours["expected_strain"][:] = expected_strain(hours, means, job)
    assert hours["workable"].max("heading").mean() > 0.94
    assert summary_of(hours).loc["best", "all"].workable == pytest.approx(0.75, abs=0.04)


def test_the_spread_between_years_leaves_out_years_that_are_mostly_gap():
    time = pd.date_range("2001-01-01", "2003-12-31 23:00", freq="h")
    stormy_days = time.year.map({2001: 0, 2002: 10, 2003: 31})
    drift = np.where((time.month == 3) & (time.day <= stormy_days), 9, 1)
    known = ~((time.year == 2003) & (time.month == 3) & (time.day > 5))
    march = summary_of(hours_of([[drift]], known=known)).loc["0", 3]
    assert march.years == pytest.approx(2 + 5 / 31)
    assert march.workable == pytest.approx((31 + 21) / (31 + 31 + 5))
    assert (march.workable_lowest, march.workable_highest) == pytest.approx((21 / 31, 1))
    assert (march.windows_per_year_lowest, march.windows_per_year_highest) == pytest.approx(
        (21 * 12, 31 * 12)
    )
    assert march.unknown_hours == 26 * 24
    assert march.too_few_years


def test_a_second_summer_does_not_flatter_the_year():
    time = pd.date_range("2001-04-01", "2002-09-30 23:00", freq="h")
    summer = (time.month >= 4) & (time.month <= 9)
    year = summary_of(hours_of([[np.where(summer, 1, 9)]], start=time[0])).loc["0", "all"]
    assert year.workable == 2 * 183 / (365 + 183)
    assert year.workable_year_round == pytest.approx(183 / 365)
    assert year.windows_per_year == pytest.approx(183 * 12)


def test_a_year_without_its_january_is_no_measure_of_a_year():
    time = pd.date_range("2001-01-01", "2003-12-31 23:00", freq="h")
    drift = np.where(time.month == 1, 9, 1)
    hours = hours_of([[drift]], known=time >= "2001-02-01")
    assert summary_of(hours).loc["0", "all"].workable_highest == pytest.approx(334 / 365)
    alone = summary_of(hours.sel(time="2001")).loc["0", "all"]
    assert np.isnan([alone.workable_year_round, alone.windows_per_year]).all()


def test_ten_years_are_enough():
    assert not summary_of(hours_of(np.ones((1, 1, 3652 * 24))))["too_few_years"].any()


def test_a_forecast_chooses_the_heading_before_it_knows_the_seed():
    north = [[1, 1, 9, 1], [1, 1, 9, 1], [9, 1, 9, 1], [1, 1, 9, 1]]
    east = [[9, 1, 1, 9], [9, 1, 1, 9], [1, 1, 1, 9], [9, 1, 1, 9]]
    table = forecast(hours_of([north, east]), JOB)
    np.testing.assert_array_equal(table["chance"], [0.75, 1, 0, np.nan])
    assert table["heading"].tolist() == ["0", "90", "", ""]
    assert table["binding"].tolist() == ["drift", "", "drift", ""]
    trials = [stats.binomtest(k, 4, alternative="greater") for k in (3, 4, 0)]
    bounds = [trial.proportion_ci(1 - 0.05 / 2).low for trial in trials]  # of two headings
    np.testing.assert_allclose(table["chance_at_least"], [*bounds, np.nan])


def test_of_two_headings_that_both_finish_a_forecast_takes_the_one_further_within_its_limits():
    job = Job(duration_hours=1, heading="best", limits={"drift": 5, "heave": 2})
    hours = hours_of([[[1], [1]], [[2], [2]]])
    hours["heave"] = hours["drift"].copy(data=[[[1.9], [1.9]], [[1], [1]]])
    assert forecast(judge(hours, job), job)["heading"].tolist() == ["90"]
