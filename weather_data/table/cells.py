"""Have Arrow split text into rows, and rows into cells."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from ..errors import InputError
from ..variables import Mask

type Texts = pa.Array  # of strings
Indices = NDArray[np.int64]

SPACES = " "  # as a separator, this stands for any run of spaces and tabs
BREAK = "\v"  # this stands for a line break inside a quoted cell
_ROW_END, _NO_DELIMITER = "\x1e", "\x1f"  # `files.text_of` has removed both from the text
_BATCH = 5000  # rows are split this many at a time, so that the working copies stay small
_ODD_QUOTES = '^[^"]*("[^"]*"[^"]*)*"[^"]*$'
_QUOTED_CELL = re.compile(r'(?<![^\r\n\t;,| ])"[^"]*+(?:""[^"]*+)*+"(?= *(?:[\r\n\t;,|]|$))')


class Cells(NamedTuple):
    """Rows of any length. Short rows are not padded, so the memory follows the file's size."""

    texts: Texts  # all cells, row after row
    starts: Indices  # where each row starts in `texts`
    counts: Indices  # the number of cells in each row


def matches(texts: Texts, pattern: str) -> Mask:
    """Find the `texts` that contain a match of the regular expression `pattern`."""
    return np.asarray(pc.match_substring_regex(texts, pattern))


def distinct(texts: Texts) -> tuple[Indices, Texts]:
    """Return the index of each text among the distinct `texts`, and those distinct texts."""
    encoded = texts.dictionary_encode()
    return np.asarray(encoded.indices, np.int64), encoded.dictionary


def split_rows(text: str) -> tuple[Texts, Indices]:
    """Return the rows of `text`, and the line on which each begins, counted from 1."""
    rows = _lines(text.encode())
    breaks = np.zeros(len(rows), np.int64)
    if '"' in text and matches(rows, _ODD_QUOTES).any():  # a quoted cell may go on in the next line
        text = _QUOTED_CELL.sub(lambda cell: BREAK.join(cell[0].splitlines()), text)
        rows = _lines(text.encode())
        breaks = np.asarray(pc.count_substring(rows, BREAK))
    return rows, np.cumsum(breaks + 1) - breaks


def split_cells(name: str, rows: Texts, lines: Indices, separator: str) -> Cells:
    """Split `rows` at each `separator` outside quotes, and take the quotes off.

    The `name` of the file and the `lines` of the rows are for the message about an open quote.
    """
    batches = (rows[start : start + _BATCH] for start in range(0, len(rows) or 1, _BATCH))
    texts = pa.concat_arrays([_one_column(batch, separator) for batch in batches])
    stops = np.flatnonzero(pc.equal(texts, _ROW_END))
    if len(stops) < len(rows):
        row = np.searchsorted(stops, matches(texts, f".{_ROW_END}").argmax())
        raise InputError(f"{name}, line {lines[row]}: a quote is never closed.")
    starts = np.r_[0, stops + 1][:-1]
    return Cells(texts, starts, stops - starts)


def _one_column(rows: Texts, separator: str) -> Texts:
    """The cells of all `rows`, with a mark after each row.

    A CSV reader refuses or pads a row of the wrong length, and such rows must be known. So each
    cell is put on a line of its own, and Arrow reads that one column.
    """
    spaced = separator == SPACES
    data = _marked(rows)
    quoted = b'"' in data
    if quoted and not spaced and b' "' in data:  # Arrow knows a quote only at a cell's very start
        cell = f'(^|[{separator}]) *("([^"]|"")*")'
        data = _marked(pc.replace_substring_regex(rows, cell, r"\1\2"))
    gaps = b" \t" if spaced else separator.encode()
    texts = _lines(data.translate(bytes.maketrans(gaps, b"\n" * len(gaps))), '"', spaced)
    if quoted:  # the separators and line breaks inside quotes are put back
        texts = pc.replace_substring(pc.replace_substring(texts, "\n", separator), BREAK, "\n")
    return texts


def _marked(rows: Texts) -> bytes:
    """Join `rows`, with a line that marks the end of each."""
    empty, mark = pa.array(["", f"\n{_ROW_END}\n"], rows.type)
    return pc.binary_join_element_wise(rows, empty, mark).buffers()[2].to_pybytes()


def _lines(data: bytes, quote: str | bool = False, skip: bool = False) -> Texts:
    """Read `data` as a CSV file of one column. With `skip`, empty lines are left out."""
    read = csv.ReadOptions(column_names=["text"], use_threads=False, block_size=len(data) + 1)
    parse = csv.ParseOptions(delimiter=_NO_DELIMITER, quote_char=quote, ignore_empty_lines=skip)
    convert = csv.ConvertOptions(column_types={"text": pa.string()}, check_utf8=False)
    return csv.read_csv(pa.BufferReader(data or b"\n"), read, parse, convert)[0].combine_chunks()
