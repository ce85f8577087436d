"""Find the columns of a table that hold its times, and read them as UTC."""

import re
from collections.abc import Callable
from datetime import UTC, tzinfo
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....clock import DAY, HOUR, MINUTE, SECOND, to_text, to_ticks, to_times
from ....errors import InputError
from ....table import Table, times
from ....table.cells import Texts
from ....table.columns import bare_name
from ....table.numbers import CellError, check
from ....variables import Mask, Ticks
from ...options import Options

# Patterns for the names of columns.
_STAMP_NAME = (
    "(obs|observation|valid|record|sample|start|local|utc|gmt)?"
    "(date(and)?(time)?(stamp)?|time(stamp|ofday)?|datum|dato|zeit|uhrzeit|tid|epoch(time)?|unix(time)?)"
    r"(utc|gmt|z|local|lt|[a-z]{1,3}[sde]t|iso|unix)?[dmyhs\d]*|yyyymmdd(hh(mm)?)?"
)
_DATE_PARTS = ("yy|yyyy|year|yr", "mm|month|mon?|m", "dd|day|dy|d")
_CLOCK_PARTS = ("(hh|hhmm|hours?|hr|h)(utc|gmt|local)?", "mm|minutes?|min?|mn", "ss|seconds?|sec")
_ZONE_NAME = "timezone|(time|timezone|tz|utc|gmt)offset(h|hours)?|offset(from|to)?(utc|gmt)"

# Patterns for cells, which are tried on the first `_SAMPLE` rows.
_SEPARATED = r"^\d+[-/]\w+[-/]\d|^\d+\.\d+\.\d{4}"
_DATE = r"\d[-/. ]\w+[-/. ]+\d|^\w+ \d+, \d|^\d{5}(?:[.,]\d*)?$|^\d{8}"
_CLOCK = r"^(?:\d\d?[:h]\d\d.*|\d\d?\.\d\d(?:\.00)?|\d{1,4}|\d{6}|0[.,]\d+|\d\d? ?[AaPp][Mm])$"
_PAST_MIDNIGHT = (
    r"[ T](?:0?[1-9]|[12]\d)[:.]\d\d|[ T]0?0:(?:0[1-9]|[1-5])|^\d{5}[.,]\d*[1-9]|^\d{10}|"
    r"^\d{4}-\d\d-\d\d[-_ T](?:0[1-9]|[12]\d)"
)
_SAMPLE = 200

# Patterns for what a header or a remark says about the times.
_ZONE = re.compile(
    r"(?i)(?:UTC|GMT)(?: ?[+-] ?\d\d?(?::?\d\d)?)?|"
    r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/[\w/-]+"
)
_LOCAL = re.compile(
    r"(?i:local|lokal|(?<!greenwich )\b(mean|standard|summer|daylight|ship) time)|"
    r"(?<![A-Za-z])(LT|[A-Z]{1,3}[SDE]T|MES?Z|ces?t|bst|lst)(?![A-Za-z])"
)
_ZONE_REMARK = re.compile(r"(?i)time ?zone\W+(.+)|\btimes? (?:are |is )?in (.+)|(local time)")
_SINCE = re.compile(r"(?i)(day|hour|minute|second)s? since ([\d\-: T]+)")
_COUNTED = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
_SPELT_OUT = re.compile(r"(?i)(d)d?\W(m)m*\W(y)y|(m)m?\W(d)d?\W(y)y|(y)y+\W(m)m\W(d)d")


class TimeColumns(NamedTuple):
    """The positions of the columns that hold a table's dates, and its times of day."""

    date: list[int]  # one column, which may hold the time of day too; or year, month and day
    clock: list[int]  # none; one column; or hour, minute and perhaps second


def is_time_name(name: str) -> bool:
    """Return whether `name` is a usual one for a column of dates, times or years."""
    return bool(re.fullmatch(f"{_STAMP_NAME}|yy|yyyy|year", bare_name(name)))


