"""A stored dataset, read a split and a few columns at a time."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
from numpy.typing import NDArray

import dpsim
from dpsim.settings import validate
from weather_data import InputError
from weather_data.spans import Span

from ..drift import CLASSES
from .header import FORMAT, HEADER, LEFT_OUT, ROWS, Header, StoredFile
from .splits import SPLITS, Split
from .windows import Batch, bridge_channels, windows

_PARQUET = pyarrow.dataset.ParquetFileFormat(pre_buffer=False, page_checksum_verification=True)
_CATEGORIES = {
    "split": SPLITS,
    "label": CLASSES,
    "paper_label": CLASSES,
    "true_minute_class": CLASSES,
}


class Dataset:
    """One row a minute of one or more logs. Open it with `load_dataset`."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path = path
        self.header = header
        self.benchmark = header.benchmark  # its name, or "custom"
        self.features = header.features  # the columns that a model may be given
        # In format version 1 the guards ask for no second sensor, limit or single failure.
        self.checks_position = header.format_version > 1
        self.logs = header.logs
        self.splits = header.splits
        self.credits = list(dict.fromkeys(line for log in self.logs for line in log.credits))

    def __repr__(self) -> str:
        sizes = ", ".join(f"{sum(f.rows):,} {split}" for split, f in self.header.figures.items())
        return f"<Dataset {self.benchmark}: {sizes} rows>"

    def rows(
        self, split: str | None = None, columns: Sequence[str] | None = None, every: int = 1
    ) -> pd.DataFrame:
        """Return rows in order of log and time. Classes are ordered categoricals.

        Args:
            split: "train", "validation", "calibration" or "test". None gives the rows of all four.
            columns: the columns to read, by default all. The datasheet explains them.
            every: keep only one row in this many, to save memory.
        """
        filters: list | None = None if split is None else [("split", "==", known_split(split))]
        if every > 1 and len(ids := self._read(ROWS, ["row_id"], filters)["row_id"]):
            filters = [("row_id", "in", ids.to_numpy()[::every])]
        return _to_frame(self._read(ROWS, columns, filters))

    def arrays(self, split: str) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        """Return a split's features, shape (rows, features), and its labels as 0, 1 or 2."""
        rows = self.rows(split, [*self.features, "label"])
        return rows[self.features].to_numpy(np.float32), rows["label"].cat.codes.to_numpy()

    def minutes(
        self,
        log: int,
        start: int | None = None,
        stop: int | None = None,
        columns: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Return every minute of log number `log` in the ticks [start, stop), in a split or not."""
        bounds = [("log", "==", log), ("tick", ">=", start), ("tick", "<", stop)]
        filters = [bound for bound in bounds if bound[2] is not None]
        wanted = None if columns is None else list(dict.fromkeys([*columns, "tick"]))
        rows = self._read(ROWS, wanted, filters)
        both = pa.concat_tables([rows, self._read(LEFT_OUT, rows.column_names, filters)])
        return _to_frame(both.sort_by("tick").select(columns or rows.column_names))

    def periods(self, split: str) -> list[Span]:
        """Return the ticks [start, stop) of each stretch of time that belongs to `split`."""
        return [(start, stop) for start, stop, name in self.splits if name == known_split(split)]

    def open_log(self, index: int = 0) -> dpsim.SimulatedLog:
        """Open the log that the rows with the `log` number `index` were taken from."""
        record = self.logs[index]
        path = (self.path / record.path).resolve()
        if not path.exists():
            raise InputError(
                f"{self.path} was built from the log {path}, which is not there. "
                "Put the log back, or build the dataset again."
            )
        log = dpsim.SimulatedLog(path)
        if (log.identity, log.fingerprint) != (record.identity, record.fingerprint):
            raise InputError(
                f"{path} is no longer the log that {self.path} was built from. "
                "Build the dataset again."
            )
        return log

    @property
    def channels(self) -> list[str]:
        """The sensor and thruster channels that `windows` yields by default, in order."""
        return bridge_channels(map(self.open_log, range(len(self.logs))))

    def windows(
        self,
        split: str,
        length: int,
        *,
        batch_size: int = 128,
        channels: Sequence[str] | None = None,
        seed: int | None = None,
    ) -> Iterator[Batch]:
        """Yield batches of the raw 2 Hz samples that end at each row of `split`.

        Args:
            length: the samples in a window, up to 7,200, which is an hour.
            batch_size: the windows in a batch.
            channels: the channels to take, by default all of `Dataset.channels`.
            seed: shuffles the rows. Without it they come in the order of `rows(split)`.
        """
        rows = self.rows(known_split(split), ["row_id", "log", "tick", "label"])
        logs: list[dpsim.Log] = [self.open_log(index) for index in range(len(self.logs))]
        return windows(rows, logs, length, batch_size, channels, seed)

    def _read(self, name: str, columns: Sequence[str] | None, filters: list | None) -> pa.Table:
        path = self.path / name
        try:
            known = pq.read_schema(path).names
            if unknown := [column for column in columns or () if column not in known]:
                raise InputError(
                    f"{path} has no column {unknown[0]}; its datasheet lists them. If another "
                    "version of dpwatch built it, build it again."
                )
            return pyarrow.dataset.dataset(path, format=_PARQUET).to_table(
                columns=None if columns is None else list(columns),
                filter=pq.filters_to_expression(filters) if filters else None,
                batch_readahead=1,  # by default it holds two million rows before it filters them
            )
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{path} is damaged ({error}). Build the dataset again.") from None


def load_dataset(path: str | Path | Dataset) -> Dataset:
    """Open the folder that `dpwatch dataset` wrote. Rows are read only when asked for."""
    if isinstance(path, Dataset):
        return path
    path = Path(path)
    if not (path / HEADER).is_file():
        cause = f"has no {HEADER}" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Name a folder that `dpwatch dataset` wrote.")
    try:
        fields = json.loads((path / HEADER).read_bytes())
    except ValueError:
        raise InputError(f"{path / HEADER} is damaged. Build the dataset again.") from None
    FORMAT.check(fields, path)
    header = validate(fields, Header, str(path / HEADER))
    for name, stored in header.files.items():
        if not (path / name).is_file():
            raise InputError(f"{path / name} is missing. Build the dataset again.")
        # Parquet has no checksum of its footer, where one wrong bit can make the reader hang.
        if StoredFile.of(path / name) != stored:
            raise InputError(f"{path / name} is damaged or was changed. Build the dataset again.")
    return Dataset(path.resolve(), header)


def known_split(split: str) -> Split:
    if split not in SPLITS:
        raise InputError(f"There is no split '{split}'. Choose from {', '.join(SPLITS)}.")
    return split


def _to_frame(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas()
    # An empty selection comes back from Parquet without its categories.
    for name in frame.columns.intersection(list(_CATEGORIES)):
        frame[name] = frame[name].cat.set_categories(_CATEGORIES[name], ordered=True)
    return frame
