"""How much of the thrusters' capability a load takes, without solving an allocation.

Thrusters can balance a load exactly if there is no pivot about which its moment exceeds the
most that they can give (the dual of the allocation problem). A grid of pivots through the
thrusters and far outside the hull comes within a few percent.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim import Vessel
from dpsim.compiled import block, jit
from dpsim.loads.exposure import Exposure, flow_at
from dpsim.loads.forces import current_load, drift_load, wind_load
from dpsim.thrusters.losses import Immersion, ventilation
from dpsim.vessel import Thruster

Table = NDArray[np.float64]

_PIVOTS_ALONG = 0.0, 0.6, 1.2, 3.0, 100.0  # ship lengths from midships, either way
_PIVOTS_ACROSS = 0.0, 0.25, 0.6, 2.0, 100.0
_FLOOR = 0.05  # This share of the intact capability is always assumed, so a share stays finite.


class Leverage(NamedTuple):
    x: Table  # m, (pivots,)
    y: Table
    moment: Table  # N m, (thrusters, pivots): the most that each gives at nominal thrust
    floor: Table  # N m, (pivots,)


class Loads(NamedTuple):
    """(minutes, 3): X and Y in N, and N in N m."""

    wind: Table
    current: Table
    waves: Table
    ventilation: Table  # (minutes, thrusters): the share of thrust that the sea leaves


def leverage_of(vessel: Vessel) -> Leverage:
    return _leverage(vessel.hull.length, vessel.thrusters)


@lru_cache(maxsize=32)
def _leverage(length: float, thrusters: tuple[Thruster, ...]) -> Leverage:
    def grid(lengths: tuple[float, ...], own: list[float]) -> Table:
        outwards = length * np.array(lengths)
        return np.unique([*outwards, *-outwards, *own])

    along = grid(_PIVOTS_ALONG, [each.x for each in thrusters])
    across = grid(_PIVOTS_ACROSS, [each.y for each in thrusters])
    x, y = (axis.ravel() for axis in np.meshgrid(along, across))
    moment = np.array(
        [
            each.nominal_thrust * np.hypot(each.x - x, (each.y - y) * (each.kind == "azimuth"))
            for each in thrusters
        ]
    )
    return Leverage(x, y, moment, _FLOOR * moment.sum(axis=0))


@jit
def loads_at(hull: Exposure, immersions: list[Immersion], weather: Table) -> Loads:
    """Return the mean loads in each row of `weather`.

    Its columns are wind speed and angle, current speed and angle, Hs, Tp and the waves' angle,
    in SI units, with angles in radians from the bow. A row with a NaN in it gives only NaN.
    """
    count = len(weather)
    wind, current, waves = np.empty((count, 3)), np.empty((count, 3)), np.empty((count, 3))
    left = np.empty((count, len(immersions)))
    for i in range(count):
        wind_speed, wind_angle, speed, angle, height, period, wave_angle = weather[i]
        if math.isnan(wind_speed + wind_angle + speed + angle + height + period + wave_angle):
            wind[i] = current[i] = waves[i] = left[i] = np.nan
            continue
        by_wind = wind_load(hull, flow_at(wind_speed, wind_angle))
        by_current = current_load(hull, flow_at(speed, angle))
        by_waves = drift_load(hull, height, period, wave_angle)
        for axis in range(3):
            wind[i, axis], current[i, axis] = by_wind[axis], by_current[axis]
            waves[i, axis] = by_waves[axis]
        for j in range(len(immersions)):
            left[i, j] = ventilation(immersions[j], height, period, wave_angle)
    return Loads(wind, current, waves, left)


@jit
def share(leverage: Leverage, usable: Table, load: Table) -> Table:
    """Return `load` divided by the largest load in its direction that the thrusters can balance.

    `usable` is each thruster's share of its nominal thrust. The result is NaN if an input is.
    """
    shares, most = np.full(len(load), np.nan), np.empty(len(leverage.x))
    for i in range(len(load)):
        if math.isnan(load[i, 0]):
            continue
        _capability(leverage, usable[i], most)
        surge, sway, yaw = load[i, 0], load[i, 1], load[i, 2]
        for p in range(len(most)):
            most[p] = abs((yaw - leverage.x[p] * sway + leverage.y[p] * surge) / most[p])
        shares[i] = _largest(most)
    return shares


@jit
def strain(leverage: Leverage, usable: Table, steady: Table, waves: Table) -> Table:
    """Return the mean wave-drift load divided by the thrust left after wind and current.

    Wave groups exceed that thrust for a share exp(-1 / strain) of the time.
    """
    strains, most = np.empty(len(steady)), np.empty(len(leverage.x))
    for i in range(len(steady)):
        _capability(leverage, usable[i], most)
        for p in range(len(most)):
            x, y = leverage.x[p], leverage.y[p]
            taken = steady[i, 2] - x * steady[i, 1] + y * steady[i, 0]
            push = waves[i, 2] - x * waves[i, 1] + y * waves[i, 0]
            left = most[p] - taken * math.copysign(1.0, push)
            most[p] = abs(push / np.maximum(left, leverage.floor[p]))
        strains[i] = _largest(most)
    return strains


@block
def _capability(leverage: Leverage, usable: Table, most: Table) -> None:
    for p in range(len(most)):
        most[p] = 0.0
    for j in range(len(usable)):
        for p in range(len(most)):
            most[p] += usable[j] * leverage.moment[j, p]
    for p in range(len(most)):
        most[p] = np.maximum(most[p], leverage.floor[p])


@block
def _largest(values: Table) -> float:
    # Positive floats, and then NaN, are in the order of their bits. Integers vectorise better.
    bits, top = values.view(np.int64), 0
    for p in range(len(bits)):
        top = max(top, bits[p])
    return np.int64(top).view(np.float64)
