"""Round times to label a timeline with, from half seconds to years."""

import math

import numpy as np

from weather_data import clock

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
    """At most about `most` round ticks from `start` to `stop`, each with its label."""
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
