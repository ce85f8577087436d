"""The times of a table's rows: which columns hold them, and in which zone."""

import re
from datetime import UTC, tzinfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..clock import DAY, SECOND, to_text, to_times
from ..errors import InputError
from ..options import Options
from ..table import Table, plain, times
from ..table.numbers import CellError
from ..units import squash
from ..variables import Ticks

_DATE = r"(obs|observation|valid|record|sample|start|local|utc|gmt)?(date(and)?(time)?(stamp)?|time(stamp)?(ofday)?|datum|dato|zeit|uhrzeit|tid|clock|epoch|unixtime)"
_ABOUT_TIME = r"utc|gmt|z|local|lt|lst|ldt|[a-z]{1,3}[sde]t|iso(8601)?|s|unix|[dmyhs]{4,}|\d+"
_TIME_NAME = re.compile(f"{_DATE}({_ABOUT_TIME})*")
_PARTS = (
    "yy|yyyy|year|yr",
    "mm|month|mon?|m",
    "dd|day|dy|d",
    "hh|hours?|hr|h",
    "mm|minutes?|min?|mn",
    "ss|seconds?|sec",
)
_LOCAL = re.compile(r"(?i:local)|(?<![A-Za-z])(LT|[A-Z]{1,3}[SDE]T)(?![A-Za-z])")
_ZONE_IN_NAME = re.compile(
    r"(?i)(?:UTC|GMT) ?[+-] ?\d\d?(?::?\d\d)?|UTC|GMT|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/[\w/-]+"
)
_ZONE_REMARK = re.compile(
    r"(?i:time ?zone\W+(.+)|\btimes? (?:are |is )?(?:given )?in (?!sec)(.+)|(local time))"
)


def _bare(name: str) -> str:
    return squash(re.sub(r"[(\[].*", "", name[:80]))


def is_time_name(name: str) -> bool:
    bare = _bare(name)
    return len(bare) < 32 and bool(_TIME_NAME.fullmatch(bare) or bare in ("yy", "yyyy", "year"))


