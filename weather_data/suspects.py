"""Values that passed the flags and still look wrong."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .clock import DAY, HOUR
from .variables import Floats, Ticks

Mask = NDArray[np.bool_]

# A spike leaves the median of the five values around it by more than a + b * that median.
_SPIKE = {
    "wind_speed": (7.0, 0.3),
    "wave_height": (1.0, 0.5),
    "wave_period": (8.0, 0.3),
    "current_speed": (0.75, 0.5),
    "depth": (5.0, 0.1),
}
_LONGEST_SWELL = 25.0  # s
# A dropout is next to nothing (first figure) among values well above it (second).
_DROPOUT = {"wind_speed": (0.1, 4.0), "wave_height": (0.02, 0.0)}
_ROUGH = 2.5  # m of Hs, in which an exact calm is a failed anemometer
_STUCK = DAY  # of one and the same value

# Strong winds (m/s), and how many of them it takes to judge the waves' convention by them.
_STRONG = ((10.0, 4), (7.0, 24))
_SAMPLE = 2000  # wave directions, spread over the records
_OPPOSED = 120.0  # degrees


def suspects(ticks: Ticks, variables: Mapping[str, Floats]) -> dict[str, dict[str, Mask]]:
    """For each variable, where it has "spikes", "dropouts" and "stuck values"."""
    found: dict[str, dict[str, Mask]] = {}
    for name in (name for name in variables if name in _SPIKE):
        known = np.flatnonzero(~np.isnan(variables[name]))
        values = variables[name][known]
        around = pd.Series(values).rolling(5, center=True, min_periods=1).median().to_numpy()
        dropout = np.zeros(len(values), bool)
        if name in _DROPOUT:
            nothing, usual = _DROPOUT[name]
            dropout = (values < nothing) & (around >= usual)
            if name == "wind_speed" and "wave_height" in variables:
                dropout |= (values == 0) & (variables["wave_height"][known] > _ROUGH)
        spike = np.abs(values - around) > _SPIKE[name][0] + _SPIKE[name][1] * around
        if name == "wave_period":
            spike |= values > _LONGEST_SWELL
        kinds = {"spikes": spike & ~dropout, "dropouts": dropout}
        if name in ("wind_speed", "current_speed"):
            kinds["stuck values"] = _stuck(ticks[known], values) & ~dropout
        found[name] = {kind: np.zeros(len(ticks), bool) for kind in kinds}
        for kind, mask in kinds.items():
            found[name][kind][known[mask]] = True
    return found


def _stuck(ticks: Ticks, values: Floats) -> Mask:
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    if len(starts) < 2:  # a constant column is a statement, not a sensor
        return np.zeros(len(values), bool)
    counts = np.diff(starts, append=len(values))
    return np.repeat((ticks[starts + counts - 1] - ticks[starts] >= _STUCK) & (counts > 8), counts)


def opposed_share(
    wave_ticks: Ticks, waves: Floats, ticks: Ticks, speed: Floats, direction: Floats
) -> float | None:
    """The share of strong winds that the `waves` run against; None if too few to tell."""
    known = np.flatnonzero(~np.isnan(waves))
    known = known[:: 1 + len(known) // _SAMPLE]
    wave_ticks, waves = wave_ticks[known], waves[known]
    blowing = np.flatnonzero((speed >= _STRONG[-1][0]) & ~np.isnan(direction))
    if not len(blowing):
        return None
    after = np.searchsorted(ticks[blowing], wave_ticks)
    around = blowing[np.clip([after - 1, after], 0, len(blowing) - 1)]
    nearest = np.choose(np.abs(ticks[around] - wave_ticks).argmin(axis=0), around)
    close = np.abs(ticks[nearest] - wave_ticks) < HOUR
    nearest = nearest[close]
    apart = np.abs(waves[close] - direction[nearest])
    opposed = (apart > _OPPOSED) & (apart < 360 - _OPPOSED)
    for strong, enough in _STRONG:
        if (judged := speed[nearest] >= strong).sum() >= enough:
            return float(opposed[judged].mean())
    return None
