"""The runs of a fleet, and their simulation straight into features without a log."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dpsim import Recording, Vessel
from dpsim.engine.run import LEAD_IN, settled
from dpsim.scenario.setup import Setup
from weather_data import Weather
from weather_data.cache import source_digest
from weather_data.clock import HOUR, MINUTE
from weather_data.outputs import replacing
from weather_data.spans import Span

from .. import features
from ..dataset.labels import read_outcomes
from ..drift import HORIZON
from ..features import Columns
from .draws import happens
from .scenarios import random_scenario
from .seas import widened
from .vessels import misdescribed, random_vessel

_MISDESCRIBED = 0.3  # the share of runs in which the features rest on a wrong description
_AHEAD = HORIZON * MINUTE
_TRUTH = "drift", "status"
_SOURCES = "weather_data", "dpsim", "agent/bridge", "agent/features", "agent/fleet"


class FleetRun(NamedTuple):
    """A run from `setup.start` to the tick `stop`, of a vessel whose file says `described`."""

    setup: Setup
    stop: int
    described: Vessel


@dataclass(frozen=True)
class Fleet:
    """An endless fleet. Each vessel and run depends on its number and the seed, and on no other.

    Attributes:
        seed: Fleets with different seeds share no vessel.
        site: The weather that the runs' own is made from.
        allowed: The ticks of `site` that may be used.
        hours: The length of a run.
    """

    seed: int
    site: Weather
    allowed: Span
    hours: int = 36

    def vessel(self, number: int) -> Vessel:
        random = np.random.default_rng([self.seed, number, 0])
        return random_vessel(random, f"Fleet vessel {self.seed}-{number}")

    def runs(self, number: int, count: int) -> list[FleetRun]:
        """Return the first `count` runs of the vessel with this `number`."""
        vessel, length, runs = self.vessel(number), self.hours * HOUR, []
        for run in range(1, count + 1):
            random = np.random.default_rng([self.seed, number, run])
            weather = widened(random, self.site, self.allowed, LEAD_IN + length, vessel)
            scenario = random_scenario(random, length // MINUTE)
            start = weather.start + LEAD_IN
            setup = Setup(vessel, weather, scenario, int(random.integers(2**63)), start)
            described = misdescribed(random, vessel) if happens(random, _MISDESCRIBED) else vessel
            runs.append(FleetRun(setup, start + length, described))
        return runs


def simulated_minutes(run: FleetRun, channels: Collection[str] | None = None) -> Columns:
    """Simulate `run`, and return the features of each minute that has its history and its horizon.

    The features see only the bridge's `channels`, if those are named. Two columns are added.
    `max_drift` is the largest true drift in the horizon, in metres. `usable` is false where she is
    off station, as in a dataset, and where an event with a fixed time begins in the horizon. The
    fleet has such events far more often than a ship does, to show what follows them.
    """
    start = run.setup.start
    samples = settled(run.setup, start)[0].advance(run.stop - start)
    seen = {name: samples[name] for name in channels or samples}
    bridge = Recording(run.described, start, seen, simulated=True)
    minutes = features.minutes(bridge, start + features.LOOK_BACK, run.stop - _AHEAD)
    ticks = minutes["tick"]
    truth = Recording(
        run.setup.vessel, start, {name: samples[name] for name in _TRUTH}, simulated=True
    )
    outcomes = read_outcomes(truth, int(ticks[0]), len(ticks))
    usable = ~outcomes.off_station
    for event in run.setup.scenario.events:
        if event.after is not None:
            until = start + event.after * MINUTE - ticks
            usable &= (until < 0) | (until > _AHEAD)
    return minutes | {"max_drift": outcomes.max_drift, "usable": usable}


def cache_in(folder: Path) -> Path:
    """Return the part of `folder` that holds the work of this simulator and these features."""
    return folder / source_digest(*_SOURCES)[:12]


def kept_in(folder: Path, name: str, make: Callable[[], Columns]) -> Columns:
    """Return what `make` gives, from a file in `folder` if this simulator has made it before."""
    path = cache_in(folder) / f"{name}.npz"
    # A damaged archive can raise almost any kind of error.
    with suppress(Exception), path.open("rb") as file, np.load(file) as archive:
        return dict(archive)
    columns = make()
    with replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, **columns)
    return columns
