import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from agent.evaluation.look_ahead import look_ahead

MINUTES = 40_000


@pytest.fixture(params=range(3))
def trial(trial_of, request):
    """Four weeks in which the sea rises and falls over days, with random wave groups on top."""
    random, minute = np.random.default_rng(request.param), np.arange(MINUTES)
    sea = 1.6 + np.sin(minute / 500) + 0.4 * np.sin(minute / 70)
    groups = pd.Series(random.normal(size=MINUTES)).ewm(halflife=0.5).mean()
    return trial_of(MINUTES, dict(enumerate(sea * np.exp(0.45 * groups))))


def honest(trial):
    return expit(5 * (trial.rows["drift_peak_1"].rolling(30, min_periods=1).mean() - 3.2))


def sign_of(trial, risk):
    return look_ahead(trial, np.column_stack([1 - risk, risk, 0 * risk]))


def test_a_forecast_from_the_past_is_not_accused(trial):
    drift = trial.rows["drift_peak_1"]
    for risk in honest(trial), honest(trial).round(2), 1.0 * (drift > 4), 0 * drift:
        assert not sign_of(trial, risk).found


def test_knowing_the_mean_weather_ahead_is_no_look_ahead(trial):
    later = np.arange(MINUTES) + 15
    assert not sign_of(trial, expit(4 * np.sin(later / 500) + 1.6 * np.sin(later / 70) - 5)).found


@pytest.mark.parametrize("width", [9, 31])
def test_a_centred_rolling_mean_is_caught(trial, width):
    assert sign_of(trial, honest(trial).rolling(width, center=True, min_periods=1).mean()).found


def test_a_little_of_the_label_is_caught_at_its_horizon(trial):
    sign = sign_of(trial, 0.92 * honest(trial) + 0.08 * (trial.label > 0))
    assert sign.found
    assert 13 <= sign.minutes <= 15
