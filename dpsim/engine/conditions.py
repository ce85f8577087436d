"""Apply the scenario's orders and faults to a ship, as they stand at a given tick."""

import math
from typing import NamedTuple

from weather_data.clock import MINUTE, SECOND
from weather_data.spans import join

from ..control.allocation import allocation_of, available_power, carry_on
from ..control.controller import natural_frequency
from ..control.guidance import order_heading
from ..log.channels import PLAN_MINUTES, Status
from ..scenario import EVENTS, GAINS, events
from ..scenario.schedule import ALWAYS, Occurrence, PlannedHeading
from ..scenario.setpoint import Leg, leg_at
from ..scenario.setup import Setup, affected_sensors, affected_thrusters, ordered_sensor
from ..sensors.monitor import DESELECTED
from ..sensors.noise import stream_key
from ..sensors.redundant import Instrument
from .ship import Ship

# Ticks until the DP system stops using a failed thruster, or a reference finds its wrong target.
_DETECTION_DELAY = 4 * SECOND
_BITS = {kind: 1 << bit for bit, kind in enumerate(EVENTS)}


class Plan(NamedTuple):
    """The events, planned headings and legs of the setpoint that affect a stretch of time."""

    events: list[Occurrence]
    jobs: list[PlannedHeading]
    legs: list[Leg]

    def changes(self) -> set[int]:
        """Return the ticks at which an order or a fault may change."""
        ticks = {job.start - early for job in self.jobs for early in (0, PLAN_MINUTES * MINUTE)}
        for start, stop, _ in self.events:
            ticks |= {start, start + _DETECTION_DELAY, stop}
        return ticks | {leg.start for leg in self.legs}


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
    _set_setpoint(ship, leg_at(plan.legs, tick))
    _select_sensors(ship, setup, present)
    _set_status(ship)
    _set_single_sensors(ship, setup, present)
    _set_redundant_sensors(ship, setup, present, tick)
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
    helm = ship.helm
    helm.weathervane = order is None
    if order is not None and planned is not None:
        order_heading(helm, math.radians(order))
        helm.planned = math.radians(planned)
        helm.weather_north = helm.weather_east = 0  # Weathervaning will start from fresh readings.


def _set_setpoint(ship: Ship, leg: Leg) -> None:
    setpoint = ship.setpoint
    setpoint.moving = leg.moves or leg.position != complex(setpoint.north, setpoint.east)
    setpoint.leg_start = leg.start
    setpoint.leg_north, setpoint.leg_east = leg.position.real, leg.position.imag
    setpoint.leg_velocity_north, setpoint.leg_velocity_east = leg.velocity.real, leg.velocity.imag
    setpoint.acceleration_north = leg.acceleration.real
    setpoint.acceleration_east = leg.acceleration.imag


def _select_sensors(ship: Ship, setup: Setup, present: list[Occurrence]) -> None:
    """Bar the sensors that the operator has deselected from the vote, and no others."""
    groups = dict(zip(setup.vessel.sensor_groups, ship.monitors, strict=True))
    for group in groups.values():
        for monitor in group:
            monitor.barred = 0
    for _, _, event in present:
        if isinstance(event, events.SensorOrder):
            name, index = ordered_sensor(event, setup.vessel)
            groups[name][index].barred = DESELECTED * isinstance(event, events.SensorDeselect)


def _set_status(ship: Ship) -> None:
    station = ship.station
    station.status_on = Status.WEATHERVANING if ship.helm.weathervane else 0
    way_back = 0 if station.put_back else Status.EXCURSION
    station.status_off = int(station.status_on) | Status.OFF_STATION | way_back


def _set_single_sensors(ship: Ship, setup: Setup, present: list[Occurrence]) -> None:
    """Set the noise streams and the faults of the sensors that the vessel has one of."""
    sensors, may_freeze = ship.sensors, bool(ship.station.under_way)
    keys = (stream_key(setup.noise, 0, index) for index in range(3))
    sensors.motion_key, sensors.water_key, sensors.wave_key = keys
    sensors.wave_scale, sensors.current_scale, sensors.current_offset = 1, 1, 0
    sensors.wave_frozen = sensors.current_frozen = False
    for _, _, event in present:
        match event:
            case events.WaveSensorFault(frozen=True):
                sensors.wave_frozen = may_freeze  # It cannot freeze before its first reading.
            case events.WaveSensorFault():
                sensors.wave_scale *= event.scale
            case events.CurrentSensorFault(frozen=True):
                sensors.current_frozen = may_freeze
            case events.CurrentSensorFault():
                sensors.current_scale *= event.scale
                sensors.current_offset += math.radians(event.offset)


