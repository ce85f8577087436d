"""Keep azimuths out of their forbidden sectors.

A disc with a sector cut out is not convex. Each step therefore picks, for each azimuth, a
half-plane that excludes the nearest sector, and the allocation stays within it.
"""

import math
from collections.abc import Collection

from ..compiled import Record, block
from ..thrusters.sectors import forbidden_sectors
from ..vessel import Vessel
from .least_thrust import Actuator

_AWAY = math.cos(math.radians(135))  # beyond this from the centre, the sector is simply behind
_RELUCTANCE = 0.7  # share of the half-width that a wish must pass the centre by to change sides
_WIDEST = math.radians(85)  # half-width; a half-plane can exclude no more than 90 degrees


class Barrier(Record):
    """A forbidden sector of one thruster, or several that overlap."""

    thruster: int
    centre_x: float  # unit vector
    centre_y: float
    sin: float  # of the half-width
    cos: float
    side: float  # +1 clockwise of the centre, -1 anticlockwise: where the thruster last was


def barriers_of(vessel: Vessel, lost: Collection[int]) -> list[Barrier]:
    """The sectors that protect working thrusters, in the order of the thrusters that they bind."""
    arcs: list[tuple[int, float, float]] = []
    for thruster, target, centre, half_width in forbidden_sectors(vessel):
        if target in lost:
            continue
        for other in [arc for arc in arcs if arc[0] == thruster]:
            apart = math.remainder(other[1] - centre, math.tau)
            if abs(apart) < half_width + other[2]:
                arcs.remove(other)
                low, high = min(-half_width, apart - other[2]), max(half_width, apart + other[2])
                centre, half_width = centre + (low + high) / 2, (high - low) / 2
        arcs.append((thruster, centre, min(half_width, _WIDEST)))
    return Barrier.table(
        Barrier(
            thruster=thruster,
            centre_x=math.cos(centre),
            centre_y=math.sin(centre),
            sin=math.sin(half_width),
            cos=math.cos(half_width),
            side=1,
        )
        for thruster, centre, half_width in arcs
    )


@block
def nearness(barrier: Barrier, x: float, y: float) -> float:
    """How far the force (x, y) lies inside the sector's nearer edge; negative outside."""
    along = barrier.centre_x * x + barrier.centre_y * y
    across = barrier.centre_x * y - barrier.centre_y * x
    return along * barrier.sin - abs(across) * barrier.cos


@block
def set_fence(actuator: Actuator, barrier: Barrier, x: float, y: float) -> bool:
    """Fence `actuator` for its wish (x, y). Returns whether the fence moved."""
    along = barrier.centre_x * x + barrier.centre_y * y
    across = barrier.centre_x * y - barrier.centre_y * x
    crossed = -barrier.side * across * barrier.cos > _RELUCTANCE * along * barrier.sin
    barrier.side = math.copysign(1.0, across) if crossed else barrier.side
    fence_x, fence_y = _edge_normal(barrier, barrier.side)
    if along < 0 and along * along > _AWAY**2 * (x * x + y * y):
        fence_x, fence_y = -barrier.centre_x, -barrier.centre_y
    moved = fence_x != actuator.fence_x or fence_y != actuator.fence_y
    actuator.fence_x, actuator.fence_y = fence_x, fence_y
    return moved


@block
def turn_out(barrier: Barrier, x: float, y: float) -> tuple[float, float]:
    """The force (x, y), or the nearest on the sector's edge if it lies inside."""
    inside = nearness(barrier, x, y)
    if inside <= 0:
        return x, y
    side = math.copysign(1.0, barrier.centre_x * y - barrier.centre_y * x)
    normal_x, normal_y = _edge_normal(barrier, side)
    return x + inside * normal_x, y + inside * normal_y


@block
def _edge_normal(barrier: Barrier, side: float) -> tuple[float, float]:
    """The unit vector that points out of the sector at its edge on that side."""
    along, across = -barrier.sin, side * barrier.cos
    return (
        barrier.centre_x * along - barrier.centre_y * across,
        barrier.centre_y * along + barrier.centre_x * across,
    )
