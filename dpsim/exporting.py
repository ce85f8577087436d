"""Stream a stretch of a log into a CSV, Parquet, NetCDF or NMEA file."""

import errno
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv, parquet

from weather_data import InputError, spans
from weather_data.clock import Time, to_text, to_tick, to_times
from weather_data.outputs import Kind, replacing

from .log.disk import require_space
from .log.header import attributes
from .log.layout import CHUNK, TIME, TIME_ATTRIBUTES, code_type, missing_code
from .log.reader import Log
from .log.source import GPS_DRIFT, Samples
from .parallel import Progress

_SOURCE = "dpwatch log"
_CSV_START = re.compile(rb"time(,\w+)+\n[-\d]{10} [:\d]{8}\.[05]00,")
_NMEA_START = re.compile(rb"\\[^\\]+\\\$GPTXT,01,01,02," + _SOURCE.encode())

Batches = Iterator[tuple[NDArray[np.datetime64], Samples]]


class AddedColumn(NamedTuple):
    """A column that is no channel of the log. With `words`, its values are indices into them."""

    description: str
    words: tuple[str, ...] = ()


class AddedColumns(NamedTuple):
    """Columns by name, and a function that returns their samples in the ticks [start, stop)."""

    columns: dict[str, AddedColumn]
    read: Callable[[int, int], Samples]


class _Table(NamedTuple):
    """What is to be written: the channels `names` of `log`, and then the `added` columns."""

    log: Log
    names: list[str]
    added: dict[str, AddedColumn]

    def attributes(self, name: str) -> dict[str, Any]:
        if name not in self.added:
            return attributes(self.log.arrays[name])
        return {"units": "1", "long_name": self.added[name].description, "truth": 0}

    def words(self, name: str) -> tuple[str, ...]:
        return self.added[name].words if name in self.added else ()

    def fields(self) -> list[pa.Field]:
        """Return the Arrow field of each column but the time."""
        return [
            pa.field(
                name,
                pa.string() if self.words(name) else pa.float32(),
                metadata={key: str(value) for key, value in self.attributes(name).items()},
            )
            for name in (*self.names, *self.added)
        ]

    def arrow(self, times: NDArray[np.datetime64], samples: Samples, schema: pa.Schema) -> pa.Table:
        columns: dict[str, Any] = {TIME: times} | samples
        for name in self.added:
            columns[name] = pa.array(samples[name], from_pandas=True)  # NaN becomes null
            if words := self.words(name):
                columns[name] = pa.array(words).take(columns[name].cast(pa.int8()))
        return pa.table(columns, schema)


