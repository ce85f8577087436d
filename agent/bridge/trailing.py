"""Windows that end at each entry of a series. No result depends on where the series was cut."""

import numpy as np
from numpy.typing import NDArray

from dpsim.compiled import jit

Series = NDArray[np.float32]
Flags = NDArray[np.bool_]

_QUANTUM = 2.0**-24  # a running sum of whole quanta never rounds


@jit
def mean(values: Series, length: int) -> Series:
    """The mean of the last `length` values. Those before the series began count as its first."""
    means = np.empty(len(values), np.float32)
    total = length * np.int64(values[0] / _QUANTUM)
    scale = _QUANTUM / length
    for i in range(len(values)):
        total += np.int64(values[i] / _QUANTUM) - np.int64(values[max(i - length, 0)] / _QUANTUM)
        means[i] = total * scale
    return means


@jit
def peak(values: Series, length: int) -> Series:
    """The largest of the last `length` values."""
    peaks = values.copy()
    for back in range(1, length):
        for i in range(back, len(values)):
            peaks[i] = max(peaks[i], values[i - back])
    return peaks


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


def change(values: Series, steps: int = 1) -> Series:
    """`values` less `earlier(values, steps)`."""
    changes = np.empty_like(values)
    changes[:steps] = values[:steps] - values[0]
    np.subtract(values[steps:], values[:-steps], out=changes[steps:])
    return changes


def earlier(values: Series, steps: int) -> Series:
    """The value `steps` before each; before the series began, its first."""
    steps = min(steps, len(values))
    return np.concatenate([np.full(steps, values[0]), values[: len(values) - steps]])
