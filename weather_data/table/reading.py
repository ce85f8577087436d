"""From a file to its tables: CSV, TSV, columns set apart by spaces, or Parquet."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import files
from ..errors import InputError
from .cells import SPACES, Cells, as_mask, split_lines
from .columns import Table, plain
from .header import HEAD_LINES, Header, Knows, find_header
from .numbers import decimal_mark

_MARK_SAMPLE = 3000  # cells that are searched for the decimal mark
_ODDITIES = {"\0": "", "\ufeff": "", "\xa0": " ", "\u202f": " ", "\r\n": "\n", "\r": "\n"}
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


def parse_tables(name: str, data: bytes, knows: Knows, units: bool = False) -> list[Table]:
    """The tables in `data`: a new one starts wherever another header stands.

    With `units`, rows under a header that hold no number are its units and not data.
    """
    if data.startswith(b"PAR1"):
        return [_parquet(name, data)]
    knows = cache(knows)
    lines, quoted = _lines(name, data)
    head = [line[:100_000] for line in lines[:HEAD_LINES].to_pylist()]
    if len(_BINARY.findall("".join(head[:20]))) > 3:
        raise InputError(f"{name} is not text. Give a CSV file, or another format that is listed.")
    header = find_header(head, knows)
    if not header.names:
        raise InputError(f"{name} is empty.")
    first = header.line + 1
    cells = split_lines(name, lines[first:], header.separator, first + 1, quoted)
    del lines
    cells = cells.select(cells.filled())
    tables = []
    for names, unit_row, body in _sections(header, cells, knows, units):
        files.check_count(name, len(body.starts))
        start = body.starts[0] if len(body.starts) else 0
        mark = decimal_mark(body.values.slice(start, _MARK_SAMPLE), header.separator)
        tables.append(Table(name, names, body, header.separator, mark, unit_row, head[: first - 1]))
    return tables


def from_columns(name: str, columns: Mapping[str, Any], **details: Any) -> Table:
    """A table of `columns`, which are arrays or lists of equal length."""
    arrays = pa.table(dict(columns)).columns
    texts = [array.cast(pa.large_string()).fill_null("").combine_chunks() for array in arrays]
    rows, width = len(texts[0]), len(texts)
    by_row = np.arange(rows * width).reshape(width, rows).T.ravel()
    index = np.arange(rows)
    cells = Cells(
        pa.concat_arrays(texts).take(by_row), index * width, np.full(rows, width), index + 1
    )
    return Table(name, list(columns), cells, **details)


def _parquet(name: str, data: bytes) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        files.check_count(name, file.metadata.num_rows)
        flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        return from_columns(name, dict(zip(flat, file.read(flat).columns, strict=True)))
    except (pa.ArrowException, OSError, IndexError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}).") from None


def _lines(name: str, data: bytes) -> tuple[pa.Array, bool]:
    """The lines of `data`, with an empty one last, and whether any holds a quote."""
    if len(data) > files.MAX_RECORDS:
        files.check_count(name, data.count(b"\n") - HEAD_LINES)
    text = data.decode(json.detect_encoding(data), "replace")
    for odd, usual in _ODDITIES.items():
        if odd[0] in text:
            text = text.replace(odd, usual)
    quoted = '"' in text
    whole = pa.array([text if text.endswith("\n") else text + "\n"], pa.string())
    del text
    return pc.split_pattern(whole, "\n").values, quoted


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
        below: list[list[str]] = []
        stop = row + 1
        while units and stop < min(row + 4, len(keep)) and _holds_no_number(cells.row(stop)):
            below += [cells.row(stop)] if cells.counts[stop] > 1 else []
            stop += 1
        unit_row = ["\n".join(texts) for texts in zip_longest(*below, fillvalue="")]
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


def _holds_no_number(row: list[str]) -> bool:
    return not any(_STARTS_AS_NUMBER.match(cell) for cell in row)


def _with_clock(names: list[str], row: list[str]) -> list[str]:
    """Between spaces "2024-03-01 12:00" is two cells under one name; name the second."""
    clocks = [i for i, cell in enumerate(row) if i and re.match(r"\d\d?:\d\d", cell)]
    if len(row) != len(names) + 1 or len(clocks) != 1:
        return names
    return [*names[: clocks[0]], "time of day", *names[clocks[0] :]]
