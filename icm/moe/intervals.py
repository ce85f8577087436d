"""Estimates with confidence intervals, for independent cases and for time series."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """A value and the ends of its interval. What is undefined is None, never 0."""

    value: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, *numbers: float | None) -> "Estimate":
        """From value, low and high, of which NaN and infinity become None."""
        return cls(*(float(n) if n is not None and math.isfinite(n) else None for n in numbers))


def wilson(hits: float, cases: float, level: float = 0.95) -> Estimate:
    """The share `hits / cases` with its Wilson score interval, for independent cases."""
    if not 0 < level < 1:
        raise ValueError(f"The confidence level must lie between 0 and 1, as 0.95 does: {level}.")
    hits, cases = float(hits), float(cases)  # a product of large integers would wrap
    if cases == 0:
        return Estimate(None)
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (hits + z * z / 2) / (cases + z * z)
    half = z * math.sqrt(hits * (cases - hits) / cases + z * z / 4) / (cases + z * z)
    return Estimate.of(
        hits / cases, centre - half if hits else 0, centre + half if hits < cases else 1
    )


class BlockBootstrap:
    """Intervals for cases that depend on their neighbours, by redrawing whole blocks.

    `blocks` names each row's block, such as its week. Every call uses the same redraws, so the
    `mean` of a difference between two models gives a paired interval. One block gives no interval.
    """

    def __init__(
        self, blocks: ArrayLike, *, level: float = 0.95, resamples: int = 1000, seed: int = 0
    ) -> None:
        names, self._block = np.unique(np.asarray(blocks), return_inverse=True)
        self.n_blocks, self.level = len(names), level
        self._resamples, self._seed = resamples, seed

    def estimate(self, statistic: Callable[..., np.ndarray], *columns: ArrayLike) -> Estimate:
        """Any function of the sums of `columns`, as in `estimate(np.divide, recalls, hours)`."""
        sums = [np.bincount(self._block, np.asarray(c, float), self.n_blocks) for c in columns]
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.summarise(statistic(*self.redraw(np.column_stack(sums)).T))

    def ratio(self, numerator: ArrayLike, denominator: ArrayLike) -> Estimate:
        """The sum of one column over the sum of another."""
        return self.estimate(np.divide, numerator, denominator)

    def mean(self, values: ArrayLike) -> Estimate:
        return self.ratio(values, np.ones(len(self._block)))

    def proportion(self, hits: ArrayLike, among: ArrayLike | None = None) -> Estimate:
        """The share of the rows marked `among` (all by default) that are `hits`.

        Never narrower than Wilson's interval: redrawing alone would call "0 in 50" certain.
        """
        among = np.ones(len(self._block), bool) if among is None else np.asarray(among, bool)
        hits = np.asarray(hits, bool) & among
        return self.widen(self.ratio(hits, among), wilson(hits.sum(), among.sum(), self.level))

    def widen(self, resampled: Estimate, independent: Estimate) -> Estimate:
        """The resampled estimate, with its interval, if it has one, widened to cover the other."""
        ends = [end for end in (*resampled[1:], *independent[1:]) if end is not None]
        return (
            resampled if resampled.low is None else Estimate(resampled.value, min(ends), max(ends))
        )

    def counts(self, codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
        """How often each code below `size` occurs, as `redraw` gives it."""
        cells = np.bincount(self._block * size + codes, weights, self.n_blocks * size)
        return self.redraw(cells.reshape(self.n_blocks, size).astype(float))

    def redraw(self, sums: np.ndarray) -> np.ndarray:
        """From (blocks, m) sums to (1 + resamples, m) totals: as observed, then resampled."""
        random, n = np.random.default_rng(self._seed), self.n_blocks
        totals = [sums.sum(axis=0)]
        for _ in range(self._resamples if n > 1 else 0):
            totals.append(np.bincount(random.integers(n, size=n), minlength=n) @ sums)
        return np.array(totals)

    def summarise(self, values: np.ndarray) -> Estimate:
        """The percentile interval of a statistic, given as observed and then for each redraw."""
        resampled = values[1:][np.isfinite(values[1:])]
        if not np.isfinite(values[0]) or not len(resampled):
            return Estimate.of(values[0])
        tail = (1 - self.level) / 2
        return Estimate.of(values[0], *np.quantile(resampled, [tail, 1 - tail]))
