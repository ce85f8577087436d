"""The baselines that a model has to beat. They never see the labels of the test rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from weather_data import InputError

from ..dataset.splits import Split
from ..drift import CLASSES, drift_class
from ..predictor.learning import FEWEST_ROWS
from ..predictor.model import BUNDLED, load_model
from .forecast import Entry, Probabilities
from .trial import THINNING, Trial

ALWAYS, PERSISTENCE, BOOSTING, ORACLE = NAMES = ("always <5m", "persistence", "boosting", "oracle")

_RECENT_DRIFT = "drift_mean_30"
_LEAST_DRIFT = 0.01  # m
_MOST_ROWS = 75_000


def entries(trial: Trial, with_boosting: bool = True) -> list[Entry]:
    """Fit the baselines, and return their probabilities. The oracle is not among them."""
    methods = {ALWAYS: always, PERSISTENCE: persistence}
    if with_boosting and not too_little_to_fit(trial):
        methods[BOOSTING] = boosting
    return [Entry(name, "baseline", method(trial)) for name, method in methods.items()]


def too_little_to_fit(trial: Trial) -> bool:
    """Whether the dataset is only for testing, or is a real ship's with hardly an excursion.

    Persistence then learns from the bundled model's past cases, and there is no boosting.
    """
    dataset = trial.dataset
    if not sum(dataset.header.figures["train"].rows):
        return True
    if not dataset.real_ship:
        return False
    outside = trial.labels_of(dataset.rows("train", ["label", "max_drift"])) > 0
    return int(min(outside.sum(), (~outside).sum())) < FEWEST_ROWS


def always(trial: Trial) -> Probabilities:
    """Predict a drift within the watch circle for every row."""
    return np.tile(np.eye(len(CLASSES))[0], (len(trial.rows), 1))


def persistence(trial: Trial) -> Probabilities:
    """Predict by logistic regression on one feature: the measured drift of the last half hour.

    That feature is the mean of each minute's largest drift.
    """
    from sklearn.linear_model import LogisticRegression

    def inputs(drift: NDArray) -> NDArray:
        return np.log(np.maximum(drift, _LEAST_DRIFT, dtype=np.float64))

    if too_little_to_fit(trial):
        memory = load_model(BUNDLED).memory
        drift = memory.features[:, [memory.names.index(_RECENT_DRIFT)]]
        labels = drift_class(memory.max_drift, trial.circle)
    else:
        drift, labels = _thinned(trial, "train", [_RECENT_DRIFT])
    asked = trial.dataset.rows(trial.split, [_RECENT_DRIFT]).to_numpy()

    def beyond(level: int) -> NDArray:
        rows = labels >= level
        model = LogisticRegression(alpha=0.01, solver="newton-cholesky")
        model.fit(inputs(drift[rows]), labels[rows] > level)
        return model.predict_proba(inputs(asked))[:, 1]

    return _ring_by_ring(trial, labels, beyond)


def boosting(trial: Trial) -> Probabilities:
    """Predict by gradient-boosted trees on all features, stopped early on the validation rows."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    names = trial.dataset.features
    inputs, labels = _thinned(trial, "train", names)
    held_inputs, held_labels = _thinned(trial, "validation", names)
    asked, _ = trial.dataset.arrays(trial.split)

    def beyond(level: int) -> NDArray:
        rows, held = labels >= level, held_labels >= level
        stops = len(np.unique(held_labels[held] > level)) == 2
        model = HistGradientBoostingClassifier(
            learning_rate=0.08,
            max_iter=400 if stops else 60,
            max_leaf_nodes=12,
            min_samples_leaf=int(np.clip(rows.sum() // 100, 5, 100)),
            l2_regularization=10.0,
            max_features=0.3,
            max_bins=127,
            early_stopping=stops,
            n_iter_no_change=15,
            random_state=0,
        )
        check = {"X_val": held_inputs[held], "y_val": held_labels[held] > level} if stops else {}
        model.fit(inputs[rows], labels[rows] > level, **check)
        return model.predict_proba(asked)[:, 1]

    return _ring_by_ring(trial, labels, beyond)


def _ring_by_ring(
    trial: Trial, labels: NDArray[np.int8], beyond: Callable[[int], NDArray]
) -> Probabilities:
    """Combine the chances of passing each ring into the chances of the three classes.

    `beyond(k)` gives the chance of a class above k, given that the class is at least k.
    """
    passes = []
    for level in range(len(CLASSES) - 1):
        seen = np.unique(labels[labels >= level] > level)
        passes.append(
            beyond(level) if len(seen) == 2 else np.full(len(trial.rows), seen.any(), float)
        )
    inner, outer = passes
    return np.column_stack([1 - inner, inner * (1 - outer), inner * outer])


def _thinned(trial: Trial, split: Split, names: list[str]) -> tuple[NDArray, NDArray[np.int8]]:
    """Return the features `names` and the labels of a regular subsample of the split's rows."""
    count = sum(trial.dataset.header.figures[split].rows)
    if not count:
        raise InputError(f"{trial.dataset.path} has no {split} rows to fit the baselines on.")
    rows = trial.dataset.rows(
        split, [*names, "label", "max_drift"], max(THINNING, -(-count // _MOST_ROWS))
    )
    return rows[names].to_numpy(np.float32), trial.labels_of(rows)
