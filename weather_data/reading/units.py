"""The units that weather files use, how they are spelt, and how they become ours."""

import re
from collections.abc import Callable

import numpy as np

from ..table.columns import squash
from ..variables import KNOT, Floats

_METRE = "(m|mtrs?|met(er|re)s?)"
_PER_SECOND = "((per|p)?(s|sec|seconds?)1?)"

# Each entry is a unit's name, a pattern for its squashed spellings, and its size in our unit.
UNITS: dict[str, list[tuple[str, str, float]]] = {
    "speed": [
        ("m/s", _METRE + _PER_SECOND, 1),
        ("knots", "kn|kts?|knts?|knots?", KNOT),
        ("km/h", "(km|kilomet(er|re)s?)(per|p)?(h|hr|hour)1?|kph", 1 / 3.6),
        ("mph", "mph|(mi|miles?)(per)?(h|hr|hour)1?", 0.44704),
        ("cm/s", f"(c|centi){_METRE}{_PER_SECOND}", 0.01),
        ("mm/s", f"(m|milli){_METRE}{_PER_SECOND}", 0.001),
        ("ft/s", f"(ft|feet){_PER_SECOND}|fps", 0.3048),
        ("Beaufort", "bft?|beaufort", np.nan),
    ],
    "length": [
        ("m", _METRE, 1),
        ("cm", f"(c|centi){_METRE}", 0.01),
        ("mm", f"(m|milli){_METRE}", 0.001),
        ("ft", "ft|feet|foot", 0.3048),
        ("fathoms", "fathoms?|fm", 1.8288),
    ],
    "period": [("s", "s|secs?|seconds?", 1)],
    "angle": [
        ("degrees", "(deg|degs|degr|degrees?|arcdeg|angulardegrees?|o)?(true|t)?(north|n)?", 1),
        ("radians", "rad|radians?", 180 / np.pi),
        ("decadegrees", "decadeg(rees?)?|(tensof|10s?)deg(rees?)?", 10),
    ],
}
# These words may stand in the unit of a direction, as in "degrees clockwise from north".
_BEARING = re.compile(
    "0(to)?(360|359)|(?<!c)cw|clockwise|coming|going|from|towards?|relative|to|meteorological|"
    "oceanographic|nautical|compass|cardinal"
)
_WITH_FACTOR = re.compile(r"\s*(\d*\.?\d+(?:[eE][+-]?\d+)?)[\s*]*([^\d\s.,*-].*)")


def dimension(quantity: str) -> str:
    """Return the key of `UNITS` that lists the units of `quantity`."""
    ending = quantity.rpartition("_")[2]
    kinds = {"direction": "angle", "period": "period", "height": "length", "depth": "length"}
    return kinds.get(ending, "speed")


def unit_named(quantity: str, text: str) -> str | None:
    """Return our name for the unit `text`, or None if `quantity` cannot be given in it.

    >>> unit_named("wind_speed", "kts"), unit_named("wind_speed", "0.1 m s-1")
    ('knots', '0.1 m/s')
    """
    kind, spelling = dimension(quantity), squash(text)
    if kind == "angle":
        spelling = _BEARING.sub("", spelling)
    scaled = _WITH_FACTOR.fullmatch(text)
    if scaled and 0 < float(scaled[1]) <= 100 and (name := unit_named(quantity, scaled[2])):
        return f"{float(scaled[1]):.10g} {name}"
    return next((name for name, form, _ in UNITS[kind] if re.fullmatch(form, spelling)), None)


def converter(quantity: str, unit: str) -> Callable[[Floats], Floats] | None:
    """Return the function that turns values in `unit` into ours, or None for an unknown unit."""
    factor, _, name = (unit_named(quantity, unit) or "").rpartition(" ")
    scale = float(factor or 1)
    if name == "Beaufort":  # by the WMO's equivalent speeds
        return lambda force: 0.836 * np.sign(force) * np.abs(scale * force) ** 1.5
    sizes = {known: size for known, _, size in UNITS[dimension(quantity)]}
    return (lambda values: values * (scale * sizes[name])) if name else None


def wind_at_ten_metres(speed: Floats, height: Floats | float) -> Floats:
    """Return the wind U at 10 m (m/s), given its `speed` (m/s) at `height` (m).

    This solves the profile of ISO 19901-1, U(z) = U (1 + 0.0573 sqrt(1 + 0.15 U) ln(z / 10)).
    """
    lifted = speed
    for _ in range(12):
        lifted = speed / (1 + 0.0573 * np.sqrt(1 + 0.15 * lifted) * np.log(height / 10))
    return lifted
