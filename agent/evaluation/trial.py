"""The rows that forecasts are scored on, and the resampling that gives every score an interval.

A *sample* of a measure is an array: first its value on the rows as they are, then its value on
each resample of blocks of days, or of vessels. All measures share the resamples, so any sum, ratio
or difference of samples is itself a sample, and comparisons are paired.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from icm import BlockBootstrap
from weather_data import InputError
from weather_data.clock import DAY, HOUR, MINUTE

from ..dataset.dataset import Dataset, known_split
from ..dataset.header import SplitFigures
from ..dataset.labels import episodes, read_outcomes
from ..dataset.statistics import split_figures
from ..drift import CLASSES, INNER_RING, OUTER_RING, drift_class

Sample = NDArray[np.float64]

RESAMPLES = 1000
# Neighbouring rows share 14 of their 15 label minutes, so fitting on every fifth loses little.
THINNING = 5
_BLOCK = 3 * DAY  # long enough to hold a storm and its aftermath
_FEWEST_BLOCKS = 20
_MINUTES_READ = 4 * DAY // MINUTE  # at a time
_CLASS_COLUMNS = "label", "paper_label", "true_minute_class"
_COLUMNS = ["row_id", "log", "time", "tick", "label", "paper_label", "max_drift"]


@dataclass(frozen=True)
class Excursion:
    """An episode in which the drift reached some class."""

    log: int
    ticks: NDArray[np.int64]  # the end of each minute spent in that class or above


class Trial:
    """The rows of one split, ordered by log and time, with their bootstrap resamples.

    The classes are those of the watch `circle` (m). A dataset holds them for 5 m, and for any other
    circle they are read from its logs.
    """

    def __init__(
        self, dataset: Dataset, split: str, resamples: int = RESAMPLES, circle: float = INNER_RING
    ) -> None:
        self.dataset, self.split, self.circle = dataset, known_split(split), circle
        self.rows = dataset.rows(split, [*_COLUMNS, "true_wave_height", "drift_peak_1"])
        if self.rows.empty:
            raise InputError(f"{dataset.path} has no {split} rows to score.")
        self.ticks = self.rows["tick"].to_numpy()
        self.by_log: dict[int, NDArray[np.intp]] = self.rows.groupby("log").indices
        self.label = self.rows["label"].cat.codes.to_numpy()
        self.paper_label = self.rows["paper_label"].cat.codes.to_numpy()
        if circle != INNER_RING:
            own = pd.concat(
                self._minutes[log].loc[self.ticks[rows]] for log, rows in self.by_log.items()
            )
            self.label, self.paper_label = own["label"].to_numpy(), own["paper_label"].to_numpy()
        # Whether each row is the minute after the one before it.
        self.follows = np.diff(self.rows["row_id"], prepend=-2) == 1

        self.block_length: int | None = None  # in ticks, unless a block is a vessel
        blocks = self.rows["log"].to_numpy()
        if not dataset.split_by_vessel:
            # Logs of the same time share storms, so a block is a stretch of the calendar.
            scored = len(np.unique(self.ticks)) * MINUTE
            self.block_length = int(np.clip(scored // _FEWEST_BLOCKS // HOUR * HOUR, HOUR, _BLOCK))
            blocks = (self.ticks - self.ticks.min()) // self.block_length
        self.block = np.unique(blocks, return_inverse=True)[1]
        self.bootstrap = BlockBootstrap(self.block, resamples=resamples)
        self.weights = self.bootstrap.resample(np.eye(self.bootstrap.n_blocks))

    def total(self, values: ArrayLike) -> Sample:
        """Return the sum of `values`, which has one entry for each row."""
        return self.weights @ np.bincount(self.block, np.broadcast_to(values, self.block.shape))

    def totals(self, bins: NDArray[np.intp], count: int, values: ArrayLike) -> Sample:
        """Return the sum of `values` in each of `count` bins, with shape (samples, count)."""
        size = self.weights.shape[1] * count
        sums = np.bincount(self.block * count + bins, np.broadcast_to(values, bins.shape), size)
        return self.weights @ sums.reshape(-1, count)

    def mean(self, values: ArrayLike, where: ArrayLike | None = None) -> Sample:
        """Return the mean over the rows that `where` selects, or NaN if it selects none."""
        where = True if where is None else where
        return ratio(self.total(np.where(where, values, 0)), self.total(where))

    def excursions(self, level: int, after: int) -> list[Excursion]:
        """Return the episodes that reached class `level` or above.

        A minute of an episode counts only if the `after` minutes before it are all scored rows.
        """
        found = []
        for log, minutes in self._minutes.items():
            ticks, reached = minutes.index.to_numpy(), minutes["true_minute_class"].to_numpy()
            counts = reached >= level
            before = ticks[counts, None] - MINUTE * np.arange(1, after + 1)
            scored = self.ticks[self.by_log[log]] // MINUTE
            counts[counts] = np.isin(before // MINUTE, scored, kind="table").all(axis=1)
            crossings = (ticks[each[counts[each]]] for each in episodes(ticks, reached))
            found += [Excursion(log, each) for each in crossings if len(each)]
        return found

    @cached_property
    def figures(self) -> SplitFigures:
        """The rows, episodes and distinct days of each class."""
        if self.circle == INNER_RING:
            return self.dataset.header.figures[self.split]
        minutes = pd.concat(self._minutes, names=["log", "tick"]).reset_index()
        minutes = minutes.merge(
            self.rows[["log", "tick", "max_drift"]].assign(split=self.split), "left"
        )
        for name in _CLASS_COLUMNS:
            minutes[name] = pd.Categorical.from_codes(minutes[name], CLASSES)
        return split_figures(minutes, self.dataset.header.periods_of)[self.split]

    def labels_of(self, rows: pd.DataFrame) -> NDArray[np.int8]:
        """Return the labels at this circle of any dataset rows with `label` and `max_drift`."""
        stored, drift = rows["label"].cat.codes.to_numpy(), rows["max_drift"].to_numpy()
        abandoned = (stored == len(CLASSES) - 1) & (drift <= OUTER_RING)
        return np.where(abandoned, stored, drift_class(drift, self.circle))

    @cached_property
    def _minutes(self) -> dict[int, pd.DataFrame]:
        """The classes of each log's minutes, by their ticks."""
        return {log: self._classes(log) for log in self.by_log}

    def _classes(self, log: int) -> pd.DataFrame:
        start, stop = int(self.ticks.min()), int(self.ticks.max()) + 2 * MINUTE
        minutes = self.dataset.minutes(log, start, stop, ["tick", "true_minute_class"])
        ticks = minutes["tick"].to_numpy()
        if self.circle == INNER_RING:
            return minutes.set_index("tick").apply(lambda column: column.cat.codes)
        source, found = self.dataset.open_log(log), []
        cuts = (np.diff(ticks) != MINUTE) | (np.arange(1, len(ticks)) % _MINUTES_READ == 0)
        for run in np.split(ticks, np.flatnonzero(cuts) + 1):
            truth = read_outcomes(source, int(run[0]), len(run), self.circle)
            found.append(np.column_stack([truth.label, truth.paper_label, truth.minute_class]))
        return pd.DataFrame(np.concatenate(found), ticks, _CLASS_COLUMNS)


def ratio(above: ArrayLike, below: ArrayLike) -> Sample:
    """Return `above / below`, or NaN where `below` is not positive."""
    return np.asarray(above) / np.where(np.asarray(below) > 0, below, np.nan)
