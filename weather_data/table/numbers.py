"""Read cells as numbers, with a decimal point or a decimal comma."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..variables import Floats

# The spellings of "no value", in lower case. They include spreadsheet errors such as #DIV/0!.
_MISSING = "[-*/\u2013\u2014]*|[.?]|n/?a|n[.]a[.]|<na>|nan|null|none|mm?|missing|no data"
_MISSING += "|#[a-z/0]+[!?]?"
_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|[+-]?inf(inity)?"


class CellError(Exception):
    """The cell in row `row` cannot be read. `reason` is a sentence whose subject is the cell."""

    def __init__(self, row: int, reason: str) -> None:
        self.row, self.reason = row, reason


def check(sound: ArrayLike, reason: str) -> None:
    """Raise a `CellError` for the first row in which `sound` is false."""
    if not np.all(sound):
        raise CellError(int(np.argmin(sound)), reason)


def thousands(marks: str, groups: int = 1) -> str:
    """A pattern for whole numbers with at least `groups` thousands separators from `marks`."""
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}}){{{groups},}}"


def decimal_mark(cells: pd.Series, separator: str = "") -> str | None:
    """The decimal mark that `cells` show beyond doubt, or None. 1,5 shows it and 1,500 does not.

    Where the cells leave it open, a table that is separated by semicolons may use either mark,
    and never for thousands.
    """
    shown = []
    for mark, other in (",.", ".,"):
        decimal = rf"(?:[+-]?\d*|{thousands(other + ' ')})[{mark}]\d+(?:[eE][+-]?\d+)?"
        if (cells.str.fullmatch(decimal) & ~cells.str.fullmatch(thousands(mark))).any():
            shown.append(mark)
    if not shown and separator == ";":
        return "," if cells.str.contains(r"\d,\d").any() else "."
    return shown[0] if len(shown) == 1 else None


def to_numbers(cells: pd.Series, mark: str | None, words: Mapping[str, float]) -> Floats:
    """Return `cells` as floats, with NaN where they are empty or say that there is no value.

    `mark` is the table's decimal mark, if it is known. `words` gives the values of words that may
    stand for a number, in lower case.
    """
    if mark != ",":
        with suppress(ValueError):
            return _floats(cells.where(cells != ""))
    codes, spellings = cells.factorize()
    texts = pd.Series(spellings).str.normalize("NFKC").str.lower()
    texts = texts.str.replace("\u2212", "-").str.strip(" '\u00b0")
    mark = decimal_mark(texts) or mark  # a column that shows its own mark overrules the table
    reason = "may hold a decimal comma or a thousands comma. Write it with a decimal point"
    check(mark or ~texts.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").to_numpy()[codes], reason)
    for group, decimal in (",.", ".,", " .", " ,", "'."):
        whole = thousands(group, 1 if mark == decimal or group in " '" else 2)
        grouped = texts.str.fullmatch(rf"{whole}|{thousands(group)}[{decimal}]\d*")
        texts = texts.mask(grouped, texts.str.replace(group, ""))
    texts = texts.str.replace(",", ".")
    numeric = texts.str.fullmatch(_NUMBER)
    known = numeric | texts.str.fullmatch(_MISSING) | texts.isin(words)
    check(known.to_numpy()[codes], "is not a number. Correct the cell, or empty it")
    return np.where(numeric, _floats(texts.where(numeric)), texts.map(words))[codes]


def _floats(cells: pd.Series) -> Floats:
    # Arrow reads every float back exactly, which `pandas.to_numeric` does not.
    return cells.astype("float64[pyarrow]").to_numpy(float, copy=True, na_value=np.nan)
