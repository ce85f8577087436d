"""Build a dataset from logs, a few days at a time."""

import collections
import itertools
import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dpsim import Log, SimulatedLog, open_log
from dpsim.parallel import Progress, in_order
from weather_data import InputError
from weather_data.clock import MINUTE
from weather_data.outputs import replacing
from weather_data.spans import Span, join, length

from . import statistics
from .dataset import LOGS_KEPT_OPEN, Dataset, load_dataset
from .datasheet import datasheet, left_out_text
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
    weather_of,
)
from .rows import (
    BREAK,
    REAL_REASONS,
    REASONS,
    Stretch,
    features_of,
    make_rows,
    stations_of,
    stretches,
)
from .splits import AHEAD, SPLITS, Period, Split, plan_splits, plan_stations
from .tracks import POSITION_FEATURES

LogOrPath = Log | str | Path


def build_dataset(
    logs: LogOrPath | Sequence[LogOrPath],
    out: str | Path,
    *,
    splits: Sequence[Period] | None = None,
    vessel_splits: Sequence[Split] | None = None,
    test_only: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
    certify: Callable[[Header], Header] | None = None,
) -> Dataset:
    """Write one labelled row a minute of `logs` to the folder `out`, replacing an earlier dataset.

    Args:
        logs: One or more logs, or their paths. All are simulated, or all are of real ships.
        out: The folder to write. Other files in it are left alone.
        splits: Another dataset's `.splits`, to use in place of new ones. More seeds of its
            training period then agree with it.
        vessel_splits: The split of each log, to split by vessel in place of time. Each log must
            then be of another vessel.
        test_only: Put every row in the split "test", to score a model that saw none of them. That
            is also done for a real ship whose time on station is too short for four splits.
        workers: The number of threads. The default is one for each core, up to eight.
        progress: It is called with the stretches done and the stretches in all.
        certify: It gets the header before anything is stored, and may refuse or change it.

    Returns:
        The dataset that was written.
    """
    given = logs if isinstance(logs, Sequence) and not isinstance(logs, str) else [logs]
    opened = [_opened(log) for log in given]
    _check_logs(opened)
    if test_only and (splits or vessel_splits):
        raise InputError("A dataset that is only for testing takes no other splits.")
    if test_only:
        calendar = _all_for_testing(opened)
    elif vessel_splits is None:
        calendar = sorted(splits or _planned(opened))
    else:
        _check_vessel_splits(opened, vessel_splits, splits)
        calendar = []
    out = Path(out)
    own_splits: Sequence[Split | None] = vessel_splits or [None] * len(opened)
    records = [_record(log, out, split) for log, split in zip(opened, own_splits, strict=True)]
    reopened = lru_cache(LOGS_KEPT_OPEN)(lambda number: _opened(given[number]))

    def periods_of(number: int) -> Sequence[Period]:
        return records[number].periods(calendar)

    def rows_of(stretch: Stretch) -> pa.Table:
        return make_rows(reopened(stretch.log), stretch, periods_of(stretch.log))

    def write_rows() -> pd.DataFrame:
        return _write_tables(in_order(rows_of, list(stretches(opened)), workers, progress), folder)

    own_calendar = not (splits or vessel_splits or test_only)
    with replacing(out, DATASET) as folder:
        minutes = write_rows()
        if own_calendar and not opened[0].simulated and minutes["split"].nunique() < len(SPLITS):
            calendar, test_only, own_calendar = _all_for_testing(opened), True, False
            minutes = write_rows()
        paths = [str(log.path if isinstance(log, Log) else log) for log in given]
        header = Header(
            **FORMAT.stamp(),
            benchmark=CUSTOM,
            command=_command(paths, out, bool(splits), vessel_splits, test_only),
            features=_common_features(opened),
            position_features=list(POSITION_FEATURES),
            logs=records,
            splits=calendar,
            figures=statistics.split_figures(minutes, periods_of),
            left_out=_count_left_out(opened, minutes),
            files={name: StoredFile.of(folder / name) for name in (ROWS, LEFT_OUT)},
        )
        empty = [name for name, each in header.figures.items() if not sum(each.rows)]
        if empty and own_calendar:
            raise _too_short(opened, f"no {empty[0]} rows")
        if len(empty) == len(header.figures):
            if test_only:
                raise _too_short(opened, f"no rows. {left_out_text(header)}")
            raise InputError(f"{', '.join(paths)}: no row lies in the time that the splits cover.")
        header = certify(header) if certify else header
        (folder / DATASHEET).write_text(datasheet(header), encoding="utf-8")
        (folder / HEADER).write_text(header.model_dump_json(indent=1), encoding="utf-8")
    return load_dataset(out)


def _opened(log: LogOrPath) -> Log:
    return log if isinstance(log, Log) else open_log(log)


def _common_features(logs: Sequence[Log]) -> list[str]:
    first, *others = map(features_of, logs)
    return [name for name in first if all(name in other for other in others)]


