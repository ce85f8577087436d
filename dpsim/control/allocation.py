"""Share the controller's load among the thrusters, within thrust, ramp, sectors and power."""

import math
from collections.abc import Collection
from typing import NamedTuple

from ..compiled import Record, block
from ..loads.exposure import Load
from ..thrusters.losses import POWER_RESERVE, USABLE, power_drawn
from ..vessel import Thruster, Vessel
from .forbidden_zones import Barrier, barriers_of, nearness, set_fence, turn_out
from .least_thrust import FORCE_SLACK, MOMENT_SLACK, Actuator, Solver, newton_step, respond, solve

_TOLERANCE = 2e-4  # of all thrust
_NOTICEABLE = 0.01  # of all thrust: a smaller shortfall is the solver's slack, not saturation
# s. Azimuths that push against each other gain moment, but only once both have turned. Asking of
# each no more than it can soon give keeps the one that is ready from pushing the vessel away.
_FORESIGHT = 2.0
_RECOVERY = 1.02  # the most that a step raises the cap on thrust under a power limit
_LOWEST_CAP = 0.01


class Share(Record):
    """What one thruster has to offer."""

    usable: float  # N at full thrust; 0 once the thruster is known to be lost
    power: float  # kW at full thrust
    headroom: float  # N that its thrust can grow within _FORESIGHT
    ordered: float  # N, the size of its present order; set it before `allocate`
    # Its force per unit of load if no thruster had limits. It picks the side of a sector.
    x_by_x: float
    x_by_y: float
    x_by_n: float
    y_by_x: float
    y_by_y: float
    y_by_n: float


class Budget(Record):
    lever: float  # m, which makes moments comparable with forces
    noticeable: float  # N
    power: float  # kW available
    rationed: bool  # whether the thrusters could draw more than that
    cap: float  # share of its thrust that any thruster may use
    short_x: float  # N of the last load that were not given
    short_y: float
    short_n: float


class Allocation(NamedTuple):
    shares: list[Share]
    actuators: list[Actuator]
    barriers: list[Barrier]
    solver: Solver
    budget: Budget


def available_power(vessel: Vessel, dead_boards: Collection[str] = ()) -> float:
    """kW that the thrusters may draw."""
    if not vessel.switchboards:
        return vessel.thruster_power
    generated = sum(power for name, power in vessel.switchboards.items() if name not in dead_boards)
    return min(vessel.thruster_power, (1 - POWER_RESERVE) * generated)


def allocation_of(
    vessel: Vessel, lost: Collection[int] = (), power: float | None = None
) -> Allocation:
    """An allocation that does without the thrusters `lost` (indices) and has `power` kW."""
    lever = vessel.hull.length / 2
    power = available_power(vessel) if power is None else power
    total = USABLE * sum(each.nominal_thrust for each in vessel.thrusters)
    shares = Share.table(_share_of(each, i not in lost) for i, each in enumerate(vessel.thrusters))
    actuators = Actuator.table(
        Actuator(x=each.x / lever, y=each.y / lever, steerable=each.kind == "azimuth", limit=limit)
        for each, limit in zip(vessel.thrusters, (share.usable for share in shares), strict=True)
    )
    rationed = power < sum(share.power for share in shares if share.usable)
    allocation = Allocation(
        shares,
        actuators,
        barriers_of(vessel, lost),
        Solver(tolerance=_TOLERANCE * total),
        Budget(lever=lever, noticeable=_NOTICEABLE * total, power=power, rationed=rationed, cap=1),
    )
    _find_free_shares(allocation)
    return allocation


def _share_of(thruster: Thruster, working: bool) -> Share:
    usable = USABLE * thruster.nominal_thrust * working
    headroom = usable * (_FORESIGHT / thruster.ramp_time if thruster.kind == "azimuth" else 1)
    return Share(usable=usable, power=thruster.power, headroom=headroom)