def time_columns(table: Table, options: Options) -> TimeColumns:
    """Find the columns of time, by the options or by their names and their first cells."""
    names, sample = table.names, table.select(slice(_SAMPLE))

    def mostly(column: int, pattern: str, share: float = 0.5) -> bool:
        return bool(sample.matches(column, pattern).mean() > share)

    told = _told_columns(table, options)
    if len(told) > 1:
        dates = 3 if len(told) > 2 and mostly(told[0], r"^\d{1,4}(?:[.,]0*)?$") else 1
        return TimeColumns(told[:dates], told[dates:])
    weather = [table.position(label) for name, label in options.columns.items() if name != "time"]
    date_parts = [] if told else _parts(table, _DATE_PARTS, weather)
    date_parts = date_parts if len(date_parts) == len(_DATE_PARTS) else []
    stamps = table.named(_STAMP_NAME)
    stamps.sort(key=lambda i: not re.search("utc|gmt", names[i].lower()))
    dated = told or [i for i in stamps if mostly(i, _DATE) or " since " in _label(table, [i])]
    if not dated and not date_parts:  # the dates have a name of their own, or none as in pandas
        dated = [i for i in range(len(names)) if mostly(i, _SEPARATED)][:1]
    for column in dated:
        twins = [i for i in dated if names[i] == names[column]]
        if not all(table.strings(i).equals(table.strings(column)) for i in twins):
            raise InputError(
                f"{table.name}: several columns are named {names[column]!r}, with different "
                "times. Save each series as a file of its own, and name them all."
            )
        if mostly(column, _PAST_MIDNIGHT, 0):
            return TimeColumns([column], [])
    dated.sort(key=lambda i: "dat" not in names[i].lower())
    date = date_parts or (dated or [i for i in stamps if not mostly(i, _CLOCK)])[:1]
    if not date:
        raise InputError(
            f"{table.name}: its format is not known, as no column holds dates. Its columns are "
            f"{table.listed()}. If it is a table with a date in each row, name that column with "
            "--column time=NAME, or its parts with --column time=YEAR,MONTH,DAY,HOUR."
        )
    # Any other column of times is the time of day. Without it, all rows would be at midnight.
    clock = [i for i in stamps if i not in date and mostly(i, r"\d", 0)]
    clock = [i for i in clock if not mostly(i, _SEPARATED, 0)][:1]
    clock_parts = _parts(table, _CLOCK_PARTS, [*date, *weather])
    if clock_parts and not (len(clock_parts) == 1 and clock and mostly(clock[0], ":", 0)):
        clock = clock_parts
    return TimeColumns(date, clock)


def _told_columns(table: Table, options: Options) -> list[int]:
    """The columns of --column time, or none if the table does not have them all."""
    told = options.columns.get("time", "")
    for labels in [told], told.split(","):
        columns = [table.position(label.strip()) for label in labels]
        if None not in columns and len(columns) <= len(_DATE_PARTS + _CLOCK_PARTS):
            options.applied.add("--column time")
            return [column for column in columns if column is not None]
    return []


def _parts(table: Table, forms: tuple[str, ...], taken: list[int | None]) -> list[int]:
    """The columns whose names match the `forms`, until a form matches none but the `taken`."""
    found: list[int] = []
    for form in forms:
        if not (free := [i for i in table.named(form) if i not in [*taken, *found]]):
            break
        # NDBC has "MM" for the month and "mm" for the minute. Each is next to the part before it.
        found.append(min(free, key=lambda i: abs(i - found[-1]) if found else 0))
    return found


def row_times(
    table: Table, columns: TimeColumns, zone: tzinfo | None, options: Options, notes: list[str]
) -> tuple[Ticks, Mask]:
    """Return the UTC tick of each row, and which rows have one. `zone` is the format's, if any."""
    label = _label(table, columns.date + columns.clock)
    found = _as_written(table, columns, label, options)
    zone = zone or _zone_in(label)
    if not zone and not np.any(found.absolute) and (zones := _zone_column(table)) is not None:
        found = times.with_offsets(found.ticks, zones)
    if np.all(found.absolute):
        if times.parse_zone(options.time_zone or "") is UTC:
            options.applied.add("--time-zone")
        return found.ticks, np.ones(len(table), bool)
    zone = _settled_zone(table, zone, found.named_zone or _local_in(label), options, notes)
    utc = _to_utc(table.name, found.ticks, zone, notes)
    ticks = np.where(found.absolute, found.ticks, to_ticks(utc.tz_convert(None)))
    return ticks, found.absolute | ~utc.isna()


def _as_written(table: Table, columns: TimeColumns, label: str, options: Options) -> times.Times:
    """Read the date and the time of day of each row, and add them."""
    date, clock = columns
    if pattern := options.time_format:
        options.applied.add("--time-format")
        if re.search("%[HI]", pattern):  # the pattern covers the time of day as well
            first = _joined(table.select(slice(1)), date)[0].as_py()
            alone = pd.notna(pd.to_datetime(first, format=pattern, errors="coerce", utc=True))
            date, clock = date if alone else date + clock, []
        with table.placing(date[0]):
            found = times.parse_by_pattern(_joined(table, date), pattern)
    elif len(date) == 1:
        with table.placing(date[0]):
            found = _from_stamps(table, date[0], label, options)
    else:
        found = times.Times(_from_parts(table, date, times.midnight, "a date (year, month, day)"))
    if len(clock) > 1:
        since_midnight = _from_parts(table, clock, times.time_of_day, "a time of day")
        return found._replace(ticks=found.ticks + since_midnight)
    if clock:
        with table.placing(clock[0]):
            ticks, absolute, zone = times.parse_times_of_day(table.strings(clock[0]), table.decimal)
        return times.Times(found.ticks + ticks, found.absolute | absolute, zone)
    return found


