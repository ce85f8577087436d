"""Checks at 2 Hz that withdraw "may leave" at once. They need no model, only bridge channels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dpsim import Source, Vessel
from dpsim.log.channels import PLAN_MINUTES, Status
from dpsim.log.source import magnitude, span_at
from weather_data.angles import signed
from weather_data.clock import MINUTE, SECOND, STEP

from ..drift import INNER_RING
from .findings import Finding, Guard
from .signals import Bridge
from .trailing import Flags, Series, always, change, ever, mean

Checks = Iterator[tuple[Finding, Flags]]  # each finding, and the samples at which it holds

# The DP system soon follows a reading that has stepped aside, and then nothing else shows it.
_STEP_HOLD = 20 * MINUTE
LOOK_BACK = _STEP_HOLD + MINUTE
_BEFORE = 15 * MINUTE  # A sudden change is judged against this much of the past.

# The channels that the advice needs, under the name of what gives them. Thrusters come on top.
_NEEDED = {
    "GPS": ("gps_north", "gps_east"),
    "Gyro": ("gyro_heading",),
    "Wind": ("anemometer_speed", "anemometer_angle"),
    "Motion": ("mru_roll", "mru_pitch"),
    "Waves": ("measured_wave_height", "measured_wave_period", "measured_wave_direction"),
    "Current": ("measured_current_speed", "measured_current_direction"),
    "DP system": (
        *("estimate_north", "estimate_east", "heading_setpoint", "heading_planned"),
        *("gain", "power", "power_limit", "status", "thrusters_lost"),
    ),
}
SENSORS = tuple(_NEEDED)[:-1]

_NOISE_SIGMAS = 9  # standard deviations of one reading, which is over 6 of a difference of two
_GPS_STEP = 2.0  # m that a fix may lie from where the last two predict it
_GYRO_STEP = 3.0  # degrees, likewise
_LARGEST_PLAUSIBLE = {
    "anemometer_speed": 75.0,  # m/s
    "mru_roll": 60.0,  # degrees
    "mru_pitch": 45.0,
    "measured_wave_height": 25.0,  # m
    "measured_wave_period": 40.0,  # s
    "measured_current_speed": 6.0,  # m/s
}
_THRUST_LAG = 1 * SECOND
_THRUST_TOLERANCE = 8.0  # per cent of nominal
_ANGLE_TOLERANCE = 15.0  # degrees
_DRIFT_LIMIT = 4.5  # m
_DRIFT_LEAD = 5 * SECOND  # At its present rate, the drift must not reach 5 m within this time.
_DRIFT_GROWTH = 1.0, 8.0  # m, plus this many times the mean drift before
_HEADING_LIMIT = 15.0  # degrees
_WIND_CHANGE = 2.5, 0.35  # m/s, plus this share of the wind before: about five standard deviations
_WIND_VEER = 0.8, 0.25  # likewise, for the part of a minute's mean wind that is across the former
_WAVE_CHANGE = 0.2, 6.0  # m of Hs, plus this many standard deviations of a reading
_CURRENT_CHANGE = 0.25, 6.0  # m/s, likewise


def checks(bridge: Bridge) -> Checks:
    """Run every guard. The first `LOOK_BACK` samples lack the history that some guards need."""
    yield from _missing(bridge)
    yield from _sensors(bridge)
    yield from _thrusters(bridge)
    yield Finding(Guard.OFF_STATION), bridge.reports(Status.OFF_STATION)
    yield Finding(Guard.DRIFT), _drifting(bridge)
    yield Finding(Guard.SUDDEN_WIND), _sudden_wind(bridge)
    yield Finding(Guard.SUDDEN_SEA), _sudden_sea(bridge)
    yield Finding(Guard.SETTINGS), _settings(bridge)


def trips(bridge: Bridge) -> NDArray[np.uint32]:
    """Return the bits of the guards that are tripped at each sample."""
    bits = np.zeros(bridge.length, dtype=np.uint32)
    for finding, flags in checks(bridge):
        bits[flags] |= np.uint32(finding.bits)
    return bits


def findings(source: Source, start: int, stop: int) -> list[Finding]:
    """Return what the guards found in the ticks [start, stop), if the last of them exists."""
    span = span_at(source, stop - 1)
    if span is None or start >= stop:
        return []
    bridge = Bridge.read(source, max(span[0], start - LOOK_BACK), stop)
    return [finding for finding, flags in checks(bridge) if flags[start - stop :].any()]


def _missing(bridge: Bridge) -> Checks:
    needed = list(_NEEDED.items())
    for number, thruster in enumerate(bridge.vessel.thrusters, start=1):
        angles = ["angle_order", "angle_feedback"] if thruster.kind == "azimuth" else []
        names = tuple(f"thruster_{number}_{name}" for name in ("order", "feedback", *angles))
        needed.append((thruster.name, names))
    for unit, names in needed:
        missing = np.logical_or.reduce([np.isnan(bridge[name]) for name in names])
        yield Finding(Guard.MISSING, unit, "no reading"), missing


def gps_step_limit(vessel: Vessel) -> float:
    """Return the distance in metres beyond which a step of the position is a jump."""
    return _GPS_STEP + _NOISE_SIGMAS * vessel.sensors.gps_jitter


def _frozen(ticks: int, *readings: Series) -> Flags:
    """Whether all `readings` have stayed the same for `ticks`, which their noise makes unlikely."""
    return always(np.logical_and.reduce([change(each) == 0 for each in readings]), ticks)


def _stepped(jerk: Series, limit: float) -> Flags:
    stepped = jerk > limit
    stepped[:2] = False  # The first two readings have none before them to predict them.
    return ever(stepped, _STEP_HOLD)


def _sensors(bridge: Bridge) -> Checks:
    noise = bridge.vessel.sensors
    north, east, heading = bridge["gps_north"], bridge["gps_east"], bridge["gyro_heading"]
    # Off station the vessel is moved back to the setpoint, which is no fault of a sensor.
    settled = ~ever(bridge.reports(Status.OFF_STATION), 2 * SECOND)

    yield Finding(Guard.GPS, "GPS", "no fix"), bridge.reports(Status.GPS_DROPOUT)
    yield Finding(Guard.GPS, "GPS", "rejected"), always(bridge.reports(Status.GPS_REJECTED), SECOND)
    repeating = _frozen(3 * SECOND, north, east) & ~bridge.reports(Status.GPS_DROPOUT)
    yield Finding(Guard.GPS, "GPS", "frozen"), repeating
    jerk = magnitude(change(change(north)), change(change(east))) * settled
    yield Finding(Guard.GPS, "GPS", "jumped"), _stepped(jerk, gps_step_limit(bridge.vessel))

    yield Finding(Guard.GYRO, "Gyro", "frozen"), _frozen(6 * SECOND, heading)
    jerk = np.abs(change(signed(change(heading)))) * settled
    limit = _GYRO_STEP + 2 * _NOISE_SIGMAS * noise.gyro
    yield Finding(Guard.GYRO, "Gyro", "jumped"), _stepped(jerk, limit)

    for guard, unit, ticks, noisy in (
        (Guard.WIND_SENSOR, "Wind", 6 * SECOND, True),
        (Guard.OTHER_SENSOR, "Motion", 10 * SECOND, True),
        (Guard.OTHER_SENSOR, "Waves", 6 * MINUTE, noise.wave_direction >= 1),
        (Guard.OTHER_SENSOR, "Current", 2 * MINUTE, noise.current_direction >= 1),
    ):
        names = _NEEDED[unit]
        if noisy:
            yield Finding(guard, unit, "frozen"), _frozen(ticks, *(bridge[n] for n in names))
        beyond = [
            np.abs(bridge[n]) > _LARGEST_PLAUSIBLE[n] for n in names if n in _LARGEST_PLAUSIBLE
        ]
        yield Finding(guard, unit, "implausible"), np.logical_or.reduce(beyond)


def _thrusters(bridge: Bridge) -> Checks:
    for index, thruster in enumerate(bridge.vessel.thrusters):
        stopped = bridge.stopped(index)
        yield Finding(Guard.THRUSTER, thruster.name, "stopped", index), stopped
        straying = _disobeys(bridge, index) & ~stopped
        yield Finding(Guard.THRUSTER, thruster.name, "not following its order", index), straying


def _disobeys(bridge: Bridge, index: int) -> Flags:
    thruster = bridge.vessel.thrusters[index]
    order, feedback = bridge.thruster(index, "order"), bridge.thruster(index, "feedback")
    # Feedback trails its order by a lag, in which the order moves no faster than its ramp.
    ramped = 100 * _THRUST_LAG * STEP / thruster.ramp_time
    error = np.abs(order - feedback)
    failing = always(error > _THRUST_TOLERANCE + ramped, 1 * SECOND)
    failing |= always((error > _THRUST_TOLERANCE) & ~_moving(feedback, 0.5), 5 * SECOND)
    if thruster.kind == "azimuth":
        angle = bridge.thruster(index, "angle_feedback")
        astray = np.abs(signed(bridge.thruster(index, "angle_order") - angle)) > _ANGLE_TOLERANCE
        failing |= always(astray & ~_moving(angle, thruster.slew_rate * STEP / 3), 5 * SECOND)
    return failing


def _moving(readings: Series, least: float) -> Flags:
    return np.abs(change(readings)) >= least


def _drifting(bridge: Bridge) -> Flags:
    soon = bridge.slow_drift + np.maximum(change(bridge.slow_drift, _DRIFT_LEAD), 0)
    swinging = always(np.abs(bridge.heading_error) > _HEADING_LIMIT, 5 * SECOND)
    least, times = _DRIFT_GROWTH
    growing = bridge.slow_drift > least + times * mean(bridge.slow_drift, _BEFORE)
    return (bridge.drift > _DRIFT_LIMIT) | (soon > INNER_RING) | growing | swinging


def _sudden_wind(bridge: Bridge) -> Flags:
    now = [mean(part, 5 * SECOND) for part in bridge.wind]
    before = [mean(part, _BEFORE) for part in bridge.wind]
    least, share = _WIND_CHANGE
    speed = magnitude(*before)
    gust = magnitude(now[0] - before[0], now[1] - before[1]) > least + share * speed
    # A gyro that creeps turns the vessel, which shows only as a wind that keeps veering.
    north, east = (mean(part, MINUTE) for part in bridge.wind)
    across = np.abs(north * before[1] - east * before[0])
    least, share = _WIND_VEER
    return gust | (across > (least + share * speed) * speed)


def _sudden_sea(bridge: Bridge) -> Flags:
    noise = bridge.vessel.sensors
    height, speed = bridge["measured_wave_height"], bridge["measured_current_speed"]
    waves = _WAVE_CHANGE[0] + _WAVE_CHANGE[1] * noise.wave_height * height
    current = _CURRENT_CHANGE[0] + _CURRENT_CHANGE[1] * noise.current_speed
    return (change(height, _BEFORE // 3) > waves) | (change(speed, _BEFORE // 3) > current)


def _settings(bridge: Bridge) -> Flags:
    turning = np.abs(signed(change(bridge["heading_setpoint"], 10 * SECOND))) > 1
    replanned = np.abs(signed(change(bridge["heading_planned"], PLAN_MINUTES * MINUTE // 4))) > 10
    cut = change(bridge["power_limit"]) < 0
    return (np.abs(change(bridge["gain"])) > 0) | cut | (turning & replanned)
