"""The bands and classes of drift, and the time over which they are predicted.

A model gives the chance of each **band** of the largest drift. A watch circle turns the bands into
three **classes**: inside the circle, up to twice its radius, and beyond.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from weather_data import InputError

CLASSES = ("<5m", "5-10m", ">10m")
PROBABILITIES = "p_under_5m", "p_5_to_10m", "p_over_10m"  # the column for each class
FORECASTS = "forecast_under_5m", "forecast_5_to_10m", "forecast_over_10m"  # the same before ICM
UNKNOWN = -1  # in place of a class, where the drift is not known
HORIZON = 15  # minutes
INNER_RING, OUTER_RING = 5.0, 10.0  # m
CIRCLES = 2.0, 10.0  # m, the smallest and the largest watch circle
# The edges of the bands, in metres. They reach twice the largest watch circle.
EDGES = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0, 10.0, 12.0, 15.0, 20.0)
CLASS_EDGES = INNER_RING, OUTER_RING  # of a model that gives only the three classes

_TINY = 1e-12


def drift_class(drift: ArrayLike, circle: float = INNER_RING) -> NDArray[np.int8]:
    """Return the class of each drift, or `UNKNOWN` where it is NaN. Both arguments are in metres.

    Exactly the circle's radius and exactly twice that both belong to the middle class.
    """
    drift = np.asarray(drift)
    return (drift >= circle).astype(np.int8) + (drift > 2 * circle) - np.isnan(drift)


def drift_band(drift: ArrayLike, edges: Sequence[float]) -> NDArray[np.intp]:
    """Return the band of each known drift, which is the number of `edges` that it has reached."""
    return np.searchsorted(edges, np.asarray(drift), side="right")


def check_circle(circle: float, edges: Sequence[float]) -> None:
    """Refuse a watch circle (m) that a model with these band `edges` cannot advise on."""
    least, most = CIRCLES
    if not least <= circle <= most:
        raise InputError(f"The watch circle must be {least:g} to {most:g} m, not {circle:g} m.")
    if circle < edges[0] or 2 * circle > edges[-1]:
        raise InputError(
            f"This model predicts drift only at {edges[0]:g} and {edges[-1]:g} m, so its watch "
            f"circle must be {edges[0]:g} m, not {circle:g} m. Use the bundled model, or train "
            "one with the default preset."
        )


def class_probabilities(
    bands: ArrayLike, edges: Sequence[float], circle: float = INNER_RING
) -> NDArray[np.float32]:
    """Return the chances of the three classes at a watch circle (m), with shape (rows, 3).

    `bands` has the chance of each band, with shape (rows, len(edges) + 1). A row of NaN stays so.
    """
    check_circle(circle, edges)
    chances = np.asarray(bands, dtype=float)
    inside, outside = _either_side(chances, edges, circle)
    _, far = _either_side(chances, edges, 2 * circle)
    return np.stack([inside, np.maximum(outside - far, 0), far], axis=1).astype(np.float32)


def _either_side(
    bands: NDArray[np.float64], edges: Sequence[float], radius: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the chances of a drift under `radius`, and of one that reaches it.

    Between two edges the log-odds are linear in the logarithm of the radius. That is exact for a
    log-logistic distribution, and keeps the steep fall of a small chance.
    """
    place = np.interp(np.log(radius), np.log(edges), np.arange(len(edges)))
    before = min(int(place), len(edges) - 2)
    near, far = (
        np.log((bands[:, split:].sum(axis=1) + _TINY) / (bands[:, :split].sum(axis=1) + _TINY))
        for split in (before + 1, before + 2)
    )
    odds = np.exp(near + (place - before) * (far - near))
    return 1 / (1 + odds), odds / (1 + odds)
