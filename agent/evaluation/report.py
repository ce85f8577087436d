"""Assemble the results of an evaluation in the shape of `report.json`."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from icm import Estimate, Requirements, effectiveness
from weather_data import InputError
from weather_data.clock import HOUR, to_text
from weather_data.outputs import Format

from ..advice.advisor import Advisor
from ..dataset.header import ROWS
from ..drift import INNER_RING
from . import breakdowns, cautions
from .baselines import ORACLE
from .circles import class_names
from .forecast import Forecast
from .measures import EQUAL_WRONG, Scores, comparisons, difference, scores
from .trial import Trial, ratio

FORMAT = Format("evaluation", 2)
PAPER_ACCURACY = 0.9659  # van der Waa et al., ICAART 2018, doi:10.5220/0006542603140321
PREVALENCES = (0.001, 0.01, 0.05, 0.2, 0.5)


@dataclass(frozen=True)
class Scorecard:
    """The result of `evaluate`.

    Attributes:
        report: The contents of `report.json`, as plain lists and dictionaries.
        advice: A table with a row for each model and scored minute.
    """

    report: dict[str, Any]
    advice: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """The value of each measure (columns) for each model and baseline (rows)."""
        methods = self.report["models"] + self.report["baselines"]
        values = [{n: each["value"] for n, each in m["measures"].items()} for m in methods]
        return pd.DataFrame(values, index=[method["name"] for method in methods], dtype=float)


class Terms(NamedTuple):
    """The advisor whose guards, rule and ICM every model and baseline gets, and its name."""

    name: str
    advisor: Advisor


def scorecard(
    trial: Trial, forecasts: Sequence[Forecast], requirements: Requirements, terms: Terms
) -> Scorecard:
    """Score and rank the models and baselines in `forecasts`, and judge each by `requirements`."""
    scored = [scores(trial, forecast) for forecast in forecasts]
    against = {s.forecast.name: s for s in scored if s.forecast.entry.route == "baseline"}
    models = [each for each in scored if each.forecast.name not in against]
    leaks = {each.forecast.name: cautions.leaks(trial, each, against) for each in models}
    methods = [_method(trial, own, models, against, requirements) for own in scored]
    for method in methods:
        if leaks.get(method["name"]):  # Levels that were reached by a leak are not passed.
            method["moe"]["verdict"] = "leak"
    header = trial.dataset.header
    trusted = terms.advisor.trust_position or not trial.dataset.checks_position
    warnings = [*cautions.about_rows(trial, trusted, forecasts[0].advice)]
    for each in models:
        warnings += [*leaks[each.forecast.name], *cautions.about_entry(trial, each.forecast.entry)]
    report = {
        **FORMAT.stamp(),
        "benchmark": header.benchmark if trial.circle == INNER_RING else "custom",
        "hypothetical": trial.dataset.real_ship,
        "track": trial.dataset.track,
        "dataset": {
            "name": trial.dataset.path.name,
            "sha256": header.files[ROWS].sha256,
            "split": trial.split,
            "start": to_text(trial.ticks.min()),
            "end": to_text(trial.ticks.max()),
            "classes": class_names(trial.circle),
            **trial.figures.model_dump(),
            "logs": [
                {
                    "path": log.path,
                    "vessel": log.vessel["name"],
                    "scenario": log.scenario_name,
                    "seed": log.seed,
                }
                for log in header.logs
            ],
            "credits": trial.dataset.credits,
        },
        "bootstrap": {
            "blocks": trial.bootstrap.n_blocks,
            "block_hours": trial.block_length and trial.block_length // HOUR,
            "resamples": len(trial.weights) - 1,
            "level": trial.bootstrap.level,
        },
        "terms": {"model": terms.name, "digest": terms.advisor.digest},
        "risk_cap": terms.advisor.risk,
        "watch_circle": trial.circle,
        "position_trusted": trusted,
        "equal_wrong": EQUAL_WRONG,
        "paper_accuracy": PAPER_ACCURACY,
        "warnings": warnings,
        "ranking": _ranking(trial, scored, {name for name in leaks if leaks[name]}),
        "models": [
            method | _details(trial, own, scored)
            for method, own in zip(methods, scored, strict=True)
            if own.forecast.name not in against
        ],
        "baselines": [method for method in methods if method["name"] in against],
    }
    advice = [_advice(trial, each.forecast) for each in models]
    return Scorecard(report, pd.concat(advice, ignore_index=True))


def _ranking(trial: Trial, scored: Sequence[Scores], suspected: Set[str]) -> list[dict[str, Any]]:
    """Order all methods by their Brier score. The oracle and a `suspected` leak get no rank."""
    ordered = sorted(scored, key=lambda s: (s.forecast.name in suspected, s.samples["brier"][0]))
    ranked = [each for each in ordered if each.forecast.name not in {*suspected, ORACLE}]
    places = {each.forecast.name: place for place, each in enumerate(ranked, start=1)}
    best = ranked[0].samples["brier"]
    return [
        {
            "name": each.forecast.name,
            "rank": places.get(each.forecast.name),
            "leak": each.forecast.name in suspected,
            "brier_above_best": trial.bootstrap.summarise(
                ratio(each.samples["brier"] - best, best)
            )._asdict(),
        }
        for each in ordered
    ]


def _method(
    trial: Trial,
    own: Scores,
    models: Sequence[Scores],
    baselines: Mapping[str, Scores],
    requirements: Requirements,
) -> dict[str, Any]:
    """Return what the report says of a model and of a baseline alike."""
    forecast, names = own.forecast, np.array(class_names(trial.circle))
    rival = next((other for other in models if other is not own), None)
    rates = effectiveness(
        names[trial.label],
        names[forecast.predicted],
        classes=names.tolist(),
        blocks=trial.bootstrap,
    )
    measures = own.estimates | comparisons(trial, own, baselines, rival)
    measures["seen_in_training"] = Estimate(forecast.entry.seen)
    try:
        assessment = requirements.assess(rates.measures(requirements.prevalences) | measures)
    except ValueError as error:
        raise InputError(str(error)) from None
    return {
        "name": forecast.name,
        "route": forecast.entry.route,
        "verified": forecast.entry.route != "file",
        "measures": _plain(measures),
        "moe": assessment.to_dict(),
        "effectiveness": rates.to_dict(PREVALENCES),
        "tradeoff": breakdowns.tradeoff(own),
    }


def _details(trial: Trial, own: Scores, scored: Sequence[Scores]) -> dict[str, Any]:
    """Return what the report says only of a model."""
    forecast = own.forecast
    return {
        "paired": {
            other.forecast.name: _plain(difference(trial, own, other))
            for other in scored
            if other is not own
        },
        "reliability": breakdowns.reliability(trial, forecast),
        "by_season": breakdowns.by_season(trial, forecast),
        "by_sea_state": breakdowns.by_sea_state(trial, forecast),
        "by_vessel_length": breakdowns.by_vessel_length(trial, forecast),
        "excursions": breakdowns.excursions(own),
        "worst_misses": breakdowns.worst_misses(trial, forecast),
    }


def _plain(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {name: estimate._asdict() for name, estimate in estimates.items()}


def _advice(trial: Trial, forecast: Forecast) -> pd.DataFrame:
    names = class_names(trial.circle)
    marks = ["would_allow_leave", "hypothetical"] * trial.dataset.real_ship
    return trial.rows[["row_id", "time", "tick"]].assign(
        label=pd.Categorical.from_codes(trial.label, names, ordered=True),
        predicted=pd.Categorical.from_codes(forecast.predicted, names, ordered=True),
        **forecast.advice[["certainty", "may_leave", "risk", "level", *marks]],
        model=forecast.name,
    )
