"""Keep timed readings until they are sampled, in memory or in a scratch file."""

import threading
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import attrgetter
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from weather_data import spans
from weather_data.clock import MINUTE, SECOND
from weather_data.spans import Span

from ..nmea.decoder import Readings, Signal, concatenated
from ..nmea.geodesy import offset_of
from ..nmea.sentences import Quantity

LONG_GAP = 10 * MINUTE  # A log has no samples in a longer time without a fix.
_OPENING = 2000  # This many of a sensor's first readings show its rate and its resolution.
_ROW = np.dtype([("time", float), ("value", complex)])


class _Piece(NamedTuple):
    first: float  # the earliest and the latest time
    last: float
    rows: np.ndarray | slice  # the readings, or their bytes in the scratch file


@dataclass
class Series:
    """All readings of one `signal` in one `file`."""

    file: str
    signal: Signal
    valid: int = 0
    invalid: int = 0
    # The next four fields are about the valid readings only.
    largest: float = 0  # the largest magnitude
    total: complex = 0  # for positions, the sum of their metres from the first one
    covered: list[Span] = field(default_factory=list)  # the ticks, with short gaps closed
    opening: Readings = field(default_factory=lambda: concatenated([]))
    pieces: list[_Piece] = field(default_factory=list)
    held: int = 0  # This many of the first pieces are never forgotten.
    in_order: bool = True  # whether each piece begins and ends no earlier than the one before

    def near(self, start: float, stop: float) -> list[_Piece]:
        """Return the pieces that reach into the time from `start` to `stop`."""
        if not self.in_order:
            return [piece for piece in self.pieces if piece.last >= start and piece.first <= stop]
        first = bisect_left(self.pieces, start, key=attrgetter("last"))
        return self.pieces[first : bisect_right(self.pieces, stop, key=attrgetter("first"))]


class Store:
    """The readings of all sensors. With a `scratch` file, they take no memory."""

    def __init__(self, scratch: IO[bytes] | None = None) -> None:
        self.series: dict[tuple[str, Signal], Series] = {}
        self._scratch, self._lock = scratch, threading.Lock()

    def add(self, file: str, found: dict[Signal, Readings]) -> None:
        """Keep what was `found` in the next part of `file`, or of a feed."""
        for signal, (time, value) in found.items():
            series = self.series.setdefault((file, signal), Series(file, signal))
            rows = np.empty(len(time), _ROW)
            rows["time"], rows["value"] = time.round(3), value
            piece = _Piece(rows["time"].min(), rows["time"].max(), self._keep(rows))
            for before in series.pieces[-1:]:
                series.in_order &= piece.first >= before.first and piece.last >= before.last
            series.pieces.append(piece)
            valid = rows[np.isfinite(value)]
            series.valid += len(valid)
            series.invalid += len(rows) - len(valid)
            series.largest = np.abs(valid["value"]).max(initial=series.largest)
            ticks = np.floor(valid["time"] * SECOND)
            series.covered = covering(series.covered, np.column_stack([ticks, ticks + 1]))
            if (room := _OPENING - len(series.opening.time)) > 0:
                first = Readings(valid["time"][:room], valid["value"][:room])
                series.opening = concatenated([series.opening, first])
            if signal.quantity == Quantity.POSITION and len(valid):
                series.total += offset_of(valid["value"], series.opening.value[0]).sum()

    def read(self, series: list[Series], start: float, stop: float) -> Readings:
        """Return the readings of `series` from `start` to `stop`, sorted, each time once."""
        near = [piece for each in series for piece in each.near(start, stop)]
        rows = np.concatenate([np.empty(0, _ROW), *(self._fetch(each.rows) for each in near)])
        rows = rows[(rows["time"] >= start) & (rows["time"] <= stop)]
        time, first = np.unique(rows["time"], return_index=True)
        return Readings(time, rows["value"][first])

    def sort(self, files: list[str]) -> None:
        """List the series in the order of `files`."""
        places = {file: place for place, file in enumerate(files)}
        self.series = dict(sorted(self.series.items(), key=lambda item: places.get(item[0][0], 0)))

    def forget(self, before: float) -> None:
        """Drop the readings from before the time `before`, but for each sensor's latest."""
        for each in self.series.values():
            loose = slice(each.held, max(each.held, len(each.pieces) - 1))
            each.pieces[loose] = [piece for piece in each.pieces[loose] if piece.last >= before]

    def hold(self) -> None:
        """Spare the present readings from `forget`."""
        for each in self.series.values():
            if loose := each.pieces[each.held :]:
                rows = np.concatenate([self._fetch(piece.rows) for piece in loose])
                whole = _Piece(rows["time"].min(), rows["time"].max(), self._keep(rows))
                each.pieces[each.held :], each.held = [whole], each.held + 1

    def _keep(self, rows: np.ndarray) -> np.ndarray | slice:
        if self._scratch is None:
            return rows
        start = self._scratch.seek(0, 2)
        return slice(start, start + self._scratch.write(rows.tobytes()))

    def _fetch(self, rows: np.ndarray | slice) -> np.ndarray:
        if not isinstance(rows, slice) or self._scratch is None:
            return np.asarray(rows)
        with self._lock:
            self._scratch.seek(rows.start)
            return np.frombuffer(self._scratch.read(rows.stop - rows.start), _ROW)


def covering(*stretches: ArrayLike) -> list[Span]:
    """Return the spans that hold all `stretches` of ticks, with only long gaps between them."""
    every = np.concatenate([np.empty((0, 2)), *(np.reshape(each, (-1, 2)) for each in stretches)])
    reach = np.array([0, LONG_GAP])
    return spans.as_list(spans.union(every + reach) - reach)
