"""Which stretches of time are for training, validation, calibration and testing."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import DAY, HOUR, MINUTE
from weather_data.spans import Span, join

from ..drift import HORIZON

Split = Literal["train", "validation", "calibration", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

# A row at t rests on the samples in (t - HISTORY, t + AHEAD], and none may cross a boundary.
HISTORY = HOUR
AHEAD = HORIZON * MINUTE
TEST_SHARE = 0.2

# Seven weeks are shorter than a season, so every season gives a week to each held-out part.
_CYCLE: tuple[Split, ...] = (
    "train", "train", "validation", "train", "train", "calibration", "train",
)  # fmt: skip
_BLOCKS = (7 * DAY, DAY, 8 * HOUR)
_FEWEST_CYCLES = 2


class Period(NamedTuple):
    """The ticks [start, stop) belong to `split`."""

    start: int
    stop: int
    split: Split


def plan_splits(spans_by_weather: Iterable[Sequence[Span]]) -> list[Period]:
    """Plan one calendar for all logs, from the simulated spans of each set of weather records.

    Logs that share weather records or overlap in time share storms, so they are split as one.
    Each other group gives its own last 20% to the test part.
    """
    groups = [join(spans) for spans in spans_by_weather]
    spans = join(itertools.chain(*groups))
    periods = []
    for start, stop in join((group[0][0], group[-1][1]) for group in groups):
        periods += _plan([span for span in spans if start <= span[0] < stop])
    return periods


def plan_stations(stations: Sequence[Span]) -> list[Period]:
    """Plan a calendar for a real ship, by dealing out only her time on station.

    She may be on station for a few hours a day, which blocks of the clock would share out badly.
    """
    ends = np.cumsum([stop - start for start, stop in stations])

    def tick_after(held: int) -> int:
        index = int(np.searchsorted(ends, held, side="right"))
        # The horizon of a last row may reach past the station, if she then departs.
        if index == len(stations):
            return stations[-1][1] + AHEAD
        return int(stations[index][1] - ends[index] + held)

    periods = _plan([(0, int(ends[-1]))])
    return [Period(tick_after(start), tick_after(stop), split) for start, stop, split in periods]


def _plan(spans: list[Span]) -> list[Period]:
    edges = np.array(spans)
    start, stop = spans[0][0], spans[-1][1]

    def simulated_before(tick: int) -> int:
        return int((np.clip(tick, edges[:, 0], edges[:, 1]) - edges[:, 0]).sum())

    before_test = round(simulated_before(stop) * (1 - TEST_SHARE))
    first, last = next(span for span in spans if simulated_before(span[1]) >= before_test)
    test = (last - (simulated_before(last) - before_test)) // MINUTE * MINUTE
    long_enough = (b for b in _BLOCKS if before_test >= b * len(_CYCLE) * _FEWEST_CYCLES)
    block = next(long_enough, max(before_test // len(_CYCLE) // MINUTE, 1) * MINUTE)

    turns = itertools.cycle(_CYCLE)
    periods: list[Period] = []
    for first in range(start, test, block):
        last = min(first + block, test)
        # A block that is cut short, or mostly a gap in the weather, does not use up a turn.
        filled = 2 * (simulated_before(last) - simulated_before(first)) > block
        split = next(turns) if filled and last - first == block else "train"
        if periods and periods[-1].split == split:
            first = periods.pop().start
        periods.append(Period(first, last, split))
    return [*periods, Period(test, stop, "test")]


def assign(ticks: NDArray[np.int64], periods: Sequence[Period]) -> NDArray[np.int8]:
    """Return each row's index into `SPLITS`, or -1 if its history or horizon leaves its period."""
    starts, stops, splits = zip(*periods, strict=True)
    index = np.searchsorted(starts, ticks - HISTORY, side="right") - 1
    inside = (index >= 0) & (ticks + AHEAD < np.take(stops, index))
    codes = np.array([SPLITS.index(split) for split in splits], dtype=np.int8)
    return np.where(inside, codes[index], np.int8(-1))
