"""Read one series out of a NetCDF variable: one of its levels, with its flags."""

import re
from collections.abc import Hashable
from contextlib import suppress
from numbers import Integral, Real

import numpy as np
import xarray as xr

from ....errors import InputError
from ....table import files
from ....variables import Floats, Mask
from ...cleaning import bad_flags
from ...options import Options
from ...source import Raw, Source
from .places import VERTICAL, Variables

_FLAG_ENDINGS = ("_QC", "_qc", "_qc_agg", "_quality_control", "_flag")


def flagged(
    file: str, variables: Variables, label: Hashable, quantity: str, options: Options, usual: bool
) -> Mask:
    """Find the values of `label` that are flagged bad. `usual` is as in `bad_flags`."""
    variable = variables[label]
    names = str(variable.attrs.get("ancillary_variables", "")).replace(",", " ").split()
    found = np.zeros(variable.shape, bool)
    for name in dict.fromkeys([*names, *(f"{label}{ending}" for ending in _FLAG_ENDINGS)]):
        flags = variables.get(name)
        if flags is None or flags.dtype.kind not in "fiu" or set(flags.dims) - set(variable.dims):
            continue
        words = str(flags.attrs.get("flag_meanings", "")).lower().split()
        if "flag_masks" in flags.attrs or not (words or re.search("(?i)qc|flag|quality", name)):
            continue
        codes = re.findall(r"-?\d+", str(flags.attrs.get("flag_values", "")))
        explained = dict(zip(codes, words, strict=True)) if len(codes) == len(words) else {}
        values = flags.set_dims(dict(variable.sizes)).values
        occurring = np.unique(values[~np.isnan(variable.values) & ~np.isnan(values)])
        meanings = {flag: explained.get(flag, flag) for flag in map("{:g}".format, occurring)}
        known = usual or bool(explained) or name.endswith("_qc_agg")
        bad = bad_flags(f"{file}, variable {name!r}", meanings, quantity, options, known)
        found |= np.isin(values, list(map(float, bad)))
    return found


def series(
    variables: Variables,
    label: Hashable,
    quantity: str,
    axis: Hashable,
    timed: Mask,
    options: Options,
    source: Source,
) -> Raw:
    """Read the values of the variable `label` at the `timed` points of the time `axis`.

    Of several levels, this takes a well-filled one nearest to the surface, or for wind to 10 m.
    """
    variable = variables[label]
    if axis not in variable.dims:
        return Raw(np.full(timed.sum(), float(variable.values.item())))
    for dim, size in variable.sizes.items():
        if size > 1 and dim not in (axis, "expver") and not VERTICAL.fullmatch(str(dim)):
            raise InputError(
                f"{source.name}: {label!r} has {size} series along {dim!r}. Cut the file to one."
            )
    files.check_size(f"{source.name}, variable {label!r},", variable.nbytes)

    def by_level(array: np.ndarray) -> np.ndarray:
        levels = np.moveaxis(array, variable.dims.index(axis), -1).reshape(-1, len(timed))
        return levels if timed.all() else levels[:, timed]

    values = by_level(variable.values)
    bad = by_level(
        flagged(source.name, variables, label, quantity, options, source.provider.standard)
    )
    heights = _heights(variables, variable, axis, len(values))
    wind = quantity.startswith("wind")
    wanted = (options.anemometer_height or 10) if wind else 0
    counts = np.count_nonzero(~np.isnan(values) & ~bad, axis=1)
    away = np.nan_to_num(np.abs(heights - wanted), nan=np.inf)
    best, *others = np.lexsort((away, counts < counts.max() / 2))
    chosen, condemned = values[best].astype(float), bad[best]
    if quantity.startswith("wave") or "expver" in variable.dims:
        # Waves are the same in whichever level they are stored, and ERA5 keeps its final and its
        # preliminary years in two levels. So the other levels may fill the gaps.
        for level in others:
            empty = np.isnan(chosen)
            chosen[empty], condemned[empty] = values[level, empty], bad[level, empty]
    if values.dtype == np.float32:
        chosen = chosen.round(4)  # in float32, a measured 10.3 is stored as 10.3000002
    height = float(heights[best])
    if quantity.startswith("current") and np.count_nonzero(counts) > 1 and np.isfinite(height):
        source.notes.append(f"{label!r} is read at a depth of {abs(height):g} m.")
    return Raw(
        chosen, condemned, round(height, 2) if wind and height > 0 else None, _valid(variable)
    )


def _valid(variable: xr.Variable) -> tuple[float, float]:
    """The range of valid values that the attributes of `variable` give, in its own unit."""
    attrs, packing = variable.attrs, variable.encoding
    ends = attrs.get(
        "valid_range", (attrs.get("valid_min", -np.inf), attrs.get("valid_max", np.inf))
    )
    if np.size(ends) != 2 or not all(isinstance(end, Real) for end in ends):
        return -np.inf, np.inf
    # CF gives the limits of packed values as packed whole numbers.
    scale, offset = packing.get("scale_factor", 1), packing.get("add_offset", 0)
    ends = [end * scale + offset if isinstance(end, Integral) else end for end in ends]
    return min(ends) - 1e-4, max(ends) + 1e-4  # the margin is for rounding


def _heights(variables: Variables, variable: xr.Variable, axis: Hashable, count: int) -> Floats:
    """The height above the surface (m) of each of the `count` levels of `variable`, or NaN."""
    for key, sign in (("sensor_height", 1), ("height", 1), ("sensor_depth", -1)):
        with suppress(KeyError, ValueError):
            return np.full(count, sign * float(str(variable.attrs[key]).removesuffix("m")))
    attached = str(variable.attrs.get("coordinates", "")).split()
    for label, levels in variables.items():
        dims = set(levels.dims) - {axis}
        belongs = dims <= set(variable.dims) if dims else label in attached
        if belongs and VERTICAL.fullmatch(str(label)) and levels.dtype.kind in "fiu":
            values = levels.values.astype(float)
            if axis in levels.dims:
                values = np.fmax.reduce(values, axis=levels.dims.index(axis))
            usual = "down" if "dep" in str(label).lower() else "up"
            upward = str(levels.attrs.get("positive", usual)).lower() == "up"
            if values.size == count:
                return values.ravel() * (1 if upward else -1)
    return np.full(count, np.nan)
