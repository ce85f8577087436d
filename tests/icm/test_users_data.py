"""Data and models as researchers have them: mixed frames, pipelines, and the usual slips."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from icm import ICM, CertainModel, ParkBaseline, PublishedICM, effectiveness

NAMES = np.array(["a", "b", "c"])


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
    seen = model[:-1].transform(X[:1])[0, 0] if gaps else X["age"][0]
    assert why.cases[-1].differences[0][:2] == ("prepared age" if gaps else "age", seen)


def test_sparse_features_are_made_dense_unless_they_are_too_many():
    texts, y = ["good ship", "bad ship", "good sea", "bad sea"] * 5, [1, 0] * 10
    model = make_pipeline(HashingVectorizer(n_features=64), LogisticRegression()).fit(texts, y)
    assert ICM.from_model(model, texts, y).certainty(["good sea"])[0] > 0.9
    model.set_params(hashingvectorizer__n_features=4096).fit(texts, y)
    with pytest.raises(ValueError, match="4,096 sparse features"):
        ICM.from_model(model, texts, y)


@pytest.mark.parametrize("measure", [ICM(), PublishedICM(), ParkBaseline(), None])
def test_predictions_that_can_never_be_right_are_refused(outputs, measure):
    X, codes, truth, scores = outputs(50)

    def use(predicted, truth):
        if measure is None:
            return effectiveness(truth, predicted)
        return measure.fit(X, predicted, truth, scores if type(measure) is ParkBaseline else None)

    with pytest.raises(ValueError, match=r"predicted holds \d but the true classes hold '\w'"):
        use(codes, NAMES[truth])
    with pytest.raises(ValueError, match="predicted holds scores"):
        use(scores[:, 1], truth)
    assert use(codes + 0.5, truth + 0.5) is not None


@pytest.mark.parametrize("measure", [ICM(), PublishedICM()])
def test_codes_are_refused_by_a_memory_of_names(outputs, measure):
    X, codes, truth, _ = outputs(50)
    with pytest.raises(ValueError, match=r"the true classes hold '[abc]'"):
        measure.fit(X, NAMES[codes], NAMES[truth]).certainty(X, codes)


@pytest.mark.parametrize(
    ("ids", "first"),
    [
        (pd.date_range("2020", periods=50, tz="UTC"), "2020-01-01 00:00:00+00:00"),
        (pd.MultiIndex.from_product([["x", "y"], range(25)]), "('x', 0)"),
    ],
)
def test_any_index_can_be_saved_as_ids(outputs, tmp_path, ids, first):
    cases = outputs(50)
    ICM().fit(*cases, ids=ids).save(tmp_path / "saved")
    assert ICM.load(tmp_path / "saved").partial_fit(*cases).memory_.ids[0] == first
