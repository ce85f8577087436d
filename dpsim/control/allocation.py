"""Thrust allocation: divide the load that the controller demands among the thrusters.

It respects each thruster's limit, ramp rate and forbidden zones, and the available power.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

from ..compiled import Record, block
from ..loads.exposure import Load
from ..thrusters.losses import POWER_RESERVE, USABLE, power_drawn
from ..vessel import Thruster, Vessel
from .forbidden_zones import Zone, choose_half_plane, depth_inside, move_out_of_zone, zones_of
from .least_thrust import FORCE_SLACK, MOMENT_SLACK, Actuator, Solver, newton_step, respond, solve

_TOLERANCE = 2e-4  # the solver's, as a share of the total thrust
# A shortfall below this share of the total thrust is the solver's slack, not saturation.
_MIN_SHORTFALL = 0.01
# An azimuth is asked for no more thrust than it can reach in this time. Two azimuths can give a
# moment by pushing against each other, but only once both have turned. Without this limit, the one
# that is ready first would push the vessel off position.
_RAMP_HORIZON = 2.0  # s
_RECOVERY = 1.02  # under a power limit, the thrust cap rises by at most this factor a step
_LOWEST_CAP = 0.01


class Capacity(Record):
    """The thrust and power that one thruster can contribute."""

    usable: float  # N at full thrust; 0 once the thruster is known to be lost
    power: float  # kW at full thrust
    headroom: float  # N that its thrust can grow within _RAMP_HORIZON
    ordered: float  # N, the size of its present order; set it before `allocate`
    # The thruster's force per unit of demanded load, if no thruster had limits. It decides on which
    # side of a forbidden zone the thruster works.
    x_by_x: float
    x_by_y: float
    x_by_n: float
    y_by_x: float
    y_by_y: float
    y_by_n: float


class Budget(Record):
    """The limits that all thrusters share, and the part of the last demand that was not met."""

    lever: float  # m; moments are divided by it to make them comparable with forces
    min_shortfall: float  # N; a smaller shortfall counts as none
    power: float  # kW available
    power_limited: bool  # whether the thrusters could draw more than that
    cap: float  # the share of its usable thrust that any thruster may use
    short_x: float  # N of the last demand that could not be met
    short_y: float
    short_n: float


class Allocation(NamedTuple):
    capacities: list[Capacity]
    actuators: list[Actuator]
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
    vessel: Vessel, lost: Collection[int] = (), power: float | None = None
) -> Allocation:
    """Build an allocation that has `power` kW and does not use the thrusters `lost` (indices)."""
    lever = vessel.hull.length / 2
    power = available_power(vessel) if power is None else power
    total = USABLE * sum(each.nominal_thrust for each in vessel.thrusters)
    capacities = Capacity.table(
        _capacity_of(each, i not in lost) for i, each in enumerate(vessel.thrusters)
    )
    actuators = Actuator.table(
        Actuator(x=each.x / lever, y=each.y / lever, steerable=each.kind == "azimuth", limit=limit)
        for each, limit in zip(
            vessel.thrusters, (capacity.usable for capacity in capacities), strict=True
        )
    )
    power_limited = power < sum(capacity.power for capacity in capacities if capacity.usable)
    allocation = Allocation(
        capacities,
        actuators,
        zones_of(vessel, lost),
        Solver(tolerance=_TOLERANCE * total),
        Budget(
            lever=lever,
            min_shortfall=_MIN_SHORTFALL * total,
            power=power,
            power_limited=power_limited,
            cap=1,
        ),
    )
    _find_unconstrained_forces(allocation)
    return allocation


def _capacity_of(thruster: Thruster, working: bool) -> Capacity:
    usable = USABLE * thruster.nominal_thrust * working
    headroom = usable * (_RAMP_HORIZON / thruster.ramp_time if thruster.kind == "azimuth" else 1)
    return Capacity(usable=usable, power=thruster.power, headroom=headroom)


@block
def _find_unconstrained_forces(allocation: Allocation) -> None:
    respond(allocation.solver, allocation.actuators)
    by_x = newton_step(allocation.solver, (1.0, 0.0, 0.0))
    by_y = newton_step(allocation.solver, (0.0, 1.0, 0.0))
    by_n = newton_step(allocation.solver, (0.0, 0.0, 1.0))
    for index in range(len(allocation.capacities)):
        capacity, arm = allocation.capacities[index], allocation.actuators[index]
        capacity.x_by_x, capacity.y_by_x = by_x[0] - arm.y * by_x[2], by_x[1] + arm.x * by_x[2]
        capacity.x_by_y, capacity.y_by_y = by_y[0] - arm.y * by_y[2], by_y[1] + arm.x * by_y[2]
        capacity.x_by_n, capacity.y_by_n = by_n[0] - arm.y * by_n[2], by_n[1] + arm.x * by_n[2]


@block
def allocate(allocation: Allocation, demand: Load) -> None:
    """Set each actuator's force to meet `demand`, and store any shortfall in the budget."""
    _, actuators, zones, solver, budget = allocation
    load = demand[0], demand[1], demand[2] / budget.lever
    _set_limits(allocation)
    several_zones = _avoid_zones(allocation, load)
    solve(solver, actuators, load)
    if several_zones:
        for index in range(len(zones)):
            each = actuators[zones[index].thruster]
            each.force_x, each.force_y = move_out_of_zone(zones[index], each.force_x, each.force_y)
    if budget.power_limited:
        _limit_power(allocation)
    solver.stale = several_zones or budget.power_limited  # the forces may have been altered
    budget.short_x = _above_threshold(FORCE_SLACK * solver.m_x, budget.min_shortfall)
    budget.short_y = _above_threshold(FORCE_SLACK * solver.m_y, budget.min_shortfall)
    budget.short_n = _above_threshold(MOMENT_SLACK * solver.m_n, budget.min_shortfall)


