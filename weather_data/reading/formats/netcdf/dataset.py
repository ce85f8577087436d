"""Open a CF NetCDF file, and find its provider, its weather variables and their times."""

import re
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ....clock import to_ticks
from ....errors import InputError
from ....table import files, plain
from ....table.times import parse_zone
from ....variables import VARIABLES, Mask, Ticks
from ...names import Meaning
from ...options import Options
from ...source import Field, Provider, Raw, Source
from .. import converted, copernicus
from ..cf import cf_meaning
from .places import Variables, one_place
from .series import flagged, series

MAGIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")

_ERA5 = "Contains modified Copernicus Climate Change Service information"
_SPECTRUM = re.compile(
    "(efth|d2fd|ef) .*|.* sea_surface_wave_(directional_)?variance_spectral_density"
)


@contextmanager
def opened(name: str, data: bytes, options: Options) -> Iterator[list[Source]]:
    """Give a source for each time axis that has weather. Its fields load while this is open."""
    import netCDF4

    try:
        # Opened from memory, a file that was cut short is an error. From disk it reads as zeros.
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
    provider = _provider(name, attrs, variables)
    meanings = _meanings(variables, options, provider.stored)
    _refuse_spectra(name, variables, meanings, options)
    labels, platform = list(map(str, variables)), str(attrs.get("platform_code", "")).strip()
    if parse_zone(options.time_zone or "") is UTC:
        options.applied.add("--time-zone")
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
        source = Source(name, provider, labels, station=platform or None)
        source.series_labels = [
            str(k) for k, v in variables.items() if axis in v.dims and k != clock
        ]
        if plain(clock) == plain(options.columns.get("time", "")):
            options.applied.add("--column time")
        here = one_place(source, variables, axis, own, options)
        source.ticks, timed = _ticks(name, here, clock)
        own |= {k: m for k, m in meanings.items() if m.quantity == "depth" and here[k].size == 1}
        for label, meaning in own.items():
            load = partial(series, here, label, meaning.quantity, axis, timed, options, source)
            source.fields.append(Field(str(label), meaning, cache(load)))
        source.fields += _site_depth(attrs, len(source.ticks))
        found.append(source)
    return found or [Source(name, provider, labels)]


def _meanings(
    variables: Variables, options: Options, stored: dict[str, Any] | None
) -> dict[Hashable, Meaning]:
    """What each variable of weather holds, by the options or else by its attributes."""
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


def _clocks(variables: Variables, told: str) -> list[str]:
    """The variables that count time, with the most likely one first."""
    counting = {str(k): v for k, v in variables.items() if " since " in str(v.attrs.get("units"))}

    def unfitness(name: str) -> tuple[bool, ...]:
        unlike = plain(name) != plain(told), name != "valid_time"
        return *unlike, "reference" in name, counting[name].ndim > 1

    return sorted((name for name in counting if counting[name].ndim), key=unfitness)


def _site_depth(attrs: dict[str, Any], count: int) -> list[Field]:
    """The water depth in the file's attributes, ranked below any variable of depth."""
    for key in ("bottom_depth", "water_depth", "sea_floor_depth_below_sea_surface"):
        with suppress(KeyError, ValueError):
            depths = np.full(count, float(str(attrs[key]).removesuffix("m")))
            return [Field(key, Meaning("depth", rank=1000, unit="m"), partial(Raw, depths))]
    return []


def _provider(name: str, attrs: dict[str, Any], variables: Variables) -> Provider:
    """Recognise the provider, and the credit that it asks for."""
    if stored := converted.stored_attributes(name, str(attrs.get(converted.ABOUT, ""))):
        return Provider(converted.FORMAT, standard=True, stored=stored)
    owner = str(attrs.get("institution", "")).strip()
    platform = " ".join(str(attrs.get(key)) for key in ("source", "platform", "platform_type"))
    buoy = "buoy" in platform.lower()
    # The Copernicus Marine toolbox writes no conventions, and is known by its axis of depths.
    from_toolbox = any("depth_level" in variable.dims for variable in variables.values())
    if from_toolbox or "Copernicus-InSituTAC" in str(attrs.get("Conventions")):
        credit = "; ".join(filter(None, [copernicus.CREDIT, owner]))
        return Provider(copernicus.FORMAT, [credit], standard=True, buoy=buoy)
    units = {str(variable.attrs.get("units")) for variable in variables.values()}
    if units & {"Degree true", "m s**-1"} and variables.keys() & {"swh", "mwd", "u10", "u100"}:
        return Provider("ERA5", [_ERA5], standard=True)
    credit = "; ".join(filter(None, [owner, str(attrs.get("license", "")).strip()[:200]]))
    return Provider("CF NetCDF", [credit] if credit else [], buoy=buoy)


def _refuse_spectra(
    name: str, variables: Variables, meanings: dict[Hashable, Meaning], options: Options
) -> None:
    """Refuse a file whose only waves are spectra, unless the user has left the waves out."""
    described = {k: f"{k} {v.attrs.get('standard_name')}" for k, v in variables.items()}
    spectra = [label for label, words in described.items() if _SPECTRUM.fullmatch(words)]
    axes = {dim for label in spectra for dim in variables[label].dims}
    heights = {label for label, meaning in meanings.items() if meaning.quantity == "wave_height"}
    if spectra and not heights - {*spectra, *axes} and options.columns.get("wave_height") != "":
        raise InputError(
            f"{name}: its waves are spectra ({spectra[0]!r}), which are not read. Give a file with "
            "Hs, Tp and the wave direction, or add --column wave_height= to read the rest."
        )


def _ticks(name: str, variables: Variables, clock: Hashable) -> tuple[Ticks, Mask]:
    """The ticks of the times that are known and not flagged, and a mask of those times."""
    variable = variables[clock]
    if variable.ndim != 1:
        raise InputError(f"{name}: its times have the axes {variable.dims}. Cut it to one series.")
    counts = variable.values
    timed = (np.abs(counts) < 1e19) & ~flagged(name, variables, clock, "time", Options(), True)
    units, calendar = variable.attrs["units"], str(variable.attrs.get("calendar", "standard"))
    counts = counts[timed].astype(np.result_type(counts.dtype, np.int64))
    coded = xr.Variable("time", counts, {"units": units, "calendar": calendar.lower()})
    try:
        times = xr.coders.CFDatetimeCoder().decode(coded).values
        times = times.astype("datetime64[ns]", casting="same_kind")
    except ValueError, OverflowError, TypeError:
        raise InputError(
            f"{name}: its times, in '{units}' on the {calendar} calendar, are not real dates."
        ) from None
    # Days and hours that are stored as floats just miss the second that they mean.
    step = "s" if re.match("(?i)d|h|min", units) else "500ms"
    return to_ticks(pd.DatetimeIndex(times).round(step)), timed
