"""Checks at 2 Hz that withdraw "may leave" at once. They need no model, only bridge channels."""

import numpy as np
from numpy.typing import NDArray

from dpsim import Source
from dpsim.log.channels import PLAN_MINUTES, Status
from dpsim.log.source import magnitude, span_at
from weather_data.angles import signed
from weather_data.clock import MINUTE, SECOND, STEP

from ..drift import INNER_RING
from .findings import NO_READING, Checks, Finding, Guard, in_last
from .limits import QUANTITIES, OperatingLimits
from .sensor_checks import sensor_checks, vital_units
from .signals import Bridge
from .trailing import Flags, Series, always, change, earlier, ever, mean

_BEFORE = 15 * MINUTE  # A sudden change is judged against this much of the past.
LOOK_BACK = _BEFORE + MINUTE

_THRUST_LAG = 1 * SECOND
_THRUST_TOLERANCE = 8.0  # per cent of nominal
_ANGLE_TOLERANCE = 15.0  # degrees
_DRIFT_LIMIT = 0.9  # share of the watch circle
_DRIFT_LEAD = 5 * SECOND  # At its present rate, the drift must not reach the circle in this time.
_DRIFT_GROWTH = 1.0, 8.0  # m, plus this many times the mean drift before
# Healthy references differ by up to this many metres, plus this many standard deviations.
_USUAL_DISAGREEMENT = 0.5, 1.5
_POSITION_STEP = 0.7, 6.0  # m from where the last two fixes point, plus this many times the usual
_ROUNDED_STEP = 1.5  # On a real ship it must also be this many times the largest step before,
_STEP_SETTLES = 2 * SECOND  # apart from those within this time, which are the same jump.
_PEAK_OVER_MEAN = 7.0  # The largest drift in 15 minutes seldom passes this many times the mean.
_SHORTFALL = 30 * SECOND, 0.5  # Thrust is short if demand is unmet for this share of the time,
_NEAR_LIMIT = 90.0  # and a thruster or the power is at this per cent of its limit.
SHORTFALL_HOLD = 10 * MINUTE  # This bridges the lulls between wave groups, against chatter.
_HEADING_LIMIT = 15.0  # degrees
_WIND_CHANGE = 2.5, 0.35  # m/s, plus this share of the wind before: about five standard deviations
_WIND_VEER = 0.8, 0.25  # likewise, for the part of a minute's mean wind that is across the former
_WAVE_CHANGE = 0.2, 6.0  # m of Hs, plus this many standard deviations of a reading
_WAVE_GROWTH = 0.1, 4.0  # likewise, for the rise of its five-minute mean in ten minutes
_CURRENT_CHANGE = 0.25, 6.0  # m/s, likewise

POWER_CUT = "The power limit has been cut."  # the one change of settings that is not an order
_NO_MARGIN = "The position references differ by too much of the watch circle."


def checks(bridge: Bridge, circle: float = INNER_RING) -> Checks:
    """Run every guard, for a watch circle of this radius (m).

    The first `LOOK_BACK` samples lack the history that some guards need.
    """
    yield from sensor_checks(bridge, circle)
    yield from _thrusters(bridge)
    yield Finding(Guard.OFF_STATION), bridge.reports(Status.OFF_STATION)
    no_margin, differing = _no_margin(bridge, circle)
    yield Finding(Guard.DRIFT), _drifting(bridge, circle) | no_margin & ~differing
    yield Finding(Guard.DRIFT, cause=_NO_MARGIN), no_margin & differing
    yield Finding(Guard.DRIFT, cause="The position in use has jumped."), _jumped(bridge)
    yield Finding(Guard.THRUST), ever(short_of_thrust(bridge), SHORTFALL_HOLD)
    yield Finding(Guard.SUDDEN_WIND), _sudden_wind(bridge)
    yield Finding(Guard.SUDDEN_SEA), _sudden_sea(bridge)
    yield from _settings(bridge)


def trips(
    bridge: Bridge, circle: float = INNER_RING, limits: OperatingLimits | None = None
) -> NDArray[np.uint32]:
    """Return the bits of the guards that are tripped at each sample. `limits` count if given."""
    bits = np.zeros(bridge.length, dtype=np.uint32)
    for finding, flags in _for_advice(bridge, circle, limits):
        if flags.any():
            bits |= flags * np.uint32(finding.bits)
    return bits


def findings(
    source: Source, start: int, stop: int, limits: OperatingLimits, circle: float = INNER_RING
) -> list[Finding]:
    """Return what the guards found in the ticks [start, stop), if the last of them exists."""
    span = span_at(source, stop - 1)
    if span is None or start >= stop:
        return []
    bridge = Bridge.read(source, max(span[0], start - LOOK_BACK), stop, held=True)
    return in_last(_for_advice(bridge, circle, limits), stop - start)


def _for_advice(bridge: Bridge, circle: float, limits: OperatingLimits | None) -> Checks:
    """Run the guards, and those on any `limits`, as they bear on the advice.

    On a real ship a silent sensor counts as one that is not recorded, unless it takes her position
    or heading with it. The forecast then goes on without it.
    """
    vital = vital_units(bridge)
    for finding, flags in checks(bridge, circle):
        spare = finding.guard is Guard.SENSOR_OUT or finding.unit not in vital
        excused = not bridge.simulated and finding.cause == NO_READING and spare
        yield finding._replace(guard=Guard.UNCONFIRMED) if excused else finding, flags
    if limits:
        yield from _limits_passed(bridge, limits)