def _label(table: Table, columns: list[int]) -> str:
    """The names and units of `columns`, as one text."""
    return " ".join(text for i in columns for text in (table.names[i], *table.units[i : i + 1]))


def _joined(table: Table, columns: list[int]) -> Texts:
    space = pa.scalar(" ", table.cells.texts.type)
    return pc.binary_join_element_wise(*map(table.strings, columns), space)


def _from_parts(table: Table, columns: list[int], join: Callable[..., Ticks], what: str) -> Ticks:
    try:
        return join(*map(table.numbers, columns))
    except CellError as error:
        place = f"{table.name}, line {table.line(error.row)}"
        cells = _joined(table, columns)[error.row]
        raise InputError(f"{place}: '{cells}' is not {what}. Correct it.") from None


def _from_stamps(table: Table, column: int, label: str, options: Options) -> times.Times:
    """Read the times in one column, whose `label` may say how they are counted or spelt."""
    if since := _SINCE.search(label):
        seconds = table.numbers(column) * _COUNTED[since[1].lower()] / SECOND
        origin = times.parse_times(pa.array([since[2].strip()]), None, None).ticks
        check(np.abs(origin / SECOND + seconds) < 7e9, f"is no count of {since[0]}")
        return times.Times(origin + np.rint(seconds).astype(np.int64) * SECOND)
    cells, order = table.strings(column), options.date_order
    if order == "ymd" or (order and table.matches(column, r"^\D*\d\d?\D").any()):
        options.applied.add("--date-order")
    if not order and (spelt := _SPELT_OUT.search(label)):
        order = "".join(filter(None, spelt.groups())).lower()
    return times.parse_times(cells, order, table.decimal)


def _zone_column(table: Table) -> Texts | None:
    """The zone or the offset from UTC of each row, if a column gives them."""
    for column in table.named(f"{_ZONE_NAME}|offset|zone|tz"):
        name, cells = bare_name(table.names[column]), table.strings(column)
        # A bare number is an offset only if the name says so: a ship's zone has the opposite sign.
        if re.search("utc|gmt", name):
            return pc.replace_substring_regex(cells, r"^(\d.*)", r"+\1")
        if re.fullmatch(_ZONE_NAME, name) or table.matches(column, r"^[+-]\d\d:\d\d$").all():
            return pc.replace_substring_regex(cells, r"^([+-]\d\d?)$", r"zone \1")
    return None


def _zone_in(text: str) -> tzinfo | None:
    match = _ZONE.search(text)
    return times.parse_zone(match[0].replace(" ", "")) if match else None


def _local_in(text: str) -> str | None:
    match = _LOCAL.search(text)
    return match[0] if match else None


def _settled_zone(
    table: Table, stated: tzinfo | None, hint: str | None, options: Options, notes: list[str]
) -> tzinfo:
    """Choose the zone of times that give none. A `hint` is what the file says about a zone."""
    told = times.parse_zone(options.time_zone) if options.time_zone else None
    if stated and told and stated != told:
        notes.append(f"The file states its time zone, {stated}, so --time-zone does not apply.")
    if zone := stated or told:
        if zone == told:
            options.applied.add("--time-zone")
        return zone
    if not hint and (remark := _ZONE_REMARK.search("\n".join(table.remarks))):
        hint = next(filter(None, remark.groups())).strip(' ",;\t.')
    if not hint:
        notes.append("The times state no zone and are taken as UTC.")
        return UTC
    if not _local_in(hint) and " and " not in hint and (zone := _zone_in(hint)):
        return zone
    raise InputError(
        f"{table.name}: its times are in {hint[:40]!r}, which does not say how far that is from "
        "UTC. Add --time-zone, like Europe/Oslo or +01:00."
    )


def _to_utc(name: str, ticks: Ticks, zone: tzinfo, notes: list[str]) -> pd.DatetimeIndex:
    """Bring clock times in `zone` to UTC. A repeated hour is NaT unless its order settles it."""
    forwards = slice(None, None, -1 if ticks[0] > ticks[-1] else 1)
    local = pd.DatetimeIndex(to_times(ticks[forwards]))
    skipped = local.tz_localize(zone, ambiguous=np.ones(len(local), bool), nonexistent="NaT").isna()
    if skipped.any():
        raise InputError(
            f"{name}: the time {to_text(ticks[forwards][skipped][0])} does not exist in {zone}, "
            "whose clocks went forward then. If the file keeps no summer time, give --time-zone "
            "as an offset, like +01:00."
        )
    try:
        utc = local.tz_localize(zone, ambiguous="infer")
    except ValueError:
        utc = local.tz_localize(zone, ambiguous="NaT")
        notes.append(f"{utc.isna().sum()} records from an hour that {zone} has twice are left out.")
    return utc[forwards]
