"""Write a tick's channels into a table with one row for each channel."""

import math
from collections import namedtuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weather_data.synthesis import Series

from ..angles import bearing
from ..compiled import block
from ..control.observer import LONGEST_WAIT
from ..log.channels import FAULT_BITS, POSITION_RANGE, SHIP_CHANNELS, Status
from ..motion.seakeeping import WaveMotion
from ..scenario.setpoint import Leg
from ..sensors.instruments import Sensors
from ..sensors.monitor import Monitor, Monitors
from ..sensors.voting import VOTE_INTERVAL
from ..thrusters.losses import power_drawn
from .ship import Ship

Table = NDArray[np.float32]

# The weather channels already exist as arrays, so they have no rows here. The rows of each thruster
# follow the named rows, in the order of the vessel file. The redundant sensors have a table of
# their own.
_NAMED = [name for name in SHIP_CHANNELS if name not in Series._fields]
_ROW: Any = namedtuple("_ROW", _NAMED)(*range(len(_NAMED)))
_FIRST_THRUSTER = len(_NAMED)
_DROPOUT = Status.GPS_DROPOUT.value
_REJECTED, _SATURATED = Status.GPS_REJECTED.value, Status.SATURATED.value


def record_conditions(out: Table, origin: int, span: tuple[int, int], ship: Ship, leg: Leg) -> None:
    """Write the channels that the scenario alone decides, which the loop leaves out.

    The conditions of `ship` and the setpoint's `leg` hold throughout the columns of `span`.
    Column 0 stands for the tick `origin`.
    """
    station, columns = ship.station, slice(*span)
    out[_ROW.faults, columns] = station.faults & (1 << FAULT_BITS) - 1
    out[_ROW.more_faults, columns] = station.faults >> FAULT_BITS
    out[_ROW.gain, columns] = station.gain
    out[_ROW.power_limit, columns] = ship.allocation.budget.power
    out[_ROW.thrusters_lost, columns] = station.thrusters_lost
    out[_ROW.thrusters_stopped, columns] = station.thrusters_stopped
    place = leg.at(origin + np.arange(*span)) if leg.moves else leg.position
    out[_ROW.setpoint_north, columns], out[_ROW.setpoint_east, columns] = place.real, place.imag


@block
def record_truth(out: Table, at: int, pose: tuple[float, ...], motion: WaveMotion) -> None:
    """Write the vessel's true position and motion into column `at`."""
    out[_ROW.north, at] = pose[0]
    out[_ROW.east, at] = pose[1]
    out[_ROW.heading, at] = bearing(pose[2])
    out[_ROW.drift, at] = math.sqrt(pose[0] ** 2 + pose[1] ** 2)
    out[_ROW.roll, at] = math.degrees(motion.roll)
    out[_ROW.pitch, at] = math.degrees(motion.pitch)
    out[_ROW.heave, at] = motion.heave


@block
def record_bridge(out: Table, at: int, ship: Ship, tick: int) -> None:
    """Write the readings, orders, status and thruster signals into column `at`."""
    sensors, station, budget = ship.sensors, ship.station, ship.allocation.budget
    out[_ROW.gps_north, at] = sensors.north
    out[_ROW.gps_east, at] = sensors.east
    out[_ROW.gyro_heading, at] = bearing(sensors.heading)
    out[_ROW.mru_roll, at] = math.degrees(sensors.roll)
    out[_ROW.mru_pitch, at] = math.degrees(sensors.pitch)
    out[_ROW.anemometer_speed, at] = sensors.wind_speed
    out[_ROW.anemometer_angle, at] = bearing(sensors.wind_angle)
    out[_ROW.measured_current_speed, at] = sensors.current_speed
    out[_ROW.measured_current_direction, at] = bearing(sensors.current_direction)
    out[_ROW.measured_depth, at] = sensors.depth
    out[_ROW.measured_wave_height, at] = sensors.wave_height
    out[_ROW.measured_wave_period, at] = sensors.wave_period
    out[_ROW.measured_wave_direction, at] = bearing(sensors.wave_direction)
    out[_ROW.estimate_north, at] = ship.observer.north.position
    out[_ROW.estimate_east, at] = ship.observer.east.position
    out[_ROW.heading_setpoint, at] = bearing(ship.helm.setpoint)
    out[_ROW.heading_planned, at] = bearing(ship.helm.planned)

    status = station.status_off if tick < station.resume_at else station.status_on
    if sensors.no_gnss:
        status |= _DROPOUT
    if ship.observer.reckoning.since_fix >= LONGEST_WAIT and not sensors.no_fixes:
        status |= _REJECTED
    if abs(budget.short_x) + abs(budget.short_y) + abs(budget.short_n) > 0:
        status |= _SATURATED
    out[_ROW.status, at] = status

    row, power = _FIRST_THRUSTER, 0.0
    for index in range(len(ship.drives)):
        drive = ship.drives[index]
        out[row, at] = 100 * drive.order
        out[row + 1, at] = 100 * drive.feedback
        power += power_drawn(drive.power, drive.feedback)
        row += 2
        if drive.steerable:
            out[row, at] = bearing(drive.angle_order)
            out[row + 1, at] = bearing(drive.angle)
            row += 2
    out[_ROW.power, at] = power


@block
def record_sensors(out: Table, at: int, monitors: Monitors) -> None:
    """Write each sensor's latest reading into column `at` of a table of `sensor_channels`."""
    row = 1
    for each in monitors.references:
        out[row, at], out[row + 1, at] = each.north, each.east
        row += 5
    for each in monitors.gyros:
        out[row, at] = bearing(each.first)
        row += 3
    for each in monitors.anemometers:
        out[row, at], out[row + 1, at] = each.first, bearing(each.second)
        row += 4


@block
def record_vote(out: Table, at: int, monitors: Monitors, sensors: Sensors) -> None:
    """Write the result of the vote into the columns from `at` up to the next vote.

    That is quicker than a column at a time. `out` needs `VOTE_INTERVAL` spare columns at its end.
    """
    _hold(out, 0, at, min(sensors.disagreement, POSITION_RANGE))
    row = 1
    for each in monitors.references:
        _hold(out, row + 2, at, min(each.uncertainty, POSITION_RANGE))
        row = _record_weight(out, row + 3, at, each)
    for each in monitors.gyros:
        row = _record_weight(out, row + 1, at, each)
    for each in monitors.anemometers:
        row = _record_weight(out, row + 2, at, each)


@block
def _record_weight(out: Table, row: int, at: int, monitor: Monitor) -> int:
    """Write a sensor's last two channels, and return the row after them."""
    _hold(out, row, at, monitor.weight)
    _hold(out, row + 1, at, monitor.state)
    return row + 2


@block
def _hold(out: Table, row: int, at: int, value: float) -> None:
    first = np.uint64(at)  # An unsigned index spares the check for a negative one.
    for ahead in range(VOTE_INTERVAL):
        out[np.uint64(row), first + np.uint64(ahead)] = value
