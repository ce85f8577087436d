"""The units that weather files use, as they spell them."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..variables import Floats

_METRE = "(m|mtrs?|met(er|re)s?)"
_PER_SECOND = "((per|p)?(s|sec|seconds?)1?)"

# For each dimension: a unit's name, its spellings without punctuation, and its size in our unit.
UNITS: dict[str, list[tuple[str, str, float]]] = {
    "speed": [
        ("m/s", _METRE + _PER_SECOND, 1),
        ("knots", "kn|kts?|knts?|knots?", 1852 / 3600),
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
        ("degrees", "(deg|degs|degrees?|arcdeg|angulardegrees?|o)?(true|t)?(north|n)?", 1),
        ("radians", "rad|radians?", 180 / np.pi),
        ("decadegrees", "decadeg(rees?)?|(tensof|10s?)deg(rees?)?", 10),
    ],
}
# Words that a unit of angle may carry without ceasing to be a bearing.
_BEARING = re.compile(
    "0(to)?(360|359)|(?<!c)cw|clockwise|coming|going|from|towards?|relative|to|meteorological|"
    "oceanographic|nautical|compass|cardinal"
)


def squash(text: str) -> str:
    """Only the ASCII letters and digits of `text`, in lower case: "m s**-1" is "ms1"."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())


@lru_cache(maxsize=4096)
def bare_name(label: str) -> str:
    """A column's name, squashed and without what it has in brackets."""
    return squash(re.sub(r"[(\[].*", "", label[:80]))


def dimension(quantity: str) -> str:
    ending = quantity.rpartition("_")[2]
    kinds = {"direction": "angle", "period": "period", "height": "length", "depth": "length"}
    return kinds.get(ending, "speed")


def unit_named(quantity: str, text: str) -> str | None:
    """Our name for the unit `text`, if it is one in which `quantity` can be given."""
    kind, spelling = dimension(quantity), squash(text)
    if kind == "angle":
        spelling = _BEARING.sub("", spelling)
    return next((name for name, form, _ in UNITS[kind] if re.fullmatch(form, spelling)), None)


def converter(quantity: str, unit: str) -> Callable[[Floats], Floats] | None:
    """The function that turns values in `unit` into our unit; None for an unknown unit."""
    name = unit_named(quantity, unit)
    if name == "Beaufort":  # the WMO's equivalent speeds
        return lambda force: 0.836 * np.sign(force) * np.abs(force) ** 1.5
    sizes = {known: size for known, _, size in UNITS[dimension(quantity)]}
    return None if name is None else lambda values: values * sizes[name]


def wind_at_ten_metres(speed: Floats, height: float) -> Floats:
    """The 10 m wind U under `speed` (m/s) at `height` (m), by the profile of ISO 19901-1.

    U(z) = U (1 + 0.0573 sqrt(1 + 0.15 U) ln(z / 10))
    """
    lifted = speed
    for _ in range(12):
        lifted = speed / (1 + 0.0573 * np.sqrt(1 + 0.15 * lifted) * np.log(height / 10))
    return lifted
