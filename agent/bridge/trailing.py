"""Statistics over a window that ends at each entry of a series.

No result depends on where the series was cut, so live and batch advice agree exactly.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Series = NDArray[np.float32]
Flags = NDArray[np.bool_]

_QUANTUM = 2.0**-24  # Values are summed as whole multiples of this, so a running sum never rounds.
_LEAST_PRESENT = 0.75  # A window with a smaller share of its values present has no result.


def mean(values: Series, length: int) -> Series:
    """Return the mean of the last `length` values, or NaN where too many of them are missing.

    Values before the start of the series count as its first.
    """
    missing = np.isnan(values)
    count: float | NDArray[np.floating] = length
    if missing.any():
        if missing.all():  # as is every channel that a source lacks
            return np.full(len(values), np.nan, np.float32)
        present = _sums((~missing).astype(np.int64), length)
        count = np.where(present >= _LEAST_PRESENT * length, present, np.nan)
        values = np.nan_to_num(values)
    sums = _sums((values * np.float32(1 / _QUANTUM)).astype(np.int64), length)
    return np.multiply(sums, _QUANTUM / count, out=np.empty(len(sums), np.float32))


def _sums(values: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    steps = change(values, length)
    steps[0] = length * values[0]
    return np.cumsum(steps, out=steps)


def peak(values: Series, length: int) -> Series:
    """Return the largest of the last `length` values, or NaN where too many are missing."""
    windows = sliding_window_view(np.pad(values, (length - 1, 0), "edge"), len(values))
    return np.where(np.isnan(mean(values, length)), np.nan, np.fmax.reduce(windows))


def always(flags: Flags, length: int) -> Flags:
    """Whether all of the last `length` flags are set. Those before the series began are not."""
    result, covered = flags.copy(), 1
    while covered < length and result.any():
        step = min(covered, length - covered)
        result[step:] &= result[:-step].copy()
        result[:step] = False
        covered += step
    return result


def ever(flags: Flags, length: int) -> Flags:
    """Whether any of the last `length` flags is set."""
    if not flags.any():
        return flags
    return ~always(np.concatenate([np.ones(length, bool), ~flags]), length)[length:]


def change(values: NDArray, steps: int = 1) -> NDArray:
    """Return each value minus the one `steps` before it, or minus the first if there is none."""
    changes = np.empty_like(values)
    changes[:steps] = values[:steps] - values[0]
    np.subtract(values[steps:], values[:-steps], out=changes[steps:])
    return changes


def earlier(values: Series, steps: int) -> Series:
    """Return the value `steps` before each one, or the first value if there is none."""
    steps = min(steps, len(values))
    return np.concatenate([np.full(steps, values[0]), values[: len(values) - steps]])