def _check_logs(logs: Sequence[Log]) -> None:
    if not logs:
        raise InputError("Name at least one log to build the dataset from.")
    for log in logs:
        if log.simulated != logs[0].simulated:
            raise InputError(
                f"Only one of {logs[0].path} and {log.path} is simulated, so their labels rest on "
                "different things. Build a dataset of each kind; `dpwatch train` takes both."
            )
        if not (log.simulated or stations_of(log)):
            raise InputError(
                f"{log.path} has no time on station, so there is nothing to forecast. Import a "
                "recording in which she holds her position for over 75 minutes."
            )
        if not any(stretches([log])):
            raise _too_short([log], "no rows")
    for one, other in itertools.combinations(logs, 2):
        overlap = max(one.start, other.start) < min(one.stop, other.stop)
        if not overlap or one.vessel != other.vessel:
            continue
        if not one.simulated:
            raise InputError(
                f"{one.path} and {other.path} have the same vessel at the same time, so their rows "
                "would count twice. Leave one out."
            )
        if all(
            getattr(one, n) == getattr(other, n) for n in ("seed", "scenario", "weather_digest")
        ):
            raise InputError(
                f"{one.path} and {other.path} have the same weather, vessel, scenario and seed, "
                "so their rows would count twice. Leave one out, or simulate with another --seed."
            )


def _all_for_testing(logs: Sequence[Log]) -> list[Period]:
    return [Period(min(log.start for log in logs), max(log.stop for log in logs) + AHEAD, "test")]


def _planned(logs: Sequence[Log]) -> list[Period]:
    if not logs[0].simulated:
        return plan_stations(join(span for log in logs for span in stations_of(log)))
    spans_by_weather: dict[str, list[Span]] = collections.defaultdict(list)
    for log in logs:
        spans_by_weather[weather_of(log)] += log.spans
    return plan_splits(spans_by_weather.values())


def _check_vessel_splits(
    logs: Sequence[Log], vessel_splits: Sequence[Split], splits: Sequence[Period] | None
) -> None:
    if splits:
        raise InputError("A dataset is split by time or by vessel. Give splits or vessel_splits.")
    if len(vessel_splits) != len(logs) or not set(vessel_splits) <= set(SPLITS):
        raise InputError(
            f"vessel_splits must give each of the {len(logs)} logs one of {', '.join(SPLITS)}."
        )
    if unknown := next((log for log in logs if log.vessel.unknown), None):
        raise InputError(f"{unknown.path} has no vessel file, so it cannot be split by vessel.")
    first_of: dict[str, Log] = {}
    for log in logs:
        first = first_of.setdefault(log.vessel.model_dump_json(exclude={"name"}), log)
        if first is not log:
            raise InputError(
                f"{first.path} and {log.path} are of the same vessel, and a dataset that is split "
                "by vessel takes one log of each. Leave one out."
            )


def _too_short(logs: Sequence[Log], result: str) -> InputError:
    remedy = (
        "Simulate a day or more."
        if logs[0].simulated
        else "Import a longer station, or one with fewer gaps."
    )
    return InputError(
        f"{', '.join(str(log.path) for log in logs)}: too little unbroken time on station, which "
        f"leaves {result}. A row needs the hour before it and 15 minutes after. {remedy}"
    )


def _write_tables(tables: Iterable[pa.Table], folder: Path) -> pd.DataFrame:
    """Write both files, and return the few columns of all minutes that the header is made from."""
    counted = []
    with ExitStack() as stack:
        writers: dict[str, pq.ParquetWriter] = {}
        for table in tables:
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


def _count_left_out(logs: Sequence[Log], minutes: pd.DataFrame) -> dict[str, int]:
    reasons = REASONS if logs[0].simulated else REAL_REASONS
    counts = {reason: int((minutes["left_out"] == reason).sum()) for reason in reasons}
    held = sum(length(log.spans) for log in logs) // MINUTE
    too_soon = max(held - len(minutes), 0)  # after a break to have features
    skipped = sum(length(log.skipped) for log in logs) // MINUTE
    if logs[0].simulated:
        counts |= {BREAK: counts[BREAK] + too_soon, "gap in the weather": skipped}
    else:
        counts |= {"in the first hour after a start or a break": too_soon, "not recorded": skipped}
    asked = sum(log.stop - log.start for log in logs) // MINUTE
    counts["log not finished"] = 0 if all(log.complete for log in logs) else asked - held - skipped
    return counts


def _record(log: Log, out: Path, split: Split | None) -> LogRecord:
    path, folder = Path(log.path).resolve(), out.resolve()
    if path.anchor == folder.anchor:  # Windows has no relative path to another drive.
        path = Path(os.path.relpath(path, folder))
    return LogRecord(
        path=path.as_posix(),
        identity=log.identity,
        fingerprint=log.fingerprint,
        vessel=log.vessel.model_dump(mode="json"),
        scenario=log.scenario.model_dump(mode="json") if isinstance(log, SimulatedLog) else None,
        seed=log.seed if isinstance(log, SimulatedLog) else None,
        weather=weather_of(log),
        start=log.start,
        stop=log.stop,
        breaks=len(log.spans) - 1,
        credits=log.credits,
        notes=log.notes,
        split=split,
    )


def _command(
    paths: list[str],
    out: Path,
    given_splits: bool,
    vessel_splits: Sequence[Split] | None,
    test_only: bool,
) -> str:
    if vessel_splits:
        call = f"agent.build_dataset({paths}, {str(out)!r}, vessel_splits={list(vessel_splits)})"
        return shlex.join(["python", "-c", f"import agent; {call}"])
    again = ["--splits-from", str(out)] if given_splits else ["--test-only"] * test_only
    return shlex.join(["dpwatch", "dataset", *paths, *again, "--out", str(out), "--overwrite"])
