"""Find the line of a table that names its columns, and the separator between them."""

import csv
import re
from bisect import bisect
from collections.abc import Callable
from functools import cache
from statistics import mode
from typing import NamedTuple

from .cells import BREAK, SPACES

HEAD_LINES = 1000  # the header must be among this many lines
_DELIMITERS = "\t;,|"
_SAMPLE = 12  # a line is tried as the header of this many rows below it
_NUMBER = re.compile(r"(?<![\w.])\d")
_WORD = re.compile(r"[^\W\d]{2,}")

Knows = Callable[[str], bool]


class Header(NamedTuple):
    line: int  # counted from 0
    text: str
    separator: str
    names: list[str]


def find_header(lines: list[str], knows: Knows) -> Header:
    """Choose the line with the most names that `knows` accepts, if the rows below it fit it."""
    filled = [(i, line) for i, line in enumerate(lines) if line.strip(_DELIMITERS + ' "`')]
    rows = [(i, line) for i, line in filled if not line.lstrip('"').startswith(("#", "%"))]
    best, best_rank = Header(0, "", ",", []), (False, False, -1, False)
    numeric, has_numbers = 0, cache(is_numeric)
    count_cells = cache(lambda row, separator: len(split_line(row, separator)))
    for index, line in filled:
        numeric = numeric + 1 if best.names and has_numbers(line) else 0
        if numeric >= 3 and best_rank[1]:
            break  # the table has begun, so any later header is that of a further table
        if numeric:
            continue
        below = [row for _, row in rows[bisect(rows, (index, line)) :][:_SAMPLE]]
        # Prose above a table may have more known words than its header, but has no numbers below.
        over_numbers = 2 * sum(map(has_numbers, below)) >= len(below) > 0
        for separator in [mark for mark in _DELIMITERS if mark in line] + [SPACES]:
            names = header_names(line, separator)
            width = mode([count_cells(row, separator) for row in below] or [len(names)])
            if separator == SPACES and len(names) > width:
                names = _aligned(line, names, width)
            score, exact = _score(names, knows), width == len(names) > 1
            fits = score > 0 and (width > 1 or not below)
            if (rank := (fits, score > 1 and over_numbers, score, exact)) > best_rank:
                best, best_rank = Header(index, line, separator, names), rank
            if exact:
                break
    return _with_groups(best, lines, knows)


def split_line(line: str, separator: str) -> list[str]:
    """Split one line into its cells, without the spaces around them."""
    if '"' not in line or len(line) > csv.field_size_limit():
        cells = line.split(None if separator == SPACES else separator)
    else:
        line = line.replace(BREAK, " ").strip(" ")
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def header_names(line: str, separator: str) -> list[str]:
    """Split a line of names or units, which may start with a comment sign."""
    return split_line(line.lstrip("#% "), separator)


def _aligned(line: str, words: list[str], width: int) -> list[str]:
    """The names over `width` aligned columns. If names hold spaces, wider gaps set them apart."""
    phrases = re.split(r"\s{2,}", line.lstrip("#% ").strip())
    # A date and its time of day are two cells under one name.
    return phrases if width - len(phrases) in (0, 1) else words


def is_numeric(line: str) -> bool:
    """Return whether `line` has more numbers than words."""
    return len(_NUMBER.findall(line)) > len(_WORD.findall(line))


def _score(names: list[str], knows: Knows) -> int:
    return len(set(filter(knows, names)))


def _with_groups(header: Header, lines: list[str], knows: Knows) -> Header:
    """Join a header of two rows, such as "Wind" over "speed", if that makes more names known."""
    if header.separator == SPACES:
        return header
    best = header
    for upper in range(max(header.line - 1, 0), min(header.line + 1, len(lines) - 1)):
        groups, names = (header_names(line, header.separator) for line in lines[upper : upper + 2])
        if len(groups) != len(names) or any(_NUMBER.match(name) for name in names):
            continue
        group, joined = "", []
        for above, name in zip(groups, names, strict=True):
            group = above or (group if name else "")
            alone = knows(name) and names.count(name) == 1 and not knows(f"{group} {name}")
            joined.append(name if alone else f"{group} {name}".strip())
        if _score(joined, knows) > _score(best.names, knows):
            best = Header(upper + 1, lines[upper + 1], header.separator, joined)
    return best
