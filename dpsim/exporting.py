"""Stream a stretch of a log into a CSV, Parquet, NetCDF or NMEA file."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv, parquet

from weather_data import InputError, spans
from weather_data.clock import Time, to_text, to_tick, to_times
from weather_data.outputs import Kind, open_netcdf, replacing

from .log.disk import require_space
from .log.header import attributes
from .log.layout import CHUNK, TIME, TIME_ATTRIBUTES, code_type, missing_code
from .log.reader import Log
from .log.source import GPS_DRIFT, Samples

_SOURCE = "dpwatch log"
_CSV_START = re.compile(rb"time(,\w+)+\n[-\d]{10} [:\d]{8}\.[05]00,")
_NMEA_START = re.compile(rb"\\[^\\]+\\\$GPTXT,01,01,02," + _SOURCE.encode())

Batches = Iterator[tuple[NDArray[np.datetime64], Samples]]


def export(
    log: Log,
    path: str | Path,
    start: Time | int | None = None,
    end: Time | int | None = None,
    names: Iterable[str] | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> int:
    """Write a stretch of `log` to a file, replacing any file at `path`.

    Args:
        path: The file to write. Its ending chooses the format: .csv, .parquet, .nc or .nmea.
        start, end: UTC times or ticks, by default the log's own. `end` is excluded.
        names: The channels to write, by default all. NMEA carries only what the bridge saw.
        progress: It is called with the rows written and the rows in all.

    Returns:
        The number of rows. Time outside the log's spans has none.
    """
    path = Path(path)
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: the name must end in {' or '.join(FORMATS)}.")
    if path.resolve().is_relative_to(log.path):
        raise InputError(f"{path} lies inside the log. Choose a place outside it.")
    write, bytes_per_value = FORMATS[path.suffix.lower()]
    names = _channels(log, names, path)
    first, stop = log.stretch(start, end)
    wanted = spans.clip(log.spans, first, stop)
    rows = spans.length(wanted)
    if not rows:
        raise InputError(
            f"{log.path} has no samples from {to_text(first)} to {to_text(stop)}: the weather "
            "has a gap there, or the simulation has not got that far."
        )
    require_space(path, rows * (len(names) + 4) * bytes_per_value)

    def batches() -> Batches:
        done = 0
        for span in wanted:
            for a, b in spans.cut(*span, CHUNK, log.start):
                yield to_times(np.arange(a, b)), log.read(a, b, names)
                done += b - a
                if progress:
                    progress(done, rows)

    with replacing(path) as scratch:
        write(scratch, log, names, batches())
    return rows


def _channels(log: Log, names: Iterable[str] | None, path: Path) -> list[str]:
    if path.suffix.lower() != ".nmea":
        return log.select(names)
    from .nmea.writing import writable  # It loads the compiler, which tables do not need.

    return writable(log, None if names is None else log.select(names))


def _is_export(path: Path) -> bool:
    """Return whether `export` wrote the file at `path`, so that it may be replaced."""
    with suppress(OSError, pa.ArrowException):
        if start := {".csv": _CSV_START, ".nmea": _NMEA_START}.get(path.suffix.lower()):
            with path.open("rb") as file:
                return bool(start.match(file.read(10_000)))
        if path.suffix.lower() == ".parquet":
            about = parquet.read_schema(path).metadata or {}
            return bool(about.get(b"source", b"").startswith(_SOURCE.encode()))
        with open_netcdf(path) as netcdf:
            return str(getattr(netcdf, "source", "")).startswith(_SOURCE)
    return False


def _about(log: Log) -> dict[str, str]:
    """Say where the samples came from, for the formats that can hold that."""
    return {
        "source": f"{_SOURCE} {log.identity}",
        "credits": "; ".join(log.credits),
        "notes": " ".join(log.notes),
        "settings": json.dumps(log.header["settings"]),
        "breaks": json.dumps([to_text(tick) for tick in log.breaks]),
    }


def _write_csv(path: Path, log: Log, names: list[str], batches: Batches) -> None:
    schema = pa.schema([(TIME, pa.timestamp("ms")), *((name, pa.float32()) for name in names)])
    options = csv.WriteOptions(quoting_header="none")
    with path.open("wb") as file, csv.CSVWriter(file, schema, write_options=options) as writer:
        for times, samples in batches:
            writer.write(pa.table({TIME: times} | samples, schema))


def _write_parquet(path: Path, log: Log, names: list[str], batches: Batches) -> None:
    columns = [pa.field(TIME, pa.timestamp("ms", "UTC"))]
    for name in names:
        described = {key: str(value) for key, value in attributes(log.arrays[name]).items()}
        columns.append(pa.field(name, pa.float32(), metadata=described))
    schema = pa.schema(columns, _about(log))
    options = {"use_dictionary": names, "column_encoding": {TIME: "DELTA_BINARY_PACKED"}}
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for times, samples in batches:
            writer.write(pa.table({TIME: times} | samples, schema))


def _write_netcdf(path: Path, log: Log, names: list[str], batches: Batches) -> None:
    with open_netcdf(path, "w") as file:
        file.setncatts(_about(log))
        file.createDimension(TIME, None)
        for name in (TIME, *names):
            plain = {TIME: "i8", GPS_DRIFT: "f4"}.get(name)
            kind = np.dtype(plain or code_type(log.arrays[name]))
            variable = file.createVariable(
                name,
                kind,
                (TIME,),
                compression="zlib",
                complevel=1,
                chunksizes=(CHUNK,),
                chunk_cache=16 * CHUNK,  # The default keeps up to 64 MB of every variable.
                fill_value=None if plain else missing_code(kind),
            )
            variable.setncatts(TIME_ATTRIBUTES if name == TIME else attributes(log.arrays[name]))
            if not plain:
                variable.scale_factor = float(log.arrays[name]["resolution"])
        row = 0
        for times, samples in batches:
            for name, values in ({TIME: times.view(np.int64)} | samples).items():
                # A mask, unlike NaN, becomes the fill value of an integer variable.
                file[name][row : row + len(times)] = np.ma.fix_invalid(values, fill_value=0)
            row += len(times)


def _write_nmea(path: Path, log: Log, names: list[str], batches: Batches) -> None:
    from .nmea.writing import remark, sentences

    with path.open("wb") as file:
        for times, _ in batches:
            start = to_tick(times[0])
            if not file.tell():
                file.write(remark(start, f"{_SOURCE} {log.identity[:32]}"))
            file.writelines(sentences(log, start, start + len(times), names))


# Each format has a writer, and takes about this many bytes for a value.
FORMATS = {
    ".csv": (_write_csv, 5.5),
    ".parquet": (_write_parquet, 1.2),
    ".nc": (_write_netcdf, 1.0),
    ".nmea": (_write_nmea, 30.0),
}
EXPORT = Kind("export", tuple(FORMATS), _is_export)
