"""The paper's four synthetic 2-D data sets, each classified by a support vector machine."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.svm import SVC

from icm import PublishedICM

from .accuracy import Draw, Outputs, Result, score

_TRAIN, _VALIDATE, _TEST = 4000, 1000, 1000
_MAP_PIXELS = 120
_MAP_REACH = 7.0  # far beyond the clusters, to show each measure where it has no cases


class SyntheticSet(NamedTuple):
    """Two classes of two round clusters each, on opposite corners of the square (+-1, +-1).

    `spread` and `noise` are not from the paper. They were chosen so that the best possible
    accuracy is near the published one.
    """

    name: str
    spread: float
    noise: float  # the share of labels that are flipped
    sigma: float
    mu_time: float
    published_accuracy: float | None

    def sample(self, n: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        corners = random.choice([-1, 1], (n, 2))
        labels = (corners[:, 0] == corners[:, 1]) ^ (random.random(n) < self.noise)
        return corners + random.normal(0, self.spread, (n, 2)), labels.astype(int)


SETS = (
    SyntheticSet("Separate clusters", 0.39, 0.0, 0.75, 5, 0.99),
    SyntheticSet("Overlap", 0.95, 0.0, 0.25, 5, 0.75),
    SyntheticSet("Label noise", 0.39, 0.18, 0.5, 8, None),
    SyntheticSet("Overlap and label noise", 0.7, 0.185, 0.5, 8, 0.725),
)


class Maps(NamedTuple):
    """Each measure's certainty over the plane, for one draw; NaN where it says "unfamiliar"."""

    reach: float
    certainty: dict[str, np.ndarray]  # rows run from south to north
    memory: Outputs


def run(each: SyntheticSet, draws: int, seed: int, step: Callable[[], None]) -> tuple[Result, Maps]:
    random = np.random.default_rng([seed, SETS.index(each)])
    X, y = each.sample(_TRAIN + _VALIDATE, random)
    machine = FrozenEstimator(SVC().fit(X[:_TRAIN], y[:_TRAIN]))
    model = CalibratedClassifierCV(machine, method="sigmoid").fit(X[_TRAIN:], y[_TRAIN:])

    def outputs(X: np.ndarray, truth: np.ndarray) -> Outputs:
        scores = model.predict_proba(X)
        return Outputs(X, scores.argmax(axis=1), truth, scores, np.arange(len(X)))

    stream, test, fitted = outputs(X, y), outputs(*each.sample(_TEST, random)), []
    for _ in range(draws):
        state = int(random.integers(2**31))
        published = PublishedICM(sigma=each.sigma, mu_time=each.mu_time, random_state=state)
        fitted.append(Draw.fit(published, stream.rows(random.permutation(len(X)))))
        step()

    axis = np.linspace(-_MAP_REACH, _MAP_REACH, _MAP_PIXELS)
    plane = outputs(np.dstack(np.meshgrid(axis, axis)).reshape(-1, 2), np.zeros(len(axis) ** 2))
    draw = fitted[0]
    certainty = {name: draw.certainty(name, plane) for name in ("published", "baseline", "default")}
    unfamiliar = draw.default.unfamiliar(plane.X, plane.predicted, plane.scores)
    certainty["default"][unfamiliar] = np.nan
    maps = {name: values.reshape(len(axis), -1) for name, values in certainty.items()}
    result = each._asdict() | {"accuracy": float(test.right.mean())} | score(fitted, test)
    return result, Maps(_MAP_REACH, maps, draw.memory)
