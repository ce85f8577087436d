"""What a model or baseline enters for scoring, and the advice that it then gets."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from weather_data import InputError

from ..drift import CLASSES, PROBABILITIES

Probabilities = NDArray[np.float64]  # of the three classes, with shape (rows, 3)
# How the probabilities were made. Only a file or an array can have seen the future.
Route = Literal["model", "predictor", "file", "baseline"]

ROUNDING = 0.0151  # three probabilities given to two decimals may be this far from adding to 1
TINY = 1e-6  # and one may be this far outside 0 to 1


@dataclass(frozen=True)
class Entry:
    """One model's or baseline's probabilities for each row of a trial."""

    name: str
    route: Route
    probabilities: Probabilities
    seen: float | None = None  # the share of the rows whose weather it was trained on, if known
    # The oracle has few re-runs. It advises by smoothed probabilities, and a part of each row's
    # squared error comes only from that fewness.
    smoothed: Probabilities | None = None
    sampling_error: NDArray[np.floating] | float = 0.0


@dataclass(frozen=True)
class Forecast:
    """An entry, and the columns of `Advisor.timeline` that its probabilities give."""

    entry: Entry
    advice: pd.DataFrame

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def freed(self) -> NDArray[np.bool_]:
        """Whether the rule grants leave, or on a real ship would have granted it."""
        return (self.advice["may_leave"] | self.advice["would_allow_leave"]).to_numpy()

    @property
    def chances(self) -> Probabilities:
        """The class probabilities after ICM. Where there are none, they are those entered."""
        chances = self.advice[list(PROBABILITIES)].to_numpy(np.float64)
        return np.where(np.isnan(chances), self.entry.probabilities, chances)

    @property
    def risk(self) -> NDArray[np.float32]:
        """The one risk that drives the rule. It is NaN where a needed reading is missing."""
        return self.advice["risk"].to_numpy()

    @property
    def blocked(self) -> NDArray[np.bool_]:
        """Whether a guard or an unfamiliar situation forbids leave at any risk."""
        return ((self.advice["guards"] > 0) | self.advice["unfamiliar"]).to_numpy()

    @property
    def predicted(self) -> NDArray[np.intp]:
        """The most probable class after ICM."""
        return self.chances.argmax(axis=1)


def checked(name: str, probabilities: ArrayLike, rows: int) -> Probabilities:
    """Return `probabilities` scaled to add up to exactly 1, or refuse them if they are none."""
    values = np.asarray(probabilities, dtype=np.float64)
    if values.shape != (rows, len(CLASSES)):
        raise InputError(
            f"{name}: give three probabilities for each of the {rows:,} rows, in an array of shape "
            f"({rows}, 3), not {values.shape}."
        )
    sound = (values >= -TINY).all(axis=1) & (np.abs(values.sum(axis=1) - 1) <= ROUNDING)
    if not sound.all():
        raise InputError(
            f"{name}: give three probabilities that add up to 1, not "
            f"{values[sound.argmin()].round(4).tolist()}."
        )
    values = values.clip(0, 1)
    return values / values.sum(axis=1, keepdims=True)
