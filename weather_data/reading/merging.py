"""Putting records in order, and joining files by time and by variable."""

from dataclasses import dataclass, replace

import numpy as np

from ..clock import HOUR, to_text
from ..errors import InputError
from ..spans import contains, subtract, union
from ..variables import VARIABLES, Floats, Ticks
from . import gaps
from .interpretation import Series
from .source import Source
from .units import wind_at_ten_metres

_SAME = 1e-3  # values closer than this do not conflict


@dataclass
class Part:
    """The variables of one source, on distinct times in order."""

    source: Source
    ticks: Ticks
    variables: dict[str, Series]


def in_order(source: Source, variables: dict[str, Series]) -> Part:
    """Sort by time. Of the rows of one time, each variable takes the first that has a value."""
    if (np.diff(source.ticks) > 0).all():
        return Part(source, source.ticks, variables)
    order = np.argsort(source.ticks, kind="stable")
    ticks = source.ticks[order]
    opens = np.r_[True, np.diff(ticks) > 0]
    slots = np.cumsum(opens) - 1
    conflict = np.zeros(slots[-1] + 1, bool)
    ordered = {}
    for name, series in variables.items():
        values = series.values[order]
        known = np.flatnonzero(~np.isnan(values))
        firsts = known[np.diff(slots[known], prepend=-1) > 0]
        chosen = np.full(len(conflict), np.nan)
        chosen[slots[firsts]] = values[firsts]
        conflict[slots[np.abs(values - chosen[slots]) > _SAME]] = True
        ordered[name] = replace(series, values=chosen)
    ticks = ticks[opens]
    if conflict.any() and source.layered:
        source.notes.append("Of several depths, the value nearest the surface is read.")
    elif conflict.any():
        fault = (
            f"{conflict.sum()} of the times, first {to_text(ticks[conflict.argmax()])}, "
            "come more than once with different values"
        )
        if conflict.mean() > 0.1 and (conflict.sum() > 2 or conflict.all()):
            raise InputError(
                f"{source.name}: {fault}. If these are several stations, name their column with "
                "--column station=NAME and choose with --station; otherwise check that the times "
                "of day are complete."
            )
        source.notes.append(f"{fault}; the first in the file is read.")
    return Part(source, ticks, ordered)


def merge(parts: list[Part], notes: list[str]) -> tuple[Ticks, dict[str, Floats]]:
    """All times, and each variable from the first part that covers the time."""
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
            # Taking turns between two sources would make a saw of the series.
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


def _unbroken(ticks: Ticks) -> Ticks:
    """The stretches in which `ticks` come at their usual rate, both ends included."""
    limit = gaps.MAX_GAP * HOUR
    return subtract(gaps.covered(ticks, limit) + np.array([0, 1]), gaps.short_gaps(ticks, limit))


def common_height(parts: list[Part], notes: list[str]) -> float | None:
    """The anemometer height of all `parts`. Winds from different heights are brought to 10 m."""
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
