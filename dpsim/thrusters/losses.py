"""Thrust losses, power and forbidden zones by DNV-ST-0111 Level 1.

The thrust available is nominal thrust x USABLE x the ventilation factor. A forbidden zone is a
range of directions in which an azimuth must not push, because its jet would hit another azimuth.
"""

import math
from typing import NamedTuple

from ..compiled import Record, block
from ..loads.forces import TP_OVER_TZ
from ..vessel import Thruster, Vessel

USABLE = 0.9  # share of nominal thrust left after fouling, inflow and similar losses
POWER_RESERVE = 0.1  # share of the generated power that the thrusters may not use

_JET_REACH = 15  # propeller diameters within which a jet disturbs another thruster


class Immersion(Record):
    """How well a propeller is submerged, as the terms of the ventilation formula."""

    margin: float  # 4 x shaft depth / diameter, less an allowance for propeller loading
    motion: float  # 1/m, the margin lost per metre of Hs in short head seas
    period: float  # s, the Tz above which the hull follows the waves


def immersion_of(vessel: Vessel, thruster: Thruster) -> Immersion:
    hull = vessel.hull
    loading = math.sqrt(thruster.nominal_thrust / thruster.diameter**3) / 15.2
    return Immersion(
        margin=4 * (hull.draught - thruster.z) / thruster.diameter - 1.5 * max(loading - 1, 0) / 4,
        motion=1.5 * 0.85 * (1 + 0.4 * min(thruster.x, 0) / hull.length) / 4,
        period=0.64 * math.sqrt(hull.length),
    )


@block
def ventilation(immersion: Immersion, height: float, period: float, angle: float) -> float:
    """Return the share of thrust left in waves of this Hs (m) and Tp (s).

    `angle` is where the waves come from, in radians off the bow from -pi to pi.
    """
    abeam = 1 + 0.38 * min(abs(angle), math.pi - abs(angle)) / math.pi
    following = min(immersion.period * TP_OVER_TZ / max(period, 1e-9), 1.0)
    margin = immersion.margin - immersion.motion * abeam * height * following
    return 0.5 * math.erfc(-margin / math.sqrt(2))


@block
def power_drawn(full_power: float, thrust_share: float) -> float:
    """Return the power drawn at a share of nominal thrust, in the unit of `full_power`."""
    return full_power * abs(thrust_share) * math.sqrt(abs(thrust_share))


class ForbiddenZone(NamedTuple):
    """Directions in which `thruster` must not push while the thruster `target` is working.

    They are directions of thrust, clockwise from the bow.
    """

    thruster: int  # index in the vessel's list
    target: int
    centre: float  # rad
    half_width: float  # rad


def forbidden_zones(vessel: Vessel) -> list[ForbiddenZone]:
    """Return the forbidden zones of all the vessel's azimuths."""
    azimuths = [pair for pair in enumerate(vessel.thrusters) if pair[1].kind == "azimuth"]
    zones = []
    for index, thruster in azimuths:
        for target, other in azimuths:
            ahead, abeam = thruster.x - other.x, thruster.y - other.y
            distance = math.hypot(ahead, abeam)
            if 0 < distance < _JET_REACH * thruster.diameter:
                half_width = math.atan(0.1 + thruster.diameter / distance)
                zones.append(ForbiddenZone(index, target, math.atan2(abeam, ahead), half_width))
    return zones
