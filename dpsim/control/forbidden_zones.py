"""Keep azimuth thrusters out of their forbidden zones.

The solver needs each thruster's possible forces to form a convex set, and a disc with a sector cut
out is not convex. At each step, every azimuth is therefore confined to a half-plane that excludes
its nearest zone.
"""

import math
from collections.abc import Collection

from ..compiled import Record, block
from ..thrusters.losses import forbidden_zones
from ..vessel import Vessel
from .least_thrust import Actuator

# When the demand points more than 135 degrees away from a zone's centre, the half-plane is simply
# the one opposite the zone.
_BEHIND_COS = math.cos(math.radians(135))
# The azimuth changes sides only when the demanded direction is past the zone's centre by 70% of its
# half-width.
_HYSTERESIS = 0.7
_MAX_HALF_WIDTH = math.radians(85)  # a half-plane can exclude at most 90 degrees to each side


class Zone(Record):
    """A forbidden zone of one thruster. Zones that overlap are merged into one."""

    thruster: int
    centre_x: float  # unit vector along the middle of the zone
    centre_y: float
    sin: float  # of the half-width
    cos: float
    side: float  # the side the thruster is on: +1 clockwise of the centre, -1 anticlockwise


def zones_of(vessel: Vessel, lost: Collection[int]) -> list[Zone]:
    """Return the zones that protect working thrusters, sorted by the thruster they restrict."""
    arcs: list[tuple[int, float, float]] = []
    for thruster, target, centre, half_width in forbidden_zones(vessel):
        if target in lost:
            continue
        for other in [arc for arc in arcs if arc[0] == thruster]:
            apart = math.remainder(other[1] - centre, math.tau)
            if abs(apart) < half_width + other[2]:
                arcs.remove(other)
                low, high = min(-half_width, apart - other[2]), max(half_width, apart + other[2])
                centre, half_width = centre + (low + high) / 2, (high - low) / 2
        arcs.append((thruster, centre, min(half_width, _MAX_HALF_WIDTH)))
    return Zone.table(
        Zone(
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
def depth_inside(zone: Zone, x: float, y: float) -> float:
    """Return how far the force (x, y) lies inside the zone's nearer edge; negative outside."""
    along = zone.centre_x * x + zone.centre_y * y
    across = zone.centre_x * y - zone.centre_y * x
    return along * zone.sin - abs(across) * zone.cos


@block
def choose_half_plane(actuator: Actuator, zone: Zone, x: float, y: float) -> bool:
    """Confine `actuator` to the half-plane that suits the demanded force (x, y).

    Returns whether the half-plane changed.
    """
    along = zone.centre_x * x + zone.centre_y * y
    across = zone.centre_x * y - zone.centre_y * x
    crossed = -zone.side * across * zone.cos > _HYSTERESIS * along * zone.sin
    zone.side = math.copysign(1.0, across) if crossed else zone.side
    allowed_x, allowed_y = _edge_normal(zone, zone.side)
    if along < 0 and along * along > _BEHIND_COS**2 * (x * x + y * y):
        allowed_x, allowed_y = -zone.centre_x, -zone.centre_y
    moved = allowed_x != actuator.allowed_x or allowed_y != actuator.allowed_y
    actuator.allowed_x, actuator.allowed_y = allowed_x, allowed_y
    return moved


@block
def move_out_of_zone(zone: Zone, x: float, y: float) -> tuple[float, float]:
    """Return the force (x, y), moved to the zone's nearer edge if it lies inside the zone."""
    inside = depth_inside(zone, x, y)
    if inside <= 0:
        return x, y
    side = math.copysign(1.0, zone.centre_x * y - zone.centre_y * x)
    normal_x, normal_y = _edge_normal(zone, side)
    return x + inside * normal_x, y + inside * normal_y


@block
def _edge_normal(zone: Zone, side: float) -> tuple[float, float]:
    """Return the outward unit normal of the zone's edge on the given side."""
    along, across = -zone.sin, side * zone.cos
    return (
        zone.centre_x * along - zone.centre_y * across,
        zone.centre_y * along + zone.centre_x * across,
    )
