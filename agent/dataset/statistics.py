"""Count what each split holds: rows, episodes and distinct days of every class."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from weather_data.clock import DAY

from ..drift import CLASSES
from .header import SplitFigures
from .labels import episodes
from .splits import SPLITS, Period, Split

COLUMNS = ["log", "tick", "split", "label", "max_drift", "true_minute_class"]


def split_figures(
    minutes: pd.DataFrame, periods_of: Callable[[int], Sequence[Period]]
) -> dict[Split, SplitFigures]:
    """Return the figures of each split, from the `COLUMNS` of all minutes, left-out ones too.

    `periods_of` gives the periods of the log with each number.
    """
    counts = {split: np.zeros(len(CLASSES), dtype=int) for split in SPLITS}
    for number, log in minutes.groupby("log"):
        ticks, reached = log["tick"].to_numpy(), log["true_minute_class"].cat.codes.to_numpy()
        for start, stop, split in periods_of(number):
            inside = slice(*np.searchsorted(ticks, [start, stop]))
            counts[split] += _count_episodes(ticks[inside], reached[inside])

    figures = {}
    for split in SPLITS:
        rows = minutes[minutes["split"] == split]
        dates = (rows["tick"] // DAY).groupby(rows["label"], observed=False)
        figures[split] = SplitFigures(
            rows=dates.size().tolist(),
            episodes=counts[split].tolist(),
            days=dates.nunique().tolist(),
            mean_max_drift=rows["max_drift"].astype(float).mean() if len(rows) else None,
        )
    return figures


def _count_episodes(ticks: np.ndarray, reached: np.ndarray) -> np.ndarray:
    found = episodes(ticks, reached)
    counts = np.bincount([reached[each].max() for each in found], minlength=len(CLASSES))
    if len(ticks):
        counts[0] = len(found) - 1 + int(reached[0] == 0) + int(reached[-1] == 0) if found else 1
    return counts
