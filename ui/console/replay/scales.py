"""The vertical scale of one axis of the review's plots, and the image of a channel on it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtGui import QImage

from dpsim.log.source import Envelope, Values

from . import lanes

_WIDEST_ARC = 300.0  # degrees; directions that spread further get an axis of the whole circle


class Scale(NamedTuple):
    """An axis from `low` at its foot to `high` at its top.

    A `circular` one is of directions: its ends may lie below 0 or beyond 360, and what leaves a
    whole circle at one end comes back at the other.
    """

    low: float
    high: float
    circular: bool = False
    logarithmic: bool = False

    def height(self, values: ArrayLike) -> NDArray[np.floating]:
        """Return how far up the axis each of `values` lies, with 0 at its foot and 1 at its top."""
        if self.logarithmic:
            return np.log(np.maximum(values, self.low) / self.low) / math.log(self.high / self.low)
        return np.subtract(values, self.low) / (self.high - self.low)

    def label(self, value: float) -> str:
        if self.circular:
            return f"{value % 360:03g}"
        return f"{value:g}".replace("-", "\N{MINUS SIGN}")


RISK_SCALE = Scale(0.1, 100.0, logarithmic=True)  # per cent


def linear(envelopes: Sequence[Envelope], least_range: float, include: Sequence[float]) -> Scale:
    """Return a scale with round ends that holds the `envelopes` and the values `include`."""
    values = np.concatenate(
        [include, *(each.minima for each in envelopes), *(each.maxima for each in envelopes)]
    )
    values = values[~np.isnan(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    return _rounded(low, high, least_range)


def circular(envelopes: Sequence[Envelope], least_range: float) -> Scale:
    """Return a scale for arcs of direction. It is cut opposite to their mean direction."""
    lows = np.concatenate([[], *(each.minima for each in envelopes)])
    highs = np.concatenate([[], *(each.maxima for each in envelopes)])
    lows, highs = lows[~np.isnan(lows)], highs[~np.isnan(lows)]
    if not len(lows):
        return Scale(0, 360, circular=True)
    middle = math.degrees(np.angle(np.exp(1j * np.radians(lows + highs) / 2).sum()))
    turns = _turns(lows, highs, middle)
    low, high, *_ = _rounded((lows + turns).min(), (highs + turns).max(), least_range)
    if high - low > _WIDEST_ARC:
        cut = 180 * round(middle / 180) - 180  # at north or at south
        return Scale(cut, cut + 360, circular=True)
    return Scale(low, high, circular=True)


def trace_image(
    envelope: Envelope, edges: lanes.Edges, scale: Scale, rows: int, thickness: float, ink: str
) -> QImage:
    """Draw each column from its least to its greatest value, joined to the column before."""
    lows, highs = lanes.column_extremes(envelope, edges)
    # A comparison with NaN is false, so nothing is joined across a gap.
    lows[1:], highs[1:] = (
        np.where(highs[:-1] < lows[1:], highs[:-1], lows[1:]),
        np.where(lows[:-1] > highs[1:], lows[:-1], highs[1:]),
    )
    shifts: list[Values | float] = [0.0]
    if scale.circular:
        turns = _turns(lows, highs, (scale.low + scale.high) / 2)
        shifts = [
            turns + more for more in ((-360, 0, 360) if scale.high - scale.low >= 360 else (0,))
        ]
    levels = np.arange(rows, dtype=np.float32)[::-1, None] + 0.5
    inked = np.zeros((rows, len(lows)), bool)
    for shift in shifts:
        # The ends of the axis lie half a line inside the image, so that no line is cut away.
        foot, top = (scale.height(each + shift) * (rows - thickness) for each in (lows, highs))
        inked |= (levels >= foot.astype(np.float32)) & (
            levels <= (top + thickness).astype(np.float32)
        )
    return lanes.image_of(inked * lanes.pixel_values(ink))


def _turns(lows: NDArray, highs: NDArray, middle: float) -> NDArray:
    """Return the whole turns, in degrees, that bring each arc nearest to `middle`."""
    return 360 * np.rint((middle - (lows + highs) / 2) / 360)


def _rounded(low: float, high: float, least_range: float) -> Scale:
    """Widen a range to round ends, so that the scale seldom changes while the view pans."""
    wanted = max(high - low, least_range) / 5
    decade = 10.0 ** math.floor(math.log10(wanted))
    step = next(each * decade for each in (1, 2, 5, 10) if each * decade >= wanted)
    first, last = math.floor(low / step + 1e-4), math.ceil(high / step - 1e-4)
    if first == last:  # A steady value lies in the middle, unless it is zero.
        first, last = first - bool(first), last + 1
    return Scale(round(first * step, 9), round(last * step, 9))
