"""The allocation's solver: meet a load with the least sum of squared thruster forces.

Each force must stay within a convex set. Given Lagrange multipliers m for the three load equations,
the best force of a thruster at (x, y) is the point of its set that is nearest to (m_x - y m_n, m_y
+ x m_n). Newton's method finds m. It starts from the previous step's value, so one iteration is
usually enough. If the load cannot be met, the squared error is minimised, and the moment has
priority over the forces.
"""

import math

from ..compiled import Record, block
from ..loads.exposure import Load

# The load may be missed by this much per unit of multiplier. The moment has far less slack, which
# gives it priority.
FORCE_SLACK = 3e-3
MOMENT_SLACK = 1e-5
_MAX_ITERATIONS = 40


class Actuator(Record):
    """A thruster as the solver sees it. Its position (x, y) is in units of `Budget.lever`."""

    x: float
    y: float
    steerable: bool
    limit: float  # N
    allowed_x: float  # unit normal into the half-plane that an azimuth's force must stay in
    allowed_y: float
    force_x: float  # N
    force_y: float


class Solver(Record):
    """The multipliers, and the sums over all thrusters that a Newton step needs."""

    tolerance: float  # N
    stale: bool  # whether a limit or a half-plane has changed since the sums below were made
    m_x: float  # N
    m_y: float
    m_n: float
    given_x: float  # N, the load of the present forces, slack included
    given_y: float
    given_n: float
    cost: float  # N^2; the solver minimises cost - m . load
    h_xx: float  # the Hessian: derivatives of `given` with respect to m
    h_xy: float
    h_xn: float
    h_yy: float
    h_yn: float
    h_nn: float


@block
def solve(solver: Solver, actuators: list[Actuator], load: Load) -> None:
    """Set each actuator's force to meet `load`, whose moment is divided by `Budget.lever`."""
    if solver.stale:
        respond(solver, actuators)
    for _ in range(_MAX_ITERATIONS):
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
            # The step overshot, as it can when a thruster is saturated. Shorten it to the minimum
            # of a parabola fitted along it.
            length *= max(0.5 * length * descent / (length * descent - gained), 0.1)


@block
def respond(solver: Solver, actuators: list[Actuator]) -> None:
    """Set each actuator's best force for the present multipliers, and update the solver's sums."""
    m_x, m_y, m_n = solver.m_x, solver.m_y, solver.m_n
    x, y, n = FORCE_SLACK * m_x, FORCE_SLACK * m_y, MOMENT_SLACK * m_n
    cost = 0.5 * (x * m_x + y * m_y + n * m_n)
    h_xx, h_xy, h_xn, h_yy, h_yn, h_nn = FORCE_SLACK, 0.0, 0.0, FORCE_SLACK, 0.0, MOMENT_SLACK
    for index in range(len(actuators)):
        each = actuators[index]
        demand_y = m_y + each.x * m_n
        if each.steerable:
            demand_x = m_x - each.y * m_n
            f_x, f_y, j_xx, j_xy, j_yy = _nearest_azimuth_force(each, demand_x, demand_y)
            x += f_x
            n -= each.y * f_x
            cost += f_x * (demand_x - 0.5 * f_x)
            j_xn, j_yn = each.x * j_xy - each.y * j_xx, each.x * j_yy - each.y * j_xy
            h_xx += j_xx
            h_xy += j_xy
            h_xn += j_xn
            h_nn -= each.y * j_xn
            each.force_x = f_x
        else:
            f_y = min(max(demand_y, -each.limit), each.limit)
            j_yy = 1.0 if abs(demand_y) < each.limit else 0.0
            j_yn = each.x * j_yy
        y += f_y
        n += each.x * f_y
        cost += f_y * (demand_y - 0.5 * f_y)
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
    """Return the allowed force nearest to (x, y), and its Jacobian (xx, xy, yy)."""
    inside = actuator.allowed_x * x + actuator.allowed_y * y
    on_edge = inside < 0
    normal_x = actuator.allowed_x if on_edge else 0.0
    normal_y = actuator.allowed_y if on_edge else 0.0
    x, y = x - inside * normal_x, y - inside * normal_y
    squared = x * x + y * y
    if squared < actuator.limit * actuator.limit:
        return x, y, 1 - normal_x * normal_x, -normal_x * normal_y, 1 - normal_y * normal_y
    inverse = 1 / math.sqrt(squared + 1e-30)
    scale = actuator.limit * inverse
    turning = 0.0 if on_edge else scale * inverse * inverse
    return scale * x, scale * y, turning * y * y, -turning * x * y, turning * x * x


@block
def newton_step(solver: Solver, miss: Load) -> Load:
    """Return the change of multipliers that makes up the load `miss`, by Cramer's rule."""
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
