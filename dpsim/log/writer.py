"""Write a log: claim its folder, store its segments in parallel, and mark each one finished."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr

from weather_data import InputError, spans
from weather_data.clock import DAY, MILLISECONDS_PER_TICK, MINUTE
from weather_data.outputs import DISK_FULL, locked

from ..parallel import Probe, Progress, TaskRunner, task_runner
from . import documents, packing, shards
from .channels import Channel, Status, has_bits
from .disk import require_space, size_on_disk
from .documents import Document
from .folder import Folder, resumable
from .header import arrays
from .layout import (
    CHUNK,
    HEADER,
    HOURS,
    LEDGER,
    MINUTES,
    SAMPLES,
    SEGMENT,
    SUMMARIES,
    TIME,
    Level,
    Piece,
    Segment,
    blank,
    missing_code,
    plan,
)
from .ledger import Ledger, SegmentReport
from .metadata import hierarchy
from .seams import last_minute
from .source import GPS_DRIFT, gps_drift

BYTES_PER_VALUE = 0.8  # This is the size on disk, with room to spare.

Pieces = Callable[[Segment], Iterable[Piece]]


class Writing(NamedTuple):
    """What every task needs to write its segment."""

    pieces: Pieces
    folder: Folder
    arrays: dict[str, Channel]


def write_log(
    path: Path,
    header: Document,
    pieces: Pieces,
    *,
    weather: xr.Dataset | None = None,
    extras: Mapping[str, Document] = {},
    workers: int | None = None,
    scheduler: str | None = None,
    probe: Probe = str,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write the log with `header` at `path`, or finish or repair it if it is there already.

    Args:
        pieces: It yields a segment's samples in order of time. No piece may cross a chunk's end.
        weather: Weather records to store in the log.
        extras: Further JSON files to store, by name.
        workers, scheduler, probe: These are passed to `task_runner`.
        overwrite: Whether to replace a log that is complete or has other settings.
        progress: It is called with the days done and the days in all.
    """
    segments = plan(header["settings"]["start"], header["settings"]["stop"])
    _check_space(path, header, segments, resumable(path, header, overwrite))
    files = hierarchy(header, weather) | {name: documents.dump(extras[name]) for name in extras}
    # Everything that can still be refused is tried before an old log is given up.
    with locked(path, folder=True) as scratch, task_runner(workers, scheduler, probe) as run_tasks:
        folder = Folder(scratch.parent, scratch)
        ledger = resumable(path, header, overwrite)
        if ledger is None:
            folder.clear()
            ledger = Ledger.blank(header)
        with _disk_may_fill(path):
            _lay_out(folder, files, ledger)
            _fill(Writing(pieces, folder, arrays(header)), segments, ledger, run_tasks, progress)


def _lay_out(folder: Folder, files: dict[str, bytes], ledger: Ledger) -> None:
    """Write everything but the samples. The header goes first, as it marks the folder as a log."""
    folder.put(HEADER, files.pop(HEADER))
    for key, content in files.items():
        (folder.path / key).parent.mkdir(parents=True, exist_ok=True)
        folder.put(key, content)
    folder.put(LEDGER, ledger.dump())


def _fill(
    writing: Writing,
    segments: list[Segment],
    ledger: Ledger,
    run_tasks: TaskRunner,
    progress: Progress | None,
) -> None:
    """Write each of `segments` that is not there yet, or is damaged."""
    finished = set(ledger.finished)
    wanted = [
        each for each in segments if each.number not in finished or not is_intact(writing, each)
    ]
    total = segments[-1].stop - segments[0].start
    done = total - sum(each.stop - each.start for each in wanted)

    def mark(index: int, report: SegmentReport) -> None:
        nonlocal done
        number, start, stop = wanted[index]
        ledger.record(number, report)
        writing.folder.put(LEDGER, ledger.dump())
        done += stop - start
        if progress:
            progress(done / DAY, total / DAY)

    if progress:
        progress(done / DAY, total / DAY)
    run_tasks(write_segment, writing, wanted, mark)


def _check_space(
    path: Path, header: Document, segments: list[Segment], ledger: Ledger | None
) -> None:
    finished = set(ledger.finished if ledger else ())
    ticks = sum(
        spans.length(spans.clip(header["spans"], segment.start, segment.stop))
        for segment in segments
        if segment.number not in finished
    )
    freed = 0 if ledger else size_on_disk(path)
    require_space(path, ticks * len(header["channels"]) * BYTES_PER_VALUE - freed)


