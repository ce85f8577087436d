"""`read`: any weather files in, one Dataset of records out."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from .. import files
from ..errors import InputError
from ..suspects import opposed_share, suspects
from ..table import plain
from ..variables import Floats, Ticks, is_direction, make_records, wrap
from . import formats, places
from .attributes import attributes
from .cleaning import remove
from .interpretation import Interpreter
from .merging import Part, common_height, in_order, merge
from .options import Options
from .source import Source

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_DECIMALS = 6  # so that the text of a value reads back as the same number
_MOSTLY = 0.7


def read(paths: Paths, **options: Any) -> xr.Dataset:
    """The records of one or more weather files, on `time` (UTC), in our units and conventions.

    The wind is as measured, and gaps are NaN. A variable without values is left out. Where files
    overlap, the first one named wins. `options` are the fields of `Options`. The attributes say
    where each variable came from, and what was removed or assumed.
    """
    chosen = Options(**options)
    names = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not names:
        raise InputError("No weather file is named.")
    parts: list[Part] = []
    for path in names:
        parts += _parts(Path(path), chosen, insist=len(names) == 1)
        files.check_count(str(path), sum(len(part.ticks) for part in parts))
    _check_columns(parts, chosen)

    notes: list[str] = []
    height = common_height(parts, notes)
    ticks, values = merge(parts, notes)
    _check_wave_directions(parts, ticks, values, notes)
    attrs = attributes(parts, notes)
    attrs["files"] = [Path(path).name for path in names]
    if height is not None:
        attrs["anemometer_height"] = float(height)
    if chosen.drop_suspect:
        for name, kinds in suspects(ticks, values).items():
            suspect = np.logical_or.reduce(list(kinds.values()))
            remove(
                values[name],
                suspect,
                ticks,
                attrs["removed"].setdefault(name, {}),
                "--drop-suspect",
            )
    for name in values:
        rounded = values[name].round(_DECIMALS, out=values[name])
        rounded += 0.0  # no minus zero
        values[name] = wrap(rounded) if is_direction(name) else rounded
    values = {name: column for name, column in values.items() if not np.isnan(column).all()}
    records = make_records((ticks * 500_000_000).view("datetime64[ns]"), values, **attrs)
    return with_site(records, chosen.depth, chosen.max_gap)


def with_site(records: xr.Dataset, depth: float | None, max_gap: float | None) -> xr.Dataset:
    """`records` with the water depth (m) and the longest bridged gap (h) that a user states."""
    if depth is None and max_gap is None:
        return records
    Options(depth=depth, max_gap=max_gap)  # checks them
    attrs = dict(records.attrs)
    if max_gap is not None:
        attrs["max_gap"] = float(max_gap)
    if depth is None:
        return records.assign_attrs(attrs)
    attrs["provenance"] = attrs.get("provenance", {}) | {"depth": "assumed"}
    attrs["columns"] = attrs.get("columns", {}) | {"depth": "--depth"}
    values = {str(name): records[name].values for name in records.data_vars}
    values["depth"] = np.full(records.sizes["time"], round(float(depth), _DECIMALS))
    return make_records(records["time"].values, values, **attrs)


def _parts(path: Path, options: Options, insist: bool) -> list[Part]:
    """The series in one file or archive that hold weather; at least one must."""
    parts, idle = [], []
    for name, data in files.contents(path):
        with formats.opened(name, data, options) as sources:
            for source in sources:
                if len(source.ticks) and (
                    found := Interpreter(source, options, insist).variables()
                ):
                    _check_position(source, options)
                    parts.append(in_order(source, found))
                    source.fields = []  # they hold on to the whole file
                else:
                    idle.append(source)
    if parts:
        return parts
    source = idle[0]
    if source.fields:
        empty = ", ".join(repr(field.label) for field in source.fields)
        raise InputError(f"{source.name} has no usable values in {empty}.")
    raise InputError(
        f"{source.name} holds no wind, waves or current. It has {_listed(source.labels)}. If one "
        "of these is weather, name it like --column wave_height=NAME."
    )


def _check_position(source: Source, options: Options) -> None:
    if source.position and options.position:
        away = float(places.distance(*source.position, options.position))
        if away > places.NEARBY and not any("km from" in note for note in source.notes):
            at = places.in_words(source.position)
            source.notes.append(f"The records are from {at}, {away:.0f} km from --position.")


def _listed(labels: list[str]) -> str:
    named = [repr(label[:50]) for label in dict.fromkeys(labels) if label]
    return ", ".join(named[:40]) + (", ..." if len(named) > 40 else "")


def _check_columns(parts: list[Part], options: Options) -> None:
    labels = [label for part in parts for label in part.source.labels]
    for quantity, column in options.columns.items():
        if column and plain(column) not in map(plain, labels):
            raise InputError(
                f"{parts[0].source.name}: --column {quantity}: no column is named {column!r}. "
                f"There are {_listed(labels)}."
            )


def _check_wave_directions(
    parts: list[Part], ticks: Ticks, values: dict[str, Floats], notes: list[str]
) -> None:
    """Waves run with a strong wind, so if they never do, one direction has the other convention."""
    unknown = np.broadcast_to(np.nan, ticks.shape)
    wind = values.get("wind_speed", unknown), values.get("wind_direction", unknown)
    for part in parts:
        waves, name = part.variables.get("wave_direction"), part.source.name
        if waves is None or part.source.stored is not None:
            continue
        share = opposed_share(part.ticks, waves.values, ticks, *wind)
        if share is not None and share >= _MOSTLY:
            fault = f"the waves run against {share:.0%} of the strong winds"
        elif waves.convention == "unknown" and (share is None or share > 1 - _MOSTLY):
            fault = "nothing in the file shows the waves' convention"
        else:
            continue
        if waves.convention != "stated":
            raise InputError(
                f"{name}: {fault}, so their direction may be the one they are going to. Add "
                "--convention wave_direction=to if so, or wave_direction=from if not."
            )
        notes.append(f"In {Path(name).name} {fault}; check --convention.")
