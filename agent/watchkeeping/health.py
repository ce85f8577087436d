"""The state of sensors and thrusters, in the words of the advisor's guards."""

from collections.abc import Iterable

import numpy as np

from dpsim.log.channels import Status
from weather_data.clock import SECOND

from ..bridge.findings import Finding, Guard
from ..bridge.guards import SENSORS
from .alerts import Condition, Priority
from .readings import Readings

_RECENT = 10 * SECOND
_SATURATED = 3 * SECOND  # of the recent time; one hard push is no fault


def _first_findings(readings: Readings, units: Iterable[str]) -> dict[str, Finding | None]:
    found = {finding.unit: finding for finding in reversed(readings.findings)}
    return {unit: found.get(unit) for unit in units}


def sensor_health(readings: Readings) -> dict[str, Finding | None]:
    """Return what is wrong with each sensor, or None where nothing is."""
    return _first_findings(readings, SENSORS)


def thruster_health(readings: Readings) -> dict[str, Finding | None]:
    """Return what is wrong with each thruster, or None where nothing is."""
    return _first_findings(readings, (each.name for each in readings.vessel.thrusters))


def priority_of(finding: Finding) -> Priority:
    """Without position, heading or a thruster, the DP system may not hold station for long."""
    vital = Guard.GPS | Guard.GYRO | Guard.THRUSTER
    return Priority.ALARM if finding.guard in vital else Priority.WARNING


def fault_conditions(readings: Readings) -> list[Condition]:
    conditions = []
    if not readings.on_station:
        conditions.append(Condition("Job", Priority.ALARM, "Off station, job abandoned"))
    if np.count_nonzero(readings.bridge.reports(Status.SATURATED)[-_RECENT:]) >= _SATURATED:
        conditions.append(Condition("Control", Priority.WARNING, "Not enough thrust"))
    for kind, health in (
        ("sensor", sensor_health(readings)),
        ("thruster", thruster_health(readings)),
    ):
        for found in filter(None, health.values()):
            text = f"{found.unit}: {found.cause}"
            conditions.append(Condition(f"{kind} {found.unit}", priority_of(found), text))
    return conditions
