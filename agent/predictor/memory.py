"""A model's memory of past cases: a fair sample of its forecasts, and the drift that followed."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from icm import ICM
from weather_data import InputError

from ..drift import INNER_RING, OUTER_RING
from . import cases
from .cases import Columns
from .predictor import Predictor

# Among the cases with a like forecast, the most similar are found by these features.
SIMILARITY = (
    *("wind_speed", "wave_height", "wave_period"),
    *("load_share", "turn_group_strain", "effort_60", "thrust_share_30", "drift_mean_30"),
)
SIZE = 30_000  # cases, which take about 2.5 MB

_STRATA_PER_BAND = 2
_VOTING = "names", "features", "bands", "max_drift"
_SHOWN = "log", "tick", "weather", "drift_next"


@dataclass(frozen=True)
class Memory:
    """Past cases. They were chosen without regard to their outcome, so counting them is fair.

    Attributes:
        names: The features by which similar cases are found.
        features: Their values, shaped (cases, names).
        bands: The chance that the network gave to each band of drift, shaped (cases, bands).
        max_drift: The largest true drift (m) in the next 15 minutes.
        log, tick: The case's log, as an index into the header's logs, and its time there.
        weather: Wind speed (m/s), Hs (m), Tp (s) and current speed (m/s), shaped (cases, 4).
        drift_next: The largest measured drift (m) in each of those minutes, shaped (cases, 15).
    """

    names: list[str]
    features: NDArray[np.floating[Any]]
    bands: NDArray[np.floating[Any]]
    max_drift: NDArray[np.float32]
    log: NDArray[np.int64]
    tick: NDArray[np.int64]
    weather: NDArray[np.floating[Any]]
    drift_next: NDArray[np.floating[Any]]

    def __len__(self) -> int:
        return len(self.tick)

    def save(self, voting: Path, shown: Path) -> None:
        """Write what the vote needs to one file, and what the operator is shown to another."""
        for path, names in (voting, _VOTING), (shown, _SHOWN):
            np.savez_compressed(path, allow_pickle=False, **{n: getattr(self, n) for n in names})

    @classmethod
    def load(cls, voting: Path, shown: Path) -> Self:
        with np.load(voting) as first, np.load(shown) as second:
            arrays = {**first, **second}
        return cls(arrays.pop("names").tolist(), **arrays)

    @classmethod
    def migrated(cls, voting: Path, shown: Path, names: Sequence[str]) -> Self:
        """Read the memory of a model of format 1 or 2, which is a saved `icm.ICM`.

        That kept a wrong forecast more readily than a right one, and gave it less weight. Thinning
        the wrong ones by that ratio leaves a fair sample.
        """
        kept = ICM.load(voting).memory_
        top, right = kept.scores.max(axis=1), kept.predicted == kept.truth
        order = np.argsort(top[right])
        if_right = np.interp(top, top[right][order], kept.weight[right][order])
        kept = kept[right | (np.random.default_rng(0).random(len(kept)) < kept.weight / if_right)]
        with np.load(shown) as book:
            rows = np.searchsorted(book["id"], kept.ids)
            columns = {name: book[name][rows] for name in _SHOWN}
        # Only the class of the true drift was stored. The measured drift places it in that class.
        least = np.array([0, INNER_RING, OUTER_RING + 0.01])[kept.truth]
        most = np.array([INNER_RING - 0.01, OUTER_RING, np.inf])[kept.truth]
        drift = np.clip(columns["drift_next"].max(axis=1), least, most).astype(np.float32)
        return cls(list(names), kept.X, kept.scores, drift, **columns)


def remember(predictor: Predictor, stretches: Iterable[Columns], seed: int) -> Memory:
    """Return the memory of how `predictor` did on `stretches` of consecutive minutes.

    Each stretch has the columns of `features.minutes`, the true `max_drift`, a flag `usable` for
    the minutes that may become cases, and the number of its `log`.
    """
    similarity = [name for name in SIMILARITY if name in predictor.inputs]
    parts: list[Columns] = []
    for minutes in stretches:
        rows = cases.slots(minutes)
        rows = rows[minutes["usable"][rows] & np.isfinite(minutes["max_drift"][rows])]
        inputs = {n: minutes[n][rows] for n in (*predictor.inputs, "lacking") if n in minutes}
        parts.append(
            {
                "features": _halved(cases.table(minutes, similarity, rows)),
                "bands": _halved(predictor.bands(inputs)),
                "max_drift": minutes["max_drift"][rows].astype(np.float32),
                "log": np.broadcast_to(minutes["log"], len(minutes["tick"]))[rows].astype(np.int64),
                "tick": minutes["tick"][rows],
                "weather": _halved(cases.table(minutes, cases.WEATHER, rows)),
                "drift_next": _halved(cases.drift_next(minutes, rows)),
            }
        )
    offered = cases.joined(parts)
    kept = _spread_evenly(offered["bands"], seed)
    if not len(kept):
        raise InputError(
            "No quarter of an hour has sound readings throughout, so the model would have no past "
            "cases. Train on logs with fewer gaps and sensor faults."
        )
    chosen = cases.rows_of(offered, kept)
    known = ~np.isnan(chosen["features"]).all(axis=0)  # A real ship lacks some of the sensors.
    chosen["features"] = chosen["features"][:, known]
    return Memory(list(itertools.compress(similarity, known)), **chosen)


def _halved(values: NDArray[np.floating[Any]]) -> NDArray[np.float16]:
    largest = np.finfo(np.float16).max
    return np.clip(values, -largest, largest).astype(np.float16)


def _spread_evenly(bands: NDArray[np.floating[Any]], seed: int) -> NDArray[np.intp]:
    """Choose up to `SIZE` rows by their forecast alone. The commonest forecasts are thinned."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(bands[:, 0])))
    stratum = (_STRATA_PER_BAND * bands[rows].astype(float) @ np.arange(bands.shape[1])).astype(int)
    turn = np.empty(len(rows), int)
    for each in np.unique(stratum):
        turn[stratum == each] = np.arange(np.count_nonzero(stratum == each))
    return np.sort(rows[np.argsort(turn, kind="stable")[:SIZE]])
