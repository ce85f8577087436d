"""One series out of a NetCDF variable: its flags, and one of its levels."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress

import numpy as np
import xarray as xr

from ...errors import InputError
from ...table import files
from ...table.cells import Mask
from ...variables import Floats
from ..options import Options
from ..source import BAD_FLAGS, BAD_WORDS, Raw, Source
from .netcdf_places import Variables

_VERTICAL = re.compile(r"(?i)dep(th|h)[a-z\d]*|height\d*|alt(itude)?|z|lev(el)?|bins?")
_FLAG_ENDINGS = ("_QC", "_qc", "_qc_agg", "_quality_control", "_flag")


def flagged(variables: Variables, label: Hashable, told: Sequence[str] = ()) -> Mask:
    """Which values of the variable `label` its quality flags condemn."""
    variable = variables[label]
    names = str(variable.attrs.get("ancillary_variables", "")).replace(",", " ").split()
    found = np.zeros(variable.shape, bool)
    for name in dict.fromkeys([*names, *(f"{label}{ending}" for ending in _FLAG_ENDINGS)]):
        flags = variables.get(name)
        if (
            flags is not None
            and flags.dtype.kind in "fiu"
            and set(flags.dims) <= set(variable.dims)
        ):
            bad = xr.Variable(flags.dims, np.isin(flags.values, _bad_codes(name, flags, told)))
            found |= bad.set_dims(dict(variable.sizes)).values
    return found


def _bad_codes(name: str, flags: xr.Variable, told: Sequence[str]) -> Sequence[int]:
    words = str(flags.attrs.get("flag_meanings", "")).lower().split()
    codes = [int(code) for code in re.findall(r"-?\d+", str(flags.attrs.get("flag_values", "")))]
    if "flag_masks" in flags.attrs or not (words or re.search("(?i)qc|flag|quality", name)):
        return ()
    if told:
        return [int(flag) for flag in told if str(flag).isdecimal()]
    if words and len(words) == len(codes):
        return [code for code, word in zip(codes, words, strict=True) if BAD_WORDS.search(word)]
    return BAD_FLAGS


def series(
    variables: Variables,
    label: Hashable,
    quantity: str,
    axis: Hashable,
    timed: Mask,
    options: Options,
    source: Source,
) -> Raw:
    """The values of `label` at the `timed` points of `axis`.

    Of several levels it takes a well-filled one nearest to the surface, or for wind to 10 m.
    """
    variable = variables[label]
    if axis not in variable.dims:
        return Raw(np.full(timed.sum(), float(variable.values.item())))
    for dim, size in variable.sizes.items():
        if size > 1 and dim not in (axis, "expver") and not _VERTICAL.fullmatch(str(dim)):
            raise InputError(
                f"{source.name}: {label!r} has {size} series along {dim!r}. Cut the file to one."
            )
    files.check_size(f"{source.name}, variable {label!r},", variable.nbytes)

    def by_level(array: np.ndarray) -> np.ndarray:
        levels = np.moveaxis(array, variable.dims.index(axis), -1).reshape(-1, len(timed))
        return levels if timed.all() else levels[:, timed]

    values, bad = by_level(variable.values), by_level(flagged(variables, label, options.bad_flags))
    heights = _heights(variables, variable, axis, len(values))
    wind = quantity.startswith("wind")
    wanted = (options.anemometer_height or 10) if wind else 0
    counts = np.count_nonzero(~np.isnan(values) & ~bad, axis=1)
    away = np.nan_to_num(np.abs(heights - wanted), nan=np.inf)
    best, *others = np.lexsort((away, counts < counts.max() / 2))
    chosen, condemned = values[best].astype(float), bad[best]
    if quantity.startswith("wave") or "expver" in variable.dims:
        for level in others:  # waves have no level, and ERA5's two versions follow each other
            empty = np.isnan(chosen)
            chosen[empty], condemned[empty] = values[level, empty], bad[level, empty]
    if values.dtype == np.float32:
        chosen = chosen.round(4)  # its 10.3 is 10.3000002, which no one measured
    height = float(heights[best])
    if quantity.startswith("current") and np.count_nonzero(counts) > 1 and np.isfinite(height):
        source.notes.append(f"{label!r} is read at a depth of {abs(height):g} m.")
    return Raw(chosen, condemned, round(height, 2) if wind and height > 0 else None)


def _heights(variables: Variables, variable: xr.Variable, axis: Hashable, count: int) -> Floats:
    """The height above the surface (m) of each of the `count` levels of `variable`, or NaN."""
    for key, sign in (("sensor_height", 1), ("height", 1), ("sensor_depth", -1)):
        with suppress(KeyError, ValueError):
            return np.full(count, sign * float(str(variable.attrs[key]).removesuffix("m")))
    attached = str(variable.attrs.get("coordinates", "")).split()
    for label, levels in variables.items():
        dims = set(levels.dims) - {axis}
        belongs = dims <= set(variable.dims) if dims else label in attached
        if belongs and _VERTICAL.fullmatch(str(label)) and levels.dtype.kind in "fiu":
            values = levels.values.astype(float)
            if axis in levels.dims:
                values = np.fmax.reduce(values, axis=levels.dims.index(axis))
            upward = str(
                levels.attrs.get("positive", "down" if "dep" in str(label).lower() else "up")
            )
            if values.size == count:
                return values.ravel() * (1 if upward.lower() == "up" else -1)
    return np.full(count, np.nan)
