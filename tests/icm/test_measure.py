import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.validation import check_is_fitted

from icm import ICM, CertainModel

NAMES = np.array(["low", "mid", "high"])  # not in sorted order


def test_finds_the_errors_that_the_top_score_misses(fitted, past, new):
    top = roc_auc_score(new.right, new.scores.max(axis=1))
    assert roc_auc_score(new.right, fitted.certainty(*new.query)) > top + 0.15
    without_scores = ICM().fit(*past[:3]).certainty(new.X, new.predicted)
    assert roc_auc_score(new.right, without_scores) > top + 0.1


@pytest.mark.parametrize("memory_size", [200, 3000])
def test_stays_close_to_a_model_whose_scores_are_the_true_chances(outputs, memory_size):
    measure, new = ICM(memory_size=memory_size).fit(*outputs(3000)), outputs(2000, seed=1)
    vote = measure.vote(*new.query)
    assert len(measure.memory_) == memory_size
    assert vote.certainty.mean() == pytest.approx(new.scores.max(axis=1).mean(), abs=0.03)
    assert np.abs(vote.chances - new.scores).mean() < 0.04
    np.testing.assert_allclose(vote.chances.sum(axis=1), 1)


def test_explanations_add_up_to_the_vote(fitted, past, new):
    query = new.rows(slice(30)).query
    vote = fitted.vote(*query)
    for i, why in enumerate(fitted.explain(*query, n_differences=5)):
        agreed = sum(case.weight for case in why.cases if case.truth == why.predicted)
        assert why.certainty == vote.certainty[i]
        assert agreed + why.prior_share * why.prior == pytest.approx(why.certainty, abs=1e-12)
        assert sum(case.weight for case in why.cases) + why.prior_share == pytest.approx(1)
        assert why.chance_of([1, 2]) == pytest.approx(vote.chance_of([1, 2])[i])
        case = why.cases[0]
        assert case.weight == max(other.weight for other in why.cases)
        assert (case.truth, case.predicted) == (past.truth[case.id], past.predicted[case.id])
        assert sum(difference.share for difference in case.differences) == pytest.approx(1)
        column = int(case.differences[0].feature[1:])
        assert case.differences[0][1:3] == (new.X[i, column], past.X[case.id, column])
        assert f"{why.certainty:.1%} sure of {why.predicted}" in str(why)


def test_cases_carry_at_least_the_share_asked_for(outputs):
    shares = [
        ICM(min_case_share=floor).fit(*outputs(800)).vote(*outputs(200, 1).query).case_share.min()
        for floor in (0, 0.6)
    ]
    assert shares[0] < 0.3
    assert shares[1] == pytest.approx(0.6)


def test_tuning_with_groups_is_not_fooled_by_repeats(outputs):
    repeated, new = outputs(300).rows(np.repeat(np.arange(300), 5)), outputs(500, seed=1)
    errors = []
    for groups in None, np.repeat(np.arange(300), 5):
        certainty = ICM().fit(*repeated, groups=groups).certainty(*new.query)
        errors.append(np.mean((certainty - new.scores.max(axis=1)) ** 2))
    assert errors[1] < errors[0] / 3


@pytest.mark.parametrize("far", [15, -1e6, 1e300])
def test_far_from_every_case_is_unfamiliar_and_a_guess(fitted, new, far):
    assert fitted.unfamiliar(*new.query).mean() < 0.01
    X, predicted, scores = new.rows(np.arange(20)).query
    X[:, 4] = far  # a feature that the vote has learnt to ignore
    vote = fitted.vote(X, predicted, scores)
    assert vote.unfamiliar.all()
    assert (vote.chances == 1 / 3).all()
    why = fitted.explain(X, predicted, scores)[0]
    assert (why.prior_share, why.prior, why.certainty) == (1, 1 / 3, 1 / 3)
    assert str(why).startswith("Unfamiliar")


@pytest.mark.parametrize("wild", [-9999, 1e30])
def test_one_wild_value_in_the_memory_hides_nothing(fitted, past, new, wild):
    X = past.X.copy()
    X[7, 3] = wild
    measure = ICM().fit(X, *past[1:])
    clean = roc_auc_score(new.right, fitted.certainty(*new.query))
    assert roc_auc_score(new.right, measure.certainty(*new.query)) > clean - 0.03
    moved = new.X + np.array([0, 0, 0, 100, 0])
    assert measure.unfamiliar(moved, new.predicted, new.scores).all()


