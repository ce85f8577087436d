"""What the demo shows: weeks with both calm and storm, and a recall that came in time."""

from typing import TYPE_CHECKING

import numpy as np

from weather_data.clock import DAY, HOUR, MINUTE

if TYPE_CHECKING:
    from weather_data import Weather

    from .advice.advisor import Advisor
    from .dataset.dataset import Dataset

DAYS = 50
_PARTS = 5  # the last is the test part
_ROUGH = 2.0  # m of Hs, from which a small vessel drifts past 10 m on most headings
_SEQUEL = 180  # minutes after a recall in which the excursion must come
_PRELUDE = 2 * MINUTE


def stormy_start(weather: "Weather") -> int:
    """The tick that starts the DAYS whose calmest fifth has the most rough hours."""
    hours = np.arange(weather.start, weather.stop, HOUR)
    rough = np.append(0, np.cumsum(weather.means(hours).wave_height > _ROUGH))
    part = DAYS * DAY // HOUR // _PARTS
    starts = np.arange(0, len(hours) - _PARTS * part, DAY // HOUR)
    by_part = np.diff(rough[starts[:, None] + part * np.arange(_PARTS + 1)])
    return int(hours[starts[by_part.min(axis=1).argmax()]])


def telling_moment(dataset: "Dataset", advisor: "Advisor") -> int:
    """A tick in the test part: just before the recall that the largest drift followed.

    If the operator was never called back, it is just before the largest drift.
    """
    rows = dataset.rows("test", ["tick", "max_drift"])
    free = advisor.advise_rows(dataset, "test")["may_leave"].to_numpy()
    drift = rows["max_drift"].to_numpy()
    recalls = 1 + np.flatnonzero(free[:-1] & ~free[1:])
    chosen = max(recalls, key=lambda row: drift[row : row + _SEQUEL].max(), default=drift.argmax())
    return int(rows["tick"].iloc[chosen]) - _PRELUDE