@contextmanager
def _disk_may_fill(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise InputError(
            f"The disk that holds {path} is full. The finished weeks are kept: make room, and "
            "run the same command to resume."
        ) from None


def write_segment(writing: Writing, segment: Segment) -> SegmentReport:
    """Store one segment. Doing so twice writes the same bytes."""
    if not writing.folder.scratch.is_dir():
        raise InputError(
            f"A worker cannot see {writing.folder.path}. A cluster needs the log on a shared file "
            "system, at the same path on every machine."
        )
    packed = _Packed(segment, writing.arrays)
    lead = tail = None
    off_station, restarted = [], False
    for piece in writing.pieces(segment):
        packed.add(piece)
        abandoned = has_bits(piece.samples.get("status", []), Status.OFF_STATION)
        off_station += spans.where(abandoned, piece.tick)
        restarted |= piece.lead is not None  # Only a simulation has seams to compare.
        if piece.tick == segment.start:
            lead = piece.lead
        if restarted and piece.tick + len(abandoned) == segment.start + SEGMENT:
            tail = last_minute(piece.samples)
    for level, name, chunks in packed.arrays():
        writing.folder.put(_key(level, name, segment), shards.shard(chunks, level.chunks))
    return SegmentReport(lead, tail, spans.join(off_station))


def is_intact(writing: Writing, segment: Segment) -> bool:
    """Return whether every file of `segment` is there and passes its checksums."""
    for level in (SAMPLES, *SUMMARIES):
        chunks = len(range(segment.start, segment.stop, level.step * level.rows))
        for name in (TIME, *writing.arrays):
            if level is not SAMPLES or name != GPS_DRIFT:
                try:
                    path = writing.folder.path / _key(level, name, segment)
                    shards.verify(path, chunks, level.chunks)
                except FileNotFoundError, shards.DamageError:
                    return False
    return True


def _key(level: Level, name: str, segment: Segment) -> str:
    return (level._replace(columns=()) if name == TIME else level).key(name, segment.number)


class _Packed:
    """A segment's compressed chunks and summaries, gathered as its pieces come."""

    def __init__(self, segment: Segment, channels: dict[str, Channel]) -> None:
        self._segment = segment
        self._resolutions = {name: float(each["resolution"]) for name, each in channels.items()}
        self._chunks: defaultdict[str, list[bytes]] = defaultdict(list)
        self._tick = segment.start  # The chunk that is being filled starts here.
        self._codes = [blank(each, CHUNK) for each in channels.values()]
        self._minutes = [blank(each, MINUTES.rows, 2) for each in channels.values()]

    def add(self, piece: Piece) -> None:
        """Take in `piece`, which lies within one chunk."""
        while piece.tick >= self._tick + CHUNK:
            self._finish_chunk()
        first = piece.tick - self._tick
        for codes, (name, resolution) in zip(self._codes, self._resolutions.items(), strict=True):
            values = gps_drift(piece.samples) if name == GPS_DRIFT else piece.samples[name]
            packing.encode(name, values, resolution, codes[first : first + len(values)])

    def _finish_chunk(self) -> None:
        row = (self._tick - self._segment.start) // MINUTE
        for name, codes, minutes in zip(self._resolutions, self._codes, self._minutes, strict=True):
            packing.minute_extremes(codes, minutes[row:])
            if name != GPS_DRIFT:
                self._chunks[name].append(shards.compress(name, codes))
            codes.fill(missing_code(codes.dtype))
        self._chunks[TIME].append(self._times(SAMPLES, self._tick))
        self._tick += CHUNK

    def arrays(self) -> Iterator[tuple[Level, str, list[bytes]]]:
        """Yield the chunks of every array. Call it after the last piece is added."""
        while self._tick < self._segment.stop:
            self._finish_chunk()
        for name, chunks in self._chunks.items():
            yield SAMPLES, name, chunks
        for level in SUMMARIES:
            yield level, TIME, [self._times(level, self._segment.start)]
        for name, minutes in zip(self._resolutions, self._minutes, strict=True):
            yield MINUTES, name, [shards.compress(name, minutes)]
            hours = packing.coarsen(minutes, HOURS.step // MINUTE)
            yield HOURS, name, [shards.compress(name, hours)]

    @staticmethod
    def _times(level: Level, start: int) -> bytes:
        """Return the chunk of times, in milliseconds since 1970, from the tick `start` on."""
        first, step = start * MILLISECONDS_PER_TICK, level.step * MILLISECONDS_PER_TICK
        return shards.compress(TIME, first + step * np.arange(level.rows, dtype=np.int64))
