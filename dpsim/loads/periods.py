"""The grid of peak periods on which wave drift, wave motion and the wave filter are tabulated."""

import math

import numpy as np

from ..compiled import block

_SHORTEST, _LONGEST, _COUNT = 1.0, 30.0, 200
PERIODS = np.geomspace(_SHORTEST, _LONGEST, _COUNT)  # s, 1.7% apart
FREQUENCIES = np.arange(1, 257) / 256  # Hz, over which each period's spectrum is summed
_PER_LOG = (_COUNT - 1) / math.log(_LONGEST / _SHORTEST)


@block
def period_index(period: float) -> int:
    """Return the index of the entry in PERIODS that is nearest to `period` (s)."""
    return int(_PER_LOG * math.log(min(max(period, _SHORTEST), _LONGEST) / _SHORTEST) + 0.5)
