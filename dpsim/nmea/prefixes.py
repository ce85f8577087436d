"""Read the time and the sensor's name that a logger or a tag block puts before a sentence.

Prefixes that differ only in their digits have their parts in the same places. So the patterns here
are tried once for each shape, on a text in which every digit is 0.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from weather_data.variables import Floats, Mask

from .clock import DAY_SECONDS, midnight
from .lines import Bytes, Sentences

_CLOCK = r"(?P<hour>00):?(?P<minute>00):?(?P<second>00)(?:[.,](?P<part>0+))?(?!0)"
_ZONE = r"(?: ?(?:Z|UTC|GMT)\b| ?(?P<sign>[+-])(?P<zone_hour>00)(?::?(?P<zone_minute>00))?)?"
_DATES = (
    r"(?P<year>0000)[-/.]?(?P<month>00)[-/.]?(?P<day>00)[T _,-]?",
    r"(?P<year>0000|00)[+:](?P<day_of_year>000):",
    r"(?P<month>00)/(?P<day>00)/(?P<year>0000),",  # NOAA's SCS
    r"(?P<day>00)\.(?P<month>00)\.(?P<year>0000)[ ,]",
    r"(?:00?[-/]00?[-/]00(?:00)? )?(?=00:)",  # 01/02/2024 is two days, so only its clock is read.
)
_TIMES = [
    *(re.compile(rf"(?<!0){date}{_CLOCK}{_ZONE}") for date in _DATES),
    re.compile(r"(?<!0)(?P<unix>0{10})(?:\.?(?P<part>0+))?"),
]
_SOURCE = re.compile(r"[\\,]s:([^,*\\]{1,40})")
_TAG_BLOCK = re.compile(r"(UdPbC)?\\.*")
_NAME = re.compile(r"[\W_]*(?![0 ]+\W*$)(\w[\w .:-]{0,38}\w)[\W_]*", re.ASCII)
_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")


class Prefixes(NamedTuple):
    """What stands before each of some sentences."""

    logged: Floats  # the logger's seconds since 1970, or since midnight if not `dated`; else NaN
    dated: Mask
    name: NDArray[np.intp]  # an index into `names`
    names: list[str]  # The first is the empty name.


class _Layout(NamedTuple):
    time: dict[str, slice]  # where each part of the time stands
    name: slice | None


def read_prefixes(sentences: Sentences) -> Prefixes:
    """Return the logger's time and the sensor's name for each of `sentences`."""
    count = len(sentences.shapes)
    logged, dated, name = np.full(count, np.nan), np.zeros(count, bool), np.zeros(count, np.intp)
    names = {"": 0}
    starts, widths = sentences.prefixes[:, 0], np.diff(sentences.prefixes).ravel()
    for rows in groups(sentences.shapes + widths):
        start, width = starts[rows[0]], widths[rows[0]]
        layout = _layout(sentences.data[start : start + width].tobytes().translate(_AS_ZERO))
        if not (layout.time or layout.name):
            continue
        letters = sliding_window_view(sentences.data, width)[starts[rows]]
        if layout.time:
            logged[rows] = _seconds(letters, layout.time)
            dated[rows] = "year" in layout.time or "unix" in layout.time
        if layout.name:
            spelt = np.ascontiguousarray(letters[:, layout.name])
            distinct, which = np.unique(spelt.view(f"S{spelt.shape[1]}"), return_inverse=True)
            texts = (each.decode("ascii", "replace") for each in distinct)
            known = np.array([names.setdefault(text, len(names)) for text in texts])
            name[rows] = known[which.ravel()]
    return Prefixes(logged, dated, name, list(names))


def groups(codes: NDArray[np.integer]) -> list[NDArray[np.intp]]:
    """Return the positions of each distinct one of `codes`, in the order in which they appear."""
    numbers, _ = pd.factorize(codes)
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.cumsum(np.bincount(numbers)))[:-1]


@lru_cache(maxsize=1024)
def _layout(shape: bytes) -> _Layout:
    """Find the first time in a prefix, and the tag's source or else the first other words."""
    text = rest = shape.decode("latin-1")
    times: list[re.Match[str]] = []
    for pattern in _TIMES:
        times += pattern.finditer(rest)
        rest = pattern.sub(lambda found: "\n" * len(found[0]), rest)
    parts: dict[str, slice] = {}
    if first := min(times, key=re.Match.start, default=None):
        parts = {part: slice(*first.span(part)) for part, on in first.groupdict().items() if on}
    if source := _SOURCE.search(text):
        return _Layout(parts, slice(*source.span(1)))
    rest = rest[: block.start()] if (block := _TAG_BLOCK.search(rest)) else rest
    # The words after a time name the sensor, and those before it only its group.
    pieces = sorted(re.finditer(r"[^\n]+", rest), key=lambda piece: piece.start() == 0)
    name = next(filter(None, (_NAME.fullmatch(rest, *piece.span()) for piece in pieces)), None)
    return _Layout(parts, slice(*name.span(1)) if name else None)


def _seconds(letters: Bytes, parts: dict[str, slice]) -> Floats:
    def number(part: str) -> Floats:
        digits = letters[:, parts.get(part, slice(0))] - float(ord("0"))
        return digits @ 10.0 ** np.arange(digits.shape[1])[::-1]

    hour, minute, second = map(number, ("hour", "minute", "second"))
    seconds = number("unix") + 3600 * hour + 60 * minute + second
    seconds[(hour > 23) | (minute > 59) | (second > 60)] = np.nan
    if "part" in parts:
        seconds += number("part") / 10.0 ** (parts["part"].stop - parts["part"].start)
    if "sign" in parts:
        sign = np.where(letters[:, parts["sign"].start] == ord("-"), -1, 1)
        seconds -= sign * (3600 * number("zone_hour") + 60 * number("zone_minute"))
    if "day_of_year" in parts:
        return seconds + midnight(number("year"), 1, 1) + (number("day_of_year") - 1) * DAY_SECONDS
    if "year" in parts:
        return seconds + midnight(*map(number, ("year", "month", "day")))
    return seconds
