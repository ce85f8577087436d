"""Read some rows and columns of a dataset's Parquet file, as they are on one track."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet as pq

from weather_data import InputError

from .. import features
from .tracks import PREFIX, Track

_PARQUET = pyarrow.dataset.ParquetFileFormat(pre_buffer=False, page_checksum_verification=True)
_FROM_SENSORS = frozenset([*features.NAMES, *features.PEAKS.values()])


class StoredTable:
    """The file at `path`, on this `track`. Any thread may read it."""

    def __init__(self, path: Path, track: Track) -> None:
        self._path, self._track = path, track

    def read(
        self, columns: Sequence[str] | None, filters: list | None, split: str | None = None
    ) -> pa.Table:
        """Return `columns`, or all that the track has, of the rows that pass Parquet `filters`.

        If all those rows are of one `split`, naming it saves reading the rest of the file.
        """
        with self._reporting_damage():
            names = list(self._stored if columns is None else columns)
            stored = {name: self._stored[name] for name in names if name in self._stored}
            blanks = {name: self._blank(name) for name in names if name not in stored}
            table = (self._part_with(split) if split else self._file).to_table(
                columns=list(stored.values()),
                filter=pq.filters_to_expression(filters) if filters else None,
                batch_readahead=1,  # by default it holds two million rows before it filters them
            )
        found = [
            table[stored[name]] if name in stored else np.full(len(table), blanks[name])
            for name in names
        ]
        return pa.table(found, names)

    @cached_property
    def _file(self) -> pyarrow.dataset.ParquetFileFragment:
        """The file with its footer, which takes longer to parse than one log's rows do to read."""
        file = _PARQUET.make_fragment(str(self._path), pyarrow.fs.LocalFileSystem())
        file.ensure_complete_metadata()
        return file

    def _part_with(self, split: str) -> pyarrow.dataset.ParquetFileFragment:
        """Return the row groups that may hold `split`. Arrow skips none by a categorical column."""
        footer = self._file.metadata
        column = footer.schema.names.index("split")
        ranges = (
            footer.row_group(n).column(column).statistics for n in range(footer.num_row_groups)
        )
        groups = [n for n, each in enumerate(ranges) if not each or each.min <= split <= each.max]
        return self._file.subset(row_group_ids=groups)

    @cached_property
    def _stored(self) -> dict[str, str]:
        """The columns of the track, each with its name in the file."""
        names = self._file.physical_schema.names
        plain = {name: name for name in names if not name.startswith(PREFIX)}
        if self._track == "all":
            return plain
        shared = {name: name for name in plain if name not in _FROM_SENSORS}
        return shared | {name.removeprefix(PREFIX): name for name in names if name not in plain}

    def _blank(self, name: str) -> np.generic:
        """Return the value that every row has in a column that is not stored."""
        if name == "lacking":  # A simulated log with all its sensors lacks nothing.
            return np.uint8(0)
        if name == "real_ship":
            return np.False_
        if self._track == "position" and name in _FROM_SENSORS:
            return np.float32(np.nan)
        raise InputError(
            f"{self._path} has no column {name}; its datasheet lists them. If another version of "
            "dpwatch built it, build it again."
        )

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{self._path} is damaged ({error}). Build the dataset again."
            ) from None
