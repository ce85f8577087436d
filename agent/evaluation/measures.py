"""How good a forecast's probabilities, advice and certainty are. Each result is a `Sample`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import MINUTE

from ..advice import CLASSES
from .trial import Excursion, Forecast, Sample, Trial, ratio

EQUAL_WRONG = 0.001  # methods' time freed is compared at this share of wrong "may leave"
NOTICE = 2  # minutes without "may leave" that make an excursion a warned one
WATCH = 12 * 60  # minutes

_THRESHOLDS = 2000
_CALIBRATION_BINS = 15


def brier(trial: Trial, forecast: Forecast) -> Sample:
    """Squared error summed over the three classes: 0 is perfect, 2 the worst."""
    errors = np.square(forecast.probabilities - np.eye(len(CLASSES))[trial.label]).sum(axis=1)
    return trial.mean(errors - forecast.sampling_error)


class Tradeoff(NamedTuple):
    """Leave granted at all minutes up to each rising threshold of risk: (samples, thresholds)."""

    freed: Sample
    wrong: Sample

    def freed_at(self, wrong: float) -> Sample:
        """The most time that any threshold frees with at most this share wrong."""
        return np.where(self.wrong <= wrong, self.freed, 0).max(axis=1)


def tradeoff(trial: Trial, forecast: Forecast) -> Tradeoff:
    risk = forecast.risk if forecast.ranking is None else forecast.ranking
    # Minutes of equal risk fall in one bin, so that their order in time decides nothing.
    levels = np.unique(np.sort(risk)[::-1][:: max(len(risk) // _THRESHOLDS, 1)])
    bins = np.searchsorted(levels, risk)
    granted = trial.totals(bins, len(levels), 1).cumsum(axis=1)
    wrong = trial.totals(bins, len(levels), trial.label > 0).cumsum(axis=1)
    return Tradeoff(granted / granted[:, -1:], ratio(wrong, granted))


def recalls(trial: Trial, forecast: Forecast) -> tuple[Sample, Sample]:
    """Withdrawals of "may leave" in a 12-hour watch: all, and the needless ones.

    One is needless if every minute until leave is granted again has the label <5m.
    """
    leave = forecast.may_leave
    recalled = ~leave & np.roll(leave, 1) & trial.follows
    spell = np.cumsum((leave != np.roll(leave, 1)) | ~trial.follows)
    needed = np.bincount(spell, trial.label > 0)[spell] > 0
    return WATCH * trial.mean(recalled), WATCH * trial.mean(recalled & ~needed)


class Notice(NamedTuple):
    """The warning that one excursion had."""

    excursion: Excursion
    minutes: int  # surely free of "may leave" before it first got there
    warned: bool  # every time that it got there


def notices(trial: Trial, forecast: Forecast, level: int) -> list[Notice]:
    """The warning before each excursion into class `level` or beyond that could have had one."""
    # Advice given at a row stands for up to a minute; a stretch of rows starts with none known.
    shown_until = np.where(forecast.may_leave, trial.ticks + MINUTE, trial.ticks)
    known = np.flatnonzero(forecast.may_leave | ~trial.follows)
    found = []
    for excursion in trial.excursions(level, after=NOTICE + 1):
        rows = trial.by_log[excursion.log]
        began = excursion.ticks - MINUTE  # the crossing came after this
        before = rows[np.searchsorted(trial.ticks[rows], began)]
        last = known[np.searchsorted(known, before, side="right") - 1]
        minutes = np.maximum(began - shown_until[last], 0) // MINUTE
        late = forecast.may_leave[last] & (minutes < NOTICE)
        found.append(Notice(excursion, int(minutes[0]), not late.any()))
    return found


class Reliability(NamedTuple):
    """Stated against observed probability in bins: (samples, bins)."""

    rows: Sample
    stated: Sample
    observed: Sample

    @property
    def error(self) -> Sample:
        """Expected calibration error: the mean distance between the two, over the rows."""
        distance = np.nansum(self.rows * np.abs(self.stated - self.observed), axis=1)
        return ratio(distance, self.rows.sum(axis=1))


def reliability(
    trial: Trial,
    stated: NDArray[np.floating],
    happened: NDArray[np.bool_],
    edges: NDArray[np.floating] | None = None,
) -> Reliability:
    """Rows with nothing `stated` (NaN) are left out. Bins are equal unless `edges` are given."""
    edges = np.linspace(0, 1, _CALIBRATION_BINS + 1) if edges is None else edges
    given, count = ~np.isnan(stated), len(edges) - 1
    bins = np.searchsorted(edges[1:-1], stated, side="right")
    rows = trial.totals(bins, count, given)
    means = (
        ratio(trial.totals(bins, count, np.where(given, x, 0)), rows) for x in (stated, happened)
    )
    return Reliability(rows, *means)


def certainty_measures(trial: Trial, forecast: Forecast) -> dict[str, Sample]:
    """ICM's certainty beside the calibrated top score, on the rows where it gives one."""
    if forecast.certainty is None or forecast.top_score is None or forecast.case_share is None:
        return {}
    right, given = forecast.predicted == trial.label, ~np.isnan(forecast.certainty)
    own, top = (
        trial.mean((x - right) ** 2, given) for x in (forecast.certainty, forecast.top_score)
    )
    return {
        "certainty_given": trial.mean(given),
        "certainty_ece": reliability(trial, forecast.certainty, right).error,
        "certainty_brier": own,
        "top_score_brier": top,
        "certainty_brier_ratio": ratio(own, top),
        "case_share": np.array([np.median(forecast.case_share[given]) if given.any() else np.nan]),
    }
