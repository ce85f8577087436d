"""Score any model through a file of its probabilities: write the template, and read it back."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from weather_data import InputError
from weather_data.outputs import replacing
from weather_data.table import Table, read_table

from ..dataset.dataset import Dataset
from ..drift import PROBABILITIES
from .forecast import ROUNDING, TINY, Probabilities, checked
from .trial import Trial

ROW_ID = "row_id"


def write_template(dataset: Dataset, path: str | Path, split: str = "test") -> int:
    """Write a table of the rows to predict, with empty columns for the probabilities.

    Args:
        dataset: The dataset to predict.
        path: The file to write: Parquet if it ends in ".parquet", and otherwise CSV.
        split: The part to be scored.

    Returns:
        The number of rows written.
    """
    template = dataset.rows(split, [ROW_ID, "split"]).assign(**dict.fromkeys(PROBABILITIES, np.nan))
    with replacing(path) as scratch:
        if scratch.suffix.lower() == ".parquet":
            template.to_parquet(scratch, index=False)
        else:
            template.to_csv(scratch, index=False)
    return len(template)


def read_predictions(path: str | Path, trial: Trial) -> Probabilities:
    """Return the probabilities that a file holds for the trial's rows.

    The file may also hold other rows of the dataset, which are ignored.
    """
    dataset, split, wanted = trial.dataset, trial.split, trial.rows[ROW_ID].to_numpy()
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
            f"{path} lacks {(places < 0).sum():,} of the {len(wanted):,} {split} rows, "
            f"such as row_id {wanted[places.argmin()]}. `dpwatch evaluate DATASET --template "
            f"FILE{option}` lists them all."
        )

    used = ids.isin(wanted)
    values = np.column_stack([table.numbers(column) for column in columns])
    for column, value in zip(columns, values.T, strict=True):
        outside = ~((value >= -TINY) & (value <= 1 + TINY))
        _refuse(table, column, used & outside, "is not a probability from 0 to 1")
    uneven = np.abs(values.sum(axis=1) - 1) > ROUNDING
    _refuse(table, columns[0], used & uneven, "and the other two probabilities do not add up to 1")
    return checked(str(path), values[places], len(wanted))


def _refuse(table: Table, column: str, faulty: NDArray[np.bool_], cause: str) -> None:
    if faulty.any():
        raise table.error(column, int(faulty.argmax()), cause)
