"""Work out the advice and the label at every minute of a log, a piece at a time, and cache it."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from weather_data import spans
from weather_data.cache import Cache
from weather_data.clock import DAY, MINUTE

from ..advice.verdict import Verdict
from ..bridge.limits import OperatingLimits
from ..dataset.labels import read_outcomes
from ..drift import UNKNOWN
from ..predictor import cases
from .review import Review

if TYPE_CHECKING:
    from dpsim import Log

    from ..advice.advisor import Advisor

PIECE = 7 * DAY // MINUTE  # minutes; each piece also pays for the advisor's look-back


def believed_risk(advice: cases.Columns) -> NDArray[np.float32]:
    """Return the risk of `Advisor.timeline`, with NaN where its readings cannot be believed."""
    return np.where(cases.blinded(advice), np.float32(np.nan), advice["risk"])


class AdviceTimeline:
    """The advice at every minute of a log, worked out a week at a time.

    Use it from one thread at a time. Other threads may read the `Review`s that it returns.
    """

    def __init__(self, log: Log, advisor: Advisor, limits: OperatingLimits | None = None) -> None:
        self.log, self.advisor, self.limits = log, advisor, limits or advisor.limits
        self.trained = advisor.trained_on(log)
        minutes = -((log.start - log.stop) // MINUTE)
        self._table = np.full((2, minutes), UNKNOWN, np.int8)  # verdicts and labels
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
        self.cache = Cache("timelines", key, table=self._table)

    def review(self) -> Review:
        verdicts, labels = self._table
        return Review(self.log.start, verdicts, labels, self.trained)

    def extend(self, near: int) -> Review:
        """Work out the missing piece that is nearest to the tick `near`."""
        missing = PIECE * np.flatnonzero(self._table[0, ::PIECE] == UNKNOWN)
        if len(missing):
            minute = (near - self.log.start) // MINUTE
            self._work_out(int(missing[np.abs(missing + PIECE // 2 - minute).argmin()]))
            if len(missing) == 1:
                self.cache.save()
            self.cache.checkpoint()
        return self.review()

    def _work_out(self, first: int) -> None:
        log, piece = self.log, self._table[:, first : first + PIECE]
        start = log.start + first * MINUTE
        stop = min(start + PIECE * MINUTE, log.stop)
        verdicts, labels = fresh = np.full_like(piece, UNKNOWN)
        verdicts[:] = Verdict.NO_ADVICE
        advice = self.advisor.timeline(log, start, stop, limits=self.limits)
        verdicts[(np.asarray(advice["tick"]) - start) // MINUTE] = advice["verdict"]
        for begin, end in spans.clip(log.spans, start, stop):
            count, place = -((begin - end) // MINUTE), (begin - start) // MINUTE
            found = read_outcomes(log, begin, count, self.advisor.watch_circle)
            labels[place : place + count] = np.where(found.off_station, UNKNOWN, found.label)
        piece[:] = fresh