def _limits_passed(bridge: Bridge, limits: OperatingLimits) -> Checks:
    for name, limit in limits.warnings().items():
        passed = Finding(
            Guard.LIMIT, cause=f"{QUANTITIES[name].title} has passed its warning limit."
        )
        yield passed, bridge.limited[name] > limit


def _thrusters(bridge: Bridge) -> Checks:
    for index, thruster in enumerate(bridge.thrusters):
        stopped, ordered = bridge.stopped(index), bridge.stopped_by_order(index)
        yield Finding(Guard.THRUSTER, thruster.name, "stopped", index), stopped & ~ordered
        # That is no fault, but the forecast and the worst failure assume that every thruster runs.
        yield Finding(Guard.SETTINGS, thruster.name, "stopped by the operator"), ordered
        straying = _disobeys(bridge, index) & ~stopped
        yield Finding(Guard.THRUSTER, thruster.name, "not following its order", index), straying


def _disobeys(bridge: Bridge, index: int) -> Flags:
    if not any(f"thruster_{index + 1}_{name}" in bridge for name in ("order", "angle_order")):
        return np.zeros(bridge.length, bool)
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


def _drifting(bridge: Bridge, circle: float) -> Flags:
    soon = bridge.slow_drift + np.maximum(change(bridge.slow_drift, _DRIFT_LEAD), 0)
    swinging = always(np.abs(bridge.heading_error) > _HEADING_LIMIT, 5 * SECOND)
    least, times = _DRIFT_GROWTH
    growing = bridge.slow_drift > least + times * mean(bridge.slow_drift, _BEFORE)
    return (bridge.drift > _DRIFT_LIMIT * circle) | (soon > circle) | growing | swinging


def _no_margin(bridge: Bridge, circle: float) -> tuple[Flags, Flags]:
    """Return whether the drift plus the distance between the references may reach the circle.

    The second result says whether the references differ by more than healthy ones do.
    """
    apart = bridge["disagreement"]
    numbers = range(1, len(bridge.vessel.references) + 1)
    uncertainty = np.fmax.reduce([bridge[f"reference_{n}_uncertainty"] for n in numbers])
    unusual = apart > _USUAL_DISAGREEMENT[0] + _USUAL_DISAGREEMENT[1] * uncertainty
    reaching = (apart + bridge.drift > circle) & (bridge.drift <= _DRIFT_LIMIT * circle)
    if unusual.any():
        reaching |= unusual & (apart + _PEAK_OVER_MEAN * mean(bridge.drift, _BEFORE) > circle)
    return reaching, unusual


def _jumped(bridge: Bridge) -> Flags:
    """Whether the position has stepped aside. A small step is slow to show as disagreement."""
    step = magnitude(*(change(change(bridge[axis])) for axis in ("gps_north", "gps_east")))
    least, times = _POSITION_STEP
    jumped = step > least
    if jumped.any():
        jumped &= step > least + times * mean(step, _BEFORE)
        jumped[:2] = False  # The first two fixes have none before them to predict them.
    if jumped.any() and not bridge.simulated:
        from scipy.ndimage import maximum_filter1d  # It takes 15 MB, and is seldom needed.

        # A receiver that rounds its fixes coarsely takes steps of one size all the time.
        before = np.nan_to_num(earlier(step, _STEP_SETTLES))
        usual = maximum_filter1d(before, _BEFORE, origin=(_BEFORE - 1) // 2, mode="nearest")
        jumped &= step > _ROUNDED_STEP * usual
    return jumped


def short_of_thrust(bridge: Bridge) -> Flags:
    """Whether the DP system is short of thrust with a thruster or the power near full.

    It also reports a shortfall while a thruster is only ramping or turning, which does not count.
    """
    near = np.fmax(bridge.limited["thrust"], bridge.limited["power"]) > _NEAR_LIMIT
    if near.any():
        ticks, share = _SHORTFALL
        near &= mean(bridge.reports(Status.SATURATED).astype(np.float32), ticks) > share
    return near


def _sudden_wind(bridge: Bridge) -> Flags:
    if "anemometer_speed" not in bridge:
        return np.zeros(bridge.length, bool)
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
    sudden = (change(height, _BEFORE // 3) > waves) | (change(speed, _BEFORE // 3) > current)
    # A sea that builds this fast outruns the forecast, which has learnt only from slower ones.
    lately = mean(height, _BEFORE // 3)
    before = earlier(lately, 2 * _BEFORE // 3)
    least, times = _WAVE_GROWTH
    return sudden | (lately - before > least + times * noise.wave_height * before)


def _settings(bridge: Bridge) -> Checks:
    turning = np.abs(signed(change(bridge["heading_setpoint"], 10 * SECOND))) > 1
    replanned = np.abs(signed(change(bridge["heading_planned"], PLAN_MINUTES * MINUTE // 4))) > 10
    for cause, changed in {
        POWER_CUT: change(bridge["power_limit"]) < 0,
        "The setpoint has been moved.": bridge.setpoint_moves,
        "A new heading has been ordered.": turning & replanned,
        "The gain has been changed.": np.abs(change(bridge["gain"])) > 0,
    }.items():
        yield Finding(Guard.SETTINGS, cause=cause), changed
