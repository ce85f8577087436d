"""Write a whole log: claim its folder, hand out its segments, and mark each one finished."""

import errno
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import DAY, MINUTE, to_times

from ..log import documents, packing, shards
from ..log.channels import Status
from ..log.disk import require_space, size_on_disk
from ..log.folder import Folder, locked, resumable
from ..log.header import make_header, resolutions
from ..log.layout import (
    CHUNK,
    EVENTS,
    HEADER,
    HOURS,
    LEDGER,
    MINUTES,
    MISSING,
    SAMPLES,
    SEGMENT,
    SUMMARIES,
    TIME,
    Level,
)
from ..log.ledger import Ledger, Outcome
from ..log.metadata import hierarchy
from ..log.reader import Log, open_log
from ..log.seams import last_minute
from ..log.source import GPS_DRIFT, gps_drift
from ..scenario.setup import Setup
from .parallel import Progress, TaskRunner, task_runner
from .segments import Piece, Segment, pieces, plan
from .simulated_log import planned

BYTES_PER_VALUE = 0.8  # on disk, with room to spare


class Job(NamedTuple):
    """What all tasks share."""

    setup: Setup
    folder: Folder
    resolutions: dict[str, float]


def write_log(
    out: str | Path,
    setup: Setup,
    stop: int,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Log:
    """Write the log of `setup` up to the tick `stop`. The options are those of `simulate`."""
    path = Path(out)
    header = make_header(setup, stop)
    _check_space(path, setup, stop, resumable(path, header, overwrite))
    files = hierarchy(header, setup.weather.records)
    files[EVENTS] = documents.dump(planned(setup, stop))
    # Whatever may still be refused is tried before an old log is given up.
    with task_runner(workers, scheduler) as run_tasks, locked(path) as folder:
        ledger = resumable(path, header, overwrite)
        if ledger is None:
            folder.clear()
            ledger = Ledger.blank(header)
        job = Job(setup, folder, resolutions(header))
        with _disk_may_fill(path):
            _lay_out(folder, files, ledger)
            _fill(job, plan(setup.start, stop), ledger, run_tasks, progress)
    return open_log(path)


def _lay_out(folder: Folder, files: dict[str, bytes], ledger: Ledger) -> None:
    """Write all but the samples: first the header that says whose folder this is."""
    folder.put(HEADER, files.pop(HEADER))
    for key, content in files.items():
        (folder.path / key).parent.mkdir(parents=True, exist_ok=True)
        folder.put(key, content)
    folder.put(LEDGER, ledger.dump())


def _fill(
    job: Job,
    segments: list[Segment],
    ledger: Ledger,
    run_tasks: TaskRunner,
    progress: Progress | None,
) -> None:
    """Write each of `segments` that is not there yet, or is damaged."""
    finished = set(ledger.finished)
    wanted = [each for each in segments if each.number not in finished or not is_intact(job, each)]
    total = segments[-1].stop - segments[0].start
    done = total - sum(each.stop - each.start for each in wanted)

    def mark(index: int, outcome: Outcome) -> None:
        nonlocal done
        number, start, stop = wanted[index]
        ledger.record(number, outcome)
        job.folder.put(LEDGER, ledger.dump())
        done += stop - start
        if progress:
            progress(done / DAY, total / DAY)

    if progress:
        progress(done / DAY, total / DAY)
    run_tasks(write_segment, job, wanted, mark)


def _check_space(path: Path, setup: Setup, stop: int, ledger: Ledger | None) -> None:
    finished = set(ledger.finished if ledger else ())
    ticks = sum(
        spans.length(spans.clip(setup.weather.spans, segment.start, segment.stop))
        for segment in plan(setup.start, stop)
        if segment.number not in finished
    )
    freed = 0 if ledger else size_on_disk(path)
    require_space(path, ticks * len(setup.channels) * BYTES_PER_VALUE - freed)


@contextmanager
def _disk_may_fill(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(
            f"The disk that holds {path} is full. The finished weeks are kept: make room, and "
            "run the same command to resume."
        ) from None


def write_segment(job: Job, segment: Segment) -> Outcome:
    """Simulate and store `segment`. Doing so twice writes the same bytes."""
    if not job.folder.scratch.is_dir():
        raise InputError(
            f"A worker cannot see {job.folder.path}. A cluster needs the log on a shared file "
            "system, at the same path on every machine."
        )
    packed = _Packed(segment, job.resolutions)
    lead = tail = None
    off_station = []
    for piece in pieces(job.setup, segment, CHUNK):
        packed.add(piece)
        status = piece.samples["status"].astype(np.int16)
        off_station += spans.where(status & int(Status.OFF_STATION) != 0, piece.tick)
        if piece.tick == segment.start:
            lead = piece.lead
        if piece.tick + len(status) == segment.start + SEGMENT:
            tail = last_minute(piece.samples)
    for level, name, chunks in packed.arrays():
        job.folder.put(_key(level, name, segment), shards.shard(chunks, level.chunks))
    return Outcome(lead, tail, spans.join(off_station))


def is_intact(job: Job, segment: Segment) -> bool:
    """Whether every file of `segment` is there and passes its checksums."""
    for level in (SAMPLES, *SUMMARIES):
        chunks = len(range(segment.start, segment.stop, level.step * level.rows))
        for name in (TIME, *job.resolutions):
            if level is not SAMPLES or name != GPS_DRIFT:
                try:
                    path = job.folder.path / _key(level, name, segment)
                    shards.verify(path, chunks, level.chunks)
                except (FileNotFoundError, shards.DamageError):
                    return False
    return True


def _key(level: Level, name: str, segment: Segment) -> str:
    return (level._replace(columns=()) if name == TIME else level).key(name, segment.number)


class _Packed:
    """A segment's compressed chunks and summaries, gathered as its pieces come."""

    def __init__(self, segment: Segment, resolutions: dict[str, float]) -> None:
        self._segment = segment
        self._resolutions = resolutions
        self._chunks: defaultdict[str, list[bytes]] = defaultdict(list)
        self._tick = segment.start  # where the chunk in hand starts
        self._codes = np.full((len(resolutions), CHUNK), MISSING, np.int16)
        self._minutes = np.full((len(resolutions), MINUTES.rows, 2), MISSING, np.int16)

    def add(self, piece: Piece) -> None:
        """Take in `piece`, which lies within one chunk."""
        while piece.tick >= self._tick + CHUNK:
            self._finish_chunk()
        samples = piece.samples | {GPS_DRIFT: gps_drift(piece.samples)}
        first = piece.tick - self._tick
        for codes, (name, resolution) in zip(self._codes, self._resolutions.items(), strict=True):
            values = samples[name]
            packing.encode(name, values, resolution, codes[first : first + len(values)])

    def _finish_chunk(self) -> None:
        row = (self._tick - self._segment.start) // MINUTE
        for name, codes, minutes in zip(self._resolutions, self._codes, self._minutes, strict=True):
            packing.minute_extremes(codes, minutes[row:])
            if name != GPS_DRIFT:
                self._chunks[name].append(shards.compress(name, codes))
        self._chunks[TIME].append(self._times(SAMPLES, self._tick))
        self._codes.fill(MISSING)
        self._tick += CHUNK

    def arrays(self) -> Iterator[tuple[Level, str, list[bytes]]]:
        """The chunks of every array, once all pieces are in."""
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
        first, stop, step = to_times([start, start + level.step * level.rows, level.step]).view(
            np.int64
        )
        return shards.compress(TIME, np.arange(first, stop, step))
