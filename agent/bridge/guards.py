"""Checks at 2 Hz that withdraw "may leave" at once. They need no model, only bridge channels."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dpsim import Source, Vessel
from dpsim.log.channels import PLAN_MINUTES, Status
from weather_data.clock import MINUTE, SECOND, STEP
from weather_data.spans import clip

from ..drift import INNER_RING
from .guard_flags import Guard
from .signals import Bridge, magnitude, signed
from .trailing import Flags, Series, always, change, ever, mean

# The DP system soon follows a reading that has stepped aside, and then nothing else shows it.
_STEP_HOLD = 20 * MINUTE
LOOK_BACK = _STEP_HOLD + MINUTE

_BEFORE = 15 * MINUTE  # the past that a sudden change stands out from
_FIRST_THRUSTER_BIT = 16  # above the bits of `Guard` there is one for each thruster
_NOISE_SIGMAS = 9  # of one reading, so over 6 of the difference between two

_GPS_STEP = 2.0  # m between fixes, beyond what the last two foretell
_GYRO_STEP = 3.0  # degrees, likewise
_STRONGEST_WIND = 75.0  # m/s
_PLAUSIBLE = {
    "mru_roll": 60.0,
    "mru_pitch": 45.0,
    "measured_wave_height": 25.0,
    "measured_wave_period": 40.0,
    "measured_current_speed": 6.0,
}
_THRUST_LAG = 1 * SECOND
_THRUST_TOLERANCE = 8.0  # percent of nominal
_ANGLE_TOLERANCE = 15.0  # degrees
_DRIFT_LIMIT = 4.5  # m
_DRIFT_LEAD = 5 * SECOND  # in which the inner ring must not be reached at the present rate
_DRIFT_GROWTH = 1.0, 8.0  # m, and times the mean drift before
_HEADING_LIMIT = 15.0  # degrees
_WIND_CHANGE = 2.5, 0.35  # m/s, and share of the wind before: some five standard deviations
_WIND_VEER = 0.8, 0.25  # likewise, for the part of a minute's mean that lies across it
_WAVE_CHANGE = 0.2, 6.0  # m of Hs, and standard deviations of a reading
_CURRENT_CHANGE = 0.25, 6.0  # m/s, likewise


def trips(bridge: Bridge) -> NDArray[np.uint32]:
    """The guards tripped at each sample. The first `LOOK_BACK` samples lack their history."""
    bits = np.zeros(len(bridge["status"]), dtype=np.uint32)
    for guard, check in _CHECKS.items():
        bits[check(bridge)] |= np.uint32(guard)
    lost = bridge["thrusters_lost"].astype(np.int16)
    for index in range(len(bridge.vessel.thrusters)):
        failing = _disobeys(bridge, index) | (lost & 1 << index > 0)
        bits[failing] |= np.uint32(Guard.THRUSTER | 1 << _FIRST_THRUSTER_BIT + index)
    return bits


def tripped(source: Source, start: int, stop: int) -> int:
    """The bits of all guards tripped in [start, stop); 0 unless its last sample exists."""
    spans = clip(source.spans, start - LOOK_BACK, stop)
    if start >= stop or not spans or spans[-1][1] != stop:
        return 0
    bits = trips(Bridge(source, *spans[-1]))
    return int(np.bitwise_or.reduce(bits[start - stop :]))


def guards_in(bits: int) -> Guard:
    return Guard(int(bits) & (1 << _FIRST_THRUSTER_BIT) - 1)


def thrusters_in(bits: int) -> list[int]:
    """The indices, from 0, of the thrusters that tripped `Guard.THRUSTER`."""
    failing = int(bits) >> _FIRST_THRUSTER_BIT
    return [index for index in range(failing.bit_length()) if failing >> index & 1]


def gps_step_limit(vessel: Vessel) -> float:
    """m; a fix that steps further aside has jumped."""
    return _GPS_STEP + _NOISE_SIGMAS * vessel.sensors.gps_jitter


def _frozen(ticks: int, *readings: Series) -> Flags:
    """Noise never lets a working sensor repeat itself for this long."""
    return always(np.logical_and.reduce([change(each) == 0 for each in readings]), ticks)


def _stepped(jerk: Series, limit: float) -> Flags:
    stepped = jerk > limit
    stepped[:2] = False  # the first readings have none before them to foretell them
    return ever(stepped, _STEP_HOLD)


def _gps(bridge: Bridge) -> Flags:
    north, east = bridge["gps_north"], bridge["gps_east"]
    jerk = magnitude(change(change(north)), change(change(east)))
    # Off station the vessel is moved back to the setpoint, which is no fault of the GPS.
    jerk[ever(bridge.reports(Status.OFF_STATION), 2 * SECOND)] = 0
    return (
        bridge.reports(Status.GPS_DROPOUT)
        | always(bridge.reports(Status.GPS_REJECTED), 1 * SECOND)
        | _frozen(3 * SECOND, north, east)
        | _stepped(jerk, gps_step_limit(bridge.vessel))
    )


def _gyro(bridge: Bridge) -> Flags:
    heading = bridge["gyro_heading"]
    jerk = np.abs(change(signed(change(heading))))
    jerk[ever(bridge.reports(Status.OFF_STATION), 2 * SECOND)] = 0
    limit = _GYRO_STEP + 2 * _NOISE_SIGMAS * bridge.vessel.sensors.gyro
    return _frozen(6 * SECOND, heading) | _stepped(jerk, limit)


def _wind_sensor(bridge: Bridge) -> Flags:
    speed = bridge["anemometer_speed"]
    return _frozen(6 * SECOND, speed, bridge["anemometer_angle"]) | (speed > _STRONGEST_WIND)


def _other_sensors(bridge: Bridge) -> Flags:
    noise = bridge.vessel.sensors
    failing = _frozen(10 * SECOND, bridge["mru_roll"], bridge["mru_pitch"])
    for name, limit in _PLAUSIBLE.items():
        failing |= np.abs(bridge[name]) > limit
    if noise.wave_direction >= 1:
        failing |= _frozen(6 * MINUTE, bridge["measured_wave_direction"])
    if noise.current_direction >= 1:
        failing |= _frozen(2 * MINUTE, bridge["measured_current_direction"])
    return failing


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
    return (change(bridge["gain"]) != 0) | cut | (turning & replanned)


_CHECKS: dict[Guard, Callable[[Bridge], Flags]] = {
    Guard.OFF_STATION: lambda bridge: bridge.reports(Status.OFF_STATION),
    Guard.GPS: _gps,
    Guard.GYRO: _gyro,
    Guard.WIND_SENSOR: _wind_sensor,
    Guard.OTHER_SENSOR: _other_sensors,
    Guard.DRIFT: _drifting,
    Guard.SUDDEN_WIND: _sudden_wind,
    Guard.SETTINGS: _settings,
    Guard.SUDDEN_SEA: _sudden_sea,
}
