"""The advice rule: from each minute's risk to "may leave", "stay" or "return now"."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weather_data.clock import MINUTE

from ..bridge.findings import BLINDING
from .verdict import DEFAULT_CAP, FREEING, Level, Trend, Verdict

PROBATION = 10 * MINUTE  # The risk must stay at or under half the cap for this long first.
LAPSE = 30 * MINUTE  # Leave lapses unless earned again, so advice needs only a bounded past.
RECALL = 5 * MINUTE  # "Return now" is shown for this long after leave is withdrawn.
LOOK_BACK = PROBATION + LAPSE + RECALL + MINUTE
SURE = 0.006  # Leave at a risk of at most this has high certainty.

_SURE_TO_STAY = 0.2  # So has the advice to stay at a risk of at least this.
_TREND_OVER = 10  # minutes between the two risks that a trend compares,
_TREND_MEAN = 3  # each of which is the mean of this many minutes
# For a trend the odds must change by this factor, and the risk by this share of the cap.
_TREND_ODDS, _TREND_LEAST = 1.5, 0.2
_NEVER = np.iinfo(np.int64).min // 2


def grant(
    risk: NDArray[np.floating],
    ticks: NDArray[np.int64],
    cap: float = DEFAULT_CAP,
    blocked: NDArray[np.bool_] | None = None,
) -> NDArray[np.bool_]:
    """Whether "may leave" stands at each of the minutes `ticks`, which are in time order.

    A risk above `cap`, a `blocked` minute or a missing one withdraws leave. Ten minutes at or under
    half of `cap` grant it for the next 30 minutes.
    """
    if blocked is not None:
        risk = np.where(blocked, np.nan, risk)
    ticks = np.asarray(ticks, dtype=np.int64)
    granted = np.zeros(len(ticks), dtype=bool)
    for stretch in _stretches(ticks):
        now, own = ticks[stretch], risk[stretch]
        earned = _latest(now >= _due(own, now, cap), now)
        granted[stretch] = (earned > _latest(~(own <= cap), now)) & (now - earned <= LAPSE)
    return granted


def leave_at(
    risk: NDArray[np.floating], ticks: NDArray[np.int64], cap: float, blocked: NDArray[np.bool_]
) -> int | None:
    """Return the tick at which leave will be granted, if only the waiting time remains.

    The arguments are as for `grant`.
    """
    if not len(ticks) or blocked[-1] or not risk[-1] <= cap / 2:
        return None
    if grant(risk, ticks, cap, blocked)[-1]:
        return None
    latest = _stretches(ticks)[-1]
    return int(_due(np.where(blocked, np.nan, risk)[latest], ticks[latest], cap)[-1])


def trend(risk: NDArray[np.floating], ticks: NDArray[np.int64], cap: float) -> Trend | None:
    """Return which way the risk has gone up to the last minute, or None if a figure is missing."""
    recent = risk[_stretches(ticks)[-1]][-_TREND_OVER - _TREND_MEAN :]
    if len(recent) < _TREND_OVER + _TREND_MEAN:
        return None
    before, now = float(recent[:_TREND_MEAN].mean()), float(recent[-_TREND_MEAN:].mean())
    if np.isnan(before + now):
        return None
    low, high = sorted((before, now))
    if high - low < _TREND_LEAST * cap or high * (1 - low) < _TREND_ODDS * low * (1 - high):
        return Trend.STEADY
    return Trend.RISING if now > before else Trend.FALLING


def verdicts(
    may_leave: NDArray[np.bool_], has_reason: NDArray[np.bool_], ticks: NDArray[np.int64]
) -> NDArray[np.int8]:
    """Return the `Verdict` at each minute of one log.

    A minute without leave is "stay" if it `has_reason`, and otherwise "no advice".
    """
    return np.select(
        [may_leave, ticks - _latest(may_leave, ticks) <= RECALL, has_reason],
        [Verdict.MAY_LEAVE, Verdict.RETURN_NOW, Verdict.STAY],
        Verdict.NO_ADVICE,
    ).astype(np.int8)


def interrupted(verdict: ArrayLike, guards: ArrayLike) -> NDArray[np.int8]:
    """Return what a whole minute's `verdict` becomes when a guard trips before the next minute.

    `guards` has the bits of all that then stand.
    """
    recalled = np.isin(verdict, [*FREEING, Verdict.RETURN_NOW])
    blinded = np.bitwise_and(guards, int(BLINDING)) > 0
    otherwise = np.where(blinded, Verdict.NO_ADVICE, Verdict.STAY)
    return np.where(recalled, Verdict.RETURN_NOW, otherwise).astype(np.int8)


def levels(
    may_leave: NDArray[np.bool_],
    risk: NDArray[np.floating],
    cap: float,
    guarded: NDArray[np.bool_],
    understated: NDArray[np.bool_],
) -> NDArray[np.int8]:
    """Return the `Level` of certainty of the advice that is given at each minute.

    Leave is the more certain the lower the risk, but never highly so on a ship whose risk the model
    has `understated`. Staying is the more certain the higher the risk, and certain if `guarded`.
    """
    high = np.where(may_leave, (risk <= SURE) & ~understated, guarded | (risk >= _SURE_TO_STAY))
    moderate = np.where(may_leave, risk <= cap / 2, risk > cap)
    return np.select([high, moderate], [Level.HIGH, Level.MODERATE], Level.LOW).astype(np.int8)


def _stretches(ticks: NDArray[np.int64]) -> list[NDArray[np.intp]]:
    """Return the indices of each unbroken run of minutes."""
    return np.split(np.arange(len(ticks)), np.flatnonzero(np.diff(ticks) != MINUTE) + 1)


def _due(risk: NDArray[np.floating], ticks: NDArray[np.int64], cap: float) -> NDArray[np.int64]:
    """Return, for each of some unbroken minutes, when the present spell of low risk earns leave."""
    return np.maximum(_latest(~(risk <= cap / 2), ticks) + MINUTE, ticks[:1]) + PROBATION


def _latest(happened: NDArray[np.bool_], ticks: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return, for each of `ticks`, the latest tick up to it at which `happened` is set."""
    return np.maximum.accumulate(np.where(happened, ticks, _NEVER))
