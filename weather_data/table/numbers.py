"""Read cells as numbers, with a decimal point or a decimal comma."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..variables import Floats, Mask
from .cells import Texts, distinct, matches

# The spellings of "no value", in lower case. They include spreadsheet errors such as #DIV/0!.
_MISSING = "[-*/\u2013\u2014]*|[.?]|n/?a|n[.]a[.]|<na>|nan|null|none|mm?|missing|no data"
_MISSING += "|#[a-z/0]+[!?]?"
_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|[+-]?inf(inity)?"


class CellError(Exception):
    """The cell in row `row` cannot be read. `reason` is a sentence whose subject is the cell."""

    def __init__(self, row: int, reason: str) -> None:
        self.row, self.reason = row, reason


def check(sound: Mask, reason: str) -> None:
    """Raise a `CellError` for the first row in which `sound` is false."""
    if not np.all(sound):
        raise CellError(int(np.argmin(sound)), reason)


def thousands(marks: str, groups: int = 1) -> str:
    """A pattern for whole numbers with at least `groups` thousands separators from `marks`."""
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}}){{{groups},}}"


def decimal_mark(cells: Texts, separator: str = "") -> str | None:
    """The decimal mark that `cells` show beyond doubt, or None. 1,5 shows it and 1,500 does not.

    Where the cells leave it open, a table that is separated by semicolons may use either mark,
    and never for thousands.
    """
    shown = []
    for mark, other in (",.", ".,"):
        decimal = rf"(?:[+-]?\d*|{thousands(other + ' ')})[{mark}]\d+(?:[eE][+-]?\d+)?"
        if (matches(cells, f"^{decimal}$") & ~matches(cells, f"^{thousands(mark)}$")).any():
            shown.append(mark)
    if not shown and separator == ";":
        return "," if matches(cells, r"\d,\d").any() else "."
    return shown[0] if len(shown) == 1 else None


def to_numbers(cells: Texts, mark: str | None, words: Mapping[str, float]) -> Floats:
    """Return `cells` as floats, with NaN where they are empty or say that there is no value.

    `mark` is the table's decimal mark, if it is known. `words` gives the values of words that may
    stand for a number, in lower case.
    """
    codes, texts = distinct(cells)
    # Beside decimal commas, a point may set thousands apart, which Arrow would read as decimals.
    if mark != "," or not matches(texts, "[.]").any():
        with suppress(ValueError):
            pointed = pc.replace_substring(texts, mark or ".", ".")
            return _floats(pointed, pc.not_equal(texts, ""))[codes]
    texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    texts = pc.utf8_trim(pc.replace_substring(texts, "\u2212", "-"), " '\u00b0")
    mark = decimal_mark(texts) or mark  # a column that shows its own mark overrules the table
    if not mark:
        reason = "may hold a decimal comma or a thousands comma. Write it with a decimal point"
        check(~matches(texts, r"^[+-]?[1-9]\d{0,2},\d{3}$")[codes], reason)
    for group, decimal in (",.", ".,", " .", " ,", "'."):
        whole = thousands(group, 1 if mark == decimal or group in " '" else 2)
        grouped = matches(texts, rf"^({whole}|{thousands(group)}[{decimal}]\d*)$")
        texts = pc.if_else(grouped, pc.replace_substring(texts, group, ""), texts)
    texts = pc.replace_substring(texts, ",", ".")
    numeric = matches(texts, f"^({_NUMBER})$")
    word = pc.index_in(texts, pa.array(list(words), texts.type))
    known = numeric | matches(texts, f"^({_MISSING})$") | np.asarray(word.is_valid())
    check(known[codes], "is not a number. Correct the cell, or empty it")
    meant = pa.array(list(words.values()), pa.float64()).take(word)
    return np.where(numeric, _floats(texts, numeric), meant)[codes]


def _floats(texts: Texts, numeric: Mask) -> Floats:
    """Have Arrow read the `texts` that are `numeric`. The others become NaN."""
    return np.asarray(pc.if_else(numeric, texts, pa.scalar(None, texts.type)).cast(pa.float64()))
