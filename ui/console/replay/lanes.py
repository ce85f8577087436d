"""The parts of the timeline that are computed: its drift and advice images, and its labels.

Each column of pixels stands for a slice of time. The work depends only on the screen's width, not
on the log's length.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from agent.advice.verdict import Verdict
from agent.replay.review import Review
from dpsim.log.source import Envelope, Values
from weather_data import clock
from weather_data.spans import Span

from ..drawing.symbols import verdict_colours
from ..drawing.theme import Palette

_OUTER_HEIGHT = 0.75  # the share of the lane for drift up to the outer ring
_NO_DATA = np.array([np.nan], np.float32)
_LEAST_TOP = 3.0  # watch circles
# Height as well as colour tells the verdicts apart.
HEIGHTS = {
    Verdict.RETURN_NOW: 1.0,
    Verdict.STAY: 0.7,
    Verdict.MAY_LEAVE: 0.35,
    Verdict.WOULD_ALLOW_LEAVE: 0.35,
    Verdict.NO_ADVICE: 0.12,
}

Edges = NDArray[np.float64]  # the ticks at the boundaries of the pixel columns


def drift_colours(colours: Palette) -> tuple[str, str, str]:
    """Return the colours of drift within the watch circle, up to twice it, and beyond."""
    return colours.lane_drift, colours.lane_warning, colours.alarm


def advice_colour(colours: Palette, verdict: Verdict) -> str:
    return colours.lane_stay if verdict is Verdict.STAY else verdict_colours(colours, verdict)[0]


def drift_top(envelope: Envelope, covered: Span, circle: float) -> float:
    """Return the drift at the top of the lane, in m. Peaks within `covered` do not count."""
    maxima = uncovered(envelope, covered).maxima
    return float(np.ceil(np.fmax.reduce(maxima, initial=_LEAST_TOP * circle)))


def drift_height(
    drift: NDArray[np.floating] | float, top: float, circle: float
) -> NDArray[np.float64]:
    """Return how far up the lane `drift` (m) is drawn, from 0 to 1, when its top is `top` m."""
    return np.asarray(np.interp(drift, (0, 2 * circle, top), (0, _OUTER_HEIGHT, 1)))


def column_extremes(envelope: Envelope, edges: Edges) -> tuple[Values, Values]:
    """Return the least and the greatest value in each column, or NaN where there is no data."""
    ticks, minima, maxima = envelope
    step = ticks[1] - ticks[0] if len(ticks) > 1 else edges[-1] - min(edges[0], ticks[0])
    sides = np.append(ticks, ticks[-1] + step)
    left = np.searchsorted(sides, edges[:-1], side="right")
    right = np.searchsorted(sides, edges[1:], side="left")
    lows, highs = (np.concatenate([_NO_DATA, each, _NO_DATA]) for each in (minima, maxima))
    return np.fmin(lows[left], lows[right]), np.fmax(highs[left], highs[right])


def uncovered(envelope: Envelope, covered: Span) -> Envelope:
    """Return `envelope` with NaN in each bin that overlaps the `covered` ticks."""
    ticks, minima, maxima = envelope
    stops = ticks + (ticks[1] - ticks[0] if len(ticks) > 1 else 1)
    hidden = np.maximum(ticks, covered[0]) < np.minimum(stops, covered[1])
    return Envelope(ticks, np.where(hidden, np.nan, minima), np.where(hidden, np.nan, maxima))


def drift_image(
    envelope: Envelope, edges: Edges, top: float, circle: float, rows: int, colours: Palette
) -> QImage:
    """Draw the drift as columns, `rows` pixels high at `top` m, that change colour at each ring."""
    heights = np.nan_to_num(drift_height(column_extremes(envelope, edges)[1], top, circle))
    levels = np.arange(rows)[::-1] / rows
    rings = drift_height(np.array([circle, 2 * circle]), top, circle)
    band = np.searchsorted(rings, levels + 1 / rows)
    inks = pixel_values(*drift_colours(colours))[band]
    return image_of(inks[:, None] * (levels[:, None] < heights))


def advice_image(review: Review, edges: Edges, rows: int, colours: Palette) -> QImage:
    """Draw the advice. Verdicts within one column are stacked by their shares of its time."""
    levels = (np.arange(rows)[::-1, None] + 0.5) / rows
    pixels, floor = np.zeros((rows, len(edges) - 1), np.uint32), np.zeros(len(edges) - 1)
    shares = review.shares(edges)
    for verdict in reversed(HEIGHTS):
        ceiling = floor + shares[verdict] * HEIGHTS[verdict]
        (ink,) = pixel_values(advice_colour(colours, verdict))
        pixels[(floor <= levels) & (levels < ceiling)] = ink
        floor = ceiling
    return image_of(pixels)


def pixel_values(*colours: str) -> NDArray[np.uint32]:
    return np.array([QColor(colour).rgba() for colour in colours], np.uint32)


def image_of(pixels: NDArray[np.uint32]) -> QImage:
    rows, columns = pixels.shape
    form = QImage.Format.Format_ARGB32_Premultiplied
    return QImage(np.ascontiguousarray(pixels).data, columns, rows, form).copy()


_NAME_GAP = 8  # design pixels
_LONGEST_LIST = 260  # design pixels; a longer list would stray far from its marks
_MOST_MARKS_NAMED = 12  # A denser crowd has no name, as one name would say little about it.


def fit_names(
    marks: Sequence[tuple[float, str]], left: float, right: float, width: Callable[[str], float]
) -> Iterator[tuple[float, str]]:
    """Yield the x and the text of labels for `marks`, which are each an x and a name, in order.

    No two labels overlap, and all lie between `left` and `right`. Marks that stand under one label
    share it: it lists as many of their names as fit, and ends in an ellipsis if that is not all.
    """
    first, free = 0, left
    while first < len(marks):
        x, name = marks[first]
        least = width(f"{name}, \N{HORIZONTAL ELLIPSIS}")
        x = max(min(x, right - least), free)
        following = max(first + 1, bisect_left(marks, (x + least + _NAME_GAP,)))
        room = (marks[following][0] - _NAME_GAP if following < len(marks) else right) - x
        room = min(room, right - x, max(least, _LONGEST_LIST))
        if following - first <= _MOST_MARKS_NAMED:
            names = list(dict.fromkeys(name for _, name in marks[first:following]))
            shortened = ([*names[:n], "\N{HORIZONTAL ELLIPSIS}"] for n in range(len(names), 0, -1))
            texts = map(", ".join, [names, *shortened])
            if text := next((text for text in texts if width(text) <= room + 1e-6), ""):
                yield x, text
                free = x + width(text) + _NAME_GAP
        first = following


_STEPS = (
    1,
    *(n * clock.SECOND for n in (1, 2, 5, 10, 30)),
    *(n * clock.MINUTE for n in (1, 2, 5, 10, 15, 30)),
    *(n * clock.HOUR for n in (1, 2, 3, 6, 12)),
    *(n * clock.DAY for n in (1, 2, 4, 7, 14)),
)
_MONTHS = (1, 2, 3, 6, 12, 24, 60, 120, 1200)
_MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


def time_labels(start: float, stop: float, most: int) -> dict[int, str]:
    """Return up to about `most` round ticks between `start` and `stop`, each with its label."""
    least = (stop - start) / most
    if step := next((step for step in _STEPS if step >= least), None):
        ticks = range(math.ceil(start / step) * step, math.floor(stop) + 1, step)
        return {tick: _label(tick, step) for tick in ticks}
    every = next(months for months in _MONTHS if months * 30 * clock.DAY >= least)
    first, last = clock.to_times([start, stop]).astype("datetime64[M]").astype(int).tolist()
    labels = {}
    for month in range(first + -first % every, last + 1, every):
        tick = int(np.datetime64(month, "M").astype("datetime64[s]").astype(int)) * clock.SECOND
        if tick >= start:
            labels[tick] = f"{_MONTH_NAMES[month % 12]} {1970 + month // 12}"
    return labels


def _label(tick: int, step: int) -> str:
    date, time = clock.to_text(tick).split()
    if tick % clock.DAY == 0:
        return f"{int(date[8:])} {_MONTH_NAMES[int(date[5:7]) - 1]}"
    if step >= clock.MINUTE:
        return time[:5]
    return time + (".5" if tick % clock.SECOND else "")