def test_the_hole_between_two_clusters_is_unfamiliar():
    X = np.random.default_rng(0).normal(size=(400, 2)) + np.repeat([[-10, 0], [10, 0]], 200, 0)
    labels = X[:, 0] > 0
    found = ICM().fit(X, labels, labels).unfamiliar([[0, 0], [10, 0]], [True, True])
    assert found.tolist() == [True, False]


@pytest.mark.parametrize("n", [0, 1])
def test_with_too_few_cases_all_is_unfamiliar_until_more_arrive(past, new, n):
    measure = ICM().fit(*past.rows(slice(n)))
    assert measure.unfamiliar(*new.query).all()
    assert (measure.certainty(*new.query) <= 0.5).all()
    assert len(measure.explain(*new.rows([0]).query)[0].cases) == n
    assert measure.partial_fit(*past).unfamiliar(*new.query).mean() < 0.01


def test_one_class_is_never_fully_certain_and_another_is_unfamiliar(past):
    measure = ICM().fit(past.X[:30], ["a"] * 30, ["a"] * 30)
    vote = measure.vote(past.X[:2], ["a", "b"])
    assert 0.9 < vote.certainty[0] < 1
    assert (vote.certainty[1], vote.unfamiliar[1]) == (0.5, True)


def test_a_new_class_votes_as_soon_as_it_arrives(past):
    measure, place = ICM(memory_size=300).fit(*past), past.rows([0] * 30)
    assert measure.certainty(*place.query)[0] > 0.3
    measure.partial_fit(place.X, place.predicted, ["other"] * 30, place.scores)
    assert measure.classes_.tolist() == [0, 1, 2, "other"]
    assert measure.vote(*place.query).chance_of("other")[0] > 0.5


def test_the_memory_is_the_same_however_the_stream_is_cut(past):
    whole, cut = ICM(memory_size=100).fit(*past), ICM(memory_size=100)
    for rows in np.array_split(np.arange(1500), 37):
        cut.partial_fit(*past.rows(rows))
    np.testing.assert_array_equal(cut.memory_.ids, whole.memory_.ids)
    np.testing.assert_allclose(cut.memory_.weight, whole.memory_.weight)


def test_the_memory_favours_errors_but_its_weights_undo_that(outputs):
    past = outputs(12_000)
    memory = ICM(memory_size=1000).fit(*past).memory_
    right = memory.predicted == memory.truth
    assert right.mean() < past.right.mean() - 0.1
    assert np.average(right, weights=memory.weight) == pytest.approx(past.right.mean(), abs=0.03)


def test_a_half_life_follows_a_model_that_has_gone_wrong(outputs, new):
    means = []
    for half_life in None, 100:
        measure = ICM(memory_size=300, half_life=half_life).fit(*outputs(3000))
        measure.partial_fit(*outputs(600, seed=2, blind_above=-np.inf))
        means.append(measure.certainty(*new.query).mean())
    assert means[0] > 0.5
    assert means[1] < 0.1


@pytest.mark.parametrize("metric", [None, "cityblock"])
def test_windows_in_a_batch_give_what_each_query_gets_alone(outputs, past, new, metric):
    measure, later = ICM(memory_size=200, metric=metric).fit(*past), outputs(2000, seed=3)
    recent, random = measure.cases(*later, weight=2), np.random.default_rng(0)
    first = random.integers(1900, size=101)
    stop = first + random.integers(100, size=101) * (np.arange(101) % 7 > 0)
    before = measure.certainty(*new.query)
    batch = measure.vote(*new.rows(slice(101)).query, recent=recent, window=(first, stop))
    for i in range(101):
        alone = measure.vote(*new.rows([i]).query, recent=recent[first[i] : stop[i]])
        np.testing.assert_array_equal(alone.chances[0], batch.chances[i])
    np.testing.assert_array_equal(batch.certainty[::7], before[:101:7])
    assert (batch.certainty != before[:101]).mean() > 0.7
    np.testing.assert_array_equal(measure.certainty(*new.query), before)


def test_recent_cases_are_named_but_make_nothing_familiar(fitted, new):
    here = new.rows([0])
    why = fitted.explain(*here.query, recent=fitted.cases(*here, ids=["noon"]))[0]
    assert [case.id for case in why.cases if case.recent] == ["noon"]
    far = here._replace(X=here.X + 50)
    assert fitted.vote(*far.query, recent=fitted.cases(*far)).unfamiliar.all()


