"""Split a file into its tables: CSV, TSV, columns set apart by spaces, or Parquet."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from . import files
from .cells import SPACES, Cells, Indices, Texts, distinct, matches, split_cells, split_rows
from .columns import Table, plain
from .header import HEAD_LINES, Header, Knows, find_header, header_names
from .numbers import decimal_mark

_REMARK_LINES = 8  # this many lines at each end of a table are searched for remarks
_MARK_CELLS = 1000  # this many cells are searched for the decimal mark
_UNIT_ROWS = 3  # at most this many rows of words under a header are its units
_BINARY = re.compile("[\x01-\x08\x0e-\x19]")
_STARTS_AS_NUMBER = re.compile(r"[+-]?[.,]?\d(?!/s|0 ?m|[.,]0*1 ?[a-z])")  # units like 1/s do not


def read_table(path: str | Path, expect: Iterable[str] = ()) -> Table:
    """Read the one table in a file.

    Args:
        path: A CSV, TSV or Parquet file, or text in columns. It may be gzipped or zipped.
        expect: The column names that the caller looks for. They tell the header from any titles
            and remarks above it.

    Raises:
        InputError: The file has no rows, several tables, or a row with too many cells.
    """
    wanted = {plain(name) for name in expect}
    table, *others = (
        table
        for name, data in files.contents(path)
        for table in parse_tables(name, data, lambda name: plain(name) in wanted)
    )
    if others:
        raise InputError(f"{path} holds several tables. Give each a file of its own.")
    if not len(table):
        raise InputError(f"{path} has no rows under its column names, {table.listed()}.")
    if (overlong := table.overlong()).any():
        raise InputError(
            f"{path}: {table.misfit(int(overlong.argmax()))}. "
            "Put quotes around a value that holds the separator."
        )
    return table


def parse_tables(name: str, data: bytes, knows: Knows, units: bool = False) -> list[Table]:
    """Return the tables in the file `name`, whose content is `data`.

    `knows` tells whether a cell is a column name that the caller looks for. A new table starts at
    each different header. With `units`, rows of words right under a header are units and not data.
    """
    if data.startswith(b"PAR1"):
        return [_parquet(name, data)]
    files.check_count(name, data.count(b"\n") - HEAD_LINES)
    rows, lines = split_rows(files.text_of(data))
    head = rows[:HEAD_LINES].to_pylist()
    if len(_BINARY.findall("".join(head[:20]))) > 3:
        raise InputError(f"{name} is not a table of text, nor in another format that is known.")
    knows = cache(knows)
    header = find_header(head, knows)
    if not header.names:
        raise InputError(f"{name} is empty.")
    above, below = head[: header.line], header.line + 1
    rows, lines = rows[below:], lines[below:]
    # Empty rows are left out, and so are the ``` around a table that was copied from Markdown.
    blank = rf'\s"{header.separator}'
    body = np.flatnonzero(matches(rows, f"^[{blank}]*([^{blank}`]|``?[^`])"))
    ends = rows.take(np.union1d(body[:_REMARK_LINES], body[-_REMARK_LINES:])).to_pylist()
    remarks = [x for x in ends if x != header.text and _holds_no_number(x.split(header.separator))]
    rows, lines = rows.take(body), lines[body]
    tables = []
    for names, unit_row, own in _sections(rows, header, knows, units):
        table = _table(name, names, rows.take(own), lines[own], header.separator)
        tables.append(replace(table, units=unit_row, preamble=above, remarks=above + remarks))
    files.check_count(name, sum(map(len, tables)))
    return tables


def from_columns(name: str, columns: Mapping[str, Any], **details: Any) -> Table:
    """Make a table of `columns`, which are arrays or lists of equal length."""
    table = pa.table(dict(columns))
    height, width = table.shape
    parts = [column.cast(pa.large_string()).combine_chunks() for column in table.columns]
    texts = pa.chunked_array(parts, pa.large_string()).combine_chunks().fill_null("")
    by_row = np.arange(height * width).reshape(width, height).T.ravel()
    cells = Cells(texts.take(by_row), np.arange(height) * width, np.full(height, width))
    return Table(name, list(columns), cells, np.arange(height) + 1, **details)


def _parquet(name: str, data: bytes) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        files.check_count(name, file.metadata.num_rows)
        flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        return from_columns(name, dict(zip(flat, file.read(flat).columns, strict=True)))
    except (pa.ArrowException, OSError, IndexError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}).") from None


def _sections(
    rows: Texts, header: Header, knows: Knows, units: bool
) -> Iterator[tuple[list[str], list[str], Indices]]:
    """Yield the column names, the units and the positions in `rows` of each table there."""
    heads: list[tuple[int, list[str], list[str]]] = []
    is_data, stop = np.ones(len(rows), bool), -1
    for row, names in [(-1, header.names), *_later_headers(rows, header, knows, units)]:
        if row < stop:
            continue
        below = rows[row + 1 : row + 1 + _UNIT_ROWS * units].to_pylist()
        split = (header_names(line.replace("[ ]", "[]"), header.separator) for line in below)
        worded = list(takewhile(_holds_no_number, split))
        columns = zip_longest(*(cells for cells in worded if len(cells) > 1), fillvalue="")
        unit_row = ["\n".join(texts) for texts in columns]
        stop = row + 1 + len(worded)
        is_data[max(row, 0) : stop] = False
        if not heads or names != heads[-1][1] or unit_row not in ([], heads[-1][2]):
            heads.append((stop, names, unit_row))
    stops = [start for start, _, _ in heads[1:]] + [len(rows)]
    for (start, names, unit_row), stop in zip(heads, stops, strict=True):
        yield names, unit_row, start + np.flatnonzero(is_data[start:stop])


def _later_headers(
    rows: Texts, header: Header, knows: Knows, units: bool
) -> list[tuple[int, list[str]]]:
    """The position and the names of each row that repeats `header`, or that starts a new table."""
    gap = f"[{header.separator}]"
    # A row with a number in it is data, unless it is the header over again.
    wordy = ~matches(rows, rf'(^|{gap})[ "]*[+-]?[\d.,]*\d[ "]*({gap}|$)')
    wordy |= np.asarray(pc.equal(rows, header.text))
    places = np.flatnonzero(wordy)
    codes, texts = distinct(rows.take(places))
    first_cell = f'^[#% "]*([^"{header.separator}]*).*'
    starts, words = distinct(pc.replace_substring_regex(texts, first_cell, r"\1"))
    firsts = [word.strip() for word in words[:HEAD_LINES].to_pylist()]
    openers = [i for i, word in enumerate(firsts) if knows(word) or word == header.names[0]]
    found = {}
    for code in np.flatnonzero(np.isin(starts, openers)):
        names = header_names(texts[code].as_py(), header.separator)
        known = _holds_no_number(names) and all(map(knows, names[:1] if units else names))
        varied = len(set(map(plain, names))) > 1  # a row of labels may be "true,true"
        if (known and varied) or names == header.names:
            found[code] = names
    return [(int(places[i]), found[codes[i]]) for i in np.flatnonzero(np.isin(codes, list(found)))]


def _table(name: str, names: list[str], rows: Texts, lines: Indices, separator: str) -> Table:
    """Split `rows` into cells. A row that starts with # is a remark, unless it fits the `names`."""
    spaced = separator == SPACES
    if spaced and len(rows):
        names = _with_clock(names, rows[0].as_py().split())
    if (remark := matches(rows, "^ *#")).any():
        # Where spaces set cells apart, the cells are counted, and otherwise the separators.
        counted, due = (r"\S+", len(names)) if spaced else (f"[{separator}]", len(names) - 1)
        remark[remark] = np.asarray(pc.count_substring_regex(rows.filter(remark), counted)) != due
        rows, lines = rows.filter(~remark), lines[~remark]
    cells = split_cells(name, rows, lines, separator)
    mark = decimal_mark(pc.utf8_trim_whitespace(cells.texts[:_MARK_CELLS]), separator)
    return Table(name, names, cells, lines, separator, mark)


def _holds_no_number(row: list[str]) -> bool:
    return not any(_STARTS_AS_NUMBER.match(cell) for cell in row)


def _with_clock(names: list[str], row: list[str]) -> list[str]:
    """Add a name for the time of day, where spaces make two cells of "2024-03-01 12:00"."""
    clocks = [i for i, cell in enumerate(row) if i and re.match(r"\d\d?:\d\d", cell)]
    if len(row) != len(names) + 1 or len(clocks) != 1:
        return names
    return [*names[: clocks[0]], "time of day", *names[clocks[0] :]]
