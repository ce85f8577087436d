"""Convert between latitude and longitude, and metres north and east of a place (WGS 84).

A place is the complex number latitude + i longitude, in degrees. An offset is north + i east, in
metres. So a point on board, forward + i starboard, is turned by multiplying it with `facing`.
The two conversions undo each other at any distance. Within a kilometre of the origin, and below
80 degrees of latitude, they are true to a thousandth of the distance.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weather_data.angles import signed

type Points = NDArray[np.complex128]

_EQUATOR = 6_378_137.0  # m, its radius
_ECCENTRICITY_SQUARED = 6.69437999014e-3


def offset_of(place: ArrayLike, origin: ArrayLike) -> Points:
    """Return the metres from `origin` to `place`."""
    degrees = np.subtract(place, origin)
    north, east = _metres_per_degree(np.real(origin))
    return degrees.real * north + 1j * (signed(degrees.imag) * east)


def place_of(offset: ArrayLike, origin: ArrayLike) -> Points:
    """Return the place that lies `offset` metres from `origin`."""
    north, east = _metres_per_degree(np.real(origin))
    longitude = signed(np.imag(origin) + np.imag(offset) / east)
    return np.real(origin) + np.real(offset) / north + 1j * longitude


def facing(heading: ArrayLike) -> Points:
    """Return the offset of one metre towards `heading`, in degrees."""
    return np.exp(1j * np.radians(heading, dtype=float))


def _metres_per_degree(latitude: Any) -> tuple[Any, Any]:
    angle = np.radians(latitude)
    flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(angle) ** 2
    across = np.radians(_EQUATOR) / np.sqrt(flattening)
    return across * (1 - _ECCENTRICITY_SQUARED) / flattening, across * np.cos(angle)
