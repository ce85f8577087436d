"""How a thruster follows its order: slew rate, ramp rate, shaft lag and faults."""

import math

from ..angles import atan2, clip, sin_cos, wrap
from ..compiled import Record, block
from ..vessel import Thruster
from .losses import USABLE

_SHAFT_LAG = 1.0  # s
# An azimuth's ordered angle follows the demanded direction with this time constant. It follows more
# slowly when the demand is below _FULL_RATE_THRUST of its usable thrust, because it would otherwise
# spin round and round after sensor noise.
_STEERING_LAG = 0.5  # s
_FULL_RATE_THRUST = 0.1


class Drive(Record):
    """The parameters, faults and state of one thruster."""

    x: float  # m
    y: float  # m
    steerable: bool
    usable: float  # N at full thrust
    power: float  # kW at full thrust
    slew: float  # rad, the largest turn in one step
    steering: float  # share of the error in the ordered angle that one step removes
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
        steering=1 - math.exp(-dt / _STEERING_LAG),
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
def turn(drive: Drive, force_x: float, force_y: float) -> None:
    """Slew an azimuth one step towards its ordered angle, and that towards the demanded force."""
    if not (drive.stopped or drive.runaway):
        angle = drive.angle + clip(wrap(drive.angle_order - drive.angle), drive.slew)
        drive.angle = wrap(angle)
        drive.sin, drive.cos = sin_cos(angle)
    urgency = min(
        math.sqrt(force_x * force_x + force_y * force_y) / (_FULL_RATE_THRUST * drive.usable), 1.0
    )
    away = wrap(atan2(force_y, force_x) - drive.angle_order)
    drive.angle_order = wrap(drive.angle_order + clip(drive.steering * urgency * away, drive.slew))
