"""Reduce 2 Hz samples to one value a minute. A minute with a missing sample gives NaN."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import MINUTE, SECOND

from ..bridge.trailing import Series

THIN = 2 * SECOND  # A sample this often is enough for the mean of anything slower than a wave.


def by_minute(samples: NDArray[Any]) -> NDArray[Any]:
    return samples.reshape(-1, MINUTE)


def average(samples: NDArray[Any], step: int = 1) -> Series:
    """Return each minute's mean of samples that are `step` ticks apart."""
    return samples.reshape(-1, MINUTE // step).mean(axis=1, dtype=np.float32)


def largest(samples: Series) -> Series:
    """Return each minute's largest sample."""
    return np.maximum.reduceat(samples, np.arange(0, len(samples), MINUTE))


def thinned(samples: Series, step: int = THIN) -> Series:
    """Return one sample in every `step`, chosen so that each minute's last is among them."""
    return samples[step - 1 :: step]


def last(samples: Series, before: int = 0) -> Series:
    """Return each minute's last sample, or the one that is `before` ticks earlier."""
    return samples[MINUTE - 1 - before :: MINUTE].copy()
