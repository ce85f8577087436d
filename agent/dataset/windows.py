"""Raw 2 Hz channels that end at each row, for sequence models."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dpsim import Source
from weather_data import InputError
from weather_data.clock import HOUR
from weather_data.spans import Span

from .splits import HISTORY

MAX_LENGTH = HISTORY
MAX_BATCH_BYTES = 2**30

PIECE = 6 * HOUR  # read at once
_PIECES_MIXED = 24  # held at once when shuffling: under 200 MB with all channels


_Window = tuple[NDArray[np.float32], int, int]  # samples, label, row_id


class Batch(NamedTuple):
    samples: NDArray[np.float32]  # (rows, length, channels); the last is at the row's time
    label: NDArray[np.int8]  # (rows,), indices into the three classes
    row_id: NDArray[np.int64]  # (rows,)


def bridge_channels(logs: Iterable[Source]) -> list[str]:
    """Name the channels that a real bridge could record, and that all of `logs` have."""
    first, *others = (log.channels for log in logs)
    return [
        name
        for name, channel in first.items()
        if not channel["truth"] and all(name in other for other in others)
    ]


def windows(
    rows: pd.DataFrame,
    source_of: Callable[[int], Source],
    allowed: Sequence[str],
    length: int,
    batch_size: int,
    channels: Sequence[str] | None,
    seed: int | None,
) -> Iterator[Batch]:
    """Do the work of `Dataset.windows`. The arguments are checked before the first batch."""
    names = list(allowed if channels is None else channels)
    if not names or set(names) - set(allowed):
        raise InputError(
            f"channels = {channels}: windows hold only the track's sensor and thruster channels, "
            f"never truth. Choose from {', '.join(allowed)}."
        )
    if not isinstance(length, int | np.integer) or not 1 <= length <= MAX_LENGTH:
        raise InputError(f"length = {length!r}: must be 1 to {MAX_LENGTH} samples (one hour).")
    largest = MAX_BATCH_BYTES // (length * len(names) * np.dtype(np.float32).itemsize)
    if not 1 <= batch_size <= largest:
        raise InputError(f"batch_size = {batch_size}: must be 1 to {largest} (1 GiB a batch).")
    return _batches(_each_window(rows, source_of, names, length, seed), batch_size)


def _each_window(
    rows: pd.DataFrame,
    source_of: Callable[[int], Source],
    names: list[str],
    length: int,
    seed: int | None,
) -> Iterator[_Window]:
    pieces = [piece for _, piece in rows.groupby(["log", rows["tick"] // PIECE])]
    random = np.random.default_rng(seed)
    held = 1
    if seed is not None:
        pieces, held = [pieces[i] for i in random.permutation(len(pieces))], _PIECES_MIXED
    for first in range(0, len(pieces), held):
        pool: list[_Window] = []
        for piece in pieces[first : first + held]:
            ticks = piece["tick"].to_numpy()
            span = int(ticks[0]) - length + 1, int(ticks[-1]) + 1
            views = _views(source_of(int(piece["log"].iloc[0])), span, names, length)
            ending = (views[offset].T for offset in ticks - ticks[0])
            pool += zip(ending, piece["label"].cat.codes, piece["row_id"], strict=True)
        order = np.arange(len(pool)) if seed is None else random.permutation(len(pool))
        yield from (pool[i] for i in order)


def _views(source: Source, span: Span, names: list[str], length: int) -> NDArray[np.float32]:
    """Return every window within the ticks `span`, with shape (windows, channels, length)."""
    read = source.read(*span, names)
    return sliding_window_view(np.column_stack([read[name] for name in names]), length, axis=0)


def _batches(each: Iterator[_Window], batch_size: int) -> Iterator[Batch]:
    while taken := list(itertools.islice(each, batch_size)):
        samples, label, row_id = zip(*taken, strict=True)
        yield Batch(np.stack(samples), np.array(label, np.int8), np.array(row_id, np.int64))
