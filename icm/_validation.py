"""Class labels of any kind, and their codes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_MOST_FRACTIONAL_LABELS = 10  # predicted and never true; more are scores, not classes such as 2.5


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
    fractional = [x for x in called - actual if isinstance(x, float) and x % 1]
    if len(fractional) > _MOST_FRACTIONAL_LABELS:
        raise ValueError(
            f"predicted holds scores, such as {min(fractional):.3g}. Give the predicted classes."
        )


def encode(labels: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    """Each label's place in `classes`, or -1."""
    code = {label: i for i, label in enumerate(classes)}
    return np.array([code.get(label, -1) for label in labels.tolist()], np.intp)


def encode_known(labels: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    codes = encode(labels, classes)
    if (codes < 0).any():
        unknown = labels.tolist()[codes.argmin()]
        raise ValueError(f"The label {unknown!r} is not among the classes {classes}.")
    return codes


def as_array(classes: Sequence[Any]) -> np.ndarray:
    """`classes` as an array that keeps each label's type."""
    kinds = {type(label) for label in classes}
    return np.array(classes, None if kinds in ({int}, {float}, {bool}) else object)


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value
        return True


_SUM_TOLERANCE = 0.05  # probabilities rounded to two decimals still pass


def column_names(table: Any) -> list[Any] | None:
    """The column names of a data frame; None for an array."""
    return np.array(list(table.columns), object).tolist() if hasattr(table, "columns") else None


def feature_names(X: Any) -> list[str] | None:
    names = column_names(X)
    return None if names is None else [str(name) for name in names]


def as_features(X: Any, names: Sequence[str] | None = None, width: int | None = None) -> np.ndarray:
    """`X` as finite floats of shape (cases, features); a frame's columns are matched to `names`."""
    given = feature_names(X)
    if hasattr(X, "toarray"):
        raise ValueError("X is sparse. Pass X.toarray(), or a dense embedding of it.")
    try:
        features = np.asarray(X)
        if features.dtype.kind in "cmM":
            raise TypeError(f"its type is {features.dtype}")
        features = features if features.dtype == np.float32 else features.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"X must hold only numbers, none missing ({error}). "
            "Encode text first, as pandas.get_dummies does, and impute what is missing."
        ) from None
    if features.ndim != 2 or not features.shape[1]:
        raise ValueError(
            f"X must have the shape (cases, features), not {features.shape}. "
            "For one case pass X[[i]] or X.iloc[[i]]."
        )
    if given is not None and names is not None and given != list(names):
        if sorted(given) != sorted(set(names)):
            differing = sorted(set(given) ^ set(names))
            raise ValueError(f"X has other columns than at fit. These differ: {differing}.")
        features, given = features[:, [given.index(name) for name in names]], list(names)
    if width is not None and features.shape[1] != width:
        raise ValueError(f"X has {features.shape[1]} features, but had {width} at fit.")
    if features.size and not np.isfinite([features.min(), features.max()]).all():
        row, column = np.argwhere(~np.isfinite(features))[0]
        raise ValueError(
            f"X holds {features[row, column]} in row {row} (from 0), column "
            f"{given[column] if given else column}. Impute it or drop the case."
        )
    return features


def as_scores(scores: Any, length: int, classes: Sequence[Any] | None = None) -> np.ndarray:
    """`scores` as class probabilities; a frame whose columns are `classes` is put in that order."""
    given = column_names(scores)
    table = np.asarray(scores, float)
    if table.ndim != 2 or len(table) != length or table.shape[1] < 2:
        raise ValueError(
            f"scores must have a row for each of the {length} cases and a column for each class, "
            f"as predict_proba gives, not the shape {table.shape}. "
            "For two classes pass numpy.column_stack([1 - p, p])."
        )
    if classes is not None and table.shape[1] != len(classes):
        raise ValueError(f"scores has {table.shape[1]} columns for the classes {list(classes)}.")
    if given is not None and classes is not None and set(given) == set(classes):
        table = table[:, [given.index(label) for label in classes]]
    sums = np.einsum("ij->i", table)
    if length and not (table.min() >= 0 and np.abs(sums - 1).max() <= _SUM_TOLERANCE):
        row = np.argmin((table >= 0).all(axis=1) & (np.abs(sums - 1) <= _SUM_TOLERANCE))
        raise ValueError(
            f"scores must be probabilities that add up to 1, but row {row} (from 0) is "
            f"{table[row]}. Pass logits through scipy.special.softmax(logits, axis=1)."
        )
    return table


def score_classes(scores: Any, predicted: np.ndarray, truth: np.ndarray) -> list[Any]:
    """The class of each column of `scores`: its name in a frame, else the labels in order."""
    table, names = np.asarray(scores, float), column_names(scores)
    called, labels = distinct(predicted), distinct(predicted, truth)
    numbers = list(range(table.shape[1]))
    named = names if names and names != numbers and called else []
    for guess in named, labels, numbers, called:
        usable = len(guess) == len(numbers) and set(called) <= set(guess)
        if usable and not _contradicts(table, encode(predicted, guess)):
            return guess
    raise ValueError(
        f"The {len(numbers)} columns of scores do not match the labels {labels} in that order. "
        "Name the class of each column, as in ICM(classes=model.classes_)."
    )


def _contradicts(scores: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether the top scores clearly point to other columns than those of the predictions.

    A decision threshold other than one half is no contradiction: it favours a single class.
    """
    top = scores.argmax(axis=1)
    columns = np.unique(top).tolist()
    usual = [np.bincount(predicted[top == column]).argmax() for column in columns]
    return usual != columns and len(set(usual)) == len(columns)
