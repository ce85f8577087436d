"""Set a ship to the orders and faults that hold at a tick."""

import math
from typing import NamedTuple

from weather_data.clock import MINUTE, SECOND

from ..control.allocation import allocation_of, available_power
from ..control.controller import natural_frequency
from ..log.channels import PLAN_MINUTES
from ..scenario import EVENTS, GAINS, events
from ..scenario.schedule import ALWAYS, Job, Occurrence
from ..scenario.setup import Setup, struck_thrusters
from ..sensors.instruments import SensorFaults
from .ship import Ship

_DETECTION = 4 * SECOND  # until the DP system takes a stopped thruster out of the allocation
_BITS = {kind: 1 << bit for bit, kind in enumerate(EVENTS)}


class Plan(NamedTuple):
    """What is scheduled around a stretch of time."""

    events: list[Occurrence]
    jobs: list[Job]

    def changes(self) -> set[int]:
        """The ticks at which conditions may change."""
        ticks = {job.start - early for job in self.jobs for early in (0, PLAN_MINUTES * MINUTE)}
        for start, stop, _ in self.events:
            ticks |= {start, start + _DETECTION, stop}
        return ticks


def apply_conditions(ship: Ship, setup: Setup, plan: Plan, tick: int) -> Ship:
    """`ship` under the conditions at `tick`. Applying the same ones again changes nothing."""
    present = [each for each in plan.events if each.start <= tick < each.stop]
    ship.station.faults = sum({_BITS[each.event.kind] for each in present})
    _give_orders(ship, setup, plan.jobs, present, tick)
    faults = _sensor_faults(present, setup.start)
    if not ship.station.under_way:  # a sensor needs one reading to freeze on
        faults.gps_frozen = faults.gyro_frozen = faults.wind_frozen = False
    ship = ship._replace(sensor_faults=faults)
    return _with_thruster_faults(ship, setup, present, tick)


def _give_orders(
    ship: Ship, setup: Setup, jobs: list[Job], present: list[Occurrence], tick: int
) -> None:
    def heading_at(time: int) -> float | None:
        return next((job.heading for job in reversed(jobs) if job.start <= time), None)

    order, planned = heading_at(tick), heading_at(tick + PLAN_MINUTES * MINUTE)
    gain = setup.scenario.gain
    for _, _, event in present:
        if isinstance(event, events.HeadingChange):
            order = planned = event.heading
        elif isinstance(event, events.GainChange):
            gain = event.gain
    ship.station.gain = GAINS.index(gain)
    ship.controller.frequency = natural_frequency(setup.vessel, gain)
    ship.helm.weathervane = order is None
    if order is not None and planned is not None:
        ship.helm.order, ship.helm.planned = math.radians(order), math.radians(planned)


def _sensor_faults(present: list[Occurrence], origin: int) -> SensorFaults:
    faults = SensorFaults(origin=origin, wind_scale=1)

    def shift_gps(direction: float | None, offset: float, rate: float) -> None:
        north, east = math.cos(math.radians(direction or 0)), math.sin(math.radians(direction or 0))
        faults.north_offset += north * offset
        faults.east_offset += east * offset
        faults.north_rate += north * rate
        faults.east_rate += east * rate

    for start, _, event in present:
        minutes_at_origin = 0 if start == -ALWAYS else (origin - start) / MINUTE
        match event:
            case events.GpsJump():
                shift_gps(event.direction, event.distance, 0)
            case events.GpsDrift():
                shift_gps(event.direction, event.rate * minutes_at_origin, event.rate / MINUTE)
            case events.GpsFreeze():
                faults.gps_frozen = True
            case events.GpsDropout():
                faults.gps_dropout = True
            case events.GyroFault(frozen=True):
                faults.gyro_frozen = True
            case events.GyroFault():
                faults.gyro_offset += math.radians(event.offset + event.rate * minutes_at_origin)
                faults.gyro_rate += math.radians(event.rate) / MINUTE
            case events.WindSensorFault(frozen=True):
                faults.wind_frozen = True
            case events.WindSensorFault():
                faults.wind_scale *= event.scale
                faults.wind_offset += math.radians(event.offset)
    return faults


def _with_thruster_faults(ship: Ship, setup: Setup, present: list[Occurrence], tick: int) -> Ship:
    vessel = setup.vessel
    for drive in ship.drives:
        drive.stopped, drive.runaway, drive.health = False, False, 1.0
    lost, dead_boards, power = set(), set(), vessel.thruster_power
    for start, _, event in present:
        if isinstance(event, events.PowerLimit):
            power = min(power, event.share * vessel.thruster_power)
        if not isinstance(event, events.ThrusterEvent):
            continue
        for index in struck_thrusters(event, vessel):
            drive = ship.drives[index]
            if isinstance(event, events.ThrusterWear):
                drive.health *= 1 - event.loss
            elif isinstance(event, events.ThrusterRunaway):
                drive.runaway = True
            else:
                drive.stopped = True
                if tick >= start + _DETECTION:
                    lost.add(index)
                    dead_boards.add(event.switchboard or "")
    power = min(power, available_power(vessel, dead_boards))
    lost_bits = sum(1 << index for index in lost)
    if (lost_bits, power) == (ship.station.thrusters_lost, ship.allocation.budget.power):
        return ship
    ship.station.thrusters_lost = lost_bits
    return ship._replace(allocation=allocation_of(vessel, lost, power))
