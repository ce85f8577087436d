"""Round samples to 16-bit codes, and find each minute's extremes."""

import numpy as np

from weather_data import InputError
from weather_data.clock import MINUTE

from ..compiled import jit
from .layout import LARGEST, MISSING, Codes
from .source import Values


def encode(name: str, values: Values, resolution: float, codes: Codes) -> None:
    """Fill `codes` with the nearest steps to `values`. NaN is stored as a missing sample.

    A value that does not fit 16 bits is an `InputError`, which names the channel `name`.
    """
    if _round(values, np.float32(1 / resolution), codes) > _LIMIT:
        raise InputError(
            f"{name} left the range that a log holds, +-{LARGEST * resolution:g}: it reached "
            f"{np.nanmax(np.abs(values)):g}. Check the input for a wrong unit."
        )


_LIMIT = np.float32(LARGEST).view(np.int32)


@jit
def _round(values: Values, scale: np.float32, codes: Codes) -> int:
    """Fill `codes`, and return the bits of the largest magnitude, since integers vectorise."""
    largest = np.int32(0)
    for i in range(len(values)):
        code = np.rint(values[i] * scale)
        missing = code != code
        size = np.int32(np.float32(code).view(np.int32) & 0x7FFFFFFF)
        largest = max(largest, np.int32(0) if missing else size)
        codes[i] = np.int16(MISSING) if missing else np.int16(np.int32(code))
    return int(largest)


@jit
def minute_extremes(codes: Codes, extremes: Codes) -> None:
    """Fill a row of `extremes` with the minimum and maximum of each whole minute of `codes`."""
    for row in range(len(codes) // MINUTE):
        minute = codes[row * MINUTE : (row + 1) * MINUTE]
        # Subtracting 1 wraps the missing code round to the largest, so the minimum ignores it.
        low, high = np.int16(LARGEST), np.int16(MISSING)
        for i in range(MINUTE):
            low = min(low, np.int16(minute[i] - 1))
            high = max(high, minute[i])
        extremes[row, 0] = np.int16(low + 1)
        extremes[row, 1] = high


def coarsen(extremes: Codes, factor: int) -> Codes:
    """Return the extremes of each `factor` rows of `extremes`."""
    lows, highs = extremes.T.reshape(2, -1, factor)
    return np.stack([(lows - np.int16(1)).min(1) + np.int16(1), highs.max(1)], axis=1)
