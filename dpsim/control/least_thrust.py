"""The allocation's solver: meet a load with the least weighted sum of squared forces.

Each force acts along a given line and stays between two limits. Given Lagrange multipliers m for
the three load equations, its best value is its bias plus its ease times the component of m along
that line, clipped to the limits. Newton's method finds m. It starts from the previous step's value,
so one iteration is usually enough. If the load cannot be met, the squared error is minimised, and
the moment has priority over the forces.
"""

from ..compiled import Record, block
from ..loads.exposure import Load

# The load may be missed by this much per unit of multiplier. The moment has far less slack, which
# gives it priority.
FORCE_SLACK = 3e-3
MOMENT_SLACK = 1e-5
_MAX_ITERATIONS = 40


class Force(Record):
    """One unknown of the solver."""

    x: float  # the load that it gives for each newton; the moment is divided by `Budget.lever`
    y: float
    n: float
    weight: float  # in the cost
    ease: float  # 1 / weight
    bias: float  # N, its cheapest value
    low: float  # N
    high: float
    value: float  # N
    wanted: float  # N, its best value if it had no limits


class Solver(Record):
    """The multipliers, which carry over from one step to the next."""

    tolerance: float  # N
    m_x: float  # N
    m_y: float
    m_n: float


@block
def solve(solver: Solver, forces: list[Force], load: Load) -> None:
    """Set each force to meet `load`, whose moment is divided by `Budget.lever`."""
    m = solver.m_x, solver.m_y, solver.m_n
    miss, cost = _respond(forces, m, load)
    for _ in range(_MAX_ITERATIONS):
        if _dot(miss, miss) < solver.tolerance**2:
            break
        start, before, step = m, cost, _newton_step(forces, miss)
        descent, length = _dot(miss, step), 1.0
        while True:
            m = (
                start[0] + length * step[0],
                start[1] + length * step[1],
                start[2] + length * step[2],
            )
            miss, cost = _respond(forces, m, load)
            gained = before - cost
            if gained > 0.01 * length * descent or not length > 1e-7:
                break
            # The step overshot, as it can when a force leaves a limit. Shorten it to the minimum of
            # a parabola fitted along it.
            length *= max(0.5 * length * descent / (length * descent - gained), 0.1)
    solver.m_x, solver.m_y, solver.m_n = m


@block
def _respond(forces: list[Force], m: Load, load: Load) -> tuple[Load, float]:
    """Set each force to its best value for the multipliers `m`.

    Returns the part of `load` that the forces and the slack miss, and the cost (N^2) of `m`.
    """
    slack = FORCE_SLACK * m[0], FORCE_SLACK * m[1], MOMENT_SLACK * m[2]
    x, y, n = load[0] - slack[0], load[1] - slack[1], load[2] - slack[2]
    squares = _dot(slack, m)
    for each in forces:
        each.wanted = wanted = each.bias + each.ease * _dot((each.x, each.y, each.n), m)
        each.value = value = min(max(wanted, each.low), each.high)
        x, y, n = x - value * each.x, y - value * each.y, n - value * each.n
        squares += each.weight * (value - each.bias) ** 2
    return (x, y, n), -0.5 * squares - _dot((x, y, n), m)


@block
def _newton_step(forces: list[Force], miss: Load) -> Load:
    """Return the change of multipliers that makes up the load `miss`, by Cramer's rule."""
    xx, xy, xn, yy, yn, nn = FORCE_SLACK, 0.0, 0.0, FORCE_SLACK, 0.0, MOMENT_SLACK  # the Hessian
    for each in forces:
        if each.value != each.wanted:
            continue
        slope = each.ease
        by_x, by_y, by_n = slope * each.x, slope * each.y, slope * each.n
        xx, xy, xn = xx + by_x * each.x, xy + by_x * each.y, xn + by_x * each.n
        yy, yn, nn = yy + by_y * each.y, yn + by_y * each.n, nn + by_n * each.n
    c_xx, c_xy, c_xn = yy * nn - yn * yn, xn * yn - xy * nn, xy * yn - xn * yy
    c_yy, c_yn, c_nn = xx * nn - xn * xn, xy * xn - xx * yn, xx * yy - xy * xy
    inverse = 1 / (xx * c_xx + xy * c_xy + xn * c_xn)
    return (
        inverse * _dot((c_xx, c_xy, c_xn), miss),
        inverse * _dot((c_xy, c_yy, c_yn), miss),
        inverse * _dot((c_xn, c_yn, c_nn), miss),
    )


@block
def _dot(a: Load, b: Load) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
