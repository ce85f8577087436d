"""Thrust allocation: divide the load that the controller demands among the thrusters.

It respects each thruster's limit, ramp, slew rate and forbidden zones, and the available power.
"""

from collections.abc import Collection
from typing import NamedTuple

from ..angles import sin_cos
from ..compiled import Record, block
from ..loads.exposure import Load
from ..thrusters.losses import POWER_RESERVE, USABLE, power_drawn
from ..vessel import Vessel
from .forbidden_zones import Zone, keep_out, zones_of
from .least_thrust import FORCE_SLACK, MOMENT_SLACK, Force, Solver, solve
from .orders import (
    ThrusterOrder,
    offer_azimuth,
    offer_tunnel,
    order_azimuth,
    order_tunnel,
    orders_of,
)

_TOLERANCE = 2e-4  # the solver's, as a share of the total thrust
# A shortfall below this share of the total thrust is the solver's slack, not saturation.
_MIN_SHORTFALL = 0.01
_RECOVERY = 1.04  # under a power limit, the thrust cap rises by at most this factor a step
_LOWEST_CAP = 0.01


class Budget(Record):
    """The limits that all thrusters share, and the part of the last demand that was not met."""

    dt: float  # s between allocations
    lever: float  # m; moments are divided by it to make them comparable with forces
    min_shortfall: float  # N; a smaller shortfall counts as none
    power: float  # kW available
    power_limited: bool  # whether the thrusters could draw more than that
    cap: float  # the share of its usable thrust that any thruster may use
    short_x: float  # N of the last demand that could not be met
    short_y: float
    short_n: float


class Allocation(NamedTuple):
    orders: list[ThrusterOrder]
    forces: list[Force]  # two for each order
    zones: list[Zone]
    solver: Solver
    budget: Budget


def available_power(vessel: Vessel, dead_boards: Collection[str] = ()) -> float:
    """Return the kW that the thrusters may draw while the switchboards `dead_boards` are out."""
    if not vessel.switchboards:
        return vessel.thruster_power
    generated = sum(power for name, power in vessel.switchboards.items() if name not in dead_boards)
    return min(vessel.thruster_power, (1 - POWER_RESERVE) * generated)


def allocation_of(
    vessel: Vessel, dt: float, lost: Collection[int] = (), power: float | None = None
) -> Allocation:
    """Build an allocation that has `power` kW and does not use the thrusters `lost` (indices)."""
    lever = vessel.hull.length / 2
    power = available_power(vessel) if power is None else power
    total = USABLE * sum(each.nominal_thrust for each in vessel.thrusters)
    full_power = sum(each.power for i, each in enumerate(vessel.thrusters) if i not in lost)
    power_limited = power < full_power
    # The bias takes the same share of the power, however little there is.
    bias = vessel.thruster_bias * ((power / full_power) ** (2 / 3) if power_limited else 1)
    orders = orders_of(vessel, lost, lever, bias)
    return Allocation(
        orders,
        Force.table([Force(weight=1, ease=1)] * 2 * len(orders)),
        zones_of(vessel, orders),
        Solver(tolerance=_TOLERANCE * total),
        Budget(
            dt=dt,
            lever=lever,
            min_shortfall=_MIN_SHORTFALL * total,
            power=power,
            power_limited=power_limited,
            cap=1,
        ),
    )


def carry_on(new: Allocation, old: Allocation) -> Allocation:
    """Return `new` with the present orders of `old`, so that no thruster starts afresh."""
    for order, last in zip(new.orders, old.orders, strict=True):
        order.thrust = last.thrust if order.usable else 0
        order.angle, order.sin, order.cos = last.angle, last.sin, last.cos
    return new


@block
def allocate(allocation: Allocation, demand: Load) -> None:
    """Set each thruster's order to meet `demand`, and store any shortfall in the budget."""
    orders, forces, zones, solver, budget = allocation
    load = demand[0], demand[1], demand[2] / budget.lever
    for index in range(len(orders)):
        order, first, second = orders[index], forces[2 * index], forces[2 * index + 1]
        if order.steerable:
            offer_azimuth(order, budget.cap * order.usable, first, second)
        else:
            offer_tunnel(order, budget.cap * order.usable, first, second)
    solve(solver, forces, load)
    for index in range(len(orders)):
        order, first, second = orders[index], forces[2 * index], forces[2 * index + 1]
        if order.steerable:
            order_azimuth(order, budget.cap * order.usable, first, second, budget.dt)
        else:
            order_tunnel(order, budget.cap * order.usable, first, second, budget.dt)
    for zone in zones:
        keep_out(zone, orders[zone.thruster], load)
    for order in orders:
        if order.steerable:
            order.sin, order.cos = sin_cos(order.angle)
    if budget.power_limited:
        _limit_power(allocation)
    budget.short_x = _above_threshold(FORCE_SLACK * solver.m_x, budget.min_shortfall)
    budget.short_y = _above_threshold(FORCE_SLACK * solver.m_y, budget.min_shortfall)
    budget.short_n = _above_threshold(MOMENT_SLACK * solver.m_n, budget.min_shortfall)


@block
def _limit_power(allocation: Allocation) -> None:
    """Scale this step's thrust down to the power limit, and adjust the thrust cap.

    With the cap, the solver itself stays within the limit in later steps, and it gives heading
    priority over position.
    """
    orders, budget = allocation.orders, allocation.budget
    wanted = 1e-9
    for order in orders:
        if order.usable > 0:
            wanted += power_drawn(order.power, order.thrust / order.usable)
    room = (budget.power / wanted) ** (2 / 3)
    budget.cap = min(max(budget.cap * min(room, _RECOVERY), _LOWEST_CAP), 1.0)
    for order in orders:
        order.thrust *= min(room, 1.0)


@block
def _above_threshold(shortfall: float, min_shortfall: float) -> float:
    return shortfall if abs(shortfall) > min_shortfall else 0.0
