"""The tables, from made-up hours whose answers can be counted on paper."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

from dpsim import Job
from dpsim.operability.footprint import footprint
from dpsim.operability.forecast import forecast
from dpsim.operability.seasons import seasons
from dpsim.operability.verdicts import judge

JOB = Job(duration_hours=2, heading="best", limits={"drift": 5, "wave_height": 2})


def hours_of(drift, wave_height=1.0, known=True, off_station=0.0, start="2001-01-01"):
    """`drift` is (headings, seeds, hours)."""
    drift = np.array(drift, np.float32)
    headings, seeds, count = drift.shape
    every = ("heading", "seed", "time")
    by_time = {"wave_height": wave_height, "wind_speed": 5.0, "known": known}
    hours = xr.Dataset(
        dict.fromkeys(("drift", "heading_error", "roll", "thrust_use"), (every, drift))
        | {name: ("time", np.broadcast_to(values, count)) for name, values in by_time.items()}
        | {"off_station": (every, np.broadcast_to(off_station, drift.shape))}
        | {"static_holds": (("heading", "time"), np.ones((headings, count), bool))},
        {
            "heading": [str(90 * n) for n in range(headings)],
            "seed": range(seeds),
            "time": pd.date_range(start, periods=count, freq="h"),
        },
    )
    return judge(hours, JOB.limits)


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
    (row,) = footprint(hours).itertuples()
    assert (row.hours, row.off_station) == (3, 1 / 3)
    assert (row.drift_median, row.drift_largest) == (2, np.inf)


def test_the_best_heading_is_one_for_the_whole_job():
    table = summary_of(hours_of([[[1, 9, 1, 9, 1, 1]], [[9, 1, 9, 1, 9, 9]]]))
    assert table.loc["best", "all"].workable == 1
    assert table.loc["best", "all"].windows == 1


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


def test_ten_years_are_enough():
    assert not summary_of(hours_of(np.ones((1, 1, 3652 * 24))))["too_few_years"].any()


def test_a_forecast_chooses_the_heading_before_it_knows_the_seed():
    north = [[1, 1, 9, 1], [1, 1, 9, 1], [9, 1, 9, 1], [1, 1, 9, 1]]
    east = [[9, 1, 1, 9], [9, 1, 1, 9], [1, 1, 1, 9], [9, 1, 1, 9]]
    table = forecast(hours_of([north, east]), JOB)
    np.testing.assert_array_equal(table["chance"], [0.75, 1, 0, np.nan])
    assert table["heading"].tolist() == ["0", "90", "", ""]
    assert table["binding"].tolist() == ["drift", "", "drift", ""]
    bounds = [stats.binomtest(k, 4, alternative="greater").proportion_ci().low for k in (3, 4, 0)]
    np.testing.assert_allclose(table["chance_at_least"], [*bounds, np.nan])
