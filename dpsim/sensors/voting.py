"""How the DP system tests its redundant sensors, weighs them and votes among them.

Each sensor has a monitor. `receive` gives it a reading, and `compare` sets that against the
observer's prediction. Every two seconds `vote` runs these tests on each group of sensors:

- Dropout: no reading has come for several of its intervals.
- Freeze: it has repeated one reading for far longer than it ever did while it worked.
- Prediction: a reading was too far from the observer's prediction.
- Variance: its readings scatter far more than those of the quietest sensor.
- Median: it is the odd one out, against two sensors on different principles that agree.
- Divergence: the remaining sensors disagree, and nothing says which is wrong.

GNSS receivers share one principle because they fail together, so they never outvote another
reference. Each gyro and each anemometer is a principle of its own. Nothing here knows whether a
reading is simulated or recorded.
"""

import math
from typing import NamedTuple, get_args

from weather_data.clock import SECOND, STEP

from ..angles import sin_cos, wrap
from ..compiled import Record, block
from ..log.channels import SensorState
from ..vessel import Vessel
from ..vessel.sensors import ReferenceKind
from .instruments import Sensors

VOTE_INTERVAL = 2 * SECOND  # ticks
SELECTED, SILENT, FROZEN, VOTED_OUT, DISPUTED, REJECTED, NOISY = (int(bit) for bit in SensorState)

_DEAD = SILENT | FROZEN
_VOTE_SECONDS = VOTE_INTERVAL * STEP
_SMOOTHING = 20.0  # s over which position references are averaged before they are compared
_QUICK_SMOOTHING = 6.0  # s, for gyros and anemometers, which are less noisy
_SHALLOWEST = 40.0  # m; in less water, a seabed reference's errors shrink no further

# Two sensors disagree beyond an allowance for steady biases plus this many standard deviations.
_SIGMAS = 5.0
_POSITION_ALLOWANCE = 0.3  # m
_HEADING_ALLOWANCE = math.radians(2)
_WIND_ALLOWANCE = 2.0, 0.3  # m/s, plus this share of the wind speed
_CLEAR_MARGIN = 2.0  # The odd one out is this many times as far from its support as the others.
_AGREE_AGAIN = 0.7  # A disagreement ends at this share of the limit that began it.

# A reading is rejected if it is further from the prediction than the first of these, plus the
# second for each metre of wave height, plus some standard deviations of its noise.
_POSITION_GATE = 2.0, 0.5  # m
_HEADING_GATE = math.radians(3.5), math.radians(0.5)
_GATE_SIGMAS = 6.0

_FREEZE = 3.0, 10.0  # s, plus this many times the longest repeat that the sensor has had
_CHANGES_TO_LEARN = 20  # The freeze test starts after this many votes at which the reading was new.
_REPEAT_DECAY = math.exp(-_VOTE_SECONDS / 3600)  # The longest repeat is forgotten over an hour.
_NOISY = 3.0, 0.5  # times a reference's stated noise, and at least this many metres


class Monitor(Record):
    """What the DP system knows about one sensor.

    The `first` and `second` parts of a reading are north and east (m) for a position reference,
    heading (rad) and nothing for a gyro, and speed (m/s) and angle (rad) for an anemometer.
    """

    # From the vessel file.
    principle: int
    gnss: bool
    interval: float  # s between readings
    share: float  # of each new reading in the smoothed residual
    x: float  # m, a reference's place on board
    y: float
    offset_first: float
    offset_second: float
    to_10_m: float  # the wind at 10 m, divided by the wind at an anemometer's height
    seabed: bool  # whether the errors below are for 100 m of water, and grow with depth
    noise: float  # standard deviation from reading to reading
    wander: float  # standard deviation of the slow error
    smoothed_error: float  # standard deviation of both, once the noise is smoothed
    # The latest reading.
    first: float
    second: float
    fresh: bool  # whether it has just come, and is not a suspicious repeat
    north: float  # m, a reference's fix moved to midships
    east: float
    # What has happened since the last vote.
    heard: bool
    changed: bool
    missed: bool  # whether a reading failed the prediction test
    # What the tests remember.
    residual_first: float  # the reading minus the prediction, smoothed
    residual_second: float
    last_first: float  # the same for the last reading that passed, unsmoothed
    last_second: float
    scatter: float  # the variance of a reading, estimated from the steps between readings
    silence: float  # s without a reading
    repeat: float  # s for which the reading has stayed the same
    longest_repeat: float
    changes: int
    support: float  # disagreement with the closest sensor on another principle; 1 is the limit
    nearest: float  # squared distance from the closest other sensor
    # The result of the vote.
    size: float  # the factor on its stated errors at this depth
    gate: float  # the furthest that a reading may be from the prediction
    state: int
    weight: float
    uncertainty: float  # standard deviation of the smoothed residual


