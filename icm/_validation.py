"""Check the labels, features and scores that callers pass, and convert them to arrays.

A label is a class as the caller writes it. Its code is its index in the list of classes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Window = tuple[ArrayLike, ArrayLike]  # for each query, where its recent cases begin and end

# A class may be a fraction such as 2.5. But if more than this many fractions are predicted and none
# of them is ever true, the caller has passed scores.
_MOST_FRACTIONAL_LABELS = 10
_SUM_TOLERANCE = 0.05  # Probabilities that were rounded to two decimals still pass.


def as_labels(values: Any, name: str, length: int | None = None) -> np.ndarray:
    """Return `values` as a flat array of `length` labels. Errors call the argument `name`."""
    labels = np.asarray(values)
    if labels.dtype.kind == "U" and isinstance(values, list | tuple):
        labels = np.array(values, object)  # Otherwise NumPy turns the 1 in [1, "a"] into text.
    if labels.ndim == 0 or labels.shape[1:] == (1,):
        labels = labels.reshape(-1)
    if labels.ndim != 1:
        raise ValueError(
            f"{name} must hold one label for each case, but its shape is {labels.shape}."
        )
    if length is not None and len(labels) != length:
        raise ValueError(f"{name} has {len(labels)} entries for {length} cases.")
    if labels.dtype.kind in "OfMm" and any(map(_is_missing, set(labels.tolist()))):
        row = next(i for i, label in enumerate(labels.tolist()) if _is_missing(label))
        raise ValueError(f"{name} is missing in row {row} (from 0). Fill it or drop the case.")
    return labels


def distinct(*arrays: np.ndarray) -> list[Any]:
    """Return the labels that occur, sorted as scikit-learn sorts them, with text after numbers."""
    labels = set().union(*(array.tolist() for array in arrays))
    for label in labels:
        if not isinstance(label, str) and str(label) in labels:
            raise ValueError(f"The labels hold both {label!r} and '{label}'. Give them one type.")
    return sorted(labels, key=lambda label: (isinstance(label, str), label))


def check_comparable(predicted: np.ndarray, truth: np.ndarray) -> None:
    """Refuse predictions that could never equal the truth.

    That happens when one side holds numbers and the other names, or when scores were passed.
    """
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
    """Return each label's index in `classes`, or -1 if it is not there."""
    code = {label: i for i, label in enumerate(classes)}
    return np.array([code.get(label, -1) for label in labels.tolist()], np.intp)


def encode_known(labels: np.ndarray, classes: Sequence[Any]) -> np.ndarray:
    """Return each label's index in `classes`, and raise a ValueError if one is not there."""
    codes = encode(labels, classes)
    if (codes < 0).any():
        unknown = labels.tolist()[codes.argmin()]
        raise ValueError(f"The label {unknown!r} is not among the classes {classes}.")
    return codes


def as_array(classes: Sequence[Any]) -> np.ndarray:
    """Return `classes` as an array in which each label keeps its type."""
    kinds = {type(label) for label in classes}
    return np.array(classes, None if kinds in ({int}, {float}, {bool}) else object)


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA is neither true nor false.
        return True


def column_names(table: Any) -> list[Any] | None:
    """Return the column names of a data frame, or None for an array."""
    return np.array(list(table.columns), object).tolist() if hasattr(table, "columns") else None


def feature_names(X: Any) -> list[str] | None:
    """Return the column names of a data frame as text, or None for an array."""
    names = column_names(X)
    return None if names is None else [str(name) for name in names]


def as_features(
    X: Any, names: Sequence[str] | None = None, width: int | None = None, missing: bool = False
) -> np.ndarray:
    """Return `X` as finite floats with shape (cases, features). With `missing`, NaN may occur too.

    `names` and `width` are the columns seen at fit. A frame is put in the order of `names`.
    """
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
            raise ValueError(f"X must have the columns it had at fit. These differ: {differing}.")
        features, given = features[:, [given.index(name) for name in names]], list(names)
    if width is not None and features.shape[1] != width:
        raise ValueError(f"X has {features.shape[1]} features, but had {width} at fit.")
    if features.size and not np.isfinite([features.min(), features.max()]).all():
        for row, column in np.argwhere(np.isinf(features) if missing else ~np.isfinite(features)):
            raise ValueError(
                f"X holds {features[row, column]} in row {row} (from 0), column "
                f"{given[column] if given else column}. Impute it or drop the case."
            )
    return features


def as_window(window: Window | None, queries: int, cases: int) -> tuple[np.ndarray, np.ndarray]:
    """Return where each query's window of the recent `cases` begins and ends. None means all."""
    ends = (0, cases) if window is None else window
    first, stop = (np.broadcast_to(np.asarray(end, np.intp), queries).copy() for end in ends)
    if not ((first >= 0) & (first <= stop) & (stop <= cases)).all():
        raise ValueError(f"window must have 0 <= first <= stop <= len(recent), here {cases}.")
    return first, stop


def as_scores(scores: Any, length: int, classes: Sequence[Any] | None = None) -> np.ndarray:
    """Return `scores` as probabilities with shape (length, classes).

    A frame whose columns are named after `classes` is put in their order.
    """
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
    """Work out which class each column of `scores` belongs to.

    The guesses are, in order: a frame's column names, all the sorted labels, the column numbers,
    and the sorted predicted labels. The first that agrees with the predictions is returned.
    """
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
    """Return whether the highest scores clearly lie in other columns than the predicted ones.

    A decision threshold other than one half does not count, because it favours only one class.
    """
    top = scores.argmax(axis=1)
    columns = np.unique(top).tolist()
    usual = [np.bincount(predicted[top == column]).argmax() for column in columns]
    return usual != columns and len(set(usual)) == len(columns)
