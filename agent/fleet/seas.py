"""Weather far more varied than one site's, made from a stretch of that site's records.

The stretch is sped up, turned, given a swell and a current of its own, made as ragged as a buoy's
records, and scaled until the vessel is near her limits.
"""

import numpy as np
from numpy.random import Generator

from dpsim import Vessel
from weather_data import Weather
from weather_data.angles import bearing
from weather_data.clock import HOUR, MINUTE, to_times
from weather_data.prepare.estimates import STREAM, tidal_stream
from weather_data.spans import Span
from weather_data.variables import Floats, Means, Ticks, make_records

from ..features.loading import group_share
from .draws import between, happens

_INTERVALS = 10, 30, 60, 60  # minutes between records
_FASTEST = 3.0  # The records pass up to this many times faster, which makes seas build quickly.
# The weather is scaled until its severity is in this range at the 80th percentile. Severity is the
# feature `group_share`, or Hs divided by `_LIMITING_SEA` if that is more.
_SEVERITY = 0.22, 1.5
_LIMITING_SEA = 4.5  # m of Hs, in which long waves alone carry any vessel 5 m to and fro
_SCALES = np.geomspace(0.3, 3.0, 16)  # the factors on the wind that are tried
_STRONGEST_WIND, _HIGHEST_SEA = 35.0, 13.0  # m/s and m
_SWELL_PERIODS = 7.0, 18.0  # s
_LONGEST_PERIOD = 22.0  # s
_STEEPEST = 3.2  # the least Tp / sqrt(Hs) in s/sqrt(m), which is a steepness of 1 in 16
_DEPTHS = 20.0, 300.0  # m
# The largest standard deviation of the jitter from one record to the next.
_JITTER = {"wind_speed": 0.1, "wave_height": 0.1, "wave_period": 0.18}  # shares
_TURN_JITTER = {"wind_direction": 12.0, "wave_direction": 25.0}  # degrees
_NOTE = "The weather is made from the credited records, but turned, scaled and added to at random."


def widened(
    random: Generator, site: Weather, allowed: Span, length: int, vessel: Vessel
) -> Weather:
    """Return `length` ticks of weather for `vessel`, made from `site` within the ticks `allowed`.

    It begins at the time that its stretch of `site` does.
    """
    pace = between(random, 1, _FASTEST) if happens(random, 0.4) else 1.0
    latest = allowed[1] - round(_FASTEST * (length + HOUR))
    start = int(random.integers(allowed[0], latest)) // HOUR * HOUR
    interval = int(random.choice(_INTERVALS)) * MINUTE
    ticks = start + np.arange(0, length + interval, interval)
    means = _turned(random, site.means(start + pace * (ticks - start)))
    if happens(random, 0.5):
        means = _with_swell(random, means, ticks)
    if happens(random, 0.25):
        means = _with_front(random, means, ticks)
    means = _with_current(random, means, ticks)
    if happens(random, 0.7):
        means = _jittered(random, means)
    headings = random.uniform(0, 360, len(ticks))
    tried = [_scaled(means, scale) for scale in _SCALES]
    together = Means(*np.concatenate(tried, axis=1))
    shares = group_share(vessel, together, np.tile(headings, len(tried)))
    shares = np.maximum(shares, together.wave_height / _LIMITING_SEA).reshape(len(tried), -1)
    severity = np.maximum.accumulate(np.quantile(shares, 0.8, axis=1))
    chosen = _scaled(means, np.interp(between(random, *_SEVERITY), severity, _SCALES))
    origin = {"credits": site.credits, "notes": [_NOTE]}
    records = make_records(
        to_times(ticks), chosen._asdict(), anemometer_height=10.0, tide=False, **origin
    )
    return Weather(records)


def _turned(random: Generator, means: Means) -> Means:
    """Turn and mirror the weather, and change the sea that goes with its wind."""
    turn, hand = random.uniform(0, 360), random.choice([-1, 1])
    height = between(random, 0.5, 1.6)
    return means._replace(
        wind_direction=bearing(turn + hand * means.wind_direction),
        wave_direction=bearing(turn + hand * means.wave_direction + random.normal(0, 15)),
        wave_height=height * means.wave_height,
        wave_period=height**0.5 * between(random, 0.75, 1.3) * means.wave_period,
        depth=np.full(len(means.depth), between(random, *_DEPTHS)),
    )


def _with_swell(random: Generator, means: Means, ticks: Ticks) -> Means:
    """Add a swell that rises and falls. The period and direction are those of the higher sea."""
    phase = 2 * np.pi * (random.random() + ticks / (between(random, 12, 96) * HOUR))
    swell = means.wave_height.mean() * between(random, 0.6, 3) * (1 + 0.4 * np.sin(phase))
    period = random.uniform(*_SWELL_PERIODS) * (1 + 0.1 * np.cos(phase))
    higher = swell > means.wave_height
    return means._replace(
        wave_height=np.hypot(means.wave_height, swell),
        wave_period=np.where(higher, period, means.wave_period),
        wave_direction=np.where(higher, random.uniform(0, 360), means.wave_direction),
    )


def _with_front(random: Generator, means: Means, ticks: Ticks) -> Means:
    """Let the wind, the sea or both be lower at first, and build within four hours."""
    begins = random.uniform(ticks[0], ticks[-1])
    before = np.interp(ticks, [begins, begins + between(random, 0.5, 4) * HOUR], [1, 0])
    wind, sea = (random.uniform(0.3, 1) ** before for _ in range(2))
    return means._replace(
        wind_speed=wind * means.wind_speed,
        wind_direction=bearing(means.wind_direction + random.normal(0, 40) * before),
        wave_height=sea * means.wave_height,
    )


def _with_current(random: Generator, means: Means, ticks: Ticks) -> Means:
    """Replace the current by a tidal stream and a steady flow, each of any direction."""
    speed, direction = tidal_stream(ticks)
    tidal, steady = np.exp(2j * np.pi * random.random(2))
    flow = between(random, 0.1, 1.3) / STREAM * speed * tidal * np.exp(1j * np.radians(direction))
    flow += between(random, 0.02, 0.7) * steady
    return means._replace(
        current_speed=np.abs(flow), current_direction=bearing(np.angle(flow, deg=True))
    )


def _jittered(random: Generator, means: Means) -> Means:
    def noise(most: float) -> Floats:
        return random.normal(0, random.uniform(0, most), len(means.depth))

    sizes = {name: getattr(means, name) * np.exp(noise(most)) for name, most in _JITTER.items()}
    turns = {n: bearing(getattr(means, n) + noise(most)) for n, most in _TURN_JITTER.items()}
    return means._replace(**sizes, **turns)


def _scaled(means: Means, scale: float) -> Means:
    """Multiply the wind by `scale`, and let the sea grow with it and the current a little."""
    height = np.minimum(means.wave_height * scale**1.3, _HIGHEST_SEA)
    shortest = np.maximum(_STEEPEST * np.sqrt(height), 2)
    return means._replace(
        wind_speed=np.minimum(means.wind_speed * scale, _STRONGEST_WIND),
        wave_height=height,
        wave_period=np.clip(means.wave_period * scale**0.35, shortest, _LONGEST_PERIOD),
        current_speed=means.current_speed * min(scale, 1) ** 0.5,
    )
