"""What is wrong at present: faulty sensors and thrusters, and operating limits that are passed."""

from collections.abc import Iterable

from ..bridge.findings import Finding, Guard, by_unit
from ..bridge.limits import QUANTITIES, OperatingLimits, Priority
from ..bridge.sensor_checks import sensor_names
from .alerts import Condition
from .readings import Readings
from .units import SpeedUnit


def _health(readings: Readings, units: Iterable[str]) -> dict[str, Finding | None]:
    found = by_unit(readings.findings)
    return {unit: found.get(unit) for unit in units}


def sensor_health(readings: Readings) -> dict[str, Finding | None]:
    """Return what is wrong with each sensor, or None where nothing is."""
    return _health(readings, sensor_names(readings.bridge))


def sensor_use(readings: Readings) -> dict[str, str]:
    """Say of each redundant sensor whose weight is recorded whether it is in use or stands by."""
    return {
        sensor.name: "in use" if readings.now(weight) > 0 or group == "reference" else "standby"
        for group, sensors in readings.vessel.sensor_groups.items()
        for number, sensor in enumerate(sensors, start=1)
        if not readings.lacks(weight := f"{group}_{number}_weight")
    }


def thruster_health(readings: Readings) -> dict[str, Finding | None]:
    """Return what is wrong with each thruster, or None where nothing is."""
    return _health(readings, (each.name for each in readings.vessel.thrusters))


def priority_of(finding: Finding) -> Priority:
    """Without position, heading or a thruster, the DP system may not hold station for long."""
    if finding.guard in Guard.GPS | Guard.GYRO | Guard.THRUSTER:
        return Priority.ALARM
    return Priority.CAUTION if finding.guard is Guard.UNCONFIRMED else Priority.WARNING


def fault_conditions(readings: Readings) -> list[Condition]:
    """Return a condition for each fault that the guards have found."""
    conditions = []
    if not readings.on_station:
        conditions.append(Condition("Job", Priority.ALARM, "Off station, job abandoned"))
    if Finding(Guard.THRUST) in readings.findings:
        conditions.append(Condition("Control", Priority.WARNING, "Not enough thrust"))
    for kind, health in ("sensor", sensor_health), ("thruster", thruster_health):
        for found in filter(None, health(readings).values()):
            text = f"{found.unit}: {found.cause}"
            conditions.append(Condition(f"{kind} {found.unit}", priority_of(found), text))
    return conditions


def limit_conditions(
    limits: OperatingLimits, values: dict[str, float], speeds: SpeedUnit
) -> list[Condition]:
    """Return a condition for each of `values` that is above its limit."""
    conditions = []
    for name, (title, unit) in QUANTITIES.items():
        limit = getattr(limits, name)
        if priority := limit.passed(values[name]):
            threshold = speeds.text(limit.thresholds()[priority], unit)
            verb = "off by over" if name in ("deviation", "heading_error") else "over"
            conditions.append(Condition(title, priority, f"{title} {verb} {threshold}"))
    return conditions
