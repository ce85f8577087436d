"""The three classes of drift, and the time over which they are predicted."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

CLASSES = ("<5m", "5-10m", ">10m")
PROBABILITIES = "p_under_5m", "p_5_to_10m", "p_over_10m"  # the column for each class
UNKNOWN = -1  # in place of a class, where the drift is not known
HORIZON = 15  # minutes
INNER_RING, OUTER_RING = 5.0, 10.0  # m


def drift_class(drift: ArrayLike) -> NDArray[np.int8]:
    """Return the index into `CLASSES` of each drift in metres, or `UNKNOWN` where it is NaN.

    Exactly 5 m and exactly 10 m both belong to the middle class.
    """
    drift = np.asarray(drift)
    return (drift >= INNER_RING).astype(np.int8) + (drift > OUTER_RING) - np.isnan(drift)
