"""Thrust losses by DNV-ST-0111 Level 1. Usable thrust is nominal x USABLE x ventilation."""

import math

from ..compiled import Record, block
from ..loads.waves import TP_OVER_TZ
from ..vessel import Thruster, Vessel

USABLE = 0.9  # what fouling, inflow and the like leave
POWER_RESERVE = 0.1  # of generated power


class Immersion(Record):
    margin: float  # 4 x shaft depth / diameter, less what the propeller's own suction takes
    motion: float  # 1/m, what each metre of Hs takes in short head seas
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
    """Share of thrust left in a sea of this Hs (m) and Tp (s), `angle` (rad, +-pi) off the bow."""
    abeam = 1 + 0.38 * min(abs(angle), math.pi - abs(angle)) / math.pi
    following = min(immersion.period * TP_OVER_TZ / max(period, 1e-9), 1.0)
    margin = immersion.margin - immersion.motion * abeam * height * following
    return 0.5 * math.erfc(-margin / math.sqrt(2))


@block
def power_drawn(full_power: float, thrust_share: float) -> float:
    """Power at a share of nominal thrust, in the unit of `full_power`."""
    return full_power * abs(thrust_share) * math.sqrt(abs(thrust_share))
