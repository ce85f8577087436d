"""One task of a simulation: simulate a segment, and write its file of every array."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import MINUTE, to_times

from ..channels import Status
from ..run import Setup
from ..seams import last_minute
from ..segments import Piece, Segment, pieces
from ..source import GPS_DRIFT, gps_drift
from . import packing, shards
from .folder import Folder
from .layout import CHUNK, HOURS, MINUTES, MISSING, SAMPLES, SEGMENT, SUMMARIES, TIME, Level
from .ledger import Outcome


class Job(NamedTuple):
    """What all tasks share."""

    setup: Setup
    folder: Folder
    resolutions: dict[str, float]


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
