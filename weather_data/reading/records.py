"""`read`, which turns any weather files into one Dataset of records."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ..angles import bearing
from ..clock import to_times
from ..errors import InputError
from ..sources.ndbc import STATION_LIST
from ..table import files, plain
from ..table.columns import listed
from ..variables import is_direction, make_records
from . import formats, places
from .cleaning import remove
from .interpretation import Interpreter
from .merging import Part, attributes, common_height, in_order, merge
from .names import OTHER, meaning_of, variable_of, words_of
from .options import Options
from .plausibility import judge
from .source import Source
from .suspects import DROPOUTS, erase_sensor, suspects

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_DECIMALS = 6  # so that the text of a value reads back as the same number
# An unknown column whose name fits one of these may hold the variable, if that is absent.
_AKIN = {
    "wind_speed": r"wind|vel|speed|spd",
    "wave_height": r"wave|height|^h",
    "wave_period": r"period|\bper$|freq|^(t|t1 3|ts|fp)\b",
    "wave_direction": r"dir(ection)?\b|heading|bearing",
    "current_speed": r"\bcur|stream",
}


def read(paths: Paths, **options: Any) -> xr.Dataset:
    """Read one or more weather files, in any of the known formats.

    Args:
        paths: A file, or several. Where files overlap, the first one named wins.
        options: The fields of `Options`, such as `station="M4"` or `units={"wind_speed": "kn"}`.

    Returns:
        A Dataset on `time` (UTC) in the units and conventions of `VARIABLES`. The wind is at the
        height in the attribute "anemometer_height". Gaps are NaN, and a variable without values is
        left out. The attributes tell where each variable came from, and what was removed or
        assumed.

    Raises:
        InputError: A file cannot be read, or leaves open something that would change the result.
    """
    chosen = Options(**options)
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    # NDBC's list of stations is read through the buoy files beside it, and `buoy/*` names it too.
    names = [Path(path) for path in named if Path(path).name != STATION_LIST]
    if not names:
        raise InputError("No weather file is named.")
    notes: list[str] = []
    parts = _parts(names, chosen, notes)
    _check_columns(parts, chosen)
    chosen.refuse_unused(listed([path.name for path in names]))

    judge(parts, chosen, notes)
    height = common_height(parts, notes)
    ticks, values = merge(parts, notes)
    notes += _passed_over(parts, values.keys())
    attrs: dict[str, Any] = attributes(parts, notes) | {"files": [path.name for path in names]}
    if height is not None:
        attrs["anemometer_height"] = float(height)
    if chosen.drop_suspect:
        for name, kinds in suspects(ticks, values).items():
            suspect = np.logical_or.reduce(list(kinds.values()))
            removed = attrs["removed"].setdefault(name, {})
            remove(values[name], suspect, ticks, removed, "--drop-suspect")
            erase_sensor(values, name, kinds[DROPOUTS])
    # Adding zero turns -0.0 into 0.0.
    values = {n: v.round(_DECIMALS) + 0.0 for n, v in values.items() if not np.isnan(v).all()}
    values |= {name: bearing(values[name]) for name in values if is_direction(name)}
    records = make_records(to_times(ticks), values, **attrs)
    return with_site(records, chosen.depth, chosen.max_gap)


def with_site(records: xr.Dataset, depth: float | None, max_gap: float | None) -> xr.Dataset:
    """Return `records` with a water `depth` (m) and a longest bridged gap `max_gap` (hours).

    Either may be None, which leaves it as it is.
    """
    Options(depth=depth, max_gap=max_gap)  # raises an error if either is out of range
    attrs: dict[str, Any] = records.attrs | ({} if max_gap is None else {"max_gap": float(max_gap)})
    if depth is None:
        return records.assign_attrs(attrs)
    attrs["provenance"] = attrs.get("provenance", {}) | {"depth": "stated"}
    attrs["columns"] = attrs.get("columns", {}) | {"depth": "--depth"}
    values = {str(name): records[name].values for name in records.data_vars}
    values["depth"] = np.full(records.sizes["time"], round(float(depth), _DECIMALS))
    return make_records(records["time"].values, values, **attrs)


def _parts(paths: list[Path], options: Options, notes: list[str]) -> list[Part]:
    """Read the series that hold weather. Each file or archive must have at least one.

    The exception is a provider's other files, which a pattern like `44013.*` names as well.
    """
    parts: list[Part] = []
    skipped = []
    for path in paths:
        before, sources = len(parts), []
        try:
            for name, data in files.contents(path):
                with formats.opened(name, data, options) as opened:
                    sources += opened
                    parts += filter(None, (_part(s, options, len(paths) == 1) for s in opened))
        except MemoryError:
            raise InputError(
                f"{path} does not fit in memory. Split it into several files, and name them all."
            ) from None
        files.check_count(str(path), sum(len(part.ticks) for part in parts))
        if len(parts) == before and not sources[0].provider.refusal:
            raise _no_weather(sources[0])
        skipped += [source for source in sources if source.provider.refusal]
    if not parts:
        raise _no_weather(skipped[0])
    notes += [f"{Path(s.name).name} is left out. It is {s.provider.refusal}." for s in skipped]
    repeated = [part.source.name for part in parts if _is_repeated(part, parts)]
    notes += [f"{Path(name).name} is left out. It only repeats the waves." for name in repeated]
    return [part for part in parts if part.source.name not in repeated]


def _part(source: Source, options: Options, insist: bool) -> Part | None:
    """Interpret and sort one source. Return None if it holds no weather."""
    if not len(source.ticks) or not (found := Interpreter(source, options, insist).variables()):
        return None
    if source.station and plain(source.station) == plain(str(options.station)):
        options.applied.add("--station")
    at, wanted = source.position, options.position
    if at and wanted and places.distance(*at, wanted) <= places.NEARBY:
        options.applied.add("--position")
    source.fields = []  # they keep the whole file in memory
    return in_order(source, found)


def _no_weather(source: Source) -> InputError:
    """The error that says why `source` gave no weather."""
    if reason := source.provider.refusal:
        return InputError(f"{source.name} is {reason}. Take the station's main file (.txt).")
    if source.fields:
        empty = listed([field.label for field in source.fields])
        return InputError(f"{source.name} has no usable values in {empty}.")
    labels = listed(source.series_labels or source.labels)
    remedy = "If one of these is weather, name it like --column wave_height=NAME."
    return InputError(f"{source.name} holds no wind, waves or current. It has {labels}. {remedy}")


def _is_repeated(part: Part, parts: list[Part]) -> bool:
    """Whether `part` is a provider's wave summary, and its main file has waves of that time."""
    return part.source.provider.summary and any(
        other.ticks[0] <= part.ticks[-1] and part.ticks[0] <= other.ticks[-1]
        for other in parts
        if "wave_height" in other.variables and not other.source.provider.summary
        if other.source.provider.format == part.source.provider.format
    )


