"""Keep azimuth thrusters out of their forbidden zones.

An azimuth that reaches a zone waits at its edge. It is ordered through to the other edge only when
the demanded load calls for thrust on that side.
"""

import math

import numpy as np

from ..angles import atan2, wrap
from ..compiled import Record, block
from ..loads.exposure import Load
from ..thrusters.losses import forbidden_zones
from ..vessel import Vessel
from .orders import ThrusterOrder

# The azimuth changes sides only when the demanded direction is past the zone's centre by 70% of its
# half-width.
_HYSTERESIS = 0.7
_MAX_HALF_WIDTH = math.radians(85)  # Merged zones leave an azimuth at least half the circle.
_ON_EDGE = 1e-9  # rad


class Zone(Record):
    """A forbidden zone of one thruster. Zones that overlap are merged into one."""

    thruster: int
    centre: float  # rad, clockwise from the bow
    half_width: float  # rad
    # The thruster's force for each unit of demanded load, if no thruster had limits or a bias.
    x_by_x: float
    x_by_y: float
    x_by_n: float
    y_by_x: float
    y_by_y: float
    y_by_n: float


def zones_of(vessel: Vessel, orders: list[ThrusterOrder]) -> list[Zone]:
    """Return the zones that protect the working thrusters among `orders`."""
    arcs: list[tuple[int, float, float]] = []
    for thruster, target, centre, half_width in forbidden_zones(vessel):
        if not (orders[thruster].usable and orders[target].usable):
            continue
        for other in [arc for arc in arcs if arc[0] == thruster]:
            apart = math.remainder(other[1] - centre, math.tau)
            if abs(apart) < half_width + other[2]:
                arcs.remove(other)
                low, high = min(-half_width, apart - other[2]), max(half_width, apart + other[2])
                centre, half_width = centre + (low + high) / 2, (high - low) / 2
        arcs.append((thruster, centre, min(half_width, _MAX_HALF_WIDTH)))
    loads = np.array(
        [
            np.array([[1, 0, -each.y], [0, 1, each.x]])
            * [[each.steerable], [1]]
            * (each.usable > 0)
            for each in orders
        ]
    )
    least_squares = np.linalg.pinv(loads.reshape(-1, 3).T).reshape(-1, 6)
    names = [f"{force}_by_{load}" for force in "xy" for load in "xyn"]
    return Zone.table(
        Zone(
            thruster=thruster,
            centre=centre,
            half_width=half_width,
            **dict(zip(names, least_squares[thruster], strict=True)),
        )
        for thruster, centre, half_width in arcs
    )


@block
def keep_out(zone: Zone, order: ThrusterOrder, load: Load) -> None:
    """If the ordered angle has reached the zone, move it to the edge that suits `load`."""
    if abs(wrap(order.angle - zone.centre)) > zone.half_width + _ON_EDGE:
        return
    # `order.sin` and `order.cos` still hold the direction from which it came.
    side = math.copysign(1.0, wrap(atan2(order.sin, order.cos) - zone.centre))
    x = zone.x_by_x * load[0] + zone.x_by_y * load[1] + zone.x_by_n * load[2]
    y = zone.y_by_x * load[0] + zone.y_by_y * load[1] + zone.y_by_n * load[2]
    if side * wrap(atan2(y, x) - zone.centre) < -_HYSTERESIS * zone.half_width:
        side = -side
    order.angle, order.blocked = wrap(zone.centre + side * zone.half_width), -side
