"""Collect samples tick by tick, and hand them over as an array for each channel.

Compiled code puts each value, in radians or as a share, into a buffer that stays in the processor's
cache. Converting and copying a full buffer at once is much quicker than doing so for each value.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import block
from ..log.channels import Channel

SLOTS = 128  # ticks in the buffer
# Each channel has spare slots for `hold`. They also keep the channels from evicting each other.
_WIDTH = SLOTS + 16
_FACTORS = {"degree": 180 / math.pi, "percent": 100}  # by the channel's unit


class Recorder(NamedTuple):
    buffer: NDArray[np.float32]  # `_WIDTH` slots for each channel in turn
    factors: NDArray[np.float32]  # from the value that is put to the channel's unit
    turns: NDArray[np.float32]  # 360 for a channel that is a bearing, and 0 for any other
    table: NDArray[np.float32]  # the result, with a row for each channel


def recorder_of(channels: Mapping[str, Channel], table: NDArray[np.float32]) -> Recorder:
    """Return a recorder that fills `table`, which has a row for each of `channels`."""
    units = [each["unit"] for each in channels.values()]
    signed = [name.endswith(("roll", "pitch")) for name in channels]
    return Recorder(
        np.zeros(len(units) * _WIDTH, np.float32),
        np.array([_FACTORS.get(unit, 1) for unit in units], np.float32),
        np.float32(360) * (np.equal(units, "degree") & ~np.array(signed)),
        table,
    )


@block
def put(recorder: Recorder, row: int, slot: int, value: float) -> None:
    """Store one tick's `value` of the channel `row`."""
    # An unsigned index spares the check for a negative one.
    recorder.buffer[np.uint64(row * _WIDTH + slot)] = value


@block
def hold(recorder: Recorder, row: int, slot: int, value: float, ticks: int) -> None:
    """Put `value` into `slot` and those after it, for up to 16 `ticks` in all."""
    for ahead in range(ticks):
        put(recorder, row, slot + ahead, value)


@block
def flush(recorder: Recorder, slot: int, at: int) -> None:
    """Copy the buffer up to `slot`, which stands for the column `at`, into the table."""
    for row in range(len(recorder.table)):
        factor, turn = recorder.factors[row], recorder.turns[row]
        slots, columns = recorder.buffer[row * _WIDTH :], recorder.table[row, at - slot :]
        for index in range(slot + 1):
            value = factor * slots[index]
            columns[index] = value - turn * np.floor(value * np.float32(1 / 360))
