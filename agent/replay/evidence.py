"""Choose the channels whose plots explain an incident."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dpsim.log.source import GPS_DRIFT, readable

from ..bridge.findings import Finding, Guard

if TYPE_CHECKING:
    from dpsim import Log

RISK = "risk"  # It is plotted like a channel, but comes from the advisor.

_HEADING = "gyro_heading", "heading_setpoint"
_SETTINGS = "setpoint_north", "setpoint_east", "gain", "power_limit", "thrusters_stopped"
# The readings of each kind of sensor: by its group if it is redundant, or else by its name.
_READINGS = {
    "reference": r"reference_\d+_(north|east)|disagreement",
    "gyro": r"gyro_\d+_heading",
    "anemometer": r"anemometer_\d+_(speed|angle)",
    "GPS": r"gps_(north|east)",
    "Gyro": r"gyro_heading",
    "Wind": r"anemometer_(speed|angle)",
    "Motion": r"mru_(roll|pitch)",
    "Waves": r"measured_wave_\w+",
    "Current": r"measured_current_\w+",
}
_SUDDEN = {
    Guard.SUDDEN_WIND: ("anemometer_speed", "anemometer_angle"),
    Guard.SUDDEN_SEA: ("measured_wave_height", "measured_current_speed"),
}


def overview(log: Log) -> tuple[str, ...]:
    """Return the channels for a look at the log, or at a day or week of it."""
    return _recorded(log, ["anemometer_speed", "measured_wave_height", "power"])


def channels(log: Log, found: Iterable[Finding], start: int, stop: int) -> tuple[str, ...]:
    """Return the channels that show what the guards `found` in the ticks [start, stop).

    If no finding has channels of its own, they are those of the weather and the vessel's response.
    """
    names: list[str] = []
    for finding in found:
        if finding.thruster is not None:
            names += _of_thruster(finding.thruster + 1, "order", "feedback")
            names += _of_thruster(finding.thruster + 1, "angle_order", "angle_feedback")
        elif finding.guard is Guard.SETTINGS:
            names += [*_HEADING, *_changed(log, _SETTINGS, start, stop + 1)]
            names += _busiest(log, start, stop)
        elif finding.guard in _SUDDEN:
            names += [*_SUDDEN[finding.guard], *_busiest(log, start, stop)]
        else:
            names += of_sensor(log, finding.unit)
    if not names:
        waves = "wave_elevation" if "wave_elevation" in log.channels else "measured_wave_height"
        names = ["anemometer_speed", waves, *_busiest(log, start, stop), *_HEADING]
    return _recorded(log, names)


def of_sensor(log: Log, unit: str) -> list[str]:
    """Return the recorded readings of the sensor named `unit`, and of those it is compared with."""
    groups = log.vessel.sensor_groups.items()
    kinds = [group for group, sensors in groups if any(each.name == unit for each in sensors)]
    patterns = (_READINGS[kind] for kind in [*kinds, unit] if kind in _READINGS)
    recorded = ([name for name in log.channels if re.fullmatch(each, name)] for each in patterns)
    return next(filter(None, recorded), [])


def _recorded(log: Log, names: Iterable[str]) -> tuple[str, ...]:
    """Return the drift, the risk and then `names`, without any that the log lacks."""
    present = {*readable(log.channels), RISK}
    chosen = [name for name in dict.fromkeys(["drift", GPS_DRIFT, RISK, *names]) if name in present]
    # Where little else is recorded, it helps to see which way she went.
    if len(chosen) < 4:
        chosen += [name for name in ("gps_north", "gps_east") if name in present - set(chosen)]
    return tuple(chosen)


def _of_thruster(number: int, *names: str) -> list[str]:
    return [f"thruster_{number}_{name}" for name in names]


def _busiest(log: Log, start: int, stop: int) -> list[str]:
    """Return the order and the feedback of the thruster that worked hardest."""
    names = [name for name in log.channels if re.fullmatch(r"thruster_\d+_feedback", name)]
    work = {name: np.nansum(np.abs(each)) for name, each in log.read(start, stop, names).items()}
    if not work:
        return []
    busiest = max(work, key=work.__getitem__)
    return [busiest.replace("feedback", "order"), busiest]


def _changed(log: Log, names: Iterable[str], start: int, stop: int) -> list[str]:
    samples = log.read(start, stop, [name for name in names if name in log.channels])
    return [name for name, each in samples.items() if np.fmax.reduce(each) > np.fmin.reduce(each)]
