"""The state of sensors and thrusters, from the DP system's own flags and the advisor's guards."""

import numpy as np

from dpsim.log.channels import Status
from weather_data.clock import SECOND

from ..bridge.guard_flags import Guard
from .alerts import Condition, Priority
from .readings import Readings

_SENSORS = {
    "GPS": Guard.GPS,
    "Gyro": Guard.GYRO,
    "Wind": Guard.WIND_SENSOR,
    "Motion, sea": Guard.OTHER_SENSOR,
}
_RECENT = 10 * SECOND
_FLAGGED = 3 * SECOND  # of the recent time; one rejected fix or one hard push is no fault


def _flagged(readings: Readings, flag: Status) -> bool:
    recent = readings.channel("status")[-_RECENT:].astype(np.int32)
    return bool(np.count_nonzero(recent & int(flag)) >= _FLAGGED)


def sensor_health(readings: Readings) -> dict[str, str]:
    """What is wrong with each sensor; empty where nothing is."""
    tripped = readings.guards or Guard(0)
    health = {name: "suspect" if tripped & guard else "" for name, guard in _SENSORS.items()}
    if _flagged(readings, Status.GPS_DROPOUT):
        health["GPS"] = "no fix"
    elif _flagged(readings, Status.GPS_REJECTED):
        health["GPS"] = "rejected"
    return health


def sensor_priority(name: str) -> Priority:
    """Without position or heading the DP system cannot hold station for long."""
    return Priority.ALARM if name in ("GPS", "Gyro") else Priority.WARNING


def thruster_health(readings: Readings) -> dict[str, str]:
    """What is wrong with each thruster; empty where nothing is."""
    straying = readings.straying
    return {
        each.name: "stopped" if each.lost else "not following its order" * (index in straying)
        for index, each in enumerate(readings.thrusters)
    }


def fault_conditions(readings: Readings) -> list[Condition]:
    conditions = []
    if not readings.on_station:
        conditions.append(Condition("Job", Priority.ALARM, "Off station, job abandoned"))
    if _flagged(readings, Status.SATURATED):
        conditions.append(Condition("Control", Priority.WARNING, "Not enough thrust"))
    for name, trouble in sensor_health(readings).items():
        if trouble:
            priority = sensor_priority(name)
            conditions.append(Condition(f"sensor {name}", priority, f"{name} sensor: {trouble}"))
    for name, trouble in thruster_health(readings).items():
        if trouble:
            conditions.append(Condition(f"thruster {name}", Priority.ALARM, f"{name} {trouble}"))
    return conditions
