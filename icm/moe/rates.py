"""The confusion matrix, and the rates of each class against all other classes.

TPR and TNR are the true positive and true negative rates, and FPR and FNR the false ones. PPV and
NPV are the positive and negative predictive values. All rates are shares from 0 to 1.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from icm._validation import as_labels, check_comparable, distinct, encode_known
from icm.moe.intervals import BlockBootstrap, Estimate, wilson

MAX_CLASSES = 1000


@dataclass(frozen=True)
class Effectiveness:
    """How well a classifier's predictions matched the truth. `effectiveness` returns this.

    classes: the class labels.
    matrix: the counts of cases, with true classes in rows and predicted classes in columns.
    overall: the estimates `accuracy` and `balanced_accuracy`.
    per_class: for each label, the estimates `prevalence`, `tpr`, `tnr`, `fpr`, `fnr`, `ppv`
        and `npv`.
    level: the confidence level of the intervals.
    """

    classes: list[Any]
    matrix: np.ndarray
    overall: dict[str, Estimate]
    per_class: dict[Any, dict[str, Estimate]]
    level: float

    def at_prevalence(self, label: Any, prevalence: float) -> dict[str, Estimate]:
        """Return `ppv` and `npv` as they would be if `label` made up that share of all cases.

        Both rise with TPR and TNR, so their intervals are computed from the ends of those two
        intervals. That makes them somewhat too wide.
        """
        if label not in self.per_class:
            raise ValueError(f"The label {label!r} is not among the classes {self.classes}.")
        rates = self.per_class[label]
        ends = zip(rates["tpr"], rates["tnr"], strict=True)
        ppv, npv = zip(*(predictive_values(*end, prevalence) for end in ends), strict=True)
        return {"ppv": Estimate(*ppv), "npv": Estimate(*npv)}

    def named(self, names: Iterable[Any]) -> Self:
        """Return a copy in which the classes are called `names`, in the same order."""
        per_class = dict(zip(names, self.per_class.values(), strict=True))
        return replace(self, classes=list(per_class), per_class=per_class)

    def measures(self, prevalences: Iterable[float] = ()) -> dict[str, Estimate]:
        """Return every estimate under the name by which a `Moe` refers to it.

        Examples are `accuracy`, `tpr[CLASS]` and, if `prevalences` has 0.01, `ppv[CLASS] at 0.01`.
        """
        measures, prevalences = dict(self.overall), list(prevalences)
        for label, rates in self.per_class.items():
            measures |= {f"{name}[{label}]": estimate for name, estimate in rates.items()}
            for p in prevalences:
                elsewhere = self.at_prevalence(label, p).items()
                measures |= {f"{name}[{label}] at {p:g}": estimate for name, estimate in elsewhere}
        return measures

    def to_dict(self, prevalences: Iterable[float] = ()) -> dict[str, Any]:
        """Return everything as plain values for JSON, adding PPV and NPV at `prevalences`."""
        prevalences = list(prevalences)
        per_class = {}
        for label, rates in self.per_class.items():
            others = [
                {"prevalence": p, **_as_dicts(self.at_prevalence(label, p))} for p in prevalences
            ]
            per_class[str(label)] = _as_dicts(rates) | {"at_prevalence": others}
        return {
            "cases": int(self.matrix.sum()),
            "classes": [str(label) for label in self.classes],
            "confusion_matrix": self.matrix.tolist(),
            "confidence_level": self.level,
            **_as_dicts(self.overall),
            "per_class": per_class,
        }


def effectiveness(
    truth: ArrayLike,
    predicted: ArrayLike,
    *,
    classes: Iterable[Any] | None = None,
    counts: ArrayLike | None = None,
    blocks: ArrayLike | BlockBootstrap | None = None,
    level: float = 0.95,
) -> Effectiveness:
    """Return the confusion matrix and the rates of a classifier, with confidence intervals.

    truth: the true classes, with shape (rows,).
    predicted: the predicted classes, with shape (rows,).
    classes: the order of the classes, which may include some that do not occur. The default is
        the sorted labels.
    counts: how many cases each row stands for, with shape (rows,). The default is 1.
    blocks: for rows that depend on each other, as in a time series, a label for each row's block
        or a `BlockBootstrap`. Without it the intervals are Wilson's, for independent cases.
    level: the confidence level, between 0 and 1. A `BlockBootstrap` uses its own level instead.
    """
    truth = as_labels(truth, "truth")
    predicted = as_labels(predicted, "predicted", len(truth))
    if classes is None:
        classes = distinct(truth, predicted)
        check_comparable(predicted, truth)
    classes = list(classes)
    n = len(classes)
    if n > MAX_CLASSES:
        raise ValueError(f"{n} classes are more than the {MAX_CLASSES} allowed. Are these scores?")
    rows, columns = encode_known(truth, classes), encode_known(predicted, classes)
    weights = None if counts is None else as_labels(counts, "counts", len(truth)).astype(float)
    if weights is not None and not ((weights >= 0) & (weights % 1 == 0)).all():
        raise ValueError("counts must be whole numbers of 0 or more.")
    matrix = np.bincount(rows * n + columns, weights, n * n).astype(np.int64).reshape(n, n)
    if blocks is not None and not isinstance(blocks, BlockBootstrap):
        blocks = BlockBootstrap(as_labels(blocks, "blocks", len(truth)), level=level)
    level = level if blocks is None else blocks.level

    shares = _rate_counts(matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0))
    per_class = {
        label: {name: wilson(hits[i], among[i], level) for name, (hits, among) in shares.items()}
        for i, label in enumerate(classes)
    }
    overall = {
        "accuracy": wilson(int(matrix.trace()), int(matrix.sum()), level),
        "balanced_accuracy": _mean_rate([rates["tpr"] for rates in per_class.values()]),
    }
    result = Effectiveness(classes, matrix, overall, per_class, level)
    if blocks is not None and n:
        _widen_intervals(result, blocks, rows, columns, weights)
    return result


def predictive_values(
    tpr: float | None, tnr: float | None, prevalence: float
) -> tuple[float | None, float | None]:
    """Return (PPV, NPV) by Bayes' rule, for a class that makes up `prevalence` of all cases.

    `tpr` and `tnr` are the true positive and true negative rates. All numbers are shares from 0
    to 1, and a rate or result that is undefined is None.
    """
    if not 0 <= prevalence <= 1:
        raise ValueError(f"prevalence must be from 0 to 1, such as 0.1 for 10%, not {prevalence}.")
    if tpr is None or tnr is None:
        return None, None
    tp, fn = tpr * prevalence, (1 - tpr) * prevalence
    tn, fp = tnr * (1 - prevalence), (1 - tnr) * (1 - prevalence)
    return tp / (tp + fp) if tp + fp else None, tn / (tn + fn) if tn + fn else None


def _rate_counts(
    tp: np.ndarray, actual: np.ndarray, called: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return the numerator and denominator of each rate.

    The arguments count the true positives, the true cases and the predictions of each class. Their
    last axis is the class.
    """
    total = actual.sum(axis=-1, keepdims=True) + np.zeros_like(actual)
    fp, fn = called - tp, actual - tp
    tn = total - actual - fp
    return {
        "prevalence": (actual, total),
        "tpr": (tp, actual),
        "tnr": (tn, tn + fp),
        "fpr": (fp, tn + fp),
        "fnr": (fn, actual),
        "ppv": (tp, called),
        "npv": (tn, tn + fn),
    }


