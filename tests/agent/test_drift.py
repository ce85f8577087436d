import numpy as np
import pytest
from scipy import stats

from agent.drift import CLASS_EDGES, EDGES, class_probabilities, drift_band, drift_class
from weather_data import InputError


def bands_of(distribution):
    return np.diff([0, *distribution.cdf(EDGES), 1])[None]


@pytest.mark.parametrize("circle", [2, 2.2, 3.7, 5, 6.5, 9, 10])
@pytest.mark.parametrize(
    "distribution", [stats.gumbel_r(2, 0.5), stats.lognorm(0.6, scale=6), stats.rayleigh(scale=3)]
)
def test_any_circle_gets_the_distributions_own_chances(distribution, circle):
    exact = np.diff([0, *distribution.cdf([circle, 2 * circle]), 1])
    stated = class_probabilities(bands_of(distribution), EDGES, circle)[0]
    np.testing.assert_allclose(stated, exact, atol=0.006)
    assert 1 - exact[0] == pytest.approx(stated[1:].sum(), rel=0.15, abs=1e-6)


def test_a_wider_circle_is_never_riskier_and_a_missing_row_stays_missing():
    bands = np.random.default_rng(0).dirichlet(np.full(len(EDGES) + 1, 0.2), 200)
    classes = np.array([class_probabilities(bands, EDGES, r) for r in np.linspace(2, 10, 33)])
    np.testing.assert_allclose(classes.sum(axis=2), 1, atol=1e-6)
    assert (np.diff(classes[:, :, 0], axis=0) > -1e-6).all()
    assert np.isnan(class_probabilities(np.full((1, 3), np.nan), CLASS_EDGES)).all()


def test_a_three_class_model_serves_only_its_own_circle():
    np.testing.assert_allclose(
        class_probabilities([[0.7, 0.2, 0.1]], CLASS_EDGES), [[0.7, 0.2, 0.1]]
    )
    for circle in 4, 6:
        with pytest.raises(InputError, match="must be 5 m"):
            class_probabilities([[0.7, 0.2, 0.1]], CLASS_EDGES, circle)


@pytest.mark.parametrize("circle", [1.9, 10.1, np.nan])
def test_a_circle_out_of_range_is_refused(circle):
    with pytest.raises(InputError, match="2 to 10 m"):
        class_probabilities(np.empty((0, len(EDGES) + 1)), EDGES, circle)


def test_classes_follow_the_circle_and_an_edge_begins_its_band():
    assert drift_class([2.9, 3, 6, 6.1, np.nan], circle=3).tolist() == [0, 1, 1, 2, -1]
    assert drift_band([0, 4.99, 5, 50], EDGES).tolist() == [0, 8, 9, 16]
