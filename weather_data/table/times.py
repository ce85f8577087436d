"""Cells as times, however dates are spelt. What could be two different days is refused."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..clock import DAY, HOUR, MINUTE, SECOND
from ..variables import Floats, Ticks
from .cells import Mask, as_mask
from .numbers import CellError, to_numbers

ORDERS = ("dmy", "mdy", "ymd")
YEARS = (1800, 2200)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = (
    r"(?P<h>\d\d?)(?:[:.h]?(?P<m>\d\d)(?:[:.]?(?P<s>\d\d(?:[.,]\d+)?))?)? ?(?P<noon>[ap]\.?m\.?)?"
)
_ZONE = r" ?(?P<zone>[a-z]{0,5} ?(?:[+-]\d\d?(?::?\d\d)?)?)"
_WRITTEN = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/. ]) ?"
    r"(?P<b>\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ] ?(?P<c>\d{4}|\d\d?)\.?"
    rf"(?:(?:[t_:]|,? +(?:- |at )?){_CLOCK})?{_ZONE}$"
)
_COMPACT = r"^(\d{4})(\d\d)(\d\d)[t _-]?"
_SERIAL_1970 = 25_569  # a spreadsheet's number for 1970-01-01
_UNREADABLE = "is not a date and time. Write it like 2009-12-17 21:00"


class Times(NamedTuple):
    ticks: Ticks
    absolute: Mask | bool = False  # where the cell gave its own zone, so that `ticks` are UTC
    named_zone: str | None = None  # such as "CET", which does not say enough


def parse_zone(text: str) -> tzinfo | None:
    """The zone written as "UTC", "+01:00", "GMT-5" or "Europe/Oslo"; otherwise None."""
    text = text.strip().lower()
    if text in ("utc", "gmt", "z", "ut"):
        return UTC
    if match := re.fullmatch(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4]):?([0-5]\d)?", text):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    return next((ZoneInfo(name) for name in available_timezones() if name.lower() == text), None)


def to_times(cells: pa.Array, order: str | None, mark: str | None) -> Times:
    """`cells` as times. `order` is that of day, month and year; `mark` the decimal mark."""
    if pc.match_substring_regex(cells[:1], r"^\d{4}-\d\d-\d\d")[0].as_py():
        for zone in (None, "UTC"):
            try:
                cells[:1].cast(pa.timestamp("ms", zone))  # a failing cast takes long over all
                milliseconds = cells.cast(pa.timestamp("ms", zone)).cast(pa.int64()).to_numpy()
            except pa.ArrowInvalid:
                continue
            return in_range(Times((milliseconds + 250) // 500, zone is not None))
    cells = pc.utf8_lower(cells)
    if pc.match_substring_regex(cells[:1], r"^\d{8}")[0].as_py():
        try:
            return _written(pc.replace_substring_regex(cells, _COMPACT, r"\1-\2-\3 "), order)
        except CellError:
            if not pc.all(pc.match_substring_regex(cells, r"^\d{9,13}([.,]\d*)?$")).as_py():
                raise
            if pc.match_substring_regex(cells[:1], r"^(19|20)\d\d[01]\d[0-3]\d")[0].as_py():
                raise
    if pc.match_substring_regex(cells[:1], r"^\d+([.,]\d*)?(e\+?\d+)?$")[0].as_py():
        return in_range(_counted(to_numbers(cells, mark, {})))
    return _written(cells, order)


def to_clock(cells: pa.Array, mark: str | None) -> Times:
    """Times of day as ticks since midnight: 13:30, 1:30 PM, 13, 1330, or a share of the day."""
    if not pc.all(pc.match_substring_regex(cells, r"^\d+([.,]\d*)?$")).as_py():
        parts = _extract(pc.utf8_lower(cells), f"^{_CLOCK}{_ZONE}$", "is not a time of day")
        return _zoned(_clock(parts), parts)
    numbers = to_numbers(cells, mark, {})
    if (numbers < 1).all():
        return Times(_from_days(numbers))
    _check(numbers % 1 == 0, "could be hours and minutes or decimal hours. Write it like 13:30")
    width = pc.max(pc.utf8_length(pc.replace_substring_regex(cells, "[.,].*", ""))).as_py()
    digits = 6 if width > 4 else 4 if width > 2 or numbers.max() > 24 else 2
    hours, rest = np.divmod(numbers * 10 ** (6 - digits), 10_000)
    return Times(time_of_day(hours, *np.divmod(rest, 100)))


def midnight(year: Floats, month: Floats, day: Floats) -> Ticks:
    """The tick at which each date starts. Two-digit years lie from 1950 to 2049."""
    year = np.where(year < 100, year + np.where(year < 50, 2000, 1900), year)
    sound = (year >= YEARS[0]) & (year <= YEARS[1]) & (month >= 1) & (month <= 12) & (day >= 1)
    for part in (year, month, day):
        sound &= part == np.floor(part)
    _check(sound, "is not part of a date that exists")
    months = ((year - YEARS[0]) * 12 + month - 1).astype(np.int64)
    _check(day <= _MONTH_LENGTHS[months], "is not part of a date that exists")
    return (_MONTH_STARTS[months] + day.astype(np.int64) - 1) * DAY


_MONTH_STARTS = (
    np.arange(f"{YEARS[0]}-01", f"{YEARS[1] + 1}-02", dtype="datetime64[M]")
    .astype("datetime64[D]")
    .astype(np.int64)
)
_MONTH_LENGTHS = np.diff(_MONTH_STARTS)


def time_of_day(hour: Floats, minute: Floats | float = 0, second: Floats | float = 0) -> Ticks:
    ticks = hour * HOUR + minute * MINUTE + second * SECOND
    sound = (hour >= 0) & (minute >= 0) & (minute < 60) & (second >= 0) & (second <= 60)
    _check(sound & (ticks <= DAY), "is not part of a time of day")
    return np.rint(ticks).astype(np.int64)


def _check(sound: Mask, reason: str) -> None:
    if not sound.all():
        raise CellError(int(sound.argmin()), reason)


def in_range(times: Times) -> Times:
    first, last = _MONTH_STARTS[[0, -1]] * DAY
    _check((times.ticks >= first) & (times.ticks < last), f"is not from {YEARS[0]} to {YEARS[1]}")
    return times


def _counted(numbers: Floats) -> Times:
    """A spreadsheet's serial days, or seconds or milliseconds since 1970."""
    for lowest, highest, per_second in ((1e8, 5e9, 1), (1e11, 5e12, 1000)):
        if lowest <= numbers[0] < highest:
            _check((numbers >= lowest) & (numbers < highest), _UNREADABLE)
            return Times(np.rint(numbers * SECOND / per_second).astype(np.int64), True)
    _check((numbers >= 14_000) & (numbers < 75_000), _UNREADABLE)
    return Times(_from_days(numbers - _SERIAL_1970))


