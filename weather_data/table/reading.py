"""From a file to its tables: CSV, TSV, columns set apart by spaces, or Parquet."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice, takewhile, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from . import files
from .aligned import read_aligned
from .cells import SPACES, Cells, as_mask, split_line, split_lines
from .columns import Table, plain
from .grid import Grid, read_grid
from .header import HEAD_LINES, Header, Knows, find_header, unwrapped
from .numbers import decimal_mark

_HEAD_BYTES = 1 << 17  # in which the header must lie
_TAIL_BYTES, _REMARK_LINES = 2048, 8  # that are searched for remarks
_MARK_ROWS = 100  # that are searched for the decimal mark
_SPACES = {"\xa0": " ", "\u202f": " ", "\ufeff": ""}
_BINARY = re.compile("[\x01-\x08\x0e-\x19]")
_STARTS_AS_NUMBER = re.compile(r"[+-]?[.,]?\d(?!/s|0 ?m)")


def read_table(path: str | Path, expect: Iterable[str] | Knows = ()) -> Table:
    """The table in the file at `path`, which may be gzipped.

    `expect` is the column names that the caller looks for, or a test of a name. They tell the
    header from the titles and remarks above it.
    """
    if not callable(expect):
        wanted = {plain(name) for name in expect}
        return read_table(path, lambda name: plain(name) in wanted)
    table, *others = (t for file in files.contents(path) for t in parse_tables(*file, expect))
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


def parse_tables(
    name: str, data: bytes, knows: Knows, units: bool = False, numeric: Knows | None = None
) -> list[Table]:
    """The tables in `data`: a new one starts wherever another header stands.

    With `units`, rows under a header that hold no number are its units and not data. `numeric`
    tells the columns that will be read as numbers and never as text, which is quicker.
    """
    if data.startswith(b"PAR1"):
        return [_parquet(name, data)]
    if len(data) > 2 * files.MAX_RECORDS:
        files.check_count(name, data.count(b"\n") - HEAD_LINES)
    knows = cache(knows)
    head = _text(data[:_HEAD_BYTES]).split("\n", HEAD_LINES)
    head = head[:-1] if len(head) > HEAD_LINES or len(data) > _HEAD_BYTES else head
    if len(_BINARY.findall("".join(head[:20]))) > 3 or not head:
        raise InputError(f"{name} is not a table of text, nor in another format that is known.")
    head = unwrapped(head)
    header = find_header(head, knows)
    if not header.names:
        raise InputError(f"{name} is empty.")
    regular = _regular_table(name, data, head, header, units, numeric) if numeric else None
    tables = [regular] if regular else _any_tables(name, data, header, knows, units)
    files.check_count(name, sum(map(len, tables)))
    above, below = head[: header.line], head[header.line + 1 :][:_REMARK_LINES]
    below += _text(data[-_TAIL_BYTES:]).split("\n")[1:][-_REMARK_LINES:]
    remarks = [
        line
        for line in dict.fromkeys(below)
        if line != head[header.line]
        and not _STARTS_AS_NUMBER.match(line)
        and _holds_no_number(line.split(header.separator))
    ]
    return [replace(table, preamble=above, remarks=above + remarks) for table in tables]


def _regular_table(
    name: str, data: bytes, head: list[str], header: Header, units: bool, numeric: Knows
) -> Table | None:
    """The table, if every line under the header is a row with numbers where they belong."""
    columns = {i for i, label in enumerate(header.names) if numeric(label)}
    odd = b"\0" in data or (not data.isascii() and any(c.encode() in data[3:] for c in _SPACES))
    if not columns or odd:
        return None
    sample = head[header.line + 1 : header.line + 1 + _MARK_ROWS]
    unit_row, skipped = _units(split_line(line, header.separator) for line in sample if units)
    mark: str | None = "."
    if header.separator != ",":
        cells = header.separator.join(sample[skipped:]).split(header.separator)
        mark = decimal_mark(pa.array(cells), header.separator)
    first = header.line + 1 + skipped
    grid = (
        read_aligned(data, first, len(header.names))
        if header.separator == SPACES
        else read_grid(data, first, header.separator, len(header.names), columns, mark)
    )
    if grid is None:
        return None
    return Table(name, header.names, grid, header.separator, mark, unit_row).select(grid.filled())


def _any_tables(name: str, data: bytes, header: Header, knows: Knows, units: bool) -> list[Table]:
    text = _text(data)
    quoted = '"' in text
    whole = pa.array([text if text.endswith("\n") else text + "\n"], pa.string())
    del text  # these copies are each as large as the file
    lines = pc.split_pattern(whole, "\n").values[header.line + 1 :]
    del whole
    cells = split_lines(name, lines, header.separator, header.line + 2, quoted)
    del lines
    tables = []
    for names, unit_row, body in _sections(header, cells.select(cells.filled()), knows, units):
        start = body.starts[0] if len(body.starts) else 0
        mark = decimal_mark(body.values.slice(start, _MARK_ROWS * len(names)), header.separator)
        tables.append(Table(name, names, body, header.separator, mark, unit_row))
    return tables


def from_columns(name: str, columns: Mapping[str, Any], **details: Any) -> Table:
    """A table of `columns`, which are arrays or lists of equal length."""
    table = pa.table(dict(columns))
    kept = [
        c if c.type == pa.float64() else c.cast(pa.string()).fill_null("") for c in table.columns
    ]
    return Table(name, list(columns), Grid(kept, np.arange(1, len(table) + 1)), **details)


def _parquet(name: str, data: bytes) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        files.check_count(name, file.metadata.num_rows)
        flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        return from_columns(name, dict(zip(flat, file.read(flat).columns, strict=True)))
    except (pa.ArrowException, OSError, IndexError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}).") from None


def _text(data: bytes) -> str:
    text = data.decode(json.detect_encoding(data), "replace")
    for odd, usual in (_SPACES | {"\0": "", "\r\n": "\n", "\r": "\n"}).items():
        if odd[0] in text:
            text = text.replace(odd, usual)
    return text


def _sections(
    header: Header, cells: Cells, knows: Knows, units: bool
) -> list[tuple[list[str], list[str], Cells]]:
    """Column names, units and rows of each table, without remarks and repeated headers."""
    firsts = cells.column(0)
    wordy = pc.invert(pc.ascii_is_decimal(pc.utf8_slice_codeunits(firsts, 0, 1)))
    keep = ~as_mask(pc.starts_with(firsts, "```"))
    keep &= ~as_mask(pc.starts_with(firsts, "#")) | (cells.counts == len(header.names))
    words = pc.unique(firsts.filter(wordy))[:HEAD_LINES].to_pylist()
    openers = [w for w in words if w and (knows(w.lstrip("#% ")) or w == header.names[0])]
    candidates = np.flatnonzero(as_mask(pc.is_in(firsts, pa.array(openers, firsts.type))))

    heads: list[tuple[int, list[str], list[str]]] = []
    stop = -1
    for row in [-1, *candidates.tolist()]:
        if row < stop:
            continue
        names = header.names
        if row >= 0:
            first, *rest = cells.row(row)
            names = [first.lstrip("#% "), *rest]
        known = _holds_no_number(names) and all(map(knows, names[:1] if units else names))
        if not known and names != header.names:
            continue
        below = map(cells.row, range(row + 1, len(keep)))
        unit_row, skipped = _units(below) if units else ([], 0)
        stop = row + 1 + skipped
        keep[max(row, 0) : stop] = False
        if not heads or names != heads[-1][1] or unit_row not in ([], heads[-1][2]):
            heads.append((row + 1, names, unit_row))

    sections = []
    stops = [start for start, _, _ in heads[1:]] + [len(keep)]
    for (start, names, unit_row), stop in zip(heads, stops, strict=True):
        body = cells.select(start + np.flatnonzero(keep[start:stop]))
        if header.separator == SPACES and len(body.starts):
            names = _with_clock(names, body.row(0))
        sections.append((names, unit_row, body))
    return sections


def _units(rows: Iterable[list[str]]) -> tuple[list[str], int]:
    """What each column has in the rows of words that open `rows`, and how many those are."""
    wordy = list(takewhile(_holds_no_number, islice(rows, 3)))
    columns = zip_longest(*(row for row in wordy if len(row) > 1 and any(row)), fillvalue="")
    return ["\n".join(texts) for texts in columns], len(wordy)


def _holds_no_number(row: list[str]) -> bool:
    return not any(_STARTS_AS_NUMBER.match(cell) for cell in row)


def _with_clock(names: list[str], row: list[str]) -> list[str]:
    """Between spaces "2024-03-01 12:00" is two cells under one name; name the second."""
    clocks = [i for i, cell in enumerate(row) if i and re.match(r"\d\d?:\d\d", cell)]
    if len(row) != len(names) + 1 or len(clocks) != 1:
        return names
    return [*names[: clocks[0]], "time of day", *names[clocks[0] :]]
