"""The track of the position setpoint, which depends only on the orders and the time.

The setpoint heads straight for the ordered position at the ordered speed. That course is averaged
over the last `SMOOTHING`, so the speed builds up and dies away evenly, also when a new order comes
on the way. Positions are complex numbers: metres north + 1j * metres east of the first setpoint.
"""

import math
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from weather_data.clock import SECOND, STEP

from .events import SetpointChange
from .schedule import ALWAYS, Occurrence, timed_events
from .setup import Setup

SMOOTHING = 30 * SECOND


class Leg(NamedTuple):
    """A part of the track with constant acceleration, from the tick `start` until the next one."""

    start: int
    position: complex  # m, at its start
    velocity: complex = 0  # m/s, at its start
    acceleration: complex = 0  # m/s2

    @property
    def moves(self) -> bool:
        return bool(self.velocity or self.acceleration)

    def at(self, tick: Any) -> Any:
        """Return the position at a tick, or at each of an array of ticks."""
        seconds = (tick - self.start) * STEP
        return self.position + seconds * (self.velocity + 0.5 * seconds * self.acceleration)


def track(setup: Setup) -> list[Leg]:
    """Return the legs of the setpoint's track, sorted by start. An order changes no past leg."""
    orders = [each for each in timed_events(setup) if isinstance(each.event, SetpointChange)]
    return _smoothed(tuple(sorted(orders, key=lambda each: each.start)))


def leg_at(legs: list[Leg], tick: float) -> Leg:
    return legs[max(bisect_right(legs, tick, key=lambda leg: leg.start) - 1, 0)]


def _course(orders: tuple[Occurrence, ...]) -> list[Leg]:
    """Return straight legs at constant speed. Of the orders that are in force, the latest leads."""
    legs, speed = [Leg(-2 * ALWAYS, 0)], 0.0
    for tick in sorted({time for each in orders for time in each[:2]} - {ALWAYS}):
        order = next((e for start, stop, e in reversed(orders) if start <= tick < stop), None)
        goal = 0j  # When the last order has run out, she goes back at the speed that she came.
        if isinstance(order, SetpointChange):
            goal, speed = complex(order.north, order.east), order.speed
        here = leg_at(legs, tick).at(tick)
        legs = [leg for leg in legs if leg.start < tick]
        if ticks := math.ceil(abs(goal - here) / (speed * STEP)):
            legs.append(Leg(tick, here, (goal - here) / (ticks * STEP)))
        legs.append(Leg(tick + ticks, goal))
    return legs


@lru_cache(maxsize=8)
def _smoothed(orders: tuple[Occurrence, ...]) -> list[Leg]:
    """Return the running mean of the course that `orders` give."""
    course, seconds = _course(orders), SMOOTHING * STEP
    corners = [leg.start for leg in course[1:]]
    legs = course[:1]
    for tick in sorted({*corners, *(corner + SMOOTHING for corner in corners)}):
        since = tick - SMOOTHING
        parts = pairwise([since, *(corner for corner in corners if since < corner < tick), tick])
        mean = sum((b - a) / SMOOTHING * leg_at(course, a).at((a + b) / 2) for a, b in parts)
        now, before = leg_at(course, tick), leg_at(course, since)
        velocity = (now.at(tick) - before.at(since)) / seconds
        legs.append(Leg(tick, mean, velocity, (now.velocity - before.velocity) / seconds))
    return legs
