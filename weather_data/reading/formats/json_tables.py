"""The JSON answers of Open-Meteo and ERDDAP, as the tables that their CSV answers hold."""

import json
import re
from typing import Any

import pyarrow as pa

from ...errors import InputError
from ...table import Table
from ...table.reading import from_columns


def json_tables(name: str, data: bytes) -> list[Table]:
    """The table in `data`, or nothing if `data` is not JSON."""
    if not re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', data):
        return []
    try:
        answer = json.loads(data)
        return [_erddap(name, answer["table"]) if "table" in answer else _open_meteo(name, answer)]
    except (ValueError, LookupError, TypeError, RecursionError, pa.ArrowException):
        raise InputError(
            f"{name} is JSON, but not a whole answer of ERDDAP or of Open-Meteo for one place. "
            "Give the data as CSV."
        ) from None


def _erddap(name: str, table: dict[str, Any]) -> Table:
    columns = dict(
        zip(table["columnNames"], map(list, zip(*table["rows"], strict=True)), strict=True)
    )
    return from_columns(name, columns, units=[unit or "" for unit in table["columnUnits"]])


def _open_meteo(name: str, answer: dict[str, Any]) -> Table:
    rate = "hourly" if "hourly" in answer else "minutely_15"
    keys = ["latitude", "longitude", "utc_offset_seconds"]
    block = [",".join(keys), ",".join(str(answer[key]) for key in keys)]
    units = [answer[f"{rate}_units"][column] for column in answer[rate]]
    return from_columns(name, answer[rate], units=units, preamble=block)
