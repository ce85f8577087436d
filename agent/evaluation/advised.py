"""What an advisor says at the rows of a trial: the same as the console shows."""

from typing import TYPE_CHECKING

import numpy as np

from .trial import PROBABILITIES, Forecast, Trial

if TYPE_CHECKING:
    from ..advisor import Advisor


def advised(trial: Trial, advisor: "Advisor", name: str) -> Forecast:
    advice = advisor.advise_rows(trial.dataset, trial.split)
    return Forecast(
        name,
        advice[list(PROBABILITIES)].to_numpy(np.float64),
        advice["may_leave"].to_numpy(),
        certainty=np.where(advice["unfamiliar"], np.nan, advice["certainty"]),
        top_score=advice["top_score"].to_numpy(),
        case_share=advice["case_share"].to_numpy(),
    )
