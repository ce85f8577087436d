from typing import NamedTuple

import numpy as np
import pytest

from icm import ICM


class Outputs(NamedTuple):
    X: np.ndarray
    predicted: np.ndarray
    truth: np.ndarray
    scores: np.ndarray

    def rows(self, rows):
        return Outputs(*(column[rows] for column in self))

    @property
    def query(self):
        return self.X, self.predicted, self.scores

    @property
    def right(self):
        return self.predicted == self.truth


@pytest.fixture(scope="session")
def outputs():
    """Cases of a calibrated three-class model, which is always wrong where x3 > `blind_above`."""

    def make(n, seed=0, blind_above=np.inf):
        random = np.random.default_rng(seed)
        X = random.normal(size=(n, 5))
        logits = 3 * X[:, :3]
        scores = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        predicted, truth = logits.argmax(1), (logits + random.gumbel(size=(n, 3))).argmax(1)
        truth = np.where(X[:, 3] > blind_above, (predicted + 1) % 3, truth)
        return Outputs(X, predicted, truth, scores)

    return make


@pytest.fixture(scope="module")
def past(outputs):
    return outputs(1500, blind_above=1)


@pytest.fixture(scope="module")
def new(outputs):
    return outputs(600, seed=1, blind_above=1)


@pytest.fixture(scope="module")
def fitted(past):
    return ICM().fit(*past)
