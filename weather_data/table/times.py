"""Read cells as times, however the dates are spelt. A date that could be two days is refused."""

import re
from contextlib import suppress
from datetime import UTC, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..clock import DAY, HOUR, MILLISECONDS_PER_TICK, MINUTE, SECOND, to_ticks
from ..variables import Floats, Mask, Ticks
from .cells import Texts, distinct, matches
from .numbers import CellError, check, to_numbers

Stamps = NDArray[np.datetime64]

# A date is tried in these formats once its parts are set apart by spaces, and the name of its
# month has become "m" and a number. strptime's own names of months depend on the locale.
_UNAMBIGUOUS = ["%Y %m %d", "%Y m%m %d", "%d m%m %Y", "m%m %d %Y", "m%m %d %y"]
ORDERS = {
    "dmy": ["%d %m %Y", "%d %m %y", "%d m%m %y"],
    "mdy": ["%m %d %Y", "%m %d %y", "%d m%m %y"],
    "ymd": ["%y %m %d", "%y m%m %d"],
}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = (
    r"(?P<h>\d\d?)(?:[:.h]?(?P<m>\d\d)(?:[:.]?(?P<s>\d\d(?:[.,]\d+)?))?)? ?(?P<noon>[ap]\.?m\.?)?"
)
_ZONE = r" ?(?P<zone>[a-z]{0,5} ?(?:[+-]\d\d?(?::?\d\d)?)?)"
_WRITTEN = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<date>(?:\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ] ?"
    r"(?:\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ] ?(?:\d{4}|\d\d?))\.?"
    rf"(?:(?:[-t_:]|,? +(?:- |at )?){_CLOCK})?{_ZONE}$"
)
_COMPACT = r"^(\d{4})(\d\d)(\d\d)[t _-]?"
_YEARS = np.datetime64("1800"), np.datetime64("2200")
_LAST_SHORT_YEAR = 2049  # years of two digits are from 1950 to this one
_SERIAL_1970 = 25_569  # a spreadsheet's number for 1970-01-01
_UNREADABLE = "is not a date and time in a known spelling. State it with --time-format PATTERN"


class Times(NamedTuple):
    """Times as ticks. They are clock times of an unknown zone, except where `absolute`."""

    ticks: Ticks
    absolute: Mask | bool = False  # true where the cell gave its offset, so that the tick is UTC
    named_zone: str | None = None  # a name in the cells, such as "CET", that gives no sure offset


def parse_zone(text: str) -> tzinfo | None:
    """Return the zone that is written like "UTC", "+01:00", "GMT-5" or "Europe/Oslo", or None."""
    text = text.strip().lower()
    if text in ("utc", "gmt", "z", "ut"):
        return UTC
    if match := re.fullmatch(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4]):?([0-5]\d)?", text):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    return next((ZoneInfo(name) for name in available_timezones() if name.lower() == text), None)


def parse_times(cells: Texts, order: str | None, mark: str | None) -> Times:
    """Read written dates and times, a spreadsheet's serial days, or Unix times.

    `order` is a key of `ORDERS`, if the order of day, month and year is known. `mark` is the
    table's decimal mark.
    """
    first = cells[0].as_py().lower()
    if re.match(r"\d{4}-\d\d-\d\d", first):
        zone = "UTC" if re.search(r":.*[z+-]", first) else None
        with suppress(ValueError):  # Arrow takes strict ISO 8601, all with offsets or none
            return Times(_ticks(np.asarray(cells.cast(pa.timestamp("ms", zone)))), bool(zone))
    compact = re.match(r"(19|20)\d\d[01]\d[0-3]\d|\d{8}$", first)
    if re.fullmatch(r"\d+([.,]\d*)?(e\+?\d+)?", first) and not compact:
        return _counted(to_numbers(cells, mark, {}))
    cells = pc.replace_substring_regex(pc.utf8_lower(cells), _COMPACT, r"\1-\2-\3 ")
    parts = _extract(pc.utf8_rtrim_whitespace(cells), _WRITTEN, _UNREADABLE)
    # In 2014-01-01-05-10, the 10 is more likely to be minutes than an offset.
    check(matches(parts["m"], ".") | ~matches(parts["zone"], "^-"), _UNREADABLE)
    clock = _clock(parts)
    return with_offsets(_dates(parts["date"], clock, order) + clock, pc.utf8_upper(parts["zone"]))


