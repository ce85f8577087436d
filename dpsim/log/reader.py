"""Read a log. Opening it and reading a stretch cost the same whatever its length."""

from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import Time, to_text, to_tick, to_times
from weather_data.spans import Span

from . import documents, seams, shards, source
from .channels import Channel
from .disk import size_on_disk
from .header import arrays, attributes, load_header
from .layout import (
    HEADER,
    HOURS,
    LEDGER,
    MINUTES,
    SAMPLES,
    SEGMENT,
    SUMMARIES,
    Codes,
    Level,
    code_type,
    decode,
)
from .ledger import Ledger
from .source import Envelope, Samples, Values

if TYPE_CHECKING:
    import xarray as xr

    from ..vessel import Vessel

# The chunks that are kept: 22 MB of samples, which is 18 hours of every channel; 8 MB of minutes;
# and 2 MB of hours, which is two years of 24 channels.
CACHED_CHUNKS = {SAMPLES: 256, MINUTES: 200, HOURS: 2520}
MAX_WINDOW_BYTES = 2 * 10**9


class Log:
    """A vessel's stored samples at 2 Hz. Open one with `dpsim.open_log`; any thread may read it.

    Times are ticks, and a range excludes its stop.

    Attributes:
        start, stop: the time that the log covers when it is complete.
        channels: each channel's `unit`, `resolution`, `truth` and `description`, by name.
        identity: a hash of the settings that the log was made from.
        fingerprint: a hash of the first samples that changes with the simulator, or else empty.
        weather_digest: a hash of the stored weather records, or None if there are none.
        provenance, notes, credits: where the weather came from, and what was assumed about it.
        simulated: whether the simulator wrote it.
    """

    simulated = False

    def __init__(self, path: Path, header: documents.Document | None = None) -> None:
        self.path = path.resolve()
        self.header = header or load_header(path)
        self._files = _Files(self.path, self.header)
        self._ledger = Ledger.load(path)
        if not self._ledger.belongs_to(self.header):
            raise documents.damaged(path, LEDGER, "it belongs to another log")
        self._finished = set(self._ledger.finished)
        self._settings = self.header["settings"]
        self.arrays = arrays(self.header)
        self.identity: str = self.header["identity"]
        self.fingerprint: str = self.header["fingerprint"]
        self.start: int = self._settings["start"]
        self.stop: int = self._settings["stop"]
        self.weather_digest: str | None = self._settings.get("weather")
        self.channels: dict[str, Channel] = self.header["channels"]
        self.provenance: dict[str, str] = self.header["provenance"]
        self.notes: list[str] = self.header["notes"]
        self.credits: list[str] = self.header["credits"]
        self._usable = spans.clip(self.header["spans"], self.start, self.stop)
        self._chunks = {
            level: lru_cache(count)(partial(self._files.chunk, level))
            for level, count in CACHED_CHUNKS.items()
        }

    def __repr__(self) -> str:
        return f"<Log {self.path}: {to_text(self.start)} to {to_text(self.stop)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)

    @cached_property
    def vessel(self) -> Vessel:
        from ..settings import validate
        from ..vessel import Vessel

        return validate(self._settings["vessel"], Vessel, str(self.path))

    @property
    def complete(self) -> bool:
        return self._ledger.complete

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return size_on_disk(self.path)

    @cached_property
    def spans(self) -> list[Span]:
        """The unbroken stretches. They end at long gaps, at breaks and at unfinished weeks."""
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
        """The long gaps, such as those in the weather records, which have no samples."""
        return spans.between(self._usable, self.start, self.stop)

    @property
    def abandonments(self) -> list[Span]:
        """The stretches in which the job was abandoned and the vessel off station."""
        return spans.join(self._ledger.off_station)

    @property
    def put_back(self) -> list[Span]:
        """The `abandonments` whose way back was not simulated. Their samples are no real motion."""
        scenario = self._settings.get("scenario")
        return self.abandonments if scenario and scenario.get("way_back") != "simulated" else []

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """Return the channels `names`, or all, from the tick `start` to `stop`.

        Each is a float32 array in its channel's unit, with NaN where a sample is missing.
        """
        return source.gather(
            names, self.channels, stop - start, partial(self._fill, SAMPLES, start)
        )

    def window(
        self,
        start: Time | None = None,
        end: Time | None = None,
        names: Iterable[str] | None = None,
    ) -> xr.Dataset:
        """Return the channels `names`, or all, as an xarray Dataset on `time`.

        `start` and `end` are UTC times or ticks, and default to the log's own. The window
        excludes `end`, and stops where the log does.
        """
        import xarray as xr

        first, stop = self.stretch(start, end)
        names = self.select(names)
        if (stop - first) * (4 * len(names) + 8) > MAX_WINDOW_BYTES:
            raise InputError(
                f"That window would take over {MAX_WINDOW_BYTES / 1e9:g} GB. Ask for less time or "
                "fewer names, or use xarray.open_zarr(path, create_default_indexes=False)."
            )
        variables = {
            name: ("time", values, attributes(self.arrays[name]))
            for name, values in self.read(first, stop, names).items()
        }
        times = to_times(np.arange(first, stop))
        return xr.Dataset(variables, {"time": times}, {"credits": self.credits})

    def stretch(self, start: Time | None, end: Time | None) -> Span:
        """Return the log's ticks from `start` to `end`. If it has none, that is an `InputError`."""
        first = self.start if start is None else to_tick(start)
        stop = self.stop if end is None else to_tick(end)
        if start is not None and end is not None and stop <= first:
            raise InputError(f"The end, {to_text(stop)}, is not after the start, {to_text(first)}.")
        if first >= self.stop or stop <= self.start:
            raise InputError(
                f"{self.path} runs from {to_text(self.start)} to {to_text(self.stop)} UTC. "
                "Choose a time in between."
            )
        return max(first, self.start), min(stop, self.stop)

    def select(self, names: Iterable[str] | None) -> list[str]:
        """Return `names`, or else all channels. An unknown name is an `InputError`."""
        return source.select(names, self.channels)

    def envelope(self, name: str, start: int, stop: int, points: int) -> Envelope:
        """Return the minima and maxima of the channel `name` in about `points` bins of time.

        Every peak is kept, and the call takes about as long for two years as for an hour.
        """
        self.select([name])
        coarse = [level for level in SUMMARIES if level.step * points <= stop - start]
        level = coarse[-1] if coarse else SAMPLES
        bins = source.bin_edges(start, stop, points, self.start, level.step)
        if level is SAMPLES:
            values = self.read(bins.start, bins.stop, [name])[name]
            return source.binned(bins, values, values)
        extremes = np.empty(((bins.stop - bins.start) // level.step, *level.columns), np.float32)
        self._fill(level, bins.start, name, extremes)
        return source.binned(bins, *extremes.T)

    def _tick(self, segment: int) -> int:
        return self.start + segment * SEGMENT

    def _fill(self, level: Level, start: int, name: str, values: Values) -> None:
        """Fill `values` with the rows of one array from the tick `start` on."""
        first, stored = (
            (start - self.start) // level.step,
            -((self.start - self.stop) // level.step),
        )
        filled = 0
        for a, b in spans.cut(max(first, 0), min(first + len(values), stored), level.rows, 0):
            chunk, row = divmod(a, level.rows)
            if chunk // level.chunks in self._finished:
                codes = self._chunks[level](name, chunk)[row : row + b - a]
                values[filled : a - first] = np.nan
                filled = b - first
                decode(codes, self.arrays[name]["resolution"], values[a - first : filled])
        values[filled:] = np.nan


class _Files:
    """The files of an open log, which someone may overwrite with another while it is read."""

    def __init__(self, path: Path, header: documents.Document) -> None:
        self._path, self._header = path, header
        self._types = {name: code_type(each) for name, each in arrays(header).items()}
        self._header_file = path / HEADER
        self._written = self._header_file.stat().st_mtime_ns

    def check_unchanged(self) -> None:
        try:
            written = self._header_file.stat().st_mtime_ns
        except FileNotFoundError:
            raise InputError(f"{self._path} was moved or removed while it was open.") from None
        if written != self._written:
            now = load_header(self._path)
            if any(now[key] != self._header[key] for key in ("identity", "fingerprint")):
                raise InputError(f"{self._path} was replaced while it was open. Open it again.")
            self._written = written

    def chunk(self, level: Level, name: str, number: int) -> Codes:
        segment, slot = divmod(number, level.chunks)
        key = level.key(name, segment)
        try:
            raw = shards.read_chunk(f"{self._path}/{key}", slot, level.chunks)
        except (FileNotFoundError, shards.DamageError) as error:
            raise documents.damaged(self._path, key, error) from None
        finally:
            self.check_unchanged()
        return np.frombuffer(raw, self._types[name]).reshape(level.rows, *level.columns)
