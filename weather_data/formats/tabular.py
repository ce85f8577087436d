"""Weather in a table: a plain CSV or TSV, and the providers' dialects of that."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from .. import places
from ..errors import InputError
from ..names import Meaning, convention_in, meaning_of
from ..options import Options
from ..source import BAD_FLAGS, BAD_WORDS, Field, Raw, Source
from ..table import Table, plain
from ..table.cells import SPACES, Mask, as_mask
from ..units import squash, unit_named
from ..variables import Floats, is_direction
from .timing import Timing, is_time_name

_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_COMPASS = {point: 22.5 * i for i, point in enumerate(_POINTS.split())}
_COMPASS |= dict.fromkeys(["calm", "var", "vrb", "variable"], np.nan)
_STATION = r"(station|stn|platform|buoy|site|location|wmo)(id|code|name|no|number)?"
_FLAG = r"(qc|qf|quality|flag|qartod|status)(agg|flag|code|control|flags)*"
_LEVEL = r"depth|deph|z|altitude"
_SHALLOWEST_SITE = 4.0  # m; a column "depth" with less is that of a sensor


@dataclass
class Dialect:
    """How to read `table`, beyond what its column names say."""

    table: Table
    format: str = "table"
    credits: list[str] = field(default_factory=list)
    meanings: dict[int, Meaning | None] = field(default_factory=dict)  # by column
    standard: bool = False
    zone: tzinfo | None = None
    misfits: Mask | None = None  # rows that have lost cells, where short rows are the rule
    sensor_depths: bool = False  # a column "depth" is that of the sensor
    position: tuple[float, float] | None = None
    stored: dict[str, Any] | None = None


def knower(options: Options) -> Callable[[str], bool]:
    """The test of whether a cell names a column that we would read."""
    told = {plain(column) for column in options.columns.values() if column}
    return lambda name: is_time_name(name) or bool(meaning_of(name)) or plain(name) in told


def source(dialect: Dialect, options: Options) -> Source:
    table = dialect.table
    found = Source(table.name, dialect.format, np.empty(0, np.int64), [], table.names)
    found.credits, found.standard, found.stored = dialect.credits, dialect.standard, dialect.stored
    found.remarks, found.position = "\n".join(table.preamble), dialect.position
    meanings = _meanings(dialect, options)
    long = _column(table, "variable|parameter") is not None and _column(table, "value") is not None
    if not long and not meanings:
        return found
    if not len(table):
        raise InputError(f"{table.name} has no rows under its column names.")

    timing = Timing(table, options)
    meanings = {i: meaning for i, meaning in meanings.items() if i not in timing.columns}
    table = _whole_rows(dialect, timing.columns[0], list(meanings), found.notes)
    table = _one_station(table, options, found)
    try:
        ticks, placed = timing.ticks(table, dialect.zone, found.notes)
    except InputError:
        # A remark under the table may hold a date; it does not count unless it has values.
        if long or not (filled := _has_values(table, list(meanings))).any() or filled.all():
            raise
        table = table.select(filled)
        ticks, placed = timing.ticks(table, dialect.zone, found.notes)
    rows = _one_position(table, ticks, np.flatnonzero(placed), list(meanings), options, found)

    level = _column(table, _LEVEL)
    if level is not None and plain(options.columns.get("depth", "")) != plain(table.names[level]):
        rows = _surface_first(table, level, ticks, rows, dialect.sensor_depths or long, found)
        if found.layered or dialect.sensor_depths or long or _too_shallow(table, level, found):
            meanings.pop(level, None)
    table, found.ticks = table.select(rows), ticks[rows]
    if long:
        found.fields, found.labels = _long_fields(table, options, found.notes)
    for column, meaning in meanings.items():
        load = partial(_load, table, column, meaning, options, found.notes)
        found.fields.append(Field(table.names[column], meaning, load))
    return found


def _column(table: Table, form: str) -> int | None:
    bare = (squash(re.sub(r"[(\[].*", "", name)) for name in table.names)
    return next((i for i, name in enumerate(bare) if re.fullmatch(form, name)), None)


def _meanings(dialect: Dialect, options: Options) -> dict[int, Meaning]:
    """What each column of weather holds, by the user, the dialect or its name and unit."""
    table = dialect.table
    found = {i: dialect.meanings.get(i, meaning_of(name)) for i, name in enumerate(table.names)}
    for quantity, label in options.columns.items():
        named = [i for i, name in enumerate(table.names) if label and plain(name) == plain(label)]
        if named and quantity not in ("time", "station"):
            column = table.names.index(label) if label in table.names else named[0]
            own = found[column]
            found = {i: None if m and m.quantity == quantity else m for i, m in found.items()}
            keep = own and own.quantity == quantity
            found[column] = (
                own if keep else meaning_of(table.names[column], quantity) or Meaning(quantity)
            )
    meanings = {}
    for column, meaning in found.items():
        unit = "".join(table.units[column : column + 1])
        if meaning and squash(unit) not in ("", "na", "none", "unit", "units", "1"):
            meaning = meaning._replace(
                unit=meaning.unit or unit_named(meaning.quantity, unit) or unit
            )
            if is_direction(meaning.quantity):
                meaning = meaning._replace(convention=meaning.convention or convention_in(unit))
        if meaning:
            meanings[column] = meaning
    return meanings


def _has_values(table: Table, columns: list[int]) -> Mask:
    filled = [as_mask(pc.not_equal(table.strings(column), "")) for column in columns]
    return np.logical_or.reduce([np.zeros(len(table), bool), *filled])


def _whole_rows(dialect: Dialect, time: int, columns: list[int], notes: list[str]) -> Table:
    """Without totals and remarks, and without the odd row whose cells may have shifted."""
    table = dialect.table
    stamps = table.strings(time)
    dated = as_mask(pc.ascii_is_decimal(pc.utf8_slice_codeunits(stamps, 0, 1)))
    if not dated.all():
        dated = as_mask(pc.match_substring_regex(stamps, r"\d"))
    misfit = dialect.misfits
    if misfit is None:
        width = max(i + 1 for i, name in enumerate(table.names) if name)
        misfit = table.cells.counts < width
        # Some programs leave out the empty cells that end a row. Between spaces none can tell.
        if table.separator != SPACES and np.sum(misfit & dated) > max(2, 0.02 * len(table)):
            misfit = table.cells.counts < 2
    misfit = (misfit | table.overlong()) & dated
    if misfit.any():
        fault = table.misfit(int(misfit.argmax()))
        if (
            np.sum(misfit & (table.cells.counts > 1)) > max(2, 0.01 * len(table))
            or not (dated & ~misfit).any()
        ):
            raise InputError(
                f"{table.name}: {fault}, and {misfit.sum() - 1} more lines do not fit. Give every "
                "row a cell for each column, and no decimal comma between commas."
            )
        notes.append(
            f"{misfit.sum()} rows are left out, since their cells may be shifted: {fault}."
        )
    undated = table.select(~dated)
    if (valued := _has_values(undated, columns)).any():
        line = undated.line(int(valued.argmax()))
        if valued.sum() > max(5, 0.05 * len(table)) or not dated.any():
            raise InputError(
                f"{table.name}: {valued.sum()} rows, first line {line}, have values but no date in "
                f"column {table.names[time]!r}. Fill it in, or name another with --column time=NAME."
            )
        notes.append(f"{valued.sum()} rows without a time are left out, first line {line}.")
    if not dated.any():
        raise InputError(f"{table.name} has no rows with a time.")
    return table.select(dated & ~misfit)


def _one_station(table: Table, options: Options, found: Source) -> Table:
    told = table.find(options.columns["station"]) if options.columns.get("station") else None
    columns = [table.names.index(told)] if told else []
    columns += [i for i, name in enumerate(table.names) if re.fullmatch(_STATION, squash(name))]
    if not columns:
        return table
    # A file may give both the number and the name of a station; either will do.
    listings = [table.categories(column) for column in columns]
    wanted = plain(str(options.station))
    codes, names = next((c for c in listings if wanted in map(plain, c[1])), listings[0])
    stations = [name for name in names if name]
    index = places.choose_station(table.name, stations, options) if stations else None
    if index is None:
        return table
    found.station = stations[index]
    return table if len(stations) == 1 else table.select(codes == names.index(found.station))


def _one_position(
    table: Table, ticks: Any, rows: Any, columns: list[int], options: Options, found: Source
) -> Any:
    """The `rows` of one place. A buoy that swings on its mooring is one place."""
    north, east = _column(table, "lat|latitude"), _column(table, "lon|long|longitude")
    if north is None or east is None:
        return rows
    try:
        points = (table.numbers(north) + 1j * table.numbers(east))[rows]
    except InputError:  # such as 54°30'N, which matters only if times repeat
        return rows
    if not (known := np.isfinite(points)).any():
        return rows
    found.position = (points[known][0].real, points[known][0].imag)
    order = np.argsort(ticks[rows], kind="stable")
    shared = (np.diff(ticks[rows][order]) == 0) & (np.abs(np.diff(points[order])) > 1e-3)
    if shared.sum() <= 0.1 * len(rows) and not (options.position and found.station is None):
        return rows
    distinct = np.unique(points[known].round(1 if shared.sum() <= 0.1 * len(rows) else 4))
    if len(distinct) == 1:
        return rows

    def at(index: int) -> Any:
        away = np.abs(points - distinct[index])
        return rows[away <= np.partition(np.abs(distinct - distinct[index]), 1)[1] / 2]

    def has_values(index: int) -> bool:
        there = table.select(at(index))
        waves = [
            i for i in columns if (m := meaning_of(table.names[i])) and m.quantity == "wave_height"
        ]
        return not columns or any(
            not np.isnan(there.numbers(i, _COMPASS)).all() for i in waves or columns
        )

    index, note = places.choose_point(table.name, distinct.real, distinct.imag, options, has_values)
    found.notes.append(note)
    found.position = (distinct[index].real, distinct[index].imag)
    return at(index)


def _surface_first(
    table: Table, level: int, ticks: Any, rows: Any, sensor: bool, found: Source
) -> Any:
    """Where each time comes at several depths, `rows` with the shallowest first."""
    if (np.diff(ticks[rows]) > 0).all():
        return rows
    levels = np.abs(table.numbers(level)[rows])
    order = np.lexsort((levels, ticks[rows]))
    layers = (np.diff(ticks[rows][order]) == 0) & (np.diff(levels[order]) > 0)
    currents = any((m := meaning_of(name)) and "current" in m.quantity for name in table.names)
    found.layered = bool((sensor or currents) and layers.sum() > 0.1 * len(rows))
    return rows[order] if found.layered else rows


def _too_shallow(table: Table, level: int, found: Source) -> bool:
    if found.stored or not meaning_of(table.names[level]):
        return False
    depths = np.abs(table.numbers(level))
    if shallow := bool((depths > 0).any() and np.nanmax(depths) < _SHALLOWEST_SITE):
        found.notes.append(f"{table.names[level]!r} is taken as a sensor's depth, not the water's.")
    return shallow


def _long_fields(table: Table, options: Options, notes: list[str]) -> tuple[list[Field], list[str]]:
    """The fields of a table that has one value a row, beside the name of its variable."""
    name, value, unit = (_column(table, form) for form in ("variable|parameter", "value", "units?"))
    assert name is not None and value is not None
    codes, labels = table.categories(name)
    units = [
        table.select(codes == i).categories(unit)[1] if unit is not None else [""]
        for i in range(len(labels))
    ]
    spread = Table(table.name, labels, table.cells, units=[" or ".join(each) for each in units])

    def load(code: int, meaning: Meaning) -> Raw:
        rows = codes == code
        raw = _load(table.select(rows), value, meaning, options, notes)
        values, flagged = np.full(len(table), np.nan), np.zeros(len(table), bool)
        values[rows], flagged[rows] = raw.values, raw.flagged
        return Raw(values, flagged)

    meanings = _meanings(Dialect(spread), options)
    fields = [
        Field(labels[i], meaning, partial(load, i, meaning)) for i, meaning in meanings.items()
    ]
    return fields, [*table.names, *labels]


def _load(table: Table, column: int, meaning: Meaning, options: Options, notes: list[str]) -> Raw:
    words = _COMPASS if is_direction(meaning.quantity) else {"calm": 0.0}
    values: Floats = table.numbers(column, words)
    flagged = np.zeros(len(table), bool)
    for flags in _flag_columns(table, column, meaning):
        codes, texts = table.categories(flags)
        marks = [re.sub(r"[.,]0+$", "", text.lower()) for text in texts]
        bad = [str(flag).lower() for flag in options.bad_flags or BAD_FLAGS]
        condemned = [
            m in bad or (not options.bad_flags and bool(BAD_WORDS.search(m))) for m in marks
        ]
        flagged |= np.array(condemned)[codes]
        if not options.bad_flags and not any(condemned) and len(set(marks) - {""}) > 1:
            listed = ", ".join(sorted(set(marks) - {""})[:10])
            notes.append(
                f"The flags {listed} in {table.names[flags]!r} are taken as good (see --bad-flag)."
            )
    return Raw(values, flagged)


def _flag_columns(table: Table, column: int, meaning: Meaning) -> list[int]:
    """The flags of `column`: those named after it or its quantity, or else those of the row."""
    own = squash(re.sub(r"[(\[].*", "", table.names[column]))
    group = meaning.quantity.partition("_")[0]
    named, general = [], []
    for index, name in enumerate(table.names):
        bare = squash(re.sub(r"[(\[].*", "", name))
        if match := re.fullmatch(f"(?P<before>.*?){_FLAG}", bare) or re.fullmatch(
            "(?:qc|q|flag|quality)(?P<before>.+)", bare
        ):
            subject = match["before"]
            like = meaning_of(subject)
            is_column = any(squash(re.sub(r"[(\[].*", "", n)) == subject for n in table.names)
            if subject in (own, group, f"{group}s", "time") or (
                like and not is_column and like.quantity == meaning.quantity
            ):
                named.append(index)
            elif subject in ("", "data") and not bare.startswith("status"):
                general.append(index)
    if len(general) > 1:  # a column of flags after each column of values
        general = [index for index in general if index == column + 1]
    return named or general
