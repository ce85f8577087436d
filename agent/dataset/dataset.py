"""A stored dataset, read a split and a few columns at a time."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

import dpsim
from dpsim.settings import validate
from weather_data import InputError
from weather_data.spans import Span

from ..drift import CLASSES
from .header import FORMAT, HEADER, LEFT_OUT, ROWS, Header, StoredFile
from .splits import SPLITS, Split
from .tables import StoredTable
from .tracks import TRACKS, PositionOnly, Track
from .windows import Batch, bridge_channels, windows

# An open log keeps up to 35 MB of what it has read, and a fleet has hundreds of logs.
LOGS_KEPT_OPEN = 4

_CATEGORIES = {
    "split": SPLITS,
    "label": CLASSES,
    "paper_label": CLASSES,
    "true_minute_class": CLASSES,
}


class Dataset:
    """One row a minute of one or more logs, on one track. Open it with `load_dataset`.

    Attributes:
        benchmark: Its name, or "custom".
        track: "all" for every sensor, or "position" for position and heading only.
        tracks: The tracks that it can be opened on.
        features: The columns that a model may be given.
        real_ship: Whether it is of real ships. Its labels then rest on the measured drift.
        split_by_vessel: Whether each log is of another vessel, and lies whole in one split.
        splits: The calendar of its splits, which is empty if it is split by vessel.
    """

    def __init__(self, path: Path, header: Header, track: str = "all") -> None:
        self.path = path
        self.header = header
        self.benchmark = header.benchmark
        self.tracks = TRACKS if header.position_features else TRACKS[:1]
        if track not in TRACKS:
            raise InputError(f"There is no track '{track}'. Choose from {', '.join(TRACKS)}.")
        if track not in self.tracks:
            raise InputError(
                f"{path} was built by an earlier dpwatch, and has no track '{track}'. Build it "
                "again from its logs with `dpwatch dataset`."
            )
        self.track: Track = track
        self.features = header.features if track == "all" else header.position_features
        self.real_ship, self.split_by_vessel = header.real_ship, header.split_by_vessel
        self._rows, self._left_out = (StoredTable(path / name, track) for name in (ROWS, LEFT_OUT))
        # In format version 1 the guards ask for no second sensor, limit or single failure.
        self.checks_position = header.format_version > 1
        self.logs = header.logs
        self.splits = header.splits
        self.credits = list(dict.fromkeys(line for log in self.logs for line in log.credits))

    def __repr__(self) -> str:
        sizes = ", ".join(f"{sum(f.rows):,} {split}" for split, f in self.header.figures.items())
        return f"<Dataset {self.benchmark}, track {self.track}: {sizes} rows>"

    def rows(
        self, split: str | None = None, columns: Sequence[str] | None = None, every: int = 1
    ) -> pd.DataFrame:
        """Return rows in order of log and time. Classes are ordered categoricals.

        Args:
            split: "train", "validation", "calibration" or "test". None gives the rows of all four.
            columns: the columns to read, by default all. The datasheet explains them. A feature
                that the track lacks is NaN.
            every: keep only one row in this many, to save memory.
        """
        filters: list | None = None if split is None else [("split", "==", known_split(split))]
        if every > 1 and len(ids := self._rows.read(["row_id"], filters, split)["row_id"]):
            filters = [("row_id", "in", ids.to_numpy()[::every])]
        return _to_frame(self._rows.read(columns, filters, split))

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
        rows = self._rows.read(wanted, filters)
        both = pa.concat_tables([rows, self._left_out.read(rows.column_names, filters)])
        return _to_frame(both.sort_by("tick").select(columns or rows.column_names))

    def periods(self, split: str) -> list[Span]:
        """Return the ticks [start, stop) of each stretch of time that belongs to `split`."""
        split = known_split(split)
        periods = {each for log in range(len(self.logs)) for each in self.header.periods_of(log)}
        return sorted((start, stop) for start, stop, name in periods if name == split)

    def open_log(self, index: int = 0) -> dpsim.Log:
        """Open the log that the rows with the `log` number `index` were taken from."""
        record = self.logs[index]
        path = (self.path / record.path).resolve()
        if not path.exists():
            raise InputError(
                f"{self.path} was built from the log {path}, which is not there. "
                "Put the log back, or build the dataset again."
            )
        log = dpsim.open_log(path)
        if (log.identity, log.fingerprint) != (record.identity, record.fingerprint):
            raise InputError(
                f"{path} is no longer the log that {self.path} was built from. "
                "Build the dataset again."
            )
        return log

    def source(self, index: int = 0) -> dpsim.Source:
        """Open that log as the track sees it. On the track "all" it also holds any truth."""
        log = self.open_log(index)
        return log if self.track == "all" else PositionOnly(log)

    @cached_property
    def channels(self) -> list[str]:
        """The track's sensor and thruster channels that every log has, as `windows` orders them."""
        return bridge_channels(map(self.source, range(len(self.logs))))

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
        return self.windows_at([rows], length, batch_size, channels, seed)[0]

    def windows_at(
        self,
        groups: Sequence[pd.DataFrame],
        length: int,
        batch_size: int,
        channels: Sequence[str] | None = None,
        seed: int | None = None,
    ) -> list[Iterator[Batch]]:
        """Return the `windows` of each group of rows, given with row_id, log, tick and label."""
        source = lru_cache(LOGS_KEPT_OPEN)(self.source)
        return [
            windows(rows, source, self.channels, length, batch_size, channels, seed)
            for rows in groups
        ]


def load_dataset(path: str | Path | Dataset, track: str | None = None) -> Dataset:
    """Open the folder that `dpwatch dataset` wrote. Rows are read only when asked for.

    Args:
        path: The folder, or a dataset that is open already.
        track: "all" for every sensor, or "position" for position and heading only. By default an
            open dataset keeps its track, and a folder is opened on "all".
    """
    if isinstance(path, Dataset):
        return path if track is None else Dataset(path.path, path.header, track)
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
    return Dataset(path.resolve(), header, "all" if track is None else track)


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
