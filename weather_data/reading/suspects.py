"""Find values that passed the quality flags and still look wrong."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..clock import DAY, HOUR
from ..variables import Floats, Mask, Ticks

SPIKES, DROPOUTS, STUCK = "spikes", "dropouts", "stuck values"

# Each pair is (a, b). A spike differs from the median m of the five values around it by over
# a + b * m.
_SPIKE = {
    "wind_speed": (7.0, 0.3),
    "wave_height": (1.0, 0.5),
    "wave_period": (8.0, 0.3),
    "current_speed": (0.75, 0.5),
    "depth": (5.0, 0.1),
}
_LONGEST_SWELL = 25.0  # s
_STUCK_AFTER = DAY  # a speed that stays the same for this long is stuck

# A dropout is a run of values below the first figure, next to a value above the second, from which
# real weather cannot fall to zero in one step. In a rough sea the third figure replaces the second.
_DROPOUT = {"wind_speed": (0.1, 7.0, 4.5), "wave_height": (0.02, 0.3, 0.3)}
_ROUGH = 2.5  # m of Hs
_LONGEST_LULL = 6 * HOUR  # a longer time without any wind in a rough sea is a dropout too


def suspects(ticks: Ticks, variables: Mapping[str, Floats]) -> dict[str, dict[str, Mask]]:
    """For each variable, return a mask of each kind of suspect value, keyed by that kind."""
    found: dict[str, dict[str, Mask]] = {}
    heights = variables.get("wave_height", np.broadcast_to(np.nan, ticks.shape))
    for name in (name for name in variables if name in _SPIKE):
        known = ~np.isnan(variables[name])
        at, values = ticks[known], variables[name][known]
        dropout = _dropouts(name, at, values, heights[known] > _ROUGH)
        kinds = {SPIKES: _spikes(name, values) & ~dropout, DROPOUTS: dropout}
        if name in ("wind_speed", "current_speed"):
            kinds[STUCK] = _stuck(at, values) & ~dropout
        found[name] = {kind: np.zeros(len(ticks), bool) for kind in kinds}
        for kind, mask in kinds.items():
            found[name][kind][known] = mask
    return found


def erase_sensor(variables: Mapping[str, Floats], name: str, dropouts: Mask) -> None:
    """Blank `name` during its `dropouts`, with the direction and period from the same sensor."""
    for other, values in variables.items():
        if other.partition("_")[0] == name.partition("_")[0]:
            values[dropouts] = np.nan


def _spikes(name: str, values: Floats) -> Mask:
    least, share = _SPIKE[name]
    around = pd.Series(values).rolling(5, center=True, min_periods=1).median().to_numpy()
    too_long = values > (_LONGEST_SWELL if name == "wave_period" else np.inf)
    return too_long | (np.abs(values - around) > least + share * around)


def _dropouts(name: str, ticks: Ticks, values: Floats, rough: Mask) -> Mask:
    found = np.zeros(len(values), bool)
    if name not in _DROPOUT:
        return found
    nothing, edge, rough_edge = _DROPOUT[name]
    none = values < nothing
    if none.all():  # a column of only zeros was written on purpose
        return found
    starts, stops = np.flatnonzero(np.diff(none, prepend=False, append=False)).reshape(-1, 2).T
    rough_so_far = np.r_[0, np.cumsum(rough)]
    in_rough = rough_so_far[stops] > rough_so_far[starts]
    borders = np.maximum(np.r_[0, values][starts], np.r_[values, 0][stops])
    abrupt = borders >= np.where(in_rough, rough_edge, edge)
    abrupt &= (starts > 0) | in_rough  # a made-up series may well start from a flat calm
    lasting = in_rough & (ticks[stops - 1] - ticks[starts] > _LONGEST_LULL)
    found[none] = np.repeat(abrupt | lasting, stops - starts)
    return found


def _stuck(ticks: Ticks, values: Floats) -> Mask:
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    if len(starts) < 2:
        return np.zeros(len(values), bool)
    counts = np.diff(starts, append=len(values))
    durations = ticks[starts + counts - 1] - ticks[starts]
    return np.repeat((durations >= _STUCK_AFTER) & (counts > 8), counts)
