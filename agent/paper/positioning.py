"""The DP experiment: Acc against the size of the memory, on the drift predictor."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from icm import PublishedICM
from weather_data import InputError, spans
from weather_data.clock import DAY, to_text

from ..advice.advisor import Advisor
from ..dataset.dataset import Dataset
from ..dataset.splits import SPLITS
from ..drift import CLASSES, class_probabilities
from ..evaluation.report import PAPER_ACCURACY
from .accuracy import Draw, Outputs, Result, score

SIZES = (5, 10, 20, 50, 100, 200, 350)

_STREAM = 10  # cases offered per place in the memory, which is enough to fill it about twice
_MOST_PAST_ROWS = 100_000
_MOST_TEST_ROWS = 5000
_WIDTHS = (0.05, 0.1, 0.2, 0.4, 0.8)  # candidates for sigma, per square root of the feature count


def run(
    dataset: Dataset, advisor: Advisor, draws: int, seed: int, step: Callable[[], None]
) -> Result:
    """Measure Acc at each memory size, on the network's standardised inputs.

    The memories are drawn from all rows outside the test split.
    """
    if dataset.real_ship:
        raise InputError(
            f"{dataset.path} is of a real ship, and the paper's experiment is on a simulated one. "
            "Leave out --dataset."
        )
    if not all(advisor.knows(log.vessel) for log in dataset.logs):
        raise InputError(
            f"{dataset.path} is of a vessel that the model was not trained for. Train one with "
            "`dpwatch train`, and name it with --model."
        )
    inputs, random = advisor.model.header.inputs, np.random.default_rng(seed)
    columns = [*inputs, "tick", "log", "label", "paper_label"]
    tested = dataset.rows("test", columns)
    total = sum(sum(part.rows) for part in dataset.header.figures.values())
    every = (total - len(tested)) // _MOST_PAST_ROWS + 1
    others = pd.concat(dataset.rows(s, columns)[::every].copy() for s in SPLITS if s != "test")
    if tested.empty or others.empty:
        raise InputError(f"{dataset.path} needs both test rows and others. Use a longer log.")
    ticks = tested["tick"].to_numpy()
    _check_unseen(dataset, advisor, ticks, tested["log"].to_numpy())
    scaler = StandardScaler().fit(others[inputs].to_numpy(float))

    def outputs(rows: pd.DataFrame) -> Outputs:
        X, truth = rows[inputs].to_numpy(np.float32), rows["label"].cat.codes.to_numpy()
        bands = advisor.model.bands(dict(zip(inputs, X.T, strict=True)))
        scores = class_probabilities(bands, advisor.model.header.edges)
        days = rows["tick"].to_numpy() // DAY
        return Outputs(scaler.transform(X), scores.argmax(axis=1), truth, scores, days)

    past, test = outputs(others), outputs(tested)
    some = test.rows(slice(None, None, -(-len(test.X) // _MOST_TEST_ROWS)))

    def stream(size: int) -> Outputs:
        n = min(_STREAM * size, len(past.X))
        return past.rows(random.choice(len(past.X), n, replace=False))

    sigma, curve = _best_sigma(stream(100), stream(500)), []
    for size in SIZES:
        fitted = []
        for _ in range(draws):
            state = int(random.integers(2**31))
            published = PublishedICM(memory_size=size, sigma=sigma, random_state=state)
            fitted.append(Draw.fit(published, stream(size)))
            step()
        curve.append({"size": size} | score(fitted, some))
    labels = {name: tested[name].cat.codes.to_numpy() for name in ("paper_label", "label")}
    return {
        "benchmark": dataset.benchmark,
        "preset": advisor.model.header.preset,
        "test_period": [to_text(int(ticks.min())), to_text(int(ticks.max()))],
        "test_rows": len(test.X),
        "scored_rows": len(some.X),
        "episodes": sum(dataset.header.figures["test"].episodes[1:]),  # past 5 m
        "class_shares": {name: float(np.mean(test.truth == i)) for i, name in enumerate(CLASSES)},
        "published_accuracy": PAPER_ACCURACY,
        "accuracy": {name: float(np.mean(test.predicted == y)) for name, y in labels.items()},
        "always_under_5m": {name: float(np.mean(y == 0)) for name, y in labels.items()},
        "features": len(inputs),
        "sigma": sigma,
        "curve": curve,
        "credits": dataset.credits,
    }


def _check_unseen(dataset: Dataset, advisor: Advisor, ticks: np.ndarray, logs: np.ndarray) -> None:
    for number, log in enumerate(dataset.logs):
        trained = spans.union(advisor.trained_on_weather(log.weather))
        if spans.contains(trained, ticks[logs == number]).any():
            raise InputError(
                f"The model was trained on the weather of {dataset.path}'s test rows, so they "
                "are not held out. Train one on this dataset, and name it with --model."
            )


def _best_sigma(stream: Outputs, others: Outputs) -> float:
    """Return the kernel width with the best Brier score at 100 cases. No test row is used."""

    def brier(sigma: float) -> float:
        measure = PublishedICM(memory_size=100, sigma=sigma).fit(*stream[:3])
        return float(np.mean((measure.certainty(others.X, others.predicted) - others.right) ** 2))

    return min((width * stream.X.shape[1] ** 0.5 for width in _WIDTHS), key=brier)
