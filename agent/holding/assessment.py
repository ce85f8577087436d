"""Read a log once, a few hours at a time, and gather what the report on a ship shows."""

import math
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dpsim import Log, ShipLog
from dpsim.log.ship import Station
from dpsim.parallel import Progress
from weather_data import spans
from weather_data.clock import HOUR, MINUTE

from ..bridge.signals import Bridge
from ..bridge.trailing import Series
from ..dataset.rows import stations_of
from ..predictor.cases import SLOT
from . import simulated
from .agreement import Pair, SensorTime, pairs_of, sensors_of
from .footprint import Footprint, Quarter, drift_on_station, quarters_of

# The least value of each band: Beaufort 0-2, 3, 4 and so on in m/s, and the WMO's sea states in m.
BANDS = {
    "wind_speed": (0.0, 3.4, 5.5, 8.0, 10.8, 13.9, 17.2, 20.8),
    "wave_height": (0.0, 0.5, 1.25, 2.5, 4.0, 6.0),
}
ALL = "all", 0  # the band that holds all the time on station

_PIECE = 6 * HOUR
_MOST_POSITIONS = 20_000
_READING_SHARE = 0.7  # of the time that the work takes

type Band = tuple[str, int]  # a name in `BANDS`, and an index into its values
type Footprints = defaultdict[Band, Footprint]


@dataclass
class Holding:
    """How a vessel held station, by her own sensors. `assess_holding` makes it.

    Attributes:
        stations: Each time that she held a position, with her largest drift (m) in it.
        quarters: Each quarter of an hour on station, with its weather.
        positions: Metres north and east of the setpoint at regular moments, with shape (2, n).
        measured, simulated: Her footprint in each band of weather, and the simulator's.
        runs: The quarters that were simulated, with the simulator's largest drift.
        obstacle: Why nothing was simulated, or else empty.
        assumptions: What the simulator assumed about the weather that she did not measure.
        sensors, pairs: Her redundant sensors, and each two of one kind.
    """

    log: Log
    sensors: list[SensorTime]
    pairs: list[Pair]
    stations: dict[Station, float]
    quarters: list[Quarter] = field(default_factory=list)
    positions: NDArray[np.float32] = field(default_factory=lambda: np.empty((2, 0), np.float32))
    measured: Footprints = field(default_factory=lambda: defaultdict(Footprint))
    simulated: Footprints = field(default_factory=lambda: defaultdict(Footprint))
    runs: list[Quarter] = field(default_factory=list)
    obstacle: str = ""
    assumptions: list[str] = field(default_factory=list)


def assess_holding(log: Log, progress: Progress | None = None) -> Holding:
    """Work out her stations, her footprint by weather, and how her sensors agree.

    If her vessel and the wind are known, she is also simulated in the weather that she met.

    Args:
        log: A real ship's log, or a simulated one. Only what a bridge can see is read.
        progress: It is called with the share of the work that is done, and 1.
    """
    tell = progress or (lambda done, total: None)
    sensors = sensors_of(log.vessel, set(log.channels))
    holding = Holding(log, sensors, pairs_of(sensors), dict.fromkeys(_stations(log), math.nan))
    every = max(1, spans.length(each[:2] for each in holding.stations) // _MOST_POSITIONS)
    starts = [start for start in range(log.start, log.stop, _PIECE) if _has_samples(log, start)]
    for done, start in enumerate(starts, start=1):
        length = min(_PIECE, -((start - log.stop) // SLOT) * SLOT)
        _add(holding, Bridge.read(log, start, start + length, details=True), start, every)
        tell(_READING_SHARE * done / len(starts), 1)
    _simulate(holding, lambda done, of: tell(1 - (1 - _READING_SHARE) * (1 - done / of), 1))
    tell(1, 1)
    return holding


def _has_samples(log: Log, start: int) -> bool:
    return bool(spans.clip(log.spans, start, start + _PIECE))


def _stations(log: Log) -> list[Station]:
    if isinstance(log, ShipLog):
        return log.stations
    departures = {start for start, _ in log.abandonments}
    return [
        Station(start, stop, None, None, "unexplained" if stop in departures else "end of data")
        for start, stop in stations_of(log)
    ]


def _add(holding: Holding, bridge: Bridge, start: int, every: int) -> None:
    """Count the samples of `bridge`, which begin at the tick `start`. Keep one fix in `every`."""
    # A log is padded to whole minutes at each end of a recording, which is no sensor's fault.
    inner = [
        (a + MINUTE, b - MINUTE) for a, b in spans.join(holding.log.spans) if b - a > 2 * MINUTE
    ]
    recorded = spans.contains(inner, start + np.arange(bridge.length))
    for sensor in holding.sensors:
        sensor.add(bridge, recorded)
    for pair in holding.pairs:
        pair.add(bridge)
    for quarter, drift in quarters_of(bridge):
        holding.quarters.append(quarter)
        _count(holding.measured, quarter, drift)
    drift = drift_on_station(bridge)
    for station, largest in holding.stations.items():
        if station.start < start + bridge.length and start < station.stop:
            own = drift[max(station.start - start, 0) : station.stop - start]
            holding.stations[station] = float(np.fmax.reduce(own, initial=largest))
    kept = np.flatnonzero(~np.isnan(drift))[::every]
    fixes = [bridge["gps_north"][kept], bridge["gps_east"][kept]]
    holding.positions = np.hstack([holding.positions, fixes])


def _bands(quarter: Quarter) -> tuple[Band, ...]:
    values = {name: getattr(quarter, name) for name in BANDS}
    known = (name for name in BANDS if not math.isnan(values[name]))
    return ALL, *((name, bisect(BANDS[name][1:], values[name])) for name in known)


def _count(footprints: Footprints, quarter: Quarter, drift: Series, weight: float = 1) -> None:
    if not np.isnan(drift).all():
        for band in _bands(quarter):
            footprints[band].add(drift, weight)


def _simulate(holding: Holding, progress: Progress) -> None:
    """Simulate a few quarters of each kind of weather, weighted by how often she met it."""
    alike: dict[tuple[Band, ...], list[Quarter]] = defaultdict(list)
    for quarter in filter(simulated.can_simulate, holding.quarters):
        alike[_bands(quarter)].append(quarter)
    vessel = holding.log.vessel
    if vessel.unknown:
        holding.obstacle = "That needs her vessel file. Name it with --vessel when you import."
    elif not alike:
        holding.obstacle = "That needs her heading and the wind while she is on station."
    if holding.obstacle:
        return
    plan = [(each, len(kind)) for kind in alike.values() for each in simulated.chosen(kind)]
    holding.assumptions = simulated.assumptions([quarter for quarter, _ in plan])
    for seed, (quarter, weight) in enumerate(plan):
        drift = simulated.simulated_drift(vessel, quarter, seed)
        _count(holding.simulated, quarter, drift, weight)
        # Where she is off station in the simulator, she has no drift to count.
        lost = np.isnan(drift).any()
        holding.runs.append(quarter._replace(largest=math.inf if lost else float(drift.max())))
        progress(seed + 1, len(plan))
