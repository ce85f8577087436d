"""Find the weather in a table, be it a plain CSV file or a provider's dialect."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ....errors import InputError
from ....table import Table, plain
from ....table.columns import bare_name, squash
from ....table.header import is_numeric, split_line
from ....variables import Ticks, is_direction
from ...cleaning import bad_flags
from ...names import Meaning, convention_in, meaning_of
from ...options import Options
from ...source import Dialect, Field, Raw, Source
from ...units import unit_named
from . import rows
from .times import TimeColumns, is_time_name, row_times, time_columns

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
_TITLE_ROWS = 8  # more rows of numbers than this are data, and not details above a header
_SHALLOWEST_SITE = 4.0  # m; a column "depth" with only smaller values is that of a sensor
# The name of a column of flags, with the name of its subject before or after.
_FLAGS = re.compile(
    "(.*?)(?:qc|qf|quality|q?flags?|qartod)(?:agg|flags?|code|control)*|(?:qc|q|flag|quality)(.+)"
)


def name_test(options: Options) -> Callable[[str], bool]:
    """Return a function that tells whether a cell is the name of a column that we would read."""
    labels = [part for label in options.columns.values() for part in (label, *label.split(","))]
    told = {plain(re.sub(r"#\d+$", "", label)) for label in labels} - {""}
    return lambda name: is_time_name(name) or bool(meaning_of(name)) or plain(name) in told


def source(table: Table, dialect: Dialect, options: Options) -> Source:
    """Return the times and the columns of weather in `table`, at the chosen place."""
    found = Source(table.name, dialect, table.labels, notes=dialect.notes)
    found.remarks, found.position = "\n".join(table.remarks), dialect.position
    meanings = meanings_of(table, dialect.meanings, options)
    # A long table has one value a row, beside the name of its variable.
    long = table.named("value")[:1] if table.named("variable|parameter") else []
    if dialect.refusal or not (long or meanings):
        return found
    if not len(table) and sum(map(is_numeric, table.preamble)) > _TITLE_ROWS:
        raise InputError(f"{table.name}: its format is not known. Give a table with column names.")
    if not len(table):
        raise InputError(f"{table.name} has no rows under its column names.")

    when = time_columns(table, options)
    found.series_labels = [x for i, x in enumerate(table.labels) if i not in when.date + when.clock]
    meanings = {i: meaning for i, meaning in meanings.items() if i not in when.date + when.clock}
    columns = long or sorted(meanings, key=lambda i: meanings[i].quantity != "wave_height")
    if not columns:
        return found
    dated = rows.dated_rows(table, when.date[0], columns, found.notes)
    table = table.select(rows.whole_rows(table, dated, dialect.misfits, found.notes))
    table = rows.one_station(table, options, found)
    table, ticks = _timed(table, when, columns, dialect, options, found.notes)
    here = rows.one_position(table, ticks, columns[0], options, found)
    table, found.ticks = table.select(here), ticks[here]

    for level in table.named("depth|deph|z|altitude")[:1]:
        sensor = dialect.sensor_depths or bool(long)
        if level == table.position(options.columns.get("depth")) or dialect.stored:
            continue
        if sensor or any(m.quantity.startswith("current") for m in meanings.values()):
            order = rows.surface_first(table, found.ticks, level)
            if order is not None:
                table, found.ticks, found.layered = table.select(order), found.ticks[order], True
        if level in meanings and (sensor or found.layered or _is_shallow(table, level)):
            found.notes.append(f"{table.names[level]!r} is taken as a sensor's, not the water's.")
            del meanings[level]

    if long:
        found.fields, found.series_labels = _long_fields(table, long[0], options, dialect)
        found.labels = [*table.labels, *found.series_labels]
    for column, meaning in meanings.items():
        load = cache(partial(_load, table, column, meaning, options, dialect))
        found.fields.append(Field(table.labels[column], meaning, load))
    return found


def meanings_of(
    table: Table, known: Mapping[int, Meaning | None], options: Options
) -> dict[int, Meaning]:
    """Return what each column of weather holds: by the options, as `known`, or by its name."""
    found = {i: known.get(i, meaning_of(name)) for i, name in enumerate(table.names)}
    found |= {i: meaning for i, meaning in _bare_directions(table, found).items() if i not in known}
    for column, group in enumerate(_groups(table)):
        if column not in known and re.search("(?i)swell|wind ?sea", group):
            found[column] = None
    for quantity, label in options.columns.items():
        if quantity not in ("time", "station") and (told := table.position(label)) is not None:
            own = found[told]
            found = {i: None if m and m.quantity == quantity else m for i, m in found.items()}
            if not own or own.quantity != quantity:
                own = meaning_of(table.names[told], quantity) or Meaning(quantity)
            found[told] = own
    meanings = {column: meaning for column, meaning in found.items() if meaning}
    for column, meaning in meanings.items():
        words = "".join(table.units[column : column + 1])
        for beside in table.named(f"{bare_name(table.names[column])}units?"):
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
    """Give a column named just "Direction" to the wind, waves or current right before it."""
    named = {meaning.quantity for meaning in found.values() if meaning}
    meanings = {}
    for column in table.named("(mean|avg)?(dir|direction)(deg|total)?"):
        before = found.get(column - 1)
        subject = before and before.quantity.partition("_")[0]
        if found[column] or not subject or f"{subject}_direction" in named:
            return {}  # the table is not laid out in that way
        meanings[column] = meaning_of(f"{subject} {table.names[column]}")
    return meanings


def _groups(table: Table) -> list[str]:
    """The heading over each column, if the line above the header has a cell for each."""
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
    """Return the rows that have a time, and their ticks."""
    try:
        ticks, known = row_times(table, when, dialect.zone, options, notes)
    except InputError:
        # A remark under the table may hold digits. It is left out, unless it has values.
        valued = rows.has_values(table, columns)
        if valued.all() or not valued.any():
            raise
        return _timed(table.select(valued), when, columns, dialect, options, notes)
    return table.select(known), ticks[known]


def _is_shallow(table: Table, level: int) -> bool:
    depths = np.abs(table.numbers(level))
    return bool((depths < _SHALLOWEST_SITE).any() and not (depths >= _SHALLOWEST_SITE).any())


def _long_fields(
    table: Table, value: int, options: Options, dialect: Dialect
) -> tuple[list[Field], list[str]]:
    """Return the fields and the labels of a long table, whose values are in the column `value`."""
    codes, labels = table.categories(table.named("variable|parameter")[0])
    units = [""] * len(labels)
    for column in table.named("units?")[:1]:
        spellings = table.strings(column).to_pandas().groupby(codes).unique()
        units = [" or ".join(texts) for texts in spellings]

    def load(code: int, meaning: Meaning) -> Raw:
        own = codes == code
        raw = _load(table.select(own), value, meaning, options, dialect)
        values, bad = np.full(len(table), np.nan), np.zeros(len(table), bool)
        values[own], bad[own] = raw.values, raw.flagged
        # A wind's height is given as a negative depth.
        depths = table.named("depth|deph") if meaning.quantity.startswith("wind") else []
        return Raw(values, bad, -table.numbers(depths[0]) if depths else None)

    meanings = meanings_of(replace(table, names=labels, units=units, preamble=[]), {}, options)
    return [Field(labels[i], m, partial(load, i, m)) for i, m in meanings.items()], labels


def words_for(quantity: str) -> Mapping[str, float]:
    """Return the words that may stand for a value of `quantity`, such as "nne" or "calm"."""
    return _COMPASS if is_direction(quantity) else {"calm": 0.0}


def _load(table: Table, column: int, meaning: Meaning, options: Options, dialect: Dialect) -> Raw:
    values = table.numbers(column, words_for(meaning.quantity))
    bad = np.zeros(len(table), bool)
    for flag_column in _flag_columns(table, column, meaning.quantity):
        name = table.names[flag_column]
        codes, spellings = table.categories(flag_column)
        flags = np.array([re.sub(r"[.,]0+$|^(nan|n/?a)$", "", text.lower()) for text in spellings])
        uses = np.bincount(codes[~np.isnan(values)], minlength=len(flags))
        # The odd empty cell is no flag. Where most are empty, the others mark something.
        blank = 2 * uses[flags == ""].sum() >= uses.sum()
        occurring = {flag: flag for flag in flags[uses > 0].tolist() if flag or blank}
        usual = dialect.standard or bool(re.search("qartod|qcagg", bare_name(name)))
        place = f"{table.name}, column {name!r}"
        bad |= np.isin(flags, bad_flags(place, occurring, meaning.quantity, options, usual))[codes]
    return Raw(values, bad)


def _flag_columns(table: Table, column: int, quantity: str) -> list[int]:
    """The columns that flag `column`: those named after it or its quantity, or else the row's."""
    names = [bare_name(name) for name in table.names]
    group = quantity.partition("_")[0]
    named, general = [], []
    for index, name in enumerate(names):
        if not (match := _FLAGS.fullmatch(name)):
            continue
        subject = match[1] or match[2] or ""
        like = None if subject in names else meaning_of(subject)
        if subject in (names[column], group, f"{group}s") or (like and like.quantity == quantity):
            named.append(index)
        elif subject in ("", "data"):
            general.append(index)
    if len(general) > 1:  # each column of values is followed by its own column of flags
        general = [index for index in general if index == column + 1]
    return named or general
