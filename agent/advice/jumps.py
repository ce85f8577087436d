"""A GPS position that has jumped and not jumped back.

The DP system follows it off station, and after that every reading looks well. The guards see only
minutes back, so the jumps of each minute are added up here over hours.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpsim import Source
from dpsim.log.channels import Status, has_bits
from dpsim.log.source import read_or_missing
from weather_data.clock import HOUR, MINUTE, SECOND

from ..bridge.findings import Guard
from ..bridge.guards import gps_step_limit
from ..bridge.trailing import always, ever
from ..predictor.cases import Columns

AXES = "jump_north", "jump_east"  # cm, whole so that sums do not depend on where they begin
HOLD = 10 * HOUR
# A jump back must not count alone once the jump out has grown too old, so a second sum must agree.
LOOK_BACK = HOLD + 2 * HOUR

_ASIDE = 200  # cm; a jump out and back leaves far less


def measured(source: Source, minutes: Columns) -> dict[str, NDArray[np.int64]]:
    """The net jump in each of the unbroken `minutes`."""
    net = np.zeros((len(AXES), len(minutes["tick"])), np.int64)
    rows = np.flatnonzero(minutes["guards"] & np.uint32(Guard.GPS))  # any jump trips this guard
    if len(rows):
        first, last = minutes["tick"][rows[[0, -1]]].tolist()
        jumps = _jumps(source, first - MINUTE, last).reshape(len(AXES), -1, MINUTE)
        net[:, rows] = jumps.sum(axis=2)[:, rows - rows[0]]
    return dict(zip(AXES, net, strict=True))


def _jumps(source: Source, start: int, stop: int) -> NDArray[np.int64]:
    """Shape (axes, ticks): how far a fix moved beyond the moves before and after it."""
    samples = read_or_missing(
        source, start - MINUTE - 1, stop + 1, ["gps_north", "gps_east", "status"]
    )
    moves = np.diff([samples["gps_north"], samples["gps_east"]])
    before, now, after = moves[:, :-2], moves[:, 1:-1], moves[:, 2:]
    jumps = now - np.clip(now, np.minimum(before, after), np.maximum(before, after))
    # A stale fix only catches up, and off station the vessel is moved back to the setpoint.
    stale = always(np.hypot(*before) == 0, 1 * SECOND)
    moved = ever(has_bits(samples["status"], Status.OFF_STATION), 2 * SECOND)[3:]
    real = (np.hypot(*jumps) > gps_step_limit(source.vessel)) & ~stale & ~moved
    return np.rint(100 * np.where(real, jumps, 0)).astype(np.int64)[:, start - stop :]


def guards_with_jumps(minutes: Columns) -> NDArray[Any]:
    """The `guards` of `minutes`, and `GPS_ASIDE` where it holds. A dataset keeps no jumps."""
    ticks, guards = minutes["tick"], minutes["guards"]
    if AXES[0] not in minutes:
        return guards
    totals = np.cumsum([np.append(0, minutes[axis]) for axis in AXES], axis=1)
    aside = guards & np.uint32(Guard.GPS) == 0
    for span in HOLD, LOOK_BACK:
        since = np.searchsorted(ticks, ticks - span, side="right")
        aside &= np.hypot(*(totals[:, 1:] - totals[:, since])) > _ASIDE
    return guards | aside * np.uint32(Guard.GPS_ASIDE)
