"""Format many NMEA 0183 sentences at once.

A day of samples makes three million sentences, so they are put together as arrays. A `Text` has a
row of bytes for each sentence. A zero byte stands for no character, which gives every row the same
width, and leaves the checksum as it is.
"""

from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weather_data.clock import DAY, HOUR, MILLISECONDS_PER_TICK, MINUTE, SECOND, to_times

from .geodesy import Points

type Text = NDArray[np.uint8]

_HEX = np.frombuffer(b"0123456789ABCDEF", np.uint8)
_MINUTE_DECIMALS = 6  # A millionth of a minute of latitude is 2 mm.


def joined(*parts: Text | str, separator: str = "") -> Text:
    """Return the `parts` side by side. A `str` is the same in every row."""
    rows = next((len(part) for part in parts if not isinstance(part, str)), 1)
    spaced = [each for part in parts for each in (separator, part)][1:]
    texts = [np.frombuffer(p.encode(), np.uint8) if isinstance(p, str) else p for p in spaced]
    edges = list(accumulate((text.shape[-1] for text in texts), initial=0))
    whole = np.empty((rows, edges[-1]), np.uint8, order="F")  # Columns are quick to fill.
    for text, (left, right) in zip(texts, pairwise(edges), strict=True):
        whole[:, left:right] = text
    return whole


def either(flags: NDArray[np.bool_], yes: str, no: str = "") -> Text:
    """Return `yes` in the rows whose flag is set, and `no` in the others."""
    width = max(len(yes), len(no))
    words = np.array([list(word.encode().ljust(width, b"\0")) for word in (no, yes)], np.uint8)
    return words[flags.view(np.uint8)]


def number(values: ArrayLike, decimals: int = 0, digits: int = 1) -> Text:
    """Return `values` with at least `digits` before the point. A missing value is left empty."""
    scaled = np.rint(np.asarray(values, float) * 10**decimals)
    known = np.isfinite(scaled)
    left = np.abs(np.where(known, scaled, 0)).astype(np.int64)
    always = decimals + digits
    width = max(always, len(str(left.max(initial=0))))
    text = np.empty((len(left), width), np.uint8, order="F")
    for place in range(width):
        shown = known if place < always else left > 0
        left, digit = np.divmod(left, 10)
        text[:, -1 - place] = (digit + ord("0")) * shown
    whole, point = width - decimals, either(known, "." * bool(decimals))
    return joined(either(scaled < 0, "-"), text[:, :whole], point, text[:, whole:])


def direction(degrees: ArrayLike, decimals: int) -> Text:
    """Return a bearing or an angle off the bow, from 0 up to but never including 360."""
    return number(np.round(np.asarray(degrees, float), decimals) % 360, decimals)


def position(places: Points) -> Text:
    """Return the four fields `ddmm.mmmmmm,N,dddmm.mmmmmm,E` of each of `places`."""
    known = np.isfinite(places)
    fields = []
    for angle, digits, sides in (places.real, 2, "NS"), (places.imag, 3, "EW"):
        in_minutes = np.round(np.where(known, np.abs(angle), np.nan) * 60, _MINUTE_DECIMALS)
        degrees, minutes = np.divmod(in_minutes, 60)
        fields.append(number(100 * degrees + minutes, _MINUTE_DECIMALS, digits + 2))
        fields.append(either(angle >= 0, *sides) * known[:, None])
    return joined(*fields, separator=",")


def time_of_day(ticks: NDArray[np.int64]) -> Text:
    """Return the field `hhmmss.ss`."""
    hours, minutes, seconds = ticks % DAY // HOUR, ticks % HOUR // MINUTE, ticks % MINUTE / SECOND
    return number(10_000 * hours + 100 * minutes + seconds, 2, 6)


def date(ticks: NDArray[np.int64]) -> Text:
    """Return the three fields `dd,mm,yyyy`."""
    days = to_times(ticks).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    years, month = np.divmod(months.astype(np.int64), 12)
    day = (days - months).astype(np.int64)
    fields = number(day + 1, 0, 2), number(month + 1, 0, 2), number(years + 1970, 0, 4)
    return joined(*fields, separator=",")


def lines(source: str, ticks: NDArray[np.int64], *fields: Text | str) -> Text:
    """Return the sentences with these `fields`, of which the first is the talker and type.

    Each follows a tag block that names its `source` and gives its time in milliseconds since 1970.
    """
    tag = joined(f"s:{source},c:", number(ticks * MILLISECONDS_PER_TICK, 0, 13))
    body = joined(*fields, separator=",")
    return joined("\\", _checked(tag), "\\$", _checked(body), "\r\n")


def _checked(text: Text) -> Text:
    checksum = np.bitwise_xor.reduce(text, axis=1)[:, None]
    return joined(text, "*", _HEX[checksum >> 4], _HEX[checksum & 15])


def as_bytes(text: Text) -> bytes:
    """Return the rows of `text` one after another."""
    return text.tobytes().translate(None, b"\0")
