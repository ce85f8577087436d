"""Choose the rows of a table to read: the whole ones, of one station, position and depth."""

import numpy as np
from numpy.typing import NDArray

from ....errors import InputError
from ....table import Table, plain
from ....table.cells import SPACES
from ....variables import Mask, Ticks
from ... import places
from ...options import Options
from ...source import Source

_STATION = "(station|stn|platform|buoy|site|location|wmo)(id|code|name|no|number)?"
_MANY = 0.1  # if more than this share of the rows repeat a time, that is no accident


def has_values(table: Table, columns: list[int]) -> Mask:
    """Find the rows that have something in any of the `columns`."""
    return np.any([table.matches(column, ".") for column in columns], axis=0)


def dated_rows(table: Table, date: int, columns: list[int], notes: list[str]) -> Mask:
    """Find the rows that have a date, unlike totals and remarks. `columns` hold the weather."""
    dated = table.matches(date, r"\d")
    undated = table.select(~dated)
    valued = has_values(undated, columns)
    blank = valued & ~has_values(undated, [date])  # a summary row would say "Total" or "Mean"
    few = 0.05 * len(table)
    if not dated.any() or blank.sum() > max(1, few) or valued.sum() > max(8, few):
        raise InputError(
            f"{table.name}: {len(undated)} rows, first line {undated.line(int(valued.argmax()))}, "
            f"have no date in column {table.names[date]!r}. Fill it in, or name another with "
            "--column time=NAME."
        )
    if valued.any():
        line = undated.line(int(valued.argmax()))
        notes.append(f"Rows without a date are left out: {valued.sum()}, first line {line}.")
    return dated


def whole_rows(table: Table, dated: Mask, misfits: Mask | None, notes: list[str]) -> Mask:
    """Leave out of the `dated` rows the odd one whose cells may have shifted. Refuse many."""
    counts = table.cells.counts
    if misfits is None:
        misfits = counts < table.width
        # Some programs leave out the empty cells at the end of a row. That is safe to read
        # unless spaces separate the cells, where any one of them may be the missing one.
        if table.separator != SPACES and np.sum(misfits & dated) > max(2, 0.02 * len(table)):
            misfits = counts < 2
    misfits = (misfits | table.overlong()) & dated
    whole = dated & ~misfits
    if misfits.any():
        fault = table.misfit(int(misfits.argmax()))
        if not whole.any() or np.sum(misfits & (counts > 1)) > max(1, 0.01 * len(table)):
            raise InputError(
                f"{table.name}: {fault}, and {misfits.sum() - 1} more lines do not fit. Give every "
                "row a cell for each column, and no decimal comma between commas."
            )
        notes.append(f"Rows whose cells may be shifted are left out: {misfits.sum()}; {fault}.")
    return whole


def one_station(table: Table, options: Options, found: Source) -> Table:
    """Return the rows of the chosen station, and enter its name in `found`."""
    told = table.position(options.columns.get("station"))
    if told is not None:
        options.applied.add("--column station")
    columns = table.named(_STATION) if told is None else [told]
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


def one_position(table: Table, ticks: Ticks, probe: int, options: Options, found: Source) -> Mask:
    """Find the rows of the chosen place, which must have values in the column `probe`.

    A ship, or a buoy that swings on its mooring, counts as one place, as its times do not repeat.
    """
    everywhere = np.ones(len(table), bool)
    north, east = table.named("lat|latitude"), table.named("lon|long|longitude")
    try:
        points = table.numbers(north[0]).astype(complex)
        points.imag = table.numbers(east[0])
    except IndexError, InputError:  # there is no position, or it is written like 54 30 N
        return everywhere
    points[~np.isfinite(points)] = np.nan
    if not (known := points[np.isfinite(points)]).size:
        return everywhere
    found.position = (known[0].real, known[0].imag)
    order = np.argsort(ticks, kind="stable")
    shared = (np.diff(ticks[order]) == 0) & (np.abs(np.diff(points[order])) > 1e-3)
    several = shared.sum() > _MANY * len(table)
    if not several and (options.position is None or found.station):
        return everywhere
    distinct = np.unique(known)

    def at(index: int) -> Mask:
        if several and not table.named(_STATION):
            return points == distinct[index]
        return np.abs(points - distinct[index]) < 0.05  # degrees, wider than any mooring

    def has_sea(index: int) -> bool:
        return bool(table.select(at(index)).matches(probe, r"^\d").any())

    index, note = places.choose_point(table.name, distinct.real, distinct.imag, options, has_sea)
    found.notes.append(note)
    found.position = (distinct[index].real, distinct[index].imag)
    return at(index)


def surface_first(table: Table, ticks: Ticks, level: int) -> NDArray[np.int64] | None:
    """If each time comes at several depths, return the order of rows with the shallowest first."""
    if (np.diff(ticks) > 0).all():
        return None
    levels = np.abs(table.numbers(level))
    order = np.lexsort((levels, ticks))
    layers = (np.diff(ticks[order]) == 0) & (np.diff(levels[order]) > 0)
    return order if layers.sum() > _MANY * len(table) else None