@block
def _find_free_shares(allocation: Allocation) -> None:
    respond(allocation.solver, allocation.actuators)
    by_x = newton_step(allocation.solver, (1.0, 0.0, 0.0))
    by_y = newton_step(allocation.solver, (0.0, 1.0, 0.0))
    by_n = newton_step(allocation.solver, (0.0, 0.0, 1.0))
    for index in range(len(allocation.shares)):
        share, arm = allocation.shares[index], allocation.actuators[index]
        share.x_by_x, share.y_by_x = by_x[0] - arm.y * by_x[2], by_x[1] + arm.x * by_x[2]
        share.x_by_y, share.y_by_y = by_y[0] - arm.y * by_y[2], by_y[1] + arm.x * by_y[2]
        share.x_by_n, share.y_by_n = by_n[0] - arm.y * by_n[2], by_n[1] + arm.x * by_n[2]


@block
def allocate(allocation: Allocation, demand: Load) -> None:
    """Set every actuator's force, and the budget's shortfall."""
    _, actuators, barriers, solver, budget = allocation
    load = demand[0], demand[1], demand[2] / budget.lever
    _set_limits(allocation)
    crowded = _set_fences(allocation, load)
    solve(solver, actuators, load)
    if crowded:
        for index in range(len(barriers)):
            each = actuators[barriers[index].thruster]
            each.force_x, each.force_y = turn_out(barriers[index], each.force_x, each.force_y)
    if budget.rationed:
        _ration_power(allocation)
    solver.stale = crowded or budget.rationed  # the forces are no longer the solver's own
    budget.short_x = _if_noticeable(FORCE_SLACK * solver.m_x, budget.noticeable)
    budget.short_y = _if_noticeable(FORCE_SLACK * solver.m_y, budget.noticeable)
    budget.short_n = _if_noticeable(MOMENT_SLACK * solver.m_n, budget.noticeable)


@block
def _set_limits(allocation: Allocation) -> None:
    shares, actuators, _, solver, budget = allocation
    for index in range(len(shares)):
        share, actuator = shares[index], actuators[index]
        limit = min(budget.cap * share.usable, share.ordered + share.headroom)
        binding = (
            actuator.force_x**2 + actuator.force_y**2 > 0.999 * min(limit, actuator.limit) ** 2
        )
        solver.stale |= binding & (limit != actuator.limit)
        actuator.limit = limit


@block
def _set_fences(allocation: Allocation, load: Load) -> bool:
    """Fence each azimuth from its nearest sector. Returns whether any has further sectors."""
    shares, actuators, barriers, solver, _ = allocation
    crowded, index = False, 0
    while index < len(barriers):
        nearest, thruster = index, barriers[index].thruster
        share = shares[thruster]
        x = share.x_by_x * load[0] + share.x_by_y * load[1] + share.x_by_n * load[2]
        y = share.y_by_x * load[0] + share.y_by_y * load[1] + share.y_by_n * load[2]
        index += 1
        while index < len(barriers) and barriers[index].thruster == thruster:
            if nearness(barriers[index], x, y) > nearness(barriers[nearest], x, y):
                nearest = index
            crowded, index = True, index + 1
        solver.stale |= set_fence(actuators[thruster], barriers[nearest], x, y)
    return crowded


@block
def _ration_power(allocation: Allocation) -> None:
    """Scale this step's forces into the power limit, and cap the next's so that heading leads."""
    shares, actuators, _, _, budget = allocation
    wanted = 1e-9
    for index in range(len(shares)):
        share = shares[index]
        if share.usable > 0:
            force = math.sqrt(actuators[index].force_x ** 2 + actuators[index].force_y ** 2)
            wanted += power_drawn(share.power, force / share.usable)
    room = (budget.power / wanted) ** (2 / 3)
    budget.cap = min(max(budget.cap * min(room, _RECOVERY), _LOWEST_CAP), 1.0)
    for index in range(len(shares)):
        actuators[index].force_x *= min(room, 1.0)
        actuators[index].force_y *= min(room, 1.0)


@block
def _if_noticeable(shortfall: float, noticeable: float) -> float:
    return shortfall if abs(shortfall) > noticeable else 0.0
