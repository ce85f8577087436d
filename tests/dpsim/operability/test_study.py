"""Whole studies, against pandas on the weather and on an ordinary log."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import dpsim
import weather_data
from dpsim import Job, assess_operability
from dpsim.operability.hours import hourly_weather
from dpsim.operability.points import point_motion
from weather_data import InputError, Weather
from weather_data.clock import HOUR

FIGURES = ["drift", "heading_error", "roll", "pitch", "heave", "thrust_use", "off_station"]
TIP = {"name": "Tip", "x": -5, "y": 12, "z": 9}
BY_WEATHER = Job(duration_hours=12, heading=0, limits={"wave_height": 1.5, "wind_speed": 11})


def first_run(study):
    return study.hours.isel(heading=0, seed=0).to_dataframe()


def records_of(first, last):
    return weather_data.bundled().sel(time=slice(first, last))


def test_a_job_limited_only_by_weather_equals_a_plain_pandas_count():
    records = records_of("2008-03-20", "2008-04-10 00:00")
    study = assess_operability(BY_WEATHER, weather=records)

    table = records.to_dataframe().rolling(2).max().shift(-1)[:-1]  # an hour has two ends
    good = (table["wave_height"] <= 1.5) & (table["wind_speed"] <= 11)
    starts = good.rolling(12).min().shift(-11).dropna()
    spells = good.groupby((~good).cumsum()).sum()
    time = starts.index.to_series()
    waits = (time.where(starts == 1).bfill() - time) / pd.Timedelta(hours=1)

    assert 0.2 < good.mean() < 0.9
    assert waits.notna().all()
    row = study.overall
    assert (row["workable"], row["can_start"]) == (good.mean(), starts.mean())
    assert row["windows"] == (spells // 12).sum()
    expected = np.quantile(waits, [0.5, 0.9], method="inverted_cdf").tolist()
    assert [row["wait_median"], row["wait_p90"]] == expected
    assert study.summary["workable"][1:].tolist() == good.groupby(good.index.month).mean().tolist()


def test_gaps_are_unknown_whether_or_not_the_simulation_bridges_them():
    records = records_of("2008-05-05", "2008-05-08 00:00").copy(deep=True)
    records["wave_height"][:], records["wind_speed"][:] = 1.0, 5.0
    records["wave_height"][10] = np.nan
    records["wind_speed"][30:45] = np.nan
    study = assess_operability(BY_WEATHER, weather=records, seeds=1)
    workable = first_run(study)["workable"]
    assert np.flatnonzero(workable.isna()).tolist() == [10, *range(29, 45)]
    assert (workable.dropna() == 1).all()
    assert study.overall["windows"] == 0 + 1 + 2
    assert study.tables()["hours"].iloc[10].drop(["heading", "seed", "time"]).isna().all()
    assert any("leave 17 h unknown" in warning for warning in study.warnings())


def test_an_hour_of_frequent_records_is_judged_by_its_worst():
    time = pd.date_range("2020-01-01", periods=6 * 13 + 1, freq="10min")
    wind = np.where(np.arange(len(time)) == 6 * 3 + 4, 12.0, 11.0)
    steady = {"wind_direction": 0.0, "wave_height": 1.5}
    records = pd.DataFrame({"wind_speed": wind, **steady}, time.rename("time")).to_xarray()
    hours = first_run(assess_operability(BY_WEATHER, weather=records, seeds=1))
    assert np.flatnonzero(hours["workable"] == 0).tolist() == [3]


def buoy(**columns):
    """Hourly records at ten to the hour, as NDBC's are."""
    time = pd.date_range("2016-01-13 06:50", periods=len(columns["wave_height"]), freq="h")
    table = pd.DataFrame({"wind_speed": 9.0, "wind_direction": 0.0} | columns, time.rename("time"))
    return table.to_xarray().assign_attrs(provenance=dict.fromkeys(table, "measured"))


def weather_by_hour(records, *limited):
    weather = Weather(records)
    return hourly_weather(weather, weather.start, weather.stop, limited).to_dataframe()


