import numpy as np
import pytest
from sklearn.metrics import brier_score_loss

from agent.evaluation import breakdowns, measures
from agent.evaluation.measures import comparisons, difference, scores


def value(trial, forecast, name):
    return scores(trial, forecast).estimates[name].value


def test_brier_score_agrees_with_scikit_learn(trial_of):
    trial = trial_of(300, {50: 7, 200: 12})
    chances = np.random.default_rng(0).dirichlet([3, 1, 1], 300)
    expected = brier_score_loss(trial.label, chances, labels=[0, 1, 2])
    assert measures.brier(trial, chances)[0] == pytest.approx(expected)


def test_wrong_leave_is_a_share_of_the_minutes_with_leave(trial_of, forecast_of):
    trial = trial_of(200, {100: 6})
    forecast = forecast_of(trial, stay=range(90, 130))  # minutes 85 to 89 were granted wrongly
    assert value(trial, forecast, "time_freed") == 160 / 200
    assert value(trial, forecast, "wrong_leave") == 5 / 160


def test_a_method_that_never_grants_leave_is_not_called_safe(trial_of, forecast_of):
    trial = trial_of(200, {100: 6})
    assert value(trial, forecast_of(trial, stay=range(200)), "wrong_leave") is None


def test_no_miss_in_a_short_log_still_has_an_interval(trial_of, forecast_of):
    trial = trial_of(300, resamples=100)
    found = scores(trial, forecast_of(trial)).estimates
    assert found["wrong_leave"].value == 0
    assert found["wrong_leave"].high == pytest.approx(0.161, abs=0.001)  # Wilson, 0 of 20 quarters
    assert found["warned_5m"].value is None


@pytest.mark.parametrize(("first_stay", "warning", "warned"), [(100, 0, 0), (98, 1, 0), (97, 2, 1)])
def test_an_excursion_is_warned_by_two_whole_minutes(
    trial_of, forecast_of, first_stay, warning, warned
):
    trial = trial_of(200, {100: 6})  # it crosses at some moment after 99:00
    forecast = forecast_of(trial, stay=range(first_stay, 150))
    assert value(trial, forecast, "median_warning_5m") == warning
    assert value(trial, forecast, "warned_5m") == warned


def test_an_excursion_before_any_advice_is_not_counted_as_warned(trial_of, forecast_of):
    trial = trial_of(200, {0: 6, 2: 6})
    assert value(trial, forecast_of(trial, stay=range(50)), "warned_5m") is None


def test_leave_granted_inside_an_excursion_makes_it_unwarned(trial_of, forecast_of):
    trial = trial_of(400, {100: 6, 150: 11, 300: 12})
    forecast = forecast_of(trial, stay=[*range(80, 120), *range(280, 320)])
    assert value(trial, forecast, "warned_5m") == 1 / 2
    assert value(trial, forecast, "warned_10m") == 1 / 2


def test_a_recall_is_needless_if_no_drift_comes_before_leave_returns(trial_of, forecast_of):
    trial = trial_of(1440, {300: 6})
    forecast = forecast_of(trial, stay=[*range(10), *range(100, 120), *range(200, 310), 900])
    assert value(trial, forecast, "recalls") == pytest.approx(3 / 2)
    assert value(trial, forecast, "needless_recalls") == pytest.approx(2 / 2)


def test_equal_risks_cannot_be_told_apart_by_their_order(trial_of, forecast_of):
    trial = trial_of(2000, {1999: 6})
    assert value(trial, forecast_of(trial, 0.01), "freed_at_equal_wrong") == 0


@pytest.mark.parametrize("seed", range(5))
def test_time_freed_at_equal_risk_matches_trying_every_threshold(trial_of, forecast_of, seed):
    random = np.random.default_rng(seed)
    trial = trial_of(3000, dict.fromkeys(random.integers(3000, size=8), 6))
    risk = (random.random(3000) + 0.8 * trial.label).round(2) / 2
    allowed = (np.mean(risk <= r) for r in set(risk) if trial.label[risk <= r].mean() <= 0.001)
    found = value(trial, forecast_of(trial, risk), "freed_at_equal_wrong")
    assert found == pytest.approx(max(allowed))


def test_certainty_is_judged_only_where_it_is_given(trial_of, forecast_of):
    trial = trial_of(200, {50: 6})  # 15 of the first 100 predictions are wrong
    certainty = np.where(np.arange(200) < 100, 0.95, np.nan)
    forecast = forecast_of(trial, certainty=certainty, top_score=0.85)
    found = {name: e.value for name, e in scores(trial, forecast).estimates.items()}
    assert found["certainty_given"] == 0.5
    assert found["certainty_ece"] == pytest.approx(0.10)
    assert found["certainty_brier_ratio"] == pytest.approx((0.1275 + 0.01) / 0.1275)


def test_the_gap_closed_runs_from_persistence_to_the_oracle(trial_of, forecast_of):
    trial = trial_of(100)
    own, start, end = (scores(trial, forecast_of(trial, risk)) for risk in (0.2, 0.3, 0.1))
    found = comparisons(trial, own, {"persistence": start, "oracle": end}, None)
    assert found["brier_gap_closed"].value == pytest.approx((9 - 4) / (9 - 1))
    assert found["brier_over_boosting"].value is None
    upside_down = comparisons(trial, own, {"persistence": end, "oracle": start}, None)
    assert upside_down["brier_gap_closed"].value is None


def test_a_paired_interval_shows_a_difference_that_separate_ones_hide(trial_of, forecast_of):
    trial = trial_of(6000, dict.fromkeys(range(1000, 1600, 10), 6), resamples=300)
    better, worse = (scores(trial, forecast_of(trial, 0.1 + x * trial.label)) for x in (0.11, 0.1))
    assert better.estimates["brier"].high > worse.estimates["brier"].value
    paired = difference(trial, better, worse)["brier"]
    assert paired.high <= 0
    assert paired.high - paired.low < 0.01


def test_the_worst_misses_are_events_in_order_of_their_drift(trial_of, forecast_of):
    trial = trial_of(1000, {100: 6, 105: 7, 500: 12, 800: 20})
    found = breakdowns.worst_misses(trial, forecast_of(trial, stay=range(700, 900)))
    assert [(m["time"][11:16], m["max_drift"], m["wrong_minutes"]) for m in found] == [
        ("08:19", 12, 15),
        ("01:44", 7, 20),
    ]
