import numpy as np
import pytest

import dpsim
from agent import features
from agent.fleet.runs import Fleet, FleetRun, cache_in, kept_in, simulated_minutes
from agent.fleet.seas import widened
from agent.fleet.vessels import LENGTHS, misdescribed
from agent.predictor.familiarity import unlike
from dpsim.capability.sizing import Particulars, estimate_vessel
from weather_data import Weather
from weather_data.clock import DAY, HOUR, MINUTE
from weather_data.variables import make_records


@pytest.fixture(scope="module")
def site():
    return Weather.bundled()


@pytest.fixture(scope="module")
def fleet(site):
    return Fleet(7, site, (site.start, site.start + 100 * DAY), hours=3)


def test_vessels_are_valid_varied_and_depend_only_on_seed_and_number(fleet, site):
    vessels = [fleet.vessel(number) for number in range(30)]
    for each in vessels:
        assert dpsim.Vessel.model_validate(each.model_dump()) == each
        assert LENGTHS[0] <= each.hull.length <= LENGTHS[1]
    assert len({tuple(t.kind for t in each.thrusters) for each in vessels}) > 8
    assert {each.bandwidth is None for each in vessels} == {True, False}
    assert Fleet(7, site, site.spans[0]).vessel(29) == vessels[29]
    assert unlike(Fleet(8, site, site.spans[0]).vessel(29), vessels)


def test_a_run_is_the_same_however_many_are_asked_for(fleet):
    (one,), (again, other) = fleet.runs(3, 1), fleet.runs(3, 2)
    first, second = (simulated_minutes(run) for run in (one, again))
    np.testing.assert_equal(first, second)
    assert other.setup.weather.digest != one.setup.weather.digest


def test_no_record_outside_the_allowed_time_bears_on_the_weather(site):
    allowed, times = (site.start + 20 * DAY, site.start + 27 * DAY), site.records["time"].values
    hours = np.arange(len(times))
    outside = (hours < 20 * 24 - 1) | (hours > 27 * 24 + 1)
    values = {name: site.records[name].values for name in site.records}
    values["wind_speed"] = np.where(outside, 30, values["wind_speed"])
    spoilt, vessel = Weather(make_records(times, values, **site.records.attrs)), dpsim.load_vessel()
    for seed in range(12):
        made = [
            widened(np.random.default_rng(seed), each, allowed, 36 * HOUR, vessel).digest
            for each in (site, spoilt)
        ]
        assert made[0] == made[1]


def test_the_weather_is_possible_wider_than_the_sites_and_fits_the_vessel(site):
    def weather_for(power):
        vessel = estimate_vessel(Particulars(azimuth_power=power, bow_power=power)).vessel
        made = [
            widened(np.random.default_rng(seed), site, site.spans[0], DAY, vessel).records
            for seed in range(25)
        ]
        return {name: np.concatenate([each[name] for each in made]) for name in made[0]}

    weak, strong = weather_for(100), weather_for(800)
    assert np.median(strong["wave_height"]) > 1.2 * np.median(weak["wave_height"])
    steepness = 2 * np.pi * strong["wave_height"] / (9.81 * strong["wave_period"] ** 2)
    assert steepness.max() < 1 / 15  # DNV-RP-C205's limit for short seas
    long_seas = [np.mean(each["wave_period"] > 12) for each in (strong, site.records)]
    assert long_seas[0] > 0.1 > long_seas[1]


def test_minutes_equal_those_of_a_dataset(small_log, small_dataset):
    start = small_log.start + 2 * DAY
    setup = dpsim.simulation.prepare(start=start)
    minutes = simulated_minutes(FleetRun(setup, start + 6 * HOUR, setup.vessel))
    rows = small_dataset.minutes(0, start + HOUR, start + 6 * HOUR).iloc[:-15]
    assert minutes["tick"].tolist() == rows["tick"].tolist()
    for name in "max_drift", "load_share", "drift_mean_30":
        np.testing.assert_allclose(minutes[name], rows[name], rtol=0.03, atol=0.01)


def test_a_wrong_description_changes_the_loads_and_not_what_happens(fleet):
    run = fleet.runs(0, 1)[0]
    true = run.setup.vessel
    right, wrong = (
        simulated_minutes(run._replace(described=each))
        for each in (true, misdescribed(np.random.default_rng(0), true))
    )
    np.testing.assert_equal(right["max_drift"], wrong["max_drift"])
    assert np.abs(wrong["load_share"] / right["load_share"] - 1).mean() > 0.03
    assert set(features.NAMES) < set(right)


def test_kept_work_is_reused_unless_it_is_damaged(tmp_path):
    def kept(value):
        return kept_in(tmp_path, "run", lambda: {"tick": np.array([value])})["tick"].item()

    assert (kept(1), kept(2)) == (1, 1)
    (cache_in(tmp_path) / "run.npz").write_bytes(b"PK")
    assert (kept(3), kept(4)) == (3, 3)


def test_the_quarter_of_an_hour_before_a_planted_fault_is_not_learned_from():
    scenario = dpsim.Scenario(events=[dpsim.scenario.ThrusterWear(after=100.5)])
    setup = dpsim.simulation.prepare(weather=Weather.steady(wind_speed=5), scenario=scenario)
    minutes = simulated_minutes(FleetRun(setup, setup.start + 3 * HOUR, setup.vessel))
    left_out = (minutes["tick"][~minutes["usable"]] - setup.start) // MINUTE
    assert left_out.tolist() == list(range(86, 101))
