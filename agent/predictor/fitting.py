"""Training with Keras. No other module imports TensorFlow, and inference never needs it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data import InputError

from ..drift import INNER_RING, class_probabilities, drift_band, drift_class
from .network import Network, Preset, Scaling, Table

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # it announces itself, and is no faster here

import keras

_BATCH = 512
_STEPS_PER_CALL = 32
_CALLS_PER_EPOCH = 1, 24  # fewest and most
_QUIET_DRIFT = 0.6 * INNER_RING
_QUIET_CHANCE = 0.1  # a quiet row's chance of being drawn, relative to other rows
_SAMPLE = 100_000  # rows that the scaling is fitted on, and that each epoch is validated on

Withhold = Callable[[NDArray[np.float32], np.random.Generator], NDArray[np.float32]]


class Examples(NamedTuple):
    features: NDArray[np.float32]  # (rows, inputs)
    max_drift: NDArray[np.float32]  # m, in the next 15 minutes

    def draw(self, count: int, random: np.random.Generator) -> tuple[NDArray[np.intp], Table]:
        """Draw row numbers, undersampling quiet minutes, and return weights that undo the bias."""
        chance = np.where(self.max_drift < _QUIET_DRIFT, _QUIET_CHANCE, 1.0)
        rows = random.choice(len(chance), count, p=chance / chance.sum())
        return rows, (chance.mean() / chance[rows]).astype(np.float32)


class Trained(NamedTuple):
    network: Network  # not yet calibrated
    losses: list[float]  # log-loss on the validation rows after each epoch


@contextmanager
def _in_float32() -> Iterator[None]:
    """Overrule the precision in the user's keras.json for a while. In float16, losses overflow."""
    floatx, policy = keras.config.floatx(), keras.config.dtype_policy()
    keras.config.set_floatx("float32")
    keras.config.set_dtype_policy("float32")
    try:
        yield
    finally:
        keras.config.set_floatx(floatx)
        keras.config.set_dtype_policy(policy)


@_in_float32()
def fit_network(
    train: Examples,
    validation: Examples,
    preset: Preset,
    seed: int = 0,
    progress: Callable[[float, float], None] | None = None,
    *,
    withhold: Withhold = lambda features, _: features,
    start: Network | None = None,
) -> Trained:
    """Train with Adam, and keep the epoch that does best on `validation`.

    `withhold` turns rows of features into the network's inputs, and may mask some at random.
    Training goes on from the scaling and the weights of `start`, if that is given.
    """
    random = np.random.default_rng(seed)
    sample = withhold(train.features[:: -(-len(train.features) // _SAMPLE)], random)
    scaling = start.scaling if start else Scaling.fit(sample)
    bands = drift_band(train.max_drift, preset.edges).astype(np.int32)
    calls = int(np.clip(len(bands) // (4 * _BATCH * _STEPS_PER_CALL), *_CALLS_PER_EPOCH))
    steps = calls * _STEPS_PER_CALL
    model = build(sample.shape[1], preset.hidden, len(preset.edges) + 1, seed)
    if start:
        model.set_weights([array for layer in start.layers for array in layer])
    rate = keras.optimizers.schedules.CosineDecay(preset.learning_rate, steps * preset.epochs)
    model.compile(
        keras.optimizers.Adam(rate, weight_decay=preset.weight_decay or None),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        steps_per_execution=_STEPS_PER_CALL,
        jit_compile=False,
    )
    checked, weights = validation.draw(min(_SAMPLE, 4 * len(validation.features)), random)
    check = withhold(validation.features[checked], random)
    truth = np.arange(len(checked)), drift_class(validation.max_drift[checked])
    networks, losses = [], []
    for epoch in range(preset.epochs):
        rows, weight = train.draw(steps * _BATCH, random)
        inputs = scaling.apply(withhold(train.features[rows], random)).astype(np.float32)
        model.fit(inputs, bands[rows], _BATCH, sample_weight=weight, shuffle=False, verbose=0)
        networks.append(export(model, scaling))
        stated = class_probabilities(networks[-1].probabilities(check), preset.edges)[truth]
        losses.append(float(np.average(-np.log(stated + 1e-9), weights=weights)))
        if not np.isfinite(losses[-1]):
            raise InputError(
                f"Training failed: the loss after epoch {epoch + 1} is not a number. Check the "
                "datasets for infinite or missing values, or try another --seed."
            )
        stale = epoch - np.argmin(losses) >= preset.patience
        if progress:
            progress(preset.epochs if stale else epoch + 1, preset.epochs)
        if stale:
            break
    return Trained(networks[np.argmin(losses)], losses)


def build(inputs: int, hidden: tuple[int, ...], outputs: int, seed: int) -> keras.Model:
    """A Keras network whose first weights depend on `seed` alone."""
    seeds = np.random.default_rng(seed).integers(2**30, size=len(hidden) + 1).tolist()
    layers = [
        keras.layers.Dense(
            units,
            activation="relu" if depth < len(hidden) else None,
            kernel_initializer=keras.initializers.GlorotUniform(seeds[depth]),
        )
        for depth, units in enumerate([*hidden, outputs])
    ]
    return keras.Sequential([keras.Input((inputs,)), *layers])


def export(model: keras.Model, scaling: Scaling) -> Network:
    """Copy the Keras model's weights into an uncalibrated NumPy `Network`."""
    weights = model.get_weights()
    layers = tuple(zip(weights[::2], weights[1::2], strict=True))
    bands = np.arange(len(weights[-1]), dtype=np.int8)
    return Network(scaling, layers, bands, np.tile([1.0, 0.0], (len(bands) - 1, 1)))
