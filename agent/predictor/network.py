"""The drift predictor's network in NumPy, and the presets that it can be trained with.

Features are scaled, passed through ReLU layers, and turned into calibrated chances of the bands of
drift.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..drift import CLASS_EDGES, EDGES
from ..features.groups import Group

Table = NDArray[np.floating[Any]]

_CHUNK = 1024  # rows at a time, so that the layers stay in the processor's cache
_LEAST_SPREAD = 0.3  # a feature that hardly varied in training must not be magnified
_TINY = 1e-12


class Scaling(NamedTuple):
    """The feature scaling (asinh(x / typical) - centre) x stretch. asinh shortens long tails."""

    typical: Table
    centre: Table
    stretch: Table

    @classmethod
    def fit(cls, features: Table) -> Scaling:
        """Fit the scaling to `features`, leaving out those that are withheld (NaN)."""
        sizes = np.abs(np.nan_to_num(features))
        count = np.maximum(np.count_nonzero(sizes, axis=0), 1)
        typical = np.maximum(sizes.sum(axis=0, dtype=float) / count, 1e-6)
        squashed = np.arcsinh(features / typical)
        # A feature that was constant in training is set to zero, as its weights are untrained.
        varies = np.nanmax(features, axis=0) > np.nanmin(features, axis=0)
        stretch = varies / np.maximum(np.nanstd(squashed, axis=0), _LEAST_SPREAD)
        return cls(typical, np.nanmean(squashed, axis=0), stretch)

    def apply(self, features: Table) -> Table:
        """Scale `features`. A withheld one, which is NaN, becomes zero."""
        scaled = (np.arcsinh(features / self.typical) - self.centre) * self.stretch
        scaled[np.isnan(scaled)] = 0
        return scaled


@dataclass(frozen=True)
class Network:
    """A trained network.

    `output_band` gives the band that each output belongs to. Only in models of format 1 and 2 has a
    band several outputs. `calibration` has a slope and an intercept for each edge. They apply to
    the log-odds of reaching that edge, given that the edge before it is reached.
    """

    scaling: Scaling
    layers: tuple[tuple[Table, Table], ...]  # kernel and bias
    output_band: NDArray[np.int8]
    calibration: Table

    def logits(self, features: Table) -> Table:
        """Return logits of shape (rows, bands), from features of shape (rows, inputs)."""
        # In float64 a row's result, once rounded, does not depend on the batch that it is in.
        layers = [(kernel.astype(float), bias) for kernel, bias in self.layers]
        logits = np.empty((len(features), len(self.output_band)))
        for first in range(0, len(features), _CHUNK):
            values = self.scaling.apply(features[first : first + _CHUNK])
            for kernel, bias in layers[:-1]:
                values = values @ kernel
                values += bias
                np.maximum(values, 0, out=values)
            logits[first : first + _CHUNK] = values @ layers[-1][0] + layers[-1][1]
        return logits

    def log_odds(self, features: Table) -> Table:
        """Return the uncalibrated log-odds that `calibration` applies to, shaped (rows, edges)."""
        logits = self.logits(features)
        outputs = np.exp(logits - logits.max(axis=1, keepdims=True))
        bands = outputs @ np.eye(len(self.calibration) + 1)[self.output_band] + _TINY
        beyond = np.cumsum(bands[:, :0:-1], axis=1)[:, ::-1]
        return np.log(beyond / bands[:, :-1])

    def probabilities(self, features: Table) -> NDArray[np.float32]:
        """Return the calibrated chance of each band, with shape (rows, bands)."""
        slope, intercept = self.calibration.T
        odds = np.exp(slope * self.log_odds(features) + intercept)
        chances = np.ones((len(odds), len(slope) + 1))
        chances[:, 1:] = np.cumprod(odds / (1 + odds), axis=1)  # of reaching each band,
        chances[:, :-1] /= 1 + odds  # and of going no further
        return chances.astype(np.float32)

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = self.scaling._asdict()
        for number, (kernel, bias) in enumerate(self.layers):
            arrays |= {f"kernel_{number}": kernel, f"bias_{number}": bias}
        return arrays | {"band_class": self.output_band, "calibration": self.calibration}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Network:
        depth = sum(name.startswith("kernel_") for name in arrays)
        return cls(
            Scaling(*(arrays[name] for name in Scaling._fields)),
            tuple((arrays[f"kernel_{n}"], arrays[f"bias_{n}"]) for n in range(depth)),
            arrays["band_class"],
            arrays["calibration"],
        )


class Preset(NamedTuple):
    """A network's size and training settings."""

    name: str
    hidden: tuple[int, ...]  # units in each ReLU layer
    edges: tuple[float, ...]  # m, of the bands of drift
    learning_rate: float  # Adam's, at the start of a cosine decay
    weight_decay: float
    epochs: int
    patience: int = 8  # Training stops after so many epochs without a better validation loss.
    optional: tuple[Group, ...] = ()  # withheld at random, so that it can do without them


PRESETS = {
    "default": Preset("default", (96, 48), EDGES, 3e-3, 0.05, 24),
    # Van der Waa, van Diggelen, Neerincx and Raaijmakers, ICAART 2018
    "paper": Preset("paper", (1536, 256, 64), CLASS_EDGES, 1e-3, 0.0, 8),
}
FLEET_PRESET = Preset("fleet", (192, 96, 48), EDGES, 2e-3, 0.1, 100, 100, tuple(Group))
# For going on from a trained network, which keeps its own size, edges and optional groups.
ADAPTING = Preset("adapted", (), EDGES, 5e-5, 0.0, 12)
