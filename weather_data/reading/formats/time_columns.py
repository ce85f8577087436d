"""Which columns of a table hold its times."""

import re
from typing import NamedTuple

import pyarrow.compute as pc

from ...errors import InputError
from ...table import Table, plain
from ..units import bare_name

_STAMP_NAME = re.compile(
    "(obs|observation|valid|record|sample|start|local|utc|gmt)?"
    "(date(and)?(time)?(stamp)?|time(stamp|ofday)?|datum|dato|zeit|uhrzeit|tid|epoch(time)?|unix(time)?)"
    r"(utc|gmt|z|local|lt|[a-z]{1,3}[sde]t|iso|unix)?[dmyhs\d]*"
)
_DATE_PARTS = ("yy|yyyy|year|yr", "mm|month|mon?|m", "dd|day|dy|d")
_CLOCK_PARTS = ("(hh|hhmm|hours?|hr|h)(utc|gmt|local)?", "mm|minutes?|min?|mn", "ss|seconds?|sec")

_SEPARATED = r"^\d+[-/]\w+[-/]\d|^\d+\.\d+\.\d{4}"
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
    dated = chosen or [i for i in stamps if share(i, _DATE) > 0.5 or _counts(table, i)]
    for date in dated:
        twins = [i for i in dated if i != date and names[i] == names[date]]
        if not all(table.strings(i).equals(table.strings(date)) for i in twins):
            raise InputError(
                f"{table.name}: several columns are named {names[date]!r}, with different times. "
                "Save each series as a file of its own, and name them all."
            )
        if share(date, _PAST_MIDNIGHT):
            return TimeColumns([date], [])
    if not dated and not date_parts:  # under a name of its own, or none as pandas and R write it
        dated = [i for i in range(len(names)) if share(i, _SEPARATED) > 0.5][:1]
        if dated and share(dated[0], _PAST_MIDNIGHT):
            return TimeColumns(dated, [])
    dated.sort(key=lambda i: "dat" not in names[i].lower())
    dates = date_parts or (dated or [i for i in stamps if share(i, _CLOCK) < 0.5])[:1]
    if not dates:
        raise InputError(
            f"{table.name}: no column holds dates. Its columns are {table.listed()}. Name the "
            "right one with --column time=NAME."
        )
    # Any other column of times is the time of day: to pass it over would put all at midnight.
    clocks = [i for i in stamps if i not in dates and share(i, r"\d") and not share(i, _SEPARATED)]
    if clock_parts and not (len(clock_parts) == 1 and clocks and share(clocks[0], ":")):
        clocks = clock_parts
    else:
        clocks = clocks[:1]
    return TimeColumns(dates, [i for i in clocks if i not in dates])


def _counts(table: Table, column: int) -> bool:
    return " since " in " ".join([table.names[column], *table.units[column : column + 1]])


def _parts(names: list[str], forms: tuple[str, ...], taken: list[int]) -> list[int]:
    """The columns that go by `forms`, up to the first form that none goes by."""
    found: list[int] = []
    for form in forms:
        fitting = [i for i, name in enumerate(names) if re.fullmatch(form, bare_name(name))]
        if not (free := [i for i in fitting if i not in taken + found]):
            break
        # NDBC has "MM" for the month and "mm" for the minute: each lies beside the part before.
        found.append(min(free, key=lambda i: abs(i - found[-1]) if found else 0))
    return found
