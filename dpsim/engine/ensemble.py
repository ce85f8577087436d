"""Many short runs of the one loop, to try orders and failures on a vessel in a given state.

A `Run` spends a millisecond in Python on each call. Here the weather is synthesised once and every
try meets the same gusts and waves, which is quicker and also makes the tries comparable.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import MINUTE

from ..angles import rotate, wrap
from ..control.guidance import end_return, order_heading
from ..motion.manoeuvring import put_on_station
from ..scenario import AnyEvent
from ..scenario.schedule import ALWAYS, Occurrence, planned_headings, schedule
from ..scenario.setpoint import track
from ..scenario.setup import Setup
from ..scenario.weather import felt_weather
from .channel_values import recorded_channels
from .conditions import Plan, apply_conditions
from .loop import run_ticks
from .recorder import recorder_of
from .ship import Ship, copied, ship_of

_SETTLING = 12 * MINUTE  # The controller's integral takes up the mean load in this time.
_JOINING = 2 * MINUTE  # Before a member starts, the wave filters get this long to follow its sea.


class State(NamedTuple):
    """Where a vessel is, how she moves and what her thrusters do, without wave motion."""

    north: float  # m from the setpoint
    east: float
    north_speed: float  # m/s over the ground
    east_speed: float
    heading: float  # degrees
    turn_rate: float  # degrees a second
    heading_setpoint: float  # degrees
    thrusts: tuple[float, ...]  # per cent of nominal, for each thruster
    angles: tuple[float, ...]  # degrees clockwise from the bow; a tunnel's is not used


class Tracks(NamedTuple):
    """The true channels of these names, each with a value for every tick on its last axis."""

    north: NDArray[np.float32]
    east: NDArray[np.float32]
    heading: NDArray[np.float32]
    drift: NDArray[np.float32]


class Ensemble:
    """Runs of one vessel that differ only in their gusts, waves and sensor noise.

    Args:
        setup: the vessel, the weather, the seed and the conditions that every try shares.
        state: what each member starts from.
        members: the most members that a try may have.
        length: the most ticks that a member may run for, a whole number of minutes.
    """

    def __init__(self, setup: Setup, state: State, members: int, length: int) -> None:
        self._setup, self._state, self._stride = setup, state, _JOINING + length
        ticks = _SETTLING + members * self._stride
        span = setup.start, setup.start + ticks
        self._plan = Plan(schedule(setup, *span), planned_headings(setup, *span), track(setup))
        self._sea = felt_weather(setup, self._plan.events, *span)
        own, sensors = recorded_channels(setup.vessel)
        self._table = np.empty((len(Tracks._fields), ticks), np.float32)
        # A recorder keeps as many of its first channels as its table has rows.
        self._recorders = recorder_of(own, self._table), recorder_of(sensors, self._table[:0])
        self._new_ship = ship_of(setup.vessel, setup.scenario)
        self._settled: Ship | None = None
        self._starts: list[Ship] = []

    def ahead(self, events: Sequence[AnyEvent], members: int, ticks: int) -> Tracks:
        """Run each member from the state for `ticks`. The result has a row for each member.

        The `events` begin at once, or `after` their minutes, and do not end.
        """
        tracks = np.empty((len(self._table), members, ticks), np.float32)
        for member in range(members):
            first = _SETTLING + member * self._stride + _JOINING
            self._run(copied(self._start_of(member)), events, first, first + ticks)
            tracks[:, member] = self._table[:, first : first + ticks]
        return Tracks(*tracks)

    def settled(self, events: Sequence[AnyEvent], ticks: int) -> Tracks:
        """Return `ticks` of one long run, in which the vessel has settled down under `events`."""
        self._run(copied(self._new_ship), events, 0, _SETTLING + ticks)
        return Tracks(*self._table[:, _SETTLING : _SETTLING + ticks].copy())

    def _start_of(self, member: int) -> Ship:
        """Return a ship in the state, whose controller has taken up the loads of the weather."""
        if self._settled is None:
            self._settled = self._run(copied(self._new_ship), (), 0, _SETTLING)
        while len(self._starts) <= member:
            first = _SETTLING + len(self._starts) * self._stride
            self._settled = self._run(self._settled, (), first, first + _JOINING)
            self._starts.append(_placed(copied(self._settled), self._state))
        return self._starts[member]

    def _run(self, ship: Ship, events: Sequence[AnyEvent], first: int, last: int) -> Ship:
        """Advance `ship` over these indices of the weather, and return it."""
        origin = self._setup.start
        added = [
            Occurrence(origin + first + round((each.after or 0) * MINUTE), ALWAYS, each)
            for each in events
        ]
        plan = self._plan._replace(events=[*self._plan.events, *added])
        changes = {tick - origin for tick in plan.changes()}
        for span in pairwise(sorted({first, last} | {at for at in changes if first < at < last})):
            ship = apply_conditions(ship, self._setup, plan, origin + span[0])
            run_ticks(ship, self._sea, self._recorders, origin, span)
        return ship


def _placed(ship: Ship, state: State) -> Ship:
    """Put `ship` into `state`, let her observer know that, and return her."""
    body, observer, helm = ship.body, ship.observer, ship.helm
    ship.station.put_back = False
    end_return(ship.setpoint)
    put_on_station(body, math.radians(state.heading))
    ahead, abeam = rotate(state.north_speed, state.east_speed, -body.sin, body.cos)
    body.north, body.east = state.north, state.east
    body.u, body.v, body.r = body.u + ahead, body.v + abeam, math.radians(state.turn_rate)

    observer.north.position, observer.north.velocity = state.north, state.north_speed
    observer.east.position, observer.east.velocity = state.east, state.east_speed
    observer.heading.position, observer.heading.velocity = body.heading, body.r
    observer.reckoning.sin, observer.reckoning.cos = body.sin, body.cos
    order_heading(helm, math.radians(state.heading_setpoint))
    helm.setpoint = helm.order

    for drive, order, thrust, degrees in zip(
        ship.drives, ship.allocation.orders, state.thrusts, state.angles, strict=True
    ):
        drive.order = drive.feedback = thrust / 100
        order.thrust = drive.order * order.usable
        if drive.steerable:
            drive.angle = drive.angle_order = order.angle = wrap(math.radians(degrees))
            drive.sin = order.sin = math.sin(drive.angle)
            drive.cos = order.cos = math.cos(drive.angle)
    return ship
