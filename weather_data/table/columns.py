"""A table's columns, read on demand, with errors that name the file and the line."""

import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from ..variables import Floats
from .aligned import Aligned
from .cells import Cells, Mask, Rows, as_mask
from .grid import Grid
from .numbers import CellError, to_numbers

Column = str | int  # a name as in `Table.names`, or a position


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`name` without case, spaces and punctuation: "Row ID" and "row_id" are the same."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in folded if letter.isalnum() or letter in "<>")


@dataclass(frozen=True)
class Table:
    """The rows under one header. Empty rows and repeats of the header are already left out."""

    name: str  # of the file
    names: list[str]
    cells: Cells | Grid | Aligned
    separator: str = ","
    decimal: str | None = "."  # None where the table does not show which mark it uses
    units: list[str] = field(default_factory=list)  # the rows of words under the header
    preamble: list[str] = field(default_factory=list)  # the lines above the header
    remarks: list[str] = field(default_factory=list)  # those, and other words near either end

    def __len__(self) -> int:
        return len(self.cells.lines)

    def find(self, *aliases: str) -> str | None:
        """The name of the column that goes by the first of `aliases` that any column goes by."""
        for alias in aliases:
            found = [name for name in self.names if plain(name) == plain(alias)]
            if alias in found and found.count(alias) == 1:
                return alias
            if len(found) > 1:
                raise InputError(f"{self.name}: several columns are named '{alias}'. Keep one.")
            if found:
                return found[0]
        return None

    def require(self, *aliases: str) -> str:
        """As `find`, but a table without such a column is refused."""
        if (name := self.find(*aliases)) is None:
            raise InputError(
                f"{self.name}: no column is named '{aliases[0]}'. Its columns are {self.listed()}."
            )
        return name

    def listed(self) -> str:
        """The column names, for a message."""
        names = [repr(name[:40]) for name in self.names if name]
        return ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")

    def line(self, row: int) -> int:
        """The line of the file on which `row` stands, counted from 1."""
        return int(self.cells.lines[row])

    def select(self, rows: Rows) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return replace(self, cells=self.cells.select(rows))

    def strings(self, column: Column) -> pa.Array:
        """The trimmed cells of `column`, as an Arrow array."""
        return self.cells.column(self._position(column))

    def categories(self, column: Column) -> tuple[NDArray[np.int32], list[str]]:
        """The distinct texts of `column` in order of appearance, and each row's index in them."""
        encoded = self.strings(column).dictionary_encode()
        texts = [unicodedata.normalize("NFC", text) for text in encoded.dictionary.to_pylist()]
        distinct = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        codes = np.array([distinct[text] for text in texts], np.int32)
        return codes[encoded.indices.to_numpy()], list(distinct)

    def text(self, column: Column) -> NDArray[np.object_]:
        """The cells of `column` as `str`, "" where empty."""
        codes, texts = self.categories(column)
        for code, text in enumerate(texts):
            if "\ufffd" in text:
                row = int(np.argmax(codes == code))
                raise self.error(column, row, "is not UTF-8 text. Save the file as CSV UTF-8")
        return np.array(texts, object)[codes]

    def numbers(self, column: Column, words: Mapping[str, float] | None = None) -> Floats:
        """The cells of `column` as floats: NaN where empty, n/a or the like; `words` by value."""
        position = self._position(column)
        if isinstance(self.cells, Grid) and self.cells.columns[position].type == pa.float64():
            return np.require(self.cells.columns[position].to_numpy(), requirements="W")
        with self.placing(column):
            return to_numbers(self.strings(column), self.decimal, words or {})

    def overlong(self) -> Mask:
        """Which rows have more values than the header has names."""
        width = max((i + 1 for i, name in enumerate(self.names) if name), default=0)
        spilt = self.cells.filled(width)
        if width == len(self.names):
            return spilt
        # An unnamed last column may hold remarks. The odd number there has been pushed into it.
        number = as_mask(pc.utf8_is_digit(pc.utf8_slice_codeunits(self.strings(width), 0, 1)))
        pushed = number & (self.separator == "," and number.sum() < len(self) / 2)
        return pushed | (spilt & (self.cells.counts > len(self.names)))

    def misfit(self, row: int) -> str:
        """In words, that `row` has the wrong number of cells."""
        cells = f"{self.cells.counts[row]} cells under {len(self.names)} column names"
        return f"line {self.line(row)} has {cells}"

    def error(self, column: Column, row: int, reason: str) -> InputError:
        """The error "file, line, column: 'cell' `reason`"."""
        position = self._position(column)
        cell = self.cells.select(slice(row, row + 1)).column(position)[0].as_py()
        place = f"{self.name}, line {self.line(row)}, column {self.names[position]!r}"
        return InputError(f"{place}: {cell[:60]!r} {reason}.")

    @contextmanager
    def placing(self, column: Column) -> Iterator[None]:
        """Turn a `CellError` into an error that names its place."""
        try:
            yield
        except CellError as error:
            raise self.error(column, error.row, error.reason) from None

    def _position(self, column: Column) -> int:
        return column if isinstance(column, int) else self.names.index(self.require(column))
