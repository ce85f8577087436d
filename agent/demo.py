"""Choose what the demo shows: weeks with both calm and storm, and a timely recall."""

from typing import TYPE_CHECKING

import numpy as np

from weather_data.clock import DAY, HOUR, MINUTE

if TYPE_CHECKING:
    from weather_data import Weather

    from .advice.advisor import Advisor
    from .dataset.dataset import Dataset

DAYS = 50
_PARTS = 5  # the days are split into this many parts, and the last is the test split
_ROUGH = 2.0  # m of Hs, from which a small vessel drifts past 10 m on most headings
_FOLLOW_UP_MINUTES = 180  # an excursion must come this soon after a recall to count
_LEAD_IN = 2 * MINUTE


def stormy_start(weather: Weather) -> int:
    """Return the first tick of the DAYS days whose calmest fifth has the most rough hours."""
    hours = np.arange(weather.start, weather.stop, HOUR)
    rough = np.append(0, np.cumsum(weather.means(hours).wave_height > _ROUGH))
    part = DAYS * DAY // HOUR // _PARTS
    starts = np.arange(0, len(hours) - _PARTS * part, DAY // HOUR)
    by_part = np.diff(rough[starts[:, None] + part * np.arange(_PARTS + 1)])
    return int(hours[starts[by_part.min(axis=1).argmax()]])


def telling_moment(dataset: Dataset, advisor: Advisor) -> int:
    """Return a tick in the test split, just before the recall that preceded the largest drift.

    If the operator was never called back, the tick is just before the largest drift.
    """
    rows = dataset.rows("test", ["tick", "max_drift"])
    free = advisor.advise_rows(dataset, "test")["may_leave"].to_numpy()
    drift = rows["max_drift"].to_numpy()
    recalls = 1 + np.flatnonzero(free[:-1] & ~free[1:])
    chosen = max(
        recalls, key=lambda row: drift[row : row + _FOLLOW_UP_MINUTES].max(), default=drift.argmax()
    )
    return int(rows["tick"].iloc[chosen]) - _LEAD_IN
