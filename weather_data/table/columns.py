"""`Table`: columns of cells, with errors that name the file and the line."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from ..variables import Floats, Mask
from .cells import Cells, Indices, Texts, distinct, matches
from .numbers import CellError, to_numbers

Column = str | int  # a name as in `Table.labels`, or a position
Rows = Mask | slice | Indices


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Return `name` without case, spaces and punctuation, so "Row ID" equals "row_id"."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in folded if letter.isalnum() or letter in "<>")


def squash(text: str) -> str:
    """Keep only the ASCII letters and digits of `text`, in lower case: "m s**-1" gives "ms1"."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())


@lru_cache(maxsize=4096)
def bare_name(label: str) -> str:
    """Squash a column's name, and drop whatever it has in brackets."""
    return squash(re.sub(r"[(\[].*", "", label[:80]))


def listed(names: list[str]) -> str:
    """Return column names as a list in words, for a message."""
    quoted = [repr(name[:50]) for name in dict.fromkeys(names) if name]
    return ", ".join(quoted[:40]) + (", ..." if len(quoted) > 40 else "")


@dataclass(frozen=True)
class Table:
    """The rows under one header. Empty rows and repeats of the header are already left out."""

    name: str  # of the file
    names: list[str]  # of the columns
    cells: Cells
    lines: Indices  # the line of the file on which each row begins, counted from 1
    separator: str = ","
    decimal: str | None = "."  # None where the table does not show which mark it uses
    units: list[str] = field(default_factory=list)  # each column's words under its name
    preamble: list[str] = field(default_factory=list)  # the lines above the header
    remarks: list[str] = field(default_factory=list)  # those, and lines of words near either end

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def labels(self) -> list[str]:
        """The column names, with those that repeat numbered: WSPD#1, WSPD#2."""
        return [
            f"{name}#{self.names[: i + 1].count(name)}"
            if name and self.names.count(name) > 1
            else name
            for i, name in enumerate(self.names)
        ]

    @property
    def width(self) -> int:
        """The number of columns up to the last one that has a name."""
        return max((i + 1 for i, name in enumerate(self.names) if name), default=0)

    def find(self, *aliases: str) -> str | None:
        """Return the name of the column that matches the first alias that any does, or None.

        Case, spaces and punctuation do not matter. An alias that fits two columns is refused.
        """
        found = (self.position(alias) for alias in aliases)
        return next((self.labels[column] for column in found if column is not None), None)

    def position(self, label: str | None) -> int | None:
        """Return the position of the column that `label` names, or None if there is none."""
        if label and label in self.labels:
            return self.labels.index(label)
        pairs = enumerate(zip(self.names, self.labels, strict=True))
        found = [i for i, spellings in pairs if label and plain(label) in map(plain, spellings)]
        if len(found) > 1:
            choices = " or ".join(self.labels[i] for i in found)
            remedy = f"Keep one, or write {choices} in the option that names it."
            raise InputError(f"{self.name}: several columns are named '{label}'. {remedy}")
        return found[0] if found else None

    def named(self, pattern: str) -> list[int]:
        """Return the positions of the columns whose `bare_name` matches `pattern`."""
        return [i for i, name in enumerate(self.names) if re.fullmatch(pattern, bare_name(name))]

    def require(self, *aliases: str, remedy: str = "") -> str:
        """As `find`, but refuse a table that has no such column, and then offer the `remedy`."""
        if (name := self.find(*aliases)) is None:
            fault = f"no column is named '{aliases[0]}'. Its columns are {self.listed()}"
            raise InputError(f"{self.name}: {fault}. {remedy}".rstrip())
        return name

    def listed(self) -> str:
        """Return the column names as a list in words, for a message."""
        return listed(self.names)

    def line(self, row: int) -> int:
        """Return the line of the file on which `row` begins, counted from 1."""
        return int(self.lines[row])

    def select(self, rows: Rows) -> Self:
        """Return a table of only these `rows`: a mask, a slice or positions."""
        texts, starts, counts = self.cells
        return replace(self, cells=Cells(texts, starts[rows], counts[rows]), lines=self.lines[rows])

    def strings(self, column: Column) -> Texts:
        """Return the cells of `column` without the spaces around them. A lacking cell is empty."""
        (texts, starts, counts), index = self.cells, self._index(column)
        places = pa.array(starts + index, mask=index >= counts)
        return pc.ascii_trim_whitespace(texts.take(places)).fill_null("")

    def matches(self, column: Column, pattern: str) -> Mask:
        """Find the rows whose cell in `column` contains a match of the regular expression."""
        return matches(self.strings(column), pattern)

    def categories(self, column: Column) -> tuple[Indices, list[str]]:
        """Return each row's index into the distinct texts of `column`, and those texts."""
        codes, spellings = distinct(self.strings(column))
        same, texts = distinct(pc.utf8_normalize(pc.utf8_trim_whitespace(spellings), "NFC"))
        return same[codes], texts.to_pylist()

    def text(self, column: Column) -> NDArray[np.object_]:
        """Return the cells of `column` as an array of `str`, with "" where they are empty."""
        codes, texts = self.categories(column)
        return np.array(texts, object)[codes]

    def numbers(self, column: Column, words: Mapping[str, float] | None = None) -> Floats:
        """Return the cells of `column` as floats, with NaN for empty cells, n/a and the like.

        `words` gives the values of words that may stand for a number, in lower case.
        """
        with self.placing(column):
            return to_numbers(self.strings(column), self.decimal, words or {})

    def overlong(self) -> Mask:
        """Return which rows have more values than the header has names."""
        texts, starts, counts = self.cells
        spilt = counts > len(self.names)
        if spilt.any():  # empty cells at the end of a row do not count
            filled = np.cumsum(np.asarray(pc.not_equal(pc.utf8_trim_whitespace(texts), "")))
            before = starts[spilt] - 1
            spilt[spilt] = filled[before + counts[spilt]] > filled[before + len(self.names)]
        if self.width == len(self.names) or self.separator != ",":
            return spilt
        # An unnamed last column may hold remarks. A rare number was pushed there by a stray comma.
        number = self.matches(self.width, r"^\d")
        return spilt | (number & (number.sum() < len(self) / 2))

    def misfit(self, row: int) -> str:
        """Say, for a message, that `row` has the wrong number of cells."""
        cells = f"{self.cells.counts[row]} cells under {len(self.names)} column names"
        return f"line {self.line(row)} has {cells}"

    def error(self, column: Column, row: int, reason: str) -> InputError:
        """Return an error that names the file, line, column and cell, followed by `reason`."""
        name, cell = self.labels[self._index(column)], self.strings(column)[row].as_py()
        place = f"{self.name}, line {self.line(row)}, column {name!r}"
        return InputError(f"{place}: {cell[:60]!r} {reason}.")

    @contextmanager
    def placing(self, column: Column) -> Iterator[None]:
        """Turn a `CellError` in `column` into an error that names its place."""
        try:
            yield
        except CellError as error:
            raise self.error(column, error.row, error.reason) from None

    def _index(self, column: Column) -> int:
        return column if isinstance(column, int) else self.labels.index(self.require(column))
