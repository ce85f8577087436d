"""Weather windows and waiting time, from hours that are workable (1), not (0) or unknown (NaN)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from weather_data.variables import Floats, Mask


class Windows(NamedTuple):
    """For each hour, the prospects of a job that is ready to start in it."""

    can_start: Floats  # 1 or 0; NaN where the job would reach into a gap or past the record
    taken: Mask  # a job starts here when jobs are done back to back, each as early as it can
    wait: NDArray[np.int64]  # hours until the job can start, or would first reach into a gap
    cut_short: Mask  # a gap ended the wait, so the true wait is at least as long


def can_start(workable: Floats, duration: int) -> Floats:
    """Return 1 where a job of `duration` hours can start, 0 where not, and NaN if unknown.

    Time runs along the last axis.
    """
    unknown = _any_ahead(np.isnan(workable), duration, beyond=True)
    return np.where(unknown, np.nan, ~_any_ahead(workable == 0, duration, beyond=False))


def find_windows(workable: Floats, duration: int, heading: NDArray[np.int64] | int = 0) -> Windows:
    """Find the possible starts and the waits of a job of `duration` hours.

    `workable` has shape (headings, hours). `heading` is the row to use for a job that starts in
    each hour, and the job keeps that row to its end.

    Every gap cuts a wait short, even in a storm that plainly goes on. If only gaps in good weather
    did, the waits about to end would drop out, and the estimate would be far too long.
    """
    start = can_start(workable, duration)[heading, np.arange(workable.shape[1])]
    go = start == 1
    wait_ends = _next(start != 0)

    taken = np.zeros_like(go)
    next_go = _next(go).tolist()
    hour = 0
    while hour < len(go) and (hour := next_go[hour]) < len(go):
        taken[hour] = True
        hour += duration
    return Windows(start, taken, wait_ends - np.arange(len(go)), ~np.append(go, False)[wait_ends])


def wait_quantile(wait: NDArray[np.int64], cut_short: Mask, share: float) -> float:
    """Return the wait in hours that `share` of all waits stay within; NaN if it is unknown.

    This is the Kaplan-Meier estimate. Leaving out the waits that a gap cut short would flatter the
    site, because long waits are the likeliest to meet a gap.
    """
    # A wait cut short at w hours might itself have ended at w, so it only surely outlasts w - 1.
    waits = stats.CensoredData.right_censored(wait - 0.5 * cut_short, cut_short)
    curve = stats.ecdf(waits).cdf
    reached = curve.quantiles[curve.probabilities >= share - 1e-9]
    return float(reached[0]) if len(reached) else np.nan


def _any_ahead(flags: Mask, count: int, beyond: bool) -> Mask:
    """Return whether any of the `count` flags that start at each position is set.

    Flags past the end of the last axis are taken to equal `beyond`.
    """
    padding = [(0, 0)] * (flags.ndim - 1) + [(1, count - 1)]
    total = np.cumsum(np.pad(flags, padding, constant_values=beyond), axis=-1)
    return total[..., count:] > total[..., :-count]


def _next(flags: Mask) -> NDArray[np.int64]:
    """Return the index of the next set flag at or after each position, or else the length."""
    index = np.where(flags, np.arange(len(flags)), len(flags))
    return np.minimum.accumulate(index[::-1])[::-1]
