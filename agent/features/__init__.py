"""The one feature function. Dataset, replay and live advice all call `minutes`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpsim import Source
from weather_data.clock import HOUR, MINUTE

from ..bridge import guards
from ..bridge.findings import Guard
from ..bridge.limits import QUANTITIES
from ..bridge.signals import Bridge
from ..drift import INNER_RING
from .glossary import FEATURES
from .groups import NEEDING_A_VESSEL, NEEDS, interrupted, lacking
from .handling import handling
from .loading import loading
from .minutely import by_minute
from .sea_state import sea_state

LOOK_BACK = HOUR
NAMES = tuple(FEATURES)
# The columns that hold each minute's largest value of what the operating limits are set on.
PEAKS = {quantity: f"peak_{quantity}" for quantity in QUANTITIES}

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
    ticks = np.arange(-(-start // MINUTE) * MINUTE, stop, MINUTE, dtype=np.int64)
    if not len(ticks):
        empty = dict.fromkeys([*NAMES, *PEAKS.values()], np.empty(0, np.float32))
        bits: Columns = {"guards": np.empty(0, np.uint32), "lacking": np.empty(0, np.uint8)}
        return {"tick": ticks, **empty, **bits, "real_ship": np.empty(0, bool)}
    bridge = Bridge.read(source, int(ticks[0]) - LOOK_BACK + 1, int(ticks[-1]) + 1, held=True)
    weather, weather_features = sea_state(bridge)
    columns = weather_features | handling(bridge)
    tripped = np.bitwise_or.reduce(by_minute(guards.trips(bridge, circle)), axis=1)
    columns |= {name: tripped & np.uint32(bits) > 0 for name, bits in _ALARMS.items()}
    lacks = np.full(len(tripped), lacking(bridge), np.uint8)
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
    for quantity, name in PEAKS.items():
        columns[name] = by_minute(bridge.limited[quantity]).max(axis=1)

    kept = slice(-len(ticks), None)
    features = {name: columns[name][kept].astype(np.float32) for name in [*NAMES, *PEAKS.values()]}
    bits = {"guards": tripped[kept], "lacking": lacks[kept]}
    real_ship = np.full(len(ticks), not source.simulated)
    return {"tick": ticks, **features, **bits, "real_ship": real_ship}
