"""Which line of a table names its columns, and what separates them."""

import re
from collections.abc import Callable
from itertools import islice
from statistics import mode
from typing import NamedTuple

from .cells import SPACES, split_line

HEAD_LINES = 1000  # in which the header must lie
_DELIMITERS = "\t;,|"
_SAMPLE = 12  # rows below a line that must look like its table
_WRAPPED_LINES = 60  # at the top, in which a header may have cells of several lines
_OPEN_CELL = re.compile(r'(^|[\t;,])"[^"]*$')
_NUMBER = re.compile(r"(?<![\w.])\d")
_WORD = re.compile(r"[^\W\d]{2,}")

Knows = Callable[[str], bool]


class Header(NamedTuple):
    line: int  # counted from 0
    separator: str
    names: list[str]


def find_header(lines: list[str], knows: Knows) -> Header:
    """The line with most names that `knows` accepts, among those that the rows below them fit."""

    def filled(line: str) -> bool:
        return bool(line.strip(_DELIMITERS + ' "`'))

    def is_row(line: str) -> bool:
        return filled(line) and not line.lstrip('"').startswith(("#", "%"))

    best, best_rank, numeric = Header(0, ",", []), (False, -1, False), 0
    for index, line in enumerate(lines):
        if not filled(line):
            continue
        # Rows of numbers are no header, and a few of them end the search.
        if len(_NUMBER.findall(line)) > len(_WORD.findall(line)) and best.names:
            numeric += 1
            if numeric >= 3 and best_rank[0] and best_rank[1] >= 2:
                break
            continue
        numeric = 0
        below = list(islice(filter(is_row, islice(lines, index + 1, None)), _SAMPLE))
        for separator in [mark for mark in _DELIMITERS if mark in line] + [SPACES]:
            names = header_names(line, separator)
            if separator == SPACES and below:
                names = _aligned(line, names, len(below[0].split()))
            score = len({name for name in names if knows(name)})
            if score < best_rank[1] and best_rank[0]:
                if separator != SPACES and _fit(names, below, separator)[1]:
                    break
                continue
            fits, exactly = _fit(names, below, separator)
            if (rank := (fits and score > 0, score, exactly)) > best_rank:
                best, best_rank = Header(index, separator, names), rank
            if exactly:
                break
    return _with_groups(best, lines, knows)


def unwrapped(lines: list[str]) -> list[str]:
    """`lines` with the breaks inside quoted cells undone: a row stands on the line it ends on."""
    lines = lines.copy()
    for index in range(min(len(lines) - 1, _WRAPPED_LINES)):
        if lines[index].count('"') % 2 and _OPEN_CELL.search(lines[index]):
            lines[index : index + 2] = "", f"{lines[index]} {lines[index + 1]}"
    return lines


def header_names(line: str, separator: str) -> list[str]:
    return split_line(line.lstrip("#% "), separator)


def _aligned(line: str, words: list[str], width: int) -> list[str]:
    """The names over `width` aligned cells. Where names hold spaces, wider gaps part them."""
    phrases = re.split(r"\s{2,}", line.lstrip("#% ").strip())
    # A date and its time of day are two cells under one name.
    return phrases if len(words) > width and width - len(phrases) in (0, 1) else words


def _fit(names: list[str], below: list[str], separator: str) -> tuple[bool, bool]:
    """Whether the rows `below` have several cells, and whether as many as there are names."""
    if not below:
        return True, len(names) > 1
    width = mode(len(split_line(line, separator)) for line in below)
    return width > 1, width == len(names) > 1


def _with_groups(header: Header, lines: list[str], knows: Knows) -> Header:
    """Join each name to the group over it ("Wind" over "speed") where it needs that."""
    if header.separator == SPACES:
        return header

    def score(names: list[str]) -> int:
        return len({name for name in names if knows(name)})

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
        if score(joined) > score(best.names):
            best = Header(upper + 1, header.separator, joined)
    return best
