"""Run a user's predictor over a trial's rows in time order, and show it only the past."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dpsim.parallel import Progress
from weather_data import InputError
from weather_data.clock import DAY, MINUTE

from ..dataset.windows import MAX_BATCH_BYTES, PIECE
from ..drift import CLASSES
from .forecast import Probabilities, checked
from .trial import Trial

Inputs = NDArray[np.float32]
Streams = list[NDArray[np.intp]]  # the trial's rows in each stream; no later stream is longer

MAX_MINUTES = DAY // MINUTE
_REPORT_EVERY = 100  # calls


@dataclass(frozen=True)
class RowPredictor:
    """Your model, to be fed the dataset's features one minute at a time.

    Args:
        model: A function from float32 inputs to the probabilities of the three classes, with shape
            (streams, 3), or an object with scikit-learn's `predict_proba`. The inputs have the
            shape (streams, features), in the order of `dataset.features`.
        minutes: Feed it this many of the latest rows, with shape (streams, minutes, features). The
            last is the present one, and a minute that has no row is NaN.
        streams: Cut the rows into this many stretches of time, and feed it the next minute of each
            in one call. That is much quicker. A stretch keeps its place in every call, and the last
            call may lack the last few.
    """

    model: Any
    _: KW_ONLY
    minutes: int | None = None
    streams: int = 1

    def inputs(self, trial: Trial, streams: Streams) -> Iterator[Inputs]:
        """Yield the inputs of each call."""
        dataset, length = trial.dataset, 1 if self.minutes is None else self.minutes
        _check_count("minutes", length, MAX_MINUTES)
        _check_size(len(streams) * length * len(dataset.features))
        ids, values = [], []
        for log, rows in trial.by_log.items():
            start, stop = trial.ticks[rows[0]] - (length - 1) * MINUTE, trial.ticks[rows[-1]] + 1
            table = dataset.minutes(log, int(start), int(stop), ["row_id", *dataset.features])
            ids.append(table.pop("row_id").to_numpy())
            values.append(table.to_numpy(np.float32))
        known, features = np.concatenate(ids), np.concatenate(values)
        row_ids, before = trial.rows["row_id"].to_numpy(), np.arange(length)[::-1]
        for rows in _calls(streams):
            wanted = row_ids[rows, None] - before
            places = np.searchsorted(known, wanted)
            past = features[places]  # This is a copy, so it gives no way to the later rows.
            past[known[places] != wanted] = np.nan
            yield past[:, 0] if self.minutes is None else past


@dataclass(frozen=True)
class WindowPredictor:
    """Your model, to be fed the raw 2 Hz channels that end at each row, one minute at a time.

    Args:
        model: A function from float32 samples with shape (streams, length, channels) to the
            probabilities of the three classes, with shape (streams, 3).
        length, channels: As for `Dataset.windows`.
        streams: As for `RowPredictor`.
    """

    model: Any
    length: int
    _: KW_ONLY
    channels: Sequence[str] | None = None
    streams: int = 1

    def inputs(self, trial: Trial, streams: Streams) -> Iterator[Inputs]:
        """Yield the inputs of each call."""
        dataset, groups = trial.dataset, [trial.rows.iloc[rows] for rows in streams]
        feeds = dataset.windows_at(groups, self.length, 1, self.channels)
        held = min(PIECE, len(streams[0]) * MINUTE) + 2 * self.length  # samples of each stream
        _check_size(len(streams) * held * len(self.channels or dataset.channels))
        for rows in _calls(streams):
            yield np.concatenate([next(feed).samples for feed in feeds[: len(rows)]])


def predict(trial: Trial, name: str, predictor: Any, progress: Progress) -> Probabilities:
    """Return the probabilities that `predictor` gives for the trial's rows.

    A function or an estimator by itself stands for a `RowPredictor` of it.
    """
    if not isinstance(predictor, RowPredictor | WindowPredictor):
        predictor = RowPredictor(predictor)
    function, count = _function_of(name, predictor.model), len(trial.rows)
    _check_count("streams", predictor.streams, MAX_BATCH_BYTES)
    streams = np.array_split(np.arange(count), min(predictor.streams, count))
    probabilities = np.empty((count, len(CLASSES)))
    calls = zip(_calls(streams), predictor.inputs(trial, streams), strict=True)
    for done, (rows, inputs) in enumerate(calls):
        answer = np.asarray(function(inputs))
        probabilities[rows] = checked(name, np.atleast_2d(answer), len(rows))
        if done % _REPORT_EVERY == 0:
            progress(done, len(streams[0]))
    return probabilities


def _calls(streams: Streams) -> Iterator[NDArray[np.intp]]:
    """Yield the rows of each call: the next one of every stream that has not ended."""
    starts, lengths = np.array([(rows[0], len(rows)) for rows in streams]).T
    return (starts[lengths > step] + step for step in range(lengths[0]))


def _function_of(name: str, model: Any) -> Callable[[Inputs], ArrayLike]:
    """Return `model` as a function. An estimator's classes are put in the order of `CLASSES`."""
    if not hasattr(model, "predict_proba"):
        if callable(model):
            return model
        raise InputError(
            f"{name}: a predictor is a function or has predict_proba, and this is of the type "
            f"{type(model).__name__}. Name a trained dpwatch model or a file as a path."
        )
    columns = {label: index for index, text in enumerate(CLASSES) for label in (index, text)}
    classes = list(getattr(model, "classes_", CLASSES))
    if not set(classes) <= set(columns):
        raise InputError(f"{name}: train it on the labels 0, 1 and 2, or on {', '.join(CLASSES)}.")
    order = np.eye(len(CLASSES))[[columns[label] for label in classes]]
    return lambda inputs: model.predict_proba(inputs) @ order


def _check_count(name: str, value: object, most: int) -> None:
    if not isinstance(value, int | np.integer) or value < 1:
        raise InputError(f"{name} = {value!r}: must be a whole number from 1 up.")
    if value > most:
        raise InputError(f"{name} = {value!r}: must be at most {most:,}.")


def _check_size(values: int) -> None:
    if (size := values * np.dtype(np.float32).itemsize) > MAX_BATCH_BYTES:
        raise InputError(
            f"That would hold {size / 2**30:.1f} GiB of inputs at once, and the limit is 1 GiB. "
            "Ask for fewer streams, minutes or channels."
        )
