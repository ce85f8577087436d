"""Weather in a table: a plain CSV or TSV, or a provider's dialect of that."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ...errors import InputError
from ...table import Table, plain
from ...table.cells import split_line
from ...variables import Ticks, is_direction
from ..names import Meaning, convention_in, meaning_of
from ..options import Options
from ..source import Field, Raw, Source
from ..units import bare_name, squash, unit_named
from . import table_rows
from .dialect import Dialect, columns_named
from .table_flags import flagged
from .time_columns import TimeColumns, is_time_name, time_columns
from .timing import row_times

_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
_COMPASS = {point: 22.5 * i for i, point in enumerate(_POINTS.split())}
_SPELT_OUT = {"n": "north", "e": "east", "s": "south", "w": "west"}
_COMPASS |= {
    joint.join(_SPELT_OUT[letter] for letter in point): bearing
    for point, bearing in _COMPASS.items()
    for joint in ("", " ", "-")
}
_COMPASS |= dict.fromkeys(["calm", "var", "vrb", "variable"], np.nan)
_NO_UNIT = ("", "na", "none", "unit", "units", "1")
_SHALLOWEST_SITE = 4.0  # m; a column "depth" with less is that of a sensor


def knower(options: Options) -> Callable[[str], bool]:
    """The test of whether a cell names a column that we would read."""
    told = {plain(column) for column in options.columns.values() if column}

    def knows(name: str) -> bool:
        return is_time_name(name) or bool(meaning_of(name)) or bool(told and plain(name) in told)

    return knows


def is_weather(name: str) -> bool:
    return meaning_of(name) is not None


def source(table: Table, dialect: Dialect, options: Options) -> Source:
    found = Source(table.name, dialect.format, np.empty(0, np.int64), [], table.names)
    found.credits, found.standard, found.stored = dialect.credits, dialect.standard, dialect.stored
    found.remarks, found.position = "\n".join(table.remarks), dialect.position
    meanings = _meanings(table, dialect.meanings, options)
    # A long table has one value a row, beside the name of its variable.
    long = columns_named(table, "value")[:1] if columns_named(table, "variable|parameter") else []
    if not long and not meanings:
        return found
    if not len(table):
        raise InputError(f"{table.name} has no rows under its column names.")

    when = time_columns(table, options.columns.get("time"))
    meanings = {i: meaning for i, meaning in meanings.items() if i not in when.date + when.clock}
    columns = long or sorted(meanings, key=lambda i: meanings[i].quantity != "wave_height")
    if not columns:
        return found
    dated = table_rows.dated_rows(table, when.date[0], columns, found.notes)
    table = table.select(table_rows.whole_rows(table, dated, dialect.misfits, found.notes))
    table = table_rows.one_station(table, options, found)
    table, ticks = _timed(table, when, columns, dialect, options, found.notes)
    here = table_rows.one_position(table, ticks, columns[0], options, found)
    table, found.ticks = table.select(here), ticks[here]

    told = plain(options.columns.get("depth", ""))
    for level in columns_named(table, "depth|deph|z|altitude")[:1]:
        sensor = dialect.sensor_depths or bool(long)
        if plain(table.names[level]) == told or dialect.stored:
            continue
        if sensor or any(m.quantity.startswith("current") for m in meanings.values()):
            order = table_rows.surface_first(table, found.ticks, level)
            if order is not None:
                table, found.ticks, found.layered = table.select(order), found.ticks[order], True
        if level in meanings and (sensor or found.layered or _is_shallow(table, level)):
            found.notes.append(f"{table.names[level]!r} is taken as a sensor's, not the water's.")
            del meanings[level]

    if long:
        found.fields, found.labels = _long_fields(table, long[0], options, found.notes)
    for column, meaning in meanings.items():
        load = cache(partial(_load, table, column, meaning, options, found.notes))
        found.fields.append(Field(table.names[column], meaning, load))
    return found


def _meanings(
    table: Table, known: dict[int, Meaning | None], options: Options
) -> dict[int, Meaning]:
    """What each column of weather holds: by the user, as already `known`, or by name and unit."""
    found = {i: known.get(i, meaning_of(name)) for i, name in enumerate(table.names)}
    found |= {i: meaning for i, meaning in _bare_directions(table, found).items() if i not in known}
    for column, group in enumerate(_groups(table)):
        if column not in known and re.search("(?i)swell|wind ?sea", group):
            found[column] = None
    for quantity, label in options.columns.items():
        if label and quantity not in ("time", "station") and (name := table.find(label)):
            column = table.names.index(name)
            own = found[column]
            found = {i: None if m and m.quantity == quantity else m for i, m in found.items()}
            if not own or own.quantity != quantity:
                own = meaning_of(name, quantity) or Meaning(quantity)
            found[column] = own
    meanings = {column: meaning for column, meaning in found.items() if meaning}
    for column, meaning in meanings.items():
        words = "".join(table.units[column : column + 1])
        for beside in columns_named(table, f"{bare_name(table.names[column])}units?"):
            words = " or ".join(filter(None, table.categories(beside)[1][:5]))
        if said := [line for line in words.split("\n") if squash(line) not in _NO_UNIT]:
            units = [unit_named(meaning.quantity, line) for line in said]
            convention = convention_in(words) if is_direction(meaning.quantity) else None
            meanings[column] = meaning._replace(
                unit=meaning.unit or next(filter(None, units), said[0]),
                convention=meaning.convention or convention,
            )
    return meanings


def _bare_directions(table: Table, found: dict[int, Meaning | None]) -> dict[int, Meaning | None]:
    """A column named just "Direction" belongs to the wind, waves or current right before it."""
    named = {meaning.quantity for meaning in found.values() if meaning}
    meanings = {}
    for column in columns_named(table, "(mean|avg)?(dir|direction)(deg|total)?"):
        before = found.get(column - 1)
        subject = before and before.quantity.partition("_")[0]
        if found[column] or not subject or f"{subject}_direction" in named:
            return {}  # the table is not laid out in that way
        meanings[column] = meaning_of(f"{subject} {table.names[column]}")
    return meanings


def _groups(table: Table) -> list[str]:
    """The heading over each column, where the line above the header has a cell for each."""
    above = split_line(table.preamble[-1], table.separator) if table.preamble else []
    if len(above) != len(table.names) or not any(above[1:]):
        return []
    for column in range(1, len(above)):  # a merged cell is saved once, at its left
        above[column] = above[column] or above[column - 1]
    return above


def _timed(
    table: Table,
    when: TimeColumns,
    columns: list[int],
    dialect: Dialect,
    options: Options,
    notes: list[str],
) -> tuple[Table, Ticks]:
    """The rows that have a time, and their ticks."""
    try:
        ticks, known = row_times(table, when, dialect.zone, options, notes)
    except InputError:
        # A remark under the table may hold digits; it does not count unless it has values.
        valued = table_rows.has_values(table, columns)
        if valued.all() or not valued.any():
            raise
        return _timed(table.select(valued), when, columns, dialect, options, notes)
    return table.select(known), ticks[known]


def _is_shallow(table: Table, level: int) -> bool:
    depths = np.abs(table.numbers(level))
    return bool((depths < _SHALLOWEST_SITE).any() and not (depths >= _SHALLOWEST_SITE).any())


def _long_fields(
    table: Table, value: int, options: Options, notes: list[str]
) -> tuple[list[Field], list[str]]:
    """The fields of a long table whose values are in the column `value`, and all its labels."""
    codes, labels = table.categories(columns_named(table, "variable|parameter")[0])
    units = [""] * len(labels)
    for column in columns_named(table, "units?")[:1]:
        unit_codes, spellings = table.categories(column)
        pairs = np.unique(codes.astype(np.int64) * len(spellings) + unit_codes)
        for code, spelling in zip(*np.divmod(pairs, len(spellings)), strict=True):
            units[code] += f" or {spellings[spelling]}" if units[code] else spellings[spelling]

    def load(code: int, meaning: Meaning) -> Raw:
        rows = codes == code
        raw = _load(table.select(rows), value, meaning, options, notes)
        values, bad = np.full(len(table), np.nan), np.zeros(len(table), bool)
        values[rows], bad[rows] = raw.values, raw.flagged
        return Raw(values, bad)

    meanings = _meanings(replace(table, names=labels, units=units, preamble=[]), {}, options)
    fields = [
        Field(labels[i], meaning, partial(load, i, meaning)) for i, meaning in meanings.items()
    ]
    return fields, [*table.names, *labels]


def _load(table: Table, column: int, meaning: Meaning, options: Options, notes: list[str]) -> Raw:
    words = _COMPASS if is_direction(meaning.quantity) else {"calm": 0.0}
    bad = flagged(table, column, meaning.quantity, options.bad_flags, notes)
    return Raw(table.numbers(column, words), bad)
