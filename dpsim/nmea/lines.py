"""Find the sentences in a block of bytes, test their checksums, and read their fields.

A ship's day has millions of sentences, so one compiled pass finds them all, and each field is
then read for all sentences of a kind at once.
"""

from functools import reduce
from operator import xor
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from weather_data.variables import Floats, Mask

from ..compiled import block, jit

type Bytes = NDArray[np.uint8]
type Places = NDArray[np.int32]
type Texts = NDArray[np.bytes_]

FIELDS = 14  # No sentence that is read needs more, with its address as field 0.
_LONGEST_PREFIX = 160  # bytes; anything longer is rubbish
_SHORTEST_SENTENCE = 6  # bytes, as in "$PSXN,"
_DOLLAR, _STAR, _COMMA, _BACKSLASH, _POINT, _MINUS, _PLUS, _ZERO, _NINE = b"$*,\\.-+09"
_NEW_LINE, _RETURN, _SPACE, _TILDE, _A, _F = b"\n\r ~af"


def checksum(text: str) -> str:
    """Return the two hex digits that follow "*", for the `text` between "$" and "*"."""
    return f"{reduce(xor, text.encode('ascii'), 0):02X}"


class Sentences(NamedTuple):
    """Whole sentences in `data`, none of which has a wrong checksum."""

    data: Bytes
    edges: Places  # for each sentence, where each field begins, and where one more would
    prefixes: Places  # where the text before each sentence begins and ends
    shapes: NDArray[np.int64]  # a hash of that text, with all digits taken as the same
    checked: Mask  # whether it has a checksum

    def take(self, rows: NDArray[np.intp] | slice) -> Self:
        """Return only the sentences in `rows`."""
        data, edges, prefixes, shapes, checked = self
        return type(self)(data, edges[rows], prefixes[rows], shapes[rows], checked[rows])

    def number(self, field: int) -> Floats:
        """Return a field of each sentence as a number, which is NaN if it is empty or no number."""
        return _numbers(self.data, self.edges, field)

    def text(self, field: int, width: int = 1) -> Texts:
        """Return the first `width` characters of a field of each sentence."""
        return _texts(self.data, self.edges, field, width).view(f"S{width}").ravel()


def find_sentences(lines: bytes) -> tuple[Sentences, int]:
    """Return the sentences in `lines`, and the number of those that are damaged."""
    data = np.frombuffer(lines + b"\n\n\n", np.uint8)  # The search looks two bytes ahead.
    most = min(lines.count(b"$"), len(lines) // _SHORTEST_SENTENCE) + 1
    edges, prefixes = np.empty((most, FIELDS + 1), np.int32), np.empty((most, 2), np.int32)
    columns = edges, prefixes, np.empty(most, np.int64), np.empty(most, bool)
    count, damaged = _find(data, *columns)
    return Sentences(data, *columns).take(slice(count)), damaged


@jit
def _find(
    data: Bytes, edges: Places, prefixes: Places, shapes: NDArray[np.int64], checked: Mask
) -> tuple[int, int]:
    count = damaged = prefix = at = 0
    while at < len(data):
        if data[at] != _DOLLAR:
            if data[at] == _NEW_LINE or data[at] == _RETURN:
                prefix = at + 1
            at += 1
            continue
        end, total = _split(data, at + 1, edges[count])
        checked[count] = data[end] == _STAR
        if checked[count]:
            sound = total == _hex(data, end + 1)
        else:
            sound = data[end] == _NEW_LINE or data[end] == _RETURN
        prefix = prefix if at - prefix <= _LONGEST_PREFIX else at
        prefix_end = _without_tag_checksum(data, prefix, at)
        if end - at >= _SHORTEST_SENTENCE and sound and prefix_end >= 0:
            prefixes[count, 0], prefixes[count, 1] = prefix, prefix_end
            shapes[count] = _shape(data, prefix, prefix_end)
            count += 1
        elif end - at >= _SHORTEST_SENTENCE:
            damaged += 1
        prefix = at = end + 3 * (sound and data[end] == _STAR)
    return count, damaged


@block
def _split(data: Bytes, start: int, edges: Places) -> tuple[int, int]:
    """Note where the fields of the sentence at `start` begin. Return its end and its checksum."""
    edges[0], field, total, at = start, 1, 0, start
    while _SPACE <= data[at] <= _TILDE and data[at] != _STAR and data[at] != _DOLLAR:
        total ^= data[at]
        if data[at] == _COMMA and field <= FIELDS:
            edges[field] = at + 1
            field += 1
        at += 1
    for lacking in range(field, FIELDS + 1):
        edges[lacking] = at + 1
    return at, total


@block
def _hex(data: Bytes, at: int) -> int:
    """Return the value of the two hex digits at `at`, or -1."""
    value = 0
    for byte in (data[at], data[at + 1]):
        if _ZERO <= byte <= _NINE:
            value = 16 * value + byte - _ZERO
        elif _A <= byte | _SPACE <= _F:  # This makes a letter lower case.
            value = 16 * value + (byte | _SPACE) - _A + 10
        else:
            return -1
    return value


@block
def _without_tag_checksum(data: Bytes, start: int, stop: int) -> int:
    """Return where a prefix ends before the checksum of its tag block, or -1 if that is wrong."""
    star = stop - 4
    if star < start or data[stop - 1] != _BACKSLASH or data[star] != _STAR:
        return stop
    total, at = 0, star - 1
    while at >= start and data[at] != _BACKSLASH:
        total ^= data[at]
        at -= 1
    return star if total == _hex(data, star + 1) else -1


@block
def _shape(data: Bytes, start: int, stop: int) -> int:
    shape = 0
    for at in range(start, stop):
        shape = (shape * 1_000_003) ^ (_ZERO if _ZERO <= data[at] <= _NINE else data[at] + 256)
    return shape


@jit
def _numbers(data: Bytes, edges: Places, field: int) -> Floats:
    numbers = np.empty(len(edges))
    for row in range(len(edges)):
        numbers[row] = _number(data, edges[row, field], edges[row, field + 1] - 1)
    return numbers


@block
def _number(data: Bytes, start: int, stop: int) -> float:
    while start < stop and data[start] == _SPACE:
        start += 1
    while start < stop and data[stop - 1] == _SPACE:
        stop -= 1
    sign = -1.0 if data[start] == _MINUS else 1.0
    if data[start] == _MINUS or data[start] == _PLUS:
        start += 1
    value, scale, digits, has_point = 0.0, 1.0, 0, False
    for at in range(start, stop):
        if _ZERO <= data[at] <= _NINE:
            value = 10 * value + (data[at] - _ZERO)
            scale *= 10 if has_point else 1
            digits += 1
        elif data[at] == _POINT and not has_point:
            has_point = True
        else:
            return np.nan
    return sign * value / scale if 0 < digits <= 30 else np.nan


@jit
def _texts(data: Bytes, edges: Places, field: int, width: int) -> Bytes:
    texts = np.zeros((len(edges), width), np.uint8)
    for row in range(len(edges)):
        start = edges[row, field]
        for index in range(min(edges[row, field + 1] - 1 - start, width)):
            texts[row, index] = data[start + index]
    return texts
