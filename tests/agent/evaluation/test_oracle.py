import dataclasses

import numpy as np
import pytest

import agent
import dpsim
from agent.dataset.splits import Period
from agent.evaluation import measures, oracle
from agent.evaluation.trial import Trial
from dpsim.simulation import prepare
from weather_data import InputError
from weather_data.clock import HOUR, MINUTE, to_tick

CALM = "2008-07-24"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("weather_data.cache.cache_folder", lambda: tmp_path / "cache")


@pytest.fixture(scope="module")
def storm(small_log, small_dataset, tmp_path_factory):
    """The six hours in which the labels are least sure."""
    beyond = small_dataset.rows().set_index("tick")["label"] != "<5m"
    stop = int(beyond.rolling(360).var().idxmax())
    splits = [Period(stop - 7 * HOUR, stop, "test")]
    out = tmp_path_factory.mktemp("storm") / "dataset"
    return Trial(agent.build_dataset(small_log, out, splits=splits), "test", resamples=0)


def test_the_oracle_beats_always_quiet_but_does_not_know_the_waves(storm):
    forecast = oracle.oracle(storm, 0.05, 12)
    assert 0.1 < measures.brier(storm, forecast)[0] < 2 * np.mean(storm.label > 0)
    assert np.mean((forecast.risk > 0) & (forecast.risk < 1)) > 0.3


def test_the_corrected_brier_score_does_not_depend_on_the_number_of_reruns(storm, monkeypatch):
    chances, random = np.array([0.5, 0.3, 0.2]), np.random.default_rng(0)

    def drawn(reruns, setup, stretch, circle):
        tally = np.zeros(stretch.rows, oracle._TALLY)
        tally["counts"] = random.multinomial(reruns, chances, stretch.rows)
        return tally

    monkeypatch.setattr(oracle, "rerun", drawn)
    true = measures.brier(storm, storm.forecast("true", np.tile(chances, (len(storm.rows), 1)), 1))
    few = oracle.oracle(storm, 0.05, 3)
    uncorrected = dataclasses.replace(few, sampling_error=0.0)
    assert measures.brier(storm, few) == pytest.approx(true, abs=0.07)
    assert measures.brier(storm, uncorrected) > true + 0.13


def test_an_interrupted_oracle_goes_on_where_it_stopped(storm, monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        oracle.oracle(storm, 0.05, 2, progress=interrupt)
    reports = []
    first = oracle.oracle(storm, 0.05, 2, progress=lambda done, total: reports.append(done / total))
    assert 0 < reports[0] < reports[-1] == 1
    monkeypatch.setattr(oracle, "rerun", None)
    assert (oracle.oracle(storm, 0.05, 2).probabilities == first.probabilities).all()


def test_calm_hours_take_two_reruns():
    tally = oracle.rerun(64, prepare(start=CALM), oracle.Stretch(to_tick(CALM), 30, 0))
    assert (tally["counts"] == [2, 0, 0]).all()


def test_the_oracle_knows_a_present_fault_but_not_a_future_one(tmp_path):
    runaway = {"kind": "gps_drift", "rate": 1, "per_day": 1, "duration": 14}
    log = dpsim.simulate(
        tmp_path / "log", scenario=dpsim.Scenario(events=[runaway]), start=CALM, days=4
    )
    onset = next(event.start for event in log.events if event.start > log.start + 2 * HOUR)
    splits = [Period(onset - HOUR - 6 * MINUTE, onset + 19 * MINUTE, "test")]
    trial = Trial(agent.build_dataset(log, tmp_path / "d", splits=splits), "test", resamples=0)
    risk = oracle.oracle(trial, 0.05, 8).risk
    assert (trial.label > 0).all()
    assert risk[trial.ticks < onset].max() < 0.3
    assert risk[trial.ticks >= onset].min() == 1


def test_a_log_that_this_simulator_does_not_repeat_is_refused(storm, small_log, monkeypatch):
    other = dataclasses.replace(small_log.setup, noise_seed=5)
    monkeypatch.setattr(type(small_log), "setup", other)
    with pytest.raises(InputError, match="another version of the simulator"):
        oracle.oracle(storm, 0.05, 2)