def parse_by_pattern(cells: Texts, pattern: str) -> Times:
    """Read times that are spelt as the strftime `pattern` says."""
    stamps = _strptime(cells, pattern)
    check(~np.isnat(stamps), f"does not fit --time-format '{pattern}'")
    return Times(_ticks(stamps), "%z" in pattern.lower())


def parse_times_of_day(cells: Texts, mark: str | None) -> Times:
    """Read times of day as ticks since midnight: 13:30, 1:30 PM, 13, 1330, or a part of a day."""
    if not matches(cells, r"^\d+([.,]\d*)?$").all():
        parts = _extract(pc.utf8_lower(cells), f"^{_CLOCK}{_ZONE}$", "is not a time of day")
        return with_offsets(_clock(parts), pc.utf8_upper(parts["zone"]))
    numbers = to_numbers(cells, mark, {})
    if (numbers < 1).all():
        return Times(_from_days(numbers))
    check(numbers % 1 == 0, "could be hours and minutes or decimal hours. Write it like 13:30")
    seconds, minutes = (matches(cells, rf"^\d{{{width}}}").any() for width in (5, 3))
    digits = 6 if seconds else 4 if minutes or numbers.max() > 24 else 2
    hours, rest = np.divmod(numbers * 10 ** (6 - digits), 10_000)
    return Times(time_of_day(hours, *np.divmod(rest, 100)))


def midnight(year: Floats, month: Floats, day: Floats) -> Ticks:
    """Return the tick at which each date starts."""
    year = np.where(year < 100, _LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - year) % 100, year)
    parts = np.array([year, month, day])
    sound = (parts >= 1) & (parts <= [[9999], [12], [31]]) & (parts == parts.round())
    check(sound.all(axis=0), "")
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    check(days < months + np.timedelta64(1, "M"), "")
    return _ticks(days)


def time_of_day(hour: Floats, minute: Floats | float = 0, second: Floats | float = 0) -> Ticks:
    """Return the ticks since midnight. 24:00 is the end of the day."""
    ticks = hour * HOUR + minute * MINUTE + second * SECOND
    sound = (hour >= 0) & (minute >= 0) & (minute < 60) & (second >= 0) & (second <= 60)
    check(sound & (ticks <= DAY), "is not part of a time of day")
    return np.rint(ticks).astype(np.int64)


def with_offsets(ticks: Ticks, zones: Texts) -> Times:
    """Bring clock times to UTC in the rows whose entry in `zones` is an offset, like +01:00."""
    codes, spellings = distinct(zones)
    texts = np.array(spellings.to_pylist())
    parsed = [parse_zone(text) if text and len(texts) < 100 else None for text in texts]
    fixed = np.array([isinstance(zone, timezone) for zone in parsed])
    seconds = [z.utcoffset(None).total_seconds() if isinstance(z, timezone) else 0 for z in parsed]
    shifts = np.array(seconds, np.int64) * SECOND
    named = " and ".join(filter(None, texts[~fixed][:3]))
    return Times(ticks - shifts[codes], fixed[codes], named or None)


