"""CF NetCDF: Copernicus Marine in-situ files, ERA5, and other series, stations and grids."""

import re
import warnings
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr

from .. import files
from ..clock import SECOND
from ..errors import InputError
from ..names import Meaning
from ..options import Options
from ..source import BAD_FLAGS, BAD_WORDS, Field, Raw, Source
from ..table import plain
from ..table.times import YEARS
from ..variables import VARIABLES, Floats, Ticks
from . import converted
from .cf import cf_meaning
from .netcdf_places import Variables, one_place

MAGIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")

_VERTICAL = re.compile(r"(?i)dep(th|h)\w*|height\d*|alt(itude)?|z|lev(el)?|bins?")
_ERA5 = "Contains modified Copernicus Climate Change Service information"
_COPERNICUS = "E.U. Copernicus Marine Service Information"


def sources(name: str, data: bytes, options: Options) -> list[Source]:
    """One source for each time axis in the file that carries weather."""
    import netCDF4

    try:
        # From memory, a file that was cut short is an error; from disk it would read as zeros.
        with netCDF4.Dataset("weather", memory=data) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", xr.SerializationWarning)
            variables, attrs = xr.backends.NetCDF4DataStore(file).load()
            variables, _, _ = xr.conventions.decode_cf_variables(
                variables, attrs, decode_times=False, decode_timedelta=False, decode_coords=False
            )
            return _sources(name, dict(variables), dict(attrs), options)
    except (OSError, RuntimeError, IndexError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name} is damaged or cut short ({cause}). Get the file again.") from None


def _sources(
    name: str, variables: Variables, attrs: dict[str, Any], options: Options
) -> list[Source]:
    stored = converted.stored_attributes(name, str(attrs.get(converted.ABOUT, "")))
    meanings = _meanings(variables, options, stored)
    kind, credits = _origin(attrs, variables)
    labels = [str(label) for label in variables]
    clocks = [label for label, v in variables.items() if " since " in str(v.attrs.get("units", ""))]
    told = plain(options.columns.get("time", ""))
    clocks.sort(
        key=lambda c: (
            plain(str(c)) != told,
            c != "valid_time",
            "reference" in str(c),
            variables[c].ndim != 1,
        )
    )
    clocks = [clock for clock in clocks if variables[clock].ndim]
    if meanings and not clocks:
        raise InputError(f"{name} has no time axis with units like 'hours since 1970-01-01'.")

    found = []
    for clock in clocks:
        axis = variables[clock].dims[-1]
        own = {label: m for label, m in meanings.items() if axis in variables[label].dims}
        if not own:
            continue
        meanings = {label: m for label, m in meanings.items() if label not in own}
        files.check_count(name, variables[clock].shape[-1])
        source = Source(name, kind, np.empty(0, np.int64), [], labels, credits, stored=stored)
        source.standard = stored is not None or kind != "CF NetCDF"
        source.station = str(attrs.get("platform_code", "")).strip() or None
        here = one_place(source, variables, axis, own, options)
        source.ticks, timed = _ticks(name, here, clock)
        for label, meaning in (
            own | {k: m for k, m in meanings.items() if _is_sounding(here[k], m)}
        ).items():
            raw = _raw(source, here, label, meaning, axis, timed, options)
            source.fields.append(Field(str(label), meaning, lambda raw=raw: raw))  # type: ignore[misc]
        if depth := _site_depth(attrs):
            sounding = Raw(np.full(len(source.ticks), depth))
            source.fields.append(
                Field("bottom_depth", Meaning("depth", 99, unit="m"), lambda raw=sounding: raw)
            )  # type: ignore[misc]
        found.append(source)
    return found or [Source(name, kind, np.empty(0, np.int64), [], labels)]


def _meanings(
    variables: Variables, options: Options, stored: dict[str, Any] | None
) -> dict[Hashable, Meaning]:
    told = {plain(label): quantity for quantity, label in options.columns.items() if label}
    present = {told[plain(str(label))] for label in variables if plain(str(label)) in told}
    meanings = {}
    for label, variable in variables.items():
        quantity = told.get(plain(str(label)))
        if variable.dtype.kind not in "fiu" or quantity in ("time", "station"):
            continue
        meaning = cf_meaning(str(label), variable.attrs, quantity)
        if stored and label in VARIABLES and not quantity:
            meaning = converted.own_meaning(str(label), stored)
        if meaning and (
            quantity or not ("flag_values" in variable.attrs or meaning.quantity in present)
        ):
            meanings[label] = meaning
    return meanings


