import numpy as np
import pytest

import agent
from agent import bundling
from agent.fleet.runs import Fleet
from agent.predictor.model import save_model
from agent.predictor.network import FLEET_PRESET
from weather_data import InputError, Weather


def test_a_small_fleet_gives_a_model_whose_cases_it_was_not_fitted_on(tmp_path, monkeypatch):
    preset = FLEET_PRESET._replace(hidden=(8,), epochs=2)
    model = bundling.fleet_model(tmp_path, 5, preset=preset)
    save_model(model, tmp_path / "model")
    advisor, weather = agent.Advisor.load(tmp_path / "model"), Weather.bundled()
    (allowed,) = advisor.trained_on_weather(weather.digest)
    assert allowed[1] - weather.start <= 0.8 * (weather.stop - weather.start)
    held_out = Fleet(bundling.SEED, weather, allowed).runs(0, bundling.RUNS)
    assert advisor.knows(held_out[0].setup.vessel) and len(model.memory) > 50
    assert all(any(r.setup.start < tick < r.stop for r in held_out) for tick in model.memory.tick)

    monkeypatch.setattr(bundling, "simulated_minutes", None)  # A second run simulates nothing.
    again = bundling.fleet_model(tmp_path, 5, preset=preset)
    np.testing.assert_equal(again.network.arrays(), model.network.arrays())


def test_a_fleet_too_small_to_hold_a_vessel_out_is_refused(tmp_path):
    with pytest.raises(InputError, match="5 vessels or more"):
        bundling.fleet_model(tmp_path, 4)
