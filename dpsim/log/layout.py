"""Where a log keeps what, and how a value becomes a 16-bit code."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import DAY, HOUR, MINUTE
from weather_data.outputs import Format

from .source import Values

FORMAT = Format("log", 1)

SEGMENT = 7 * DAY  # simulated in one go, and one file of each array
CHUNK = 6 * HOUR  # compressed and checked as one

HEADER = "zarr.json"
LEDGER = "ledger.json"
EVENTS = "events.json"
WEATHER = "weather"
TIME = "time"
TIME_ATTRIBUTES: dict[str, Any] = {
    "units": "milliseconds since 1970-01-01",
    "calendar": "proleptic_gregorian",
}

MISSING = -32768  # the code for "no sample": never 0, which would read as a vessel on station
LARGEST = 32767
NO_TIME = -(2**63)  # NaT

Codes = NDArray[np.int16]


class Level(NamedTuple):
    """A group of arrays with a row every `step` ticks and `rows` rows in a chunk."""

    group: str
    step: int
    rows: int
    columns: tuple[int, ...]

    @property
    def chunks(self) -> int:
        """How many chunks make a segment's file."""
        return SEGMENT // (self.step * self.rows)

    def array(self, name: str) -> str:
        return f"{self.group}/{name}" if self.group else name

    def key(self, name: str, segment: int) -> str:
        """The file that holds `segment` of the array `name`."""
        return f"{self.array(name)}/c.{segment}" + ".0" * len(self.columns)


SAMPLES = Level("", 1, CHUNK, ())
MINUTES = Level("minutes", MINUTE, SEGMENT // MINUTE, (2,))  # minimum and maximum
HOURS = Level("hours", HOUR, SEGMENT // HOUR, (2,))
SUMMARIES = (MINUTES, HOURS)


def decode(codes: Codes, resolution: float) -> Values:
    """The values that `codes` stand for, NaN where one is missing."""
    # Dividing by 100 gives the float nearest to 0.07; multiplying by 0.01 does not.
    values = np.divide(codes, np.float32(1 / resolution), dtype=np.float32)
    if codes.min(initial=0) == MISSING:
        values[codes == MISSING] = np.nan
    return values
