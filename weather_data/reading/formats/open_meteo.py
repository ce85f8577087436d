"""Open-Meteo's tables, under a block that gives the place and the offset from UTC."""

from datetime import timedelta, timezone

from ...errors import InputError
from ...table import Table
from ...table.cells import split_line
from .dialect import Dialect


def dialect(table: Table) -> Dialect | None:
    rows = [split_line(line, table.separator) for line in table.preamble]
    start = next(
        (i for i, row in enumerate(rows) if "utc_offset_seconds" in map(str.lower, row)), None
    )
    if start is None:
        return None
    keys = [key.lower() for key in rows[start]]
    blocks = [
        dict(zip(keys, row, strict=False)) for row in rows[start + 1 :] if len(row) >= len(keys)
    ]
    blocks = [block for block in blocks if block["utc_offset_seconds"].lstrip("-").isdigit()]
    offsets = {int(block["utc_offset_seconds"]) for block in blocks}
    if len(offsets) != 1 or abs(offset := offsets.pop()) > 15 * 3600:
        raise InputError(f"{table.name} gives no single utc_offset_seconds. Download it in GMT.")
    # One offset serves the whole series, summer and winter.
    zone = timezone(timedelta(seconds=offset))
    credits = ["Weather data by Open-Meteo.com (CC BY 4.0)"]
    found = Dialect("Open-Meteo", credits, standard=True, zone=zone)
    try:
        north, east = (float(blocks[0][key].replace(",", ".")) for key in ("latitude", "longitude"))
    except (KeyError, ValueError):
        return found
    found.position = (north, east) if len(blocks) == 1 else None
    return found
