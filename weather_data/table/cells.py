"""Lines of text cut into cells. Rows may differ in length, and each knows its line."""

import csv
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError

SPACES = " "  # as a separator: any run of white space
_BLOCK = 20_000  # lines that one thread cuts at a time
Mask = NDArray[np.bool_]
Rows = Mask | slice | NDArray[np.int64]


class Cells(NamedTuple):
    """Row i holds `values[starts[i] : starts[i] + counts[i]]` and began on line `lines[i]`."""

    values: pa.Array
    starts: NDArray[np.int64]
    counts: NDArray[np.int64]
    lines: NDArray[np.int64]
    quoted: bool = False
    padded: bool = True  # values may have spaces around them

    def select(self, rows: Rows) -> Self:
        return self._replace(
            starts=self.starts[rows], counts=self.counts[rows], lines=self.lines[rows]
        )

    def column(self, index: int) -> pa.Array:
        """Cell `index` of every row, trimmed; empty where the row is shorter."""
        absent = self.counts <= index
        cells = self.values.take(
            pa.array(self.starts + index, mask=absent if absent.any() else None)
        )
        return self._clean(cells.fill_null("") if cells.null_count else cells)

    def row(self, index: int) -> list[str]:
        return self._clean(self.values.slice(self.starts[index], self.counts[index])).to_pylist()

    def filled(self, first: int = 0) -> Mask:
        """Whether each row has anything from cell `first` on."""
        found = np.zeros(len(self.starts), bool)
        rows = np.flatnonzero(self.counts > first)
        while len(rows):
            found[rows] = as_mask(pc.not_equal(self.select(rows).column(first), ""))
            first += 1
            rows = rows[~found[rows] & (self.counts[rows] > first)]
        return found

    def _clean(self, cells: pa.Array) -> pa.Array:
        cells = pc.ascii_trim_whitespace(cells) if self.padded else cells
        if not self.quoted or not pc.any(pc.starts_with(cells, '"')).as_py():
            return cells
        wrapped = pc.and_(pc.starts_with(cells, '"'), pc.ends_with(cells, '"'))
        inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
        return pc.if_else(wrapped, pc.ascii_trim_whitespace(inner), cells)


def as_mask(flags: pa.Array) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line or len(line) > csv.field_size_limit():
        cells = line.split(None if separator == SPACES else separator)
    else:
        line = line.strip() if separator == SPACES else line
        cells = next(_reader([line], separator))
    return [cell.strip() for cell in cells]


def split_lines(name: str, lines: pa.Array, separator: str, first: int, quoted: bool) -> Cells:
    """Cut `lines`, of which the first is line number `first`, at `separator`.

    Arrow's and pandas' CSV readers either refuse rows of another length or hide it, and a row
    that has lost a cell must not be read shifted.
    """

    def split(start: int) -> pa.ListArray:
        block = lines[start : start + _BLOCK]
        if separator == SPACES:
            return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(block))
        return pc.split_pattern(block, separator)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        rows = pa.concat_arrays(list(pool.map(split, range(0, len(lines) + 1, _BLOCK))))
    offsets = rows.offsets.to_numpy().astype(np.int64)
    numbers = np.arange(first, first + len(lines))
    cells = Cells(rows.values, offsets[:-1], np.diff(offsets), numbers, quoted, separator != SPACES)
    return _mend_quoted(name, cells, lines, separator) if quoted else cells


def _mend_quoted(name: str, cells: Cells, lines: pa.Array, separator: str) -> Cells:
    """Read again, with the csv module, the rows that were cut inside quotes."""
    opening = pc.indices_nonzero(pc.starts_with(pc.ascii_ltrim_whitespace(cells.values), '"'))
    cut = opening.to_numpy()[
        pc.count_substring(cells.values.take(opening), '"').to_numpy() % 2 == 1
    ]
    rows = np.unique(np.searchsorted(cells.starts, cut.astype(np.int64), side="right") - 1)
    mended: list[str] = []
    keep = np.ones(len(lines), bool)
    for row in rows.tolist():
        if not keep[row]:
            continue
        reader = _reader((f"{lines[i].as_py()}\n" for i in range(row, len(lines))), separator)
        try:
            found = next(reader)
        except csv.Error:
            found = []
        # The text ends in a line break, so only an open quote reaches the empty line after it.
        if not found or row + reader.line_num == len(lines):
            raise InputError(f"{name}, line {cells.lines[row]}: a quote is never closed.")
        keep[row + 1 : row + reader.line_num] = False
        cells.starts[row], cells.counts[row] = len(cells.values) + len(mended), len(found)
        mended += ['"' + cell.replace('"', '""') + '"' for cell in found]
    if not mended:
        return cells
    values = pa.concat_arrays([cells.values, pa.array(mended, cells.values.type)])
    return cells._replace(values=values).select(keep)


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)
