"""The quick way into right-aligned columns, as NDBC prints them: each is a view of the file."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import Mask, Rows

_BLOCK = 4096  # rows that are checked at a time
_SPACE = ord(" ")


@dataclass(frozen=True)
class Aligned:
    """Lines of equal length whose cells end at the same places. It answers as `Cells` does."""

    text: NDArray[np.uint8]  # a row for each line
    edges: list[int]  # cell i is text[:, edges[i] : edges[i + 1]]
    lines: NDArray[np.int64]

    @property
    def counts(self) -> NDArray[np.int64]:
        return np.broadcast_to(np.int64(len(self.edges) - 1), self.lines.shape)

    def select(self, rows: Rows) -> Self:
        return replace(self, text=self.text[rows], lines=self.lines[rows])

    def column(self, index: int) -> pa.Array:
        start, stop = self.edges[index : index + 2]
        cells = self.text[:, start:stop].view(f"V{stop - start}").copy()
        padded = pa.Array.from_buffers(
            pa.binary(stop - start), len(cells), [None, pa.py_buffer(cells)]
        )
        return pc.ascii_ltrim_whitespace(padded.cast(pa.binary()).view(pa.string()))

    def filled(self, first: int = 0) -> Mask:
        return self.counts > first


def read_aligned(data: bytes, skip: int, width: int) -> Aligned | None:
    """The rows after the first `skip` lines, if each is `width` cells and opens with a number."""
    start = 0
    for _ in range(skip):
        start = data.find(b"\n", start) + 1
    length = data.find(b"\n", start) + 1 - start
    if (
        not start
        or length <= 0
        or (len(data) - start) % length
        or not data.isascii()
        or b'"' in data
    ):
        return None
    text = np.frombuffer(data, np.uint8, offset=start).reshape(-1, length)
    ends = _ends(text[:1])
    edges = [0, *(np.flatnonzero(ends) + 1).tolist()]
    if len(edges) != width + 1:
        return None
    for first in range(0, len(text), _BLOCK):
        block = text[first : first + _BLOCK]
        digits = block[:, edges[1] - 1] - np.uint8(ord("0")) < 10
        lines = (block[:, -1] == ord("\n")).all() and np.count_nonzero(block == ord("\n")) == len(
            block
        )
        if not (lines and digits.all() and (_ends(block) == ends).all()):
            return None
    return Aligned(text, edges, np.arange(skip + 1, skip + 1 + len(text)))


def _ends(text: NDArray[np.uint8]) -> Mask:
    """Where each line has the last character of a cell."""
    ink = text > _SPACE
    return ink[:, :-1] > ink[:, 1:]
