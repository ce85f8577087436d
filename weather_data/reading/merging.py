"""Sort records by time, join several files, and combine the attributes that describe them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from ..angles import signed
from ..clock import HOUR, to_text
from ..errors import InputError
from ..spans import SpanArray, contains, subtract, union
from ..variables import VARIABLES, Floats, Provenance, Ticks
from . import gaps, places
from .cleaning import Removed
from .interpretation import Series
from .source import Source
from .units import wind_at_ten_metres

_SAME = 1e-3  # values closer than this do not conflict


@dataclass
class Part:
    """The variables of one source, on times that are sorted and do not repeat."""

    source: Source
    ticks: Ticks
    variables: dict[str, Series]


def in_order(source: Source, variables: dict[str, Series]) -> Part:
    """Sort by time. Where a time repeats, each variable takes the first value that it has."""
    if (np.diff(source.ticks) > 0).all():
        return Part(source, source.ticks, variables)
    frame = pd.DataFrame({name: series.values for name, series in variables.items()})
    by_time = frame.groupby(source.ticks)
    first = by_time.first()
    ticks = first.index.to_numpy()
    ordered = {n: replace(s, values=first[n].to_numpy(copy=True)) for n, s in variables.items()}
    conflict = (by_time.max() - by_time.min() > _SAME).any(axis=1).to_numpy()
    if conflict.any() and source.layered:
        source.notes.append("Of several depths, the value nearest the surface is read.")
    elif conflict.any():
        fault = f"{conflict.sum()} of the times come more than once with different values"
        if conflict.mean() > 0.1 and (conflict.sum() > 2 or conflict.all()):
            raise InputError(
                f"{source.name}: {fault}, first {to_text(ticks[conflict.argmax()])}. If these are "
                "several stations, name their column with --column station=NAME and choose with "
                "--station. If the time of day is missing, add it with --column time=DATE,TIME."
            )
        source.notes.append(f"{fault}; the first in the file is read.")
    return Part(source, ticks, ordered)


def merge(parts: list[Part], notes: list[str]) -> tuple[Ticks, dict[str, Floats]]:
    """Return all times, and each variable from the first of the `parts` that covers the time."""
    if len(parts) == 1:
        return parts[0].ticks, {name: s.values for name, s in parts[0].variables.items()}
    ticks = np.sort(np.concatenate([part.ticks for part in parts]), kind="stable")
    ticks = ticks[np.r_[True, np.diff(ticks) > 0]]
    merged = {}
    for name in VARIABLES:
        values, taken = np.full(len(ticks), np.nan), np.empty((0, 2), np.int64)
        for part in (part for part in parts if name in part.variables):
            known = ~np.isnan(part.variables[name].values)
            at, new = part.ticks[known], part.variables[name].values[known]
            slots = np.searchsorted(ticks, at)
            # Alternating between two sources would turn their difference into a sawtooth.
            free = ~contains(taken, at)
            if unused := np.count_nonzero(~free & ~(np.abs(values[slots] - new) <= _SAME)):
                notes.append(
                    f"{unused} values of {name} in {part.source.name} are not used, since a file "
                    "named before it covers their times."
                )
            values[slots[free]] = new[free]
            taken = union(taken, _unbroken(at))
            merged[name] = values
    return ticks, merged


def _unbroken(ticks: Ticks) -> SpanArray:
    """The spans in which `ticks` come at their usual rate, including the last tick of each."""
    limit = gaps.MAX_GAP * HOUR
    return subtract(gaps.covered(ticks, limit) + np.array([0, 1]), gaps.short_gaps(ticks, limit))


def common_height(parts: list[Part], notes: list[str]) -> float | None:
    """Return the one anemometer height of all `parts`. If they differ, bring all winds to 10 m."""
    winds = [part.variables["wind_speed"] for part in parts if "wind_speed" in part.variables]
    heights = {wind.level for wind in winds}
    if len(heights) <= 1:
        return heights.pop() if heights else None
    for wind in winds:
        if wind.level:
            lifted = wind_at_ten_metres(wind.values, wind.level)
            wind.values = np.minimum(lifted, VARIABLES["wind_speed"].highest)
    listed = ", ".join(sorted(f"{height:g} m" if height else "not known" for height in heights))
    notes.append(
        f"The anemometer heights differ ({listed}), so each known one is brought to 10 m by the "
        "ISO 19901-1 profile."
    )
    return 10.0


def attributes(parts: list[Part], notes: list[str]) -> dict[str, Any]:
    """Combine the attributes of all `parts`, in a form that can be written as JSON."""
    described = [_described(part) for part in parts]
    attrs: dict[str, Any] = {"provenance": {}, "columns": {}, "removed": {}}
    for name in VARIABLES:
        if holders := [x["variables"][name] for x in described if name in x["variables"]]:
            kinds, columns, tallies = zip(*holders, strict=True)
            attrs["provenance"][name] = min(kinds, key=get_args(Provenance).index)
            attrs["columns"][name] = "; ".join(dict.fromkeys(columns))
            attrs["removed"] |= {name: _summed(tallies)} if any(tallies) else {}
    for key in ("formats", "credits"):
        attrs[key] = list(dict.fromkeys(entry for about in described for entry in about[key]))
    for key in ("station", "latitude", "longitude", "max_gap", "tide"):
        attrs |= next(({key: about[key]} for about in described if key in about), {})

    positions = [(a["latitude"], a["longitude"]) for a in described if "latitude" in a]
    apart = max((float(places.distance(*at, positions[0])) for at in positions), default=0)
    if apart > places.NEARBY:
        notes.append(f"The files are from places up to {apart:.0f} km apart.")
    # A note that holds for only some of the files names its file.
    own = [
        note
        if all(note in other["notes"] or other["file"] == about["file"] for other in described)
        else f"{Path(about['file']).name}: {note}"
        for about in described
        for note in about["notes"]
    ]
    return attrs | {"notes": list(dict.fromkeys(own + notes))}


def _described(part: Part) -> dict[str, Any]:
    """The attributes of one part. A converted file keeps those that are stored in it."""
    source, stored = part.source, part.source.provider.stored or {}
    about: dict[str, Any] = {"formats": [source.provider.format]}
    about |= {"credits": source.provider.credits} | stored
    about |= {"file": source.name, "notes": stored.get("notes", []) + source.notes, "variables": {}}
    for name, series in part.variables.items():
        about["variables"][name] = (
            "derived" if series.derived else stored.get("provenance", {}).get(name, "measured"),
            stored.get("columns", {}).get(name, series.column),
            _summed([stored.get("removed", {}).get(name, {}), series.removed]),
        )
    if source.station:
        about["station"] = source.station
    if source.position and np.isfinite(source.position).all():
        about["latitude"] = round(float(source.position[0]), 4)
        about["longitude"] = round(signed(float(source.position[1])), 4)
    return about


def _summed(tallies: Iterable[Removed]) -> Removed:
    """Add up the counts of removed values for each reason, and keep the largest value."""
    total: Removed = {}
    for tally in tallies:
        for reason, entry in tally.items():
            before = total.get(reason, entry | {"count": 0})
            larger = max(before, entry, key=lambda item: item["largest"])
            total[reason] = larger | {"count": before["count"] + entry["count"]}
    return total
