"""Build a dataset from logs, a few days at a time."""

import collections
import itertools
import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dpsim import Log, SimulatedLog, open_log
from dpsim.parallel import Progress, in_order
from weather_data import InputError
from weather_data.clock import MINUTE
from weather_data.outputs import replacing
from weather_data.spans import Span, length

from .. import features
from . import statistics
from .dataset import Dataset, load_dataset
from .datasheet import datasheet
from .header import (
    CUSTOM,
    DATASET,
    DATASHEET,
    FORMAT,
    HEADER,
    LEFT_OUT,
    ROWS,
    Header,
    LogRecord,
    StoredFile,
)
from .rows import BREAK, REASONS, Stretch, make_rows, stretches
from .splits import Period, plan_splits

LogOrPath = Log | str | Path


def build_dataset(
    logs: LogOrPath | Sequence[LogOrPath],
    out: str | Path,
    *,
    splits: Sequence[Period] | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    certify: Callable[[Header], Header] | None = None,
) -> Dataset:
    """Write one labelled row a minute of `logs` to the folder `out`, replacing an earlier dataset.

    Args:
        logs: One or more simulated logs, or their paths.
        out: The folder to write. Other files in it are left alone.
        splits: Another dataset's `.splits`, to use in place of new ones. More seeds of its
            training period then agree with it.
        workers: The number of threads. The default is one for each core, up to eight.
        progress: It is called with the stretches done and the stretches in all.
        certify: It gets the header before anything is stored, and may refuse or change it.

    Returns:
        The dataset that was written.
    """
    given = logs if isinstance(logs, Sequence) and not isinstance(logs, str) else [logs]
    opened = [_simulated(log) for log in given]
    _check_logs(opened)
    spans_by_weather: dict[str, list[Span]] = collections.defaultdict(list)
    for log in opened:
        spans_by_weather[log.weather_digest] += log.spans
    periods = sorted(splits or plan_splits(spans_by_weather.values()))

    out = Path(out)
    with replacing(out, DATASET) as folder:
        minutes = _write_tables(opened, periods, folder, workers, progress)
        paths = [str(log.path if isinstance(log, Log) else log) for log in given]
        header = Header(
            **FORMAT.stamp(),
            benchmark=CUSTOM,
            command=_command(paths, out, own_splits=not splits),
            features=list(features.NAMES),
            logs=[_record(log, out) for log in opened],
            splits=periods,
            figures=statistics.split_figures(minutes, periods),
            left_out=_count_left_out(opened, minutes),
            files={name: StoredFile.of(folder / name) for name in (ROWS, LEFT_OUT)},
        )
        empty = [name for name, each in header.figures.items() if not sum(each.rows)]
        if empty and not splits:
            raise _too_short(opened, f"no {empty[0]} rows")
        if len(empty) == len(header.figures):
            raise InputError(f"{', '.join(paths)}: no row lies in the time that the splits cover.")
        header = certify(header) if certify else header
        (folder / DATASHEET).write_text(datasheet(header), encoding="utf-8")
        (folder / HEADER).write_text(header.model_dump_json(indent=1), encoding="utf-8")
    return load_dataset(out)


def _simulated(log: LogOrPath) -> SimulatedLog:
    opened = log if isinstance(log, Log) else open_log(log)
    if not isinstance(opened, SimulatedLog):
        raise InputError(
            f"{opened.path} was not simulated, and a dataset needs the true drift and weather. "
            "Name logs that 'dpwatch simulate' wrote."
        )
    return opened


def _check_logs(logs: Sequence[SimulatedLog]) -> None:
    if not logs:
        raise InputError("Name at least one log to build the dataset from.")
    for log in logs:
        if not any(stretches([log])):
            raise _too_short([log], "no rows")
    for one, other in itertools.combinations(logs, 2):
        same = all(
            getattr(one, name) == getattr(other, name) for name in ("seed", "vessel", "scenario")
        )
        overlap = max(one.start, other.start) < min(one.stop, other.stop)
        if same and overlap and one.weather_digest == other.weather_digest:
            raise InputError(
                f"{one.path} and {other.path} have the same weather, vessel, scenario and seed, "
                "so their rows would count twice. Leave one out, or simulate with another --seed."
            )


def _too_short(logs: Sequence[SimulatedLog], result: str) -> InputError:
    return InputError(
        f"{', '.join(str(log.path) for log in logs)}: too little unbroken time on station, which "
        f"leaves {result}. A row needs the hour before it and 15 minutes after. "
        "Simulate a day or more."
    )


def _write_tables(
    logs: Sequence[SimulatedLog],
    periods: list[Period],
    folder: Path,
    workers: int | None,
    progress: Progress | None,
) -> pd.DataFrame:
    """Write both tables, and return the few columns of all minutes that the header is made from."""

    def rows_of(stretch: Stretch) -> pa.Table:
        return make_rows(logs[stretch.log], stretch, periods)

    counted = []
    with ExitStack() as stack:
        writers: dict[str, pq.ParquetWriter] = {}
        for table in in_order(rows_of, list(stretches(logs)), workers, progress):
            kept = table["left_out"].is_null()
            parts = {
                ROWS: table.filter(kept).drop_columns("left_out"),
                LEFT_OUT: table.filter(table["left_out"].is_valid()),
            }
            for name, part in parts.items():
                if name not in writers:
                    writers[name] = stack.enter_context(_writer(folder / name, part.schema))
                if len(part):
                    writers[name].write_table(part)
            counted.append(table.select([*statistics.COLUMNS, "left_out"]))
    return pa.concat_tables(counted).to_pandas()


def _writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        use_dictionary=[field.name for field in schema if pa.types.is_dictionary(field.type)],
        write_statistics=["log", "time", "tick", "split"],
        write_page_checksum=True,
    )


def _count_left_out(logs: Sequence[SimulatedLog], minutes: pd.DataFrame) -> dict[str, int]:
    counts = {reason: int((minutes["left_out"] == reason).sum()) for reason in REASONS}
    simulated = sum(length(log.spans) for log in logs) // MINUTE
    counts[BREAK] += simulated - len(minutes)  # These came too soon after a break for features.
    skipped = sum(length(log.skipped) for log in logs) // MINUTE
    counts["gap in the weather"] = skipped
    asked = sum(log.stop - log.start for log in logs) // MINUTE
    counts["log not finished"] = (
        0 if all(log.complete for log in logs) else asked - simulated - skipped
    )
    return counts


def _record(log: SimulatedLog, out: Path) -> LogRecord:
    path, folder = Path(log.path).resolve(), out.resolve()
    if path.anchor == folder.anchor:  # Windows has no relative path to another drive.
        path = Path(os.path.relpath(path, folder))
    return LogRecord(
        path=path.as_posix(),
        identity=log.identity,
        fingerprint=log.fingerprint,
        vessel=log.vessel.model_dump(mode="json"),
        scenario=log.scenario.model_dump(mode="json"),
        seed=log.seed,
        weather=log.weather_digest,
        start=log.start,
        stop=log.stop,
        breaks=len(log.spans) - 1,
        credits=log.credits,
        notes=log.notes,
    )


def _command(paths: list[str], out: Path, own_splits: bool) -> str:
    again = [] if own_splits else ["--splits-from", str(out)]
    return shlex.join(["dpwatch", "dataset", *paths, *again, "--out", str(out), "--overwrite"])
