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
_SCALES = np.geomspace(0.8, 1.25, 21)  # the factors by which a circle may be matched to the card
_TIE_BREAK = 0.01  # Of factors that match equally well, this picks the one nearest to 1.


def peaks_of(tracks: Tracks) -> Peaks:
    """Return the peak of each member, or of every quarter of an hour within one long run."""
    if tracks.drift.ndim == 2:
        return tracks.drift.max(axis=1)
    return sliding_window_view(by_minute(tracks.drift).max(axis=1), HORIZON).max(axis=1)


def risk_of(peaks: Peaks, circle: float, blur: float = _BLUR) -> float:
    """Return the share of the `peaks` that pass a circle of this radius (m)."""
    return float(np.mean(1 + np.tanh(np.log(peaks / circle, dtype=float) / (2 * blur))) / 2)


def matching_radius(peaks: Peaks, risk: float, circle: float) -> float:
    """Return the radius near `circle` (m) at which the `peaks` come closest to giving `risk`.

    The card's risk rests on how she has really behaved, which the simulation may have missed.
    """
    radii = circle * _SCALES
    misfits = [abs(risk_of(peaks, each) - risk) for each in radii]
    return float(radii[np.argmin(misfits + _TIE_BREAK * np.abs(np.log(_SCALES)))])
