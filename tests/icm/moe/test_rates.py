import json

import numpy as np
import pycm
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from icm import BlockBootstrap, effectiveness, predictive_values, wilson

# Counts from Sentient Digital's article on interpreting machine-learning results.
TRUTH = np.repeat([1, 0, 0, 1], [36, 27, 20, 17])
PREDICTED = np.repeat([1, 0, 1, 0], [36, 27, 20, 17])


def test_the_worked_example():
    result = effectiveness(TRUTH, PREDICTED)
    expected = {
        "tpr[1]": (0.679, 0.545, 0.789),
        "tnr[1]": (0.574, 0.433, 0.705),
        "fpr[1]": (0.426, 0.295, 0.567),
        "fnr[1]": (0.321, 0.211, 0.455),
        "ppv[1]": (0.643, 0.512, 0.755),
        "npv[1]": (0.614, 0.466, 0.743),
        "accuracy": (0.630, 0.532, 0.718),
    }
    for name, values in expected.items():
        assert result.measures()[name] == pytest.approx(values, abs=5e-4)
    assert result.per_class[1]["prevalence"].value == 0.53
    assert result.at_prevalence(1, 0.1)["ppv"].value == pytest.approx(0.151, abs=5e-4)
    assert result.at_prevalence(1, 0.01)["ppv"].value == pytest.approx(0.016, abs=5e-4)
    assert result.at_prevalence(1, 0.53)["npv"].value == pytest.approx(27 / 44)


@pytest.mark.filterwarnings("ignore:y_pred contains")
@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_pycm_and_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, predicted = random.choice(list("abcde")[: 2 + seed % 4], (2, 8 + seed**2 // 4))
    result, peer = effectiveness(truth, predicted), pycm.ConfusionMatrix(truth, predicted)
    np.testing.assert_array_equal(result.matrix, metrics.confusion_matrix(truth, predicted))
    assert result.overall["accuracy"].value == pytest.approx(peer.Overall_ACC)
    balanced = metrics.balanced_accuracy_score(truth, predicted)
    assert result.overall["balanced_accuracy"].value == pytest.approx(balanced)
    for label, rates in result.per_class.items():
        for name, estimate in rates.items():
            theirs = getattr(peer, name.upper()[:3])[label]
            assert estimate.value == (None if theirs == "None" else pytest.approx(theirs))


@pytest.mark.parametrize(("hits", "cases"), [(0, 5), (5, 5), (3, 1000), (1, 1)])
def test_wilson_matches_scipy(hits, cases):
    expected = binomtest(hits, cases).proportion_ci(0.9, "wilson")
    assert wilson(hits, cases, 0.9)[1:] == pytest.approx(tuple(expected))


@pytest.mark.parametrize("blocks", [None, [1, 2]])
def test_undefined_stays_undefined(blocks):
    result = effectiveness(["a", "a"], ["a", "a"], classes=["a", "b"], blocks=blocks)
    undefined = {name for name, estimate in result.measures().items() if estimate.value is None}
    assert undefined == {"tnr[a]", "fpr[a]", "npv[a]", "tpr[b]", "fnr[b]", "ppv[b]"}
    assert "NaN" not in json.dumps(result.to_dict([0, 0.5]))
    assert predictive_values(0, 1, 0.3) == (None, 0.7)
    assert effectiveness([], []).overall["accuracy"].value is None


def coverage(draw, name, true_value):
    estimates = [draw(np.random.default_rng(seed)).overall[name] for seed in range(100)]
    return np.mean([low <= true_value <= high for _, low, high in estimates])


def test_block_intervals_cover_where_errors_come_in_runs():
    def runs(blocks):
        return lambda r: effectiveness(
            [True] * 1000, np.repeat(r.random(50) < 0.7, 20), blocks=blocks
        )

    assert coverage(runs(None), "accuracy", 0.7) < 0.6
    assert (
        coverage(runs(BlockBootstrap(np.arange(1000) // 20, resamples=200)), "accuracy", 0.7) > 0.88
    )


def test_the_balanced_accuracy_interval_covers():
    def draw(random):
        truth = np.arange(200) < 20
        return effectiveness(truth, random.random(200) < np.where(truth, 0.6, 0.1))

    assert 0.9 <= coverage(draw, "balanced_accuracy", 0.75) < 1


def test_bootstrap_differences_are_paired_and_no_event_is_not_certainty():
    values = np.random.default_rng(0).normal(size=2000)
    bootstrap = BlockBootstrap(np.arange(2000) // 10)
    _, low, high = bootstrap.mean(values)
    assert high - low == pytest.approx(2 * 1.96 / 2000**0.5, rel=0.2)
    assert bootstrap.estimate(np.subtract, values + 1, values) == pytest.approx((2000,) * 3)
    assert bootstrap.proportion(values > 9) == wilson(0, 2000)
    assert bootstrap.proportion(values > 0, among=values > 9).value is None
    assert BlockBootstrap([1, 1]).mean([1, 3]) == (2, None, None)