class Monitors(NamedTuple):
    """The monitors of each group of sensors, in the order of the vessel file."""

    references: list[Monitor]
    gyros: list[Monitor]
    anemometers: list[Monitor]


def interval_of(rate: float | None) -> int:
    """Return the ticks between a sensor's readings: 1, 2 or 4, whichever is nearest its `rate`."""
    return 2 ** max(0, round(math.log2(SECOND / (rate or SECOND))))


def monitors_of(vessel: Vessel, dt: float) -> Monitors:
    """Return monitors for a DP system that takes a step every `dt` seconds."""

    def monitor(rate: float | None, smoothing: float, **fields: float) -> Monitor:
        ticks = interval_of(rate)
        share = ticks * dt / smoothing
        made = Monitor(interval=ticks * STEP, share=share, **fields)
        made.smoothed_error = math.sqrt(made.wander**2 + 0.5 * share * made.noise**2)
        made.state, made.weight, made.size, made.gate = SELECTED, 1, 1, math.inf
        return made

    references = []
    for each in vessel.references:
        rate, noise, wander, _ = each.accuracy(vessel.sensors)
        references.append(
            monitor(
                rate,
                _SMOOTHING,
                principle=get_args(ReferenceKind).index(each.kind),
                gnss=each.kind == "gnss",
                x=each.x,
                y=each.y,
                offset_first=each.offset[0],
                offset_second=each.offset[1],
                seabed=each.reaches_seabed,
                noise=noise,
                wander=wander,
            )
        )
    gyros = (
        monitor(
            each.rate,
            _QUICK_SMOOTHING,
            principle=index,
            offset_first=math.radians(each.offset),
            noise=math.radians(each.noise or vessel.sensors.gyro),
        )
        for index, each in enumerate(vessel.gyros)
    )
    anemometers = (
        monitor(
            each.rate,
            _QUICK_SMOOTHING,
            principle=index,
            offset_second=math.radians(each.offset),
            to_10_m=1 / each.wind_factor,
            noise=each.noise or vessel.sensors.wind_speed,
        )
        for index, each in enumerate(vessel.anemometers)
    )
    return Monitors(*map(Monitor.table, (references, gyros, anemometers)))


@block
def depth_factor(seabed: bool, depth: float) -> float:
    """Return the factor on a reference's stated errors in water of this depth (m)."""
    return max(depth, _SHALLOWEST) * 0.01 if seabed else 1.0


@block
def receive(monitor: Monitor, first: float, second: float) -> None:
    """Take in a reading. A repeat is not used if the sensor has never repeated itself before."""
    changed = first != monitor.first or second != monitor.second
    monitor.first, monitor.second = first, second
    monitor.heard = True
    monitor.changed |= changed
    monitor.fresh = changed or monitor.longest_repeat > 0 or monitor.changes < _CHANGES_TO_LEARN


@block
def compare(monitor: Monitor, off_first: float, off_second: float) -> bool:
    """Note how far a fresh reading is from the prediction, and say whether it may be used."""
    monitor.fresh = False
    monitor.residual_first += monitor.share * (off_first - monitor.residual_first)
    monitor.residual_second += monitor.share * (off_second - monitor.residual_second)
    if off_first * off_first + off_second * off_second > monitor.gate**2:
        monitor.missed = True
        return False
    step_first, step_second = off_first - monitor.last_first, off_second - monitor.last_second
    monitor.last_first, monitor.last_second = off_first, off_second
    variance = 0.25 * (step_first * step_first + step_second * step_second)
    monitor.scatter += monitor.share * (variance - monitor.scatter)
    return monitor.state & SELECTED != 0