def _set_redundant_sensors(ship: Ship, setup: Setup, present: list[Occurrence], tick: int) -> None:
    """Set the noise streams and the faults of the position references, gyros and anemometers."""
    groups = dict(zip(setup.vessel.sensor_groups, ship.instruments, strict=True))
    for number, group in enumerate(groups.values(), start=1):
        for index, unit in enumerate(group):
            unit.key, unit.origin = stream_key(setup.noise, number, index), setup.start
            unit.error_first = unit.error_second = unit.rate_first = unit.rate_second = 0
            unit.scale, unit.silent, unit.frozen = 1, False, False
    for start, _, event in present:
        if isinstance(event, events.SensorEvent):
            for index in affected_sensors(event, setup.vessel):
                _add_fault(groups[event.group][index], event, start, tick)


def _add_fault(unit: Instrument, event: events.SensorEvent, start: int, tick: int) -> None:
    """Add a fault that began at the tick `start` to a sensor."""

    def displace(direction: float | None, size: float, rate: float) -> None:
        """Add an error of `size` that grows by `rate` a minute, towards `direction` (degrees)."""
        angle = math.radians(direction or 0)
        first, second = math.cos(angle), math.sin(angle)
        size += 0 if start == -ALWAYS else rate * (unit.origin - start) / MINUTE
        unit.error_first += first * size
        unit.error_second += second * size
        unit.rate_first += first * rate / MINUTE
        unit.rate_second += second * rate / MINUTE

    match event:
        case (
            events.GpsFreeze() | events.GyroFault(frozen=True) | events.WindSensorFault(frozen=True)
        ):
            unit.frozen = True
        case events.GpsDropout():
            unit.silent = True
        case events.WrongTarget() if tick < start + _DETECTION_DELAY:
            unit.silent = True
        case events.GpsJump() | events.WrongTarget():
            displace(event.direction, event.distance, 0)
        case events.GpsDrift():
            displace(event.direction, 0, event.rate)
        case events.GyroFault():
            displace(0, math.radians(event.offset), math.radians(event.rate))
        case events.WindSensorFault():
            unit.scale *= event.scale
            unit.error_second += math.radians(event.offset)


def _with_thruster_faults(ship: Ship, setup: Setup, present: list[Occurrence], tick: int) -> Ship:
    """Apply thruster orders and faults, and rebuild the allocation if its resources changed."""
    vessel = setup.vessel
    for drive in ship.drives:
        drive.stopped, drive.runaway, drive.health = False, False, 1.0
    lost, dead_boards, power = set(), set(), vessel.thruster_power
    stopped: set[int] = set()  # by the operator
    for start, _, event in present:
        if isinstance(event, events.PowerLimit):
            power = min(power, event.share * vessel.thruster_power)
        if not isinstance(event, events.ThrusterEvent):
            continue
        for index in affected_thrusters(event, vessel):
            drive = ship.drives[index]
            if isinstance(event, events.ThrusterStop):
                stopped.add(index)
            elif isinstance(event, events.ThrusterStart):
                stopped.discard(index)
            elif isinstance(event, events.ThrusterWear):
                drive.health *= 1 - event.loss
            elif isinstance(event, events.ThrusterReversed):
                drive.health = -abs(drive.health)
            elif isinstance(event, events.ThrusterRunaway):
                drive.runaway = True
            else:
                drive.stopped = True
                if tick >= start + _DETECTION_DELAY:
                    lost.add(index)
                    dead_boards.add(event.switchboard or "")
    for index in stopped:
        ship.drives[index].stopped = True
    ship.station.thrusters_stopped = sum(1 << index for index in stopped)
    lost |= stopped
    power = min(power, available_power(vessel, dead_boards))
    lost_bits = sum(1 << index for index in lost)
    if (lost_bits, power) == (ship.station.thrusters_lost, ship.allocation.budget.power):
        return ship
    ship.station.thrusters_lost = lost_bits
    allocation = allocation_of(vessel, ship.allocation.budget.dt, lost, power)
    return ship._replace(allocation=carry_on(allocation, ship.allocation))
