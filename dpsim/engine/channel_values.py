"""Which value of the simulated ship goes into each channel."""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from weather_data.synthesis import Series

from ..compiled import block
from ..control.observer import LONGEST_WAIT
from ..log.channels import (
    FAULT_BITS,
    ORDER_CHANNELS,
    POSITION_RANGE,
    SHIP_CHANNELS,
    Channel,
    Status,
    channels,
    sensor_channels,
)
from ..log.source import Samples
from ..motion.seakeeping import WaveMotion
from ..scenario.setpoint import Leg
from ..sensors.instruments import Sensors
from ..sensors.monitor import Monitor, Monitors
from ..sensors.voting import VOTE_INTERVAL
from ..thrusters.losses import power_drawn
from ..vessel import Vessel
from .recorder import Recorder, hold, put
from .ship import Ship

# These are the channels that the scenario alone decides.
CONDITIONS = ("faults", "more_faults", "gain", "power_limit", "thrusters_lost", *ORDER_CHANNELS)
# The rows of the ship's recorder. Those of each thruster follow, in the order of the vessel file.
# The weather channels already exist as arrays, and the redundant sensors have their own recorder.
_NAMED = [name for name in SHIP_CHANNELS if name not in (*Series._fields, *CONDITIONS)]
_ROW: Any = namedtuple("_ROW", _NAMED)(*range(len(_NAMED)))
_FIRST_THRUSTER = len(_NAMED)
_DROPOUT = Status.GPS_DROPOUT.value
_REJECTED, _SATURATED = Status.GPS_REJECTED.value, Status.SATURATED.value


def recorded_channels(vessel: Vessel) -> tuple[dict[str, Channel], dict[str, Channel]]:
    """Return the channels of the ship's recorder, and those of the redundant sensors' recorder."""
    every, sensors = channels(vessel), sensor_channels(vessel)
    apart = {*Series._fields, *CONDITIONS, *sensors}
    own = {name: each for name, each in every.items() if name not in apart}
    return own, {name: every[name] for name in sensors}


def record_conditions(
    out: Samples, origin: int, span: tuple[int, int], ship: Ship, leg: Leg
) -> None:
    """Write the `CONDITIONS` into their arrays, whose index 0 stands for the tick `origin`.

    The conditions of `ship` and the setpoint's `leg` hold throughout the indices of `span`.
    """
    station, during = ship.station, slice(*span)
    out["faults"][during] = station.faults & (1 << FAULT_BITS) - 1
    out["more_faults"][during] = station.faults >> FAULT_BITS
    out["gain"][during] = station.gain
    out["power_limit"][during] = ship.allocation.budget.power
    out["thrusters_lost"][during] = station.thrusters_lost
    out["thrusters_stopped"][during] = station.thrusters_stopped
    place = leg.at(origin + np.arange(*span)) if leg.moves else leg.position
    out["setpoint_north"][during], out["setpoint_east"][during] = place.real, place.imag


@block
def record_truth(out: Recorder, slot: int, pose: tuple[float, ...], motion: WaveMotion) -> None:
    """Record the vessel's true position and motion."""
    put(out, _ROW.north, slot, pose[0])
    put(out, _ROW.east, slot, pose[1])
    put(out, _ROW.heading, slot, pose[2])
    put(out, _ROW.drift, slot, math.sqrt(pose[0] ** 2 + pose[1] ** 2))
    put(out, _ROW.roll, slot, motion.roll)
    put(out, _ROW.pitch, slot, motion.pitch)
    put(out, _ROW.heave, slot, motion.heave)


@block
def record_bridge(out: Recorder, slot: int, ship: Ship, tick: int) -> None:
    """Record the readings, orders, status and thruster signals."""
    sensors, station, budget = ship.sensors, ship.station, ship.allocation.budget
    put(out, _ROW.gps_north, slot, sensors.north)
    put(out, _ROW.gps_east, slot, sensors.east)
    put(out, _ROW.gyro_heading, slot, sensors.heading)
    put(out, _ROW.mru_roll, slot, sensors.roll)
    put(out, _ROW.mru_pitch, slot, sensors.pitch)
    put(out, _ROW.anemometer_speed, slot, sensors.wind_speed)
    put(out, _ROW.anemometer_angle, slot, sensors.wind_angle)
    put(out, _ROW.measured_current_speed, slot, sensors.current_speed)
    put(out, _ROW.measured_current_direction, slot, sensors.current_direction)
    put(out, _ROW.measured_depth, slot, sensors.depth)
    put(out, _ROW.measured_wave_height, slot, sensors.wave_height)
    put(out, _ROW.measured_wave_period, slot, sensors.wave_period)
    put(out, _ROW.measured_wave_direction, slot, sensors.wave_direction)
    put(out, _ROW.estimate_north, slot, ship.observer.north.position)
    put(out, _ROW.estimate_east, slot, ship.observer.east.position)
    put(out, _ROW.heading_setpoint, slot, ship.helm.setpoint)
    put(out, _ROW.heading_planned, slot, ship.helm.planned)

    status = station.status_off if tick < station.resume_at else station.status_on
    if sensors.no_gnss:
        status |= _DROPOUT
    if ship.observer.reckoning.since_fix >= LONGEST_WAIT and not sensors.no_fixes:
        status |= _REJECTED
    if abs(budget.short_x) + abs(budget.short_y) + abs(budget.short_n) > 0:
        status |= _SATURATED
    put(out, _ROW.status, slot, status)

    row, power = _FIRST_THRUSTER, 0.0
    for index in range(len(ship.drives)):
        drive = ship.drives[index]
        put(out, row, slot, drive.order)
        put(out, row + 1, slot, drive.feedback)
        power += power_drawn(drive.power, drive.feedback)
        row += 2
        if drive.steerable:
            put(out, row, slot, drive.angle_order)
            put(out, row + 1, slot, drive.angle)
            row += 2
    put(out, _ROW.power, slot, power)


@block
def record_sensors(out: Recorder, slot: int, monitors: Monitors) -> None:
    """Record each sensor's latest reading, in a recorder of `sensor_channels`."""
    row = 1
    for each in monitors.references:
        put(out, row, slot, each.north)
        put(out, row + 1, slot, each.east)
        row += 5
    for each in monitors.gyros:
        put(out, row, slot, each.first)
        row += 3
    for each in monitors.anemometers:
        put(out, row, slot, each.first)
        put(out, row + 1, slot, each.second)
        row += 4


@block
def record_vote(out: Recorder, slot: int, monitors: Monitors, sensors: Sensors) -> None:
    """Record the result of the vote, for every slot up to the next vote."""
    hold(out, 0, slot, min(sensors.disagreement, POSITION_RANGE), VOTE_INTERVAL)
    row = 1
    for each in monitors.references:
        hold(out, row + 2, slot, min(each.uncertainty, POSITION_RANGE), VOTE_INTERVAL)
        row = _record_weight(out, row + 3, slot, each)
    for each in monitors.gyros:
        row = _record_weight(out, row + 1, slot, each)
    for each in monitors.anemometers:
        row = _record_weight(out, row + 2, slot, each)


@block
def _record_weight(out: Recorder, row: int, slot: int, monitor: Monitor) -> int:
    """Record a sensor's last two channels, and return the row after them."""
    hold(out, row, slot, monitor.weight, VOTE_INTERVAL)
    hold(out, row + 1, slot, monitor.state, VOTE_INTERVAL)
    return row + 2
