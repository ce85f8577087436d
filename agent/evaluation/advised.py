"""What an advisor says at the rows of a trial: the same as the console shows."""

import numpy as np

from ..advisor import Advisor
from .trial import PROBABILITIES, Forecast, Trial


def advised(trial: Trial, advisor: Advisor, name: str) -> Forecast:
    advice = advisor.advise_rows(trial.dataset, trial.split)
    return Forecast(
        name,
        advice[list(PROBABILITIES)].to_numpy(np.float64),
        advice["may_leave"].to_numpy(),
        certainty=np.where(advice["unfamiliar"], np.nan, advice["certainty"]),
        top_score=advice["top_score"].to_numpy(),
        case_share=advice["case_share"].to_numpy(),
        seen=_rows_seen(trial, advisor) / len(trial.rows),
    )


def _rows_seen(trial: Trial, advisor: Advisor) -> int:
    """How many rows lie in weather that the advisor was trained on, with whatever seed."""
    return sum(
        int(np.diff(np.searchsorted(trial.ticks[rows], span))[0])
        for log, rows in trial.by_log.items()
        for span in advisor.trained_on_weather(trial.dataset.logs[log].weather)
    )
