"""Directions in which an azimuth must not push, because its jet would hit another."""

import math
from typing import NamedTuple

from ..vessel import Vessel

_JET_REACH = 15  # diameters


class Sector(NamedTuple):
    """Forbidden while thruster `target` works. Directions are of thrust, clockwise from the bow."""

    thruster: int  # index in the vessel's list
    target: int
    centre: float  # rad
    half_width: float  # rad


def forbidden_sectors(vessel: Vessel) -> list[Sector]:
    """Every sector by DNV-ST-0111 Level 1."""
    azimuths = [pair for pair in enumerate(vessel.thrusters) if pair[1].kind == "azimuth"]
    sectors = []
    for index, thruster in azimuths:
        for target, other in azimuths:
            ahead, abeam = thruster.x - other.x, thruster.y - other.y
            distance = math.hypot(ahead, abeam)
            if 0 < distance < _JET_REACH * thruster.diameter:
                half_width = math.atan(0.1 + thruster.diameter / distance)
                sectors.append(Sector(index, target, math.atan2(abeam, ahead), half_width))
    return sectors
