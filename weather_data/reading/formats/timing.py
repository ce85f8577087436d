"""The UTC time of each row of a table."""

import re
from collections.abc import Callable
from datetime import UTC, tzinfo

import numpy as np
import pandas as pd
import pyarrow as pa

from ...clock import DAY, HOUR, MINUTE, SECOND, to_text, to_times
from ...errors import InputError
from ...table import Table, times
from ...table.cells import Mask
from ...table.numbers import CellError
from ...variables import Ticks
from ..options import Options
from .time_columns import TimeColumns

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


def row_times(
    table: Table, columns: TimeColumns, zone: tzinfo | None, options: Options, notes: list[str]
) -> tuple[Ticks, Mask]:
    """The tick of each row, and which rows have one. `zone` is that of the format, if any."""
    used = columns.date + columns.clock
    label = " ".join(text for i in used for text in (table.names[i], *table.units[i : i + 1]))
    if len(columns.date) == 1:
        with table.placing(columns.date[0]):
            found = _from_stamps(table, columns.date[0], label, options.date_order)
    else:
        found = times.Times(_from_parts(table, columns.date, times.midnight, "a date"))
    if len(columns.clock) == 1:
        with table.placing(columns.clock[0]):
            clock = times.to_clock(table.strings(columns.clock[0]), table.decimal)
        found = times.Times(
            found.ticks + clock.ticks, found.absolute | clock.absolute, clock.named_zone
        )
    elif columns.clock:
        since_midnight = _from_parts(table, columns.clock, times.time_of_day, "a time of day")
        found = found._replace(ticks=found.ticks + since_midnight)

    if not np.all(found.absolute):
        zone = zone or _zone_in(label)
        zone = _settled_zone(table, zone, found.named_zone or _local_in(label), options, notes)
        if zone is not UTC:
            utc = _to_utc(table.name, found.ticks, zone, notes)
            ticks = np.where(found.absolute, found.ticks, utc.as_unit("ms").asi8 // 500)
            return ticks, found.absolute | ~utc.isna()
    return found.ticks, np.ones(len(table), bool)


def _from_parts(table: Table, columns: list[int], join: Callable[..., Ticks], what: str) -> Ticks:
    numbers = [table.numbers(column) for column in columns]
    try:
        return join(*numbers)
    except CellError as error:
        cells = " ".join(f"{column[error.row]:g}" for column in numbers)
        place = f"{table.name}, line {table.line(error.row)}"
        raise InputError(f"{place}: '{cells}' is not {what}. Correct it.") from None


def _from_stamps(table: Table, column: int, label: str, order: str | None) -> times.Times:
    """The times in one column, whose `label` may say how they are counted or spelt."""
    if since := _SINCE.search(label):
        seconds = table.numbers(column) * _COUNTED[since[1].lower()] / SECOND
        if not (sound := np.abs(seconds) < 1e10).all():
            raise CellError(int(sound.argmin()), f"is no count of {since[0]}")
        origin = times.to_times(pa.array([since[2].strip()]), None, None).ticks
        return times.in_range(times.Times(origin + np.rint(seconds).astype(np.int64) * SECOND))
    if not order and (spelt := _SPELT_OUT.search(label)):
        order = "".join(filter(None, spelt.groups())).lower()
    return times.to_times(table.strings(column), order, table.decimal)


def _zone_in(text: str) -> tzinfo | None:
    match = _ZONE.search(text)
    return times.parse_zone(match[0].replace(" ", "")) if match else None


def _local_in(text: str) -> str | None:
    match = _LOCAL.search(text)
    return match[0] if match else None


def _settled_zone(
    table: Table, stated: tzinfo | None, hint: str | None, options: Options, notes: list[str]
) -> tzinfo:
    """The zone of times that give none. A `hint` says that it is local, and not which."""
    told = times.parse_zone(options.time_zone) if options.time_zone else None
    if stated and told and stated != told:
        notes.append(f"The file states its time zone, {stated}, so --time-zone does not apply.")
    if zone := stated or told:
        return zone
    if not hint and (column := table.find("time zone")):
        hint = " and ".join(filter(None, table.categories(column)[1]))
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
    """Clock times in `zone` as moments; NaT in an hour that comes twice, unless the order tells."""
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
