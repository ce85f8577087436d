"""Our own weather files: the eight variables as CSV or NetCDF, with their attributes as JSON.

In a CSV file the JSON is the first cell of a last column, so that any program reads the table.
"""

import json
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr

from ...errors import InputError
from ...table import Table, plain
from ...variables import VARIABLES, Provenance
from ..names import Meaning
from ..source import Dialect

FORMAT, VERSION = "dpwatch weather", 1
ABOUT = "about"  # the column, or the NetCDF attribute, that holds the JSON


def write(records: xr.Dataset, path: str | Path) -> None:
    """Write `records` to a file that `read` turns back into the same records.

    Args:
        records: Records as `read` returns them.
        path: The file to write. It is NetCDF if the name ends in .nc, and otherwise CSV.
    """
    about = json.dumps(
        {"format": FORMAT, "format_version": VERSION} | records.attrs, separators=(",", ":")
    )
    if Path(path).suffix.lower() == ".nc":
        Path(path).write_bytes(_netcdf(records, about))
        return
    times = records["time"].values
    whole = (times.astype("datetime64[s]") == times).all()
    table = pd.DataFrame({"time": np.datetime_as_string(times, "s" if whole else "ms", "UTC")})
    table = table.assign(
        **{name: records[name].values if name in records else "" for name in VARIABLES}
    )
    table[ABOUT] = pd.Series([about])
    table.to_csv(path, index=False, lineterminator="\n", compression=None)


def _netcdf(records: xr.Dataset, about: str) -> memoryview:
    """Build the file in memory, because netCDF4 cannot open every non-ASCII path on Windows."""
    import netCDF4

    stamped = records.assign_coords(time=records["time"].assign_attrs(standard_name="time"))
    stamped.attrs = {"Conventions": "CF-1.11", ABOUT: about}
    encoding: dict[Any, Any] = {name: {"zlib": True} for name in stamped.data_vars}
    encoding["time"] = {"units": "milliseconds since 1970-01-01", "dtype": "int64"}
    file = netCDF4.Dataset("weather", "w", memory=1)
    stamped.dump_to_store(xr.backends.NetCDF4DataStore(file), encoding=encoding)
    return file.close()


def is_converted(path: str | Path) -> bool:
    """Return whether the file at `path` was written by `write`."""
    with Path(path).open("rb") as file:
        return FORMAT.encode() in file.read(1 << 16)


def stored_attributes(name: str, text: str) -> dict[str, Any] | None:
    """Parse the attributes that `write` stored as `text`. Return None if the text is not ours."""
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
    """The meaning of the variable `name` in a converted file."""
    kind = "tp" if name == "wave_period" else None
    level = stored.get("anemometer_height") if name == "wind_speed" else None
    return Meaning(name, kind=kind, level=level)


def dialect(table: Table) -> Dialect | None:
    if table.find(ABOUT) is None:
        return None
    found = (stored_attributes(table.name, text) for text in table.categories(ABOUT)[1])
    if not (ours := list(filter(None, found))):
        return None
    if len(ours) > 1:
        raise InputError(f"{table.name} is several converted files in one. Name each of them.")
    meanings = {i: own_meaning(n, ours[0]) for n in VARIABLES for i in table.named(plain(n))}
    return Dialect(FORMAT, meanings=meanings, standard=True, stored=ours[0])
