"""Tables from an ERDDAP server: .csv with a row of units, .csvp with units in names, or .json."""

from typing import Any

from ...table import Table
from ...table.reading import from_columns
from ..names import meaning_of
from ..source import Dialect


def dialect(table: Table) -> Dialect | None:
    if not any("degrees_north" in cell for cell in (*table.names, *table.units)):
        return None
    # A named station that measures waves is nearly always a buoy, though the table does not say so.
    waves = any(m and m.quantity == "wave_height" for m in map(meaning_of, table.names))
    # ERDDAP reserves the name "depth" for the vertical axis.
    return Dialect("ERDDAP", sensor_depths=True, buoy=waves and bool(table.named("station.*")))


def from_json(name: str, answer: dict[str, Any]) -> Table:
    """Return the table that the server's CSV answer would have held."""
    names, units, rows = (answer["table"][key] for key in ("columnNames", "columnUnits", "rows"))
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    return from_columns(name, columns, units=[unit or "" for unit in units])
