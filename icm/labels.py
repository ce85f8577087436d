"""Class labels of any kind, and their codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_MOST_FRACTIONS = 10  # predicted and never true; more are scores, not classes such as 2.5


def as_labels(values: Any, name: str, length: int | None = None) -> np.ndarray:
    """`values` as a flat array of `length` labels, none of them missing."""
    labels = np.asarray(values)
    if labels.dtype.kind == "U" and isinstance(values, list | tuple):
        labels = np.array(values, object)  # or numpy would make text of the 1 in [1, "a"]
    if labels.ndim == 0 or labels.shape[1:] == (1,):
        labels = labels.reshape(-1)
    if labels.ndim != 1:
        raise ValueError(f"{name} must hold one label a case, but its shape is {labels.shape}.")
    if length is not None and len(labels) != length:
        raise ValueError(f"{name} has {len(labels)} entries for {length} cases.")
    if labels.dtype.kind in "OfMm" and any(map(_is_missing, set(labels.tolist()))):
        row = next(i for i, label in enumerate(labels.tolist()) if _is_missing(label))
        raise ValueError(f"{name} is missing in row {row} (from 0). Fill it or drop the case.")
    return labels


def distinct(*arrays: np.ndarray) -> list[Any]:
    """The labels that occur, sorted as scikit-learn sorts classes; text comes after numbers."""
    labels = set().union(*(array.tolist() for array in arrays))
    for label in labels:
        if not isinstance(label, str) and str(label) in labels:
            raise ValueError(f"The labels hold both {label!r} and '{label}'. Give them one type.")
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def check_comparable(predicted: np.ndarray, truth: np.ndarray) -> None:
    """Refuse predictions that could never equal the truth: codes beside names, or scores."""
    called, actual = set(predicted.tolist()), set(truth.tolist())
    kinds = [{isinstance(label, str) for label in each} for each in (called, actual)]
    if called and actual and not kinds[0] & kinds[1]:
        raise ValueError(
            f"predicted holds {predicted.tolist()[0]!r} but the true classes hold "
            f"{truth.tolist()[0]!r}. Give both as names or as numbers, as in model.classes_[codes]."
        )
    strange = [x for x in called - actual if isinstance(x, float) and x % 1]
    if len(strange) > _MOST_FRACTIONS:
        raise ValueError(
            f"predicted holds scores, such as {min(strange):.3g}. Give the predicted classes."
        )


def encode(labels: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    """Each label's place in `classes`, or -1."""
    code = {label: i for i, label in enumerate(classes)}
    return np.array([code.get(label, -1) for label in labels.tolist()], np.intp)


def as_array(classes: Sequence[Any]) -> np.ndarray:
    """`classes` as an array that keeps each label's type."""
    kinds = {type(label) for label in classes}
    return np.array(classes, None if kinds in ({int}, {float}, {bool}) else object)


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True
