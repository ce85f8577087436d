"""Estimates with confidence intervals, for independent cases and for time series."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    """A value with the low and high ends of its confidence interval. Any undefined part is None."""

    value: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, *numbers: float | None) -> Estimate:
        """Make an estimate from a value and its two ends, turning NaN and infinity into None."""
        return cls(*(float(n) if n is not None and math.isfinite(n) else None for n in numbers))


def wilson(hits: float, cases: float, level: float = 0.95) -> Estimate:
    """Return the share `hits / cases` with its Wilson score interval at confidence `level`.

    The cases are taken to be independent. With no cases, the estimate is undefined.
    """
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
    hits, cases = float(hits), float(cases)  # A product of large NumPy integers would overflow.
    if cases == 0:
        return Estimate(None)
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (hits + z * z / 2) / (cases + z * z)
    half = z * math.sqrt(hits * (cases - hits) / cases + z * z / 4) / (cases + z * z)
    return Estimate.of(
        hits / cases, centre - half if hits else 0, centre + half if hits < cases else 1
    )


class BlockBootstrap:
    """Confidence intervals for cases that depend on each other, by resampling whole blocks.

    Every call uses the same resamples, so the `mean` of a difference between two models has a
    paired interval. With only one block, estimates have no interval. The columns that the methods
    take have shape (rows,), like `blocks`.

    blocks: a label for each row's block, such as its week.
    level: the confidence level, between 0 and 1.
    resamples: how many times the blocks are drawn with replacement.
    seed: the seed for those draws.
    """

    def __init__(
        self, blocks: ArrayLike, *, level: float = 0.95, resamples: int = 1000, seed: int = 0
    ) -> None:
        names, self._block = np.unique(np.asarray(blocks), return_inverse=True)
        self.n_blocks, self.level = len(names), level
        self._resamples, self._seed = resamples, seed

    def estimate(self, statistic: Callable[..., np.ndarray], *columns: ArrayLike) -> Estimate:
        """Estimate any function of the sums of `columns`, as in `estimate(np.divide, a, b)`.

        `statistic` gets an array of sums for each column, and must work element by element.
        """
        sums = [np.bincount(self._block, np.asarray(c, float), self.n_blocks) for c in columns]
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.summarise(statistic(*self.resample(np.column_stack(sums)).T))

    def ratio(self, numerator: ArrayLike, denominator: ArrayLike) -> Estimate:
        """Estimate the sum of `numerator` divided by the sum of `denominator`."""
        return self.estimate(np.divide, numerator, denominator)

    def mean(self, values: ArrayLike) -> Estimate:
        """Estimate the mean of `values`."""
        return self.ratio(values, np.ones(len(self._block)))

    def proportion(self, hits: ArrayLike, among: ArrayLike | None = None) -> Estimate:
        """Estimate the share of rows in which `hits` is true, among those where `among` is true.

        By default all rows count. The interval is never narrower than Wilson's, because resampling
        alone would give 0 hits in 50 rows an interval of no width.
        """
        among = np.ones(len(self._block), bool) if among is None else np.asarray(among, bool)
        hits = np.asarray(hits, bool) & among
        return self.widen(self.ratio(hits, among), wilson(hits.sum(), among.sum(), self.level))

    def widen(self, estimate: Estimate, other: Estimate) -> Estimate:
        """Return `estimate` with its interval, if it has one, widened to cover that of `other`."""
        ends = [end for end in (*estimate[1:], *other[1:]) if end is not None]
        return estimate if estimate.low is None else Estimate(estimate.value, min(ends), max(ends))

    def counts(self, codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
        """Count the rows with each code from 0 to `size` - 1, each row counting as its weight.

        The result has shape (1 + resamples, size), with the observed counts in the first row.
        """
        cells = np.bincount(self._block * size + codes, weights, self.n_blocks * size)
        return self.resample(cells.reshape(self.n_blocks, size).astype(float))

    def resample(self, sums: np.ndarray) -> np.ndarray:
        """Add up `sums`, with shape (blocks, m), over the blocks of each resample.

        The result has shape (1 + resamples, m), with the observed totals in the first row.
        """
        random, n = np.random.default_rng(self._seed), self.n_blocks
        totals = [sums.sum(axis=0)]
        for _ in range(self._resamples if n > 1 else 0):
            totals.append(np.bincount(random.integers(n, size=n), minlength=n) @ sums)
        return np.array(totals)

    def summarise(self, values: np.ndarray) -> Estimate:
        """Return a statistic's observed value with its percentile interval.

        `values` has shape (1 + resamples,): the observed value, and then one for each resample.
        """
        resampled = values[1:][np.isfinite(values[1:])]
        if not np.isfinite(values[0]) or not len(resampled):
            return Estimate.of(values[0])
        tail = (1 - self.level) / 2
        return Estimate.of(values[0], *np.quantile(resampled, [tail, 1 - tail]))