def export(
    log: Log,
    path: str | Path,
    start: Time | None = None,
    end: Time | None = None,
    names: Iterable[str] | None = None,
    progress: Progress | None = None,
    added: AddedColumns | None = None,
) -> int:
    """Write a stretch of `log` to a file, replacing any file at `path`.

    Args:
        path: The file to write. Its ending chooses the format: .csv, .parquet, .nc or .nmea.
        start, end: UTC times or ticks, by default the log's own. `end` is excluded.
        names: The channels to write, by default all. NMEA carries only what the bridge saw.
        progress: It is called with the rows written and the rows in all.
        added: Further columns, as `agent.export_advice` gives. They are read in order of time.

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
    if added and write is _write_nmea:
        raise InputError(f"{path}: NMEA cannot hold the advice. Choose .csv, .parquet or .nc.")
    table = _Table(log, names, added.columns if added else {})
    if clash := table.added.keys() & names:
        raise InputError(
            f"{log.path} has a channel of its own named '{min(clash)}'. Choose channels without it."
        )
    first, stop = log.stretch(start, end)
    wanted = spans.clip(log.spans, first, stop)
    rows = spans.length(wanted)
    if not rows:
        raise InputError(
            f"{log.path} has no samples from {to_text(first)} to {to_text(stop)}: it has a gap "
            "there, or has not been written that far."
        )
    require_space(path, rows * (len(names) + 2 * len(table.added) + 4) * bytes_per_value)

    def batches() -> Batches:
        done = 0
        for span in wanted:
            for a, b in spans.cut(*span, CHUNK, log.start):
                samples = log.read(a, b, names) | (added.read(a, b) if added else {})
                yield to_times(np.arange(a, b)), samples
                done += b - a
                if progress:
                    progress(done, rows)

    with replacing(path) as scratch:
        write(scratch, table, batches())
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
        with _open_netcdf(path) as netcdf:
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


def _write_csv(path: Path, table: _Table, batches: Batches) -> None:
    schema = pa.schema([(TIME, pa.timestamp("ms")), *table.fields()])
    options = csv.WriteOptions(quoting_header="none", quoting_style="none")
    with path.open("wb") as file, csv.CSVWriter(file, schema, write_options=options) as writer:
        for times, samples in batches:
            writer.write(table.arrow(times, samples, schema))


def _write_parquet(path: Path, table: _Table, batches: Batches) -> None:
    schema = pa.schema([(TIME, pa.timestamp("ms", "UTC")), *table.fields()], _about(table.log))
    options = {"use_dictionary": schema.names[1:], "column_encoding": {TIME: "DELTA_BINARY_PACKED"}}
    with path.open("wb") as file, parquet.ParquetWriter(file, schema, **options) as writer:
        for times, samples in batches:
            writer.write(table.arrow(times, samples, schema))


@contextmanager
def _open_netcdf(path: Path, mode: Literal["r", "w"] = "r") -> Iterator[Any]:
    """Yield the `netCDF4.Dataset` at `path`. Any failure of that library becomes an `OSError`."""
    import netCDF4

    path = path.resolve()
    # On Windows, the library cannot find a folder whose name is not ASCII, except from inside it.
    plain = str(path.parent).isascii()
    try:
        with nullcontext() if plain else chdir(path.parent):
            file = netCDF4.Dataset(path if plain else path.name, mode)
        with file:
            yield file
    except RuntimeError as error:
        raise OSError(errno.EIO, f"{error}. The disk may be full", str(path)) from error


def _write_netcdf(path: Path, table: _Table, batches: Batches) -> None:
    log = table.log
    unpacked = {TIME: "i8", GPS_DRIFT: "f4"}
    unpacked |= {name: "i1" if table.words(name) else "f4" for name in table.added}
    with _open_netcdf(path, "w") as file:
        file.setncatts(_about(log))
        file.createDimension(TIME, None)
        for name in (TIME, *table.names, *table.added):
            plain = unpacked.get(name)
            kind = np.dtype(plain or code_type(log.arrays[name]))
            variable = file.createVariable(
                name,
                kind,
                (TIME,),
                compression="zlib",
                complevel=1,
                chunksizes=(CHUNK,),
                chunk_cache=16 * CHUNK,  # The default keeps up to 64 MB of every variable.
                fill_value=_fill_value(name, kind),
            )
            variable.setncatts(TIME_ATTRIBUTES if name == TIME else table.attributes(name))
            if words := table.words(name):
                variable.flag_values = np.arange(len(words), dtype=kind)
                variable.flag_meanings = " ".join(word.replace(" ", "_") for word in words)
            if not plain:
                variable.scale_factor = float(log.arrays[name]["resolution"])
        row = 0
        for times, samples in batches:
            for name, values in ({TIME: times.view(np.int64)} | samples).items():
                # A mask, unlike NaN, becomes the fill value of an integer variable.
                file[name][row : row + len(times)] = np.ma.fix_invalid(values, fill_value=0)
            row += len(times)


def _fill_value(name: str, kind: np.dtype[Any]) -> float | None:
    """Return what stands for a missing value in a NetCDF variable. No time is missing."""
    if name == TIME:
        return None
    return np.nan if kind.kind == "f" else missing_code(kind)


def _write_nmea(path: Path, table: _Table, batches: Batches) -> None:
    from .nmea.writing import remark, sentences

    with path.open("wb") as file:
        for times, _ in batches:
            start = to_tick(times[0])
            if not file.tell():
                file.write(remark(start, f"{_SOURCE} {table.log.identity[:32]}"))
            file.writelines(sentences(table.log, start, start + len(times), table.names))


# Each format has a writer, and takes about this many bytes for a value.
FORMATS = {
    ".csv": (_write_csv, 5.5),
    ".parquet": (_write_parquet, 1.2),
    ".nc": (_write_netcdf, 1.0),
    ".nmea": (_write_nmea, 30.0),
}
EXPORT = Kind("export", tuple(FORMATS), _is_export)
