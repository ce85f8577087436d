"""The measures of a forecast's probabilities, advice, warnings and certainty.

Most single measures return a `Sample` (see `trial`). `scores` gathers them all, with confidence
intervals, and `comparisons` and `difference` set one forecast against another.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from icm import Estimate, wilson
from weather_data.clock import MINUTE

from ..drift import CLASSES, HORIZON
from .baselines import BOOSTING, ORACLE, PERSISTENCE
from .forecast import Forecast, Probabilities
from .trial import Excursion, Sample, Trial, ratio

EQUAL_WRONG = 0.001  # methods' time freed is compared at this share of wrong "may leave"
MIN_WARNING_MINUTES = 2  # an excursion counts as warned after this long without "may leave"
WATCH_MINUTES = 12 * 60

_THRESHOLDS = 2000
_CALIBRATION_BINS = 15

RINGS = {"5m": 1, "10m": 2}  # the lowest class beyond each ring
PAIRED = ("brier", "accuracy", "time_freed", "wrong_leave", "freed_at_equal_wrong")


def brier(trial: Trial, probabilities: Probabilities, allowance: ArrayLike = 0) -> Sample:
    """Return the Brier score: squared error summed over the classes, from 0 (perfect) to 2.

    `allowance` is taken off each row's error.
    """
    errors = np.square(probabilities - np.eye(len(CLASSES))[trial.label]).sum(axis=1)
    return trial.mean(np.subtract(errors, allowance))


class Tradeoff(NamedTuple):
    """The shares of time freed and of wrong "may leave", as the threshold on risk rises.

    Both have shape (samples, thresholds).
    """

    freed: Sample
    wrong: Sample

    def freed_at(self, wrong: float) -> Sample:
        """Return the largest share of time freed with at most this share of wrong advice."""
        return np.where(self.wrong <= wrong, self.freed, 0).max(axis=1)


def tradeoff(trial: Trial, forecast: Forecast) -> Tradeoff:
    """Grant leave at each minute under a threshold of risk, unless a guard forbids it."""
    risk = np.where(forecast.blocked, np.inf, forecast.risk)
    # Minutes of equal risk fall in one bin, so that their order in time decides nothing.
    allowed = np.sort(risk[~forecast.blocked])[::-1]
    levels = np.unique(np.append(allowed[:: max(len(risk) // _THRESHOLDS, 1)], 0))
    bins, count = np.searchsorted(levels, risk), len(levels) + 1  # The last holds the forbidden.
    granted = trial.totals(bins, count, 1).cumsum(axis=1)
    wrong = trial.totals(bins, count, trial.label > 0).cumsum(axis=1)
    return Tradeoff((granted / granted[:, -1:])[:, :-1], ratio(wrong, granted)[:, :-1])


def recalls(trial: Trial, forecast: Forecast) -> tuple[Sample, Sample]:
    """Count withdrawals of "may leave" per 12-hour watch: all of them, and the needless ones.

    A withdrawal is needless if every minute until leave is granted again has the label <5m.
    """
    leave = forecast.freed
    recalled = ~leave & np.roll(leave, 1) & trial.follows
    spell = np.cumsum((leave != np.roll(leave, 1)) | ~trial.follows)
    needed = np.bincount(spell, trial.label > 0)[spell] > 0
    return WATCH_MINUTES * trial.mean(recalled), WATCH_MINUTES * trial.mean(recalled & ~needed)


class ExcursionWarning(NamedTuple):
    """The warning that one excursion had."""

    excursion: Excursion
    minutes: int  # whole minutes without "may leave" before the ring was first crossed
    warned: bool  # whether every crossing in the excursion had enough warning


def excursion_warnings(trial: Trial, forecast: Forecast, level: int) -> list[ExcursionWarning]:
    """Return the warning before each excursion into class `level` or above.

    Excursions with too few scored rows before them to allow a warning are left out.
    """
    # Each advice stays on show for up to a minute. Nothing is known of the advice before a run of
    # consecutive rows, so a warning is counted only from the start of that run.
    shown_until = np.where(forecast.freed, trial.ticks + MINUTE, trial.ticks)
    known = np.flatnonzero(forecast.freed | ~trial.follows)
    ticks_of = {log: trial.ticks[rows] for log, rows in trial.by_log.items()}
    found = []
    for excursion in trial.excursions(level, after=MIN_WARNING_MINUTES + 1):
        began = excursion.ticks - MINUTE  # the crossing came after this
        before = trial.by_log[excursion.log][np.searchsorted(ticks_of[excursion.log], began)]
        last = known[np.searchsorted(known, before, side="right") - 1]
        minutes = np.maximum(began - shown_until[last], 0) // MINUTE
        late = forecast.freed[last] & (minutes < MIN_WARNING_MINUTES)
        found.append(ExcursionWarning(excursion, int(minutes[0]), not late.any()))
    return found


class Reliability(NamedTuple):
    """Stated and observed probabilities in bins. Each field has shape (samples, bins)."""

    rows: Sample
    stated: Sample
    observed: Sample

    @property
    def error(self) -> Sample:
        """The expected calibration error: the mean gap between stated and observed probability."""
        distance = np.nansum(self.rows * np.abs(self.stated - self.observed), axis=1)
        return ratio(distance, self.rows.sum(axis=1))


def reliability(
    trial: Trial,
    stated: NDArray[np.floating],
    happened: NDArray[np.bool_],
    edges: NDArray[np.floating] | None = None,
) -> Reliability:
    """Compare `stated` probabilities with what `happened`, in equal bins or between `edges`.

    Rows where `stated` is NaN are left out.
    """
    edges = np.linspace(0, 1, _CALIBRATION_BINS + 1) if edges is None else edges
    given, count = ~np.isnan(stated), len(edges) - 1
    bins = np.searchsorted(edges[1:-1], stated, side="right")
    rows = trial.totals(bins, count, given)
    means = (
        ratio(trial.totals(bins, count, np.where(given, x, 0)), rows) for x in (stated, happened)
    )
    return Reliability(rows, *means)


def certainty_measures(trial: Trial, forecast: Forecast) -> dict[str, Sample]:
    """Compare ICM's certainty with the forecast's own, on the rows where ICM gives one."""
    certainty, top_score = (forecast.advice[name].to_numpy() for name in ("certainty", "top_score"))
    right, given = forecast.predicted == trial.label, ~np.isnan(certainty)
    own, top = (trial.mean((each - right) ** 2, given) for each in (certainty, top_score))
    return {
        "certainty_given": trial.mean(given),
        "certainty_ece": reliability(trial, certainty, right).error,
        "certainty_brier": own,
        "top_score_brier": top,
        "certainty_brier_ratio": ratio(own, top),
    }


@dataclass(frozen=True)
class Scores:
    """All measures of one forecast."""

    forecast: Forecast
    estimates: dict[str, Estimate]
    samples: dict[str, Sample]
    tradeoff: Tradeoff  # without resampling
    warnings: dict[str, list[ExcursionWarning]]


def scores(trial: Trial, forecast: Forecast) -> Scores:
    curve = tradeoff(trial, forecast)
    withdrawals, needless = recalls(trial, forecast)
    entry = forecast.entry
    likeliest = entry.probabilities.argmax(axis=1)
    shares = {
        "accuracy": (likeliest == trial.label, None),
        "paper_accuracy": (likeliest == trial.paper_label, None),
        "time_freed": (forecast.freed, None),
        "quiet_time_freed": (forecast.freed, trial.label == 0),
        "wrong_leave": (trial.label > 0, forecast.freed),
    }
    samples = {
        "brier": brier(trial, entry.probabilities, entry.sampling_error),
        "brier_after_icm": brier(trial, forecast.chances),
        **{name: trial.mean(hits, among) for name, (hits, among) in shares.items()},
        "freed_at_equal_wrong": curve.freed_at(EQUAL_WRONG),
        "recalls": withdrawals,
        "needless_recalls": needless,
        **certainty_measures(trial, forecast),
    }
    estimates = {name: trial.bootstrap.summarise(sample) for name, sample in samples.items()}
    estimates |= {name: _share(trial, *share) for name, share in shares.items()}
    warnings = {ring: excursion_warnings(trial, forecast, level) for ring, level in RINGS.items()}
    for ring, found in warnings.items():
        estimates[f"warned_{ring}"] = wilson(sum(warning.warned for warning in found), len(found))
        middle = np.median([warning.minutes for warning in found]) if found else None
        estimates[f"median_warning_{ring}"] = Estimate.of(middle)
    observed = Tradeoff(curve.freed[0].copy(), curve.wrong[0].copy())
    return Scores(forecast, estimates, samples, observed, warnings)


def _share(trial: Trial, hits: ArrayLike, among: ArrayLike | None) -> Estimate:
    """Estimate a share of minutes, with an interval that allows for their dependence.

    Resampling shows no spread in a share of 0 or 1. One excursion labels a whole horizon of minutes
    alike, so Wilson's interval then counts horizons and not minutes.
    """
    share = trial.bootstrap.proportion(hits, among)
    if share.value is None or 0 < share.value < 1:
        return share
    horizons = (len(trial.label) if among is None else np.count_nonzero(among)) / HORIZON
    return trial.bootstrap.widen(share, wilson(share.value * horizons, horizons))


def comparisons(
    trial: Trial, own: Scores, baselines: Mapping[str, Scores], rival: Scores | None
) -> dict[str, Estimate]:
    """Compare `own` with the baselines and a rival. A measure is undefined if one is absent."""

    def of(other: Scores | None, measure: str) -> Sample:
        return other.samples[measure] if other else np.full(len(trial.weights), np.nan)

    brier, freed = own.samples["brier"], own.samples["freed_at_equal_wrong"]
    persistence, boosting, oracle = map(baselines.get, (PERSISTENCE, BOOSTING, ORACLE))
    start = of(persistence, "brier")
    samples = {
        "brier_gap_closed": ratio(start - brier, start - of(oracle, "brier")),
        "brier_below_persistence": ratio(start - brier, start),
        "icm_gain": ratio(brier - own.samples["brier_after_icm"], brier),
        "brier_over_boosting": ratio(brier, of(boosting, "brier")),
        "freed_of_oracle": ratio(freed, of(oracle, "freed_at_equal_wrong")),
        "freed_beyond_persistence": freed - of(persistence, "freed_at_equal_wrong"),
        "freed_of_rival": ratio(own.samples["time_freed"], of(rival, "time_freed")),
    }
    return {name: trial.bootstrap.summarise(sample) for name, sample in samples.items()}


def difference(trial: Trial, one: Scores, other: Scores) -> dict[str, Estimate]:
    """Return each paired measure of `one` minus that of `other`, with its interval."""
    return {n: trial.bootstrap.summarise(one.samples[n] - other.samples[n]) for n in PAIRED}
