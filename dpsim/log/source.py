"""What every source of samples offers, whether it is a stored log, a live run or arrays."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from weather_data import InputError
from weather_data.spans import Span

from .channels import Channel

if TYPE_CHECKING:
    from ..vessel import Vessel

Values = NDArray[np.float32]
Samples = dict[str, Values]

GPS_DRIFT = "gps_drift"  # The measured distance from the setpoint, derived from the two below.
_GPS = ("gps_north", "gps_east")


class Envelope(NamedTuple):
    """A channel's extremes in equal bins of time, each from its tick on. Empty bins are NaN."""

    ticks: NDArray[np.int64]
    minima: Values
    maxima: Values


class Source(Protocol):
    """A vessel's samples at 2 Hz. Times are ticks, and a range excludes its stop.

    A source may lack any channel, and any sample may be missing (NaN).
    """

    @property
    def channels(self) -> Mapping[str, Channel]:
        """The channels that this source has, by name."""

    @property
    def vessel(self) -> Vessel: ...

    @property
    def simulated(self) -> bool:
        """Whether the simulator made the samples. Any other source is taken for a real ship."""

    @property
    def start(self) -> int: ...

    @property
    def stop(self) -> int: ...

    @property
    def spans(self) -> list[Span]:
        """The unbroken stretches. No feature or label may reach from one into another."""

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """Return the channels `names`, or all, from `start` to `stop`; NaN where missing."""


def readable(channels: Collection[str]) -> list[str]:
    """Return the names that can be read: the `channels`, and `gps_drift` if it can be derived."""
    return [*channels, GPS_DRIFT] if all(axis in channels for axis in _GPS) else [*channels]


def select(names: Iterable[str] | None, channels: Collection[str]) -> list[str]:
    """Return `names`, or else all `channels`. A name that cannot be read is an `InputError`."""
    chosen = [names] if isinstance(names, str) else list(channels if names is None else names)
    if unknown := set(chosen).difference(readable(channels)):
        raise InputError(
            f"There is no channel '{min(unknown)}'. Choose from {', '.join(channels)}."
        )
    return list(dict.fromkeys(chosen))


def gather(
    names: Iterable[str] | None,
    channels: Collection[str],
    length: int,
    fill: Callable[[str, Values], None],
) -> Samples:
    """Return `length` samples of each of `names`. `fill` writes those of one of the `channels`."""
    chosen = select(names, channels)
    # The allocator keeps the room of one large array for the next read. It hands that of many small
    # ones back to the system, and taking it again costs more than decoding the samples.
    table = np.empty((len(chosen), max(length, 0)), np.float32)
    samples = dict(zip(chosen, table, strict=True))
    for name, values in samples.items():
        if name == GPS_DRIFT:
            values[:] = gps_drift(gather(_GPS, channels, length, fill))
        else:
            fill(name, values)
    return samples


def read_or_missing(source: Source, start: int, stop: int, names: Collection[str]) -> Samples:
    """Read `names` from `source`. A channel that it lacks comes back as all missing (NaN)."""
    present = set(readable(source.channels))
    samples = source.read(start, stop, [name for name in names if name in present])
    absent = [name for name in names if name not in present]
    return samples | {name: np.full(stop - start, np.nan, np.float32) for name in absent}


def drift_channel(source: Source) -> str:
    """Name the drift that `source` is judged by: the true one, or else the measured one."""
    return "drift" if "drift" in source.channels else GPS_DRIFT


def span_at(source: Source, tick: int) -> Span | None:
    """Return the unbroken stretch of `source` that holds `tick`, if there is one."""
    return next((span for span in source.spans if span[0] <= tick < span[1]), None)


def magnitude(x: Values, y: Values) -> Values:
    """Return the length of each vector (x, y). `np.hypot` takes ten times as long."""
    squared = x * x
    squared += y * y
    return np.sqrt(squared, out=squared)


def gps_drift(samples: Mapping[str, Values]) -> Values:
    """Return the measured distance from the setpoint, in metres."""
    return magnitude(*(samples[axis] for axis in _GPS))


def bin_edges(start: int, stop: int, points: int, origin: int, step: int = 1) -> range:
    """Return the starts of bins that cover [start, stop), each a whole number of `step`s wide.

    Bins count from `origin`, so that they stay put while a view pans. That can add one to `points`.
    """
    width = step * max(1, -((start - stop) // (max(points, 1) * step)))
    first = start - (start - origin) % width
    count = -((first - stop) // width) if start < stop else 0
    return range(first, first + count * width, width)


def binned(bins: range, lows: Values, highs: Values) -> Envelope:
    """Return the envelope of `lows` and `highs`, which cover `bins` exactly."""
    shape = (len(bins), len(lows) // max(len(bins), 1))
    return Envelope(
        np.arange(bins.start, bins.stop, bins.step, dtype=np.int64),
        np.fmin.reduce(lows.reshape(shape), axis=1, initial=np.nan),
        np.fmax.reduce(highs.reshape(shape), axis=1, initial=np.nan),
    )
