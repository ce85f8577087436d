"""From 2 Hz samples to one value a minute."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import MINUTE

from ..trailing import Series


def by_minute(samples: NDArray[Any]) -> NDArray[Any]:
    return samples.reshape(-1, MINUTE)


def average(samples: NDArray[Any]) -> Series:
    return by_minute(samples).mean(axis=1, dtype=np.float32)


def last(samples: Series, before: int = 0) -> Series:
    """Each minute's last sample, or the one so many ticks `before` it."""
    return samples[MINUTE - 1 - before :: MINUTE].copy()
