"""How the forecast has done on one ship: what it expected of her, and what she did.

Her record keeps only lively quarters of an hour. The score counts them all, because an excursion
out of calm is the worst miss.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim import Source
from weather_data.clock import MINUTE
from weather_data.spans import cut

from ..dataset.labels import left_circle
from ..predictor import cases
from ..predictor.cases import SLOT, Columns
from .judgement import Judge
from .record import BLOCK, SPAN
from .verdict import ShipScore


class _Quarters(NamedTuple):
    tick: NDArray[np.int64]  # at which each begins
    risk: NDArray[np.float32]  # that the predictor gave then
    left: NDArray[np.float64]  # 1 if she then left the watch circle, 0 if not, NaN if not known


class Scorekeeper:
    """Scores the forecast on one source, and keeps the quarters that a live feed lets go of.

    Args:
        minutes: It returns the features of the source's minutes in the ticks [start, stop).
    """

    def __init__(
        self, source: Source, minutes: Callable[[int, int], Columns], judge: Judge
    ) -> None:
        self.source, self._minutes, self._judge = source, minutes, judge
        self._blocks: dict[int, _Quarters] = {}  # by the tick at which each begins
        self._latest: tuple[int, ShipScore] | None = None

    def at(self, tick: int) -> ShipScore:
        """Return the score over the last 30 days' quarters of an hour that have ended by `tick`."""
        now = min(tick, self.source.stop - 1) // SLOT * SLOT
        if (latest := self._latest) is None or latest[0] != now:
            latest = self._latest = now, self._scored(now)
        return latest[1]

    def _scored(self, now: int) -> ShipScore:
        first = (now - SPAN) // BLOCK * BLOCK
        self._blocks = {start: each for start, each in self._blocks.items() if start >= first}
        parts = [self._block(start, stop) for start, stop in cut(first, now, BLOCK, 0)]
        ticks, risk, left = map(np.concatenate, zip(*parts, strict=True))
        recent, hidden = ticks >= now - SPAN, np.isnan(left)
        risk, passed = risk[recent & ~hidden], left[recent & ~hidden] > 0
        missed = np.count_nonzero(passed & (risk <= self._judge.cap))
        counts = len(risk), int(passed.sum()), float(risk.sum()), int(missed)
        return ShipScore(*counts, int((recent & hidden).sum()), self._judge.circle)

    def _block(self, start: int, stop: int) -> _Quarters:
        if stop - start < BLOCK:
            return self._read(start, stop)
        if start not in self._blocks:
            self._blocks[start] = self._read(start, stop)
        return self._blocks[start]

    def _read(self, start: int, stop: int) -> _Quarters:
        """Return the quarters that begin in [start, stop) and have a forecast."""
        minutes = self._minutes(start, stop - SLOT + MINUTE)
        minutes = cases.rows_of(minutes, (minutes["tick"] % SLOT == 0) & ~cases.blinded(minutes))
        ticks, risk = minutes["tick"], self._judge.forecast(minutes)[:, 1:].sum(axis=1)
        left = [left_circle(self.source, tick, self._judge.circle) for tick in ticks.tolist()]
        known = ~np.isnan(risk)
        return _Quarters(ticks[known], risk[known], np.array(left, float)[known])
