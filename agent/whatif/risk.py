"""Estimate the risk from a few simulated runs."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dpsim.engine.ensemble import Tracks

from ..drift import HORIZON
from ..features.minutely import by_minute

Peaks = NDArray[np.float32]  # m, the largest drift in each of some quarters of an hour

# A peak counts in part when it is within about this share of the circle. That steadies the
# estimate, and it ranks risks that are too small to count.
_BLUR = 0.06


def peaks_of(tracks: Tracks) -> Peaks:
    """Return the peak of each member, or of every quarter of an hour within one long run."""
    if tracks.drift.ndim == 2:
        return tracks.drift.max(axis=1)
    return sliding_window_view(by_minute(tracks.drift).max(axis=1), HORIZON).max(axis=1)


def risk_of(peaks: Peaks, circle: float, blur: float = _BLUR) -> float:
    """Return the share of the `peaks` that pass a circle of this radius (m)."""
    return float(np.mean(1 + np.tanh(np.log(peaks / circle, dtype=float) / (2 * blur))) / 2)
