"""The forces that each working thruster can give in calm water, as convex pieces."""

import math
from collections.abc import Collection
from itertools import pairwise

import numpy as np

from ..thrusters.losses import USABLE, forbidden_zones
from ..vessel import Vessel
from .balance import Floats, Reach
from .skeg import skeg_loss

_STEP = math.radians(6)  # a chord this wide falls 0.14% short of its arc
_THROTTLE = np.linspace(1, 0, 8, endpoint=False)  # chords of the power curve, under 0.3% high
POWER_EXPONENT = 1.5  # power against thrust


def reach_of(vessel: Vessel, index: int, lost: Collection[int], power_limited: bool) -> Reach:
    """What thruster `index` can do while the thrusters `lost` are out."""
    thruster = vessel.thrusters[index]
    if thruster.kind == "tunnel":
        arcs, dip = [np.array([-math.pi / 2, math.pi / 2])], []
    else:
        dip = skeg_loss(vessel, thruster)
        barred = [
            (sector.centre, sector.half_width)
            for sector in forbidden_zones(vessel)
            if sector.thruster == index and sector.target not in lost
        ]
        arcs = _arcs(barred, [angle for angle, _ in dip])
    angle = np.concatenate([np.empty(0), *arcs])
    sector = np.repeat(np.arange(len(arcs)), [len(arc) for arc in arcs])
    thrust = np.full(len(angle), USABLE * thruster.nominal_thrust)
    if dip:
        angles, shares = zip(*dip, strict=True)
        thrust *= np.interp(angle, angles, shares, period=math.tau)
    surge, sway = thrust * np.cos(angle), thrust * np.sin(angle)
    loads = np.array([surge, sway, thruster.x * sway - thruster.y * surge])
    throttle = _THROTTLE if power_limited else _THROTTLE[:1]
    power = np.repeat(thruster.power * throttle**POWER_EXPONENT, len(angle))
    sector = np.tile(sector, len(throttle))
    return Reach(np.kron(throttle, loads), power, sector, thruster.switchboard)


def _arcs(barred: list[tuple[float, float]], kinks: list[float]) -> list[Floats]:
    """Directions along each allowed arc over which the thrust's outline is convex."""
    cuts = [centre + side * half for centre, half in barred for side in (-1, 1)] + kinks[1:2]
    if not cuts:
        return [np.arange(0, math.tau, _STEP)]
    edges = sorted({cut % math.tau for cut in cuts})
    corners = np.add.outer([-math.tau, 0, math.tau, 2 * math.tau], kinks).ravel()
    arcs = []
    for first, last in pairwise([*edges, edges[0] + math.tau]):
        middle = (first + last) / 2
        if any(abs(math.remainder(middle - centre, math.tau)) < half for centre, half in barred):
            continue
        for a, b in pairwise([first, last] if last - first <= math.pi else [first, middle, last]):
            steps = np.linspace(a, b, math.ceil((b - a) / _STEP) + 1)
            arcs.append(np.union1d(steps, corners[(a < corners) & (corners < b)]))
    return arcs
