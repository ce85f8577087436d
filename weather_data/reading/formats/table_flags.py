"""Quality flags in a table: which columns hold them, and which values they condemn."""

import re
from collections.abc import Sequence

import numpy as np

from ...table import Table
from ...table.cells import Mask
from ..names import meaning_of
from ..source import BAD_FLAGS, BAD_WORDS
from ..units import bare_name

_AFTER = re.compile("(.*?)(?:qc|qf|quality|q?flags?|qartod)(?:agg|flags?|code|control)*")
_BEFORE = re.compile("(?:qc|q|flag|quality)(.+)")


def flagged(table: Table, column: int, quantity: str, bad: Sequence[str], notes: list[str]) -> Mask:
    """Which values in `column` are flagged. `bad` are the flags that the user calls bad."""
    found = np.zeros(len(table), bool)
    codes = [str(flag).lower() for flag in bad or BAD_FLAGS]
    for flags in _flag_columns(table, column, quantity):
        rows, texts = table.categories(flags)
        marks = [re.sub(r"[.,]0+$", "", text.lower()) for text in texts]
        condemned = [mark in codes or (not bad and bool(BAD_WORDS.search(mark))) for mark in marks]
        found |= np.array(condemned)[rows]
        if not bad and not any(condemned) and len(kinds := sorted(set(marks) - {""})) > 1:
            notes.append(
                f"The flags {', '.join(kinds[:10])} in {table.names[flags]!r} are all taken as "
                "good (see --bad-flag)."
            )
    return found


def _flag_columns(table: Table, column: int, quantity: str) -> list[int]:
    """The flags of `column`: those named after it or its quantity, or else those of the row."""
    names = [bare_name(name) for name in table.names]
    group = quantity.partition("_")[0]
    named, general = [], []
    for index, name in enumerate(names):
        if not (match := _AFTER.fullmatch(name) or _BEFORE.fullmatch(name)):
            continue
        subject = match[1]
        like = None if subject in names else meaning_of(subject)
        if subject in (names[column], group, f"{group}s") or (like and like.quantity == quantity):
            named.append(index)
        elif subject in ("", "data"):
            general.append(index)
    if len(general) > 1:  # a column of flags after each column of values
        general = [index for index in general if index == column + 1]
    return named or general