def test_units_offsets_and_constant_columns_change_nothing(fitted, past, new):
    def changed(X):
        return np.column_stack([X * [1e-6, 1, 1e6, 1, 1] + [0, 1e7, 0, 0, 0], np.full(len(X), 0.1)])

    measure = ICM().fit(changed(past.X), *past[1:])
    certainty = measure.certainty(changed(new.X), new.predicted, new.scores)
    np.testing.assert_allclose(certainty, fitted.certainty(*new.query), atol=2e-3)


def test_only_constant_columns_give_the_past_share():
    truth = np.arange(200) % 4 > 0
    measure = ICM().fit(np.ones((200, 2)), [True] * 200, truth)
    assert measure.certainty([[1, 1]], [True])[0] == pytest.approx(0.75, abs=0.02)
    assert measure.unfamiliar([[1, 2]], [True])[0]


def test_frames_are_matched_by_name_and_labels_may_be_text(fitted, past, new):
    def frames(cases):
        X = pd.DataFrame(cases.X, columns=list("abcde"))
        return X, pd.Series(NAMES[cases.predicted]), pd.DataFrame(cases.scores, columns=NAMES)

    X, predicted, scores = frames(past)
    measure = ICM().fit(X, predicted, pd.Categorical(NAMES[past.truth]), scores)
    X, predicted, scores = frames(new)
    certainty = measure.certainty(X.iloc[:, ::-1], predicted, scores.iloc[:, ::-1])
    np.testing.assert_allclose(certainty, fitted.certainty(*new.query), atol=1e-5)
    with pytest.raises(ValueError, match=r"These differ: \['a', 'z'\]"):
        measure.certainty(X.rename(columns={"a": "z"}), predicted, scores)


def test_score_columns_out_of_sorted_order_must_be_named(past):
    cases = past.X, NAMES[past.predicted], NAMES[past.truth], past.scores
    with pytest.raises(ValueError, match="classes="):
        ICM().fit(*cases)
    assert ICM(classes=NAMES).fit(*cases).classes_.tolist() == NAMES.tolist()


def test_a_feature_of_no_weight_is_ignored(past, new):
    frame = pd.DataFrame(past.X, columns=list("abcde"))
    measure = ICM(feature_weights={"e": 0}).fit(frame, *past[1:])
    moved = measure.certainty(new.X + np.array([0, 0, 0, 0, 1e4]), new.predicted, new.scores)
    np.testing.assert_array_equal(moved, measure.certainty(*new.query))


def test_the_users_distance_picks_the_neighbours(past, new, tmp_path):
    def along_x3(A, B):
        return cdist(A[:, [3]], B[:, [3]])

    measure = ICM(metric=along_x3).fit(*past[:3])
    why = measure.explain(new.X[:1], new.predicted[:1])[0]
    expected = np.argsort(np.abs(past.X[:, 3] - new.X[0, 3]))[:40]
    assert {case.id for case in why.cases} == set(expected)
    measure.save(tmp_path / "icm.npz")
    with pytest.raises(ValueError, match="your own distance"):
        ICM.load(tmp_path / "icm.npz")
    loaded = ICM.load(tmp_path / "icm.npz", metric=along_x3)
    assert loaded.certainty(new.X[:1], new.predicted[:1])[0] == why.certainty


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
@pytest.mark.parametrize(
    "model", [GaussianNB(), LinearSVC(C=1e-4), NearestCentroid(metric="manhattan")]
)
def test_from_model_takes_probabilities_margins_or_neither(model):
    X, y = load_digits(return_X_y=True)
    y = np.array(list("jihgfedcba"))[y]
    certain = ICM.from_model(model.fit(X[::3], y[::3]), X[1::3], y[1::3])
    assert roc_auc_score(certain.predict(X[2::3]) == y[2::3], certain.certainty(X[2::3])) > 0.95
    assert certain.explain(X[:1])[0].predicted == model.predict(X[:1])[0]


def test_scikit_learn_can_clone_it(fitted):
    copy = clone(fitted).set_params(memory_size=7)
    check_is_fitted(fitted)
    assert copy.get_params() == fitted.get_params() | {"memory_size": 7}
    with pytest.raises(NotFittedError):
        copy.certainty([[0]], [0])


