"""The one feature function. Dataset, replay and live advice all call `minutes`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpsim import Source
from weather_data.clock import HOUR, MINUTE
from weather_data.spans import Span, cut

from ..bridge import guards
from ..bridge.findings import Guard
from ..bridge.limits import QUANTITIES
from ..bridge.signals import Bridge
from ..drift import INNER_RING
from .glossary import FEATURES
from .groups import NEEDING_A_VESSEL, NEEDS, interrupted, lacking
from .handling import motion, thruster_use
from .loading import loading
from .minutely import by_minute, largest
from .sea_state import sea_state

LOOK_BACK = HOUR
NAMES = tuple(FEATURES)
# The columns that hold each minute's largest value of what the operating limits are set on.
PEAKS = {quantity: f"peak_{quantity}" for quantity in QUANTITIES}

_FLOATS = *NAMES, *PEAKS.values()
# This much is worked out at a time. Each piece has a fixed cost in Python, in which threads wait on
# each other. So a dataset takes longer ones, while the console must spare its memory.
SHORT_PIECE, LONG_PIECE = 18 * HOUR, 48 * HOUR
_ALARMS = {
    "position_alarm": Guard.GPS | Guard.GYRO,
    "thruster_alarm": Guard.THRUSTER,
    "wind_alarm": Guard.WIND_SENSOR | Guard.SUDDEN_WIND,
}

Columns = dict[str, NDArray[Any]]


def minutes(
    source: Source, start: int, stop: int, circle: float = INNER_RING, piece: int = SHORT_PIECE
) -> Columns:
    """Return `tick`, `NAMES`, `PEAKS`, `guards` and `lacking` at each minute t in [start, stop).

    A minute's values rest on the bridge's samples in (t - LOOK_BACK, t]. A feature is NaN where
    the readings that it needs are missing. `guards` has the bits of every guard that tripped in
    (t - 1 min, t]. `lacking` has the bits of each `Group` of channels that the source lacks,
    or of which a real ship has too few readings then. A further column, `real_ship`, is true unless
    the source is simulated. Only the guards depend on the watch `circle` (m), and nothing on the
    length of a `piece`.
    """
    first = -(-start // MINUTE) * MINUTE
    if first >= stop:
        empty = dict.fromkeys(_FLOATS, np.empty(0, np.float32))
        bits: Columns = {"guards": np.empty(0, np.uint32), "lacking": np.empty(0, np.uint8)}
        return {"tick": np.empty(0, np.int64), **empty, **bits, "real_ship": np.empty(0, bool)}
    ticks = np.arange(first, stop, MINUTE, dtype=np.int64)
    columns = _in_pieces(
        source, cut(first, stop, piece, first), partial(_with_loads, circle=circle)
    )
    return {"tick": ticks, **columns, "real_ship": np.full(len(ticks), not source.simulated)}


def position_minutes(source: Source, start: int, stop: int) -> Columns:
    """Return what `minutes` gives of her motion and the guards, and skip the weather and loads.

    `start` is a whole minute. The `guards` leave out `Guard.SINGLE_FAILURE`.
    """
    return _in_pieces(
        source, cut(start, stop, LONG_PIECE, start), partial(_without_loads, circle=INNER_RING)
    )


def _in_pieces(source: Source, pieces: list[Span], work: Callable[[Bridge], Columns]) -> Columns:
    """Return the columns that `work` gives, for `pieces` that each begin on a whole minute."""
    parts = [
        work(Bridge.read(source, a - LOOK_BACK + 1, (b - 1) // MINUTE * MINUTE + 1, held=True))
        for a, b in pieces
    ]
    past = LOOK_BACK // MINUTE - 1  # the minutes before each piece's own
    return {
        name: np.concatenate(
            [part[name][past:] for part in parts], dtype=np.float32 if name in _FLOATS else None
        )
        for name in parts[0]
    }


def _with_loads(bridge: Bridge, circle: float) -> Columns:
    """Return `NAMES`, `PEAKS`, `guards` and `lacking`."""
    weather, weather_features = sea_state(bridge)
    columns = _without_loads(bridge, circle)
    columns |= weather_features | thruster_use(bridge)
    tripped, lacks = columns["guards"], columns["lacking"]
    if bridge.vessel.unknown:  # Her hull and thrusters are stand-ins, which nothing may rest on.
        blank = np.full(len(tripped), np.nan, np.float32)
        columns |= {name: blank for name in NAMES if NEEDS[name] & NEEDING_A_VESSEL}
    else:
        columns |= loading(bridge, weather)
    if not bridge.simulated:
        lacks |= interrupted(columns)
    if "failure_share" in columns:
        # A claim of redundancy is not met on a source that lacks the channels to check it.
        unchecked = np.isnan(columns["failure_share"]) & (lacks & NEEDS["load_share"] > 0)
        tripped |= ((columns["failure_share"] > 1) | unchecked) * np.uint32(Guard.SINGLE_FAILURE)
    return {name: columns[name] for name in [*_FLOATS, "guards", "lacking"]}


def _without_loads(bridge: Bridge, circle: float) -> Columns:
    """Return the features of her motion, the alarms, `PEAKS`, `guards` and `lacking`."""
    tripped = np.bitwise_or.reduce(by_minute(guards.trips(bridge, circle)), axis=1)
    return {
        **motion(bridge),
        **{name: tripped & np.uint32(bits) > 0 for name, bits in _ALARMS.items()},
        **{name: largest(bridge.limited[quantity]) for quantity, name in PEAKS.items()},
        "guards": tripped,
        "lacking": np.full(len(tripped), lacking(bridge), np.uint8),
    }
