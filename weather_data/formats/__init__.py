"""Recognising a file from its content. A new format is one module here and one line below."""

from ..options import Options
from ..source import Source
from ..table import parse_tables
from . import converted, erddap, ndbc, netcdf, nora, open_meteo, tabular
from .json_tables import json_tables

# Each takes a table, and returns how to read it or None if it is not theirs.
DIALECTS = (
    converted.dialect,
    ndbc.dialect,
    nora.dialect,
    open_meteo.dialect,
    erddap.dialect,
)


def sources_in(name: str, data: bytes, options: Options) -> list[Source]:
    """The series of records in the file `name`, whose content is `data`."""
    if data.startswith(netcdf.MAGIC):
        return netcdf.sources(name, data, options)
    tables = json_tables(name, data) or parse_tables(
        name, data, tabular.knower(options), units=True
    )
    sources = []
    for table in [table for table in tables if len(table)] or tables[:1]:
        found = (dialect(table) for dialect in DIALECTS)
        sources.append(tabular.source(next(filter(None, found), tabular.Dialect(table)), options))
    return sources
