"""The replay of a stored log: moving through it, and what its timeline shows."""

import math
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

import agent
import dpsim
from agent.advice.verdict import HYPOTHETICAL, Advice
from agent.replay.bookmarks import Bookmarks
from agent.replay.outcome import Drift, outcome, real_motion
from agent.replay.review import Review
from agent.replay.timeline import AdviceTimeline
from agent.watchkeeping import journal
from agent.watchkeeping.wording import event_title
from dpsim import ShipLog, SimulatedLog
from dpsim.log.source import GPS_DRIFT, Envelope, drift_channel
from weather_data import InputError, clock
from weather_data.spans import Span

from .session import WORKING, Frame, Session, explain, no_advice
from .signals import Signal
from .view import View
from .worker import Worker

if TYPE_CHECKING:
    from agent import Advisor, OperatingLimits
    from dpsim import Log, Source

DEFAULT_START_TICKS = 90 * clock.MINUTE  # late enough in a log for there to be advice
CLOSE_UP_TICKS = 6 * clock.HOUR  # the widest view after a jump
ENDED = "The log ends here."
_MOST_EVENTS_NAMED = 4  # on one marker of the timeline


class Landmark(StrEnum):
    """A kind of moment that the user can jump to. The value is its name on screen."""

    EXCURSION = "excursion"
    MISS = "wrong advice"
    RECALL = "recall"
    BOOKMARK = "bookmark"


class EventMarker(NamedTuple):
    """A scenario's event as the timeline shows it, from the tick `start` to the tick `stop`."""

    start: int
    stop: int
    title: str


def _first_worth_seeing(log: Log) -> Span:
    """Return a log's first span; of a real ship's, the first station that is long enough."""
    stations = [each[:2] for each in log.stations] if isinstance(log, ShipLog) else []
    return max(
        stations, key=lambda s: min(s[1] - s[0], 2 * DEFAULT_START_TICKS), default=log.spans[0]
    )


