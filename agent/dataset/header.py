"""What a dataset's folder holds, and what its header says."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from dpsim import Log
from dpsim.settings import Settings
from dpsim.vessel import Vessel
from weather_data.outputs import Format, Kind

from .splits import SPLITS, Period, Split

FORMAT = Format("dataset", 4)
HEADER = "dataset.json"
ROWS = "rows.parquet"
LEFT_OUT = "left_out.parquet"  # Advice rests on earlier minutes, so unlabelled ones are kept too.
DATASHEET = "datasheet.md"
FILES = (HEADER, ROWS, LEFT_OUT, DATASHEET)
BENCHMARK_LOG = "log.zarr"
BENCHMARK_LOGS = "logs"  # the folder of a benchmark that has several
DATASET = Kind("dataset", files=FILES, beside=(BENCHMARK_LOG, BENCHMARK_LOGS))
CUSTOM = "custom"
REAL_WEATHER = "real"  # in place of a digest of weather records, for every real ship


def weather_of(log: Log) -> str:
    """Name the weather of `log`. Logs with the same name met the same storms at the same time."""
    return log.weather_digest or REAL_WEATHER


class LogRecord(Settings):
    """A log that rows were taken from."""

    path: str  # from the dataset's folder
    identity: str  # of its settings
    fingerprint: str  # of the simulator that made it
    vessel: dict[str, Any]
    scenario: dict[str, Any] | None  # None for a real ship, as is the seed
    seed: int | None
    weather: str  # digest of the records, or `REAL_WEATHER`
    start: int
    stop: int
    breaks: int  # weather gaps and seams inside the log
    credits: list[str]
    notes: list[str]  # what was assumed about the weather, or about a real ship's recordings
    split: Split | None = None  # of all its rows, if the dataset is split by vessel

    @property
    def scenario_name(self) -> str:
        return str(self.scenario["name"]) if self.scenario else "real ship"

    def periods(self, calendar: Sequence[Period]) -> Sequence[Period]:
        """Return which of this log's time is in which split, given its dataset's `splits`."""
        return [Period(self.start, self.stop, self.split)] if self.split else calendar

    @field_validator("vessel")
    @classmethod
    def _is_a_vessel(cls, fields: dict[str, Any]) -> dict[str, Any]:
        Vessel.model_validate(fields)
        return fields


class SplitFigures(Settings):
    """What one split holds. Lists have an entry for each class."""

    rows: list[int]
    episodes: list[int]  # by their worst minute; for <5m, the quiet spells around them
    days: list[int]  # distinct dates with a row of the class
    mean_max_drift: float | None  # m


class StoredFile(Settings):
    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return cls(size=path.stat().st_size, sha256=digest)


class Header(Settings):
    format: str
    format_version: int
    benchmark: str
    command: str
    features: list[str]
    position_features: list[str] = Field([])  # Formats 1 and 2 have no track "position".
    logs: list[LogRecord] = Field(min_length=1)
    splits: list[Period]  # the calendar of all logs; empty if the dataset is split by vessel
    figures: dict[Split, SplitFigures] = Field(min_length=len(SPLITS))
    left_out: dict[str, int]  # minutes, by reason
    files: dict[str, StoredFile] = Field(min_length=2)

    @property
    def real_ship(self) -> bool:
        """Whether the logs are of real ships. A dataset never mixes those with simulated ones."""
        return self.logs[0].scenario is None

    @property
    def split_by_vessel(self) -> bool:
        return self.logs[0].split is not None

    def periods_of(self, log: int) -> Sequence[Period]:
        """Return which time of the log with this number is in which split."""
        return self.logs[log].periods(self.splits)
