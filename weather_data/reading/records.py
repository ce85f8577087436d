"""`read`: any weather files in, one Dataset of records out."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ..angles import bearing
from ..errors import InputError
from ..table import files, plain
from ..variables import is_direction, make_records
from . import formats, places
from .attributes import attributes
from .cleaning import remove
from .interpretation import Interpreter
from .merging import Part, common_height, in_order, merge
from .names import OTHER, meaning_of, words_of
from .options import Options
from .plausibility import judge
from .source import Source
from .suspects import DROPOUTS, erase_sensor, suspects

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_DECIMALS = 6  # so that the text of a value reads back as the same number
# Parts of a name that is not understood, which suggest a variable that would else be estimated.
_AKIN = {
    "wave_period": r"period|\bper$|freq|^(t|t1 3|ts|fp)\b",
    "wave_direction": r"dir(ection)?\b|heading|bearing",
    "current_speed": r"\bcur|stream",
}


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
        try:
            parts += _parts(Path(path), chosen, insist=len(names) == 1)
        except MemoryError:
            raise InputError(
                f"{path} does not fit in memory. Split it into several files, and name them all."
            ) from None
        files.check_count(str(path), sum(len(part.ticks) for part in parts))
    _check_columns(parts, chosen)

    notes: list[str] = []
    judge(parts, notes)
    height = common_height(parts, notes)
    ticks, values = merge(parts, notes)
    notes += _passed_over(parts, values.keys())
    attrs = attributes(parts, notes)
    attrs["files"] = [Path(path).name for path in names]
    if height is not None:
        attrs["anemometer_height"] = float(height)
    if chosen.drop_suspect:
        for name, kinds in suspects(ticks, values).items():
            suspect = np.logical_or.reduce(list(kinds.values())) & ~np.isnan(values[name])
            removed = attrs["removed"].setdefault(name, {})
            remove(values[name], suspect, ticks, removed, "--drop-suspect")
            erase_sensor(values, name, kinds[DROPOUTS])
    for name in values:
        rounded = values[name].round(_DECIMALS, out=values[name])
        rounded += 0.0  # no minus zero
        values[name] = bearing(rounded) if is_direction(name) else rounded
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
    attrs["provenance"] = attrs.get("provenance", {}) | {"depth": "stated"}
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


def _passed_over(parts: list[Part], found: Collection[str]) -> list[str]:
    """Notes of the columns that were not understood, and may hold a variable that is lacking."""
    labels = [label for part in parts if not part.source.standard for label in part.source.labels]
    used = " ".join(series.column for part in parts for series in part.variables.values())
    unread = [label for label in labels if repr(label) not in used and not meaning_of(label)]
    unread = [label for label in unread if not OTHER.search(words_of(label))]
    return [
        f"{_listed(akin)} is not read. If it is {name}, add --column {name}=NAME."
        for name, form in _AKIN.items()
        if name not in found and (akin := [x for x in unread if re.search(form, words_of(x))])
    ]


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