def _ticks(stamps: Stamps) -> Ticks:
    first, last = _YEARS
    check(
        (stamps >= first) & (stamps < last + np.timedelta64(1, "Y")),
        f"is not a time from {first} to {last}",
    )
    return to_ticks(stamps + np.timedelta64(MILLISECONDS_PER_TICK // 2, "ms"))  # the nearest tick


def _strptime(cells: Texts, pattern: str) -> Stamps:
    """The times that fit `pattern`, and NaT for the others."""
    stamps = pd.to_datetime(np.asarray(cells), format=pattern, errors="coerce", utc=True)
    if "%y" in pattern:
        stamps = stamps.where(stamps.year <= _LAST_SHORT_YEAR, stamps - pd.DateOffset(years=100))
    return stamps.tz_localize(None).to_numpy("datetime64[ms]")


def _counted(numbers: Floats) -> Times:
    """Read seconds or milliseconds since 1970, or else a spreadsheet's serial days."""
    for lowest, highest, per_second in ((1e8, 5e9, 1), (1e11, 5e12, 1000)):
        if lowest <= numbers[0] < highest:
            check((numbers >= lowest) & (numbers < highest), _UNREADABLE)
            return Times(np.rint(numbers * SECOND / per_second).astype(np.int64), True)
    check((numbers >= 14_000) & (numbers < 75_000), _UNREADABLE)
    return Times(_from_days(numbers - _SERIAL_1970))


def _from_days(days: Floats) -> Ticks:
    """Turn `days` into ticks, on whole minutes if all are that to within four decimals."""
    minutes = days * 1440
    step = MINUTE if np.abs(minutes - np.rint(minutes)).max() < 0.075 else SECOND
    return np.rint(days * DAY / step).astype(np.int64) * step


def _extract(cells: Texts, pattern: str, reason: str) -> dict[str, Texts]:
    """The named groups of `pattern` in each cell. A cell that does not fit is refused."""
    parts = pc.extract_regex(cells, pattern)
    check(np.asarray(parts.is_valid()), reason)
    return dict(zip(parts.type.names, parts.flatten(), strict=True))


def _clock(parts: dict[str, Texts]) -> Ticks:
    pointed = (pc.replace_substring(parts[part], ",", ".") for part in "hms")
    hour, minute, second = (np.nan_to_num(to_numbers(cells, ".", {})) for cells in pointed)
    morning, evening = (np.asarray(pc.starts_with(parts["noon"], half)) for half in "ap")
    check(~(morning & (hour > 12)), "is not a time of day")
    return time_of_day(np.where(morning | evening, hour % 12 + 12 * evening, hour), minute, second)


def _dates(cells: Texts, clock: Ticks, order: str | None) -> Ticks:
    """The midnight of each date, in the one order of day, month and year that fits them all."""
    codes, dates = distinct(cells)
    dates = pc.replace_substring_regex(dates, r"(\d)(st|nd|rd|th)", r"\1")
    if not order and matches(dates, r"^(\d+\. ?\d+\. ?\d{4}|\d+\W+[a-z]+\W+\d+)$").all():
        order = "dmy"  # 01.03.2024 and 01-Mar-24 are day first everywhere
    dates = pc.replace_substring_regex(dates, r"\W+", " ")
    for number, month in enumerate(_MONTHS, 1):
        dates = pc.replace_substring_regex(dates, rf"\b{month}[a-z]*", f"m{number}")

    readings, misfits = {}, []
    for candidate in [order] if order else ORDERS:
        days = np.full(len(dates), "NaT", "datetime64[ms]")
        for pattern in _UNAMBIGUOUS + ORDERS[candidate]:
            shape = re.sub("%[ymd]", r"\\d\\d?", pattern).replace("%Y", r"\d{4}")
            if (shaped := matches(dates, f"^{shape}$")).any():
                days[shaped] = _strptime(dates.filter(shaped), pattern)
        if not np.isnat(days).any():
            readings[days.tobytes()] = _ticks(days[codes])
        misfits.append(int(np.isnat(days)[codes].argmax()))
    if not readings:
        reason = "is no date with day and month in the order of the rows above"
        raise CellError(max(misfits), reason)
    fitting = list(readings.values())
    if len(fitting) > 1:
        row = int(np.argmax(fitting[0] != fitting[1]))
        fitting = [days for days in fitting if _runs_through_midnight(days, clock)]
        if len(fitting) != 1:
            raise CellError(row, "could be two different dates. Add --date-order dmy, mdy or ymd")
    return fitting[0]


def _runs_through_midnight(days: Ticks, clock: Ticks) -> bool:
    """Whether records of several a day mostly go on into the next day, and not the next month."""
    steps = np.diff(np.unique(days))
    return bool(clock.any() and len(steps) and np.mean(steps == DAY) > 0.5)
