"""The text files of the US National Data Buoy Center (NDBC), with the headers of every era."""

import re
from datetime import UTC
from pathlib import Path

import numpy as np

from ...sources.ndbc import deployments
from ...table import Table
from ...table.cells import SPACES
from ...variables import Mask
from ..names import meaning_of
from ..source import Dialect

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
_OTHERS = {"GST", "BAR", "PRES", "ATMP", "WTMP", "DEP01", "SWH", "GTIME", "GMN"}
# A station has further files, which are known by a column that only they have.
_OF_NO_USE = {
    "OTMP": "NDBC's file of water temperature and salinity, and holds no wind, waves or current",
    "WTIME": "NDBC's supplemental file, whose wind is the highest one-minute wind and not the mean",
    "SRAD1": "NDBC's file of solar radiation, and holds no wind, waves or current",
    "(FREQ_1)": "one of NDBC's files of wave spectra, which are not read",
}
_LAND_STATION = re.compile(r"[a-z]{4}\d[hc]\d{4}\.|[A-Z]{4}\d\.")  # as in chlv2h2016.txt, CHLV2.txt
_TOP_BIN_CELLS = 8  # the time, and the depth, direction and speed of the first bin


def dialect(table: Table) -> Dialect | None:
    names = [name.upper() for name in table.names]
    if not re.search(r"\b(YY|YYYY) MM DD HH\b", " ".join(names)):
        return None
    if useless := [reason for column, reason in _OF_NO_USE.items() if column in names]:
        return Dialect("NDBC", refusal=useless[0])
    own = {*_COLUMNS, *_OTHERS, "YY", "YYYY", "MM", "DD", "HH", "SWP", "WWH", "WWP"}
    strangers = [name for name in table.names if name.upper() not in own and meaning_of(name)]
    if not _OTHERS & set(names) or strangers:
        return None
    meanings = {}
    for column, name in enumerate(names):
        meaning = meaning_of(_COLUMNS[name]) if name in _COLUMNS else None
        # A row of units overrules the usual unit, since NDBC's station pages show knots and feet.
        stated = "".join(table.units[column : column + 1]).strip("-\n")
        meanings[column] = meaning._replace(unit=None) if meaning and stated else meaning
    return Dialect(
        "NDBC",
        [CREDIT],
        standard=True,
        buoy=not _LAND_STATION.match(Path(table.name).name),
        deployments=deployments(Path(table.name)),
        summary="SWH" in names and "DPD" not in names,
        meanings=meanings,
        zone=UTC,
        misfits=_misfits(table, names) if table.separator == SPACES and len(table) else None,
    )


def _misfits(table: Table, names: list[str]) -> Mask:
    """Find the rows that lost a cell. It is normal to lack deeper bins, or TIDE for months."""
    counts = np.minimum(table.cells.counts, len(names))
    if "DEP01" in names:
        return counts < _TOP_BIN_CELLS
    around = np.pad(counts, 1, "reflect" if len(counts) > 1 else "edge")
    alone = (counts < around[:-2]) & (counts < around[2:])
    return alone | (counts < len(names) - (names[-1] == "TIDE"))
