"""Cells as numbers, with either decimal mark."""

import re
import unicodedata
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..variables import Floats

_WORDS = [
    "",
    "-",
    "--",
    "---",
    "\u2013",
    "\u2014",
    ".",
    "?",
    "*",
    "NA",
    "N/A",
    "NaN",
    "null",
    "None",
]
_WORDS += ["MM", "M", "missing", "n.a.", "<NA>", "no data", "/", "//", "///", "////", "/////"]
MISSING = sorted({case for w in _WORDS for case in (w, w.lower(), w.upper(), w.title())})
_MISSING = pa.array(MISSING)
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?|[*/-]+")  # such as #DIV/0!
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[+-]?inf(inity)?", re.IGNORECASE)


class CellError(Exception):
    """The cell in row `row` cannot be read; `reason` continues "'cell' ..."."""

    def __init__(self, row: int, reason: str) -> None:
        self.row, self.reason = int(row), reason


def _grouped(mark: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+"


def decimal_mark(cells: pa.Array, separator: str) -> str | None:
    """The decimal mark that `cells` show beyond doubt (1,5 does and 1,500 does not), or None."""
    cells = pc.ascii_trim(cells, ' "')
    shown = []
    for mark, other in (",.", ".,"):
        decimal = rf"^(?:[+-]?\d*|{_grouped(other + ' ')})[{mark}]\d+(?:[eE][+-]?\d+)?$"
        marked = cells.filter(pc.match_substring_regex(cells, decimal))
        if pc.all(pc.match_substring_regex(marked, f"^{_grouped(mark)}$")).as_py() is False:
            shown.append(mark)
    if len(shown) == 1:
        return shown[0]
    if shown or separator != ";":
        return None
    return "," if pc.any(pc.match_substring_regex(cells, r"\d,\d")).as_py() else "."


def to_numbers(cells: pa.Array, mark: str | None, words: Mapping[str, float]) -> Floats:
    """`cells` as floats, NaN where they say that there is no value. `words` are in lower case."""
    if pc.any(missing := pc.is_in(cells, _MISSING)).as_py():
        cells = pc.if_else(missing, None, cells)
    try:
        if mark != ",":
            return _cast(cells)
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            return _cast(pc.replace_substring(cells, ",", "."))
    except pa.ArrowInvalid:
        pass
    spellings = cells.fill_null("").dictionary_encode()
    codes = spellings.indices.to_numpy()
    texts = spellings.dictionary.to_pylist()
    # A column that shows its own mark overrules the rest of the table.
    mark = decimal_mark(spellings.dictionary, "") or mark
    values = np.empty(len(texts))
    for code, text in enumerate(texts):
        try:
            values[code] = words[text.lower()] if text.lower() in words else _number(text, mark)
        except ValueError as error:
            raise CellError(int(np.argmax(codes == code)), str(error)) from None
    return values[codes]


def _cast(cells: pa.Array) -> Floats:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _number(text: str, mark: str | None) -> float:
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").strip(" '\u00b0")
    if not text or _SHEET_ERROR.fullmatch(text):
        return np.nan
    for group, decimal in (",.", ".,", " .", " ,", "'."):
        whole, point, fraction = text.partition(decimal)
        if not re.fullmatch(_grouped(group), whole):
            continue
        certain = point or group in " '" or whole.count(group) > 1
        if certain or mark == decimal:
            text = whole.replace(group, "") + "." + fraction
            break
        if mark is None and group == ",":
            raise ValueError("may hold a decimal comma or a thousands comma. Write it with a point")
    text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text):
        raise ValueError("is not a number. Correct the cell, or empty it")
    return float(text)
