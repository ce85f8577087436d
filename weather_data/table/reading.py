"""Split a file into its tables: CSV, TSV, columns set apart by spaces, or Parquet."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from . import files
from .columns import Table, plain
from .header import HEAD_LINES, SPACES, Header, Knows, find_header, header_names
from .numbers import decimal_mark

_REMARK_LINES = 8  # this many lines at each end of a table are searched for remarks
_MARK_ROWS = 100  # this many rows are searched for the decimal mark
_UNIT_ROWS = 3  # at most this many rows of words under a header are its units
_BINARY = re.compile("[\x01-\x08\x0e-\x19]")
_QUOTED_CELL = re.compile(r'(?<![^\n\t;,| ])"[^"]*+(?:""[^"]*+)*+"(?= *(?:[\n\t;,|]|$))')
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
    rows = _rows(files.text_of(data))
    head = rows.iloc[:HEAD_LINES].str.replace("\r", " ").tolist()
    if len(_BINARY.findall("".join(head[:20]))) > 3:
        raise InputError(f"{name} is not a table of text, nor in another format that is known.")
    knows = cache(knows)
    header = find_header(head, knows)
    if not header.names:
        raise InputError(f"{name} is empty.")
    above, body = head[: header.line], rows.iloc[header.line + 1 :]
    body = body[body.str.contains(rf'[^\s"{header.separator}]') & ~body.str.startswith("```")]
    remarks = above + [
        line
        for line in dict.fromkeys([*body.head(_REMARK_LINES), *body.tail(_REMARK_LINES)])
        if line != head[header.line] and _holds_no_number(line.split(header.separator))
    ]
    tables = [
        replace(_table(name, *section, header.separator), preamble=above, remarks=remarks)
        for section in _sections(body, header, knows, units)
    ]
    files.check_count(name, sum(map(len, tables)))
    return tables


def from_columns(name: str, columns: Mapping[str, Any], **details: Any) -> Table:
    """Make a table of `columns`, which are arrays or lists of equal length."""
    cells = [c.cast(pa.string()).fill_null("").to_pandas() for c in pa.table(dict(columns)).columns]
    frame = pd.DataFrame(dict(enumerate(cells))).assign(cells=len(cells), filled=len(cells))
    return Table(name, list(columns), frame.set_axis(frame.index + 1), **details)


def _parquet(name: str, data: bytes) -> Table:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        files.check_count(name, file.metadata.num_rows)
        flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        return from_columns(name, dict(zip(flat, file.read(flat).columns, strict=True)))
    except (pa.ArrowException, OSError, IndexError) as error:
        raise InputError(f"{name} is a damaged Parquet file ({error}).") from None


def _rows(text: str) -> pd.Series:
    """Split `text` into rows, indexed by line. A line break inside quotes becomes a CR."""
    if '"' in text:
        text = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", "\r"), text)
    rows = pc.split_pattern(pa.array([text], pa.large_string()), "\n").values.to_pandas()
    breaks = rows.str.count("\r")
    return rows.set_axis((breaks + 1).cumsum() - breaks)


def _sections(
    rows: pd.Series, header: Header, knows: Knows, units: bool
) -> Iterator[tuple[list[str], list[str], pd.Series]]:
    """Yield the column names, units and rows of each table among the `rows` under `header`."""
    wordy = rows[~rows.str.match(r'[ "]*\d')]
    firsts = wordy.str.replace(rf'^[#% "]*([^"{header.separator}]*).*', r"\1", regex=True)
    words = firsts.unique()[:HEAD_LINES]
    openers = [word for word in words if word and (knows(word) or word.strip() == header.names[0])]

    heads: list[tuple[int, list[str], list[str]]] = []
    is_data, stop = np.ones(len(rows), bool), -1
    for row in [-1, *rows.index.get_indexer(firsts.index[firsts.isin(openers)])]:
        names = header_names(rows.iloc[row], header.separator) if row >= 0 else header.names
        known = _holds_no_number(names) and all(map(knows, names[:1] if units else names))
        varied = len(set(map(plain, names))) > 1  # a row of labels may be "true,true"
        if row < stop or not ((known and varied) or names == header.names):
            continue
        below = rows.iloc[row + 1 : row + 1 + _UNIT_ROWS * units].str.replace("[ ]", "[]")
        worded = list(
            takewhile(_holds_no_number, (header_names(x, header.separator) for x in below))
        )
        columns = zip_longest(*(cells for cells in worded if len(cells) > 1), fillvalue="")
        unit_row = ["\n".join(texts) for texts in columns]
        stop = row + 1 + len(worded)
        is_data[max(row, 0) : stop] = False
        if not heads or names != heads[-1][1] or unit_row not in ([], heads[-1][2]):
            heads.append((stop, names, unit_row))
    stops = [start for start, _, _ in heads[1:]] + [len(rows)]
    for (start, names, unit_row), stop in zip(heads, stops, strict=True):
        yield names, unit_row, rows.iloc[start:stop][is_data[start:stop]]


def _table(name: str, names: list[str], units: list[str], rows: pd.Series, separator: str) -> Table:
    """Have pandas split `rows` into cells.

    pandas pads a short row without telling, and a row that has lost a cell must not be read
    shifted. So the cells of each row are counted here as well.
    """
    spaced = separator == SPACES
    gap = r"[ \t]" if spaced else f"[{separator}]"
    if spaced and len(rows):
        names = _with_clock(names, rows.iloc[0].split())
    # Each quoted cell becomes one placeholder, so that the separators in it do not count.
    bare = rows.str.replace(rf'(^|{gap}) *"([^"]|"")*"', "\\1\x1a", regex=True)
    if spaced:
        cells = filled = bare.str.count(r"[^ \t]+")
    else:
        cells, filled = (x.str.count(gap) + 1 for x in (bare, bare.str.rstrip(separator + " ")))
    kept = ~bare.str.match(" *#") | (cells == len(names))
    if (unclosed := kept & bare.str.contains(f'(?:^|{gap}) *"|\x1a"')).any():
        raise InputError(f"{name}, line {unclosed.idxmax()}: a quote is never closed.")
    positions = range(len(names))
    frame = pd.read_csv(
        io.BytesIO("\n".join([separator.join(map(str, positions)), *rows[kept].tolist()]).encode()),
        sep=r"\s+" if spaced else separator,
        lineterminator="\n",
        skipinitialspace=True,
        usecols=positions,
        index_col=False,
        dtype="str",
        na_filter=False,
    )
    frame = frame.set_axis(positions, axis=1).set_axis(rows.index[kept])
    mark = decimal_mark(frame.head(_MARK_ROWS).stack().astype("str").str.strip(), separator)
    frame = frame.assign(cells=cells[kept], filled=filled[kept])
    return Table(name, names, frame, separator, mark, units)


def _holds_no_number(row: list[str]) -> bool:
    return not any(_STARTS_AS_NUMBER.match(cell) for cell in row)


def _with_clock(names: list[str], row: list[str]) -> list[str]:
    """Add a name for the time of day, where spaces make two cells of "2024-03-01 12:00"."""
    clocks = [i for i, cell in enumerate(row) if i and re.match(r"\d\d?:\d\d", cell)]
    if len(row) != len(names) + 1 or len(clocks) != 1:
        return names
    return [*names[: clocks[0]], "time of day", *names[clocks[0] :]]