def _passed_over(parts: list[Part], found: Collection[str]) -> list[str]:
    """Return notes about columns that were not understood, and may hold a variable that lacks."""
    used = {x for part in parts for series in part.variables.values() for x in series.labels}
    unread = [x for p in parts if not p.source.provider.standard for x in p.source.series_labels]
    unread = [x for x in unread if not (x in used or meaning_of(x) or OTHER.search(words_of(x)))]
    return [
        f"{listed(akin)} is not read. If it is {name}, add --column {name}=NAME."
        for name, form in _AKIN.items()
        if name not in found and (akin := [x for x in unread if re.search(form, words_of(x))])
    ]


def _check_columns(parts: list[Part], options: Options) -> None:
    """Refuse a --column that names no column, or one that was not read."""
    labels = [label for part in parts for label in part.source.labels]
    for quantity, column in options.columns.items():
        variable = variable_of(quantity)
        read = [x for p in parts if variable in p.variables for x in p.variables[variable].labels]
        place = f"{parts[0].source.name}: --column {quantity}"
        taken = plain(column) in map(plain, read) or f"--column {quantity}" in options.applied
        if taken or not column:
            continue
        if plain(column) not in map(plain, labels):
            raise InputError(f"{place}: no column is named {column!r}. There are {listed(labels)}.")
        partner = f", or the other component of {variable} is not named" * (variable != quantity)
        raise InputError(
            f"{place} has no effect: {column!r} is no series of {quantity} values in time{partner}."
        )
