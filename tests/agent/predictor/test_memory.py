from pathlib import Path

import numpy as np
import pytest

from agent.drift import class_probabilities, drift_class
from agent.predictor import memory
from agent.predictor.memory import Memory, remember
from agent.predictor.model import load_model
from icm import ICM


@pytest.fixture(scope="module")
def stretch(small_dataset):
    frame = small_dataset.minutes(
        0, columns=[*small_dataset.features, "tick", "guards", "max_drift"]
    )
    columns = {name: frame[name].to_numpy() for name in frame}
    return columns | {"usable": np.ones(len(frame), bool), "log": 0}


def test_cases_are_chosen_by_their_forecast_and_never_by_their_outcome(
    bundled, stretch, monkeypatch
):
    every = remember(bundled.model.predictor, [stretch], 0)
    monkeypatch.setattr(memory, "SIZE", 300)
    other_outcomes = stretch | {"max_drift": stretch["max_drift"] * 0 + 1}
    kept, blind = (remember(bundled.model.predictor, [s], 0) for s in (stretch, other_outcomes))
    assert len(kept) == 300 < len(every) and (kept.tick == blind.tick).all()
    assert kept.max_drift.mean() > every.max_drift.mean()  # The calm ones are thinned.
    assert np.diff(every.tick).min() == 15 * 120


def test_a_memory_is_stored_whole(bundled, stretch, tmp_path):
    made = remember(bundled.model.predictor, [stretch], 0)
    made.save(*(paths := [tmp_path / "a.npz", tmp_path / "b.npz"]))
    np.testing.assert_equal(vars(Memory.load(*paths)), vars(made))


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_memory_keeps_each_cases_forecast_and_class(version):
    folder = Path(__file__).parents[1] / f"stored_model_v{version}"
    model, stored = load_model(folder), ICM.load(folder / "memory.npz").memory_
    with np.load(folder / "cases.npz") as book:
        ticks = book["tick"][np.searchsorted(book["id"], stored.ids)]
    kept = np.isin(ticks, model.memory.tick)
    assert kept[stored.predicted == stored.truth].all()
    assert (drift_class(model.memory.max_drift) == stored.truth[kept]).all()
    chances = class_probabilities(model.memory.bands, model.header.edges)
    np.testing.assert_allclose(chances, stored.scores[kept], atol=1e-6)


def test_a_stored_memory_that_favoured_errors_becomes_a_fair_sample(tmp_path):
    random = np.random.default_rng(0)
    risk = random.uniform(0.02, 0.2, 12_000)
    scores = np.column_stack([1 - risk, risk, 0 * risk])
    truth = (random.random(len(risk)) < risk).astype(int)
    old = ICM(memory_size=3000, classes=[0, 1, 2]).fit(risk[:, None], 0 * truth, truth, scores)
    old.save(tmp_path / "memory.npz")
    ids = np.sort(old.memory_.ids)
    shown = {"log": 0 * ids, "tick": ids, "weather": ids[:, None], "drift_next": ids[:, None] * 0.0}
    np.savez(tmp_path / "cases.npz", id=ids, **shown)
    fair = Memory.migrated(tmp_path / "memory.npz", tmp_path / "cases.npz", ["risk"])
    assert old.memory_.truth.mean() > 1.5 * old.memory_.scores[:, 1].mean()
    assert (fair.max_drift >= 5).mean() == pytest.approx(fair.bands[:, 1].mean(), rel=0.12)
