import numpy as np
import pytest

from agent import Trend, Verdict
from agent.advice import rule
from dpsim.scenario import GainChange, WeatherChange
from weather_data.clock import MINUTE


@pytest.mark.parametrize("seed", range(3))
def test_leave_comes_at_the_stated_minute_if_the_risk_stays_low(seed):
    random = np.random.default_rng(seed)
    ticks = np.flatnonzero(random.random(200) > 0.02) * MINUTE
    risk = np.repeat(random.choice([0.01, 0.04, 0.2, np.nan], 50, p=[0.7, 0.1, 0.1, 0.1]), 4)
    risk, blocked, waits = risk[: len(ticks)], random.random(len(ticks)) < 0.02, set()
    for now in range(1, len(ticks)):
        due = rule.leave_at(risk[:now], ticks[:now], 0.05, blocked[:now])
        later = np.append(ticks[:now], ticks[now - 1] + MINUTE * np.arange(1, 12))
        leave = rule.grant(np.pad(risk[:now], (0, 11)), later, 0.05, np.pad(blocked[:now], (0, 11)))
        if leave[now - 1] or blocked[now - 1] or not risk[now - 1] <= 0.025:
            assert due is None
        else:
            assert due == later[now + leave[now:].argmax()]
            waits.add((due - ticks[now - 1]) // MINUTE)
    assert waits == set(range(1, 11))


def test_the_card_counts_down_and_gives_leave_at_zero(bundled, on_station):
    run = on_station(95, events=[GainChange(after=75.5)])
    watch, changed = bundled.watch(run), run.start + 76 * MINUTE
    assert watch.advise(changed).countdown is None  # The change of gain still stands against leave.
    waiting = watch.advise(changed + 7 * MINUTE + 31)
    assert waiting.verdict is Verdict.STAY and waiting.countdown == 224.5
    assert waiting.reason.endswith("Leave comes in 4 minutes if the risk stays this low.")
    before, then = watch.advise(waiting.leave_at - 1), watch.advise(waiting.leave_at)
    assert not before.may_leave and before.countdown == 0.5
    assert then.may_leave and then.countdown is None and then.trend is None


@pytest.mark.parametrize(
    ("before", "now", "trend"),
    [
        (0.04, 0.1, Trend.RISING),
        (0.6, 0.3, Trend.FALLING),
        (0.3, 0.33, Trend.STEADY),
        (0.001, 0.005, Trend.STEADY),
        (np.nan, 0.3, None),
    ],
)
def test_a_trend_needs_a_change_that_matters(before, now, trend):
    assert rule.trend(np.repeat([before, now], 10), np.arange(20) * MINUTE, 0.05) is trend


def test_the_risk_rises_in_a_building_sea(bundled, on_station):
    run = on_station(events=[WeatherChange(after=65, ramp=15, wave_height=2.2, wave_period=6.5)])
    assert bundled.advise(run, run.stop - 1).trend is Trend.RISING
