"""The drift predictor's network in NumPy, and the presets that it can be trained with.

Features are scaled, passed through ReLU layers, and turned into calibrated class probabilities.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..drift import CLASSES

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
    def fit(cls, features: Table) -> "Scaling":
        size = np.abs(features).sum(axis=0, dtype=float)
        typical = np.maximum(size / np.maximum(np.count_nonzero(features, axis=0), 1), 1e-6)
        squashed = np.arcsinh(features / typical)
        # A feature that was constant in training is set to zero, as its weights are untrained.
        varies = np.ptp(features, axis=0) > 0
        stretch = varies / np.maximum(squashed.std(axis=0), _LEAST_SPREAD)
        return cls(typical, squashed.mean(axis=0), stretch)

    def apply(self, features: Table) -> Table:
        return (np.arcsinh(features / self.typical) - self.centre) * self.stretch


@dataclass(frozen=True)
class Network:
    """A trained network. Its outputs are bands of drift, and `band_class` gives each one's class.

    `calibration` has two rows of slope and intercept. The first is for the log-odds of 5 m or more,
    and the second for the log-odds of over 10 m, given 5 m or more.
    """

    scaling: Scaling
    layers: tuple[tuple[Table, Table], ...]  # kernel and bias
    band_class: NDArray[np.int8]
    calibration: Table

    def logits(self, features: Table) -> Table:
        """Return logits of shape (rows, bands), from features of shape (rows, inputs)."""
        # In float64 a row's result, once rounded, does not depend on the batch that it is in.
        layers = [(kernel.astype(float), bias) for kernel, bias in self.layers]
        logits = np.empty((len(features), len(self.band_class)))
        for first in range(0, len(features), _CHUNK):
            values = self.scaling.apply(features[first : first + _CHUNK])
            for kernel, bias in layers[:-1]:
                values = values @ kernel
                values += bias
                np.maximum(values, 0, out=values)
            logits[first : first + _CHUNK] = values @ layers[-1][0] + layers[-1][1]
        return logits

    def log_odds(self, features: Table) -> Table:
        """Return uncalibrated log-odds (rows, 2): of 5 m or more, and of over 10 m given that."""
        logits = self.logits(features)
        bands = np.exp(logits - logits.max(axis=1, keepdims=True))
        under, between, over = (bands @ np.eye(len(CLASSES))[self.band_class] + _TINY).T
        return np.log(np.stack([(between + over) / under, over / between], axis=1))

    def probabilities(self, features: Table) -> NDArray[np.float32]:
        """Return the calibrated class probabilities, with shape (rows, 3)."""
        slope, intercept = self.calibration.T
        odds = np.exp(slope * self.log_odds(features) + intercept)
        (risk, far), (safe, near) = (odds / (1 + odds)).T, (1 / (1 + odds)).T
        return np.stack([safe, risk * near, risk * far], axis=1).astype(np.float32)

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = self.scaling._asdict()
        for number, (kernel, bias) in enumerate(self.layers):
            arrays |= {f"kernel_{number}": kernel, f"bias_{number}": bias}
        return arrays | {"band_class": self.band_class, "calibration": self.calibration}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Network":
        depth = sum(name.startswith("kernel_") for name in arrays)
        return cls(
            Scaling(*(arrays[name] for name in Scaling._fields)),
            tuple((arrays[f"kernel_{n}"], arrays[f"bias_{n}"]) for n in range(depth)),
            arrays["band_class"],
            arrays["calibration"],
        )


class Preset(NamedTuple):
    """A network's size and training settings."""

    hidden: tuple[int, ...]  # units in each ReLU layer
    # Extra band edges in metres. Predicting bands within a class lets the network learn from quiet
    # minutes too.
    band_edges: tuple[float, ...]
    learning_rate: float  # Adam's, at the start of a cosine decay
    weight_decay: float
    epochs: int


PRESETS = {
    "default": Preset((96, 48), (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 6, 7.5, 14, 25), 3e-3, 0.05, 24),
    # Van der Waa, van Diggelen, Neerincx and Raaijmakers, ICAART 2018
    "paper": Preset((1536, 256, 64), (), 1e-3, 0.0, 8),
}
