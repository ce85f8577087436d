"""How much steady load the thrusters can balance.

Each thruster's possible forces, less forbidden zones and skeg loss (DNV-ST-0111 Level 1), are cut
into convex sectors. A linear programme combines the thrusters, and branch and bound keeps each of
them within one sector.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data.variables import Floats

from ..thrusters.losses import USABLE, forbidden_zones
from ..vessel import Thruster, Vessel

_TOLERANCE = 1e-3  # relative, on the margin
_POWER_PRICE = 1e-5  # a small cost on power keeps spare thrust from cancelling itself out

_STEP = math.radians(6)  # a chord this wide falls 0.14% short of its arc
_THROTTLE = np.linspace(1, 0, 8, endpoint=False)  # the chords overstate power by under 0.3%
POWER_EXPONENT = 1.5  # power rises as thrust to this exponent

_SKEG_DISTANCE = {False: 15, True: 8}  # diameters that the jet reaches, by `Thruster.ducted`


class ThrustRegion(NamedTuple):
    """The corners of one thruster's possible forces. Any blend within one sector is possible."""

    loads: Floats  # (3, corners): surge and sway force in N, yaw moment in N m
    power: Floats  # kW at each corner
    sector: NDArray[np.int64]  # the convex piece that each corner belongs to
    switchboard: str | None


def margin(
    load: Floats, regions: Sequence[ThrustRegion], supply: Mapping[str, float], length: float
) -> float:
    """Return the largest multiple of `load` that the thrusters balance; 1 or more holds station.

    `supply` is the power in kW that each limited switchboard has for its thrusters. `length` is a
    length typical of the vessel, in m, and only scales the moment to the size of the forces.
    """
    if not any(len(region.power) for region in regions):
        return 0.0
    owner = np.concatenate([np.full(len(region.power), i) for i, region in enumerate(regions)])
    sector = np.concatenate([region.sector for region in regions])
    power = np.concatenate([region.power for region in regions])
    board = np.array([region.switchboard for region in regions])[owner]
    forces = np.column_stack([*(region.loads for region in regions), load])
    forces /= np.array([[1], [1], [length]])
    forces /= np.abs(forces[:, -1]).max()

    # The unknowns are a weight for each corner, and last the multiple of the load.
    limits = [owner == i for i in range(len(regions))]
    limits += [(board == name) * power / most for name, most in supply.items()]
    rows = np.vstack([forces, np.pad(np.array(limits, float), ((0, 0), (0, 1)))])
    upper = np.r_[np.zeros(3), np.ones(len(limits))]
    cost = np.append(_POWER_PRICE * power / power.max(), -1)

    from scipy.optimize import LinearConstraint, milp  # The advisor does without its 25 MB.

    best = 0.0
    pending = [(np.inf, np.ones(len(owner), bool))]
    while pending:
        bound, allowed = pending.pop()
        if bound <= best * (1 + _TOLERANCE):
            continue
        columns = np.append(allowed, True)
        constraint = LinearConstraint(rows[:, columns], 0, upper)
        solution = milp(cost[columns], constraints=constraint, options={"presolve": False}).x
        used = np.flatnonzero(allowed)[solution[:-1] > 1e-7]
        # A blend of two sectors may point into a forbidden zone, so try each sector alone.
        blended = [i for i in owner[used] if np.ptp(sector[used[owner[used] == i]])]
        if not blended:
            best = max(best, solution[-1])
            continue
        own = owner == blended[0]
        wanted = set(sector[used[own[used]]])
        for piece in sorted(set(sector[own]), key=wanted.__contains__):
            pending.append((solution[-1], allowed & (~own | (sector == piece))))
    return float(best)


def thrust_region(
    vessel: Vessel, index: int, lost: Collection[int], power_limited: bool
) -> ThrustRegion:
    """Return the calm-water forces of thruster `index` while the thrusters `lost` are out."""
    thruster = vessel.thrusters[index]
    if thruster.kind == "tunnel":
        arcs, dip = [np.array([-math.pi / 2, math.pi / 2])], []
    else:
        dip = skeg_loss(vessel, thruster)
        forbidden = [
            (sector.centre, sector.half_width)
            for sector in forbidden_zones(vessel)
            if sector.thruster == index and sector.target not in lost
        ]
        arcs = _arcs(forbidden, [angle for angle, _ in dip])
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
    return ThrustRegion(np.kron(throttle, loads), power, sector, thruster.switchboard)


def _arcs(forbidden: list[tuple[float, float]], kinks: list[float]) -> list[Floats]:
    """Split the allowed directions (rad) into arcs over which the thrust's outline is convex."""
    cuts = [centre + side * half for centre, half in forbidden for side in (-1, 1)] + kinks[1:2]
    if not cuts:
        return [np.arange(0, math.tau, _STEP)]
    edges = sorted({cut % math.tau for cut in cuts})
    corners = np.add.outer([-math.tau, 0, math.tau, 2 * math.tau], kinks).ravel()
    arcs = []
    for first, last in pairwise([*edges, edges[0] + math.tau]):
        middle = (first + last) / 2
        if any(abs(math.remainder(middle - centre, math.tau)) < half for centre, half in forbidden):
            continue
        for a, b in pairwise([first, last] if last - first <= math.pi else [first, middle, last]):
            steps = np.linspace(a, b, math.ceil((b - a) / _STEP) + 1)
            arcs.append(np.union1d(steps, corners[(a < corners) & (corners < b)]))
    return arcs


def skeg_loss(vessel: Vessel, thruster: Thruster) -> list[tuple[float, float]]:
    """Return the share of thrust left when an azimuth's jet meets the skeg, by direction.

    The result is three (direction, share) corners, or none if nothing is lost. Directions are
    radians clockwise from the bow, in rising order. The share is linear between the corners, lowest
    at the middle one, and 1 outside them.
    """
    end = vessel.hull.skeg_end
    beside_skeg = thruster.x < 0 and thruster.y != 0 and thruster.z > 0
    if end is None or thruster.kind == "tunnel" or not beside_skeg:
        return []
    aft, outboard = end - thruster.x, abs(thruster.y)
    distance = math.hypot(max(aft, 0), outboard)
    if distance >= _SKEG_DISTANCE[thruster.ducted] * thruster.diameter:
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
