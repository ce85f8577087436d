"""The paper's score, Acc: how often a model was certain and right, or uncertain and wrong."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from icm import ICM, BlockBootstrap, ParkBaseline, PublishedICM

Result = dict[str, Any]

_STANDARD_ERRORS = 2  # a difference counts as clear only beyond this many standard errors


class Outputs(NamedTuple):
    """A model's inputs and outputs. Cases in one block, such as a day, may be correlated."""

    X: np.ndarray
    predicted: np.ndarray
    truth: np.ndarray
    scores: np.ndarray
    blocks: np.ndarray

    def rows(self, rows: np.ndarray | slice) -> Outputs:
        return Outputs(*(column[rows] for column in self))

    @property
    def right(self) -> np.ndarray:
        return self.predicted == self.truth


class Draw(NamedTuple):
    """The three certainty measures, fitted on one random stream of cases.

    The baseline is fitted on the cases that the published ICM kept in its memory.
    """

    memory: Outputs
    published: PublishedICM
    baseline: ParkBaseline
    default: ICM

    @classmethod
    def fit(cls, published: PublishedICM, stream: Outputs) -> Draw:
        memory = stream.rows(published.fit(*stream[:3]).ids_)
        default = ICM(
            memory_size=published.memory_size,
            classes=range(stream.scores.shape[1]),
            random_state=published.random_state,
        )
        default.fit(*stream[:4], groups=stream.blocks)
        return cls(memory, published, ParkBaseline().fit(*memory[:4]), default)

    def certainty(self, name: str, cases: Outputs) -> np.ndarray:
        if name == "always":
            return np.ones(len(cases.X))
        return getattr(self, name).certainty(cases.X, cases.predicted, cases.scores)


def hits(certainty: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return where certainty above 0.5 matched the model being right. Acc is the mean of this."""
    return (certainty > 0.5) == right


def score(draws: Sequence[Draw], test: Outputs) -> Result:
    """Return each measure's Acc on its own memory, as in the paper, and on held-out cases.

    Each figure is a mean over the draws, with its standard error.
    """
    on_memory, held_out, brier = {}, {}, {}
    for name in "published", "baseline", "always", "default":
        certainty = np.array([draw.certainty(name, test) for draw in draws])
        held_out[name] = hits(certainty, test.right)
        brier[name] = _mean(np.square(certainty - test.right).mean(axis=1))
        if name != "default":  # the default ICM has a different memory
            own = (hits(draw.certainty(name, draw.memory), draw.memory.right) for draw in draws)
            on_memory[name] = np.array([each.mean() for each in own])
    bootstrap = BlockBootstrap(test.blocks, level=0.6827, resamples=300)

    def held_out_lead(name: str, other: str) -> Result:
        """Compare two measures, allowing for the random test cases and the random memory."""
        lead = held_out[name].astype(float) - held_out[other]
        _, low, high = bootstrap.mean(lead.mean(axis=0))
        return _lead(lead.mean(axis=1), np.inf if low is None or high is None else (high - low) / 2)

    return {
        "kept": float(np.mean([len(draw.memory.X) for draw in draws])),
        "on_memory": {name: _mean(values) for name, values in on_memory.items()},
        "held_out": {name: _mean(values.mean(axis=1)) for name, values in held_out.items()},
        "brier": brier,
        "leads": {
            "on_memory": _lead(on_memory["published"] - on_memory["baseline"], 0),
            "held_out": held_out_lead("published", "baseline"),
            "over_always": held_out_lead("published", "always"),
        },
    }


def _mean(values: np.ndarray) -> Result:
    return {"mean": float(values.mean()), "error": float(values.std(ddof=1) / len(values) ** 0.5)}


def _lead(differences: np.ndarray, other_error: float) -> Result:
    """Return the mean of `differences`, and whether it is clearly above or below zero.

    `other_error` is a further standard error, which is combined with that of the mean.
    """
    lead = _mean(differences)
    clear = abs(lead["mean"]) > _STANDARD_ERRORS * np.hypot(lead["error"], other_error)
    side = "level" if not clear else "above" if lead["mean"] > 0 else "below"
    return {"mean": lead["mean"], "side": side}
