"""Simulate a described vessel in the weather that she measured, to compare the two footprints."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dpsim import Scenario, Vessel
from dpsim.capability import scale
from dpsim.engine.run import settled
from dpsim.scenario import GAINS, HeadingPlan
from dpsim.simulation import prepare
from weather_data import VARIABLES, Weather
from weather_data.prepare import estimates

from ..bridge.signals import Bridge
from ..bridge.trailing import Series
from ..predictor.cases import SLOT
from .footprint import Quarter, drift_on_station

RUNS = 12  # for each pair of a band of wind and a band of waves

# What is assumed where a quarter of an hour lacks each of these.
_ASSUMED = {
    "wave_height": (
        "The waves are those that DNV-ST-0111 pairs with the wind. That is an open sea, and too "
        "much for sheltered water."
    ),
    "wave_period": "The waves' period is that of a fully developed sea.",
    "wave_direction": "The waves come from where the wind does.",
    "current_speed": "There is no current.",
    "depth": f"The water is {estimates.DEPTH:g} m deep.",
    "gain": "The controller's gain is medium.",
}


def can_simulate(quarter: Quarter) -> bool:
    return not math.isnan(quarter.heading + quarter.wind_speed + quarter.wind_direction)


def assumptions(quarters: Sequence[Quarter]) -> list[str]:
    """Say what is assumed in simulating `quarters`."""
    return [
        text
        for name, text in _ASSUMED.items()
        if any(math.isnan(getattr(each, name)) for each in quarters)
    ]


def chosen(quarters: Sequence[Quarter]) -> Iterator[Quarter]:
    """Yield `RUNS` of `quarters`, spread evenly over their winds. Some may be repeated."""
    ordered = sorted(quarters, key=lambda each: each.wind_speed)
    return (ordered[(2 * run + 1) * len(ordered) // (2 * RUNS)] for run in range(RUNS))


def simulated_drift(vessel: Vessel, quarter: Quarter, seed: int) -> Series:
    """Return the drift (m) that `vessel` would measure on station in the weather of `quarter`."""
    gain = "medium" if math.isnan(quarter.gain) else GAINS[round(np.clip(quarter.gain, 0, 2))]
    scenario = Scenario(gain=gain, heading=HeadingPlan(mode="fixed", heading=quarter.heading))
    setup = prepare(weather=_weather(quarter), vessel=vessel, scenario=scenario, seed=seed)
    samples = settled(setup, setup.start)[0].advance(SLOT)
    return drift_on_station(Bridge(vessel, samples, SLOT))


def _weather(quarter: Quarter) -> Weather:
    means: dict[str, Any] = {
        name: float(np.clip(value, kind.lowest, kind.highest))
        for name, kind in VARIABLES.items()
        if not math.isnan(value := getattr(quarter, name))
    }
    usual = np.interp(quarter.wind_speed, scale.WIND_SPEED, scale.WAVE_HEIGHT)
    height = means.setdefault("wave_height", float(usual))
    means.setdefault("wave_period", float(estimates.period_from_height(height)))
    means.setdefault("depth", estimates.DEPTH)
    return Weather.steady(**means)
