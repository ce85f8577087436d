"""Work out the advice, the labels and the incidents of a log, a piece at a time, and cache them."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dpsim.parallel import Progress
from weather_data import spans
from weather_data.cache import Cache
from weather_data.clock import DAY, MINUTE

from ..advice.verdict import Verdict
from ..bridge.limits import OperatingLimits
from ..dataset.labels import read_outcomes
from ..drift import UNKNOWN
from ..predictor import cases
from .incidents import Incident, IncidentKind, IncidentList, make_list
from .outcome import Drift
from .review import Review

if TYPE_CHECKING:
    from dpsim import Log

    from ..advice.advisor import Advisor

PIECE = 7 * DAY // MINUTE  # minutes; each piece also pays for the advisor's look-back


def list_incidents(
    log: Log,
    advisor: Advisor | None = None,
    limits: OperatingLimits | None = None,
    progress: Progress | None = None,
) -> IncidentList:
    """List the excursions, wrong advices, recalls and sensor faults of `log`, by day and week too.

    The advice that this needs is cached, and shared with the console's replay.

    Args:
        advisor: By default that of the bundled model.
        limits: The operating limits, by default the advisor's.
        progress: It is called with the share of the log that is done, and 1.
    """
    from ..advice.advisor import Advisor

    timeline = AdviceTimeline(log, advisor or Advisor.load(), limits)
    while (review := timeline.extend(log.start)).progress < 1:
        if progress:
            progress(review.progress, 1)
    return timeline.incidents(review)


def believed_risk(advice: cases.Columns) -> NDArray[np.float32]:
    """Return the risk of `Advisor.timeline`, with NaN where its readings cannot be believed."""
    return np.where(cases.blinded(advice), np.float32(np.nan), advice["risk"])


class AdviceTimeline:
    """The advice at every minute of a log, and its incidents, worked out a week at a time.

    Call `extend` from one thread at a time. Other threads may read the `Review`s that it returns,
    and call `incidents`.
    """

    def __init__(self, log: Log, advisor: Advisor, limits: OperatingLimits | None = None) -> None:
        self.log, self.advisor, self.limits = log, advisor, limits or advisor.limits
        self.trained = advisor.trained_on(log)
        self.drift = Drift(log, advisor.watch_circle)
        minutes = -((log.start - log.stop) // MINUTE)
        self._table = np.full((2, minutes), UNKNOWN, np.int8)  # verdicts and labels
        self._risk = np.full(minutes, np.nan, np.float32)
        key = (
            log.identity,
            log.fingerprint,
            log.spans,
            advisor.digest,
            advisor.trust_position,
            advisor.watch_circle,
            advisor.own_record,
            self.limits.warnings(),
        )
        self.cache = Cache("timelines", key, table=self._table, risk=self._risk)
        self._onsets: list[Incident] = []
        # The ship's record is cached too, or each first seek would read up to 30 days for it.
        self._archive = advisor.archive(log)
        if stored := self.cache.further:
            self._onsets = [_restored(*each) for each in json.loads(stored.pop("onsets").item())]
            self._archive.restore(stored)

    def review(self) -> Review:
        verdicts, labels = self._table
        orders = [each.tick for each in self._onsets if each.kind is IncidentKind.OWN_ORDER]
        return Review(self.log.start, verdicts, labels, self.trained, self._risk, orders)

    def incidents(self, review: Review) -> IncidentList:
        """List the incidents in as much of the log as `review` covers."""
        onsets = ((each, each.tick - each.tick % MINUTE) for each in self._onsets.copy())
        covered = (each for each, minute in onsets if review.covers(minute, minute + 1))
        return make_list(self.log, covered, review, self.drift)

    def extend(self, near: int) -> Review:
        """Work out the missing piece that is nearest to the tick `near`."""
        missing = PIECE * np.flatnonzero(self._table[0, ::PIECE] == UNKNOWN)
        if len(missing):
            minute = (near - self.log.start) // MINUTE
            self._work_out(int(missing[np.abs(missing + PIECE // 2 - minute).argmin()]))
            if len(missing) == 1 or self.cache.due:
                onsets = np.array(json.dumps(self._onsets).encode())
                self.cache.save(onsets=onsets, **self._archive.stored())
        return self.review()

    def _work_out(self, first: int) -> None:
        from .onsets import MARGIN, Onsets  # It needs the features, which are slow to import.

        log, own = self.log, slice(first, first + PIECE)
        start, count = log.start + first * MINUTE, len(self._risk[own])
        stop = start + count * MINUTE
        since, until = start - MARGIN, stop + MARGIN
        advice = self.advisor.timeline(log, since, until, limits=self.limits, with_features=True)
        rows = (advice["tick"] - since) // MINUTE
        verdicts, labels = table = np.full((2, (until - since) // MINUTE), UNKNOWN, np.int8)
        verdicts[:] = Verdict.NO_ADVICE
        verdicts[rows] = advice["verdict"]
        risk = np.full(len(verdicts), np.nan, np.float32)
        risk[rows] = believed_risk(advice)
        for begin, end in spans.clip(log.spans, since, until):
            place, last = (-((since - tick) // MINUTE) for tick in (begin, end))
            if place < last:
                found = read_outcomes(log, since + place * MINUTE, last - place, self.drift.circle)
                labels[place:last] = np.where(found.off_station, UNKNOWN, found.label)

        review = Review(since, verdicts, labels, [], risk)
        onsets = Onsets(log, advice, self.drift, self.limits).between(start, stop, review)
        self._onsets += list(onsets)
        inner = slice(MARGIN // MINUTE, MARGIN // MINUTE + count)
        self._risk[own], self._table[:, own] = risk[inner], table[:, inner]


def _restored(
    kind: str, tick: int, stop: int, cause: str, channels: list[str], *rest: Any
) -> Incident:
    """Return an incident from its fields as JSON holds them."""
    return Incident(IncidentKind(kind), tick, stop, cause, tuple(channels), *rest)
