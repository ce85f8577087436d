"""The Zarr metadata of a log, as the zarr library writes it, and any weather records in it."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
import zarr
from pydantic_core import to_jsonable_python
from zarr.codecs import BloscCodec, Crc32cCodec

from weather_data import VARIABLES, InputError, Weather
from weather_data.variables import make_records

from . import documents, shards
from .header import arrays, attributes, root_attributes
from .layout import NO_TIME, SAMPLES, SUMMARIES, TIME, TIME_ATTRIBUTES, WEATHER, Level, blank
from .source import GPS_DRIFT


def hierarchy(header: documents.Document, records: xr.Dataset | None) -> dict[str, bytes]:
    """Return every file of a log that has no samples yet, by its path in the log."""
    store: dict[str, Any] = {}
    root = zarr.create_group(store, attributes=root_attributes(header))
    ticks = header["settings"]["stop"] - header["settings"]["start"]
    for level in (SAMPLES, *SUMMARIES):
        _add_array(root, level, TIME, ticks, np.int64(NO_TIME), (), TIME_ATTRIBUTES)
        for name, channel in arrays(header).items():
            described = attributes(channel) | {"scale_factor": float(channel["resolution"])}
            if level is not SAMPLES or name != GPS_DRIFT:
                _add_array(root, level, name, ticks, blank(channel, 1)[0], level.columns, described)
    if records is not None:
        _add_weather(root, records)
    with warnings.catch_warnings():  # xarray warns if it is absent, and zarr if it is written
        warnings.filterwarnings("ignore", "Consolidated metadata")
        zarr.consolidate_metadata(store)
    return {key: buffer.to_bytes() for key, buffer in store.items()}


def _add_array(
    root: zarr.Group,
    level: Level,
    name: str,
    ticks: int,
    missing: np.integer[Any],
    columns: tuple[int, ...],
    described: dict[str, Any],
) -> None:
    root.create_array(
        level.array(name),
        shape=(-(-ticks // level.step), *columns),
        dtype=missing.dtype,
        chunks=(level.rows, *columns),
        shards=(level.rows * level.chunks, *columns),
        compressors=_codecs(name, missing.itemsize),
        fill_value=missing,
        dimension_names=[TIME, *["extreme"] * len(columns)],
        chunk_key_encoding={"name": "default", "separator": "."},
        attributes=described | {"_FillValue": int(missing)},
    )


def _codecs(name: str, itemsize: int) -> list[Any]:
    return [BloscCodec(typesize=itemsize, **shards.compression(name)), Crc32cCodec()]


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
