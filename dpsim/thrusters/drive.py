"""How a thruster follows its order: slew rate, ramp rate, shaft lag and faults."""

import math

from ..angles import clip, sin_cos, wrap
from ..compiled import Record, block
from ..vessel import Thruster
from .losses import USABLE

_SHAFT_LAG = 1.0  # s


class Drive(Record):
    """The parameters, faults and state of one thruster."""

    x: float  # m
    y: float  # m
    steerable: bool
    usable: float  # N at full thrust
    power: float  # kW at full thrust
    slew: float  # rad, the largest turn in one step
    ramp: float  # the largest change in one step, as a share of full thrust
    order_ramp: float  # the same from one order to the next
    response: float  # share of the gap between order and feedback that one step closes

    stopped: bool
    runaway: bool
    health: float  # share of thrust left by wear; negative if it pushes the wrong way
    ventilation: float  # share of thrust left by ventilation

    angle_order: float  # rad, clockwise from the bow
    angle: float
    sin: float  # of the angle
    cos: float
    order: float  # share of nominal thrust
    feedback: float


def drive_of(thruster: Thruster, dt: float, order_interval: float) -> Drive:
    """Build a drive that is stepped every `dt` seconds, and ordered every `order_interval`."""
    steerable = thruster.kind == "azimuth"
    return Drive(
        x=thruster.x,
        y=thruster.y,
        steerable=steerable,
        usable=USABLE * thruster.nominal_thrust,
        power=thruster.power,
        slew=math.radians(thruster.slew_rate) * dt,
        ramp=dt / thruster.ramp_time,
        order_ramp=order_interval / thruster.ramp_time,
        response=1 - math.exp(-dt / _SHAFT_LAG),
        health=1,
        ventilation=1,
        angle=0 if steerable else math.pi / 2,
        angle_order=0 if steerable else math.pi / 2,
        sin=not steerable,
        cos=steerable,
    )


@block
def command(drive: Drive, thrust: float, angle: float) -> None:
    """Take the DP system's order for `thrust` (N) at `angle` (rad, from -pi to pi).

    The order ramps. An azimuth that is still far from the angle is given less thrust, or none.
    """
    wanted, drive.angle_order = thrust / drive.usable, angle
    away = wrap(angle - drive.angle)
    if drive.steerable and abs(away) > drive.slew:
        wanted *= max(sin_cos(away)[1], 0.0)
    drive.order += clip(wanted - drive.order, drive.order_ramp)


@block
def follow(drive: Drive) -> None:
    """Move the shaft, and slew an azimuth, one step towards its order."""
    aim = 0.0 if drive.stopped else 1.0 if drive.runaway else drive.order
    change = clip(drive.response * (aim - drive.feedback), drive.ramp)
    # Snap to the target, or a stopping shaft would decay into slow subnormal numbers.
    drive.feedback = drive.feedback + change if abs(change) > 1e-12 else aim
    if drive.angle != drive.angle_order and not (drive.stopped or drive.runaway):
        away = wrap(drive.angle_order - drive.angle)
        turned = wrap(drive.angle + clip(away, drive.slew))
        drive.angle = drive.angle_order if abs(away) <= drive.slew else turned
        drive.sin, drive.cos = sin_cos(drive.angle)