@block
def use_wind(anemometers: list[Monitor], sensors: Sensors) -> None:
    """Put the wind of the anemometer that has all the weight into use."""
    for monitor in anemometers:
        if monitor.weight > 0:
            sensors.wind_speed = monitor.first * monitor.to_10_m
            sensors.wind_angle = monitor.second - monitor.offset_second


@block
def vote(monitors: Monitors, sensors: Sensors) -> None:
    """Test every sensor, and set its state and its weight. Call it every `VOTE_INTERVAL`."""
    references, gyros, anemometers = monitors
    has_gnss = gnss_heard = any_heard = False
    for monitor in references:
        monitor.size = depth_factor(monitor.seabed, sensors.depth)
        _set_gate(monitor, _POSITION_GATE, sensors.wave_height)
        _test_alone(monitor)
        heard = not monitor.state & SILENT
        has_gnss |= monitor.gnss
        gnss_heard |= monitor.gnss and heard
        any_heard |= heard
    sensors.no_gnss, sensors.no_fixes = has_gnss and not gnss_heard, not any_heard
    _test_scatter(references)
    sensors.disagreement = _test_agreement(references, _POSITION_ALLOWANCE)
    _weigh(references)

    for monitor in gyros:
        _set_gate(monitor, _HEADING_GATE, sensors.wave_height)
        _test_alone(monitor)
    _test_agreement(gyros, _HEADING_ALLOWANCE)
    _choose_first(gyros)

    for monitor in anemometers:
        _test_alone(monitor)
        # The wind has no prediction, so the smoothed wind vector serves as the residual.
        sin, cos = sin_cos(wrap(monitor.second - monitor.offset_second))
        speed, share = monitor.first * monitor.to_10_m, _VOTE_SECONDS / _QUICK_SMOOTHING
        monitor.residual_first += share * (speed * cos - monitor.residual_first)
        monitor.residual_second += share * (speed * sin - monitor.residual_second)
    _test_agreement(anemometers, _WIND_ALLOWANCE[0] + _WIND_ALLOWANCE[1] * sensors.wind_speed)
    _choose_first(anemometers)


@block
def _set_gate(monitor: Monitor, gate: tuple[float, float], wave_height: float) -> None:
    monitor.gate = gate[0] + gate[1] * wave_height + _GATE_SIGMAS * monitor.size * monitor.noise


@block
def _test_alone(monitor: Monitor) -> None:
    """Run the dropout, freeze and prediction tests, which need no other sensor."""
    state = monitor.state & (VOTED_OUT | DISPUTED)  # `_test_agreement` clears these.
    monitor.silence = 0.0 if monitor.heard else monitor.silence + _VOTE_SECONDS
    if monitor.changed:
        if not monitor.state & FROZEN:
            monitor.longest_repeat = max(monitor.longest_repeat * _REPEAT_DECAY, monitor.repeat)
        monitor.repeat = 0.0
        monitor.changes += 1
    elif monitor.heard:
        monitor.repeat += _VOTE_SECONDS
    usual = _FREEZE[0] + _FREEZE[1] * monitor.longest_repeat
    if monitor.silence > 2 * monitor.interval:
        state = SILENT
    elif monitor.repeat > usual and monitor.changes >= _CHANGES_TO_LEARN:
        state = FROZEN
    elif monitor.missed:
        state |= REJECTED
    monitor.state = state
    monitor.heard = monitor.changed = monitor.missed = False
    monitor.uncertainty = monitor.size * monitor.smoothed_error


@block
def _test_scatter(references: list[Monitor]) -> None:
    """Run the variance test. Wave motion scatters all alike, so the quietest is the yardstick."""
    least, its_interval = math.inf, STEP
    for monitor in references:
        if monitor.scatter < least and not monitor.state & _DEAD:
            least, its_interval = monitor.scatter, monitor.interval
    for monitor in references:
        # The waves move the vessel further between the readings of a slower reference.
        excess = monitor.scatter - 3 * least * max(monitor.interval / its_interval, 1) ** 2
        limit = max(_NOISY[0] * monitor.size * monitor.noise, _NOISY[1])
        if excess > limit * limit and not monitor.state & _DEAD:
            monitor.state |= NOISY
            monitor.uncertainty = math.sqrt(monitor.uncertainty**2 + 0.5 * monitor.share * excess)


@block
def _squared_distance(one: Monitor, other: Monitor) -> float:
    first = one.residual_first - other.residual_first
    second = one.residual_second - other.residual_second
    return first * first + second * second


