"""Recognising a file from its content. A new kind of table is one module and one line here."""

from contextlib import AbstractContextManager, nullcontext

from ...table import Table, parse_tables
from ..options import Options
from ..source import Source
from . import converted, erddap, ndbc, netcdf, nora, open_meteo, tabular
from .dialect import Dialect
from .json_tables import json_tables

# Each takes a table, and returns how to read it, or None if it is not theirs.
DIALECTS = (
    converted.dialect,
    ndbc.dialect,
    nora.dialect,
    open_meteo.dialect,
    erddap.dialect,
)


def opened(name: str, data: bytes, options: Options) -> AbstractContextManager[list[Source]]:
    """The series of records in the file `name`, whose content is `data`."""
    if data.startswith(netcdf.MAGIC):
        return netcdf.opened(name, data, options)
    tables = json_tables(name, data) or parse_tables(
        name, data, tabular.knower(options), units=True, numeric=tabular.is_weather
    )
    tables = [table for table in tables if len(table)] or tables[:1]
    return nullcontext([tabular.source(table, _dialect(table), options) for table in tables])


def _dialect(table: Table) -> Dialect:
    return next(filter(None, (dialect(table) for dialect in DIALECTS)), Dialect())
