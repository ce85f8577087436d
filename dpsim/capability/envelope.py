"""The strongest weather that a vessel can balance, from each direction."""

import math
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from weather_data.angles import signed
from weather_data.variables import Floats

from ..loads.exposure import Exposure, exposure_of, flow_at
from ..loads.forces import current_load, drift_load, wind_load
from ..thrusters.losses import POWER_RESERVE, immersion_of, ventilation
from ..vessel import Vessel
from . import scale
from .balance import margin, thrust_region

DIRECTIONS = tuple(range(0, 360, 10))  # degrees clockwise from the bow that the weather comes from


class Envelope(NamedTuple):
    """The capability at each of `DIRECTIONS`.

    The whole part of a `level` is the DP number. Its fraction says how far the vessel gets towards
    the next number.
    """

    level: tuple[float, ...]

    @property
    def direction(self) -> tuple[int, ...]:
        return DIRECTIONS

    @property
    def dp_number(self) -> list[int]:
        return [int(level) for level in self.level]

    def wind_speed(self, direction: ArrayLike = DIRECTIONS) -> Floats:
        """Return the limiting wind speed (m/s) from `direction`, in degrees off the bow."""
        return np.interp(self._level(direction), scale.NUMBERS, scale.WIND_SPEED)

    def wave_height(self, direction: ArrayLike = DIRECTIONS) -> Floats:
        """Return the Hs (m) that goes with the limiting wind from `direction`."""
        return np.interp(self._level(direction), scale.NUMBERS, scale.WAVE_HEIGHT)

    def lowest(self, within: int = 180) -> int:
        """Return the lowest DP number for weather from at most `within` degrees off the bow."""
        pairs = zip(DIRECTIONS, self.dp_number, strict=True)
        return min(number for angle, number in pairs if abs(signed(angle)) <= within)

    def _level(self, direction: ArrayLike) -> Floats:
        return np.interp(np.asarray(direction, float), DIRECTIONS, self.level, period=360)


def factored_load(hull: Exposure, angle: float, number: int) -> Floats:
    """Return the load (X, Y, N) of a DP number's weather, times the dynamic allowance.

    Wind, waves and current all come from `angle`, in radians off the bow.
    """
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
                thrust_region(vessel, i, lost, each.switchboard in self._supply),
                immersion_of(vessel, each),
            )
            for i, each in working.items()
        ]

    def utilisation(self, direction: float, number: int) -> float:
        """Return the factored load divided by the most that can be balanced; up to 1 holds."""
        if number == 0:
            return 0.0
        angle = math.radians(math.remainder(direction, 360))
        sea = scale.WAVE_HEIGHT[number], scale.WAVE_PERIOD[number], angle
        regions = [
            region._replace(loads=region.loads * ventilation(immersion, *sea))
            for region, immersion in self._thrusters
        ]
        load = factored_load(self._hull, angle, number)
        return 1 / max(margin(load, regions, self._supply, self._hull.length), 1e-9)

    def level(self, direction: float, guess: int) -> float:
        """Return the DP number plus the fraction towards the next, searching from `guess`."""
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
    """Return the envelope without the thrusters `lost` (indices from 0). Results are cached."""
    return _find(vessel.model_dump_json(), frozenset(lost))


@lru_cache(maxsize=64)
def _find(vessel: str, lost: frozenset[int]) -> Envelope:
    statics = Statics(Vessel.model_validate_json(vessel), lost)
    levels = [8.0]  # the first guess; each later search starts from its neighbour's result
    for direction in DIRECTIONS:
        levels.append(statics.level(direction, int(levels[-1])))
    return Envelope(tuple(levels[1:]))
