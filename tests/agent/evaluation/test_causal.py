import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import agent
from agent.drift import CLASSES, FORECASTS, PROBABILITIES
from agent.evaluation.causal import predict
from agent.evaluation.trial import Trial
from weather_data import InputError
from weather_data.clock import MINUTE


@pytest.fixture(scope="module")
def trial(small_dataset):
    return Trial(small_dataset, "test", resamples=0)


class Spy:
    """A model that keeps what it was shown, and answers with the number of its call."""

    def __init__(self):
        self.shown = []

    def __call__(self, inputs):
        self.shown.append(inputs)
        risk = len(self.shown) / 10_000
        return np.tile([1 - risk, risk, 0], (len(inputs), 1))


def run(trial, predictor):
    return predict(trial, "mine", predictor, lambda done, total: None)


@pytest.mark.parametrize("streams", [1, 7])
def test_rows_come_in_time_order_and_each_answer_goes_to_its_row(trial, streams):
    spy, features = Spy(), trial.dataset.arrays("test")[0]
    answers = run(trial, agent.RowPredictor(spy, streams=streams))
    call = np.round(answers[:, 1] * 10_000).astype(int) - 1
    assert np.count_nonzero(np.diff(call) != 1) == streams - 1
    for number, shown in enumerate(spy.shown):
        np.testing.assert_array_equal(shown, features[call == number])
        assert shown.base is None or shown.base.size == shown.size  # no way to later rows


def test_a_history_of_rows_ends_at_the_present_one(trial):
    spy, dataset = Spy(), trial.dataset
    run(trial, agent.RowPredictor(spy, minutes=90))
    minutes = dataset.minutes(0).set_index("tick")[dataset.features].astype("float32")
    for row in 0, 500, len(trial.ticks) - 1:
        expected = minutes.reindex(trial.ticks[row] - MINUTE * np.arange(90)[::-1])
        np.testing.assert_array_equal(spy.shown[row][0], expected)


def test_a_raw_window_ends_at_the_row_and_holds_no_truth(trial, small_log):
    spy = Spy()
    run(trial, agent.WindowPredictor(spy, 50, channels=["gps_east"], streams=3))
    for call in 0, 100:
        tick = int(trial.ticks[call])
        expected = small_log.read(tick - 49, tick + 1, ["gps_east"])["gps_east"]
        np.testing.assert_array_equal(spy.shown[call][0, :, 0], expected)
    with pytest.raises(InputError, match="never truth"):
        run(trial, agent.WindowPredictor(spy, 50, channels=["drift"]))


def test_an_estimator_trained_on_class_names_is_read_in_the_right_order(trial):
    features, labels = trial.dataset.arrays("test")
    features = np.tanh(features)
    answers = [
        run(trial, agent.RowPredictor(LogisticRegression().fit(features, each), streams=64))
        for each in (labels, np.array(CLASSES)[labels])
    ]
    np.testing.assert_allclose(*answers, atol=0.02)


@pytest.mark.parametrize(
    ("predictor", "message"),
    [
        (lambda rows: [0.5, 0.5], "three probabilities for each"),
        (lambda rows: [2, -1, 0], "add up to 1"),
        (lambda rows: [np.nan] * 3, "add up to 1"),
        ("my-model", "is a function or has predict_proba"),
        (agent.RowPredictor(Spy(), streams=0), "from 1 up"),
        (agent.RowPredictor(Spy(), minutes=10**6), "at most 1,440"),
    ],
)
def test_a_faulty_predictor_is_refused(trial, predictor, message):
    with pytest.raises(InputError, match=message):
        run(trial, predictor)


@pytest.mark.parametrize("track", ["all", "position"])
def test_equal_probabilities_get_equal_scores_by_any_route(small_dataset, tmp_path, track):
    dataset = agent.load_dataset(small_dataset, track)
    console = agent.Advisor.load().advise_rows(dataset, "test")
    chances = console[list(FORECASTS)].to_numpy()
    table = pd.DataFrame(chances, columns=PROBABILITIES)
    table.assign(row_id=dataset.rows("test")["row_id"]).to_csv(tmp_path / "file.csv", index=False)
    answers = iter(chances)
    card = agent.evaluate(
        dataset, "bundled", tmp_path / "file.csv", predictors={"fed": lambda rows: next(answers)}
    )
    for _, advice in card.advice.groupby("model"):
        assert list(advice["may_leave"]) == list(console["may_leave"])
    scores = card.table()[["brier", "brier_after_icm", "time_freed", "wrong_leave", "recalls"]]
    for name in "fed", "file.csv":
        assert scores.loc[name].tolist() == pytest.approx(
            scores.loc["bundled model"].tolist(), abs=1e-5, nan_ok=True
        )


def test_a_model_that_always_warns_is_safe_but_fails(small_dataset):
    card = agent.evaluate(small_dataset, predictors={"timid": lambda rows: [0, 0, 1]})
    verdicts = {f["measure"]: f["verdict"] for f in card.report["models"][0]["moe"]["findings"]}
    assert verdicts["quiet_time_freed"] == verdicts["brier_below_persistence"] == "fail"
    assert verdicts["warned_10m"] != "fail"


def test_no_model_or_baseline_gets_leave_against_a_guard(small_dataset):
    sure = np.tile([1.0, 0, 0], (len(small_dataset.rows("test")), 1))
    (advice,) = agent.Advisor.load().advise_forecasts(small_dataset, "test", [sure])
    assert (advice["guards"] > 0).any()
    assert not advice["may_leave"][advice["guards"] > 0].any()
    table = agent.quick_scores(small_dataset, "test", {"sure": sure})
    assert table["time_freed"][:2].tolist() == [advice["may_leave"].mean()] * 2