@block
def _limit(one: Monitor, other: Monitor, allowance: float) -> float:
    """Return the distance beyond which two sensors disagree."""
    limit = allowance + _SIGMAS * math.sqrt(one.uncertainty**2 + other.uncertainty**2)
    return limit * _AGREE_AGAIN if (one.state | other.state) & (VOTED_OUT | DISPUTED) else limit


@block
def _test_agreement(group: list[Monitor], allowance: float) -> float:
    """Run the median and divergence tests, and select the sensors that may be used.

    Returns the largest distance between two selected sensors on different principles.
    """
    for monitor in group:
        monitor.nearest = math.inf
    odd = 0
    disputed, largest = _compare_pairs(group, allowance, odd)
    if disputed:
        odd = _odd_ones(group, allowance)
        disputed, largest = _compare_pairs(group, allowance, odd)
    for index in range(len(group)):
        monitor = group[index]
        monitor.state &= ~(VOTED_OUT | DISPUTED)
        if odd & 1 << index:
            monitor.state |= VOTED_OUT
        elif not monitor.state & _DEAD:
            monitor.state |= SELECTED | DISPUTED if disputed else SELECTED
    return largest


@block
def _compare_pairs(group: list[Monitor], allowance: float, odd: int) -> tuple[bool, float]:
    """Say whether any two sensors disagree, and how far apart two principles are at most.

    The sensors with a bit in `odd` are left out. Each of the others notes its `nearest` neighbour.
    """
    disputed, largest = False, 0.0
    for i in range(len(group)):
        for j in range(i):
            one, other = group[i], group[j]
            if not ((one.state | other.state) & _DEAD or odd & (1 << i | 1 << j)):
                squared = _squared_distance(one, other)
                one.nearest, other.nearest = min(one.nearest, squared), min(other.nearest, squared)
                disputed |= squared > _limit(one, other, allowance) ** 2
                if one.principle != other.principle:
                    largest = max(largest, squared)
    return disputed, math.sqrt(largest)


@block
def _discord(one: Monitor, other: Monitor, allowance: float) -> float:
    """Return the distance between two sensors, divided by the limit at which they disagree."""
    return math.sqrt(_squared_distance(one, other)) / _limit(one, other, allowance)


@block
def _odd_ones(group: list[Monitor], allowance: float) -> int:
    """Return a bit for each sensor that disagrees with one that has clearly better support."""
    for one in group:
        one.support = math.inf
        for other in group:
            if one.principle != other.principle and not (one.state | other.state) & _DEAD:
                one.support = min(one.support, _discord(one, other, allowance))
    odd = 0
    for index in range(len(group)):
        one = group[index]
        was_out = one.state & VOTED_OUT != 0
        for other in group:
            if (one.state | other.state) & _DEAD or _discord(one, other, allowance) <= 1:
                continue
            clearly = max((1 if was_out else _CLEAR_MARGIN) * other.support, 1 / _CLEAR_MARGIN)
            outvoted = other.support <= 1 and one.support > clearly
            # Losing the majority does not rehabilitate a sensor that nothing agrees with.
            still_out = was_out and one.support > 1 and not other.state & VOTED_OUT
            if outvoted or still_out:
                odd |= 1 << index
    return odd


@block
def _weigh(references: list[Monitor]) -> None:
    """Weigh each selected reference by 1 / variance, counting its distance from the nearest other.

    So a reference that starts to creep loses its weight before it is voted out.
    """
    total = 0.0
    for monitor in references:
        monitor.weight = 0.0
        if monitor.state & SELECTED:
            variance = monitor.size**2 * (monitor.noise**2 + monitor.wander**2) + 1e-6
            variance += monitor.scatter if monitor.state & NOISY else 0.0
            apart = monitor.nearest if monitor.nearest < math.inf else 0.0
            monitor.weight = 1 / (variance + apart)
            total += monitor.weight
    for monitor in references:
        monitor.weight /= max(total, 1e-30)


@block
def _choose_first(group: list[Monitor]) -> None:
    """Give all the weight to the first selected sensor."""
    chosen = False
    for monitor in group:
        monitor.weight = 1.0 if monitor.state & SELECTED and not chosen else 0.0
        chosen |= monitor.weight > 0
