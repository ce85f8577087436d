"""The grid of peak periods on which whatever depends on the sea's period is tabulated."""

import math

import numpy as np

from ..compiled import block

_SHORTEST, _LONGEST, _COUNT = 1.0, 30.0, 200
PERIODS = np.geomspace(_SHORTEST, _LONGEST, _COUNT)  # s, 1.7% apart
_PER_LOG = (_COUNT - 1) / math.log(_LONGEST / _SHORTEST)


@block
def period_index(period: float) -> int:
    """Index of the nearest of PERIODS."""
    return int(_PER_LOG * math.log(min(max(period, _SHORTEST), _LONGEST) / _SHORTEST) + 0.5)
