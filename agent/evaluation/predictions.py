"""Score any model through a file of its probabilities: write the template, and read it back."""

import dataclasses
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from icm import ICM, fit_logistic, sigmoid
from weather_data import InputError
from weather_data.clock import DAY
from weather_data.outputs import replacing
from weather_data.table import Table, read_table

from ..dataset.dataset import Dataset
from ..drift import CLASSES, PROBABILITIES
from .trial import ROUNDING, THINNING, Forecast, Trial

ROW_ID = "row_id"

_REORDERED_RATIO = 0.8  # warn if another column order cuts the Brier score to this share
_EPSILON = 1e-6


def write_template(dataset: Dataset, path: str | Path, split: str = "test") -> int:
    """Write a table of the rows to predict, with empty columns for the probabilities.

    Args:
        dataset: The dataset to predict.
        path: The file to write: Parquet if it ends in ".parquet", and otherwise CSV.
        split: The part to be scored. The calibration rows are always included.

    Returns:
        The number of rows written.
    """
    parts = [
        dataset.rows(name, [ROW_ID, "split"]) for name in dict.fromkeys(["calibration", split])
    ]
    template = pd.concat(parts, ignore_index=True).assign(**dict.fromkeys(PROBABILITIES, np.nan))
    with replacing(path) as scratch:
        if scratch.suffix.lower() == ".parquet":
            template.to_parquet(scratch, index=False)
        else:
            template.to_csv(scratch, index=False)
    return len(template)


def predicted(trial: Trial, path: str | Path, name: str, cap: float) -> Forecast:
    """Make a forecast from a file of probabilities.

    The probabilities are scored unchanged. Advice and certainty are calibrated on the file's
    calibration rows.
    """
    dataset = trial.dataset
    known = dataset.rows("calibration", [ROW_ID, "tick", "label", *dataset.features])
    if known.empty:
        raise InputError(f"{dataset.path} has no calibration rows, which --predictions needs.")
    wanted = np.concatenate([known[ROW_ID], trial.rows[ROW_ID]])
    past, given = np.split(read_predictions(path, dataset, wanted, trial.split), [len(known)])
    truth = known["label"].cat.codes.to_numpy()

    risk = _calibrated(1 - given[:, 0], 1 - past[:, 0], truth > 0)
    top_score = _calibrated(given.max(axis=1), past.max(axis=1), past.argmax(axis=1) == truth)
    cases, scores = known.iloc[::THINNING], past[::THINNING]
    memory = ICM(memory_size=2000, min_case_share=0.4, classes=list(range(len(CLASSES)))).fit(
        cases[dataset.features].to_numpy(np.float32),
        scores.argmax(axis=1),
        truth[::THINNING],
        scores,
        groups=cases["tick"].to_numpy() // min(DAY, trial.block_length),
    )
    vote = memory.vote(dataset.arrays(trial.split)[0], given.argmax(axis=1), given)
    return dataclasses.replace(
        trial.forecast(name, given, cap, risk),
        certainty=np.where(vote.unfamiliar, np.nan, vote.certainty),
        top_score=top_score,
        case_share=vote.case_share,
        warnings=_column_order_warnings(
            name, np.vstack([past, given]), np.append(truth, trial.label)
        ),
    )


def _column_order_warnings(name: str, given: NDArray, labels: NDArray[np.int8]) -> tuple[str, ...]:
    """Warn if the columns would score far better in another order.

    This is an easy mistake, because scikit-learn sorts classes as text: "5-10m" before "<5m".
    """
    happened = np.eye(len(CLASSES))[labels]
    orders = [list(order) for order in itertools.permutations(range(len(CLASSES)))]
    errors = [np.square(given[:, order] - happened).sum() for order in orders]
    if min(errors) >= _REORDERED_RATIO * errors[0]:
        return ()
    best = [PROBABILITIES[column] for column in orders[np.argmin(errors)]]
    return (
        f"{name} would score far better with {', '.join(best)} read as {', '.join(CLASSES)}. "
        "Check the order of its columns against the model's classes.",
    )


def read_predictions(
    path: str | Path, dataset: Dataset, wanted: NDArray[np.int64], split: str
) -> NDArray[np.float64]:
    """Return the probabilities of the `wanted` row ids, with shape (rows, 3).

    The file may also hold other rows of the dataset, which are ignored.
    """
    table = read_table(path, expect=[ROW_ID, *PROBABILITIES])
    id_column = table.require(ROW_ID)
    columns = [table.require(name) for name in PROBABILITIES]
    ids = pd.Index(table.numbers(id_column))

    others = (dataset.minutes(log, columns=[ROW_ID])[ROW_ID] for log in range(len(dataset.logs)))
    _refuse(table, id_column, ~ids.isin(pd.concat(others)), f"is no row of {dataset.path}")
    _refuse(table, id_column, ids.duplicated(), "is repeated. Give each row once")
    places = ids.get_indexer(wanted)
    if (places < 0).any():
        option = "" if split == "test" else f" --split {split}"
        raise InputError(
            f"{path} lacks {(places < 0).sum():,} of the {len(wanted):,} calibration and {split} "
            f"rows, such as row_id {wanted[places.argmin()]}. `dpwatch evaluate DATASET --template "
            f"FILE{option}` lists them all."
        )

    used = ids.isin(wanted)
    values = np.column_stack([table.numbers(column) for column in columns])
    for column, value in zip(columns, values.T, strict=True):
        outside = ~((value >= -_EPSILON) & (value <= 1 + _EPSILON))
        _refuse(table, column, used & outside, "is not a probability from 0 to 1")
    uneven = np.abs(values.sum(axis=1) - 1) > ROUNDING
    _refuse(table, columns[0], used & uneven, "and the other two probabilities do not add up to 1")
    values = values[places].clip(0, 1)
    return values / values.sum(axis=1, keepdims=True)


def _refuse(table: Table, column: str, faulty: NDArray[np.bool_], cause: str) -> None:
    if faulty.any():
        raise table.error(column, int(faulty.argmax()), cause)


def _calibrated(asked: NDArray, stated: NDArray, happened: NDArray[np.bool_]) -> NDArray:
    """Calibrate the probabilities `asked` by Platt scaling, fitted on `stated` and `happened`."""

    def log_odds(chance: NDArray) -> NDArray:
        chance = chance.clip(_EPSILON, 1 - _EPSILON)
        return np.log(chance / (1 - chance))

    slope, intercept = fit_logistic(log_odds(stated), happened, np.ones(len(stated)), (1.0, 0.0))
    return sigmoid(slope * log_odds(asked) + intercept)