def _from_days(days: Floats) -> Ticks:
    """Ticks for `days`, on whole minutes if four decimals of a day cannot tell them from that."""
    minutes = days * 1440
    step = MINUTE if np.abs(minutes - np.rint(minutes)).max() < 0.075 else SECOND
    return np.rint(days * DAY / step).astype(np.int64) * step


def _extract(cells: pa.Array, pattern: str, reason: str) -> pa.StructArray:
    parts = pc.extract_regex(cells, pattern)
    _check(as_mask(parts.is_valid()), reason)
    return parts


def _written(cells: pa.Array, order: str | None) -> Times:
    parts = _extract(pc.ascii_trim_whitespace(cells), _WRITTEN, _UNREADABLE)
    clock = _clock(parts)
    return _zoned(_dates(parts, clock, order) + clock, parts)


def _field(parts: pa.StructArray, name: str) -> Floats:
    """A field as numbers: 0 where empty, a month's name as its number, NaN for other words."""
    spellings = parts.field(name).dictionary_encode()
    months = {month: float(number) for number, month in enumerate(_MONTHS, 1)}
    values = [
        months.get(text[:3], np.nan) if text.isalpha() else float(text.replace(",", ".") or 0)
        for text in spellings.dictionary.to_pylist()
    ]
    return np.array(values)[spellings.indices.to_numpy()]


def _clock(parts: pa.StructArray) -> Ticks:
    hour = _field(parts, "h")
    morning, evening = (as_mask(pc.starts_with(parts.field("noon"), half)) for half in "ap")
    _check(~(morning & (hour > 12)), "is not a time of day")
    hour = np.where(morning | evening, hour % 12 + 12 * evening, hour)
    return time_of_day(hour, _field(parts, "m"), _field(parts, "s"))


def _zoned(ticks: Ticks, parts: pa.StructArray) -> Times:
    spellings = parts.field("zone").dictionary_encode()
    texts, codes = spellings.dictionary.to_pylist(), spellings.indices.to_numpy()
    zones = [parse_zone(text) if text else None for text in texts]
    offsets = [zone.utcoffset(None) if isinstance(zone, timezone) else None for zone in zones]
    shifts = np.array(
        [round((offset or timedelta()).total_seconds()) * SECOND for offset in offsets]
    )
    named = [text.upper() for text, gap in zip(texts, offsets, strict=True) if text and gap is None]
    absolute = np.array([offset is not None for offset in offsets])
    return Times(ticks - shifts[codes], absolute[codes], named[0] if named else None)


def _dates(parts: pa.StructArray, clock: Ticks, order: str | None) -> Ticks:
    """The midnights of the dates in `parts`, in the one order of day and month that fits."""
    a, b, c = (_field(parts, name) for name in "abc")
    month_first, month_second = (as_mask(pc.ascii_is_alpha(parts.field(name))) for name in "ab")
    year_first = a > 99
    readings: dict[bytes, Ticks] = {}
    failures = []
    for candidate in [order] if order else _orders(parts, month_second, c):
        ymd = year_first | ((candidate == "ymd") & (c < 100) & ~month_first)
        mdy = ~ymd & (month_first | ((candidate == "mdy") & ~month_second))
        try:
            days = midnight(
                np.where(ymd, a, c), np.where(mdy, a, b), np.select([ymd, mdy], [c, b], a)
            )
        except CellError as failure:
            failures.append(failure)
        else:
            readings[days.tobytes()] = days
    if not readings:
        row = max(failure.row for failure in failures)
        raise CellError(row, "is no date with day and month in the order of the rows above")
    fitting = list(readings.values())
    if len(fitting) > 1:
        row = int(np.argmax(fitting[0] != fitting[1]))
        fitting = [days for days in fitting if _runs_through_midnight(days, clock)]
        if len(fitting) != 1:
            raise CellError(row, "could be two different dates. Add --date-order dmy, mdy or ymd")
    return fitting[0]


def _orders(parts: pa.StructArray, month_second: Mask, last: Floats) -> tuple[str, ...]:
    if month_second.all() or (
        pc.all(pc.equal(parts.field("mark"), ".")).as_py() and last.min() > 99
    ):
        return ("dmy",)  # 01-Mar-24 and 01.03.2024 are day first everywhere
    return ORDERS if last.min() < 100 else ORDERS[:2]


def _runs_through_midnight(days: Ticks, clock: Ticks) -> bool:
    """Whether records of several a day mostly go on into the next day, not the next month."""
    distinct = np.unique(days)
    return bool(clock.any() and len(distinct) > 1 and np.mean(np.diff(distinct) == DAY) > 0.5)
