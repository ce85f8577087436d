"""Every measure of one forecast under its name, and the comparisons between forecasts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from icm import Estimate, wilson

from . import measures
from .baselines import BOOSTING, ORACLE, PERSISTENCE
from .measures import EQUAL_WRONG, Notice
from .trial import Forecast, Sample, Trial, ratio

RINGS = {"5m": 1, "10m": 2}  # the first class beyond each
PAIRED = ("brier", "accuracy", "time_freed", "wrong_leave", "freed_at_equal_wrong")


@dataclass(frozen=True)
class Scores:
    forecast: Forecast
    estimates: dict[str, Estimate]
    samples: dict[str, Sample]
    tradeoff: measures.Tradeoff  # on the rows as they are
    notices: dict[str, list[Notice]]


def scores(trial: Trial, forecast: Forecast) -> Scores:
    tradeoff = measures.tradeoff(trial, forecast)
    recalls, needless = measures.recalls(trial, forecast)
    shares = {
        "accuracy": (forecast.predicted == trial.label, None),
        "paper_accuracy": (forecast.predicted == trial.paper_label, None),
        "time_freed": (forecast.may_leave, None),
        "wrong_leave": (trial.label > 0, forecast.may_leave),
    }
    samples = {
        "brier": measures.brier(trial, forecast),
        **{name: trial.mean(hits, among) for name, (hits, among) in shares.items()},
        "freed_at_equal_wrong": tradeoff.freed_at(EQUAL_WRONG),
        "recalls": recalls,
        "needless_recalls": needless,
        **measures.certainty_measures(trial, forecast),
    }
    estimates = {name: trial.bootstrap.summarise(sample) for name, sample in samples.items()}
    estimates |= {name: trial.bootstrap.proportion(*share) for name, share in shares.items()}
    notices = {ring: measures.notices(trial, forecast, level) for ring, level in RINGS.items()}
    for ring, found in notices.items():
        estimates[f"warned_{ring}"] = wilson(sum(notice.warned for notice in found), len(found))
        middle = np.median([notice.minutes for notice in found]) if found else None
        estimates[f"median_warning_{ring}"] = Estimate.of(middle)
    observed = measures.Tradeoff(tradeoff.freed[0].copy(), tradeoff.wrong[0].copy())
    return Scores(forecast, estimates, samples, observed, notices)


def comparisons(
    trial: Trial, own: Scores, baselines: Mapping[str, Scores], rival: Scores | None
) -> dict[str, Estimate]:
    """The measures that set `own` against a baseline or a rival; undefined without that one."""

    def of(other: Scores | None, measure: str) -> Sample:
        return other.samples[measure] if other else np.full(len(trial.weights), np.nan)

    brier, freed = own.samples["brier"], own.samples["freed_at_equal_wrong"]
    persistence, boosting, oracle = map(baselines.get, (PERSISTENCE, BOOSTING, ORACLE))
    start = of(persistence, "brier")
    samples = {
        "brier_gap_closed": ratio(start - brier, start - of(oracle, "brier")),
        "brier_over_boosting": ratio(brier, of(boosting, "brier")),
        "freed_of_oracle": ratio(freed, of(oracle, "freed_at_equal_wrong")),
        "freed_beyond_persistence": freed - of(persistence, "freed_at_equal_wrong"),
        "freed_of_rival": ratio(own.samples["time_freed"], of(rival, "time_freed")),
    }
    return {name: trial.bootstrap.summarise(sample) for name, sample in samples.items()}


def difference(trial: Trial, one: Scores, other: Scores) -> dict[str, Estimate]:
    """`one` minus `other`, with paired intervals."""
    return {n: trial.bootstrap.summarise(one.samples[n] - other.samples[n]) for n in PAIRED}
