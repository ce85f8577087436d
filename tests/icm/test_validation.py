"""Mistakes in the input are refused with a message that names them."""

import numpy as np
import pandas as pd
import pytest

from icm import ICM, ParkBaseline, PublishedICM, effectiveness

NAMES = np.array(["a", "b", "c"])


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
    ("change", "message"),
    [
        ({"X": [[0, 0, np.nan, 0, 0]]}, "nan in row 0 .* column 2"),
        ({"X": [[0, 0, "a", 0, 0]]}, "only numbers"),
        ({"X": [0, 0, 0, 0, 0]}, r"shape \(cases, features\)"),
        ({"X": [[0, 0]]}, "2 features, but had 5"),
        ({"truth": [None]}, "truth is missing in row 0"),
        ({"truth": pd.array([pd.NA], "string")}, "truth is missing"),
        ({"truth": ["0"]}, "both 0 and '0'"),
        ({"predicted": [0, 1]}, "2 entries for 1 cases"),
        ({"scores": None}, "fitted with scores"),
        ({"scores": [0.9]}, "column for each class"),
        ({"scores": [[0.5, 0.5]]}, "2 columns"),
        ({"scores": [[2.0, -1.0, 0.0]]}, "softmax"),
        ({"scores": [[np.nan, 0.5, 0.5]]}, "probabilities"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(fitted, change, message):
    good = {"X": [[0] * 5], "predicted": [0], "truth": [0], "scores": [[1, 0, 0]]}
    with pytest.raises(ValueError, match=message):
        fitted.partial_fit(**good | change)
    assert fitted.n_seen_ == len(fitted.memory_) == 1500


@pytest.mark.parametrize(
    "parameters",
    [{"memory_size": 0}, {"min_case_share": 1}, {"half_life": -1}, {"feature_weights": [1]}],
)
def test_a_bad_parameter_is_named(past, parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        ICM(**parameters).fit(*past)
