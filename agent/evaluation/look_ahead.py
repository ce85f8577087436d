"""Test whether probabilities were made with knowledge of later minutes.

Wave groups and gusts are random. From three minutes ahead on, nobody can know whether one minute
will have more drift than those on either side. So the change of an honest risk from one minute to
the next is uncorrelated with those later ups and downs. A risk that was computed from later rows,
or smoothed over them, moves with them at the leads that it used.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import HOUR

from ..drift import HORIZON
from .forecast import Probabilities
from .trial import Trial

LEADS = range(3, 61)  # minutes. The slow motion and the gusts tell a little about the first two.
# Standard errors. Honest models reach about 4 over all the leads, and a leak tens.
THRESHOLD = 6.0

_WIDE = 4  # minutes
_LEAST_DRIFT = 0.01  # m
_LEAST_RISK = 1e-3


class LookAhead(NamedTuple):
    """The strongest sign that a risk follows later drift."""

    score: float  # in standard errors
    minutes: int  # the lead at which it was found

    @property
    def found(self) -> bool:
        return self.score > THRESHOLD


def look_ahead(trial: Trial, probabilities: Probabilities) -> LookAhead:
    """Compare the changes of the risk in `probabilities` with the later measured drift."""
    risk = np.clip(1 - probabilities[:, 0], 0, 1)
    odds = np.log((risk + _LEAST_RISK) / (1 - risk + _LEAST_RISK))
    change = np.diff(odds, prepend=0) * trial.follows
    changes = np.array([change, np.sign(change)])  # The signs alone show a small leak better.
    run = np.cumsum(~trial.follows)
    # Products within an hour are summed first, because neighbouring minutes are not independent.
    hours = np.flatnonzero(np.diff(trial.ticks // HOUR, prepend=-1) | ~trial.follows)
    strongest = LookAhead(0.0, LEADS[0])
    for series, weights, leads in _unforeseeable(trial):
        contrast = np.nan_to_num(weights @ [_later(series, step) for step in range(len(weights))])
        for lead in leads:
            unbroken = _later(run, lead + len(weights) - 1) == run
            sums = np.add.reduceat(changes * (_later(contrast, lead) * unbroken), hours, axis=1)
            scores = np.abs(sums.sum(axis=1)) / np.sqrt(np.square(sums).sum(axis=1) + 1e-30)
            strongest = max(strongest, LookAhead(float(scores.max()), lead))
    return strongest


def _unforeseeable(trial: Trial) -> Iterator[tuple[NDArray, NDArray, range]]:
    """Yield a series, weights for some of its minutes, and the leads at which the sum is random."""
    peaks = trial.rows["drift_peak_1"].astype(float)
    drift = np.log(np.maximum(peaks.to_numpy(), _LEAST_DRIFT))
    # A second difference is blind to a trend, which can be foreseen. The wide one shows a smoothing
    # that has no sharp edge.
    for width in 1, _WIDE:
        yield drift, np.repeat([1, -2, 1], width), LEADS
    # A leaked label jumps when the first crossing of an excursion comes into its horizon, and
    # an honest risk no more then than in the minutes before.
    outside = peaks >= trial.circle
    first = outside & (outside.rolling(HORIZON, min_periods=1).sum() == 1)
    yield (
        first.to_numpy(float),
        np.array([2 * _WIDE, *[-1] * 2 * _WIDE]),
        range(HORIZON, LEADS.stop),
    )


def _later(values: NDArray, rows: int) -> NDArray:
    """Return the value that stands this many rows further on, or 0 past the end."""
    return np.pad(values[rows:], (0, min(rows, len(values))))