def _is_sounding(variable: xr.Variable, meaning: Meaning) -> bool:
    return meaning.quantity == "depth" and variable.size == 1


def _site_depth(attrs: dict[str, Any]) -> float | None:
    for key in ("bottom_depth", "water_depth", "sea_floor_depth_below_sea_surface"):
        with suppress(KeyError, ValueError):
            return float(str(attrs[key]).removesuffix("m"))
    return None


def _origin(attrs: dict[str, Any], variables: Variables) -> tuple[str, list[str]]:
    """The name of the format, and the credit that the data asks for."""
    text = " ".join(str(value) for value in attrs.values())
    owner = str(attrs.get("institution", "")).strip()
    if "Copernicus-InSituTAC" in text:
        return "Copernicus Marine in-situ", [f"{_COPERNICUS}; {owner}" if owner else _COPERNICUS]
    ecmwf = any(
        "Degree true" in str(v.attrs.get("units")) or "**" in str(v.attrs.get("units"))
        for v in variables.values()
    )
    if ecmwf and {"swh", "mwd", "u10", "u100", "si10"} & set(variables):
        return "ERA5", [_ERA5]
    credit = "; ".join(filter(None, [owner, str(attrs.get("license", "")).strip()[:200]]))
    return "CF NetCDF", [credit] if credit else []


def _ticks(name: str, variables: Variables, clock: Hashable) -> tuple[Ticks, np.ndarray]:
    """The times that are known and not flagged, and which those are."""
    variable = variables[clock]
    counts = variable.to_numpy()
    unit, calendar = variable.attrs["units"], str(variable.attrs.get("calendar", "standard"))
    if counts.ndim != 1:
        raise InputError(f"{name}: its times have the axes {variable.dims}. Cut it to one series.")
    timed = np.abs(counts) < 1e19
    timed &= ~_flagged(variables, clock, ()).to_numpy()
    try:
        # Two decoded times fix the scale; decoding each of many floats would take far longer.
        first = int(counts[timed][0]) if timed.any() else 0
        span = 1 if re.match("(?i)d|h|min|s", unit) else 10**9
        pair = xr.Variable(
            "time", [first, first + span], {"units": unit, "calendar": calendar.lower()}
        )
        times = xr.coders.CFDatetimeCoder(time_unit="ns").decode(pair).to_numpy()
        origin, after = (
            times.astype("datetime64[ns]", casting="same_kind").astype(np.int64).tolist()
        )
    except (ValueError, OverflowError, TypeError):
        raise InputError(
            f"{name}: times in '{unit}' on the {calendar} calendar are no real dates."
        ) from None
    seconds = origin / 1e9 + (
        counts[timed].astype(np.result_type(counts.dtype, np.int64)) - first
    ) * ((after - origin) / 1e9 / span)
    if not (np.abs(seconds / 3.156e7 + 1970 - np.mean(YEARS)) < np.ptp(YEARS) / 2).all():
        raise InputError(f"{name}: its times are not all from {YEARS[0]} to {YEARS[1]}.")
    # Days and hours as floats miss the second they mean.
    step = SECOND if after - origin > 10**9 and span == 1 else 1
    return np.rint(seconds * SECOND / step).astype(np.int64) * step, timed


def _flagged(variables: Variables, label: Hashable, told: Any) -> xr.Variable:
    """Which values of the variable `label` its quality flags condemn."""
    variable = variables[label]
    names = str(variable.attrs.get("ancillary_variables", "")).replace(",", " ").split()
    names += [
        f"{label}{ending}" for ending in ("_QC", "_qc", "_qc_agg", "_quality_control", "_flag")
    ]
    flagged = np.zeros(variable.shape, bool)
    for name in dict.fromkeys(names):
        flags = variables.get(name)
        if (
            flags is None
            or flags.dtype.kind not in "fiu"
            or not set(flags.dims) <= set(variable.dims)
        ):
            continue
        words = str(flags.attrs.get("flag_meanings", "")).lower().split()
        codes = np.ravel(flags.attrs.get("flag_values", []))
        if codes.dtype.kind == "U":
            codes = np.array(re.findall(r"-?\d+", " ".join(codes)), int)
        if told:
            bad = [int(flag) for flag in told if str(flag).isdigit()]
        elif words and len(words) == len(codes):
            bad = [code for code, word in zip(codes, words, strict=True) if BAD_WORDS.search(word)]
        elif re.search("(?i)qc|flag|quality", name) and "flag_masks" not in flags.attrs:
            bad = list(BAD_FLAGS)
        else:
            continue
        marks = xr.Variable(flags.dims, np.isin(flags.to_numpy(), bad))
        flagged |= marks.set_dims(dict(variable.sizes)).transpose(*variable.dims).to_numpy()
    return xr.Variable(variable.dims, flagged)


