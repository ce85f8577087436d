import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from icm import ParkBaseline, PublishedICM


def test_two_cases_worked_by_hand():
    measure = PublishedICM(sigma=1).remember([[0], [3]], ["a", "a"], ["a", "b"])
    near, far = math.exp(-1 / 2), math.exp(-4 / 2)
    certainty = measure.certainty([[1]] * 3, ["a", "b", "never seen"])
    assert certainty == pytest.approx([near / (near + far), far / (near + far), 0], abs=1e-6)


@pytest.mark.parametrize("sigma", [1e-3, 0.2, 1, 50])
@pytest.mark.parametrize(("offset", "metric"), [(0, None), (1e6, None), (0, "cityblock")])
def test_follows_the_equation_near_and_far(outputs, sigma, offset, metric):
    past, new = outputs(200), outputs(100, seed=1)
    X = new.X * np.geomspace(1, 1000, 100)[:, None]
    weights = softmax(-(cdist(X, past.X, metric or "euclidean") ** 2) / (2 * sigma**2), axis=1)
    expected = (weights * (past.truth == new.predicted[:, None])).sum(axis=1)
    measure = PublishedICM(sigma=sigma, metric=metric).remember(past.X + offset, *past[1:3])
    np.testing.assert_allclose(measure.certainty(X + offset, new.predicted), expected, atol=1e-4)


def kept(X, truth, **parameters):
    return PublishedICM(memory_size=10_000, **parameters).fit(X, truth, truth).ids_


def test_each_of_the_three_terms_adds_a_third_to_the_chance():
    same, one_class, never = np.zeros((1500, 1)), np.zeros(1500), 1e9
    assert len(kept(same, one_class, mu_time=never)) == 1
    assert len(kept(same, one_class, mu_time=-never)) == pytest.approx(500, abs=60)
    apart = 100 * np.arange(1500)[:, None]
    assert len(kept(apart, one_class, mu_time=never)) == pytest.approx(500, abs=60)
    rare = np.arange(1500) % 10 == 9
    assert rare[kept(apart, rare, mu_time=never)].mean() > 0.125


def test_the_time_term_spaces_the_entries():
    gaps = np.diff(kept(np.zeros((2000, 1)), np.zeros(2000), mu_time=20))
    assert gaps.min() > 15
    assert gaps.mean() == pytest.approx(22.5, abs=1)


def test_a_full_memory_replaces_within_the_class(outputs):
    past = outputs(900)
    measure = PublishedICM(memory_size=50).fit(*past.rows(slice(300)))
    before = np.bincount(past.truth[measure.ids_])
    measure.partial_fit(*past.rows(slice(300, None)))
    np.testing.assert_array_equal(np.bincount(past.truth[measure.ids_]), before)
    np.testing.assert_array_equal(measure.X_, past.X[measure.ids_])
    np.testing.assert_array_equal(clone(measure).fit(*past).ids_, measure.ids_)
    assert np.median(measure.ids_) > 600


def test_an_empty_memory_is_an_error():
    with pytest.raises(ValueError, match="memory is empty"):
        PublishedICM().fit(np.zeros((0, 1)), [], []).certainty([[0]], [0])


def test_the_baseline_matches_scikit_learn(outputs):
    past = outputs(1000)
    gap = np.diff(np.sort(past.scores)[:, -2:])
    expected = (
        LogisticRegression(alpha=1e-9, tol=1e-8).fit(gap, past.right).predict_proba(gap)[:, 1]
    )
    np.testing.assert_allclose(
        ParkBaseline().fit(*past).certainty(*past.query), expected, atol=2e-3
    )


def test_the_baseline_copes_with_a_model_that_was_never_wrong(outputs):
    past = outputs(20)
    baseline = ParkBaseline().fit(past.X, past.predicted, past.predicted, past.scores)
    assert (baseline.certainty(*past.query) > 0.95).all()
