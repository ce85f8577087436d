"""Episodes: minutes of 5 m or more, told apart by an hour under 5 m."""

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import HOUR


def episodes(ticks: NDArray[np.int64], minute_class: NDArray[np.int8]) -> list[NDArray[np.intp]]:
    """For each episode of one log, the positions of its minutes that reached 5 m or more."""
    out = np.flatnonzero(minute_class > 0)
    if not len(out):
        return []
    return np.split(out, np.flatnonzero(np.diff(ticks[out]) > HOUR) + 1)
