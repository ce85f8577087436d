"""What is wrong at present: faulty sensors and thrusters, and operating limits that are passed."""

from collections.abc import Iterable

from weather_data.clock import MINUTE, SECOND

from ..bridge.findings import Finding, Guard, by_unit
from ..bridge.guards import SHORTFALL_HOLD, short_of_thrust
from ..bridge.limits import QUANTITIES, OperatingLimits, Priority
from ..bridge.sensor_checks import sensor_names
from ..bridge.trailing import Flags
from .alerts import Condition
from .readings import Readings
from .units import SpeedUnit

# An alert on position or heading ends soon after the limit was last passed, so that each excursion
# raises a new one. The other alerts last for `SHORTFALL_HOLD`, to bridge lulls between wave groups.
_POSITION_HOLD = 30 * SECOND


def _health(readings: Readings, units: Iterable[str]) -> dict[str, Finding | None]:
    found = by_unit(readings.findings)
    return {unit: found.get(unit) for unit in units}


def sensor_health(readings: Readings) -> dict[str, Finding | None]:
    """Return what is wrong with each sensor, or None where nothing is."""
    return _health(readings, sensor_names(readings.bridge))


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
    if readings.in_transit:
        conditions.append(Condition("Job", Priority.CAUTION, "Not on station"))
    elif not readings.on_station:
        conditions.append(Condition("Job", Priority.ALARM, "Off station, job abandoned"))
    if Finding(Guard.THRUST) in readings.findings:
        text = "Not enough thrust" + _how_long_ago(short_of_thrust(readings.bridge))
        conditions.append(Condition("Control", Priority.WARNING, text))
    for kind, health in ("sensor", sensor_health), ("thruster", thruster_health):
        for found in filter(None, health(readings).values()):
            text = f"{found.unit}: {found.cause}"
            conditions.append(Condition(f"{kind} {found.unit}", priority_of(found), text))
    return conditions


def limit_conditions(
    limits: OperatingLimits, readings: Readings, unseen: int, speeds: SpeedUnit
) -> list[Condition]:
    """Return a condition for each quantity that has lately been above its limit.

    A peak in the `unseen` ticks since the last frame counts too, however fast the play is.
    """
    conditions = []
    for name, (title, unit) in QUANTITIES.items():
        limit, straying = getattr(limits, name), name in ("deviation", "heading_error")
        if straying and readings.in_transit:
            continue
        hold = _POSITION_HOLD if straying else SHORTFALL_HOLD
        if priority := limit.passed(readings.peak(name, max(hold, unseen))):
            threshold = limit.thresholds()[priority]
            text = f"{title} {'off by over' if straying else 'over'} {speeds.text(threshold, unit)}"
            text += _how_long_ago(readings.series(name) > threshold)
            conditions.append(Condition(title, priority, text))
    return conditions


def _how_long_ago(flags: Flags) -> str:
    """Return words such as ", 3 min ago" for the last flag that is set, unless that is recent."""
    minutes = int(flags[::-1].argmax()) // MINUTE
    return f", {minutes} min ago" if minutes else ""
