"""Open-Meteo's tables. A block above the header gives the place and the offset from UTC."""

import re
from contextlib import suppress
from datetime import timedelta, timezone
from typing import Any

from ...errors import InputError
from ...table import Table, plain
from ...table.header import split_line
from ...table.reading import from_columns
from ..names import Meaning
from ..source import Dialect

_CREDIT = "Weather data by Open-Meteo.com (CC BY 4.0)"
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
    # Open-Meteo's source code fills wave_period from its models' VTM10, the energy period.
    periods = dict.fromkeys(table.named("waveperiod"), Meaning("wave_period", 1000, "te"))
    found = Dialect("Open-Meteo", [_CREDIT], standard=True, meanings=periods, zone=zone)
    if periods and not table.named("wavepeakperiod"):
        found.notes = ["In the model GFS-Wave, wave_period is Tp already (see --period-kind)."]
    with suppress(KeyError, ValueError):
        north, east = (float(blocks[0][key].replace(",", ".")) for key in ("latitude", "longitude"))
        found.position = (north, east) if len(blocks) == 1 else None
    return found


def from_json(name: str, answer: dict[str, Any]) -> Table:
    """Return the table that the service's CSV answer would have held."""
    rate = "hourly" if "hourly" in answer else "minutely_15"
    keys = ["latitude", "longitude", "utc_offset_seconds"]
    block = [",".join(keys), ",".join(str(answer[key]) for key in keys)]
    units = [answer[f"{rate}_units"][column] for column in answer[rate]]
    return from_columns(name, answer[rate], units=units, preamble=block)
