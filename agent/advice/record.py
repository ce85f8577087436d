"""The ship's own record: her latest lively quarters of an hour, and how each turned out.

Only a quarter of an hour that follows an hour with some drift is kept. That choice is made before
the outcome is known, so the record is fair. Calm days never enter it, and need not be worked out.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpsim import Source
from dpsim.log.source import GPS_DRIFT, read_or_missing
from weather_data.clock import DAY, HOUR, MINUTE

from .. import features
from ..predictor import cases
from ..predictor.cases import SLOT, Columns

SPAN = 30 * DAY  # The record reaches this far back,
SIZE = 256  # and holds this many cases. Twice as many gain little, and double the cost of a seek.
BLOCK = 12 * HOUR  # The past is read in blocks of this length, on the clock.

_LIVELY = 0.6  # The last hour's largest measured drift must reach this share of the watch circle.
_BRIDGED = 3 * HOUR  # Working through this much calm costs less than starting afresh after it.


def cases_in(minutes: Columns, circle: float) -> dict[str, NDArray[Any]]:
    """Return the rows of `minutes` that enter the record, with the column `drift_next` added."""
    rows = cases.slots(minutes)
    rows = rows[minutes["drift_peak_60"][rows] >= np.float32(_LIVELY * circle)]
    following = cases.drift_next(minutes, rows)
    known = ~np.isnan(following).any(axis=1)
    return cases.rows_of(minutes, rows[known]) | {"drift_next": following[known]}


def windows(
    ticks: NDArray[np.int64], now: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return which of the cases at `ticks` are the record at each of `now`: first, and stop.

    A case counts only once its 15 minutes have been measured.
    """
    stop = np.searchsorted(ticks + SLOT, now, side="right")
    return np.maximum(np.searchsorted(ticks, now - SPAN), stop - SIZE), stop


class Archive:
    """Reads the record from a source, and keeps what it has read.

    A live run holds only its last hours. The record outlasts them if it is asked for as they pass.

    Args:
        minutes: It returns the features of the source's minutes in the ticks [start, stop).
    """

    def __init__(
        self, source: Source, minutes: Callable[[int, int], Columns], circle: float
    ) -> None:
        self.source, self._minutes, self._circle = source, minutes, circle
        self._blocks: dict[int, list[Columns]] = {}  # by the tick at which each begins

    def before(self, boundary: int) -> list[Columns]:
        """Return the cases before `boundary`, a multiple of `BLOCK`, that a later record needs."""
        parts: list[Columns] = []
        for start in range(boundary - BLOCK, boundary - BLOCK - SPAN, -BLOCK):
            if start not in self._blocks:
                self._blocks[start] = self._read(start)
            parts = self._blocks[start] + parts
            if sum(len(part["tick"]) for part in parts) >= SIZE:
                break
        return parts

    def keep(self, minutes: Columns, start: int, stop: int) -> None:
        """Keep the cases in `minutes`, which cover all from the boundary `start` up to `stop`."""
        self._fill(range(start, stop - BLOCK, BLOCK), cases_in(minutes, self._circle))

    def stored(self) -> dict[str, NDArray[Any]]:
        """Return all that has been read, as arrays for `restore`."""
        blocks = dict(sorted(self._blocks.copy().items()))
        parts = [part for block in blocks.values() for part in block]
        found = cases.joined(parts) if parts else {"tick": np.empty(0, np.int64)}
        return found | {"blocks": np.array(list(blocks), np.int64)}

    def restore(self, stored: Columns) -> None:
        """Take up what `stored` gave for the same source and circle, so as not to read it again."""
        found = dict(stored)
        self._fill(found.pop("blocks").tolist(), found)

    def _fill(self, starts: Iterable[int], found: Columns) -> None:
        for first in starts:
            rows = slice(*np.searchsorted(found["tick"], [first, first + BLOCK]))
            self._blocks[first] = [cases.rows_of(found, rows)] if rows.start < rows.stop else []

    def _read(self, start: int) -> list[Columns]:
        first, stop = start - features.LOOK_BACK + 1, start + BLOCK - SLOT + 1
        if stop <= self.source.start:
            return []
        drift = read_or_missing(self.source, first, stop, [GPS_DRIFT])[GPS_DRIFT]
        lively = (drift >= np.float32(_LIVELY * self._circle)).reshape(-1, SLOT).any(axis=1)
        hourly = np.convolve(lively, np.ones(features.LOOK_BACK // SLOT), "valid")
        ticks = start + SLOT * np.flatnonzero(hourly)
        runs = np.split(ticks, np.flatnonzero(np.diff(ticks) > _BRIDGED) + 1) if len(ticks) else []
        return [
            cases_in(self._minutes(int(run[0]), int(run[-1]) + SLOT + MINUTE), self._circle)
            for run in runs
        ]
