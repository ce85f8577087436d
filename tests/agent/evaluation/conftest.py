import numpy as np
import pandas as pd
import pytest

from agent.drift import CLASSES, PROBABILITIES, drift_class
from agent.evaluation.forecast import Entry, Forecast
from agent.evaluation.trial import Trial
from weather_data.clock import MINUTE, to_times


class Written:
    """A dataset of one log, from the largest drift that a test wrote down for each minute."""

    split_by_vessel = False

    def __init__(self, peaks):
        peaks = pd.Series(peaks, dtype=float)
        ahead = peaks[::-1].rolling(15, min_periods=1).max()[::-1].shift(-1).fillna(1)

        def classes(drift):
            return pd.Categorical.from_codes(drift_class(drift), CLASSES)

        ticks = peaks.index * MINUTE
        self.table = pd.DataFrame(
            {
                "row_id": peaks.index,
                "log": 0,
                "time": to_times(ticks),
                "tick": ticks,
                "label": classes(ahead),
                "paper_label": classes(peaks.shift(-15).fillna(1)),
                "max_drift": ahead,
                "true_minute_class": classes(peaks),
                "true_wave_height": 1.0,
                "drift_peak_1": peaks,
            }
        )

    def rows(self, split, columns):
        return self.table[columns]

    def minutes(self, log, start, stop, columns):
        return self.table[columns]


@pytest.fixture
def trial_of():
    """trial_of(minutes, {minute: drift}) is 1 m of drift except in the minutes named."""

    def make(minutes, peaks=None, resamples=0):
        drift = np.ones(minutes)
        drift[list(peaks or {})] = list((peaks or {}).values())
        return Trial(Written(drift), "test", resamples)

    return make


@pytest.fixture
def forecast_of():
    """A forecast that gives all its `risk` to the middle class, and says stay in some minutes."""

    def make(trial, risk=0.0, stay=(), **more):
        risk = np.broadcast_to(risk, len(trial.rows))
        may_leave = ~np.isin(np.arange(len(risk)), stay)
        chances = np.column_stack([1 - risk, risk, 0 * risk])
        advice = pd.DataFrame(chances, columns=PROBABILITIES).assign(
            risk=risk, may_leave=may_leave, guards=0, unfamiliar=False, level=0
        )
        advice = advice.assign(would_allow_leave=False)
        advice = advice.assign(certainty=chances.max(axis=1), top_score=chances.max(axis=1))
        return Forecast(Entry("x", "file", chances), advice.assign(**more))

    return make
