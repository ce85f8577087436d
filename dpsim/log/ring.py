"""The latest hours of a source that goes on and on, in a fixed amount of memory."""

import threading
from collections.abc import Iterable, Mapping
from functools import partial

from weather_data import spans
from weather_data.clock import HOUR

from . import packing
from .channels import Channel
from .layout import blank, decode, missing_code
from .source import Samples, Values, gather

HISTORY = 36 * HOUR  # what is kept by default


class Ring:
    """Keeps the last `history` ticks from `first` on, rounded as a log stores them.

    One thread may add samples while others read.

    Attributes:
        stop: The tick after the newest sample.
    """

    def __init__(self, channels: Mapping[str, Channel], first: int, history: int) -> None:
        self._channels, self._first, self._history = channels, first, history
        self._codes = {name: blank(each, history) for name, each in channels.items()}
        self._lock = threading.Lock()
        self.stop = first

    @property
    def start(self) -> int:
        """The oldest tick that can still be read."""
        return max(self._first, self.stop - self._history)

    def keep(self, tick: int, samples: Samples) -> None:
        """Add every channel's `samples` from `tick` on. Any time before that is left missing."""
        stop = tick + len(next(iter(samples.values())))
        gap = self._slots(max(self.stop, tick - self._history), tick)
        filled = self._slots(tick, stop)
        with self._lock:
            for name, codes in self._codes.items():
                for _, slots in gap:
                    codes[slots] = missing_code(codes.dtype)
                for part, slots in filled:
                    resolution = self._channels[name]["resolution"]
                    packing.encode(name, samples[name][part], resolution, codes[slots])
            self.stop = stop

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """Return the channels `names`, or all, from `start` to `stop`; NaN where missing."""
        with self._lock:
            return gather(names, self._codes, stop - start, partial(self._fill, start))

    def _fill(self, start: int, name: str, values: Values) -> None:
        codes = blank(self._channels[name], len(values))
        first = max(start, self.start)
        for part, slots in self._slots(first, min(start + len(values), self.stop)):
            codes[first - start :][part] = self._codes[name][slots]
        decode(codes, self._channels[name]["resolution"], values)

    def _slots(self, start: int, stop: int) -> list[tuple[slice, slice]]:
        """Pair each part of [start, stop), counted from `start`, with its place in the ring."""
        return [
            (slice(a - start, b - start), slice(a % self._history, a % self._history + b - a))
            for a, b in spans.cut(start, stop, self._history, 0)
        ]
