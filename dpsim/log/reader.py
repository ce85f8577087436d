"""Read a log. Opening it and reading a stretch cost the same whatever its length."""

from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import Time, to_text, to_times
from weather_data.spans import Span

from ..batch.simulated_log import LoggedEvent, logged_events
from . import documents, seams, shards, source
from .disk import size_on_disk
from .header import attributes, resolutions
from .layout import (
    EVENTS,
    HEADER,
    LEDGER,
    MISSING,
    SAMPLES,
    SEGMENT,
    SUMMARIES,
    Codes,
    Level,
    decode,
)
from .ledger import Ledger
from .source import Envelope, Samples, Values

if TYPE_CHECKING:
    import xarray as xr

    from weather_data import Weather

    from ..scenario import Scenario
    from ..scenario.setup import Setup
    from ..vessel import Vessel

CACHED_CHUNKS = 400  # for each level: 35 MB of samples, which is two days of every channel
MAX_WINDOW_BYTES = 2 * 10**9


def open_log(path: str | Path) -> "Log":
    """Open the log at `path`. Of an interrupted log, the finished weeks can be read."""
    return Log(Path(path))


class Log:
    """A stored run. Times are ticks, ranges are half open, and any thread may read.

    Attributes:
        start, stop: the time that was asked for, finished or not.
        identity: a hash of the weather, vessel, scenario, seed, start and stop.
        fingerprint: a hash of the first samples, which changes with the simulator.
        channels: each channel's `unit`, `resolution`, `truth` and `description`.
        provenance, notes, credits: those of the weather.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.header = documents.load_header(path)
        self._files = Files(self.path, self.header)
        self._ledger = Ledger.load(path)
        self._finished = set(self._ledger.finished)
        self._settings = self.header["settings"]
        self._resolutions = resolutions(self.header)
        self.identity: str = self.header["identity"]
        self.fingerprint: str = self.header["fingerprint"]
        if not self._ledger.belongs_to(self.header):
            raise documents.damaged(path, LEDGER, "it belongs to another log")
        self.start: int = self._settings["start"]
        self.stop: int = self._settings["stop"]
        self.seed: int = self._settings["seed"]
        self.channels: dict[str, dict[str, Any]] = self.header["channels"]
        self.provenance: dict[str, str] = self.header["provenance"]
        self.notes: list[str] = self.header["notes"]
        self.credits: list[str] = self.header["credits"]
        self._chunks = {
            level: lru_cache(CACHED_CHUNKS)(partial(self._files.chunk, level))
            for level in (SAMPLES, *SUMMARIES)
        }

    def __repr__(self) -> str:
        return f"<Log {self.path}: {to_text(self.start)} to {to_text(self.stop)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return open_log, (self.path,)

    @cached_property
    def vessel(self) -> "Vessel":
        from ..settings import validate
        from ..vessel import Vessel

        return validate(self._settings["vessel"], Vessel, str(self.path))

    @cached_property
    def scenario(self) -> "Scenario":
        from ..scenario import Scenario
        from ..settings import validate

        return validate(self._settings["scenario"], Scenario, str(self.path))

    @property
    def weather_digest(self) -> str:
        """`weather.digest`, without the cost of loading the weather."""
        return str(self._settings["weather"])

    @cached_property
    def weather(self) -> "Weather":
        from .metadata import load_weather

        self._files.check_unchanged()
        return load_weather(self.path, self.weather_digest)

    @cached_property
    def setup(self) -> "Setup":
        """All that it takes to simulate any part of this log again."""
        from ..scenario.setup import Setup

        noise_seed = self._settings["noise_seed"]
        return Setup(self.vessel, self.weather, self.scenario, self.seed, self.start, noise_seed)

    @property
    def complete(self) -> bool:
        return self._ledger.complete

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return size_on_disk(self.path)

    @cached_property
    def spans(self) -> list[Span]:
        """The unbroken stretches: split at gaps in the weather, breaks and unfinished weeks."""
        done = spans.join((self._tick(n), self._tick(n + 1)) for n in self._ledger.finished)
        usable = [part for span in done for part in spans.clip(self._usable, *span)]
        return spans.split(usable, self.breaks)

    @property
    def seams(self) -> dict[int, float]:
        """For each tick where two segments meet, how far they disagree about the position, m."""
        return dict(sorted((self._tick(int(n)), gap) for n, gap in self._ledger.seams.items()))

    @property
    def breaks(self) -> list[int]:
        """The seams at which the segments disagree by more than 5 cm."""
        return [tick for tick, gap in self.seams.items() if gap > seams.TOLERANCE]

    @property
    def skipped(self) -> list[Span]:
        """The long gaps in the weather, which have no samples."""
        return spans.between(self._usable, self.start, self.stop)

    @property
    def bridged(self) -> list[Span]:
        """The stretches in which a variable of the weather records had to be filled in."""
        return [(start, stop) for start, stop in self._planned["bridged"]]

    @property
    def abandonments(self) -> list[Span]:
        """The stretches in which the job was abandoned and the vessel off station."""
        return spans.join(self._ledger.off_station)

    @cached_property
    def events(self) -> list[LoggedEvent]:
        """The scenario's events as they were scheduled, in order of time."""
        return logged_events(self._planned)

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """The channels `names`, or all, from `start` to `stop`; NaN outside the spans."""
        return source.gather(names, self.channels, partial(self._values, SAMPLES, start, stop))

    def window(
        self,
        start: Time | int | None = None,
        end: Time | int | None = None,
        names: Iterable[str] | None = None,
    ) -> "xr.Dataset":
        """The samples from `start` up to but not including `end`, as far as the log reaches."""
        import xarray as xr

        first, stop = self.stretch(start, end)
        names = self.select(names)
        if (stop - first) * (4 * len(names) + 8) > MAX_WINDOW_BYTES:
            raise InputError(
                f"That window would take over {MAX_WINDOW_BYTES / 1e9:g} GB. Ask for less time or "
                "fewer names, or use xarray.open_zarr(path, create_default_indexes=False)."
            )
        variables = {
            name: ("time", values, attributes(self.header, name))
            for name, values in self.read(first, stop, names).items()
        }
        times = to_times(np.arange(first, stop))
        return xr.Dataset(variables, {"time": times}, {"credits": self.credits})

    def stretch(self, start: Time | int | None, end: Time | int | None) -> Span:
        """The ticks of the log from `start` to `end`, of which there must be some."""
        first = self.start if start is None else source.as_tick(start)
        stop = self.stop if end is None else source.as_tick(end)
        if start is not None and end is not None and stop <= first:
            raise InputError(f"The end, {to_text(stop)}, is not after the start, {to_text(first)}.")
        if first >= self.stop or stop <= self.start:
            raise InputError(
                f"{self.path} runs from {to_text(self.start)} to {to_text(self.stop)} UTC. "
                "Choose a time in between."
            )
        return max(first, self.start), min(stop, self.stop)

    def select(self, names: Iterable[str] | None) -> list[str]:
        """`names`, or all channels, once each is known to exist."""
        return source.select(names, self.channels)

    def envelope(self, name: str, start: int, stop: int, points: int) -> Envelope:
        """The extremes of `name` in about `points` bins: every peak, at any zoom, in equal time."""
        self.select([name])
        coarse = [level for level in SUMMARIES if level.step * points <= stop - start]
        level = coarse[-1] if coarse else SAMPLES
        bins = source.bin_edges(start, stop, points, self.start, level.step)
        if level is SAMPLES:
            values = self.read(bins.start, bins.stop, [name])[name]
            return source.binned(bins, values, values)
        return source.binned(bins, *self._values(level, bins.start, bins.stop, name).T)

    @cached_property
    def _planned(self) -> documents.Document:
        self._files.check_unchanged()
        return documents.load(self.path, EVENTS)

    @cached_property
    def _usable(self) -> list[Span]:
        return spans.clip(self.header["weather_spans"], self.start, self.stop)

    def _tick(self, segment: int) -> int:
        return self.start + segment * SEGMENT

    def _values(self, level: Level, start: int, stop: int, name: str) -> Values:
        """The rows of one array from the tick `start` to `stop`."""
        first, last = (start - self.start) // level.step, (stop - self.start) // level.step
        stored = -((self.start - self.stop) // level.step)
        codes = np.full((max(last - first, 0), *level.columns), MISSING, np.int16)
        for a, b in spans.cut(max(first, 0), min(last, stored), level.rows, 0):
            chunk, row = divmod(a, level.rows)
            if chunk // level.chunks in self._finished:
                codes[a - first : b - first] = self._chunks[level](name, chunk)[row : row + b - a]
        return decode(codes, self._resolutions[name])


class Files:
    """The files of an open log, which someone may overwrite with another while it is read."""

    def __init__(self, path: Path, header: documents.Document) -> None:
        self._path, self._header = path, header
        self._header_file = path / HEADER
        self._written = self._header_file.stat().st_mtime_ns

    def check_unchanged(self) -> None:
        try:
            written = self._header_file.stat().st_mtime_ns
        except FileNotFoundError:
            raise InputError(f"{self._path} was moved or removed while it was open.") from None
        if written != self._written:
            now = documents.load_header(self._path)
            if any(now[key] != self._header[key] for key in ("identity", "fingerprint")):
                raise InputError(f"{self._path} was replaced while it was open. Open it again.")
            self._written = written

    def chunk(self, level: Level, name: str, number: int) -> Codes:
        segment, slot = divmod(number, level.chunks)
        key = level.key(name, segment)
        try:
            raw = shards.read_chunk(self._path / key, slot, level.chunks)
        except (FileNotFoundError, shards.DamageError) as error:
            raise documents.damaged(self._path, key, error) from None
        finally:
            self.check_unchanged()
        return np.frombuffer(raw, "<i2").reshape(level.rows, *level.columns)
