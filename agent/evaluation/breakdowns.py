"""A forecast's results by season, sea state, vessel and excursion, and its worst misses."""

from typing import Any

import numpy as np
import pandas as pd

from dpsim import Vessel
from weather_data.clock import HOUR, to_text

from . import measures
from .forecast import Forecast
from .measures import Scores
from .trial import Trial

Records = list[dict[str, Any]]

_SEASONS = ("Dec-Feb", "Mar-May", "Jun-Aug", "Sep-Nov")
# The WMO's sea state code, by significant wave height in metres.
_SEA_STATES = {
    "under 0.5 m": 0.0,
    "0.5-1.25 m": 0.5,
    "1.25-2.5 m": 1.25,
    "2.5-4 m": 2.5,
    "4 m and over": 4.0,
}
_LENGTHS = {"under 30 m": 0.0, "30-60 m": 30.0, "60-100 m": 60.0, "100 m and over": 100.0}
_RISK_EDGES = np.array([0, 0.001, 0.003, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1])
_WORST = 10
_CURVE_POINTS = 400


def by_season(trial: Trial, forecast: Forecast) -> Records:
    return _by_group(trial, forecast, trial.rows["time"].dt.month.to_numpy() % 12 // 3, _SEASONS)


def by_sea_state(trial: Trial, forecast: Forecast) -> Records:
    return _by_size(trial, forecast, trial.rows["true_wave_height"].to_numpy(), _SEA_STATES)


def by_vessel_length(trial: Trial, forecast: Forecast) -> Records:
    vessels = (Vessel.model_validate(log.vessel) for log in trial.dataset.logs)
    lengths = np.array([np.nan if each.unknown else each.hull.length for each in vessels])
    return _by_size(trial, forecast, lengths[trial.rows["log"]], _LENGTHS)


def _by_size(
    trial: Trial, forecast: Forecast, sizes: np.ndarray, least: dict[str, float]
) -> Records:
    """Group the rows by their `sizes`, given the `least` size of each group by its name."""
    group = np.where(np.isnan(sizes), len(least), np.digitize(sizes, list(least.values())[1:]))
    return _by_group(trial, forecast, group, (*least, "not known"))


def _by_group(
    trial: Trial, forecast: Forecast, group: np.ndarray, names: tuple[str, ...]
) -> Records:
    records = []
    for index in np.unique(group):
        inside, share = group == index, trial.bootstrap.proportion
        stated = trial.mean(forecast.risk, inside & forecast.freed)
        records.append(
            {
                "name": names[index],
                "rows": int(inside.sum()),
                "beyond_5m": share(trial.label > 0, inside)._asdict(),
                "time_freed": share(forecast.freed, inside)._asdict(),
                "wrong_leave": share(trial.label > 0, inside & forecast.freed)._asdict(),
                "stated_risk": trial.bootstrap.summarise(stated)._asdict(),
            }
        )
    return records


def excursions(scores: Scores) -> dict[str, Records]:
    """List the warning given before each excursion, for the 5 m and the 10 m ring."""
    return {
        ring: [
            {
                "log": int(warning.excursion.log),
                "time": to_text(warning.excursion.ticks[0]),
                "warning_minutes": warning.minutes,
                "warned": warning.warned,
            }
            for warning in warnings
        ]
        for ring, warnings in scores.warnings.items()
    }


def worst_misses(trial: Trial, forecast: Forecast) -> Records:
    """List the wrong "may leave" advice that preceded the largest drifts.

    Wrong minutes at most an hour apart count as one miss.
    """
    rows = trial.rows.assign(risk=forecast.risk, certainty=forecast.advice["certainty"])
    wrong = rows[forecast.freed & (trial.label > 0)]
    event = ((wrong["tick"].diff() > HOUR) | (wrong["log"].diff() != 0)).cumsum()
    # Several rows have the same largest drift ahead. Take the last, which is nearest to it.
    worst = wrong.loc[wrong[::-1].groupby(event)["max_drift"].idxmax()]
    worst = worst.assign(minutes=event.value_counts().sort_index().to_numpy())
    return [
        {
            "log": int(row.log),
            "time": to_text(row.tick),
            "max_drift": round(float(row.max_drift), 2),
            "risk": float(row.risk),
            "certainty": None if pd.isna(row.certainty) else float(row.certainty),
            "wave_height": _rounded(row.true_wave_height),
            "wrong_minutes": int(row.minutes),
        }
        for row in worst.nlargest(_WORST, "max_drift").itertuples()
    ]


def _rounded(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 2)


def reliability(trial: Trial, forecast: Forecast) -> dict[str, Records]:
    """Return the bins of each reliability diagram, with their stated and observed chances."""
    right = forecast.predicted == trial.label
    claims = {
        "risk_5m": (forecast.risk, trial.label > 0, _RISK_EDGES),
        "risk_10m": (forecast.chances[:, 2], trial.label == 2, _RISK_EDGES),
        "certainty": (forecast.advice["certainty"].to_numpy(), right, None),
        "top_score": (forecast.advice["top_score"].to_numpy(), right, None),
    }
    diagrams = {}
    for name, (stated, happened, edges) in claims.items():
        bins = measures.reliability(trial, stated, happened, edges)
        diagrams[name] = [
            {
                "rows": int(bins.rows[0, i]),
                "stated": float(bins.stated[0, i]),
                "observed": trial.bootstrap.summarise(bins.observed[:, i])._asdict(),
            }
            for i in np.flatnonzero(bins.rows[0])
        ]
    return diagrams


def tradeoff(scores: Scores) -> dict[str, list[float]]:
    """Return the shares of time freed and of wrong "may leave" as the risk threshold rises."""
    points = np.flatnonzero(scores.tradeoff.freed)
    points = points[:: -max(len(points) // _CURVE_POINTS, 1)][::-1]
    return {name: curve[points].tolist() for name, curve in scores.tradeoff._asdict().items()}
