"""What live runs and replays share: a clock, and frames that are prepared off the main thread."""

import logging
import time
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from agent.advice.verdict import Advice, Verdict
from agent.bridge.limits import OperatingLimits
from agent.drift import check_circle
from agent.replay.outcome import Outcome
from agent.watchkeeping.readings import Readings
from weather_data import InputError, clock

from .look_ahead import LookAhead, Outlook
from .signals import Signal
from .worker import Worker

if TYPE_CHECKING:
    from agent import Advisor
    from dpsim import Source, Vessel
    from dpsim.capability import Envelope

MIN_FRAME_SECONDS = 0.028  # the shortest time between two frames
WORKING = "Working out the advice."
_STARTING = "Starting the advisor."
STALL_SECONDS = 1.5  # with no answer for this long, the advice is withdrawn
_LONGEST_STEP_SECONDS = 0.25  # so that the clock does not leap after the program hangs

Advise = Callable[[int, OperatingLimits], Advice]

logger = logging.getLogger(__name__)


class Frame(NamedTuple):
    """The readings and the advice at one tick. They are kept together so that they always agree."""

    tick: int
    readings: Readings | None
    advice: Advice
    fault: str = ""  # what failed, if anything
    outcome: Outcome | None = None  # known only in replay
    pending: bool = False  # whether the advice for this tick is still to come
    error: Exception | None = None  # why there are no readings, if reading them failed


def no_advice(tick: int, reason: str) -> Advice:
    return Advice(tick, Verdict.NO_ADVICE, reason)


