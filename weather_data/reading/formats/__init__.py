"""Recognise a file's format from its content.

A provider's kind of table is one module here, with a function that is listed in `DIALECTS`.
"""

import json
import re
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import pyarrow as pa

from ...errors import InputError
from ...table import Table, parse_tables
from ..options import Options
from ..source import Dialect, Source
from . import converted, copernicus, erddap, ndbc, nora, open_meteo
from .netcdf import dataset
from .tabular import columns

# Each takes a table and returns how to read it, or None if the table is not that provider's.
DIALECTS = (
    converted.dialect,
    ndbc.dialect,
    nora.dialect,
    open_meteo.dialect,
    erddap.dialect,
    copernicus.dialect,
)


def opened(name: str, data: bytes, options: Options) -> AbstractContextManager[list[Source]]:
    """Open the file `name`, whose content is `data`, and give each series of records in it."""
    if data.startswith(dataset.MAGIC):
        return dataset.opened(name, data, options)
    if re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', data):
        tables = [_from_json(name, data)]
    else:
        tables = parse_tables(name, data, columns.name_test(options), units=True)
    tables = [table for table in tables if len(table)] or tables[:1]
    return nullcontext([columns.source(table, _dialect(table), options) for table in tables])


def _dialect(table: Table) -> Dialect:
    """The dialect of a provider, or else that of a plain table, which may speak of a buoy."""
    words = " ".join([Path(table.name).name, *table.remarks, *table.names])
    plain = Dialect(buoy="buoy" in words.lower())
    return next(filter(None, (dialect(table) for dialect in DIALECTS)), plain)


def _from_json(name: str, data: bytes) -> Table:
    try:
        answer = json.loads(data)
        return (erddap if "table" in answer else open_meteo).from_json(name, answer)
    except ValueError, LookupError, TypeError, RecursionError, pa.ArrowException:
        raise InputError(
            f"{name} is JSON, but not a whole answer of ERDDAP or of Open-Meteo for one place. "
            "Give the data as CSV."
        ) from None
