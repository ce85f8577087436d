"""Arithmetic on angles in degrees."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def bearing[Degrees: (float, NDArray[Any])](degrees: Degrees) -> Degrees:
    """Return the same direction in [0, 360), for a number or an array. NaN stays NaN."""
    # A tiny negative angle rounds up to exactly 360, which the second remainder makes 0.
    return degrees % 360 % 360


def signed[Degrees: (float, NDArray[Any])](degrees: Degrees) -> Degrees:
    """Return the same direction in [-180, 180), for a number or an array. NaN stays NaN.

    `signed(b - a)` is the shortest turn from `a` to `b`, positive clockwise.
    """
    return degrees - 360 * np.floor(degrees / 360 + 0.5)  # a remainder takes ten times as long


def wrap_in_place(degrees: NDArray[np.float32]) -> NDArray[np.float32]:
    """Bring an array of 2 Hz samples into [0, 360] in place, and return it.

    This is several times as fast as `bearing`, but rounding can leave exactly 360.
    """
    turns = degrees / 360
    np.floor(turns, out=turns)
    turns *= 360
    degrees -= turns
    return degrees
