"""Where a vessel lay about her setpoint, counted in fixed memory, and in which weather."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.log.channels import Status
from weather_data.angles import bearing

from ..bridge.signals import Bridge, components
from ..bridge.trailing import Series
from ..drift import INNER_RING
from ..predictor.cases import SLOT

# Drift is counted in bins with these upper edges (m), each 1% beyond the one before.
_EDGES = 0.01 * 1.01 ** np.arange(1200)


class Quarter(NamedTuple):
    """A quarter of an hour on station: her largest drift (m), and the means of what she measured.

    The weather has the units of `weather_data.VARIABLES`. What was not measured is NaN.
    """

    largest: float
    heading: float
    wind_speed: float
    wind_direction: float
    wave_height: float
    wave_period: float
    wave_direction: float
    current_speed: float
    current_direction: float
    depth: float
    gain: float


class Footprint:
    """The measured drift (m) over some time on station."""

    def __init__(self) -> None:
        self._counts = np.zeros(len(_EDGES) + 1)
        self._outside = 0.0
        self.largest = 0.0

    def add(self, drift: Series, weight: float = 1.0) -> None:
        """Count each sample of `drift` that is not NaN, `weight` times."""
        drift = np.sort(drift[~np.isnan(drift)])
        within = np.searchsorted(drift, _EDGES, side="right")
        self._counts += weight * np.diff(within, prepend=0, append=len(drift))
        self._outside += weight * np.count_nonzero(drift >= INNER_RING)
        self.largest = float(drift.max(initial=self.largest))

    @property
    def ticks(self) -> int:
        """The time that was counted."""
        return round(self._counts.sum())

    @property
    def outside(self) -> float:
        """The share of that time at 5 m or more."""
        return self._outside / self.ticks

    def within(self, share: float) -> float:
        """Return the distance (m) that she kept within for this `share` of the time, to 1%."""
        place = np.searchsorted(self._counts.cumsum(), share * self._counts.sum())
        return min(float(_EDGES[place]), self.largest) if place < len(_EDGES) else self.largest


def drift_on_station(bridge: Bridge) -> Series:
    """Return the measured drift (m), with NaN where she is off station."""
    return np.where(bridge.reports(Status.OFF_STATION), np.nan, bridge.drift)


def quarters_of(bridge: Bridge) -> Iterable[tuple[Quarter, Series]]:
    """Yield each quarter of an hour of `bridge` that has a position on station, and its drift."""
    drift = drift_on_station(bridge).reshape(-1, SLOT)

    def mean(values: Series) -> NDArray[np.floating]:
        known = ~np.isnan(drift + values.reshape(-1, SLOT))
        total = np.sum(values.reshape(-1, SLOT), axis=1, where=known, dtype=float)
        return total / np.where(known.any(axis=1), known.sum(axis=1), np.nan)

    def direction(north: Series, east: Series) -> NDArray[np.floating]:
        return bearing(np.degrees(np.arctan2(mean(east), mean(north))))

    current = bridge["measured_current_speed"]
    columns = (
        np.fmax.reduce(drift, axis=1),
        direction(*components(1.0, bridge["gyro_heading"])),
        mean(bridge["anemometer_speed"]),
        direction(*bridge.wind),
        mean(bridge["measured_wave_height"]),
        mean(bridge["measured_wave_period"]),
        direction(*components(1.0, bridge["measured_wave_direction"])),
        mean(current),
        direction(*components(current, bridge["measured_current_direction"])),
        mean(bridge["measured_depth"]),
        mean(bridge["gain"]),
    )
    for row, own in zip(np.column_stack(columns).tolist(), drift, strict=True):
        if not np.isnan(row[0]):
            yield Quarter(*row), own
