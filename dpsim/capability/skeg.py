"""Thrust that an azimuth loses when its jet meets the skeg: DNV-ST-0111 Level 1."""

import math

from ..vessel import Thruster, Vessel

_REACH = {False: 15, True: 8}  # diameters, of an open and a ducted propeller


def skeg_loss(vessel: Vessel, thruster: Thruster) -> list[tuple[float, float]]:
    """Corners of the share of thrust left, against its direction; empty if nothing is lost.

    Directions are radians clockwise from the bow, rising. The share is linear between corners,
    lowest at the middle one, and 1 outside them.
    """
    end = vessel.hull.skeg_end
    beside_skeg = thruster.x < 0 and thruster.y != 0 and thruster.z > 0
    if end is None or thruster.kind == "tunnel" or not beside_skeg:
        return []
    aft, outboard = end - thruster.x, abs(thruster.y)
    distance = math.hypot(max(aft, 0), outboard)
    if distance >= _REACH[thruster.ducted] * thruster.diameter:
        return []
    at_end = math.pi / 2 + math.atan(aft / outboard)
    spread = math.atan(0.6 * thruster.diameter / distance)
    worst = min(max(at_end + spread, math.pi / 2), math.pi)
    corners = [
        (max(at_end - spread, 0), 1.0),
        (worst, 2 * worst / math.pi - 1),
        (min(worst + 4 * spread, math.pi), 1.0),
    ]
    return sorted((math.copysign(angle, thruster.y), share) for angle, share in corners)
