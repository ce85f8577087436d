"""Which columns of a table hold its times."""

import re
from typing import NamedTuple

import pyarrow.compute as pc

from ...errors import InputError
from ...table import Table, plain
from ..units import bare_name

_STAMP_NAME = re.compile(
    "(obs|observation|valid|record|sample|start|local|utc|gmt)?"
    "(date(and)?(time)?(stamp)?|time(stamp|ofday)?|datum|dato|zeit|uhrzeit|tid|epoch|unixtime)"
    r"(utc|gmt|z|local|lt|[a-z]{1,3}[sde]t|iso|unix)?[dmyhs\d]*"
)
_DATE_PARTS = ("yy|yyyy|year|yr", "mm|month|mon?|m", "dd|day|dy|d")
_CLOCK_PARTS = ("(hh|hhmm|hours?|hr|h)(utc|gmt|local)?", "mm|minutes?|min?|mn", "ss|seconds?|sec")

_DATE = r"\d[-/. ]\w+[-/. ]+\d|^\w+ \d+, \d|^\d{5}([.,]\d*)?$|^\d{8}"
_CLOCK = r"^(\d\d?[:h]\d\d.*|\d\d?\.\d\d(\.00)?|\d{1,4}|\d{6}|0[.,]\d+|\d\d? ?[AaPp][Mm])$"
_PAST_MIDNIGHT = r"[ T](0?[1-9]|[12]\d)[:.]\d\d|[ T]0?0:(0[1-9]|[1-5])|^\d{5}[.,]\d*[1-9]|^\d{10}"
_SAMPLE = 200  # rows


class TimeColumns(NamedTuple):
    """Positions of columns. A time is a date plus a time of day."""

    date: list[int]  # one column, which may hold the time of day too; or year, month and day
    clock: list[int]  # none; one column; or hour, minute and perhaps second


def is_time_name(name: str) -> bool:
    bare = bare_name(name)
    return bool(_STAMP_NAME.fullmatch(bare)) or bare in ("yy", "yyyy", "year")


def time_columns(table: Table, told: str | None) -> TimeColumns:
    """The columns of time, by their names and by what their first cells look like."""
    names, sample = table.names, table.select(slice(_SAMPLE))

    def share(column: int, pattern: str) -> float:
        return pc.mean(pc.match_substring_regex(sample.strings(column), pattern)).as_py() or 0

    chosen = [i for i, name in enumerate(names) if told and plain(name) == plain(told)]
    date_parts = [] if chosen else _parts(names, _DATE_PARTS, [])
    date_parts = date_parts if len(date_parts) == len(_DATE_PARTS) else []
    clock_parts = _parts(names, _CLOCK_PARTS, date_parts)
    stamps = [i for i, name in enumerate(names) if _STAMP_NAME.fullmatch(bare_name(name))]
    stamps.sort(key=lambda i: not re.search("utc|gmt", names[i].lower()))
    clocks = [i for i in stamps if not names[i].lower().startswith("dat") or share(i, r"^\d\d?:")]
    clocks = [i for i in clocks if i not in chosen and share(i, _CLOCK) > 0.5]
    dates = chosen or [i for i in stamps if i not in clocks and share(i, _DATE) > 0.5]

    for date in dates:
        if share(date, _PAST_MIDNIGHT):
            return TimeColumns([date], [])
    clock = clocks[:1] if len(clock_parts) < 2 and clocks else clock_parts
    if date_parts:
        return TimeColumns(date_parts, clock)
    # pandas and R leave the column of times without a name.
    dates = dates or [
        i for i in range(min(len(names), 2)) if share(i, r"^\d+[-/.]\w+[-/.]\d") > 0.5
    ]
    dates = dates or [
        i for i in stamps if i not in clocks or table.units[i : i + 1] or "since" in names[i]
    ]
    if not dates:
        raise InputError(
            f"{table.name}: no column holds dates. Its columns are {table.listed()}. Name the "
            "right one with --column time=NAME."
        )
    return TimeColumns(dates[:1], [i for i in clock if i != dates[0]])


def _parts(names: list[str], forms: tuple[str, ...], taken: list[int]) -> list[int]:
    """The columns that go by `forms`, up to the first form that none goes by."""
    found: list[int] = []
    for form in forms:
        fitting = [i for i, name in enumerate(names) if re.fullmatch(form, bare_name(name))]
        if not (free := [i for i in fitting if i not in taken + found]):
            break
        # To NDBC "MM" is the month and "mm" the minute. Without case, the month comes first.
        found.append(min(free, key=lambda i: names[i] == "mm" and names.count("mm") == 1))
    return found
