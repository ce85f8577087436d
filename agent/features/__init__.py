"""The one feature function. Dataset, replay and live advice all call `minutes`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpsim import Source
from weather_data.clock import HOUR, MINUTE
from weather_data.spans import cut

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
# Each piece has a fixed cost in Python. A longer one no longer fits the processor's cache.
_PIECE = 18 * HOUR
_ALARMS = {
    "position_alarm": Guard.GPS | Guard.GYRO,
    "thruster_alarm": Guard.THRUSTER,
    "wind_alarm": Guard.WIND_SENSOR | Guard.SUDDEN_WIND,
}

Columns = dict[str, NDArray[Any]]


def minutes(source: Source, start: int, stop: int, circle: float = INNER_RING) -> Columns:
    """Return `tick`, `NAMES`, `PEAKS`, `guards` and `lacking` at each minute t in [start, stop).

    A minute's values rest on the bridge's samples in (t - LOOK_BACK, t]. A feature is NaN where
    the readings that it needs are missing. `guards` has the bits of every guard that tripped in
    (t - 1 min, t]. `lacking` has the bits of each `Group` of channels that the source lacks,
    or of which a real ship has too few readings then. A further column, `real_ship`, is true unless
    the source is simulated. Only the guards depend on the watch `circle` (m).
    """
    first = -(-start // MINUTE) * MINUTE
    if first >= stop:
        empty = dict.fromkeys(_FLOATS, np.empty(0, np.float32))
        bits: Columns = {"guards": np.empty(0, np.uint32), "lacking": np.empty(0, np.uint8)}
        return {"tick": np.empty(0, np.int64), **empty, **bits, "real_ship": np.empty(0, bool)}
    parts = [_piece(source, *each, circle) for each in cut(first, stop, _PIECE, first)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def position_minutes(source: Source, start: int, stop: int) -> Columns:
    """Return only those columns of `minutes` that a source with a position alone can fill.

    `start` is a whole minute. The `guards` leave out `Guard.SINGLE_FAILURE`.
    """
    columns = _without_loads(_bridge(source, start, stop), INNER_RING)
    return {name: _stored(name, values) for name, values in columns.items()}


def _piece(source: Source, start: int, stop: int, circle: float) -> Columns:
    bridge = _bridge(source, start, stop)
    weather, weather_features = sea_state(bridge)
    columns = _without_loads(bridge, circle)
    columns |= weather_features | thruster_use(bridge)
    tripped, lacks = columns["guards"], columns["lacking"]
    if source.vessel.unknown:  # Her hull and thrusters are stand-ins, which nothing may rest on.
        blank = np.full(len(tripped), np.nan, np.float32)
        columns |= {name: blank for name in NAMES if NEEDS[name] & NEEDING_A_VESSEL}
    else:
        columns |= loading(bridge, weather)
    if not source.simulated:
        lacks |= interrupted(columns)
    if "failure_share" in columns:
        # A claim of redundancy is not met on a source that lacks the channels to check it.
        unchecked = np.isnan(columns["failure_share"]) & (lacks & NEEDS["load_share"] > 0)
        tripped |= ((columns["failure_share"] > 1) | unchecked) * np.uint32(Guard.SINGLE_FAILURE)

    ticks = np.arange(start, stop, MINUTE, dtype=np.int64)
    kept = {name: _stored(name, columns[name]) for name in [*_FLOATS, "guards", "lacking"]}
    return {"tick": ticks, **kept, "real_ship": np.full(len(ticks), not source.simulated)}


def _bridge(source: Source, start: int, stop: int) -> Bridge:
    """Read the samples that the minutes from the whole minute `start` up to `stop` rest on."""
    last = (stop - 1) // MINUTE * MINUTE
    return Bridge.read(source, start - LOOK_BACK + 1, last + 1, held=True)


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


def _stored(name: str, values: NDArray[Any]) -> NDArray[Any]:
    """Return a column of a `_bridge` without the minutes that serve only as the past."""
    own = values[LOOK_BACK // MINUTE - 1 :]
    return own.astype(np.float32) if name in _FLOATS else own
