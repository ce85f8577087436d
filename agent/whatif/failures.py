"""Simulate the drift-off after a blackout, and after the worst single failure."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.engine.ensemble import Ensemble, Tracks
from dpsim.scenario import ThrusterLoss
from weather_data.clock import MINUTE, SECOND, STEP

from ..features.loading import redundant_switchboards
from . import wording
from .results import DriftOff
from .situation import AHEAD, Draw, Situation

_RUNS = 31  # The numbers of runs that give a figure are odd, so that one run has the median time.
_SCREENING_RUNS = 4
_WORST_RUNS = 15
_QUICK = 2 * MINUTE  # Most blackouts are over in this time, which spares simulating the rest.
_TRACK_STEP = 5 * SECOND


class _Failure(NamedTuple):
    name: str
    phrase: str  # It follows the word "after".
    event: ThrusterLoss


def drift_offs(situation: Situation, circle: float) -> tuple[DriftOff, DriftOff]:
    """Return what follows the worst single failure, and a blackout. `circle` is in metres."""
    ensemble = situation.ensemble(Draw.FAILURES, _RUNS)

    def severity(failure: _Failure) -> tuple[float, float]:
        tracks = _after(failure, situation, ensemble, _SCREENING_RUNS, AHEAD)
        ticks = np.minimum(_ticks_to(tracks, circle), AHEAD)
        return -float(ticks.mean()), float(tracks.drift.max(axis=1).mean())

    worst = max(_single_failures(situation), key=severity)
    after_worst = _after(worst, situation, ensemble, _WORST_RUNS, AHEAD)

    blackout = _Failure("Blackout", "a blackout", ThrusterLoss(thruster="all"))
    for ticks in _QUICK, AHEAD:
        after_blackout = _after(blackout, situation, ensemble, _RUNS, ticks)
        if np.median(_ticks_to(after_blackout, 2 * circle)) < ticks:
            break
    return _drift_off(worst, after_worst, circle), _drift_off(blackout, after_blackout, circle)


def _single_failures(situation: Situation) -> list[_Failure]:
    """Return the loss of each switchboard, or of each thruster if she claims no redundancy."""
    if boards := redundant_switchboards(situation.vessel):
        return [
            _Failure(
                f"Switchboard {each}",
                f"losing switchboard “{each}”",
                ThrusterLoss(switchboard=each),
            )
            for each in boards
        ]
    return [
        _Failure(each.name, f"losing thruster “{each.name}”", ThrusterLoss(thruster=number))
        for number, each in enumerate(situation.vessel.thrusters, start=1)
    ]


def _after(
    failure: _Failure, situation: Situation, ensemble: Ensemble, runs: int, ticks: int
) -> Tracks:
    return ensemble.ahead([*situation.orders, failure.event], runs, ticks)


def _ticks_to(tracks: Tracks, radius: float) -> NDArray[np.float64]:
    """Return when each run first reaches `radius` (m), or infinity if it never does."""
    outside = tracks.drift >= radius
    return np.where(outside.any(axis=1), outside.argmax(axis=1), np.inf)


def _drift_off(failure: _Failure, tracks: Tracks, circle: float) -> DriftOff:
    to_inner, to_outer = _ticks_to(tracks, circle), _ticks_to(tracks, 2 * circle)
    inner, outer = (
        float(STEP * median) if np.isfinite(median := np.median(ticks)) else None
        for ticks in (to_inner, to_outer)
    )
    order = np.lexsort(np.array([-tracks.drift.max(axis=1), to_inner, to_outer]))
    typical = order[len(order) // 2]
    end = int(min(to_outer[typical], tracks.drift.shape[1] - 1))
    points = np.append(np.arange(0, end, _TRACK_STEP), end)
    north, east, heading, _ = (tuple(each[typical, points].tolist()) for each in tracks)
    text = wording.drift_off(failure.phrase, circle, inner, outer)
    seconds = tuple((STEP * points).tolist())
    return DriftOff(failure.name, seconds, north, east, heading, (inner, outer), text)
