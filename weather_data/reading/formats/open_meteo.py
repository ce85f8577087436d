"""Open-Meteo's tables, under a block that gives the place and the offset from UTC."""

import re
from datetime import timedelta, timezone

from ...errors import InputError
from ...table import Table, plain
from ...table.cells import split_line
from .dialect import Dialect

_OFFSET = plain("utc_offset_seconds")


def dialect(table: Table) -> Dialect | None:
    rows = [split_line(line, table.separator) for line in table.preamble]
    start = next((i for i, row in enumerate(rows) if _OFFSET in map(plain, row)), None)
    if start is None:
        return None
    keys = [plain(key) for key in rows[start]]
    blocks = [dict(zip(keys, row, strict=False)) for row in rows[start + 1 :]]
    blocks = [block for block in blocks if re.fullmatch(r"-?\d+", block.get(_OFFSET, ""))]
    offsets = {int(block[_OFFSET]) for block in blocks}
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
