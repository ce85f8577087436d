"""The risk on each heading once the vessel lies on it, and the ring that shows it."""

import numpy as np

from dpsim.scenario import Gain, GainChange, HeadingChange
from weather_data.angles import bearing, signed
from weather_data.clock import HOUR

from .results import RiskRing
from .risk import Peaks, matching_radius, peaks_of, risk_of
from .sector import Sector
from .situation import AHEAD, Draw, Situation

SPACING = 15  # degrees between the headings that are simulated all round
HEADINGS = tuple(map(float, range(0, 360, SPACING)))
SHORT_RUN = 2 * HOUR  # of simulation for each of them
LONG_RUN = 5 * HOUR  # for the few options that may be suggested

_RING_SPACING = 5  # degrees
# The circle is scaled to agree with the card. What still differs is put down to the present moment,
# and fades out over this many degrees.
_FADE = 20.0


class Survey:
    """Simulates the vessel on any heading and gain, always in the same gusts and waves."""

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self._ensemble = situation.ensemble(Draw.SURVEY, LONG_RUN // AHEAD)
        self._peaks: dict[tuple[float, Gain, int], Peaks] = {}

    def peaks(self, heading: float, gain: Gain | None = None, ticks: int = SHORT_RUN) -> Peaks:
        """Return the peaks of drift on a `heading` in degrees, by default at the present gain."""
        key = heading, gain or self.situation.gain, ticks
        if key not in self._peaks:
            orders = HeadingChange(heading=heading), GainChange(gain=key[1])
            self._peaks[key] = peaks_of(self._ensemble.settled(orders, ticks))
        return self._peaks[key]

    def ring(self, risk: float, circle: float, sector: Sector) -> RiskRing:
        """Return the risk all round, which is `risk` on the present heading."""
        present = self.situation.heading
        radius = matching_radius(self.peaks(present), risk, circle)
        simulated = list(dict.fromkeys([present, *HEADINGS]))
        risks = [risk_of(self.peaks(heading), radius) for heading in simulated]

        turns = np.arange(0, 360, _RING_SPACING)
        headings = bearing(np.round(present + turns, 1))
        nearness = np.maximum(1 - np.abs(signed(turns)) / _FADE, 0)
        around = np.interp(headings, simulated, risks, period=360) + nearness * (risk - risks[0])
        around[0] = risk
        order = np.argsort(headings)
        return RiskRing(
            headings=tuple(headings[order].tolist()),
            risks=tuple(np.clip(around, 0, 1)[order].tolist()),
            allowed=tuple(map(sector.allows, headings[order].tolist())),
            heading=present,
        )
