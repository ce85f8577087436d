"""The weather at the vessel: the recorded weather plus the scenario's changes and squalls."""

import numpy as np
from numpy.typing import NDArray

from weather_data.angles import wrap_in_place
from weather_data.clock import MINUTE
from weather_data.synthesis import Series, synthesise
from weather_data.variables import VARIABLES, Means, is_direction

from .events import CurrentSurge, Squall, WeatherChange
from .schedule import FADE, Occurrence
from .setup import Setup

# An event can affect the weather for this many ticks after its end: the longest ramp, plus one
# block of synthesised weather.
AFTERMATH = (1440 + 70) * MINUTE
_GUSTY_FROM = 1.0  # m/s; in a lighter mean wind, a squall is added without gusts


def felt_weather(setup: Setup, events: list[Occurrence], start: int, stop: int) -> Series:
    """Return the 2 Hz weather in the ticks [start, stop).

    `events` must include all that were under way from `start - AFTERMATH` on.
    """

    def means(ticks: NDArray[np.int64]) -> Means:
        mean = setup.weather.means(ticks)
        for occurrence in events:
            if isinstance(occurrence.event, WeatherChange):
                mean = _changed(mean, ticks, occurrence, occurrence.event)
        return mean

    series = synthesise(means, setup.noise, start, stop)
    for when in events:
        if isinstance(when.event, CurrentSurge) and when.start < stop and when.stop > start:
            _add_surge(series, start, when, when.event)
    squalls = [
        (each, each.event)
        for each in events
        if isinstance(each.event, Squall) and each.start < stop and each.stop > start
    ]
    if not squalls:
        return series
    minutes = np.arange(start - start % MINUTE, stop, MINUTE)
    mean = np.maximum(means(minutes).wind_speed, _GUSTY_FROM)
    mean = np.repeat(mean, MINUTE)[start % MINUTE :][: stop - start]
    gusts = np.where(mean > _GUSTY_FROM, np.clip(series.wind_speed / mean, 0.5, 1.5), 1)
    for when, squall in squalls:
        first, last = max(when.start, start), min(when.stop, stop)
        ticks, during = np.arange(first, last), slice(first - start, last - start)
        strength = _strength(ticks, when, squall)
        series.wind_speed[during] += squall.wind * strength * gusts[during]
        series.wind_direction[during] += squall.veer * strength
        wrap_in_place(series.wind_direction[during])
    return series


def _add_surge(series: Series, start: int, when: Occurrence, surge: CurrentSurge) -> None:
    """Add a surge to the current of `series`, which begins at the tick `start`."""
    ticks = np.arange(max(when.start, start), min(when.stop, start + len(series.current_speed)))
    during = ticks - start
    speed, direction = series.current_speed[during], series.current_direction[during]
    current = speed * np.exp(1j * np.radians(direction, dtype=float))
    extra = surge.speed * np.exp(1j * np.radians(surge.direction or 0))
    current = current + extra * _strength(ticks, when, surge)
    series.current_speed[during] = np.abs(current)
    series.current_direction[during] = np.angle(current, deg=True) % 360


def _changed(
    mean: Means, ticks: NDArray[np.int64], when: Occurrence, event: WeatherChange
) -> Means:
    """Blend the mean weather towards the event's values, and back again after it."""
    # The means are interpolated between whole minutes. A change starts on the next whole minute, so
    # that it cannot alter samples from before it.
    start, stop = (tick + -tick % MINUTE for tick in (when.start, when.stop))
    ramp = event.ramp * MINUTE
    weight = np.clip((ticks - start) / ramp, 0, 1) * np.clip(1 - (ticks - stop) / ramp, 0, 1)
    changed = {}
    for name in VARIABLES:
        if (target := getattr(event, name, None)) is not None:
            value = getattr(mean, name)
            if is_direction(name):
                # `angles.signed` rounds differently, and stored logs must repeat bit for bit.
                changed[name] = (value + weight * ((target - value + 180) % 360 - 180)) % 360
            else:
                changed[name] = value + weight * (target - value)
    return mean._replace(**changed)


def _strength(
    ticks: NDArray[np.int64], when: Occurrence, squall: Squall | CurrentSurge
) -> NDArray[np.float64]:
    """Return an event's strength at `ticks`. It rises from 0 to 1 and falls, in half cosines."""
    age, length = ticks - when.start, round(squall.duration * MINUTE)
    peak = min(squall.rise * MINUTE, length / 2)
    phase = np.interp(age, [0, peak, length], [0, 1, 0])
    if squall.cut_short:
        phase *= np.interp(age - round(squall.cut_short * MINUTE), [0, FADE], [1, 0])
    return np.sin(np.pi / 2 * phase) ** 2
