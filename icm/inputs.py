"""Check what callers pass, with errors that name the fix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from icm.labels import distinct, encode

_SUM_TOLERANCE = 0.05  # probabilities rounded to two decimals still pass


def column_names(table: Any) -> list[Any] | None:
    """The column names of a data frame; None for an array."""
    return np.array(list(table.columns), object).tolist() if hasattr(table, "columns") else None


def as_features(X: Any, names: Sequence[str] | None = None, width: int | None = None) -> np.ndarray:
    """`X` as finite floats of shape (cases, features); a frame's columns are matched to `names`."""
    given = column_names(X)
    given = None if given is None else [str(name) for name in given]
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
    guesses = [names if names != numbers and called else None, labels, numbers, called]
    for guess in guesses:
        usable = guess is not None and len(guess) == len(numbers) and set(called) <= set(guess)
        if guess is not None and usable and not _contradicts(table, encode(predicted, guess)):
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
