"""A short table of scores without intervals, for tuning and for the demo."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from ..advisor import Advisor
from ..dataset.dataset import Dataset, load_dataset
from ..rule import DEFAULT_CAP
from . import baselines
from .advised import advised
from .scores import scores
from .trial import Trial


def quick_scores(
    dataset: Dataset | str | Path,
    split: str,
    models: Mapping[str, Advisor | ArrayLike],
    *,
    cap: float = DEFAULT_CAP,
    boosting: bool = False,
) -> pd.DataFrame:
    """A row for each model, "always <5m" and persistence; a column for each measure.

    A model is an `Advisor`, or probabilities (rows, 3) in the order of `dataset.rows(split)`.
    """
    trial = Trial(load_dataset(dataset), split, draws=0)
    forecasts = [
        advised(trial, model, name)
        if isinstance(model, Advisor)
        else trial.forecast(name, model, cap)
        for name, model in models.items()
    ]
    forecasts += baselines.forecasts(trial, cap, with_boosting=boosting)
    table = {
        each.name: {name: e.value for name, e in scores(trial, each).estimates.items()}
        for each in forecasts
    }
    return pd.DataFrame(list(table.values()), index=list(table), dtype=float)
