"""The attributes of records: where they came from, and what was removed or assumed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import numpy as np

from ..variables import VARIABLES, Provenance
from . import places
from .cleaning import Removed
from .merging import Part


def attributes(parts: list[Part], notes: list[str]) -> dict[str, Any]:
    """Where the records came from and what was done to them, fit for JSON."""
    sources = [part.source for part in parts]
    described = [(part.source.stored or {}) | _described(part) for part in parts]
    attrs: dict[str, Any] = {"provenance": {}, "columns": {}, "removed": {}}
    for name in VARIABLES:
        holders = [about for about in described if name in about["provenance"]]
        if holders:
            kinds = {about["provenance"][name] for about in holders}
            attrs["provenance"][name] = min(kinds, key=get_args(Provenance).index)
            attrs["columns"][name] = "; ".join(
                _distinct(about["columns"][name] for about in holders)
            )
            if removed := _summed(about["removed"].get(name, {}) for about in holders):
                attrs["removed"][name] = removed
    for key in ("formats", "credits"):
        attrs[key] = _distinct(entry for about in described for entry in about[key])
    for key in ("station", "latitude", "longitude", "max_gap", "tide"):
        attrs |= next(({key: about[key]} for about in described if key in about), {})

    positions = [(a["latitude"], a["longitude"]) for a in described if "latitude" in a]
    apart = max((float(places.distance(*at, positions[0])) for at in positions), default=0)
    if apart > places.NEARBY:
        notes.append(f"The files are from places up to {apart:.0f} km apart.")
    each = [[*(source.stored or {}).get("notes", []), *source.notes] for source in sources]
    one_file = len({source.name for source in sources}) == 1
    own = [
        note
        if one_file or all(note in other for other in each)
        else f"{Path(source.name).name}: {note}"
        for source, listed in zip(sources, each, strict=True)
        for note in listed
    ]
    return attrs | {"notes": _distinct([*own, *notes])}


def _described(part: Part) -> dict[str, Any]:
    """The attributes of one part. Those stored in a converted file go before what we see now."""
    source, stored = part.source, part.source.stored or {}
    about: dict[str, Any] = {"provenance": {}, "columns": {}, "removed": {}}
    for name, series in part.variables.items():
        origin = stored.get("provenance", {}).get(name, "measured")
        about["provenance"][name] = "derived" if series.derived else origin
        about["columns"][name] = stored.get("columns", {}).get(name, series.column)
        if removed := _summed([stored.get("removed", {}).get(name, {}), series.removed]):
            about["removed"][name] = removed
    about["formats"] = stored.get("formats", [source.format])
    about["credits"] = stored.get("credits", source.credits)
    if source.station:
        about["station"] = source.station
    if source.position and np.isfinite(source.position).all():
        about["latitude"] = round(float(source.position[0]), 4)
        about["longitude"] = round((float(source.position[1]) + 180) % 360 - 180, 4)
    return about


def _summed(tallies: Iterable[Removed]) -> Removed:
    total: Removed = {}
    for tally in tallies:
        for reason, entry in tally.items():
            before = total.get(reason, entry | {"count": 0})
            larger = max(before, entry, key=lambda item: item["largest"])
            total[reason] = larger | {"count": before["count"] + entry["count"]}
    return total


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
