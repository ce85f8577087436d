"""The quick way into a regular table: Arrow's CSV reader, which refuses anything irregular."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from .cells import Mask, Rows, as_mask
from .numbers import MISSING

_BLOCK = 1 << 18  # bytes that one thread reads at a time


@dataclass(frozen=True)
class Grid:
    """Rows of equal length, kept by column. It answers as `Cells` does."""

    columns: list[pa.ChunkedArray]  # trimmed text, or floats
    lines: NDArray[np.int64]

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.broadcast_to(np.int64(len(self.columns)), self.lines.shape)

    def select(self, rows: Rows) -> Self:
        if isinstance(rows, slice):
            return type(self)([column[rows] for column in self.columns], self.lines[rows])
        take = pc.filter if rows.dtype == bool else pc.take
        return type(self)([take(column, rows) for column in self.columns], self.lines[rows])

    def column(self, index: int) -> pa.Array:
        column = self.columns[index]
        if column.type != pa.string():
            column = column.cast(pa.string()).fill_null("")
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

    def filled(self, first: int = 0) -> Mask:
        found = np.zeros(len(self.lines), bool)
        for column in self.columns[first:]:
            has = pc.not_equal(column, "") if column.type == pa.string() else column.is_valid()
            found |= as_mask(has)
            if found.all():
                break
        return found


def read_grid(
    data: bytes, skip: int, separator: str, width: int, numeric: Collection[int], mark: str | None
) -> Grid | None:
    """The rows after the first `skip` lines, if each is one line of `width` cells.

    The columns `numeric` must hold plain numbers with the decimal `mark`, or no value.
    """
    quoted = b'"' in data
    if quoted and f'{separator} "'.encode() in data:
        return None
    names = [str(i) for i in range(width)]
    types = {name: pa.float64() if int(name) in numeric else pa.string() for name in names}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(skip_rows=skip, column_names=names, block_size=_BLOCK),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=MISSING, decimal_point=mark or "."
            ),
        )
    except pa.ArrowInvalid:
        return None
    if quoted and data.count(b"\n") + (data[-1:] != b"\n") != skip + len(table):
        return None  # a cell runs over several lines
    columns = [
        column
        if column.type != pa.string()
        else pa.chunked_array([pc.ascii_trim_whitespace(column.combine_chunks())])
        for column in table.columns
    ]
    return Grid(columns, np.arange(skip + 1, skip + 1 + len(table)))
