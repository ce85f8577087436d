"""Round samples to codes of 16 or 32 bits, and find each minute's extremes."""

import numpy as np

from weather_data import InputError
from weather_data.clock import MINUTE

from ..compiled import jit
from .layout import Codes
from .source import Values

# The largest code of 2 bytes and of 4 bytes that a float32 can hold.
_LARGEST = {2: np.float32(2**15 - 1), 4: np.float32(2**31 - 2**7)}


def encode(name: str, values: Values, resolution: float, codes: Codes) -> None:
    """Fill `codes` with the nearest steps to `values`. NaN is stored as a missing sample.

    A value that does not fit the codes is an `InputError`, which names the channel `name`.
    """
    if len(values) > len(codes):  # Compiled code would write past the end.
        raise ValueError(f"{len(values)} values of {name} do not fit {len(codes)} codes.")
    largest = _LARGEST[codes.itemsize]
    if _round(values, np.float32(1 / resolution), codes) > largest.view(np.int32):
        raise InputError(
            f"{name} left the range that a log holds, +-{largest * resolution:g}: it reached "
            f"{np.nanmax(np.abs(values)):g}. Check the input for a wrong unit."
        )


@jit
def _round(values: Values, scale: np.float32, codes: Codes) -> int:
    """Fill `codes`, and return the bits of the largest magnitude, since integers vectorise."""
    largest, kind, lowest = np.int32(0), codes.dtype.type, np.iinfo(codes.dtype).min
    for i in range(len(values)):
        code = np.rint(values[i] * scale)
        missing = code != code
        size = np.int32(np.float32(code).view(np.int32) & 0x7FFFFFFF)
        largest = max(largest, np.int32(0) if missing else size)
        codes[i] = kind(lowest) if missing else kind(np.int32(code))
    return int(largest)


@jit
def minute_extremes(codes: Codes, extremes: Codes) -> None:
    """Fill a row of `extremes` with the minimum and maximum of each whole minute of `codes`."""
    kind, limits = codes.dtype.type, np.iinfo(codes.dtype)
    for row in range(len(codes) // MINUTE):
        minute = codes[row * MINUTE : (row + 1) * MINUTE]
        # Subtracting 1 wraps the missing code round to the largest, so the minimum ignores it.
        low, high = kind(limits.max), kind(limits.min)
        for i in range(MINUTE):
            low = min(low, kind(minute[i] - 1))
            high = max(high, minute[i])
        extremes[row, 0] = kind(low + 1)
        extremes[row, 1] = high


def coarsen(extremes: Codes, factor: int) -> Codes:
    """Return the extremes of each `factor` rows of `extremes`."""
    lows, highs = extremes.T.reshape(2, -1, factor)
    return np.stack([(lows - 1).min(1) + 1, highs.max(1)], axis=1)
