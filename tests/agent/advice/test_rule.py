import numpy as np
import pytest

from agent.advice import rule
from agent.advice.verdict import Verdict
from agent.bridge import trailing
from agent.drift import drift_class
from weather_data.clock import MINUTE


def granted(*stretches, **options):
    risk = np.concatenate([np.full(minutes, risk) for minutes, risk in stretches])
    return rule.grant(risk, np.arange(len(risk)) * MINUTE, **options)


def test_both_rings_belong_to_the_middle_class():
    assert drift_class([4.99, 5, 10, 10.01]).tolist() == [0, 1, 1, 2]


def test_leave_is_granted_after_ten_minutes_at_half_the_cap():
    assert granted((12, 0.025)).tolist() == [False] * 10 + [True] * 2
    assert not granted((60, 0.026)).any()


def test_leave_stands_at_the_cap_and_is_withdrawn_above_it():
    leave = granted((11, 0), (5, 0.05), (1, 0.051), (11, 0))
    assert leave[10:].tolist() == [True] * 6 + [False] * 11 + [True]


def test_leave_lapses_half_an_hour_after_it_was_last_earned():
    assert granted((11, 0), (200, 0.04)).sum() == 31


def test_no_minutes_give_no_leave():
    assert granted((0, 0)).shape == (0,)


@pytest.mark.parametrize("seed", range(5))
def test_the_rule_equals_a_plain_state_machine(seed):
    random = np.random.default_rng(seed)
    ticks = np.flatnonzero(random.random(3000) > 0.005) * MINUTE
    risk = np.repeat(random.choice([0.01, 0.04, 0.2, np.nan], 600, p=[0.7, 0.2, 0.07, 0.03]), 5)
    risk, blocked = risk[: len(ticks)], random.random(len(ticks)) < 0.01
    expected, low, earned = [], 0, None
    for i, tick in enumerate(ticks):
        if i and tick - ticks[i - 1] > MINUTE:
            low, earned = 0, None
        low = low + 1 if risk[i] <= 0.025 and not blocked[i] else 0
        if blocked[i] or not risk[i] <= 0.05:
            earned = None
        earned = tick if low > 10 else earned
        expected.append(earned is not None and tick - earned <= 30 * MINUTE)
    assert 0.2 < np.mean(expected) < 0.8
    assert rule.grant(risk, ticks, blocked=blocked).tolist() == expected


def test_return_now_stands_for_five_minutes_and_then_stay_needs_a_reason():
    leave = np.arange(8) == 0
    verdicts = rule.verdicts(leave, np.arange(8) < 7, np.arange(8) * MINUTE)
    after = [Verdict.STAY, Verdict.NO_ADVICE]
    assert verdicts.tolist() == [Verdict.MAY_LEAVE, *[Verdict.RETURN_NOW] * 5, *after]


@pytest.mark.parametrize("length", [1, 2, 7, 60, 500])
def test_trailing_windows_equal_plain_slices(length):
    random = np.random.default_rng(length)
    values = random.normal(size=200).astype(np.float32)
    flags = np.repeat(random.random(20) < 0.6, 10)
    padded = np.concatenate([np.full(length, values[0]), values])
    windows = np.lib.stride_tricks.sliding_window_view(padded, length + 1)
    set_in = [flags[max(i + 1 - length, 0) : i + 1].sum() for i in range(len(flags))]
    np.testing.assert_allclose(trailing.mean(values, length), windows[:, 1:].mean(1), atol=1e-6)
    np.testing.assert_array_equal(trailing.peak(values, length), windows[:, 1:].max(1))
    np.testing.assert_array_equal(trailing.earlier(values, length), windows[:, 0])
    np.testing.assert_array_equal(trailing.change(values, length), values - windows[:, 0])
    np.testing.assert_array_equal(trailing.always(flags, length), np.equal(set_in, length))
    np.testing.assert_array_equal(trailing.ever(flags, length), np.greater(set_in, 0))
