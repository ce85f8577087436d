"""How the forecast has done on one ship: what it expected of her, and what she did."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..drift import INNER_RING


class ShipScore(NamedTuple):
    """Counts of the quarters of an hour of the last 30 days that had a forecast and an outcome."""

    quarters: int
    passed: int  # those in which she was measured outside the watch circle
    expected: float  # how many the forecast expected: the sum of its risks
    unforeseen: int  # those of `passed` whose forecast risk was at or under the cap
    watch_circle: float = INNER_RING  # m

    @property
    def text(self) -> str:
        if not self.quarters:
            return "The forecast has not been checked on this ship yet."
        quarters = f"{self.quarters:,} quarter{'s' * (self.quarters > 1)} of an hour"
        counted = (
            f"So far this ship passed {self.watch_circle:g} m in {self.passed or 'none'} of "
            f"{quarters}, against {self.expected:.1f} forecast."
        )
        if not self.passed:
            return counted
        return f"{counted} The forecast missed {self.unforeseen or 'none'} of them."


def scored(
    risk: NDArray[np.floating], drift: NDArray[np.floating], circle: float, cap: float
) -> ShipScore:
    """Score the `risk` of each quarter, if it had one, by the largest `drift` (m) in it."""
    known = ~np.isnan(risk)
    risk, passed = risk[known], drift[known] >= circle
    unforeseen = int(np.count_nonzero(passed & (risk <= cap)))
    return ShipScore(len(risk), int(passed.sum()), float(risk.sum()), unforeseen, circle)