@block
def _set_limits(allocation: Allocation) -> None:
    """Limit each thruster to the cap, and to the thrust that it can soon reach."""
    capacities, actuators, _, solver, budget = allocation
    for index in range(len(capacities)):
        capacity, actuator = capacities[index], actuators[index]
        limit = min(budget.cap * capacity.usable, capacity.ordered + capacity.headroom)
        binding = (
            actuator.force_x**2 + actuator.force_y**2 > 0.999 * min(limit, actuator.limit) ** 2
        )
        solver.stale |= binding & (limit != actuator.limit)
        actuator.limit = limit


@block
def _avoid_zones(allocation: Allocation, load: Load) -> bool:
    """Confine each azimuth to a half-plane that excludes its nearest forbidden zone.

    Returns whether any azimuth has more than one zone, so that the result must be checked.
    """
    capacities, actuators, zones, solver, _ = allocation
    several_zones, index = False, 0
    while index < len(zones):
        nearest, thruster = index, zones[index].thruster
        capacity = capacities[thruster]
        x = capacity.x_by_x * load[0] + capacity.x_by_y * load[1] + capacity.x_by_n * load[2]
        y = capacity.y_by_x * load[0] + capacity.y_by_y * load[1] + capacity.y_by_n * load[2]
        index += 1
        while index < len(zones) and zones[index].thruster == thruster:
            if depth_inside(zones[index], x, y) > depth_inside(zones[nearest], x, y):
                nearest = index
            several_zones, index = True, index + 1
        solver.stale |= choose_half_plane(actuators[thruster], zones[nearest], x, y)
    return several_zones


@block
def _limit_power(allocation: Allocation) -> None:
    """Scale this step's forces down to the power limit, and adjust the thrust cap.

    With the cap, the solver itself stays within the limit in later steps, and it gives heading
    priority over position.
    """
    capacities, actuators, _, _, budget = allocation
    wanted = 1e-9
    for index in range(len(capacities)):
        capacity = capacities[index]
        if capacity.usable > 0:
            force = math.sqrt(actuators[index].force_x ** 2 + actuators[index].force_y ** 2)
            wanted += power_drawn(capacity.power, force / capacity.usable)
    room = (budget.power / wanted) ** (2 / 3)
    budget.cap = min(max(budget.cap * min(room, _RECOVERY), _LOWEST_CAP), 1.0)
    for index in range(len(capacities)):
        actuators[index].force_x *= min(room, 1.0)
        actuators[index].force_y *= min(room, 1.0)


@block
def _above_threshold(shortfall: float, min_shortfall: float) -> float:
    return shortfall if abs(shortfall) > min_shortfall else 0.0
