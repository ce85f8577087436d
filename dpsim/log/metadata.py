"""The Zarr metadata of a log, as the zarr library writes it, and any weather records in it."""

import threading
import warnings
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
import zarr
from pydantic_core import to_jsonable_python
from zarr.abc.buffer import Buffer
from zarr.codecs import BloscCodec, Crc32cCodec

from weather_data import VARIABLES, InputError, Weather
from weather_data.variables import make_records

from . import documents, shards
from .header import arrays, attributes, root_attributes
from .layout import (
    HEADER,
    NO_TIME,
    SAMPLES,
    SUMMARIES,
    TIME,
    TIME_ATTRIBUTES,
    WEATHER,
    Level,
    blank,
)
from .source import GPS_DRIFT

_ARRAYS_KEPT = 1000  # A log has about 300.
_CHANGING_FILTERS = threading.Lock()  # The warning filters are shared by all threads.


def hierarchy(header: documents.Document, records: xr.Dataset | None) -> dict[str, bytes]:
    """Return every file of a log that has no samples yet, by its path in the log."""
    store: dict[str, Any] = {}
    root = zarr.create_group(store, attributes=root_attributes(header))
    ticks = header["settings"]["stop"] - header["settings"]["start"]
    for level in SUMMARIES:
        root.create_group(level.group)
    for level in (SAMPLES, *SUMMARIES):
        add = partial(_add_array, store, level, ticks)
        add(TIME, np.int64(NO_TIME), (), TIME_ATTRIBUTES)
        for name, channel in arrays(header).items():
            described = attributes(channel) | {"scale_factor": float(channel["resolution"])}
            if level is not SAMPLES or name != GPS_DRIFT:
                add(name, blank(channel, 1)[0], level.columns, described)
    if records is not None:
        _add_weather(root, records)
    # xarray warns if this is absent, and zarr if it is written.
    with _CHANGING_FILTERS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Consolidated metadata")
        zarr.consolidate_metadata(store)
    return {key: buffer.to_bytes() for key, buffer in store.items()}


def _add_array(
    store: dict[str, Any],
    level: Level,
    ticks: int,
    name: str,
    missing: np.integer[Any],
    columns: tuple[int, ...],
    described: dict[str, Any],
) -> None:
    metadata = _array_metadata(level, ticks, name, missing, columns, tuple(described.items()))
    store[f"{level.array(name)}/{HEADER}"] = metadata


# The logs of a fleet have mostly the same arrays, and zarr takes longer to describe them than the
# simulator does to fill two days of them.
@lru_cache(_ARRAYS_KEPT, typed=True)
def _array_metadata(
    level: Level,
    ticks: int,
    name: str,
    missing: np.integer[Any],
    columns: tuple[int, ...],
    described: tuple[tuple[str, Any], ...],
) -> Buffer:
    store: dict[str, Any] = {}
    zarr.create_array(
        store,
        shape=(-(-ticks // level.step), *columns),
        dtype=missing.dtype,
        chunks=(level.rows, *columns),
        shards=(level.rows * level.chunks, *columns),
        compressors=_codecs(name, missing.itemsize),
        fill_value=missing,
        dimension_names=[TIME, *["extreme"] * len(columns)],
        chunk_key_encoding={"name": "default", "separator": "."},
        attributes=dict(described) | {"_FillValue": int(missing)},
    )
    return store[HEADER]


def _codecs(name: str, itemsize: int) -> list[Any]:
    return [BloscCodec(typesize=itemsize, **shards.compression(name)), Crc32cCodec()]


def save_weather(folder: Path, records: xr.Dataset) -> None:
    """Store weather `records` in `folder` as a log does, for `load_weather`."""
    _add_weather(zarr.create_group(folder), records)


def _add_weather(root: zarr.Group, records: xr.Dataset) -> None:
    plain = to_jsonable_python(records.attrs, fallback=lambda value: np.asarray(value).tolist())
    group = root.create_group(WEATHER, attributes=plain)
    columns = {name: records[name].to_numpy() for name in VARIABLES if name in records}
    columns[TIME] = records[TIME].to_numpy().astype("datetime64[ms]").astype(np.int64)
    for name, values in columns.items():
        group.create_array(
            name,
            data=values,
            chunks=values.shape,
            compressors=_codecs(name, values.itemsize),
            fill_value=NO_TIME if name == TIME else np.nan,
            dimension_names=["record"],
            chunk_key_encoding={"name": "default", "separator": "."},
            attributes=TIME_ATTRIBUTES if name == TIME else {"units": VARIABLES[name].unit},
        )


def load_weather(log: Path, digest: str) -> Weather:
    """Read the weather that is stored in `log`, and check that it has the hash `digest`."""
    try:
        group = zarr.open_group(log / WEATHER, mode="r")
        columns = {name: np.asarray(array[:]) for name, array in group.arrays()}
        times = columns.pop(TIME).astype("datetime64[ms]")
        weather = Weather(make_records(times, columns, **group.attrs))
    except InputError, FileNotFoundError, ValueError, KeyError, TypeError:
        raise documents.damaged(log, WEATHER, "its records cannot be read") from None
    if weather.digest != digest:
        raise documents.damaged(log, WEATHER, "its records are not those that were simulated")
    return weather
