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


def drive_of(thruster: Thruster, dt: float) -> Drive:
    steerable = thruster.kind == "azimuth"
    return Drive(
        x=thruster.x,
        y=thruster.y,
        steerable=steerable,
        usable=USABLE * thruster.nominal_thrust,
        power=thruster.power,
        slew=math.radians(thruster.slew_rate) * dt,
        ramp=dt / thruster.ramp_time,
        response=1 - math.exp(-dt / _SHAFT_LAG),
        health=1,
        ventilation=1,
        sin=not steerable,
        cos=steerable,
    )


@block
def follow(drive: Drive, force_x: float, force_y: float) -> None:
    """Move the thrust order and the feedback one step towards the demanded force (N).

    An azimuth that is still turning gives only the component along its present direction.
    """
    wanted = (force_x * drive.cos + force_y * drive.sin) * (1 / drive.usable)
    drive.order += clip((max(wanted, 0.0) if drive.steerable else wanted) - drive.order, drive.ramp)
    aim = 0.0 if drive.stopped else 1.0 if drive.runaway else drive.order
    change = clip(drive.response * (aim - drive.feedback), drive.ramp)
    # Snap to the target, or a stopping shaft would decay into slow subnormal numbers.
    drive.feedback = drive.feedback + change if abs(change) > 1e-12 else aim


@block
def turn(drive: Drive, angle_order: float) -> None:
    """Slew an azimuth one step towards `angle_order` (rad, from -pi to pi)."""
    drive.angle_order = angle_order
    if angle_order != drive.angle and not (drive.stopped or drive.runaway):
        away = wrap(angle_order - drive.angle)
        arrives = abs(away) <= drive.slew
        drive.angle = angle_order if arrives else wrap(drive.angle + clip(away, drive.slew))
        drive.sin, drive.cos = sin_cos(drive.angle)
