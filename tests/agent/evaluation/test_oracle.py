import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest

import agent
import dpsim
from agent.benchmark import references
from agent.dataset.splits import Period
from agent.evaluation import oracle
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


def brier(trial, shares):
    return np.square(shares - np.eye(3)[trial.label]).sum(axis=1).mean()


def test_the_oracle_beats_always_quiet_but_does_not_know_the_waves(storm):
    shares, _, error = oracle.chances(oracle.tallies(storm, 12))
    assert 0.1 < brier(storm, shares) - error.mean() < 2 * np.mean(storm.label > 0)
    assert np.mean((shares[:, 0] > 0) & (shares[:, 0] < 1)) > 0.3


def test_the_corrected_brier_score_does_not_depend_on_the_number_of_reruns(storm, monkeypatch):
    chances, random = np.array([0.5, 0.3, 0.2]), np.random.default_rng(0)

    def drawn(reruns, setup, stretch, circle):
        tally = np.zeros(stretch.rows, oracle._TALLY)
        tally["counts"] = random.multinomial(reruns, chances, stretch.rows)
        return tally

    monkeypatch.setattr(oracle, "rerun", drawn)
    true = brier(storm, chances)
    shares, _, error = oracle.chances(oracle.tallies(storm, 3))
    assert brier(storm, shares) - error.mean() == pytest.approx(true, abs=0.07)
    assert brier(storm, shares) > true + 0.13


def test_an_interrupted_oracle_goes_on_where_it_stopped(storm, monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        oracle.tallies(storm, 2, progress=interrupt)
    reports = []
    first = oracle.tallies(storm, 2, progress=lambda done, total: reports.append(done / total))
    assert 0 < reports[0] < reports[-1] == 1
    monkeypatch.setattr(oracle, "rerun", None)
    assert (oracle.tallies(storm, 2) == first).all()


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
    risk = 1 - oracle.chances(oracle.tallies(trial, 8)).shares[:, 0]
    assert (trial.label > 0).all()
    assert risk[trial.ticks < onset].max() < 0.3
    assert risk[trial.ticks >= onset].min() == 1


def test_a_log_that_this_simulator_does_not_repeat_is_refused(storm, small_log, monkeypatch):
    other = dataclasses.replace(small_log.setup, noise_seed=5)
    monkeypatch.setattr(type(small_log), "setup", other)
    with pytest.raises(InputError, match="another version of the simulator"):
        oracle.tallies(storm, 2)


def test_every_kind_of_event_that_a_log_can_hold_has_a_bit_of_its_own():
    samples = {"faults": np.float32([0, 1]), "more_faults": np.float32([2**14, 2**14])}
    assert oracle._fault_bits(samples).tolist() == [2**29, 2**29 + 1]


def test_shipped_tallies_serve_a_build_whose_rows_differ(storm, monkeypatch, tmp_path):
    monkeypatch.setattr(references, "REFERENCES", tmp_path)
    assert oracle.shipped_tallies(storm) is None
    (tmp_path / "storm-v1.json").touch()
    monkeypatch.setattr(storm.dataset, "benchmark", "storm-v1")
    tally = oracle.tallies(storm, 3)
    frozen = SimpleNamespace(rows=storm.rows.drop([50, 51]))
    oracle.ship_tallies("storm-v1", frozen, np.delete(tally, [50, 51]))

    tally[[50, 51]] = tally[[49, 52]]
    shipped = oracle.shipped_tallies(storm)
    assert (shipped["counts"] == tally["counts"]).all()
    for field in "mean", "deviation":
        assert shipped[field] == pytest.approx(tally[field], abs=0.0051)
    assert oracle.shipped_tallies(Trial(storm.dataset, "test", resamples=0, circle=4)) is None
