"""What each kind of thruster offers the allocation's solver, and the order that it then gets.

An azimuth offers thrust along its present angle, and a costly force across it, which it gives by
turning. It is biased against the other azimuths, so that it has thrust to vary when the load is
light. A tunnel offers thrust to its present side, and a costly force that reverses it. Two tunnels
therefore settle on opposite sides in light weather, and each serves the loads from one side.
"""

import cmath
import math
from collections.abc import Collection

from ..angles import clip, wrap
from ..compiled import Record, block
from ..thrusters.losses import USABLE
from ..vessel import Vessel
from .least_thrust import Force

# The values of these constants were chosen on steady seas and sudden loads, on four layouts.
_TURNING_WEIGHT = 25.0  # of a force across an azimuth, where thrust along it has the weight 1
_TURNING_GAIN = 1.25  # rad/s for a force across an azimuth as large as its full thrust
# An azimuth is asked for no more thrust than it can reach in this time. Two azimuths can give a
# moment by pushing against each other, but only once both have turned. Without this limit, the one
# that is ready first would push the vessel off position.
_RAMP_HORIZON = 2.0  # s
_TUNNEL_IDLE = 0.02  # the least share of full thrust at which a tunnel keeps turning
# A tunnel reverses to help another that has passed this share of full thrust. Neighbours have
# different shares, so that only one of them reverses when the load changes sides.
_REVERSING_SHARES = 0.6, 0.75
# A tunnel idles through a brief demand for the other side, until that adds up to full thrust for
# this long.
_REVERSING_DELAY = 0.4  # s


class ThrusterOrder(Record):
    """What one thruster can contribute, and what it is ordered to do."""

    x: float  # its place, in units of `Budget.lever`
    y: float
    steerable: bool
    usable: float  # N at full thrust; 0 once the thruster is known to be lost
    power: float  # kW at full thrust
    # An azimuth's parameters. The bias is a share of full thrust.
    headroom: float  # N that its thrust can grow within _RAMP_HORIZON
    slew_rate: float  # rad/s
    bias_x: float
    bias_y: float
    # A tunnel's parameters, as the constants above explain them.
    idle: float
    reversing_share: float
    reversing_delay: float

    thrust: float  # N along `angle`; negative only for a tunnel
    angle: float  # rad, clockwise from the bow
    sin: float  # of the angle
    cos: float
    blocked: float  # the way in which a forbidden zone keeps an azimuth from turning: +1, -1 or 0
    withheld: float  # N s that a tunnel has been asked to give to its other side


def orders_of(
    vessel: Vessel, lost: Collection[int], lever: float, bias: float
) -> list[ThrusterOrder]:
    """Return an order for each thruster, with no thrust for those in `lost` (indices).

    The working azimuths push towards their common centre with the share `bias` of their thrust, so
    that their jets point away from each other. With no bias, the tunnels reverse freely too.
    """
    places = [complex(each.x, each.y) for each in vessel.thrusters]
    azimuths = [i for i, each in enumerate(vessel.thrusters) if each.kind == "azimuth"]
    working = [places[index] for index in azimuths if index not in lost] or [0]
    centre = sum(working) / len(working)
    orders: list[ThrusterOrder] = []
    for index, thruster in enumerate(vessel.thrusters):
        usable = USABLE * thruster.nominal_thrust * (index not in lost)
        order = ThrusterOrder(x=thruster.x / lever, y=thruster.y / lever, usable=usable)
        order.power, order.steerable, order.angle = thruster.power, index in azimuths, math.pi / 2
        if order.steerable:
            distance, order.angle = cmath.polar(centre - places[index])
            push = cmath.rect(bias if distance > thruster.diameter / 2 else 0, order.angle)
            order.bias_x, order.bias_y = push.real, push.imag
            order.headroom = usable * _RAMP_HORIZON / thruster.ramp_time
            order.slew_rate = math.radians(thruster.slew_rate)
        elif bias:
            tunnels_before = sum(not each.steerable for each in orders)
            order.reversing_share = _REVERSING_SHARES[tunnels_before % 2]
            order.idle, order.reversing_delay = _TUNNEL_IDLE, _REVERSING_DELAY
        order.sin, order.cos = math.sin(order.angle), math.cos(order.angle)
        orders.append(order)
    return ThrusterOrder.table(orders)


@block
def offer_azimuth(order: ThrusterOrder, limit: float, along: Force, across: Force) -> None:
    """Set the forces along and across an azimuth, whose thrust may be `limit` (N) at most."""
    sin, cos = order.sin, order.cos
    along.x, along.y, along.n = cos, sin, order.x * sin - order.y * cos
    across.x, across.y, across.n = -sin, cos, order.x * cos + order.y * sin
    # At full thrust, turning takes force from the present direction, which costs as much as that
    # force is wanted. Without this term a saturated azimuth would swing to and fro.
    across.weight = _TURNING_WEIGHT + max(along.wanted, 0.0) / max(limit, 1.0)
    across.ease = 1 / across.weight
    along.bias = limit * (order.bias_x * cos + order.bias_y * sin)
    across.bias = limit * (order.bias_y * cos - order.bias_x * sin) * across.ease
    along.high = reach = min(limit, order.thrust + order.headroom)
    across.low = -reach * (order.blocked >= 0)
    across.high = reach * (order.blocked <= 0)


@block
def order_azimuth(
    order: ThrusterOrder, limit: float, along: Force, across: Force, dt: float
) -> None:
    """Order the thrust that the solver chose, and turn towards the force across for `dt` s."""
    rate = _TURNING_GAIN * across.value / max(limit, 1.0)
    order.thrust, order.angle = along.value, wrap(order.angle + dt * clip(rate, order.slew_rate))
    order.blocked = 0.0


@block
def offer_tunnel(order: ThrusterOrder, limit: float, onward: Force, reverse: Force) -> None:
    """Set a tunnel's onward and reversing forces. Its thrust may be `limit` (N) at most."""
    side = math.copysign(1.0, order.thrust)
    onward.y, onward.n, reverse.y, reverse.n = side, side * order.x, -side, -side * order.x
    onward.low, onward.high = order.idle * limit, limit
    reverse.bias, reverse.high = -order.reversing_share * limit, limit + onward.low


@block
def order_tunnel(
    order: ThrusterOrder, limit: float, onward: Force, reverse: Force, dt: float
) -> None:
    """Order the thrust that the solver chose, but idle through a brief demand to reverse."""
    thrust = onward.value - reverse.value
    withheld = (order.withheld - dt * thrust) * (thrust < 0)
    reverses = withheld > order.reversing_delay * limit
    order.withheld = withheld * (not reverses)
    order.thrust = onward.y * (thrust if reverses else max(thrust, onward.low))
