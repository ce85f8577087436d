"""How the DP system tests its redundant sensors, weighs them and votes among them.

Each sensor has a `Monitor`, which sets its readings against the observer's prediction.
Every two seconds `vote` runs these tests on each group of sensors:

- Dropout: no reading has come for several of its intervals.
- Freeze: it has repeated one reading for far longer than it ever did while it worked.
- Prediction: a reading was too far from the observer's prediction.
- Variance: its readings scatter far more than those of the quietest sensor.
- Median: it is the odd one out, against two sensors on different principles that agree.
- Divergence: the remaining sensors disagree, and nothing says which is wrong.

GNSS receivers share one principle because they fail together, so they never outvote another
reference. Each gyro and each anemometer is a principle of its own. Nothing here knows whether a
reading is simulated or recorded.

A sensor that the operator has deselected is still set against the prediction. So when it is
selected again, it is judged at once by all of its error.
"""

import math

from weather_data.clock import SECOND, STEP

from ..angles import sin_cos, wrap
from ..compiled import block
from ..vessel import Vessel
from .instruments import Sensors
from .monitor import (
    CHANGES_TO_LEARN,
    DESELECTED,
    DISPUTED,
    FROZEN,
    NOISY,
    QUICK_SMOOTHING,
    REJECTED,
    SELECTED,
    SILENT,
    VOTED_OUT,
    Monitor,
    Monitors,
    depth_factor,
    monitors_of,
)

VOTE_INTERVAL = 2 * SECOND  # ticks

_DEAD = SILENT | FROZEN | DESELECTED  # Such a sensor is neither used nor has a vote.
_VOTE_SECONDS = VOTE_INTERVAL * STEP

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
_FREEZE_UNLEARNED = 300.0  # s, until it is known how often the sensor repeats itself
_REPEAT_DECAY = math.exp(-_VOTE_SECONDS / 3600)  # The longest repeat is forgotten over an hour.
_NOISY = 3.0, 0.5  # times a reference's stated noise, and at least this many metres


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
        speed, share = monitor.first * monitor.to_10_m, _VOTE_SECONDS / QUICK_SMOOTHING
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
    if monitor.changes < CHANGES_TO_LEARN:
        usual = max(usual, _FREEZE_UNLEARNED)
    if monitor.silence > 2 * monitor.interval:
        state = SILENT
    elif monitor.repeat > usual:
        state = FROZEN
    elif monitor.missed:
        state |= REJECTED
    monitor.state = state | monitor.barred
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


def agreeing_distance(vessel: Vessel, one: int, other: int, depth: float) -> float:
    """Return the metres within which two references that have disagreed agree again.

    `one` and `other` are indices of the vessel's references, and `depth` is in metres.
    """
    monitors = monitors_of(vessel, STEP).references
    for monitor in monitors:
        monitor.state = DISPUTED
        monitor.uncertainty = depth_factor(monitor.seabed, depth) * monitor.smoothed_error
    return _limit(monitors[one], monitors[other], _POSITION_ALLOWANCE)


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
                if squared > (_AGREE_AGAIN * allowance) ** 2:  # No limit is lower than this.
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
            # A sensor that was voted out stays out until another sensor agrees with it.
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