class Timing:
    """The columns of `table` that hold its times.

    They are one column, a date and a time of day, or year, month, day and so on.
    """

    def __init__(self, table: Table, options: Options) -> None:
        self._options = options
        self._parts: list[int] = []
        names = table.names
        for form in _PARTS:
            fitting = (i for i, name in enumerate(names) if re.fullmatch(form, _bare(name)))
            # NDBC's "MM" is the month and "mm" the minute; in either case, the month comes first.
            free = sorted(
                (i for i in fitting if i not in self._parts), key=lambda i: names[i] == "mm"
            )
            if form == _PARTS[1] and names.count("mm") > 1:
                free.sort()
            if not free:
                break
            self._parts.append(free[0])
        stamps = [i for i, n in enumerate(names) if is_time_name(n) and i not in self._parts[:1]]
        stamps.sort(key=lambda i: not re.search("utc|gmt", names[i].lower()))
        if told := [
            i
            for i, n in enumerate(names)
            if n and plain(n) == plain(options.columns.get("time", ""))
        ]:
            stamps, self._parts = [*told, *(i for i in stamps if i not in told)], []
        if len(self._parts) < 3:
            self._parts = []
        self._stamp, self._clock = self._date_and_clock(table, stamps)
        if self._stamp is not None and (len(self._parts) < 4 or self._clock is None):
            self._parts = [] if len(self._parts) < 4 else self._parts
        if self._parts:
            self._stamp = None
            self._clock = self._clock if len(self._parts) == 3 else None
        elif self._stamp is None:
            raise InputError(
                f"{table.name}: no column holds dates and times. Its columns are {table.listed()}. "
                "Name the right one with --column time=NAME."
            )
        self.columns = [i for i in (*self._parts, self._stamp, self._clock) if i is not None]

    @staticmethod
    def _date_and_clock(table: Table, stamps: list[int]) -> tuple[int | None, int | None]:
        """Among `stamps`, the fullest column of dates, and a time of day if that has none."""
        sample = table.select(slice(50))

        def mostly(column: int, pattern: str) -> bool:
            return (
                pc.mean(pc.match_substring_regex(sample.strings(column), pattern)).as_py() or 0
            ) > 0.5

        clock_form = r"^(\d\d?[:.h]\d\d([:.]\d\d(\.\d+)?)? ?[A-Za-z.]*([+-][\d:]+)?|\d{1,4}|0[.,]\d+|\d\d? ?[AaPp][Mm])$"
        date_form = r"\d[-/. ]\w+[-/. ]+\d|^\w+ \d+, \d|^\d{5}([.,]\d*)?$|^\d{8}"
        hours = [
            i
            for i, name in enumerate(table.names)
            if re.fullmatch("hh(mm)?|hours?|hr", _bare(name))
        ]
        clocks = [
            i
            for i in stamps + hours
            if "dat" not in _bare(table.names[i]) and mostly(i, clock_form)
        ]
        dates = [i for i in stamps if i not in clocks]
        if not dates:  # a table from pandas or R has its times under no name
            unnamed = [i for i in range(min(len(table.names), 2)) if i not in clocks]
            dates = [i for i in unnamed if mostly(i, r"^\d+[-/.]\w+[-/.]\d")]
        dates.sort(key=lambda i: not mostly(i, date_form))
        for date in dates:
            cells = sample.strings(date)
            if pc.any(
                pc.match_substring_regex(cells, r"[ T]\d?[1-9]0?:\d\d|[ T]0?0:(0[1-9]|[1-5])")
            ).as_py():
                return date, None
        clocks += [
            i for i in dates[1:] if mostly(i, r"^\d{5,6}$") and "dat" not in _bare(table.names[i])
        ]
        return (dates[0] if dates else None), (clocks[0] if clocks else None)

    def ticks(
        self, table: Table, zone: tzinfo | None, notes: list[str]
    ) -> tuple[Ticks, np.ndarray]:
        """The UTC tick of each row, and which rows have one. `zone` is the format's own."""
        if self._stamp is None:
            found = times.Times(self._from_parts(table))
        else:
            with table.placing(self._stamp):
                found = self._from_stamps(table, self._stamp)
        if self._clock is not None:
            with table.placing(self._clock):
                clock = times.to_clock(table.strings(self._clock), table.decimal)
            found = clock._replace(
                ticks=found.ticks + clock.ticks, absolute=clock.absolute | found.absolute
            )
        everywhere = np.ones(len(table), bool)
        if np.all(found.absolute):
            return found.ticks, everywhere
        zone = self._zone(table, zone, found.named_zone, notes)
        if zone is UTC:
            return found.ticks, everywhere
        utc = _to_utc(table.name, found.ticks, zone, notes)
        ticks = np.where(found.absolute, found.ticks, utc.as_unit("ms").asi8 // 500)
        return ticks, found.absolute | ~utc.isna()

    def _from_parts(self, table: Table) -> Ticks:
        numbers = [table.numbers(column) for column in self._parts]
        try:
            ticks = times.midnight(*numbers[:3])
            if len(numbers) == 4 and np.nanmax(numbers[3]) > 24:  # the hour is written 1330
                numbers[3:] = np.divmod(numbers[3], 100)
            return ticks + times.time_of_day(*numbers[3:]) if numbers[3:] else ticks
        except CellError as error:
            cells = " ".join(f"{column[error.row]:g}" for column in numbers)
            place = f"{table.name}, line {table.line(error.row)}"
            raise InputError(f"{place}: '{cells}' is not a date and time. Correct it.") from None

    def _from_stamps(self, table: Table, column: int) -> times.Times:
        label = self._label(table, column)
        if since := re.search(r"(?i)(day|hour|minute|second)s? since ([\d\-: T]+)", label):
            unit = {"day": DAY, "hour": DAY // 24, "minute": 60 * SECOND, "second": SECOND}
            seconds = table.numbers(column) * unit[since[1].lower()] / SECOND
            if not (np.abs(seconds) < 1e10).all():
                raise CellError(
                    int(np.argmin(np.abs(seconds) < 1e10)), f"is no count of {since[0]}"
                )
            epoch = times.to_times(pa.array([since[2].strip()]), None, None).ticks
            return times.in_range(times.Times(epoch + np.rint(seconds).astype(np.int64) * SECOND))
        spelt = re.search(r"(?i)(d)d?\W(m)m*\W(y)y|(m)m?\W(d)d?\W(y)y|(y)y+\W(m)m\W(d)d", label)
        order = self._options.date_order or (
            spelt and "".join(filter(None, spelt.groups())).lower()
        )
        return times.to_times(table.strings(column), order or None, table.decimal)

    @staticmethod
    def _label(table: Table, column: int) -> str:
        return " ".join([table.names[column], *table.units[column : column + 1]])

    def _zone(
        self, table: Table, own: tzinfo | None, named: str | None, notes: list[str]
    ) -> tzinfo:
        """The zone of times that give none: from the format, the column, the user or a remark."""
        label = " ".join(self._label(table, column) for column in self.columns)
        if own is None and (match := _ZONE_IN_NAME.search(label)):
            own = times.parse_zone(re.sub(" ", "", match[0]))
        told = self._options.time_zone and times.parse_zone(self._options.time_zone)
        if own and told and own != told:
            notes.append(f"The file states its time zone, {own}, so --time-zone does not apply.")
        if own or told:
            return own or told or UTC
        hints = [named, (local := _LOCAL.search(label)) and local[0]]
        if column := table.find("time zone", "tz"):
            hints.append(", ".join(table.categories(column)[1]))
        remark = _ZONE_REMARK.search("\n".join(table.preamble))
        hints.append(remark and next(filter(None, remark.groups())).strip(' ",;\t.'))
        for hint in filter(None, hints):
            match = _ZONE_IN_NAME.search(hint)
            if zone := times.parse_zone(re.sub(" ", "", match[0]) if match else "-"):
                return zone
            raise InputError(
                f"{table.name}: its times are in {hint[:40]!r}, which does not say how far that is "
                "from UTC. Add --time-zone, like Europe/Oslo or +01:00."
            )
        notes.append("The times state no zone and are taken as UTC.")
        return UTC


def _to_utc(name: str, ticks: Ticks, zone: tzinfo, notes: list[str]) -> pd.DatetimeIndex:
    """Clock times in `zone` as moments; NaT in an hour that comes twice, unless the order tells."""
    newest_first = ticks[0] > ticks[-1]
    local = pd.DatetimeIndex(to_times(ticks[::-1] if newest_first else ticks))
    skipped = local.tz_localize(zone, ambiguous=np.ones(len(local), bool), nonexistent="NaT").isna()
    if skipped.any():
        raise InputError(
            f"{name}: the time {to_text(local[skipped].asi8[0] // 500)} does not exist in {zone}, "
            "whose clocks went forward then. If the file keeps no summer time, give --time-zone "
            "as an offset, like +01:00."
        )
    try:
        utc = local.tz_localize(zone, ambiguous="infer")
    except ValueError:
        utc = local.tz_localize(zone, ambiguous="NaT")
        notes.append(f"{utc.isna().sum()} records from an hour that {zone} has twice are left out.")
    return utc[::-1] if newest_first else utc
