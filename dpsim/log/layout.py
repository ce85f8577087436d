"""How a log is laid out: its files, its segments of time and its integer codes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data import spans
from weather_data.clock import DAY, HOUR, MINUTE
from weather_data.outputs import Format

from .channels import Channel
from .seams import Track
from .source import Samples, Values

FORMAT = Format("log", 3)

SEGMENT = 7 * DAY  # A segment is written by one task, as one file of each array.
CHUNK = 6 * HOUR  # A chunk is compressed and checksummed as a whole.

HEADER = "zarr.json"
LEDGER = "ledger.json"
EVENTS = "events.json"
WEATHER = "weather"
TIME = "time"
TIME_ATTRIBUTES: dict[str, Any] = {
    "standard_name": "time",
    "units": "milliseconds since 1970-01-01",
    "calendar": "proleptic_gregorian",
}

NO_TIME = -(2**63)  # NaT

Codes = NDArray[np.signedinteger[Any]]


def code_type(channel: Channel) -> np.dtype[np.signedinteger[Any]]:
    """Return the type of the integers that `channel` is stored as."""
    return np.dtype("<i4" if channel.get("bits") == 32 else "<i2")


def missing_code(kind: np.dtype[Any]) -> int:
    """Return the code of a missing sample: the lowest. Zero would read as a vessel on station."""
    return -1 << 8 * kind.itemsize - 1


def blank(channel: Channel, *shape: int) -> Codes:
    """Return codes for `channel` that are all missing."""
    kind = code_type(channel)
    return np.full(shape, missing_code(kind), kind)


class Segment(NamedTuple):
    """The ticks [start, stop) of a log, and their number in the order of time."""

    number: int
    start: int
    stop: int


class Piece(NamedTuple):
    """Consecutive samples of every channel, from `tick` on."""

    tick: int
    samples: Samples
    lead: Track | None = None  # Where a simulation restarts, the last minute of its lead-in.


def plan(start: int, stop: int) -> list[Segment]:
    """Cut the ticks [start, stop) into segments."""
    return [Segment(n, *span) for n, span in enumerate(spans.cut(start, stop, SEGMENT, start))]


class Level(NamedTuple):
    """A group of arrays with a row every `step` ticks and `rows` rows in a chunk."""

    group: str
    step: int
    rows: int
    columns: tuple[int, ...]

    @property
    def chunks(self) -> int:
        """The number of chunks in a segment's file."""
        return SEGMENT // (self.step * self.rows)

    def array(self, name: str) -> str:
        return f"{self.group}/{name}" if self.group else name

    def key(self, name: str, segment: int) -> str:
        """Name the file that holds `segment` of the array `name`."""
        return f"{self.array(name)}/c.{segment}" + ".0" * len(self.columns)


SAMPLES = Level("", 1, CHUNK, ())
MINUTES = Level("minutes", MINUTE, SEGMENT // MINUTE, (2,))  # minimum and maximum
HOURS = Level("hours", HOUR, SEGMENT // HOUR, (2,))
SUMMARIES = (MINUTES, HOURS)


def decode(codes: Codes, resolution: float, out: Values | None = None) -> Values:
    """Return the values that `codes` stand for, NaN where one is missing, in `out` if given."""
    # Dividing by 100 gives the float nearest to 0.07; multiplying by 0.01 does not.
    values = np.divide(codes, np.float32(1 / resolution), out, dtype=np.float32)
    if codes.min(initial=0) == (missing := missing_code(codes.dtype)):
        values[codes == missing] = np.nan
    return values
