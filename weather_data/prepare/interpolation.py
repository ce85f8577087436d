"""A smooth curve through one variable's records."""

import numpy as np

from ..angles import bearing
from ..variables import Floats, Ticks


class Curve:
    """Monotone cubic interpolation (Fritsch and Butland 1984), which never overshoots.

    `knots` are the ticks of the `values`. If `circular`, the values are directions in degrees and
    turn the short way. Before the first value, after the last, and inside gaps longer than `limit`
    ticks, the nearest value holds. SciPy's PCHIP has the same slopes, but it cannot skip gaps, and
    importing it takes longer than interpolating two years.
    """

    def __init__(self, knots: Ticks, values: Floats, limit: float, circular: bool) -> None:
        widths = np.diff(knots)
        rises = np.diff(values)
        if circular:
            rises -= 360 * np.round(rises / 360)
        long = widths > limit
        rises[long] = 0
        slopes = _slopes(widths, rises / widths, long)
        leaving, arriving = slopes[:-1] * widths, slopes[1:] * widths
        leaving[long] = arriving[long] = 0

        # Each piece is a cubic in the fraction of the piece that has passed.
        pieces = np.zeros((6, len(knots)))
        pieces[0], pieces[1, :-1], pieces[2] = knots, 1 / widths, values
        pieces[3:, :-1] = (
            leaving,
            3 * rises - 2 * leaving - arriving,
            leaving + arriving - 2 * rises,
        )
        self._pieces = pieces
        # In the middle of a long gap, the curve steps from the value before to the value after.
        self._handovers = knots[1:] - np.where(long, widths // 2, 0)
        self._circular = circular

    def __call__(self, ticks: Ticks) -> Floats:
        piece = np.searchsorted(self._handovers, ticks, side="right")
        start, rate, value, linear, square, cubic = self._pieces.take(piece, axis=1)
        share = np.maximum((ticks - start) * rate, 0)
        values = value + share * (linear + share * (square + share * cubic))
        return bearing(values) if self._circular else np.maximum(values, 0)


def _slopes(widths: Ticks, secants: Floats, long: np.ndarray) -> Floats:
    """The slope at each knot: the weighted harmonic mean of its secants, or 0 at an extreme."""
    slopes = np.zeros(len(widths) + 1)
    before, after = secants[:-1], secants[1:]
    weight = (widths[:-1] + 2 * widths[1:]) / (3 * (widths[:-1] + widths[1:]))
    product = before * after
    np.divide(product, weight * after + (1 - weight) * before, slopes[1:-1], where=product > 0)
    # The first and last knot of an unbroken stretch have only one secant, which is their slope.
    first = np.flatnonzero(np.r_[True, long][:-1])
    last = np.flatnonzero(np.r_[long, True][1:] & ~long)
    slopes[first], slopes[last + 1] = secants[first], secants[last]
    return slopes