class Replay(Session):
    """A session that plays a log, while all of its advice is worked out in the background."""

    SPEEDS = (1, 2, 5, 10, 30, 60, 120, 300, 600)

    def __init__(
        self, log: Log, load_advisor: Callable[[], Advisor], tick: int | None, circle: float
    ) -> None:
        if not log.spans:
            raise InputError(f"{log.path} has no finished samples. Run its simulation again.")
        self.log = log
        self.view = View(log.start, log.stop)
        if tick is None:
            first, last = _first_worth_seeing(log)
            tick = min(first + DEFAULT_START_TICKS, (first + last) // 2)
        else:
            log.stretch(tick, tick + 1)  # raises an InputError for a time outside the log
            self.view.follow(tick, CLOSE_UP_TICKS)
        events = log.events if isinstance(log, SimulatedLog) else []
        self.events = [EventMarker(e.start, e.stop, event_title(e.event.kind)) for e in events]
        self._event_spans = np.array([each[:2] for each in self.events], np.int64).reshape(-1, 2)
        super().__init__(log.vessel, log.path.name, tick, circle)
        self.source, self.caveat = log, "" if log.simulated else HYPOTHETICAL
        self.true_drift = False  # whether the timeline shows the truth, or what the GPS measured
        self.envelope: Envelope | None = None
        self.surveyed: tuple[AdviceTimeline, Review] | None = None  # as far as it has got
        self.reviewer = Worker("console review")  # reads for the review's list and plots
        self.excursions: NDArray[np.int64] | None = None
        self.bookmarks = Bookmarks(log.identity)
        self.actions: list[journal.Action] = []
        self.journal_doubted: Signal[str, Callable[[], None]] = Signal()  # why; how to go on
        self._selection: Span | None = None
        self._viewed: object = None
        self._before_jump = tick
        self._sought: tuple[Landmark, bool] | None = None
        self.surveying = True  # whether the advice for the whole log is still being worked out
        self._ran_out = False  # whether the log was played to its end
        self._load_advisor: Callable[[], Advisor] | None = load_advisor
        self._ask()
        self._ask_for_envelope()

    @property
    def advice(self) -> Advice:
        """The advice on show. It is withdrawn at the log's end, where no recall could follow."""
        return no_advice(self.frame.tick, ENDED) if self._ran_out else super().advice

    @property
    def review(self) -> Review | None:
        """The advice for as much of the log as is worked out, unless the vessel can get none."""
        if self.surveyed and self.surveyed[0].advisor.knows(self.vessel):
            return self.surveyed[1]
        return None

    @property
    def settled(self) -> bool:
        return super().settled and self.reviewer.idle

    @property
    def complete(self) -> bool:
        review, view = self.review, self.view
        covered = review is not None and review.covers(math.floor(view.start), math.ceil(view.stop))
        return super().complete or (self.settled and covered and self.looked_ahead)

    def _start_background(self, load_advisor: Callable[[], Advisor]) -> None:
        self._start_advisor(load_advisor, self.log, self.tick, self._do_without_advisor)
        self._in_background("bookmarks", self.bookmarks.load, lambda _: None)
        if (path := journal.beside(self.log.path)).exists():
            self.open_journal(path, go=self.view.width > CLOSE_UP_TICKS)

    def _take_excursions(self, drift: Drift) -> None:
        self.excursions = np.array([start for start, _ in drift.excursions], np.int64)

    def _started(self) -> None:
        super()._started()
        find = partial(Drift, self.log, self.circle)
        self._in_background("excursions", find, self._take_excursions)
        self._begin_survey()

    def set_limits(self, limits: OperatingLimits) -> None:
        super().set_limits(limits)
        if not self.starting:
            self._begin_survey()

    def _begin_survey(self) -> None:
        advisor, self.surveyed = self.advisor, None
        self.surveying = advisor is not None
        if advisor is None:
            return
        self._survey(lambda: AdviceTimeline(self.log, advisor, self.limits), self._continue_survey)

    def _survey(self, work: Callable, done: Callable) -> None:
        def fail(error: Exception) -> None:
            self.surveying = False
            self.failed(f"The timeline's advice could not be finished. {explain(error)}")

        self.background.submit("survey", work, done, fail)

    def _continue_survey(self, survey: AdviceTimeline) -> None:
        def take(review: Review) -> None:
            if survey.limits != self.limits:  # A survey under the new limits has begun.
                return
            self.surveyed = survey, review
            self.revision += 1
            if review.progress < 1:
                self._continue_survey(survey)
            else:
                self.surveying = False

        if survey.limits == self.limits:
            self._survey(lambda: survey.extend(self.tick), take)

    def poll(self) -> None:
        if self._load_advisor and self.worker.idle:  # wait until the first picture is ready
            self._start_background(self._load_advisor)
            self._load_advisor = None
        super().poll()
        self.reviewer.deliver()
        self._ask_for_envelope()
        if self._sought:
            self._look_for(*self._sought)

    def close(self) -> None:
        super().close()
        self.reviewer.close()

    def _ask_for_envelope(self) -> None:
        wanted = drift_channel(self.log) if self.true_drift else GPS_DRIFT, *self.view.bins
        if wanted == self._viewed:
            return
        self._viewed = wanted
        self.revision += 1

        def take(envelope: Envelope) -> None:
            self.envelope = envelope
            self.revision += 1

        def fail(error: Exception) -> None:
            self.envelope = None
            self.noticed(explain(error))

        self.worker.submit("envelope", lambda: real_motion(self.log, *wanted), take, fail)

    def _unadvised(self, source: Source, wanted: int, reason: str) -> Frame:
        frame = super()._unadvised(source, wanted, reason)
        return frame._replace(outcome=outcome(source, wanted, self.circle))

    def _move(self, cursor: float) -> None:
        seen = self.view.start <= self._cursor < self.view.stop
        ahead = next((span for span in self.log.spans if cursor < span[1]), None)
        if ahead is None:
            self._cursor = max(self._cursor, self.log.spans[-1][1] - 1)
            self._ran_out = True
            self.play(False)
            self.noticed(ENDED)
        else:
            self._cursor = max(cursor, ahead[0])
        if seen:
            self.view.follow(self._cursor)

    def seek(self, tick: int) -> None:
        """Go to `tick`. If that is over a minute away, the old advice is withdrawn at once."""
        tick, self._sought = min(max(tick, self.log.start), self.log.stop - 1), None
        far = abs(tick - self.tick) > clock.MINUTE
        self._cursor, self._ran_out = float(tick), False
        self.view.follow(tick)
        if far:
            self._jumps += 1
            advice = no_advice(tick, WORKING)
            self.frame = Frame(self.frame.tick, self.frame.readings, advice, pending=True)
            self.seeking = True
            self.jumped()
        self._ask()

    def jump(self, tick: int) -> None:
        """Go to `tick`, zoom the timeline in on it, and remember the way back."""
        self._before_jump = self.tick
        self.seek(tick)
        self.view.follow(self.tick, CLOSE_UP_TICKS)

    def go_back(self) -> None:
        self.jump(self._before_jump)

    def go_to(self, time: str) -> None:
        """Jump to a time typed by the user, in UTC. A time outside the log is an `InputError`."""
        tick = clock.to_tick(time)
        self.log.stretch(tick, tick + 1)
        self.jump(tick)

    def find(self, landmark: Landmark, forwards: bool = True) -> None:
        """Go to the next or previous `landmark`, once the log has been searched that far."""
        self._sought = landmark, forwards
        self._look_for(landmark, forwards)

    def _look_for(self, landmark: Landmark, forwards: bool) -> None:
        review, ticks = self.review, self._landmarks(landmark)
        beyond = ticks[ticks > self.tick] if forwards else ticks[ticks < self.tick][::-1]
        end = int(beyond[0]) if len(beyond) else self.view.whole[forwards]
        if landmark in (Landmark.MISS, Landmark.RECALL):
            unsure = self.surveying and not (review and review.covers(*sorted((self.tick, end))))
        else:
            searching = self.excursions is None and not self.background.idle
            unsure = landmark is Landmark.EXCURSION and searching
        if unsure:
            self.noticed(f"Looking for the {'next' if forwards else 'previous'} {landmark}...")
        elif len(beyond):
            self.noticed("")
            self.jump(end)
        else:
            self._sought = None
            self.noticed(f"There is no {'later' if forwards else 'earlier'} {landmark}.")

    def _landmarks(self, landmark: Landmark) -> NDArray[np.int64]:
        found = {
            Landmark.EXCURSION: self.excursions,
            Landmark.MISS: self.review and self.review.misses,
            Landmark.RECALL: self.review and self.review.recalls,
            Landmark.BOOKMARK: list(self.bookmarks.notes),
        }[landmark]
        return np.array([] if found is None else found, np.int64)

    def events_in_view(self, most: int, covered: Span) -> list[EventMarker]:
        """Return at most `most` markers for the events in view. Close events share a marker.

        Events that start within the `covered` ticks are left out.
        """
        view, (starts, stops) = self.view, self._event_spans.T
        shown = (starts < covered[0]) | (starts >= covered[1])
        inside = np.flatnonzero(shown & (starts < view.stop) & (stops > view.start))
        slots = np.maximum(starts[inside] - view.start, 0) * most // view.width
        firsts = np.unique(slots, return_index=True)[1].tolist()
        markers = []
        for first, last in pairwise([*firsts, len(inside)]):
            near = [self.events[index] for index in inside[first:last][:_MOST_EVENTS_NAMED]]
            title = ", ".join(dict.fromkeys(each.title for each in near))
            markers.append(EventMarker(near[0].start, max(each.stop for each in near), title))
        return markers

    def actions_in_view(self) -> list[journal.Action]:
        return [a for a in self.actions if self.view.start <= a.tick <= self.view.stop]

    @property
    def selection(self) -> Span | None:
        """The selected time, if any of it is in view. What cannot be seen is not acted on."""
        chosen, view = self._selection, self.view
        return chosen if chosen and chosen[0] < view.stop and view.start < chosen[1] else None

    def select(self, one_end: int, other_end: int) -> None:
        """Select the time between two ticks. Equal ticks clear the selection."""
        start, stop = np.clip(sorted((one_end, other_end)), *self.view.whole).tolist()
        self._selection = (start, stop) if start < stop else None
        self.revision += 1

    def select_from_here(self) -> None:
        stop = self._selection[1] if self._selection else self.tick
        self.select(self.tick, stop if stop > self.tick else int(self.view.stop))

    def select_to_here(self) -> None:
        start = self._selection[0] if self._selection else self.tick
        self.select(start if start < self.tick else int(self.view.start), self.tick)

    @property
    def to_export(self) -> Span:
        """The selection, or else all that is in view."""
        return self.selection or (math.floor(self.view.start), math.ceil(self.view.stop))

    def export(self, start: int, stop: int, advised: bool, path: Path) -> None:
        """Write the ticks from `start` to `stop` to `path`; if `advised`, with any advice."""
        log, limits, advisor = self.log, self.limits, self.advisor
        advised = advised and path.suffix.lower() != ".nmea"
        if advised and self.starting:
            raise InputError("The advisor is still starting. Try again in a moment.")

        def write() -> None:
            if advised and advisor and advisor.knows(log.vessel):
                agent.export_advice(log, path, start, stop, advisor=advisor, limits=limits)
            else:
                dpsim.export(log, path, start, stop)

        self._write("Exporting", path, write)

    def open_journal(self, path: Path, go: bool = True) -> None:
        """Show the actions in the journal at `path`. With `go`, also jump to the first.

        A journal that is not known to be of this log is passed to `journal_doubted` instead.
        """

        def take(sessions: list[journal.JournalSession]) -> None:
            if (own := journal.sessions_of(self.log, sessions, path)) is not None:
                self._show_actions(own, go)
                return
            named = any(each.logs for each in sessions)
            doubt = "was recorded on another run" if named else "does not say which log it is of"
            titles = "; ".join(dict.fromkeys(each.title for each in sessions if each.title))
            self.journal_doubted(
                f"{path.name} {doubt} ({titles or 'untitled'}). "
                "Its actions may not fit what happens in this log.",
                lambda: self._show_actions(sessions, go),
            )

        self._in_background("journal", lambda: journal.read_sessions(path), take)

    def _show_actions(self, sessions: list[journal.JournalSession], go: bool) -> None:
        actions = (action for each in sessions for action in each.actions)
        within = (a for a in actions if self.log.start <= a.tick < self.log.stop)
        self.actions = sorted(within, key=lambda action: action.tick)
        self.revision += 1
        if go and self.actions:
            self.jump(self.actions[0].tick)
            span = self.actions[-1].tick - self.tick + 20 * clock.MINUTE
            self.view.show(self.tick - span / 8, span * 1.25)
        self.noticed(f"The journal has {len(self.actions)} actions within this log.")
