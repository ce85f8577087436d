"""Cut a NetCDF file's variables down to one station or grid point."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from ....errors import InputError
from ....table import files, plain
from ... import places
from ...names import Meaning
from ...options import Options
from ...source import Source

Variables = dict[Hashable, xr.Variable]

VERTICAL = re.compile(r"(?i)dep(th|h)\w*|height\d*|alt(itude)?|z|lev(el)?|bins?")
_STATION = re.compile(r"(?i)(station|platform|buoy|site)_?(id|name|code)?")


def one_place(
    source: Source,
    variables: Variables,
    axis: Hashable,
    meanings: Mapping[Hashable, Meaning],
    options: Options,
) -> Variables:
    """Return `variables` at the chosen place, and enter it in `source`. `axis` is that of time."""
    north, east = (_coordinate(variables, *names) for names in (("lat", "north"), ("lon", "east")))
    selection: dict[Hashable, Any] = {}
    if (names := _station_names(variables, options)) is not None:
        selection = _station(source, variables, names, axis, options)
    spread = {d for label in meanings for d, size in variables[label].sizes.items() if size > 1}
    for variable in variables.values():  # a ragged array names its axis of stations indirectly
        spread.add(variable.attrs.get("instance_dimension"))
        if "sample_dimension" in variable.attrs and variable.size > 1:
            spread.add(variable.dims[0])
    spread = {dim for dim in spread if not VERTICAL.fullmatch(str(dim))}
    if north is None or east is None:
        return _selected(variables, selection, axis)

    dims = [d for d in dict.fromkeys((*north.dims, *east.dims)) if d in spread - {axis, *selection}]
    if dims:
        sizes = {dim: (dict(north.sizes) | dict(east.sizes))[dim] for dim in dims}
        files.check_count(source.name, int(np.prod(list(sizes.values()))))
        latitudes, longitudes = (_on_grid(coordinate, sizes) for coordinate in (north, east))
        # Over land there is wind but there are no waves, so the waves tell which points are sea.
        probe = min(meanings, key=lambda label: meanings[label].quantity != "wave_height")

        def point(index: int) -> dict[Hashable, Any]:
            indices = np.unravel_index(index, list(sizes.values()))
            return selection | dict(zip(dims, indices, strict=True))

        def has_values(index: int) -> bool:
            series = variables[probe].isel(point(index), missing_dims="ignore")
            return not np.isnan(series.values).all()

        index, note = places.choose_point(source.name, latitudes, longitudes, options, has_values)
        source.notes.append(note)
        selection = point(index)
    at = [c.isel(selection, missing_dims="ignore").values.ravel() for c in (north, east)]
    if all(np.isfinite(values).any() for values in at):
        source.position = (float(np.nanmedian(at[0])), float(np.nanmedian(at[1])))
    return _selected(variables, selection, axis)


def _coordinate(variables: Variables, short: str, towards: str) -> xr.Variable | None:
    """Find the true latitudes or longitudes, and not those of a rotated grid."""
    for label, variable in variables.items():
        named = re.fullmatch(f"(?i){short}(g?itude)?", str(label))
        in_degrees = re.fullmatch(f"degrees?_{towards}", str(variable.attrs.get("units")))
        standard = str(variable.attrs.get("standard_name", short))
        if (named or in_degrees) and standard.startswith(short) and variable.dtype.kind in "fiu":
            return variable
    return None


def _on_grid(coordinate: xr.Variable, sizes: dict[Hashable, int]) -> np.ndarray:
    """The value of `coordinate` at each point of the grid, as a flat array."""
    first = {dim: 0 for dim in coordinate.dims if dim not in sizes}
    return coordinate.isel(first).set_dims(sizes).transpose(*sizes).values.astype(float).ravel()


def _station_names(variables: Variables, options: Options) -> xr.Variable | None:
    """Find the variable that names the stations, if there is one."""
    told = plain(options.columns.get("station", ""))

    def fitness(label: Hashable) -> tuple[bool, ...]:
        variable = variables[label]
        return (
            bool(told) and plain(str(label)) == told,
            variable.attrs.get("cf_role") == "timeseries_id",
            bool(_STATION.fullmatch(str(label))) and variable.ndim <= 1,
        )

    best = max(variables, key=fitness)
    if fitness(best)[0]:
        options.applied.add("--column station")
    return variables[best] if any(fitness(best)) else None


def _station(
    source: Source, variables: Variables, names: xr.Variable, axis: Hashable, options: Options
) -> dict[Hashable, Any]:
    """Select the chosen station: by its index, or by its rows if all share the time `axis`."""
    if names.ndim > 1:
        raise InputError(f"{source.name}: its station names have the axes {names.dims}.")
    distinct, codes = np.unique(names.values.ravel(), return_inverse=True)
    texts = [
        (files.text_of(t) if isinstance(t, bytes) else str(t)).strip() for t in distinct.tolist()
    ]
    index = places.choose_station(source.name, texts, options)
    if index is None:
        return {}
    source.station = texts[index]
    if not names.ndim:
        return {}
    rows = np.flatnonzero(codes == index)
    return {axis: rows} if names.dims == (axis,) else {names.dims[0]: rows[0]}


def _selected(variables: Variables, selection: dict[Hashable, Any], axis: Hashable) -> Variables:
    """Apply `selection`, also to CF's ragged arrays, which keep all stations on one axis."""
    for variable in variables.values():
        if variable.attrs.get("sample_dimension") == axis and variable.dims[0] in selection:
            stops = np.r_[0, np.cumsum(variable.values)].astype(int)
            station = selection[variable.dims[0]]
            selection = selection | {axis: slice(stops[station], stops[station + 1])}
        elif (dim := variable.attrs.get("instance_dimension")) in selection:
            selection = selection | {axis: np.flatnonzero(variable.values == selection[dim])}
    return {label: v.isel(selection, missing_dims="ignore") for label, v in variables.items()}
