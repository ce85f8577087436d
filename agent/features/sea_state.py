"""The mean weather, estimated from noisy sensors and gusting wind."""

from typing import NamedTuple

import numpy as np

from dpsim.log.source import magnitude
from weather_data.angles import signed
from weather_data.clock import SECOND

from ..bridge.signals import RADIANS, Bridge, components
from ..bridge.trailing import Series, earlier, mean, peak
from ..drift import HORIZON
from .minutely import average, largest, last, thinned

_LONG = 30  # minutes
# How far a mean over so many minutes may stray from the long one, in standard deviations of one
# reading. Averaging gains little, as gusts and the wave sensor's errors last for minutes.
_STRAY = {10: 1.7, 3: 2.4, 1: 3.0}
GUSTINESS = 0.15, 0.09  # m/s, and share of the wind: how far a minute's mean wind strays
_CURRENT_READING = 10 * SECOND


class SeaState(NamedTuple):
    """One value a minute. Each vector points to where the flow comes from."""

    wind_north: Series  # m/s
    wind_east: Series
    current_north: Series  # m/s
    current_east: Series
    wave_north: Series  # of about unit length
    wave_east: Series
    wave_height: Series  # m
    wave_period: Series  # s

    def over(self, minutes: int) -> SeaState:
        return SeaState(*(mean(each, minutes) for each in self))


class Estimates(NamedTuple):
    each_minute: SeaState
    best: SeaState


def sea_state(bridge: Bridge) -> tuple[Estimates, dict[str, Series]]:
    """Return the weather for the load estimates, and the features that describe it."""
    raw = _each_minute(bridge)
    best = _best(raw, bridge)
    heading = last(bridge["heading_setpoint" if "heading_setpoint" in bridge else "gyro_heading"])

    def off_bow(north: Series, east: Series) -> Series:
        bearing = np.divide(np.arctan2(east, north), RADIANS, dtype=np.float32)
        return np.abs(signed(bearing - heading))

    wind = magnitude(raw.wind_north, raw.wind_east)
    return Estimates(raw, best), {
        "wind_speed": magnitude(best.wind_north, best.wind_east),
        "wind_speed_1": wind,
        "wind_peak_15": peak(largest(bridge["anemometer_speed"]), 15),
        "wind_trend": mean(wind, 10) - mean(wind, 60),
        "wind_off_bow": off_bow(best.wind_north, best.wind_east),
        "wave_height": best.wave_height,
        "wave_trend": mean(raw.wave_height, 15) - mean(raw.wave_height, 60),
        "wave_period": best.wave_period,
        "wave_off_bow": off_bow(best.wave_north, best.wave_east),
        "current_speed": magnitude(best.current_north, best.current_east),
        "current_off_bow": off_bow(best.current_north, best.current_east),
        "depth": last(bridge["measured_depth"]),
    }


def _each_minute(bridge: Bridge) -> SeaState:
    speed, going_to = (
        thinned(bridge[f"measured_current_{name}"], _CURRENT_READING)
        for name in ("speed", "direction")
    )
    current = [average(part, _CURRENT_READING) for part in components(-speed, going_to)]
    return SeaState(
        average(bridge.wind[0]),
        average(bridge.wind[1]),
        current[0],
        current[1],
        *components(1.0, last(bridge["measured_wave_direction"])),
        last(bridge["measured_wave_height"]),
        last(bridge["measured_wave_period"]),
    )


def _best(raw: SeaState, bridge: Bridge) -> SeaState:
    noise, latest = bridge.vessel.sensors, raw.over(3)
    gusts = GUSTINESS[0] + GUSTINESS[1] * magnitude(latest.wind_north, latest.wind_east)
    return SeaState(
        _settled(raw.wind_north, gusts),
        _settled(raw.wind_east, gusts),
        _carried_on(latest.current_north),
        _carried_on(latest.current_east),
        _settled(raw.wave_north, noise.wave_direction * RADIANS),
        _settled(raw.wave_east, noise.wave_direction * RADIANS),
        _settled(raw.wave_height, noise.wave_height * latest.wave_height),
        _settled(raw.wave_period, noise.wave_period * latest.wave_period),
    )


def _settled(readings: Series, noise: Series | np.float32) -> Series:
    """Return the long mean, kept within the noise of the shorter ones so as to follow a front."""
    estimate = mean(readings, _LONG)
    for window, sigmas in _STRAY.items():
        recent, margin = mean(readings, window), noise * sigmas
        estimate = np.clip(estimate, recent - margin, recent + margin)
    return estimate


def _carried_on(current: Series) -> Series:
    """Extrapolate the current to the middle of the horizon, which the smooth tide allows."""
    return current + (current - earlier(current, HORIZON)) / 2
