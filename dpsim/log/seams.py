"""Check whether two segments that were simulated apart join into one unbroken stretch."""

from collections.abc import Mapping

import numpy as np

from weather_data.clock import MINUTE

from .source import Values

TOLERANCE = 0.05  # m; neighbours that differ by more are marked as a break
AXES = ("north", "east")

Track = list[list[float]]  # m along each of the axes, over one minute


def last_minute(samples: Mapping[str, Values]) -> Track:
    """Return the vessel's true track over the last minute of `samples`."""
    return np.round(np.array([samples[axis][-MINUTE:] for axis in AXES], np.float64), 3).tolist()


def mismatch(one: Track, other: Track) -> float:
    """Return the largest distance between two tracks of the same minute, in metres."""
    return round(float(np.hypot(*np.subtract(one, other)).max()), 3)
