import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from icm import CountingICM


def cases(count, seed, shift=0.0):
    """The classifier states expit(2 x0 - 2). The true log-odds are `shift(X)` higher."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, 3))
    stated = expit(2 * X[:, 0] - 2)
    true = expit(logit(stated) + (shift(X) if callable(shift) else shift))
    return X, np.column_stack([1 - stated, stated]), (random.random(count) < true).astype(int)


@pytest.fixture(scope="module")
def measure():
    return CountingICM().fit(*cases(20_000, 0))


def test_counting_the_cases_gives_about_the_chance(measure):
    X, scores, _ = cases(2000, 1)
    count = measure.count(X, scores)
    full = count.cases == 100
    assert full.mean() > 0.99
    counted, chance = count.events[full] / 100, count.chance[full]
    assert abs(np.mean(counted - chance)) < 0.003
    assert (
        np.mean(np.abs(counted - chance) <= 2 * np.sqrt(chance * (1 - chance) / 100) + 0.005) > 0.97
    )
    np.testing.assert_allclose(
        count.chance, (count.events + 150 * scores[:, 1]) / (count.cases + 150)
    )


def test_the_similar_rows_are_the_cases_that_were_counted(measure):
    past, past_scores, truth = cases(20_000, 0)
    X, scores, _ = cases(50, 1)
    count = measure.count(X, scores)
    for rows, events, own in zip(count.similar, count.events, scores[:, 1], strict=True):
        rows = rows[rows >= 0]
        assert truth[rows].sum() == events and len(set(rows)) == len(rows)
        apart = np.clip(logit(past_scores[rows, 1]), -7, 7) - np.clip(logit(own), -7, 7)
        assert np.abs(apart).max() <= 0.5001
    assert np.abs(past[count.similar[:, 0], 1:] - X[:, 1:]).mean() < 0.2


def test_the_cases_find_a_region_where_the_classifier_is_wrong():
    measure = CountingICM().fit(*cases(20_000, 0, lambda X: 2.0 * (X[:, 1] > 0.5)))
    X, scores, _ = cases(2000, 1)
    raised = measure.count(X, scores).chance - scores[:, 1]
    assert raised[X[:, 1] > 1].mean() > 0.05 > 10 * abs(raised[X[:, 1] < -0.5].mean())


def test_recent_cases_mend_a_classifier_that_has_drifted(measure):
    X, scores, truth = cases(4000, 1, shift=1.5)
    frozen, learnt = (measure.count(X, scores, recent=r) for r in (None, cases(400, 2, shift=1.5)))
    assert abs(learnt.chance.mean() - truth.mean()) < 0.25 * abs(
        frozen.chance.mean() - truth.mean()
    )
    assert learnt.correction.understated.mean() > 0.5 and (learnt.similar >= 20_000).any()


def test_a_query_gets_the_same_numbers_alone_and_in_a_batch(measure):
    X, scores, truth = stream = cases(1500, 3, shift=1)
    stop = np.arange(1500)
    first = np.maximum(stop - 300, 0)
    batch = measure.count(X, scores, recent=stream, window=(first, stop))
    for row in np.random.default_rng(0).integers(0, 1500, 20):
        past = slice(first[row], row)
        alone = measure.count(X[[row]], scores[[row]], recent=(X[past], scores[past], truth[past]))
        np.testing.assert_array_equal(alone.chances[0], batch.chances[row])


def test_a_missing_feature_is_ignored_and_an_outlying_one_is_named(measure):
    X = np.array([[0, np.nan, 0], [0, np.nan, 9], [0, 0, 0]])
    count = measure.count(X, np.tile([0.9, 0.1], (3, 1)))
    assert count.outlying.tolist() == [-1, 2, -1] and count.unfamiliar.tolist() == [0, 1, 0]
    ignored, _, matched = cases(20_000, 0)[0][count.similar, 1].std(axis=1)
    assert ignored > 0.8 > 0.5 > matched


def test_without_a_like_case_the_scores_stand_and_frames_are_matched_by_name():
    X = pd.DataFrame({"a": [0.0, 1.0], "b": [5.0, 6.0]})
    measure = CountingICM(event=(1, 2)).fit(X, [[0.98, 0.01, 0.01]] * 2, [0, 0])
    count = measure.count(X[["b", "a"]], [[0.5, 0.3, 0.2]] * 2)
    assert not count.cases.any() and not count.unfamiliar.any() and (count.similar == -1).all()
    np.testing.assert_allclose(count.chances, [[0.5, 0.3, 0.2]] * 2)


@pytest.mark.parametrize(
    ("parameters", "truth", "message"),
    [
        ({"event": (2,)}, [0], "event"),
        ({"event": (0, 1)}, [0], "event"),
        ({"n_neighbors": 0}, [0], "n_neighbors"),
        ({"prior_cases": 0}, [0], "prior_cases"),
        ({}, ["yes"], "column of scores"),
    ],
)
def test_bad_input_is_refused(parameters, truth, message):
    with pytest.raises(ValueError, match=message):
        CountingICM(**parameters).fit([[1.0]], [[0.5, 0.5]], truth)
