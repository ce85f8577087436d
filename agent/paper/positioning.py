"""The DP experiment: Acc against the size of the memory, on the drift predictor."""

from collections.abc import Callable

import numpy as np

from icm import PublishedICM
from weather_data import InputError
from weather_data.clock import DAY, to_text

from ..advice import CLASSES
from ..advisor import Advisor
from ..dataset.dataset import Dataset
from .scoring import Draw, Outputs, Result, score

PUBLISHED_ACCURACY = 0.9659
SIZES = (5, 10, 20, 50, 100, 200, 350)

_STREAM = 10  # cases offered for each place in the memory, which fills it about twice
_MOST_TEST_ROWS = 5000
_WIDTHS = (0.05, 0.1, 0.2, 0.4, 0.8)  # for sigma, times the root of the number of features


def run(
    dataset: Dataset, advisor: Advisor, draws: int, seed: int, step: Callable[[], None]
) -> Result:
    """Memories are drawn from all rows but the test part, on the network's standardised inputs."""
    if not all(advisor.knows(log.vessel) for log in dataset.logs):
        raise InputError(
            f"{dataset.path} is of a vessel that the model was not trained for. Train one with "
            "`dpwatch train`, and name it with --model."
        )
    inputs, random = advisor.model.header.inputs, np.random.default_rng(seed)
    frame = dataset.rows(None, [*inputs, "split", "tick", "log", "label", "paper_label"])
    tested = (frame["split"] == "test").to_numpy()
    if tested.all() or not tested.any():
        raise InputError(f"{dataset.path} needs both test rows and others. Use a longer log.")
    X, ticks = frame[inputs].to_numpy(np.float32), frame["tick"].to_numpy()
    _check_unseen(dataset, advisor, ticks[tested], frame["log"].to_numpy()[tested])
    scores = advisor.model.network.probabilities(X)
    X = (X - X[~tested].mean(axis=0, dtype=float)) / _spread(X[~tested])
    truth = frame["label"].cat.codes.to_numpy()
    everything = Outputs(X, scores.argmax(axis=1), truth, scores, ticks // DAY)
    past, test = everything.rows(~tested), everything.rows(tested)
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
    labels = {name: frame[name].cat.codes.to_numpy()[tested] for name in ("paper_label", "label")}
    return {
        "benchmark": dataset.benchmark,
        "preset": advisor.model.header.preset,
        "test_period": [to_text(int(ticks[tested].min())), to_text(int(ticks[tested].max()))],
        "test_rows": len(test.X),
        "scored_rows": len(some.X),
        "class_shares": {name: float(np.mean(test.truth == i)) for i, name in enumerate(CLASSES)},
        "published_accuracy": PUBLISHED_ACCURACY,
        "accuracy": {name: float(np.mean(test.predicted == y)) for name, y in labels.items()},
        "always_under_5m": {name: float(np.mean(y == 0)) for name, y in labels.items()},
        "features": len(inputs),
        "sigma": sigma,
        "curve": curve,
        "credits": dataset.credits,
    }


def _check_unseen(dataset: Dataset, advisor: Advisor, ticks: np.ndarray, logs: np.ndarray) -> None:
    for number, log in enumerate(dataset.logs):
        for start, stop in advisor.trained_on_weather(log.weather):
            if ((logs == number) & (ticks >= start) & (ticks < stop)).any():
                raise InputError(
                    f"The model was trained on the weather of {dataset.path}'s test rows, so they "
                    "are not held out. Train one on this dataset, and name it with --model."
                )


def _spread(X: np.ndarray) -> np.ndarray:
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, dtype=float), 1)


def _best_sigma(stream: Outputs, others: Outputs) -> float:
    """The width with the best Brier score at 100 cases, judged on no test row."""

    def brier(sigma: float) -> float:
        measure = PublishedICM(memory_size=100, sigma=sigma).fit(*stream[:3])
        return float(np.mean((measure.certainty(others.X, others.predicted) - others.right) ** 2))

    return min((width * stream.X.shape[1] ** 0.5 for width in _WIDTHS), key=brier)