def explain(error: Exception) -> str:
    """Describe `error` for the operator. An error that is not due to an input is also logged."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}."
    logger.error("Unexpected failure", exc_info=error)
    return f"{type(error).__name__}: {error}"


class Session:
    """Plays a source of samples against the real clock, at a chosen speed.

    `tick` is the moment that the operator wants to see, and `frame` is the latest one that is
    ready. `worker` prepares frames and `background` does all slow work, so that the picture never
    waits for that. If no frame comes for `STALL_SECONDS`, the advice is withdrawn.
    """

    SPEEDS: ClassVar[tuple[int, ...]]
    LOOKS_AHEAD: ClassVar = True  # whether it works out what would help

    def __init__(self, vessel: Vessel, title: str, tick: int, circle: float) -> None:
        self.vessel, self.title = vessel, title
        self.caveat = ""  # what must stand beside the advice, if the ship is a real one
        self.circle = circle  # m, the radius of the watch circle
        self.source: Source | None = None
        self.advisor: Advisor | None = None
        self.limits = OperatingLimits.at_circle(circle)
        self.playing, self.speed = False, 1
        self.frame = Frame(tick, None, no_advice(tick, _STARTING))
        self.starting = True
        self.stalled = False
        self.seeking = False  # whether the readings on show are from before a jump
        self.writing = 0  # the number of files being written
        self.jumped: Signal[[]] = Signal()
        self.failed: Signal[[str]] = Signal()
        self.noticed: Signal[[str]] = Signal()
        self.worker = Worker("console frames")  # prepares the frames
        self.background = Worker("console background")
        self.look_ahead = LookAhead(explain)
        self.revision = 0  # counts changes to anything but the frame
        self._advise: Advise | None = None
        self._no_advisor = ""
        self._envelopes: dict[tuple[int, ...], tuple[Envelope, Envelope] | None] = {}
        self._cursor = float(tick)
        self._asked: int | None = None
        self._jumps = 0  # counts jumps; a frame from before the last one is dropped
        self._asked_at = self._polled_at = time.monotonic()
        self._waited = 0.0  # seconds spent waiting for the present frame

    @property
    def tick(self) -> int:
        """The moment that the operator wants to see. `frame` can lag behind it."""
        return int(self._cursor)

    @property
    def advice(self) -> Advice:
        if self.stalled:
            return no_advice(self.frame.tick, self.fault)
        return self.frame.advice

    @property
    def fault(self) -> str:
        """A sentence that says what has failed or stalled. It is empty if all is well."""
        return "The data or the advisor has stalled." if self.stalled else self.frame.fault

    @property
    def cautions(self) -> list[str]:
        """A few words on each thing that is amiss, but does not stop the advice."""
        return []

    @property
    def settled(self) -> bool:
        """Whether the frame on show is complete and belongs to the present tick."""
        asked = self.source is None or self._asked == self.tick
        return not self.starting and asked and self.worker.idle

    @property
    def complete(self) -> bool:
        """Whether nothing on the screen is still being worked out."""
        return self.settled and self.background.idle and self.looked_ahead

    @property
    def outlook(self) -> Outlook | None:
        """What would help, if an answer holds for the frame on show. It may be some minutes old."""
        return self.look_ahead.outlook(self.advice) if self._advised_now else None

    @property
    def looked_ahead(self) -> bool:
        """Whether no outlook is still to come for the frame on show."""
        due = self._advised_now and self.look_ahead.due(self.advice)
        return self.look_ahead.worker.idle and not due

    @property
    def _advised_now(self) -> bool:
        """Whether the frame on show has fresh readings and advice, from which to look ahead."""
        frame = self.frame
        waiting = self.starting or self.seeking or frame.pending
        able = self.LOOKS_AHEAD and frame.readings and self.advisor
        return bool(able and not waiting and not self.fault)

    def play(self, playing: bool) -> None:
        self.playing = playing
        self.revision += 1

    def set_limits(self, limits: OperatingLimits) -> None:
        """Advise under these operating limits, starting with the present tick."""
        self.limits = limits
        if not self.starting:
            self._ask()

    def set_circle(self, circle: float) -> None:
        """Advise on a watch circle of this radius (m). One that cannot be is an `InputError`."""
        if self.advisor:
            check_circle(circle, self.advisor.model.header.edges)
        self.circle = circle
        if self.advisor and not self.starting:
            self._follow_circle(self.advisor)

    def set_speed(self, speed: int) -> None:
        self.speed = speed
        self.revision += 1

    def change_speed(self, steps: int) -> None:
        """Go `steps` up or down the list of `SPEEDS`, which are multiples of real time."""
        index = self.SPEEDS.index(self.speed) + steps
        self.set_speed(self.SPEEDS[min(max(index, 0), len(self.SPEEDS) - 1)])

    def capability(self, lost: tuple[int, ...]) -> tuple[Envelope, Envelope] | None:
        """Return two capability envelopes, or None while they are being worked out.

        The first is without the thrusters whose indices are in `lost`. The second is the intact
        vessel's after her worst single failure.
        """

        def assess() -> tuple[Envelope, Envelope]:
            from dpsim.capability import assess_capability, find_envelope

            return find_envelope(self.vessel, lost), assess_capability(self.vessel).worst

        if lost not in self._envelopes:
            self._envelopes[lost] = None
            self._in_background(lost, assess, lambda found: self._envelopes.update({lost: found}))
        return self._envelopes[lost]

    def poll(self) -> None:
        """Ask for the next frame, take the workers' answers, and move the clock on."""
        now = time.monotonic()
        elapsed, self._polled_at = min(now - self._polled_at, _LONGEST_STEP_SECONDS), now
        if self._asked != self.tick and now - self._asked_at >= MIN_FRAME_SECONDS:
            self._ask()
        self._waited += elapsed
        self.background.deliver()
        self.worker.deliver()
        if self.playing and not (self.starting or self.seeking):
            rate = self.speed * clock.SECOND
            # The clock stays within a real second of the frame, so a slow worker can catch up.
            lead = max(0.0, self.frame.tick + rate - self._cursor)
            self._move(self._cursor + min(elapsed * rate, lead))
        if self.starting or (self.frame.tick == self.tick and not self.frame.pending):
            self._waited = 0.0
        self.stalled = self._waited > STALL_SECONDS
        self.look_ahead.worker.deliver()
        if self.source is not None and self._advised_now:
            self.look_ahead.follow(self.source, self.advice, self.speed * self.playing)

    def close(self) -> None:
        self.worker.close()
        self.background.close()
        self.look_ahead.worker.close()

    def _in_background(
        self, key: Hashable, work: Callable[[], Any], done: Callable[[Any], None]
    ) -> None:
        def take(answer: Any) -> None:
            done(answer)
            self.revision += 1

        self.background.submit(key, work, take, lambda error: self.failed(explain(error)))

    def _write(self, doing: str, path: Path, write: Callable[[], object]) -> None:
        """Call `write` in the background, and tell the user whether `path` was saved."""

        def finish(event: Signal[[str]], message: str) -> None:
            self.writing -= 1
            event(message)

        self.writing += 1
        self.noticed(f"{doing} {path.name}...")
        self.background.submit(
            object(),
            write,
            lambda _: finish(self.noticed, f"Saved {path}"),
            lambda error: finish(self.failed, f"{path.name} was not saved. {explain(error)}"),
        )

    def _move(self, cursor: float) -> None:
        self._cursor = cursor

    def _reach(self, tick: int) -> int:
        """Make sure that samples exist up to `tick`, and return the last. Runs on the worker."""
        return tick

    def _start_advisor(
        self, load: Callable[[], Advisor], source: Source, tick: int, fail: Callable[..., None]
    ) -> None:
        """In the background, `load` an advisor and have it watch `source` from `tick`."""
        self.background.submit(
            "advisor", lambda: self._watching(load(), source, tick), self._take_advisor, fail
        )

    def _watching(self, advisor: Advisor, source: Source, tick: int) -> tuple[Advisor, Advise]:
        """Advise once, so that loading code and reading the history do not count as a stall."""
        advise = advisor.watch(source).advise
        advise(tick, self.limits)
        return advisor, advise

    def _take_advisor(self, loaded: tuple[Advisor, Advise]) -> None:
        self.advisor, self._advise = loaded
        self._follow_circle(self.advisor)

    def _follow_circle(self, advisor: Advisor) -> None:
        """Start with `advisor`. If its watch circle is another, first make one with ours."""
        source, circle, tick = self.source, self.circle, self.tick
        if source is None or advisor.watch_circle == circle:
            self._started()
            return

        def twin() -> Advisor:
            return type(advisor)(advisor.model, advisor.trust_position, circle, advisor.own_record)

        def keep_circle(error: Exception) -> None:
            self.circle = advisor.watch_circle
            self._started()
            self.failed(f"The watch circle stays at {self.circle:g} m. {explain(error)}")

        self.starting = True
        self._ask()
        self._start_advisor(twin, source, tick, keep_circle)

    def _do_without_advisor(self, error: Exception) -> None:
        self._no_advisor = f"The advisor could not be started. {explain(error)}"
        self._started()

    def _started(self) -> None:
        self.starting = False
        self.revision += 1
        self._ask()

    def _ask(self) -> None:
        """Ask the worker for the frame at the present tick."""
        if self.source is None:
            return
        source, tick, jumps = self.source, self.tick, self._jumps
        self._asked, self._asked_at = tick, time.monotonic()

        def take(frame: Frame) -> None:
            if jumps == self._jumps:
                self._show(frame)

        def fail(error: Exception) -> None:
            if jumps == self._jumps:
                self._fail(tick, error)

        # After a jump the advisor must read hours of history, so the readings are shown first.
        if self.seeking or self.starting:
            work = partial(self._pending, source, tick, _STARTING if self.starting else WORKING)
        else:
            work = partial(self._advised, source, tick)
        self.worker.submit("frame", work, take, fail)

    def _show(self, frame: Frame) -> None:
        if frame.tick != self.frame.tick or self.seeking:
            self._waited = 0.0
        self.frame, sought, self.seeking = frame, self.seeking, False
        if sought:
            self._ask()  # now ask for the advice, which the first frame after a jump lacks

    def _fail(self, tick: int, error: Exception) -> None:
        advice = no_advice(tick, explain(error))
        first = type(error) is not type(self.frame.error)  # do not repeat the same dialog
        self._show(Frame(tick, None, advice, "The data has stopped.", error=error))
        self.play(False)
        if first:
            self.failed(advice.reason)

    def _unadvised(self, source: Source, wanted: int, reason: str) -> Frame:
        """Return a frame with the readings at `wanted`, and with `reason` in place of advice."""
        tick = self._reach(wanted)
        readings = Readings.take(source, tick, self.circle)
        advice = no_advice(tick, reason if readings else "There is no data here.")
        return Frame(tick, readings, advice)

    def _pending(self, source: Source, wanted: int, reason: str) -> Frame:
        """Return a frame with readings, whose advice a later frame will bring."""
        frame = self._unadvised(source, wanted, reason)
        return frame._replace(pending=frame.readings is not None)

    def _advised(self, source: Source, wanted: int) -> Frame:
        """Return a frame with the readings and the advice at `wanted`."""
        frame = self._unadvised(source, wanted, self._no_advisor)
        if frame.readings is None or self._advise is None:
            return frame
        try:
            advice = self._advise(frame.tick, self.limits)
        except Exception as error:
            fault = "The advisor has failed."
            advice = no_advice(frame.tick, f"{fault} {explain(error)}")
            return frame._replace(advice=advice, fault=fault)
        if advice.tick != frame.tick:
            fault = "The advisor has fallen behind."
            return frame._replace(advice=no_advice(frame.tick, fault), fault=fault)
        return frame._replace(advice=advice)
