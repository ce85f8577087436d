"""Compare the thrust in use with the load of the measured weather, to find wear or a misread sea.

Over half an hour the two must balance in surge, sway and yaw, and the vessel must pitch as much as
that sea makes her. Four numbers cannot reveal many faults at once, so each single explanation of
the differences is tried, and they are averaged by how likely they are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.motion.seakeeping import pitch_variance

from ..bridge.signals import Bridge
from ..bridge.trailing import Series
from ..features.capability import Table
from ..features.loading import Balance, reported_loads, running_thrusters
from ..features.minutely import by_minute, last
from ..features.sea_state import SeaState

_WIND, _CURRENT, _WAVES, _THRUSTERS = 0, 1, 2, slice(3, None)  # the sources of load
_MINUTES = 30
_FEWEST_MINUTES = 10
# Standard deviations of half an hour's mean on a sound ship, each as a share of what is named.
_WAVE_SENSOR = 0.08  # the wave load, by the errors of the wave sensor
_WAVE_GROUPS = 0.10  # the wave load, by the groups that happened to come
_ANY_AXIS = 0.03  # all loads together, in any direction
_FLOOR = 0.002  # the thrust of all thrusters, in any direction
_PITCH = 0.25  # the variance of the pitch
_FAULT = 0.5  # the load that a fault bears on
_FAULT_ODDS = 0.04  # of each explanation against a sound ship, before the loads are seen
_FACTORS = 0.25, 9.0  # the least and the most that a measured load is multiplied by
_LEAST_PITCH = 0.25  # degrees RMS; a smaller pitch says little about the sea


class Correction(NamedTuple):
    """The factors on two measured loads, and the share of each thruster's thrust that is lost."""

    current: float
    waves: float
    wear: tuple[float, ...]  # above 1 for a thruster that pushes the wrong way


def check_loads(bridge: Bridge, weather: SeaState) -> Correction:
    """Return what makes the thrust balance the `weather` that was measured in each minute."""
    vessel = bridge.vessel
    heading = last(bridge["heading_setpoint"]) + by_minute(bridge.heading_error).mean(axis=1)
    balance = Balance(vessel, weather, heading, running_thrusters(bridge))
    of_weather = [balance.wind, balance.steady - balance.wind, balance.waves]
    loads = np.array([*of_weather, *reported_loads(bridge, balance)])  # (sources, minutes, axes)
    loads[..., 2] /= vessel.hull.length / 2
    usable = ~np.isnan(loads).any(axis=(0, 2)) & ~by_minute(bridge.put_back).any(axis=1)
    minutes = np.flatnonzero(usable)[-_MINUTES:]
    factors = np.ones(len(loads))
    if len(minutes) >= _FEWEST_MINUTES:
        floor = _FLOOR * sum(each.nominal_thrust for each in vessel.thrusters)
        pitch = _pitch_ratio(bridge, weather, heading, minutes)
        factors += _load_errors(loads[:, minutes].mean(axis=1), floor, pitch)
    current, waves = np.clip(factors[[_CURRENT, _WAVES]], *_FACTORS).tolist()
    return Correction(current, waves, tuple(np.maximum(1 - factors[_THRUSTERS], 0).tolist()))


def _pitch_ratio(
    bridge: Bridge, weather: SeaState, heading: Series, minutes: NDArray[np.intp]
) -> float | None:
    """Return the pitch's variance in these `minutes` divided by the expected one, or None."""
    off_bow = np.arctan2(weather.wave_east, weather.wave_north) - np.radians(heading)
    variances = pitch_variance(bridge.vessel, weather.wave_height, weather.wave_period, off_bow)
    expected = variances[minutes].mean()
    felt = np.radians(by_minute(bridge["mru_pitch"])).var(axis=1)[minutes].mean()
    informative = np.maximum(felt, expected) > np.radians(_LEAST_PITCH) ** 2 and expected > 0
    return float(felt / expected) if informative else None


def _load_errors(loads: Table, floor: float, pitch: float | None) -> Table:
    """Return the share by which each source's mean load is expected to be off.

    `floor` is the least error of a load (N), and `pitch` is from `_pitch_ratio`. All errors are
    taken to be Gaussian.
    """
    alone = np.eye(len(loads))
    scatter = _ANY_AXIS * np.linalg.norm(loads[: _WAVES + 1], axis=1).sum() + floor
    # The pitch is a fourth axis, on which only the waves bear.
    effects = np.column_stack([loads, alone[_WAVES] * (pitch is not None)])
    missing = np.append(-loads.sum(axis=0), 0 if pitch is None else pitch - 1)
    noise = np.diag([scatter, scatter, scatter, _PITCH]) ** 2
    noise += _WAVE_GROUPS**2 * np.outer(effects[_WAVES], effects[_WAVES])
    sound = _WAVE_SENSOR**2 * np.diag(alone[_WAVES])

    def weighed(prior: Table, odds: float) -> tuple[float, Table]:
        covariance = noise + effects.T @ prior @ effects
        weights = np.linalg.solve(covariance, missing)
        evidence = np.log(odds) - (missing @ weights + np.linalg.slogdet(covariance)[1]) / 2
        return evidence, prior @ effects @ weights

    # The anemometers check each other. Any other source may be at fault, or all thrusters together.
    suspects = [*np.delete(alone, _WIND, axis=0), alone[_THRUSTERS].sum(axis=0)]
    faulty = [weighed(sound + _FAULT**2 * np.outer(each, each), _FAULT_ODDS) for each in suspects]
    possible = [each for each in faulty if (each[1][_THRUSTERS] <= 0).all()]  # Wear adds no thrust.
    evidence, shares = map(np.array, zip(weighed(sound, 1), *possible, strict=True))
    return np.average(shares, axis=0, weights=np.exp(evidence - evidence.max()))
