"""Compare the thrust in use with the load of the measured weather, to find wear or a misread sea.

Over half an hour the two must balance in surge, sway and yaw. Three numbers cannot reveal many
faults at once, so each single explanation of the difference is tried, and the likeliest is kept.
"""

from typing import NamedTuple

import numpy as np

from ..bridge.signals import Bridge
from ..features.capability import Table
from ..features.loading import Balance, reported_loads, running_thrusters
from ..features.minutely import by_minute, last
from ..features.sea_state import SeaState

_MINUTES = 30
_FEWEST_MINUTES = 10
# Standard deviations of half an hour's mean on a sound ship, each as a share of the load named.
_WAVE_SENSOR = 0.08  # the wave load, by the errors of the wave sensor
_WAVE_GROUPS = 0.10  # the wave load, by the groups that happened to come
_ANY_AXIS = 0.03  # all loads together, in any direction
_FLOOR = 0.002  # the thrust of all thrusters, in any direction
_FAULT = 0.6  # the load that a fault bears on
_FAULT_ODDS = 0.01  # of each explanation against a sound ship, before the loads are seen
_FACTORS = 0.25, 9.0  # the least and the most that a measured load is multiplied by


class Correction(NamedTuple):
    """The factors on two measured loads, and the share of each thruster's thrust that is lost."""

    current: float
    waves: float
    wear: tuple[float, ...]


def check_loads(bridge: Bridge, weather: SeaState) -> Correction:
    """Return what makes the thrust balance the `weather` that was measured in each minute."""
    vessel = bridge.vessel
    heading = last(bridge["heading_setpoint"]) + by_minute(bridge.heading_error).mean(axis=1)
    balance = Balance(vessel, weather, heading, running_thrusters(bridge))
    of_weather = [balance.wind, balance.steady - balance.wind, balance.waves]
    # The shape is (sources, minutes, axes). A worn thruster is a source that gives less.
    loads = np.array([*of_weather, *reported_loads(bridge, balance)])
    loads[..., 2] /= vessel.hull.length / 2
    usable = ~np.isnan(loads).any(axis=(0, 2)) & ~by_minute(bridge.put_back).any(axis=1)
    minutes = np.flatnonzero(usable)[-_MINUTES:]
    factors = np.ones(len(loads))
    if len(minutes) >= _FEWEST_MINUTES:
        thrust = sum(each.nominal_thrust for each in vessel.thrusters)
        factors += _explained(loads[:, minutes].mean(axis=1), _FLOOR * thrust)
    current, waves = np.clip(factors[1:3], *_FACTORS).tolist()
    return Correction(current, waves, tuple(np.clip(1 - factors[3:], 0, 1).tolist()))


def _explained(loads: Table, floor: float) -> Table:
    """Return the share by which each of the mean `loads` is off, in the likeliest explanation.

    The rows are wind, current, waves and each thruster. The errors are taken to be Gaussian.
    """
    missing, waves, alone = -loads.sum(axis=0), loads[2], np.eye(len(loads))
    scatter = (_ANY_AXIS * np.linalg.norm(loads[:3], axis=1).sum() + floor) ** 2
    noise = scatter * np.eye(3) + _WAVE_GROUPS**2 * np.outer(waves, waves)
    sound = _WAVE_SENSOR**2 * np.outer(alone[2], alone[2])

    def weighed(prior: Table, odds: float) -> tuple[float, Table]:
        covariance = noise + loads.T @ prior @ loads
        weights = np.linalg.solve(covariance, missing)
        evidence = np.log(odds) - (missing @ weights + np.linalg.slogdet(covariance)[1]) / 2
        return evidence, prior @ loads @ weights

    # The anemometers check each other. Any other source may be at fault, or all thrusters together.
    suspects = [*alone[1:], alone[3:].sum(axis=0)]
    faulty = [weighed(sound + _FAULT**2 * np.outer(each, each), _FAULT_ODDS) for each in suspects]
    possible = [each for each in faulty if (each[1][3:] <= 0).all()]  # Wear adds no thrust.
    return max([weighed(sound, 1), *possible], key=lambda each: each[0])[1]
