"""Random numbers addressed by position, so that any stretch of them can be drawn alone."""

from enum import IntEnum
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_BITS = 12
# Equally likely values of a standard normal variable. They are few enough to fit the CPU's cache.
NORMAL = np.array(
    [NormalDist().inv_cdf((index + 0.5) / 2**_BITS) for index in range(2**_BITS)], np.float32
)


class Stream(IntEnum):
    """Each use of a seed draws from a stream of its own."""

    GUSTS = 1
    WAVES = 2
    SENSORS = 3
    JOBS = 4
    EVENTS = 5
    CHOICES = 6


def draws(seed: int, stream: Stream, first: int, rows: int, columns: int) -> NDArray[np.uint16]:
    """Return `rows` rows of an endless table of random indices into NORMAL, from row `first` on.

    A row depends only on the seed, the stream and its number. `columns` must be a multiple of 4.
    """
    words = columns // 4
    bits = np.random.PCG64([seed, stream])
    bits.advance(first * words)
    table = bits.random_raw((rows, words)).view(np.uint16)
    table >>= 16 - _BITS
    return table


def generator(seed: int, stream: Stream, key: int) -> np.random.Generator:
    """Return the random generator for one `key`, such as a day's number, which may be negative."""
    return np.random.default_rng([seed, stream, key % 2**64])
