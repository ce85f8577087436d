"""Read what a variable holds from its attributes, by the CF conventions."""

import re
from collections.abc import Mapping
from typing import Any

from ...table.columns import squash
from ...variables import is_direction
from ..names import COMPONENTS, OTHER, Meaning, convention_in, meaning_of, words_of
from ..units import unit_named

_ALONG_GRID = re.compile("^([xy])_wind$|sea_water_([xy])_velocity$")
_NORTH_UP_GRIDS = ("regular_ll", "regular_gg", "reduced_gg", "mercator")


def cf_meaning(name: str, attrs: Mapping[Any, Any], quantity: str | None = None) -> Meaning | None:
    """Return what the variable `name` holds, or None. The user may have stated its `quantity`.

    The standard name decides. The name and the long name add what it leaves open.
    """
    standard, long, unit = (
        str(attrs.get(key, "")) for key in ("standard_name", "long_name", "units")
    )
    if not quantity:
        if OTHER.search(words_of(standard)) or OTHER.search(words_of(name)):
            return None
        if standard == "depth" or (not standard and re.fullmatch("depth|deph", name.lower())):
            return None  # the vertical axis
        if "maximum" in str(attrs.get("cell_methods")) or "wave_mean_height" in standard:
            return None
        if "flag_values" in attrs:
            return None
    if along := _ALONG_GRID.search(standard):
        flow, axis = ("wind", along[1]) if along[1] else ("current", along[2])
        return Meaning(f"{flow}_{'u' if axis == 'x' else 'v'}", rank=1000, convention="grid")
    by_standard, by_name, by_long = (meaning_of(text) for text in (standard, name, long))
    if not by_standard and not quantity and "_" in standard:
        # If the standard name is unknown to us, a short name such as "ws" must agree with it.
        by_name = by_name if by_name and by_name.quantity.partition("_")[0] in standard else None
    if by_name and unit and len(name) <= 2 and not unit_named(by_name.quantity, unit):
        by_name = None  # ERA5's "tp" in m is rain
    readings = [m for m in (by_standard, by_name, by_long) if m]
    quantity = quantity or (readings[0].quantity if readings else None)
    if quantity is None:
        return None
    readings = [m for m in readings if m.quantity == quantity] or [Meaning(quantity)]
    kinds = sorted(readings, key=lambda m: (m.kind is None, m.kind == "mean"))
    levels = [m.level for m in readings if m.level]
    convention = None
    if is_direction(quantity):
        texts = (standard, name, long, unit)
        convention = next(filter(None, map(convention_in, texts)), None)
        convention = convention or ("to" if standard == "direction_of_sea_water_velocity" else None)
    elif quantity in COMPONENTS and attrs.get("GRIB_uvRelativeToGrid") in (1, "1"):
        convention = None if attrs.get("GRIB_gridType") in _NORTH_UP_GRIDS else "grid"
    rank = kinds[0].rank if quantity == "wave_period" else max(m.rank for m in readings[:2])
    stated = (unit_named(quantity, unit) or unit) if squash(unit) not in ("", "1") else None
    return Meaning(quantity, rank, kinds[0].kind, stated, convention, levels[0] if levels else None)
