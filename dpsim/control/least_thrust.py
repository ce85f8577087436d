"""The least sum of squared forces that gives a load, each force within a convex set.

With multipliers m for the three load equations, a thruster's best force is the point of its set
nearest to (m_x - y m_n, m_y + x m_n). Newton's method finds m, starting from the last step's, so
one round is the rule. A load that cannot be given is missed by least squares, the moment last.
"""

import math

from ..compiled import Record, block
from ..loads.exposure import Load

# What is missed of the load, per unit of multiplier.
FORCE_SLACK = 3e-3
MOMENT_SLACK = 1e-5
_MOST_ROUNDS = 40


class Actuator(Record):
    """A thruster as the allocation sees it. Arms are in units of the allocation's lever."""

    x: float
    y: float
    steerable: bool
    limit: float  # N
    fence_x: float  # an azimuth's force stays on the side to which this unit vector points
    fence_y: float
    force_x: float  # N
    force_y: float


class Solver(Record):
    tolerance: float  # N
    stale: bool  # whether a limit or a fence has changed since the sums below were made
    m_x: float  # N
    m_y: float
    m_n: float
    given_x: float  # N, the load of the present forces, slack included
    given_y: float
    given_n: float
    cost: float  # N^2; the function to minimise is this less m . load
    h_xx: float  # the derivative of `given` by m
    h_xy: float
    h_xn: float
    h_yy: float
    h_yn: float
    h_nn: float


@block
def solve(solver: Solver, actuators: list[Actuator], load: Load) -> None:
    """Set each actuator's force for `load`, whose moment is in N times the lever."""
    if solver.stale:
        respond(solver, actuators)
    for _ in range(_MOST_ROUNDS):
        miss = load[0] - solver.given_x, load[1] - solver.given_y, load[2] - solver.given_n
        if _dot(miss, miss) < solver.tolerance**2:
            return
        start = solver.m_x, solver.m_y, solver.m_n
        before = solver.cost - _dot(start, load)
        step = newton_step(solver, miss)
        descent, length = _dot(miss, step), 1.0
        while True:
            solver.m_x = start[0] + length * step[0]
            solver.m_y = start[1] + length * step[1]
            solver.m_n = start[2] + length * step[2]
            respond(solver, actuators)
            gained = before - solver.cost + _dot((solver.m_x, solver.m_y, solver.m_n), load)
            if gained > 0.01 * length * descent or not length > 1e-7:
                break
            # A saturated thruster hides its curvature: fall back to the parabola's lowest point.
            length *= max(0.5 * length * descent / (length * descent - gained), 0.1)


@block
def respond(solver: Solver, actuators: list[Actuator]) -> None:
    """Give each actuator its best force for the present multipliers, and sum them up."""
    m_x, m_y, m_n = solver.m_x, solver.m_y, solver.m_n
    x, y, n = FORCE_SLACK * m_x, FORCE_SLACK * m_y, MOMENT_SLACK * m_n
    cost = 0.5 * (x * m_x + y * m_y + n * m_n)
    h_xx, h_xy, h_xn, h_yy, h_yn, h_nn = FORCE_SLACK, 0.0, 0.0, FORCE_SLACK, 0.0, MOMENT_SLACK
    for index in range(len(actuators)):
        each = actuators[index]
        wish_y = m_y + each.x * m_n
        if each.steerable:
            wish_x = m_x - each.y * m_n
            f_x, f_y, j_xx, j_xy, j_yy = _nearest_azimuth_force(each, wish_x, wish_y)
            x += f_x
            n -= each.y * f_x
            cost += f_x * (wish_x - 0.5 * f_x)
            j_xn, j_yn = each.x * j_xy - each.y * j_xx, each.x * j_yy - each.y * j_xy
            h_xx += j_xx
            h_xy += j_xy
            h_xn += j_xn
            h_nn -= each.y * j_xn
            each.force_x = f_x
        else:
            f_y = min(max(wish_y, -each.limit), each.limit)
            j_yy = 1.0 if abs(wish_y) < each.limit else 0.0
            j_yn = each.x * j_yy
        y += f_y
        n += each.x * f_y
        cost += f_y * (wish_y - 0.5 * f_y)
        h_yy += j_yy
        h_yn += j_yn
        h_nn += each.x * j_yn
        each.force_y = f_y
    solver.given_x, solver.given_y, solver.given_n, solver.cost = x, y, n, cost
    solver.h_xx, solver.h_xy, solver.h_xn = h_xx, h_xy, h_xn
    solver.h_yy, solver.h_yn, solver.h_nn = h_yy, h_yn, h_nn
    solver.stale = False


@block
def _nearest_azimuth_force(
    actuator: Actuator, x: float, y: float
) -> tuple[float, float, float, float, float]:
    """The nearest force within fence and limit, and its derivative (xx, xy, yy) by (x, y)."""
    inside = actuator.fence_x * x + actuator.fence_y * y
    fenced = inside < 0
    normal_x = actuator.fence_x if fenced else 0.0
    normal_y = actuator.fence_y if fenced else 0.0
    x, y = x - inside * normal_x, y - inside * normal_y
    squared = x * x + y * y
    if squared < actuator.limit * actuator.limit:
        return x, y, 1 - normal_x * normal_x, -normal_x * normal_y, 1 - normal_y * normal_y
    inverse = 1 / math.sqrt(squared + 1e-30)
    scale = actuator.limit * inverse
    turning = 0.0 if fenced else scale * inverse * inverse
    return scale * x, scale * y, turning * y * y, -turning * x * y, turning * x * x


@block
def newton_step(solver: Solver, miss: Load) -> Load:
    """The change of multipliers that would make up `miss`, by Cramer's rule."""
    c_xx = solver.h_yy * solver.h_nn - solver.h_yn * solver.h_yn
    c_xy = solver.h_xn * solver.h_yn - solver.h_xy * solver.h_nn
    c_xn = solver.h_xy * solver.h_yn - solver.h_xn * solver.h_yy
    c_yy = solver.h_xx * solver.h_nn - solver.h_xn * solver.h_xn
    c_yn = solver.h_xy * solver.h_xn - solver.h_xx * solver.h_yn
    c_nn = solver.h_xx * solver.h_yy - solver.h_xy * solver.h_xy
    inverse = 1 / (solver.h_xx * c_xx + solver.h_xy * c_xy + solver.h_xn * c_xn)
    return (
        inverse * _dot((c_xx, c_xy, c_xn), miss),
        inverse * _dot((c_xy, c_yy, c_yn), miss),
        inverse * _dot((c_xn, c_yn, c_nn), miss),
    )


@block
def _dot(a: Load, b: Load) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
