"""Apply the scenario's orders and faults to a ship, as they stand at a given tick."""

import math
from typing import NamedTuple

from weather_data.clock import MINUTE, SECOND
from weather_data.spans import join

from ..control.allocation import allocation_of, available_power
from ..control.controller import natural_frequency
from ..log.channels import PLAN_MINUTES
from ..scenario import EVENTS, GAINS, events
from ..scenario.schedule import ALWAYS, Occurrence, PlannedHeading
from ..scenario.setup import Setup, affected_thrusters
from ..sensors.instruments import SensorFaults
from .ship import Ship

_DETECTION_DELAY = 4 * SECOND  # ticks until the DP system stops using a failed thruster
_BITS = {kind: 1 << bit for bit, kind in enumerate(EVENTS)}


class Plan(NamedTuple):
    """The events and planned headings that affect a stretch of time."""

    events: list[Occurrence]
    jobs: list[PlannedHeading]

    def changes(self) -> set[int]:
        """Return the ticks at which an order or a fault may change."""
        ticks = {job.start - early for job in self.jobs for early in (0, PLAN_MINUTES * MINUTE)}
        for start, stop, _ in self.events:
            ticks |= {start, start + _DETECTION_DELAY, stop}
        return ticks


def with_squalls_joined(occurrences: list[Occurrence]) -> list[Occurrence]:
    """Return `occurrences` with overlapping squalls as one, as here a squall only sets a bit."""
    squalls = [each[:2] for each in occurrences if isinstance(each.event, events.Squall)]
    others = [each for each in occurrences if not isinstance(each.event, events.Squall)]
    return others + [Occurrence(*span, events.Squall()) for span in join(squalls)]


def apply_conditions(ship: Ship, setup: Setup, plan: Plan, tick: int) -> Ship:
    """Return `ship` with the orders and faults of `tick`. Calling it twice does no harm."""
    present = [each for each in plan.events if each.start <= tick < each.stop]
    ship.station.faults = sum({_BITS[each.event.kind] for each in present})
    _give_orders(ship, setup, plan.jobs, present, tick)
    faults = _sensor_faults(present, setup.start)
    if not ship.station.under_way:  # a sensor cannot freeze before its first reading
        faults.gps_frozen = faults.gyro_frozen = faults.wind_frozen = False
    ship = ship._replace(sensor_faults=faults)
    return _with_thruster_faults(ship, setup, present, tick)


def _give_orders(
    ship: Ship, setup: Setup, jobs: list[PlannedHeading], present: list[Occurrence], tick: int
) -> None:
    """Set the ordered heading, the next planned heading and the controller's gain."""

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
    """Combine the sensor faults under way, with offsets as they are at the tick `origin`."""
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
    """Apply thruster and power faults, and rebuild the allocation if its resources changed."""
    vessel = setup.vessel
    for drive in ship.drives:
        drive.stopped, drive.runaway, drive.health = False, False, 1.0
    lost, dead_boards, power = set(), set(), vessel.thruster_power
    for start, _, event in present:
        if isinstance(event, events.PowerLimit):
            power = min(power, event.share * vessel.thruster_power)
        if not isinstance(event, events.ThrusterEvent):
            continue
        for index in affected_thrusters(event, vessel):
            drive = ship.drives[index]
            if isinstance(event, events.ThrusterWear):
                drive.health *= 1 - event.loss
            elif isinstance(event, events.ThrusterRunaway):
                drive.runaway = True
            else:
                drive.stopped = True
                if tick >= start + _DETECTION_DELAY:
                    lost.add(index)
                    dead_boards.add(event.switchboard or "")
    power = min(power, available_power(vessel, dead_boards))
    lost_bits = sum(1 << index for index in lost)
    if (lost_bits, power) == (ship.station.thrusters_lost, ship.allocation.budget.power):
        return ship
    ship.station.thrusters_lost = lost_bits
    return ship._replace(allocation=allocation_of(vessel, lost, power))