def test_memory_use_does_not_grow_with_queries_times_cases(fitted, outputs):
    query = outputs(20_000).query
    tracemalloc.start()
    fitted.certainty(*query)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 1500 * 4 / 10


@pytest.fixture(scope="module")
def customers():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.normal(40, 9, 300), "city": random.choice(["A", "B"], 300)})
    return X, np.where(X["age"] + random.normal(0, 5, 300) > 40, "stay", "leave")


def directly(model, features, X, y):
    outputs = model.predict(X), model.predict_proba(X)
    return ICM().fit(features, outputs[0], y, outputs[1]).certainty(features, *outputs)


@pytest.mark.parametrize("searched", [False, True])
def test_a_pipeline_prepares_text_columns_for_the_vote(customers, searched):
    X, y = customers
    encode = make_column_transformer((OneHotEncoder(), ["city"]), remainder="passthrough")
    model = make_pipeline(encode, LogisticRegression())
    model = (GridSearchCV(model, {}, cv=2) if searched else model).fit(X, y)
    certain = ICM.from_model(model, X, y)
    by_hand = np.column_stack([X["city"] == "A", X["city"] == "B", X["age"]])
    assert certain.certainty(X) == pytest.approx(directly(model, by_hand, X, y))
    assert certain.icm.feature_names_in_[0] == "prepared onehotencoder__city_A"


@pytest.mark.parametrize("gaps", [False, True])
def test_the_first_cases_settle_what_is_compared_also_after_loading(customers, tmp_path, gaps):
    X, y = customers[0][["age"]], customers[1]
    X = X.mask(X > 55) if gaps else X
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()).fit(X, y)
    ICM.from_model(model, X, y).icm.save(tmp_path / "saved")
    (why,) = CertainModel(model, ICM.load(tmp_path / "saved")).explain(X[:1])
    seen = pytest.approx(X["age"][0])
    assert why.cases[-1].differences[0][:2] == ("prepared age" if gaps else "age", seen)


def test_sparse_features_are_made_dense_unless_they_are_too_many():
    texts, y = ["good ship", "bad ship", "good sea", "bad sea"] * 5, [1, 0] * 10
    model = make_pipeline(HashingVectorizer(n_features=64), LogisticRegression()).fit(texts, y)
    assert ICM.from_model(model, texts, y).certainty(["good sea"])[0] > 0.9
    model.set_params(hashingvectorizer__n_features=4096).fit(texts, y)
    with pytest.raises(ValueError, match="4,096 sparse features"):
        ICM.from_model(model, texts, y)


def test_a_pipelines_explanations_are_in_the_users_units(customers):
    X, y = customers
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    encode = make_column_transformer((numbers, ["age"]), (OneHotEncoder(), ["city"]))
    model = make_pipeline(encode, LogisticRegression()).fit(X, y)
    why = ICM.from_model(model, X, y).explain(X[:1])[0]
    ages = [(c.id, d) for c in why.cases for d in c.differences if d.feature == "prepared age"]
    assert len(ages) > 10
    for row, difference in ages:
        assert difference[1:3] == pytest.approx((X["age"][0], X["age"][row]))


def test_a_model_that_takes_missing_values_needs_no_pipeline(customers):
    X, y = customers
    X = (
        X[["age"]]
        .assign(noise=np.arange(len(X)) % 7)
        .mask(np.arange(len(X))[:, None] % [9, 5] == 0)
    )
    certain = ICM.from_model(HistGradientBoostingClassifier(max_iter=5).fit(X, y), X, y)
    together = certain.certainty(X)
    assert together[0] == certain.certainty(X[:1])[0] and not certain.unfamiliar(X).any()


def test_a_one_against_one_svm_in_a_pipeline_is_judged_without_scores():
    X, y = load_digits(n_class=4, return_X_y=True)
    model = make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo")).fit(X[::2], y[::2])
    assert np.median(ICM.from_model(model, X[1::2], y[1::2]).certainty(X)) > 0.9


def test_every_prediction_of_a_class_that_no_past_case_had_is_unfamiliar():
    X, y = load_digits(n_class=4, return_X_y=True)
    model = SVC().fit(X[::2], y[::2])
    certain = ICM.from_model(model, X[1::2][y[1::2] != 3], y[1::2][y[1::2] != 3])
    unfamiliar, three = certain.unfamiliar(X), model.predict(X) == 3
    assert unfamiliar[three].all() and unfamiliar[~three].mean() < 0.02
