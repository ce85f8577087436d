"""The strongest weather that a vessel can balance, from each direction."""

import math
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..loads.exposure import Exposure, exposure_of, flow_at
from ..loads.forces import current_load, drift_load, wind_load
from ..thrusters.losses import POWER_RESERVE, immersion_of, ventilation
from ..vessel import Vessel
from . import scale
from .balance import Floats, margin
from .reach import reach_of

DIRECTIONS = tuple(range(0, 360, 10))  # degrees clockwise from the bow that the weather comes from


class Envelope(NamedTuple):
    """Capability at each of `DIRECTIONS`: the DP number, and the way towards the next."""

    level: tuple[float, ...]

    @property
    def direction(self) -> tuple[int, ...]:
        return DIRECTIONS

    @property
    def dp_number(self) -> list[int]:
        return [int(level) for level in self.level]

    def wind_speed(self, direction: ArrayLike = DIRECTIONS) -> Floats:
        """The limiting wind, m/s, from `direction` degrees off the bow."""
        return np.interp(self._level(direction), scale.NUMBERS, scale.WIND_SPEED)

    def wave_height(self, direction: ArrayLike = DIRECTIONS) -> Floats:
        """The Hs that goes with that wind, m."""
        return np.interp(self._level(direction), scale.NUMBERS, scale.WAVE_HEIGHT)

    def lowest(self, within: int = 180) -> int:
        """The lowest DP number `within` so many degrees of the bow."""
        pairs = zip(DIRECTIONS, self.dp_number, strict=True)
        return min(number for angle, number in pairs if min(angle, 360 - angle) <= within)

    def _level(self, direction: ArrayLike) -> Floats:
        return np.interp(np.asarray(direction, float), DIRECTIONS, self.level, period=360)


def factored_load(hull: Exposure, angle: float, number: int) -> Floats:
    """(X, Y, N) in the weather of a DP number, all of it from `angle` (rad) off the bow."""
    loads = (
        wind_load(hull, flow_at(scale.WIND_SPEED[number], angle)),
        current_load(hull, flow_at(scale.CURRENT_SPEED[number], angle)),
        drift_load(hull, scale.WAVE_HEIGHT[number], scale.WAVE_PERIOD[number], angle),
    )
    return scale.DYNAMIC_ALLOWANCE * np.sum(loads, axis=0)


class Statics:
    """The balance of a vessel, without the thrusters `lost`, against the standard's weather."""

    def __init__(self, vessel: Vessel, lost: Collection[int] = ()) -> None:
        working = {i: each for i, each in enumerate(vessel.thrusters) if i not in lost}
        self._supply = {}
        for board, generated in vessel.switchboards.items():
            demand = sum(each.power for each in working.values() if each.switchboard == board)
            if demand > (available := (1 - POWER_RESERVE) * generated):
                self._supply[board] = available
        self._hull = exposure_of(vessel)
        self._thrusters = [
            (
                reach_of(vessel, i, lost, each.switchboard in self._supply),
                immersion_of(vessel, each),
            )
            for i, each in working.items()
        ]

    def utilisation(self, direction: float, number: int) -> float:
        """The factored load over the most that can be balanced; up to 1 holds station."""
        if number == 0:
            return 0.0
        angle = math.radians(math.remainder(direction, 360))
        sea = scale.WAVE_HEIGHT[number], scale.WAVE_PERIOD[number], angle
        reaches = [
            reach._replace(loads=reach.loads * ventilation(immersion, *sea))
            for reach, immersion in self._thrusters
        ]
        load = factored_load(self._hull, angle, number)
        return 1 / max(margin(load, reaches, self._supply, self._hull.length), 1e-9)

    def level(self, direction: float, guess: int) -> float:
        """The DP number and the fraction beyond it. Load rises with the number, so walk there."""
        used = cache(lambda number: self.utilisation(direction, number))
        number, top = guess, scale.NUMBERS[-1]
        while used(number) > 1:
            number -= 1
        while number < top and used(number + 1) <= 1:
            number += 1
        if number == top:
            return top
        return number + round(0.999 * (1 - used(number)) / (used(number + 1) - used(number)), 3)


def find_envelope(vessel: Vessel, lost: Iterable[int] = ()) -> Envelope:
    """The capability without the thrusters `lost`, counted from 0. Recent answers are kept."""
    return _find(vessel.model_dump_json(), frozenset(lost))


@lru_cache(maxsize=64)
def _find(vessel: str, lost: frozenset[int]) -> Envelope:
    statics = Statics(Vessel.model_validate_json(vessel), lost)
    levels = [8.0]  # where the first search starts; each later one starts at its neighbour's end
    for direction in DIRECTIONS:
        levels.append(statics.level(direction, int(levels[-1])))
    return Envelope(tuple(levels[1:]))
