"""Figures as text, and tables for the terminal."""

import math
from collections.abc import Sequence


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Return `rows` as lines, with the first column aligned left and the others right."""
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([r[0].ljust(first), *map(str.rjust, r[1:], others, strict=True)]) for r in rows
    )


def labelled_lines(rows: Sequence[tuple[str, str]], width: int) -> str:
    """Return a line for each label and its text, with the labels padded to `width`."""
    return "\n".join(f"{label:<{width}} {text}" for label, text in rows)


def percent(share: float) -> str:
    """Format a share from 0 to 1. Rounding never gives 0% or 100%, which mean none and all."""
    if math.isnan(share):
        return "unknown"
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def number(value: float, decimals: int = 0) -> str:
    """Format a figure. NaN is "unknown", and infinity (the drift when off station) is "lost"."""
    if math.isinf(value):
        return "lost"
    return "unknown" if math.isnan(value) else f"{value:,.{decimals}f}"