def test_an_hour_is_judged_by_the_sea_that_is_simulated_before_its_record():
    """The Hs of buoy 44014 as a gale fell: 2.86 m at 08:50, but over 3.3 m at 08:00."""
    hours = weather_by_hour(buoy(wave_height=[3.70, 3.41, 2.86, 2.39, 2.3]))
    assert hours["wave_height"]["2016-01-13 08:00"] == pytest.approx(3.34, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_each_weather_figure_is_the_largest_mean_of_its_hour(seed):
    """For uneven records, with a derived period and an assumed tidal stream."""
    random = np.random.default_rng(seed)
    records = buoy(wave_height=random.uniform(1, 3, 30), wind_speed=random.uniform(4, 12, 30))
    records["time"] = records["time"] + random.integers(0, 3000, 30).astype("timedelta64[s]")
    weather = Weather(records)
    hours = weather_by_hour(records)
    first = -(-weather.start // HOUR) * HOUR
    means = weather.means(first + np.arange(len(hours) * HOUR))
    for name in ("wave_height", "wind_speed", "wave_period", "current_speed"):
        largest = getattr(means, name).reshape(-1, HOUR).max(axis=1)
        np.testing.assert_allclose(hours[name], largest, rtol=0, atol=0.002)


@pytest.mark.parametrize("name", ["wave_height", "wind_speed"])
def test_an_hour_whose_sensor_dropped_to_zero_is_unknown(name):
    columns = {"wave_height": np.full(12, 2.8), "wind_speed": np.full(12, 12.0)}
    columns[name][4:6] = 0
    hours = weather_by_hour(buoy(**columns))
    assert hours.index[~hours["known"]].hour.tolist() == [10, 11]


@pytest.mark.parametrize("name", ["wave_period", "current_speed"])
def test_a_gap_in_period_or_current_is_unknown_only_to_a_job_that_limits_it(name):
    values = np.full(30, 3.0)
    values[[4, *range(12, 22)]] = np.nan
    records = buoy(wave_height=np.ones(30), **{name: values})
    assert weather_by_hour(records)["known"].all()
    assert np.flatnonzero(~weather_by_hour(records, name)["known"]).tolist() == [3, *range(11, 21)]


def test_limits_on_period_and_current_cost_their_hours():
    period, current = np.full(13, 8.0), np.full(13, 0.3)
    period[3], current[4:9] = 13, 0.9
    records = buoy(wave_height=np.ones(13), wave_period=period, current_speed=current)
    records["time"] = records["time"] + np.timedelta64(10, "m")
    job = Job(duration_hours=1, heading=0, limits={"wave_period": 12, "current_speed": 0.8})
    study = assess_operability(job, weather=records, seeds=1)
    assert np.flatnonzero(first_run(study)["workable"] == 0).tolist() == [2, 3, 4, 5, 6, 7, 8]
    assert study.overall["static_workable"] == study.overall["workable"]
    costs = study.costs[["limit", "hours", "hours_alone"]].to_numpy().tolist()
    assert costs == [["current_speed", 6, 5], ["wave_period", 2, 1]]
    assert "Current over 0.8 m/s costs the most: 6 h, of which 5 h" in study.conclusion()
    assert not any("no records of" in warning for warning in study.warnings())

    study = assess_operability(job, weather=records.drop_vars("current_speed"), seeds=1)
    assert sum("no records of current_speed" in warning for warning in study.warnings()) == 1


def test_a_point_out_of_the_vessels_reach_is_refused():
    job = Job(duration_hours=1, heading=0, limits={"drift": 5}, points=[TIP | {"x": 70}])
    with pytest.raises(InputError, match=r"'Tip' has x = 70, which is out of reach of .* 34 m"):
        assess_operability(job, days=1)


def test_figures_equal_those_from_an_ordinary_log_of_the_same_seed(tmp_path):
    """Across a seam between segments, and through a storm that drives the vessel off station."""
    job = Job(duration_hours=6, heading=320, limits={"drift": 5}, points=[TIP])
    when = {"start": "2009-12-11T05:00", "days": 7.5, "seed": 3}
    hours = first_run(assess_operability(job, seeds=1, **when))
    scenario = dpsim.Scenario(heading={"mode": "fixed", "heading": 320})
    log = dpsim.simulate(tmp_path / "log", scenario=scenario, **when)

    feedback = [f"thruster_{number}_feedback" for number in (1, 2, 3, 4)]
    names = ["drift", "north", "east", "heading", "roll", "pitch", "heave", "status", *feedback]
    names.append("heading_setpoint")
    time = pd.date_range(when["start"], periods=log.stop - log.start, freq="500ms")
    samples = pd.DataFrame(log.read(log.start, log.stop, names), time).astype(float)
    samples["heading_error"] = (samples["heading"] - 320 + 180) % 360 - 180
    samples["off_station"] = samples["status"] % 2
    expected = samples.abs().resample("h").max()
    thrust = samples[feedback].abs().resample("10min").mean().max(axis=1)
    expected["thrust_use"] = thrust.resample("h").max()
    furthest = samples.loc[samples["drift"].groupby(time.floor("h")).idxmax(), ["north", "east"]]

    assert 0 < expected["off_station"].mean() < 1
    np.testing.assert_allclose(hours[FIGURES], expected[FIGURES], rtol=0, atol=1e-4)
    np.testing.assert_array_equal(hours[["north", "east"]], furthest)
    motion = point_motion(
        {name: samples[name].to_numpy() for name in names}, job.points[0], log.vessel
    )
    for name, values in motion.items():
        largest = np.abs(values).reshape(-1, HOUR).max(axis=1)
        np.testing.assert_allclose(hours[f"point_1_{name}"], largest, rtol=0, atol=0.05)


def test_each_seed_is_the_study_of_that_seed_on_any_number_of_workers():
    job = Job(duration_hours=2, heading=90, limits={"drift": 3})
    both = assess_operability(job, days=0.25, seed=7, seeds=2, workers=2).hours
    second = assess_operability(job, days=0.25, seed=8, seeds=1, workers=1).hours
    xr.testing.assert_identical(both.sel(seed=[8]), second)
    assert not both["drift"].sel(seed=7).equals(both["drift"].sel(seed=8))


def test_a_cluster_gives_the_same_study():
    from distributed import LocalCluster

    job = Job(duration_hours=1, heading="weathervane", limits={"drift": 3})
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **local) as cluster:
        remote = assess_operability(job, days=0.125, seeds=2, scheduler=cluster.scheduler_address)
    xr.testing.assert_identical(remote.hours, assess_operability(job, days=0.125, seeds=2).hours)


def test_an_interrupted_study_resumes_to_the_same_result_and_no_other_takes_it_up():
    job = Job(duration_hours=1, heading=10, limits={"drift": 3})
    options = {"days": 0.125, "seeds": 4, "workers": 1}
    steps = []

    def count(done, _total):
        steps.append(done)

    def interrupt(done, _total):
        if done == 2:
            raise KeyboardInterrupt

    expected = assess_operability(job, **options).hours
    with pytest.raises(KeyboardInterrupt):
        assess_operability(job, **options, progress=interrupt)
    assess_operability(job.model_copy(update={"gain": "low"}), **options, progress=count)
    xr.testing.assert_identical(assess_operability(job, **options, progress=count).hours, expected)
    assess_operability(job, **options, progress=count)
    assert steps == [1, 2, 3, 4, 3, 4, 1, 2, 3, 4]


def test_an_interrupted_study_is_not_taken_up_for_another_point():
    def study(y, **options):
        job = Job(duration_hours=1, heading=10, limits={"drift": 3}, points=[TIP | {"y": y}])
        return assess_operability(job, days=0.125, seeds=2, workers=1, **options).hours

    def interrupt(_done, _total):
        raise KeyboardInterrupt

    expected = study(-12)
    with pytest.raises(KeyboardInterrupt):
        study(12, progress=interrupt)
    xr.testing.assert_identical(study(-12), expected)


def test_weather_abeam_that_the_intact_vessel_holds_stops_the_work_after_a_failure():
    abeam = {"wind_speed": 10, "wind_direction": 90, "wave_height": 1.5, "wave_period": 7}
    weather = Weather.steady(**abeam, current_speed=0.6, current_direction=270, days=0.25)
    answers = {}
    for condition in ("intact", "worst_failure"):
        heading = {"from": 0, "to": 90}
        limits = {"drift": 6, "thrust_use": 80}
        job = Job(
            duration_hours=2, heading=heading, heading_step=90, condition=condition, limits=limits
        )
        rows = assess_operability(job, weather=weather, seeds=1).summary.query("month == 'all'")
        assert rows["static_workable"].tolist() == rows["workable"].tolist()
        answers[condition] = rows["workable"].tolist()
    assert answers == {"intact": [1, 1, 1], "worst_failure": [0, 1, 1]}


def test_a_sector_that_keeps_the_bow_off_a_gale_stops_the_work():
    weather = Weather.steady(wind_speed=23, wind_direction=90, wave_height=2.5, days=0.125)
    for sector, workable in ((45, 135), 1), ((330, 10), 0):
        job = Job(duration_hours=1, heading="weathervane", sector=sector, limits={"drift": 10})
        row = assess_operability(job, weather=weather, seeds=1).overall
        assert (row["workable"], row["static_workable"]) == (workable, workable)


def test_a_failed_switchboard_takes_its_power_with_it():
    vessel = dpsim.load_vessel().model_copy(update={"switchboards": {"port": 900, "starboard": 5}})
    weather = Weather.steady(wind_speed=12, wind_direction=0, wave_height=1.5, days=0.125)
    workable = []
    for condition in ("intact", "worst_failure"):
        job = Job(duration_hours=1, heading=0, condition=condition, limits={"drift": 6})
        study = assess_operability(job, vessel=vessel, weather=weather, seeds=1)
        workable.append(study.overall["workable"])
    assert workable == [1, 0]


def test_a_forecast_near_a_limit_gives_a_chance_between_none_and_certain():
    weather = Weather.steady(wind_speed=10, wave_height=2, wind_direction=60, days=0.25)
    loose = Job(duration_hours=1, heading=0, limits={"drift": 50})
    usual = float(assess_operability(loose, weather=weather, seeds=5).hours["drift"].median())
    usual = round(usual, 2) + 0.005  # between two of the centimetres that drift is logged in
    job = Job(duration_hours=2, heading=0, limits={"drift": usual})
    study = assess_operability(job, weather=weather, seed=100)
    assert study.hours.sizes["seed"] == 30
    within = study.hours["drift"].to_numpy()[0] <= usual
    chance = study.forecast["chance"]
    assert chance[:-1].tolist() == (within[:, :-1] & within[:, 1:]).mean(axis=0).tolist()
    assert 0.05 < chance.mean() < 0.7
    assert study.conclusion().startswith("No start has a 95% chance")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"days": 0.25}, "takes 12 h, and the weather covers 6 h"),
        ({"days": 0.01}, "no whole hour"),
        ({"seeds": 0}, "from 1 to 1000"),
        ({"seeds": 1000}, "Take fewer days or seeds"),
    ],
)
def test_a_study_that_cannot_be_done_is_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        assess_operability(BY_WEATHER, **options)
