"""A log's advice beside what followed it. Any span of two years is summed up in a millisecond."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpsim.log.source import Envelope, bin_edges, binned
from weather_data.clock import MINUTE
from weather_data.spans import Span, between, clip, length

from ..advice.verdict import FREEING, Verdict
from ..drift import UNKNOWN


class Scorecard(NamedTuple):
    """Counts of minutes. Those that the model was trained on are in `trained` alone."""

    scored: int
    free: int  # with "may leave", or on a real ship with "would allow leave"
    wrong: int  # with "may leave", and the vessel then left the watch circle
    exceeded: int  # she left it, so that "always leave" would have been wrong
    recalls: int
    pending: int  # not yet worked out
    trained: int


class Review:
    """The advice, label and risk at each minute from the tick `start`. A review never changes.

    A verdict that is not yet worked out is `UNKNOWN`, as is the label of a minute that has none.
    `orders` are the minutes at which the operator's own order ended a leave, which is no recall.
    """

    def __init__(
        self,
        start: int,
        verdicts: NDArray[np.int8],
        labels: NDArray[np.int8],
        trained: list[Span],
        risk: NDArray[np.float32],
        orders: Iterable[int] = (),
    ) -> None:
        self.start, self.trained, self._risk = start, trained, risk
        self._pending = verdicts == UNKNOWN
        self.progress = 1 - np.count_nonzero(self._pending) / len(verdicts)

        free = np.isin(verdicts, FREEING)
        wrong = free & (labels > 0)
        recalled = ~free & ~self._pending & _previous(free)
        recalled[[(tick - start) // MINUTE for tick in orders]] = False
        self.misses = self._ticks(
            wrong & ~_previous(wrong)
        )  # where each run of wrong advice begins
        self.recalls = self._ticks(recalled)
        self._miss_ends = self._ticks(wrong & ~_next(wrong)) + MINUTE
        self._leave_starts = self._ticks(free & ~_previous(free))
        self._leave_lasts = self._ticks(free & ~_next(free))  # the last minute of each leave

        unseen = np.ones(len(labels), bool)
        for span in trained:
            unseen[self._slice(*span)] = False
        scored = unseen & (labels != UNKNOWN)
        self._counted = [scored, *(scored & each for each in (free, wrong, labels > 0))]
        self._counted.append(unseen & recalled)  # a recall needs no label to count

        runs = np.append(0, np.flatnonzero(np.diff(verdicts)) + 1)
        self._edges = start + MINUTE * np.append(runs, len(verdicts)).astype(np.float64)
        self._time_in = {
            verdict: np.append(0, np.cumsum(np.diff(self._edges) * (verdicts[runs] == verdict)))
            for verdict in Verdict
        }

    def shares(self, edges: NDArray[np.float64]) -> dict[Verdict, NDArray[np.float64]]:
        """For each verdict, its share of the time between each two of the ticks `edges`."""
        return {
            verdict: np.diff(np.interp(edges, self._edges, time)) / np.diff(edges)
            for verdict, time in self._time_in.items()
        }

    def scorecard(self, start: int, stop: int, without: Iterable[Span] = ()) -> Scorecard:
        parts = [self._slice(*part) for part in between(without, start, stop)]
        counts = [
            sum(int(np.count_nonzero(each[minutes])) for minutes in parts)
            for each in (*self._counted, self._pending)
        ]
        trained = length(clip(self.trained, start, stop)) // MINUTE
        return Scorecard._make([*counts, trained])

    def freed(self, start: int, stop: int) -> float:
        """Return the share of leave in the time with advice; NaN if there is no such time."""
        shares = self.shares(np.array([start, stop], np.float64))
        advised = sum(share.item() for verdict, share in shares.items() if verdict)
        return sum(shares[each].item() for each in FREEING) / advised if advised else np.nan

    def risk_envelope(self, start: int, stop: int, points: int) -> Envelope:
        """Return the least and the greatest risk in about `points` bins of whole minutes."""
        bins = bin_edges(start, stop, points, self.start, MINUTE)
        risk = np.full((bins.stop - bins.start) // MINUTE, np.nan, np.float32)
        known = self._risk[self._slice(bins.start, bins.stop)]
        risk[max(0, (self.start - bins.start) // MINUTE) :][: len(known)] = known
        return binned(bins, risk, risk)

    def end_of_miss(self, tick: int) -> int:
        """Return the end of the run of wrong advice that begins at `tick`."""
        return int(self._miss_ends[np.searchsorted(self.misses, tick)])

    def next_leave(self, tick: int) -> int | None:
        """Return when leave is next given anew, after `tick`."""
        later = self._leave_starts[np.searchsorted(self._leave_starts, tick, side="right") :]
        return int(later[0]) if len(later) else None

    def last_leave(self, tick: int) -> int | None:
        """Return the latest minute with leave up to the whole minute `tick`."""
        begun = np.searchsorted(self._leave_starts, tick, side="right")
        return min(tick, int(self._leave_lasts[begun - 1])) if begun else None

    def covers(self, start: int, stop: int) -> bool:
        """Whether all advice from `start` to `stop` is worked out."""
        return not self._pending[self._slice(start, stop)].any()

    def _slice(self, start: int, stop: int) -> slice:
        return slice(*(max(0, -((self.start - tick) // MINUTE)) for tick in (start, stop)))

    def _ticks(self, marked: NDArray[np.bool_]) -> NDArray[np.int64]:
        return self.start + MINUTE * np.flatnonzero(marked)


def _previous(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return, for each minute, whether the one before it is marked."""
    return np.append(False, marked[:-1])


def _next(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return, for each minute, whether the one after it is marked."""
    return np.append(marked[1:], False)
