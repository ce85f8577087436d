"""Trigonometry in radians for the compiled loop.

The polynomials are accurate to about 1e-5 and several times as fast as the C library. Arithmetic on
angles in degrees is in `weather_data.angles`.
"""

import math

import numpy as np

from .compiled import block


@block
def wrap(angle: float) -> float:
    """Return the same direction in [-pi, pi]."""
    return angle - math.tau * np.rint(angle / math.tau)


@block
def sin_cos(angle: float) -> tuple[float, float]:
    """Sine and cosine of an angle in or near [-pi, pi], from the Taylor series of its half."""
    x = 0.5 * angle
    x2 = x * x
    x4 = x2 * x2
    sin = x * (1 - x2 / 6 + x4 * (1 / 120 - x2 / 5040 + x4 / 362_880))
    cos = 1 - x2 / 2 + x4 * (1 / 24 - x2 / 720 + x4 * (1 / 40_320 - x2 / 3_628_800))
    return 2.0 * sin * cos, 1.0 - 2.0 * sin * sin


@block
def atan2(y: float, x: float) -> float:
    """Return the angle of the vector (x, y), or 0 if it is zero (Abramowitz and Stegun 4.4.47)."""
    ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + 1e-300)
    r2 = ratio * ratio
    r4 = r2 * r2
    angle = ratio * (
        0.9998660 - 0.3302995 * r2 + r4 * (0.1801410 - 0.0851330 * r2 + 0.0208351 * r4)
    )
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@block
def rotate(x: float, y: float, sin: float, cos: float) -> tuple[float, float]:
    """Rotate a vector from body axes to north and east, given the heading's sine and cosine.

    Pass `-sin` to rotate from north and east to body axes.
    """
    return cos * x - sin * y, sin * x + cos * y


@block
def turned_slightly(sin: float, cos: float, angle: float) -> tuple[float, float]:
    """Return the sine and cosine of a heading that has turned by a small `angle` (rad).

    The result is right to first order, which is close enough for the yaw in waves.
    """
    return sin + angle * cos, cos - angle * sin


@block
def clip(value: float, limit: float) -> float:
    """Limit `value` to the range from -`limit` to `limit`."""
    return min(max(value, -limit), limit)
