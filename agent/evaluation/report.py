"""Assemble the results of an evaluation in the shape of `report.json`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from icm import Estimate, Requirements, effectiveness
from weather_data import InputError
from weather_data.clock import HOUR, to_text
from weather_data.outputs import Format

from ..dataset.datasheet import FEW_EPISODES, scarce_classes
from ..dataset.header import ROWS
from ..drift import INNER_RING
from . import breakdowns
from .baselines import BOOSTING, ORACLE
from .circles import at_circle, class_names
from .measures import EQUAL_WRONG, Scores, comparisons, difference, scores
from .trial import Forecast, Trial

FORMAT = Format("evaluation", 1)
PAPER_ACCURACY = 0.9659  # van der Waa et al., ICAART 2018, doi:10.5220/0006542603140321
PREVALENCES = (0.001, 0.01, 0.05, 0.2, 0.5)

# A Brier score below this share of the best baseline's suggests a leak. Even the oracle reaches
# only 0.95 of boosting's.
_LEAK_RATIO = 0.8
_TRUSTED = (
    "The position is trusted: leave is granted although no second sensor confirms it. That is so "
    "with --trust-position, and for every dataset of format version 1."
)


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


def scorecard(
    trial: Trial,
    models: Sequence[Forecast],
    baselines: Sequence[Forecast],
    requirements: Requirements,
    cap: float,
    trust_position: bool = False,
) -> Scorecard:
    """Score `models` beside `baselines`, and judge each model by `requirements`."""
    scored = [scores(trial, forecast) for forecast in models]
    against = {forecast.name: scores(trial, forecast) for forecast in baselines}
    header = trial.dataset.header
    trusted = trust_position or not trial.dataset.checks_position
    report = {
        **FORMAT.stamp(),
        "benchmark": header.benchmark if trial.circle == INNER_RING else "custom",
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
                    "scenario": log.scenario["name"],
                    "seed": log.seed,
                }
                for log in header.logs
            ],
            "credits": trial.dataset.credits,
        },
        "bootstrap": {
            "blocks": trial.bootstrap.n_blocks,
            "block_hours": trial.block_length // HOUR,
            "resamples": len(trial.weights) - 1,
            "level": trial.bootstrap.level,
        },
        "risk_cap": cap,
        "watch_circle": trial.circle,
        "position_trusted": trusted,
        "equal_wrong": EQUAL_WRONG,
        "paper_accuracy": PAPER_ACCURACY,
        "warnings": [_TRUSTED] * trusted + _warnings(trial, scored, against),
        "models": [_model(trial, own, scored, against, requirements) for own in scored],
        "baselines": [_method(each, each.estimates) for each in against.values()],
    }
    return Scorecard(
        report, pd.concat([_advice(trial, each) for each in models], ignore_index=True)
    )


def _model(
    trial: Trial,
    own: Scores,
    models: list[Scores],
    baselines: dict[str, Scores],
    requirements: Requirements,
) -> dict[str, Any]:
    forecast, names = own.forecast, np.array(class_names(trial.circle))
    rivals = [other for other in models if other is not own]
    rates = effectiveness(
        names[trial.label],
        names[forecast.predicted],
        classes=names.tolist(),
        blocks=trial.bootstrap,
    )
    measures = own.estimates | comparisons(trial, own, baselines, rivals[0] if rivals else None)
    measures["seen_in_training"] = Estimate(forecast.seen)
    try:
        assessment = requirements.assess(rates.measures(requirements.prevalences) | measures)
    except ValueError as error:
        raise InputError(str(error)) from None
    return _method(own, measures) | {
        "moe": assessment.to_dict(),
        "effectiveness": rates.to_dict(PREVALENCES),
        "paired": {
            other.forecast.name: _plain(difference(trial, own, other))
            for other in [*rivals, *baselines.values()]
        },
        "reliability": breakdowns.reliability(trial, forecast),
        "by_season": breakdowns.by_season(trial, forecast),
        "by_sea_state": breakdowns.by_sea_state(trial, forecast),
        "excursions": breakdowns.excursions(own),
        "worst_misses": breakdowns.worst_misses(trial, forecast),
    }


def _method(own: Scores, measures: dict[str, Estimate]) -> dict[str, Any]:
    return {
        "name": own.forecast.name,
        "measures": _plain(measures),
        "tradeoff": breakdowns.tradeoff(own),
    }


def _plain(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {name: estimate._asdict() for name, estimate in estimates.items()}


def _warnings(trial: Trial, models: list[Scores], baselines: dict[str, Scores]) -> list[str]:
    found = []
    if scarce := scarce_classes(trial.figures):
        found.append(
            f"These rows hold under {FEW_EPISODES} episodes of "
            f"{at_circle(' and '.join(scarce), trial.circle)}, so every score is rough. A longer "
            "log gives surer ones."
        )
    # On few episodes boosting learns too little to be a yardstick.
    best = baselines.get(ORACLE, None if scarce else baselines[BOOSTING])
    for each in models:
        name, seen = each.forecast.name, each.forecast.seen
        found += each.forecast.warnings
        if seen:
            found.append(
                f"{name} was trained on the weather of {seen:.1%} of these rows, so its scores "
                "flatter it. Score it on a time or a site that it has not seen."
            )
        if best and each.samples["brier"][0] < _LEAK_RATIO * best.samples["brier"][0]:
            found.append(
                f"{name} scores far better than the {best.forecast.name} baseline. Look for a "
                "leak: inputs other than the features, or training on the rows scored."
            )
    return found


def _advice(trial: Trial, forecast: Forecast) -> pd.DataFrame:
    names = class_names(trial.circle)
    return trial.rows[["row_id", "time", "tick"]].assign(
        label=pd.Categorical.from_codes(trial.label, names, ordered=True),
        predicted=pd.Categorical.from_codes(forecast.predicted, names, ordered=True),
        certainty=np.nan if forecast.certainty is None else forecast.certainty,
        may_leave=forecast.may_leave,
        risk=forecast.risk,
        level=np.int8(0) if forecast.level is None else forecast.level,
        model=forecast.name,
    )
