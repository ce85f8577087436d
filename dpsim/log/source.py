"""What a stored log and a live run have in common, so that their readers take either."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from weather_data import InputError
from weather_data.clock import Time, to_tick
from weather_data.spans import Span

if TYPE_CHECKING:
    from ..vessel import Vessel

Values = NDArray[np.float32]
Samples = dict[str, Values]

GPS_DRIFT = "gps_drift"  # m from the setpoint as the GPS has it: derived, not a channel
_GPS = ("gps_north", "gps_east")


class Envelope(NamedTuple):
    """A channel's extremes in equal bins, each starting at its tick. An empty bin is NaN."""

    ticks: NDArray[np.int64]
    minima: Values
    maxima: Values


class Source(Protocol):
    """A vessel's samples at 2 Hz. Times are ticks, and ranges are half open."""

    @property
    def vessel(self) -> "Vessel": ...

    @property
    def start(self) -> int: ...

    @property
    def stop(self) -> int: ...

    @property
    def spans(self) -> list[Span]:
        """The unbroken stretches. No feature or label may reach from one into another."""

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """The channels `names`, or all, from `start` to `stop`; NaN outside the spans."""


def as_tick(time: Time | int) -> int:
    """The tick of a time, as public calls take it: ISO text, a datetime, or a tick already."""
    return int(time) if isinstance(time, int | np.integer) else to_tick(time)


def select(names: Iterable[str] | None, known: Collection[str]) -> list[str]:
    """`names`, or all `known` channels, once each is sure to exist."""
    chosen = [names] if isinstance(names, str) else list(known if names is None else names)
    for name in chosen:
        if name != GPS_DRIFT and name not in known:
            raise InputError(f"There is no channel '{name}'. Choose from {', '.join(known)}.")
    return list(dict.fromkeys(chosen))


def gather(
    names: Iterable[str] | None, known: Collection[str], read: Callable[[str], Values]
) -> Samples:
    """`read` each of `names`, which are `known` channels or derived from them."""
    return {
        name: gps_drift({axis: read(axis) for axis in _GPS}) if name == GPS_DRIFT else read(name)
        for name in select(names, known)
    }


def gps_drift(samples: Mapping[str, Values]) -> Values:
    """The measured distance from the setpoint, m."""
    squared = np.square(samples["gps_north"])  # np.hypot takes ten times as long
    squared += np.square(samples["gps_east"])
    return np.sqrt(squared, out=squared)


def bin_edges(start: int, stop: int, points: int, origin: int, step: int = 1) -> range:
    """The starts of bins that cover [start, stop), each a whole number of `step`s wide.

    Bins count from `origin`, so that they stay put while a view pans. That can add one to `points`.
    """
    width = step * max(1, -((start - stop) // (max(points, 1) * step)))
    first = start - (start - origin) % width
    count = -((first - stop) // width) if start < stop else 0
    return range(first, first + count * width, width)


def binned(bins: range, lows: Values, highs: Values) -> Envelope:
    """The envelope of `lows` and `highs`, which cover `bins` exactly."""
    shape = (len(bins), len(lows) // max(len(bins), 1))
    return Envelope(
        np.arange(bins.start, bins.stop, bins.step, dtype=np.int64),
        np.fmin.reduce(lows.reshape(shape), axis=1, initial=np.nan),
        np.fmax.reduce(highs.reshape(shape), axis=1, initial=np.nan),
    )
