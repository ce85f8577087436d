"""The tracks of a dataset: the same rows, seen by all sensors or by position and heading only."""

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np

from dpsim import Source
from dpsim.log.source import Samples, select

from .. import features
from ..bridge.findings import STANDING
from ..features.groups import NEEDS

Track = Literal["all", "position"]
TRACKS: tuple[Track, ...] = get_args(Track)

POSITION_CHANNELS = "gps_north", "gps_east", "gyro_heading"
# The depth belongs to no group of channels, but has a sensor of its own.
POSITION_FEATURES = tuple(name for name in features.NAMES if not NEEDS[name] and name != "depth")
# The track "position" stores its own columns under their names with this before them.
PREFIX = "position_only_"
# Position and heading can show neither a second reference nor the worst single failure. Those two
# conditions would withhold all leave, so that track does not ask for them.
WAIVED_GUARDS = {"all": np.uint32(0), "position": np.uint32(STANDING)}

_STORED = *POSITION_FEATURES, features.PEAKS["deviation"], "guards", "lacking"


class PositionOnly:
    """A view of `source` that has only her position and heading."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.channels = {n: source.channels[n] for n in POSITION_CHANNELS if n in source.channels}
        self.vessel, self.spans, self.simulated = source.vessel, source.spans, source.simulated
        self.start, self.stop = source.start, source.stop

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        return self._source.read(start, stop, select(names, self.channels))


def position_columns(source: Source, start: int, stop: int) -> features.Columns:
    """Return what the track "position" stores of each minute in the ticks [start, stop)."""
    minutes = features.position_minutes(PositionOnly(source), start, stop)
    minutes["guards"] &= ~WAIVED_GUARDS["position"]
    return {PREFIX + name: minutes[name] for name in _STORED}
