"""The whole state of one console window."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from agent.advice.verdict import SimilarCase
from agent.bridge.limits import OperatingLimits, Priority
from agent.drift import CIRCLES, INNER_RING
from agent.watchkeeping.alerts import Alert
from agent.watchkeeping.autosave import Autosave
from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.journal import Journal, beside
from agent.watchkeeping.readings import Readings
from agent.watchkeeping.watchkeeper import Tone, Watchkeeper
from weather_data import InputError
from weather_data.clock import HOUR, to_text
from weather_data.spans import Span

from .assistance import Assistance
from .drill import DrillDesk
from .following import Following
from .library import Library
from .live import Live
from .orders import OrderDesk
from .preferences import Preferences
from .recovery import Recovery
from .replay import Replay
from .review import ReviewPage
from .session import Session, explain, no_advice
from .signals import Signal

_FLASH_SECONDS = {Priority.ALARM: 1.0, Priority.WARNING: 2.0}  # the period of the flashing
_LIT_SHARE = 0.7  # of each period
NOTICE_SECONDS = 6.0  # how long a notice stays in the status line
# Well over 15 minutes, because the "stay" that follows an excursion would give it away.
_COVERED_TICKS = HOUR
_FAILED = "The console has failed."


class Console:
    """The session, the watchkeeper (alerts, absence and recall), the journal and the settings.

    Widgets read its attributes, call its methods, and redraw when it signals `changed`. `revision`
    counts changes to the session, and `settings_revision` those made by the user. Each session is
    kept in the folder `kept_in` as it goes, if that is given.
    """

    def __init__(
        self,
        library: Library,
        preferences: Preferences,
        session: Session,
        kept_in: Path | None = None,
    ) -> None:
        self.library, self.preferences = library, preferences
        self.journal = Journal()
        self.keeper = Watchkeeper(self.journal)
        self.orders, self.assistance = OrderDesk(self), Assistance(self)
        self.drill, self.recovery = DrillDesk(self), Recovery(self, kept_in)
        self._truth = False  # whether the simulator's true values are drawn over the readings
        self.outcome_shown = False
        self.blind = False  # whether, for a study, the log's name, events and future are hidden
        self.notice = ""
        self.unsaved_preferences = False
        self.revision = self.settings_revision = 0
        self.changed: Signal[[]] = Signal()
        self.session_replaced: Signal[[]] = Signal()
        self.failed: Signal[str, str] = Signal()  # a title and a message
        self.journal_doubted: Signal[str, Callable[[], None]] = Signal()  # why; how to go on
        self.leave_asked: Signal[[]] = Signal()
        self.other_log_asked: Signal[Path, int] = Signal()
        self._watch_time = 0.0  # seconds for timing alerts; runs only while `attentive`
        self._polled_at = self._noticed_at = time.monotonic()
        self._seen: object = None
        self._adopt(session)
        session.background.submit(
            "logs", lambda: library.find_logs(preferences.recent), lambda _: None, explain
        )

    def _adopt(self, session: Session) -> None:
        self.session = session
        session.jumped.observe(self._after_jump)
        session.failed.observe(lambda message: self.failed("Something failed", message))
        session.noticed.observe(self.show_notice)
        self.keeper.forget()
        saved = self.preferences.limits.get(session.vessel.name, OperatingLimits())
        if self.library.watch_circle is not None:
            saved = saved.scaled_to(self.library.watch_circle)
        elif (circle := saved.deviation.warning) and CIRCLES[0] <= circle <= CIRCLES[1]:
            session.set_circle(circle)
        self.keeper.limits = saved
        session.set_limits(self.keeper.limits)
        self.keeper.speeds = self.preferences.speeds
        unusual = [f"watch circle {session.circle:g} m"] * (session.circle != INNER_RING)
        unusual += ["position trusted"] * self.library.trust_position
        self.autosave = Autosave(self.recovery.root, session.title)
        self.journal.copy = self.autosave.add_row
        self.journal.begin(", ".join([session.title, *unusual]), session.tick)
        self._pace: tuple[bool, int] | None = None  # whether playing, and the speed, as journalled
        self._last_tick = session.tick
        self.review = ReviewPage(self, session) if isinstance(session, Replay) else None
        if isinstance(session, Live):
            self.drill.exercise = session.exercise
        if isinstance(session, Replay):
            self.journal.name_log(session.log.identity)
            session.journal_doubted.observe(self.journal_doubted)
            self.remember(session.log.path)

    @property
    def live(self) -> Live:
        """The session, for callers that only run during a live simulation."""
        assert isinstance(self.session, Live)
        return self.session

    @property
    def title(self) -> str:
        """The session's name for the operator. That of a scenario would give its events away."""
        if isinstance(self.session, Live):
            return "live simulation"
        return "replay" if self.blind and isinstance(self.session, Replay) else self.session.title

    @property
    def loss(self) -> str:
        """A sentence on what would be lost if the session ended now, or "" if nothing."""
        session = self.session
        if session.writing:
            return "A file is still being written."
        if isinstance(session, Following):
            return f"The watch on the ship will end. Her feed is in {session.feed.recording}."
        if isinstance(session, Live) and (session.unsaved or self.journal.unsaved):
            return "This run and its journal are not saved up to now."
        return "The journal is not saved up to now." if self.blind and self.journal.unsaved else ""

    @property
    def readings(self) -> Readings | None:
        """The readings on show, or None if there are none or they are stale."""
        return None if self.session.stalled else self.session.frame.readings

    @property
    def attentive(self) -> bool:
        """Whether alerts sound and escalate. They do not while paused with the operator present."""
        session = self.session
        return session.playing or self.keeper.absence is not None or bool(session.fault)

    @property
    def tone(self) -> Tone | None:
        return self.keeper.tone(self._watch_time) if self.attentive else None

    @property
    def can_leave(self) -> bool:
        return self.readings is not None and self.keeper.absence is None

    @property
    def covered(self) -> Span:
        """The ticks that the timeline hides, so as not to give the outcome away.

        That is the next hour while paused, and the rest of the log while playing or in a study. The
        span is empty once the user asks to see the outcome.
        """
        session, first = self.session, self.session.frame.tick + 1
        if self.outcome_shown or not isinstance(session, Replay):
            return first, first
        return first, session.log.stop if session.playing or self.blind else first + _COVERED_TICKS

    @property
    def reviewing(self) -> bool:
        """Whether the review is on show in place of the desk."""
        return self.review is not None and self.review.open

    def show_review(self, shown: bool) -> None:
        if self.review:
            self.review.show(shown)

    @property
    def past_hidden(self) -> bool:
        """Whether a study hides even past events, bookmarks and a journal's actions."""
        return self.blind and not self.outcome_shown

    def lit(self, alert: Alert) -> bool:
        """Return whether `alert` is lit just now. Unacknowledged alerts flash in step."""
        if not (alert.waiting and self.attentive):
            return True
        period = _FLASH_SECONDS[alert.priority]
        return self._polled_at % period < _LIT_SHARE * period

    def poll(self) -> None:
        """Bring everything up to date, and signal `changed`. Call this many times a second."""
        try:
            self._advance()
        except Exception:
            advice = no_advice(self.session.tick, _FAILED)
            self.keeper.observe(None, advice, _FAILED, self._watch_time)
            raise
        finally:
            self.changed()

    def _advance(self) -> None:
        session, keeper, now = self.session, self.keeper, time.monotonic()
        self._watch_time += (now - self._polled_at) * self.attentive
        self._polled_at = now
        self._autosave()  # first, so that no failure below can stop it
        if isinstance(session, Replay):
            session.true_drift = self.truth or self.outcome_shown
        session.poll()
        keeper.cautions, recalled = session.cautions, bool(keeper.recall)
        readings = None if session.seeking else self.readings
        keeper.observe(readings, session.advice, session.fault, self._watch_time)
        if keeper.recall and not recalled:
            session.set_speed(1)  # the operator walks back to the desk in real time
        self._record()
        self.assistance.update()
        if self.review:
            self.review.update()
        if now - self._noticed_at > NOTICE_SECONDS:
            self.notice = ""
        if stopped := self.journal.take_failure():
            self.failed("The journal has stopped", explain(stopped))
        if failure := self.autosave.take_failure():
            self.failed("A crash would lose this session", explain(failure))
        seen = session.frame, session.revision, session.stalled
        self.revision += seen != self._seen
        self._seen = seen

    def _autosave(self, now: bool = False) -> None:
        run = self.session.run if isinstance(self.session, Live) else None
        self.autosave.update(bool(self.loss), run.so_far() if run else None, now)

    def _record(self) -> None:
        """Journal the pace and the logs that were saved, and note when a drill has gone on."""
        session, journal = self.session, self.journal
        if (pace := (session.playing, session.speed)) != self._pace:
            self._pace = pace
            journal.note("play" if session.playing else "pause", f"speed {session.speed}")
        if not isinstance(session, Live):
            return
        drill = bool(journal.actions or session.exercise.setup.scenario.events)
        if drill and session.tick != self._last_tick:
            session.unsaved = True
        self._last_tick = session.tick
        while session.logged:
            path, identity = session.logged.pop()
            journal.name_log(identity)
            self.attempt("The journal could not be saved", partial(journal.save, beside(path)))

    def show_notice(self, notice: str) -> None:
        """Show `notice` in the status line for a few seconds."""
        self.notice, self._noticed_at = notice, time.monotonic()

    def attempt(self, title: str, action: Callable[[], object]) -> bool:
        """Call `action` and return whether it worked. A bad input is reported under `title`."""
        try:
            action()
        except (InputError, OSError) as error:
            self.failed(title, explain(error))
            return False
        self._after_setting()
        return True

    def _after_setting(self) -> None:
        self.settings_revision += 1
        self.poll()

    def _after_jump(self) -> None:
        self.journal.note("jump", f"to {to_text(self.session.tick)}")
        if self.keeper.absence:
            self.journal.act("return to desk", "by a jump in time")
        self.keeper.forget()
        self.keeper.observe(None, self.session.advice, "", self._watch_time)
        self.changed()

    def open_log(self, path: Path, tick: int | None = None) -> None:
        """Replay the log at `path`. If it cannot be opened, the present session carries on."""
        self.replace_session(self.library.replay(path, tick))

    def replace_session(self, session: Session) -> None:
        self._end_session()
        self.outcome_shown, self.notice = False, ""
        self.orders.cancel()
        self._adopt(session)
        self.recovery.tidy()
        self.session_replaced()

    def _end_session(self) -> None:
        """End the session. It stays on disk, unless it is a replay in which nothing was done."""
        self._autosave(now=True)
        idle = isinstance(self.session, Replay) and not (self.journal.actions or self.blind)
        self.autosave.close(keep=not idle)
        self.session.close()

    def can_open(self, case: SimilarCase) -> bool:
        """Return whether the log that `case` comes from can be found."""
        if isinstance(self.session, Following):
            return False  # A replay's "may leave" must not stand beside a real ship's watch.
        return self._in_this_log(case) or self.library.find(case.log) is not None

    def _in_this_log(self, case: SimilarCase) -> bool:
        session = self.session
        return isinstance(session, Replay) and (case.recent or case.log == session.log.identity)

    def open_case(self, case: SimilarCase) -> None:
        """Jump to `case` if it is in this log, or else ask for a second window to show it."""
        self.journal.act("open case")
        if isinstance(self.session, Replay) and self._in_this_log(case):
            self.session.jump(case.tick)
        elif path := self.library.find(case.log):
            self.other_log_asked(path, case.tick)

    def prefer(self, **changes: Any) -> None:
        """Change the named `Preferences`, and mark them to be saved."""
        for name, value in changes.items():
            setattr(self.preferences, name, value)
        self.keeper.speeds = self.preferences.speeds
        self.unsaved_preferences = True
        self._after_setting()

    def remember(self, log: Path) -> None:
        """Put `log` first in the list of recent logs."""
        self.preferences.remember(log)
        self.unsaved_preferences = True

    def set_limits(self, limits: OperatingLimits) -> None:
        """Apply and remember `limits`. The warning limit on position becomes the watch circle."""
        name, before = self.session.vessel.name, self.keeper.limits.deviation
        if (circle := limits.deviation.warning) != before.warning:
            if circle is None:
                raise InputError("Position needs a warning limit, which is the watch circle.")
            self.session.set_circle(circle)
        self.keeper.limits = limits
        self.session.set_limits(limits)
        self.journal.act("set limits", limits.model_dump_json(exclude_none=True))
        if limits.deviation == before:  # A circle that was given for one session is not kept.
            kept = self.preferences.limits.get(name, OperatingLimits()).deviation
            limits = limits.model_copy(update={"deviation": kept})
        self.prefer(limits=self.preferences.limits | {name: limits})

    def disclose(self, level: Disclosure) -> None:
        """Set how much of the advice the operator is shown, which begins a study."""
        self.keeper.disclosure = level
        self.set_blind(True)

    def set_blind(self, blind: bool) -> None:
        if blind != self.blind:
            self.journal.note("hide future" if blind else "show future")
        self.blind = blind
        self._after_setting()

    @property
    def truth(self) -> bool:
        """Whether true values are drawn: they were asked for, and the source has them."""
        source = self.session.source
        return self._truth and (source is None or "drift" in source.channels)

    def show_truth(self, shown: bool) -> None:
        self._truth = shown
        self.journal.act("show truth" if shown else "hide truth")
        self._after_setting()

    def show_outcome(self, shown: bool) -> None:
        self.outcome_shown = shown
        self.journal.act("show outcome" if shown else "hide outcome")
        self._after_setting()

    def set_setpoint(self, place: str) -> None:
        """Set the setpoint of the ship that is followed to "here", or to the `place` as typed."""
        assert isinstance(self.session, Following)
        self.session.feed.set_setpoint(place)
        self.journal.act("set setpoint", place)

    def ask_to_leave(self) -> None:
        if self.can_leave:
            self.leave_asked()

    def leave(self) -> None:
        self.keeper.leave()
        self._after_setting()

    def come_back(self) -> None:
        self.keeper.come_back()
        self._after_setting()

    def close_briefing(self) -> None:
        if self.keeper.briefing:
            self.keeper.briefing = None
            self.journal.act("close briefing")
            self._after_setting()

    def acknowledge(self, source: str | None = None) -> None:
        self.keeper.acknowledge(source)
        self._after_setting()

    def silence(self) -> None:
        self.keeper.silence(self._watch_time)

    def close(self) -> None:
        self.changed.clear()
        self._end_session()
        self.journal.close()