def _raw(
    source: Source,
    variables: Variables,
    label: Hashable,
    meaning: Meaning,
    axis: Hashable,
    timed: np.ndarray,
    options: Options,
) -> Raw:
    """The series of one variable; of several levels, the one nearest the surface or to 10 m."""
    variable = variables[label]
    if axis not in variable.dims:
        return Raw(np.full(timed.sum(), float(variable.to_numpy().item())))
    others = [dim for dim in variable.dims if dim != axis]
    for dim in others:
        if variable.sizes[dim] > 1 and dim != "expver" and not _VERTICAL.fullmatch(str(dim)):
            raise InputError(
                f"{source.name}: {label!r} has {variable.sizes[dim]} series along {dim!r}. Cut the "
                "file to one of them."
            )
    if variable.size * 8 > files.MAX_BYTES:
        raise InputError(
            f"{source.name}: {label!r} alone is over 1 GB unpacked, which is the limit."
        )

    def by_level(array: xr.Variable) -> np.ndarray:
        return np.moveaxis(array.to_numpy(), array.dims.index(axis), 0).reshape(len(timed), -1)[
            timed
        ]

    values = by_level(variable)
    # A float32 of 10.3 is 10.3000002, which no one measured.
    values = values.astype(float).round(4) if values.dtype == np.float32 else values.astype(float)
    flagged = by_level(_flagged(variables, label, options.bad_flags))
    heights = _heights(variables, variable, axis, values.shape[1])
    wind = meaning.quantity.startswith("wind")
    wanted = (options.anemometer_height or 10) if wind else 0
    counts = (~np.isnan(values) & ~flagged).sum(axis=0)
    order = np.lexsort(
        (np.nan_to_num(np.abs(heights - wanted), nan=1e9), counts < counts.max() / 2)
    )
    series, bad = values[:, order[0]].copy(), flagged[:, order[0]].copy()
    if meaning.quantity.startswith("wave") or "expver" in others:
        for level in order[1:]:  # waves have no level, and ERA5's two versions follow each other
            empty = np.isnan(series)
            series[empty], bad[empty] = values[empty, level], flagged[empty, level]
    height = float(heights[order[0]])
    if (
        meaning.quantity.startswith("current")
        and np.count_nonzero(counts) > 1
        and np.isfinite(height)
    ):
        source.notes.append(f"{label!r} is read at a depth of {abs(height):g} m.")
    return Raw(series, bad, round(height, 2) if wind and height > 0 else None)


def _heights(variables: Variables, variable: xr.Variable, axis: Hashable, count: int) -> Floats:
    """The height above the surface (m) of each of the `count` levels of `variable`, or NaN."""
    for key, sign in (("sensor_height", 1), ("height", 1), ("sensor_depth", -1)):
        with suppress(KeyError, ValueError):
            return np.full(count, sign * float(str(variable.attrs[key]).removesuffix("m")))
    attached = str(variable.attrs.get("coordinates", "")).split()
    for label, levels in variables.items():
        dims = set(levels.dims) - {axis}
        vertical = _VERTICAL.fullmatch(str(label)) and not str(label).upper().endswith("QC")
        if vertical and (dims <= set(variable.dims) if dims else label in attached):
            values = levels.to_numpy().astype(float)
            if axis in levels.dims:
                values = np.fmax.reduce(values, axis=levels.dims.index(axis))
            down = str(
                levels.attrs.get("positive", "down" if "dep" in str(label).lower() else "up")
            )
            if values.size == count:
                return values.ravel() * (-1 if down.lower() == "down" else 1)
    return np.full(count, np.nan)
