"""How much of a steady load the thrusters can balance: a linear programme, branched by sector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import LinearConstraint, milp

Floats = NDArray[np.float64]

_TOLERANCE = 1e-3  # of the margin
_THRIFT = 1e-5  # a slight price on power keeps spare thrusters from pushing against themselves


class Reach(NamedTuple):
    """The corners of what one thruster can do. It can do any blend of one sector's corners."""

    loads: Floats  # (3, corners): surge and sway force in N, yaw moment in N m
    power: Floats  # kW at each corner
    sector: NDArray[np.int64]  # the convex piece that each corner belongs to
    switchboard: str | None


def margin(
    load: Floats, reaches: Sequence[Reach], supply: Mapping[str, float], length: float
) -> float:
    """The largest multiple of `load` that the thrusters balance; 1 or more holds station.

    `supply` is the power in kW that each limited switchboard has for its thrusters, and `length`
    any length of the vessel's size, which brings the moment to the scale of the forces.
    """
    if not any(len(reach.power) for reach in reaches):
        return 0.0
    owner = np.concatenate([np.full(len(reach.power), i) for i, reach in enumerate(reaches)])
    sector = np.concatenate([reach.sector for reach in reaches])
    power = np.concatenate([reach.power for reach in reaches])
    board = np.array([reach.switchboard for reach in reaches])[owner]
    forces = np.column_stack([*(reach.loads for reach in reaches), load])
    forces /= np.array([[1], [1], [length]])
    forces /= np.abs(forces[:, -1]).max()

    # The unknowns are a weight for each corner, and last the multiple of the load.
    limits = [owner == i for i in range(len(reaches))]
    limits += [(board == name) * power / most for name, most in supply.items()]
    rows = np.vstack([forces, np.pad(np.array(limits, float), ((0, 0), (0, 1)))])
    upper = np.r_[np.zeros(3), np.ones(len(limits))]
    cost = np.append(_THRIFT * power / power.max(), -1)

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
        # A blend across sectors may point where the thruster must not, so try each by itself.
        blended = [i for i in owner[used] if np.ptp(sector[used[owner[used] == i]])]
        if not blended:
            best = max(best, solution[-1])
            continue
        own = owner == blended[0]
        wanted = set(sector[used[own[used]]])
        for piece in sorted(set(sector[own]), key=wanted.__contains__):
            pending.append((solution[-1], allowed & (~own | (sector == piece))))
    return float(best)