def _mean_rate(rates: list[Estimate]) -> Estimate:
    """Return the mean of the defined rates, adding their margins in squares (Newcombe's method)."""
    defined = np.array([rate for rate in rates if rate.value is not None], float)
    if not len(defined):
        return Estimate(None)
    value, low, high = defined.T
    below, above = math.hypot(*(value - low)), math.hypot(*(high - value))
    return Estimate.of(*(value.sum() + np.array([0, -below, above])) / len(value))


def _widen_intervals(
    result: Effectiveness,
    blocks: BlockBootstrap,
    rows: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray | None,
) -> None:
    """Widen each interval in `result`, in place, to cover that of the block bootstrap."""
    n = len(result.classes)
    tp = blocks.counts(np.where(rows == columns, rows, n), n + 1, weights)[:, :n]
    actual, called = blocks.counts(rows, n, weights), blocks.counts(columns, n, weights)
    with np.errstate(invalid="ignore"):
        rates = {
            name: hits / among for name, (hits, among) in _rate_counts(tp, actual, called).items()
        }
    overall = {
        "accuracy": tp.sum(axis=1) / actual.sum(axis=1),
        "balanced_accuracy": rates["tpr"][:, actual[0] > 0].mean(axis=1),
    }
    resampled = [overall, *({name: rate[:, i] for name, rate in rates.items()} for i in range(n))]
    tables = [result.overall, *result.per_class.values()]
    for estimates, values in zip(tables, resampled, strict=True):
        for name in estimates:
            estimates[name] = blocks.widen(blocks.summarise(values[name]), estimates[name])


def _as_dicts(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {name: estimate._asdict() for name, estimate in estimates.items()}
