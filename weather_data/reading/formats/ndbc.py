"""The US National Data Buoy Center's text files, of every era: standard, realtime, currents."""

import re
from datetime import UTC

import numpy as np

from ...errors import InputError
from ...table import Table
from ...table.cells import SPACES, Mask
from ..names import Meaning, meaning_of
from .dialect import Dialect

CREDIT = "NOAA National Data Buoy Center (public domain)"

# Units and conventions are as in NDBC's "Measurement Descriptions and Units", whatever the era.
_COLUMNS = {
    "WD": "wind_from_direction (deg)",
    "WDIR": "wind_from_direction (deg)",
    "DIR": "wind_from_direction (deg)",  # continuous winds, before 2007
    "WSPD": "wind_speed (m/s)",
    "SPD": "wind_speed (m/s)",
    "WVHT": "wvht (m)",
    "DPD": "dpd (s)",
    "APD": "apd (s)",
    "MWD": "wave_from_direction (deg)",
    "DIR01": "current_to_direction (deg)",  # the bin nearest the surface
    "SPD01": "current_speed (cm/s)",
}
_OTHERS = {"GST", "BAR", "PRES", "ATMP", "WTMP", "DEP01", "SWH", "OTMP", "GTIME", "GMN", "SRAD1"}
_TOP_BIN_CELLS = 8


def dialect(table: Table) -> Dialect | None:
    names = [name.upper() for name in table.names]
    if not re.search(r"\b(YY|YYYY) MM DD HH\b", " ".join(names)):
        return None
    own = {*_COLUMNS, *_OTHERS, "YY", "YYYY", "MM", "DD", "HH", "SWP", "WWH", "WWP"}
    strangers = [name for name in table.names if name.upper() not in own and meaning_of(name)]
    if not _OTHERS & set(names) or (strangers and "OTMP" not in names):
        return None
    if "OTMP" in names:
        raise InputError(
            f"{table.name} is NDBC's file of water temperature and salinity, and holds no wind, "
            "waves or current. Take the station's standard meteorological file (.txt)."
        )
    meanings: dict[int, Meaning | None] = {}
    for column, name in enumerate(names):
        meaning = meaning_of(_COLUMNS[name]) if name in _COLUMNS else None
        # A units row goes before the usual unit: NDBC's station pages show knots and feet.
        stated = "".join(table.units[column : column + 1]).strip("-\n")
        meanings[column] = meaning._replace(unit=None) if meaning and stated else meaning
    misfits = _misfits(table, names) if table.separator == SPACES else None
    return Dialect("NDBC", [CREDIT], meanings, standard=True, zone=UTC, misfits=misfits)


def _misfits(table: Table, names: list[str]) -> Mask:
    """Rows may lack their deeper bins, or TIDE for months on end. Others have lost a cell."""
    counts = table.cells.counts
    if "DEP01" in names:
        return counts < _TOP_BIN_CELLS
    around = np.pad(counts, 1, "reflect" if len(counts) > 1 else "edge")
    alone = (counts < around[:-2]) & (counts < around[2:])
    return alone | (counts < len(names) - (names[-1] == "TIDE"))
