"""What a variable holds, by the attributes of the CF conventions."""

import re
from collections.abc import Mapping
from typing import Any

from ...variables import is_direction
from ..names import OTHER, Meaning, convention_in, meaning_of, words_of
from ..units import squash, unit_named


def cf_meaning(name: str, attrs: Mapping[Any, Any], quantity: str | None = None) -> Meaning | None:
    """The meaning of the variable `name`. A user may have stated its `quantity`.

    The standard name decides; the name and the long name add what it leaves open.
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
    by_standard, by_name, by_long = (meaning_of(text) for text in (standard, name, long))
    if not by_standard and not quantity and "_" in standard:
        # Under a standard name that we do not know, a short name such as "ws" proves nothing.
        by_name = by_name if by_name and by_name.quantity.partition("_")[0] in standard else None
    if by_name and unit and len(name) <= 2 and not unit_named(by_name.quantity, unit):
        by_name = None  # ERA5's "tp" in m is rain
    readings = [m for m in (by_standard, by_name, by_long) if m]
    quantity = quantity or (readings[0].quantity if readings else None)
    if quantity is None or re.search(r"\b[xy]_wind|_[xy]_velocity", standard):
        return None  # components along a grid's axes are not east and north
    readings = [m for m in readings if m.quantity == quantity] or [Meaning(quantity)]
    kinds = sorted(readings, key=lambda m: (m.kind is None, m.kind == "mean"))
    levels = [m.level for m in readings if m.level]
    convention = None
    if is_direction(quantity):
        texts = (standard, name, long, unit)
        convention = next(filter(None, map(convention_in, texts)), None)
        convention = convention or ("to" if standard == "direction_of_sea_water_velocity" else None)
    rank = kinds[0].rank if quantity == "wave_period" else max(m.rank for m in readings[:2])
    stated = (unit_named(quantity, unit) or unit) if squash(unit) not in ("", "1") else None
    return Meaning(quantity, rank, kinds[0].kind, stated, convention, levels[0] if levels else None)
