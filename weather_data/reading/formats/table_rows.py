"""Which rows of a table are read: the whole ones, of one station, one position and one depth."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError
from ...table import Table, plain
from ...table.cells import SPACES, Mask, as_mask
from ...variables import Ticks
from .. import places
from ..options import Options
from ..source import Source
from .dialect import columns_named

Rows = NDArray[np.int64]

_STATION = "(station|stn|platform|buoy|site|location|wmo)(id|code|name|no|number)?"
_MANY = 0.1  # of the rows; more that share their time with another are no accident


def has_values(table: Table, columns: list[int]) -> Mask:
    filled = [as_mask(pc.not_equal(table.strings(column), "")) for column in columns]
    return np.logical_or.reduce([np.zeros(len(table), bool), *filled])


def dated_rows(table: Table, date: int, columns: list[int], notes: list[str]) -> Mask:
    """The rows that have a date; totals and remarks have none. `columns` hold the weather."""
    stamps = table.strings(date)
    ends = pc.min_max(stamps).as_py()
    if ends["min"][:1].isdigit() and ends["max"][:1].isdigit():
        return np.ones(len(table), bool)
    dated = as_mask(pc.match_substring_regex(stamps, r"\d"))
    undated = table.select(~dated)
    valued = has_values(undated, columns)
    blank = valued & ~has_values(undated, [date])  # unlike "Total" or "Mean"
    if (
        not dated.any()
        or blank.sum() > max(1, 0.05 * len(table))
        or valued.sum() > max(8, 0.05 * len(table))
    ):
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
    """The `dated` rows, less the odd one whose cells may have shifted. Many are refused."""
    counts = table.cells.counts
    if misfits is None:
        misfits = counts < max(i + 1 for i, name in enumerate(table.names) if name)
        # Some programs leave out the empty cells that end a row. Between spaces none can tell.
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
    """The rows of the chosen station, which is entered in `found`."""
    told = table.find(options.columns["station"]) if options.columns.get("station") else None
    columns = [table.names.index(told)] if told else columns_named(table, _STATION)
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
    """The rows of the chosen place, where the column `probe` has values.

    A buoy that swings on its mooring is one place, and so is a ship: their times do not repeat.
    """
    everywhere = np.ones(len(table), bool)
    north, east = columns_named(table, "lat|latitude"), columns_named(table, "lon|long|longitude")
    try:
        points = table.numbers(north[0]) + 1j * table.numbers(east[0])
    except (IndexError, InputError):  # no position, or one like 54 30 N
        return everywhere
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
        if several and not columns_named(table, _STATION):
            return points == distinct[index]
        return np.abs(points - distinct[index]) < 0.05  # degrees, wider than any mooring

    def wet(index: int) -> bool:
        cells = table.select(at(index)).strings(probe)
        return bool(pc.any(pc.match_substring_regex(cells, r"^\d")).as_py())

    index, note = places.choose_point(table.name, distinct.real, distinct.imag, options, wet)
    found.notes.append(note)
    found.position = (distinct[index].real, distinct[index].imag)
    return at(index)


def surface_first(table: Table, ticks: Ticks, level: int) -> Rows | None:
    """Where each time comes at several depths, the order of rows with the shallowest first."""
    if (np.diff(ticks) > 0).all():
        return None
    levels = np.abs(table.numbers(level))
    order = np.lexsort((levels, ticks))
    layers = (np.diff(ticks[order]) == 0) & (np.diff(levels[order]) > 0)
    return order if layers.sum() > _MANY * len(table) else None
