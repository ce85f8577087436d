"""Our own weather files: the eight variables as CSV or NetCDF, with their attributes as JSON.

In a CSV file the JSON is the first cell of a last column, so that any program reads the table.
"""

import json
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr

from ...errors import InputError
from ...table import Table
from ...variables import VARIABLES, Provenance
from ..names import Meaning
from .dialect import Dialect

FORMAT, VERSION = "dpwatch weather", 1
ABOUT = "about"  # the column, or the NetCDF attribute, that holds the JSON


def write(records: xr.Dataset, path: str | Path) -> None:
    """Write `records` as NetCDF if `path` ends in .nc, and otherwise as CSV."""
    about = json.dumps(
        {"format": FORMAT, "format_version": VERSION} | records.attrs, separators=(",", ":")
    )
    if Path(path).suffix.lower() == ".nc":
        stamped = records.copy()
        stamped.attrs = {"Conventions": "CF-1.11", ABOUT: about}
        encoding: dict[Any, Any] = {name: {"zlib": True} for name in stamped.data_vars}
        encoding["time"] = {"units": "milliseconds since 1970-01-01", "dtype": "int64"}
        stamped.to_netcdf(path, engine="netcdf4", encoding=encoding)
        return
    times = records["time"].values
    whole = (times.astype("datetime64[s]") == times).all()
    stamps = pa.array(times.astype("datetime64[s]" if whole else "datetime64[ms]")).cast(
        pa.string()
    )
    cells = [pc.binary_join_element_wise(pc.replace_substring(stamps, " ", "T"), "Z", "")]
    for name in VARIABLES:
        values = records[name].values if name in records else np.full(len(times), np.nan)
        cells.append(pa.array(values, from_pandas=True).cast(pa.string()).fill_null(""))
    lines = pc.binary_join_element_wise(*cells, "", ",")
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(["time", *VARIABLES, ABOUT]) + "\n")
        file.write(lines[0].as_py() + '"' + about.replace('"', '""') + '"\n')
        for start in range(1, len(lines), 100_000):
            file.write("\n".join(lines[start : start + 100_000].to_pylist()) + "\n")


def is_converted(path: str | Path) -> bool:
    """Whether `write` wrote the file at `path`."""
    with Path(path).open("rb") as file:
        return FORMAT.encode() in file.read(1 << 16)


def stored_attributes(name: str, text: str) -> dict[str, Any] | None:
    """The attributes in `text`, or None if it is not ours."""
    if not text.startswith(f'{{"format":"{FORMAT}"'):
        return None
    import pydantic

    class Removal(pydantic.BaseModel):
        count: int
        largest: float
        time: str

    class About(pydantic.BaseModel):
        format_version: Literal[1]
        formats: list[str] = []
        credits: list[str] = []
        notes: list[str] = []
        provenance: dict[str, Provenance] = {}
        columns: dict[str, str] = {}
        removed: dict[str, dict[str, Removal]] = {}
        station: str = ""
        latitude: float = 0
        longitude: float = 0
        anemometer_height: float = pydantic.Field(10, ge=1, le=1000)
        max_gap: float = pydantic.Field(6, gt=0)
        tide: bool = True

    try:
        return About.model_validate_json(text).model_dump(exclude_unset=True)
    except pydantic.ValidationError as error:
        if error.errors()[0]["loc"] == ("format_version",):
            raise InputError(f"{name} was written by a newer dpwatch. Upgrade dpwatch.") from None
        raise InputError(
            f"{name}: its '{ABOUT}' is damaged ({error.errors()[0]['msg']}). Convert it again."
        ) from None


def own_meaning(name: str, stored: dict[str, Any]) -> Meaning:
    kind = "tp" if name == "wave_period" else None
    level = stored.get("anemometer_height") if name == "wind_speed" else None
    return Meaning(name, kind=kind, level=level)


def dialect(table: Table) -> Dialect | None:
    if table.find(ABOUT) is None:
        return None
    found = (stored_attributes(table.name, text) for text in table.categories(ABOUT)[1])
    ours = list(filter(None, found))
    if not ours:
        return None
    stored = ours[0]
    if len(ours) > 1:
        raise InputError(
            f"{table.name} is several converted files in one. Name each of them instead."
        )
    columns = {name: table.find(name) for name in VARIABLES}
    meanings: dict[int, Meaning | None] = {
        table.names.index(label): own_meaning(name, stored)
        for name, label in columns.items()
        if label
    }
    return Dialect(FORMAT, meanings=meanings, standard=True, stored=stored)
