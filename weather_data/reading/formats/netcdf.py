"""CF NetCDF: Copernicus Marine in-situ files, ERA5, and other series, stations and grids."""

import re
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import numpy as np
import xarray as xr

from ...clock import SECOND
from ...errors import InputError
from ...table import files, plain
from ...table.cells import Mask
from ...table.times import YEARS
from ...variables import VARIABLES, Ticks
from ..names import Meaning
from ..options import Options
from ..source import Field, Raw, Source
from . import converted
from .cf import cf_meaning
from .netcdf_places import Variables, one_place
from .netcdf_series import flagged, series

MAGIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")

_ERA5 = "Contains modified Copernicus Climate Change Service information"
_COPERNICUS = "E.U. Copernicus Marine Service Information"
_YEAR = 365.25 * 86_400  # s


@contextmanager
def opened(name: str, data: bytes, options: Options) -> Iterator[list[Source]]:
    """One source for each time axis that carries weather. Their fields load while this is open."""
    import netCDF4

    try:
        # From memory, a file that was cut short is an error; from disk it would read as zeros.
        with netCDF4.Dataset("weather", memory=data) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", xr.SerializationWarning)
            raw, attrs = xr.backends.NetCDF4DataStore(file).load()
            variables, _, _ = xr.conventions.decode_cf_variables(
                raw, attrs, decode_times=False, decode_timedelta=False, decode_coords=False
            )
            yield _sources(name, dict(variables), dict(attrs), options)
    except InputError:
        raise
    except (OSError, RuntimeError, LookupError, AttributeError, TypeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{name} cannot be read as CF NetCDF ({cause}). If it is damaged or cut short, get it "
            "again."
        ) from error


def _sources(
    name: str, variables: Variables, attrs: dict[str, Any], options: Options
) -> list[Source]:
    stored = converted.stored_attributes(name, str(attrs.get(converted.ABOUT, "")))
    meanings = _meanings(variables, options, stored)
    kind, credits = _origin(attrs, variables)

    def empty_source() -> Source:
        source = Source(name, kind, np.empty(0, np.int64), [], list(map(str, variables)), credits)
        source.stored, source.standard = stored, stored is not None or kind != "CF NetCDF"
        source.station = str(attrs.get("platform_code", "")).strip() or None
        return source

    clocks = _clocks(variables, options.columns.get("time", ""))
    if meanings and not clocks:
        raise InputError(f"{name} has no time axis with units like 'hours since 1970-01-01'.")
    found = []
    for clock in clocks:
        axis = variables[clock].dims[-1]
        own = {label: m for label, m in meanings.items() if axis in variables[label].dims}
        if not own or not variables[clock].size:
            continue
        meanings = {label: m for label, m in meanings.items() if label not in own}
        files.check_count(name, variables[clock].shape[-1])
        source = empty_source()
        here = one_place(source, variables, axis, own, options)
        source.ticks, timed = _ticks(name, here, clock)
        own |= {k: m for k, m in meanings.items() if m.quantity == "depth" and here[k].size == 1}
        for label, meaning in own.items():
            load = partial(series, here, label, meaning.quantity, axis, timed, options, source)
            source.fields.append(Field(str(label), meaning, cache(load)))
        source.fields += _site_depth(attrs, len(source.ticks))
        found.append(source)
    return found or [empty_source()]


def _meanings(
    variables: Variables, options: Options, stored: dict[str, Any] | None
) -> dict[Hashable, Meaning]:
    quantities = {plain(label): quantity for quantity, label in options.columns.items() if label}
    told = {label: quantities.get(plain(str(label))) for label in variables}
    meanings = {}
    for label, variable in variables.items():
        if variable.dtype.kind not in "fiu" or told[label] in ("time", "station"):
            continue
        meaning = cf_meaning(str(label), variable.attrs, told[label])
        if stored and label in VARIABLES and not told[label]:
            meaning = converted.own_meaning(str(label), stored)
        if meaning and (told[label] or meaning.quantity not in told.values()):
            meanings[label] = meaning
    return meanings


def _clocks(variables: Variables, told: str) -> list[Hashable]:
    """The variables that count time, the likeliest first."""

    def unlikeliness(label: Hashable) -> tuple[bool, ...]:
        name = str(label)
        return (
            plain(name) != plain(told),
            name != "valid_time",
            "reference" in name,
            variables[label].ndim > 1,
        )

    counting = [
        k for k, v in variables.items() if v.ndim and " since " in str(v.attrs.get("units"))
    ]
    return sorted(counting, key=unlikeliness)


def _site_depth(attrs: dict[str, Any], count: int) -> list[Field]:
    """The depth that the file's attributes give, as a last resort."""
    for key in ("bottom_depth", "water_depth", "sea_floor_depth_below_sea_surface"):
        with suppress(KeyError, ValueError):
            depths = np.full(count, float(str(attrs[key]).removesuffix("m")))
            return [Field(key, Meaning("depth", rank=1000, unit="m"), partial(Raw, depths))]
    return []


def _origin(attrs: dict[str, Any], variables: Variables) -> tuple[str, list[str]]:
    """The name of the format, and the credit that the data asks for."""
    owner = str(attrs.get("institution", "")).strip()
    if "Copernicus-InSituTAC" in str(attrs.get("Conventions")):
        return "Copernicus Marine in-situ", [f"{_COPERNICUS}; {owner}" if owner else _COPERNICUS]
    units = {str(variable.attrs.get("units")) for variable in variables.values()}
    if units & {"Degree true", "m s**-1"} and variables.keys() & {"swh", "mwd", "u10", "u100"}:
        return "ERA5", [_ERA5]
    credit = "; ".join(filter(None, [owner, str(attrs.get("license", "")).strip()[:200]]))
    return "CF NetCDF", [credit] if credit else []


def _ticks(name: str, variables: Variables, clock: Hashable) -> tuple[Ticks, Mask]:
    """The times that are known and not flagged, and which those are."""
    variable = variables[clock]
    if variable.ndim != 1:
        raise InputError(f"{name}: its times have the axes {variable.dims}. Cut it to one series.")
    counts = variable.values
    timed = (np.abs(counts) < 1e19) & ~flagged(variables, clock)
    counts = counts[timed].astype(np.result_type(counts.dtype, np.int64))
    attrs = {
        "units": variable.attrs["units"],
        "calendar": str(variable.attrs.get("calendar", "standard")).lower(),
    }

    # Two decoded times fix the scale; decoding each of many floats would take far longer.
    coarse = bool(re.match("(?i)d|h|min", attrs["units"]))
    first, step = int(counts[0]) if len(counts) else 0, 1 if coarse else 1000
    try:
        pair = xr.coders.CFDatetimeCoder().decode(xr.Variable("time", [first, first + step], attrs))
        origin, after = pair.values.astype("datetime64[ns]", casting="same_kind").astype(np.int64)
    except (ValueError, OverflowError, TypeError):
        raise InputError(
            f"{name}: times in '{attrs['units']}' on the {attrs['calendar']} calendar are no "
            "real dates."
        ) from None
    seconds = origin / 1e9 + (counts - first) * ((after - origin) / 1e9 / step)
    years = 1970 + seconds / _YEAR
    if not ((years >= YEARS[0]) & (years <= YEARS[1])).all():
        raise InputError(f"{name}: its times are not all from {YEARS[0]} to {YEARS[1]}.")
    # Days and hours as floats just miss the second they mean.
    return np.rint(np.rint(seconds) * SECOND if coarse else seconds * SECOND).astype(
        np.int64
    ), timed
