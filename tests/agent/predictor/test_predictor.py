from functools import partial

import numpy as np
import pytest
from scipy.special import expit

from agent.drift import CLASS_EDGES
from agent.features.groups import Group
from agent.predictor import fitting
from agent.predictor.network import PRESETS
from agent.predictor.predictor import Predictor, randomly_masked

INPUTS, OPTIONAL = ["drift_mean_30", "wave_height", "roll_30"], [Group.WAVES]


def examples(count, seed):
    """Drift passes 5 m with the chance expit(x + 3 y), x and y being the first two features."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(count, 3)).astype(np.float32)
    beyond = random.random(count) < expit(features[:, 0] + 3 * features[:, 1])
    return fitting.Examples(features, np.where(beyond, 7, 4).astype(np.float32))


@pytest.fixture(scope="module")
def predictor():
    preset = PRESETS["default"]._replace(edges=CLASS_EDGES, epochs=12)
    withhold = partial(randomly_masked, inputs=INPUTS, optional=OPTIONAL)
    network, _ = fitting.fit_network(
        examples(40_000, 0), examples(4000, 1), preset, withhold=withhold
    )
    return Predictor(network, INPUTS, CLASS_EDGES, OPTIONAL)


def risk(predictor, values, lacking=0):
    minutes = {name: np.array([value]) for name, value in zip(INPUTS, values, strict=True)}
    return 1 - predictor.bands(minutes | {"lacking": np.array([lacking], np.uint8)})[0, 0]


def test_a_group_that_the_source_lacks_is_unknown_and_not_average(predictor):
    unknown = expit(2 + 3 * np.random.default_rng(0).normal(size=100_000)).mean()  # 0.72
    assert risk(predictor, [2, np.nan, 0], Group.WAVES) == pytest.approx(unknown, abs=0.06)
    assert risk(predictor, [2, 0, 0]) == pytest.approx(expit(2), abs=0.06)  # 0.88


def test_there_is_no_forecast_without_a_reading_that_is_needed(predictor):
    assert np.isnan(risk(predictor, [0, np.nan, 0]))  # The source has it, but not now.
    assert np.isnan(risk(predictor, [np.nan, np.nan, 0], Group.WAVES))
    assert np.isnan(risk(predictor, [0, 0, np.nan], Group.MOTION))  # It was never withheld.
