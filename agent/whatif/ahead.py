"""`WhatIf`: what lies ahead of one moment's advice, and what would help."""

from functools import cached_property

from dpsim import Source
from dpsim.engine.ensemble import Tracks
from dpsim.log.source import span_at
from weather_data.clock import MINUTE

from .. import features
from ..advice.verdict import FREEING, Advice
from ..advice.wording import NO_DATA, UNCHECKED, WARMING_UP
from ..bridge.findings import BLINDING, Guard
from ..bridge.signals import Bridge
from ..features.groups import NEEDS, lacking
from ..features.loading import redundant_switchboards
from . import wording
from .failures import drift_offs
from .footprint import footprint_of
from .remedy import remedy
from .results import AfterFailure, Footprint, Remedy, RiskRing
from .risk import peaks_of
from .sector import Sector
from .situation import AHEAD, Draw, Situation, UnknownSituation, estimate
from .survey import Survey

_UNAIDED_RUNS = 28


class WhatIf:
    """Runs the simulator ahead from what the bridge's sensors say at one moment.

    Each part is worked out when it is first asked for, and is a function of the hour before that
    moment. Use an instance from one thread at a time.

    Args:
        source: a log, a live run or a recording.
        advice: the advice on `source` at the moment. It gives the watch circle and present risk.
        sector: the allowed headings, from the first clockwise to the second, in degrees. The
            default is the sector of the source's scenario, if it has one.
    """

    def __init__(
        self, source: Source, advice: Advice, sector: tuple[float, float] | None = None
    ) -> None:
        self._source, self.advice = source, advice
        self._sector = Sector(sector) if sector else Sector.of(source)

    @property
    def obstacle(self) -> str:
        """Why nothing can be simulated at this moment; empty if it can."""
        return self._situation if isinstance(self._situation, str) else ""

    def ring(self) -> RiskRing | None:
        """Return the risk on every heading, or None if the advice gives no risk."""
        if self.advice.risk is None or self._survey is None:
            return None
        return self._survey.ring(self.advice.risk, self.advice.watch_circle, self._sector)

    def remedy(self) -> Remedy:
        """Return the heading and gain that would help most, if the weather prevents leave."""
        return self._remedy

    def footprint(self) -> Footprint | None:
        """Return where she is expected to stay for 15 minutes if the operator does nothing."""
        return footprint_of(self._unaided) if self._unaided else None

    def after_failure(self) -> AfterFailure:
        """Return the rule's verdict on the worst single failure, and the drift-offs."""
        return self._after_failure

    @cached_property
    def _situation(self) -> Situation | str:
        """The situation, or else why it is not known."""
        try:
            situation = estimate(self._believable_bridge(), self.advice.tick)
        except UnknownSituation as obstacle:
            return str(obstacle)
        self._sector.check(situation.heading)
        return situation

    def _believable_bridge(self) -> Bridge:
        advice, stop = self.advice, self.advice.tick + 1
        if self._source.vessel.unknown:
            raise UnknownSituation(
                "A simulation needs her vessel file. Name it with --vessel when you import."
            )
        if (span := span_at(self._source, advice.tick)) is None:
            raise UnknownSituation(NO_DATA)
        if advice.tick - advice.tick % MINUTE < span[0] + features.LOOK_BACK:
            raise UnknownSituation(WARMING_UP)
        if blinded := advice.guards & BLINDING:
            raise UnknownSituation(blinded.text)
        bridge = Bridge.read(self._source, stop - features.LOOK_BACK, stop)
        if lacking(bridge) & NEEDS["effort_60"]:
            raise UnknownSituation(
                "A simulation needs the channels of wind, waves, current, thrusters and DP system. "
                "Record and import them too."
            )
        if not all(bridge.stopped(index)[-1] for index in advice.thrusters):
            raise UnknownSituation(Guard.THRUSTER.text)
        return bridge

    @cached_property
    def _survey(self) -> Survey | None:
        return None if isinstance(self._situation, str) else Survey(self._situation)

    @cached_property
    def _unaided(self) -> Tracks | None:
        """The runs in which the operator does nothing."""
        if isinstance(now := self._situation, str):
            return None
        ensemble = now.ensemble(Draw.UNAIDED, _UNAIDED_RUNS, self._sector.edges)
        return ensemble.ahead(now.orders, _UNAIDED_RUNS, AHEAD)

    @cached_property
    def _remedy(self) -> Remedy:
        advice = self.advice
        # Leave is earned under half the cap, so any higher risk keeps the operator at the desk.
        if advice.verdict in FREEING or advice.risk is None or advice.risk <= advice.cap / 2:
            return Remedy()
        if self._survey is None or self._unaided is None:
            return Remedy()
        return remedy(advice, advice.risk, peaks_of(self._unaided), self._survey, self._sector)

    @cached_property
    def _after_failure(self) -> AfterFailure:
        if isinstance(now := self._situation, str):
            return AfterFailure(None, f"{UNCHECKED} {now}")
        tracks = drift_offs(now, self.advice.watch_circle)
        if not redundant_switchboards(now.vessel):
            return AfterFailure(None, wording.NO_REDUNDANCY, *tracks)
        # The card judges this once a minute, and a thruster may have been lost since.
        if Guard.SINGLE_FAILURE in self.advice.guards or not now.failure_share <= 1:
            return AfterFailure(False, Guard.SINGLE_FAILURE.text, *tracks)
        return AfterFailure(True, wording.HOLDS, *tracks)
