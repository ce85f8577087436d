"""What would help, worked out on a thread of its own, and how old that answer is."""

import time
from typing import TYPE_CHECKING, NamedTuple

from agent.advice.verdict import Advice
from agent.bridge.findings import Guard
from weather_data.clock import MINUTE, SECOND

from .worker import Worker

if TYPE_CHECKING:
    from collections.abc import Callable

    from agent.whatif.results import AfterFailure, Footprint, Remedy, RiskRing
    from dpsim import Source

FRESH_TICKS = 90 * SECOND  # An answer is renewed each minute, and the next one takes a moment.
KEPT_TICKS = 10 * MINUTE  # In fast play, an answer up to this old is shown with its age.
_ORDER_TICKS = 6 * SECOND  # An order shows in the readings and the guards within this time.
_REST_SECONDS = 1.0  # between answers in play, so that they leave the frames their time
_STILL_SECONDS = 0.25  # A paused cursor must rest this long, so that scrubbing is not held up.
FASTEST = 120  # times real time; beyond this, an answer would be too old when it came
# These come and go with the wave groups, and do not change what would help.
_PASSING = Guard.DRIFT | Guard.LIMIT | Guard.THRUST


class Outlook(NamedTuple):
    """All that was found by simulating ahead from the moment of `advice`."""

    advice: Advice
    ring: RiskRing | None
    remedy: Remedy
    footprint: Footprint | None
    after_failure: AfterFailure


def work_out(source: Source, advice: Advice) -> Outlook:
    from agent import WhatIf

    ahead = WhatIf(source, advice)
    return Outlook(advice, ahead.ring(), ahead.remedy(), ahead.footprint(), ahead.after_failure())


def _basis(advice: Advice) -> tuple[bool, Guard]:
    """Return what must stay the same for an outlook to hold."""
    return advice.may_leave, advice.guards & ~_PASSING


class LookAhead:
    """Keeps an `Outlook` up to date with the advice. `explain` puts an error into words."""

    def __init__(self, explain: Callable[[Exception], str]) -> None:
        self.worker = Worker("console look-ahead")
        self.failure = ""  # why the latest outlook could not be worked out
        self.wanted = True  # Nothing is worked out while no panel could show it.
        self._explain = explain
        self._outlook: Outlook | None = None
        self._asked: Advice | None = None
        self._first_tick: float = float("-inf")  # No earlier outlook knows of the latest order.
        self._answered_at = self._moved_at = float("-inf")
        self._tick: int | None = None  # of the latest advice

    def outlook(self, advice: Advice) -> Outlook | None:
        """Return the latest outlook, if it still holds beside `advice`."""
        found = self._outlook
        return found if found and self._holds(found.advice, advice) else None

    def due(self, advice: Advice) -> bool:
        """Whether an outlook for `advice` has yet to be asked for."""
        asked = self._asked
        if advice.tick < self._first_tick or not self.wanted:
            return False
        if asked is None or not self._holds(asked, advice):
            return True
        return asked.tick // MINUTE != advice.tick // MINUTE

    def follow(self, source: Source, advice: Advice, speed: int) -> None:
        """Ask for the outlook at `advice`, if that is due and the worker is free.

        `speed` is the multiple of real time at which the session plays, or 0 while it is paused.
        """
        now = time.monotonic()
        if advice.tick != self._tick:
            self._tick, self._moved_at = advice.tick, now
        ready_at = self._answered_at + _REST_SECONDS if speed else self._moved_at + _STILL_SECONDS
        if speed <= FASTEST and now >= ready_at and self.due(advice) and self.worker.idle:
            self._asked = advice
            self.worker.submit("outlook", lambda: work_out(source, advice), self._take, self._fail)

    def order_given(self, tick: int) -> None:
        """Withdraw every outlook that does not know of an order given at `tick`."""
        self._first_tick = tick + _ORDER_TICKS

    def _holds(self, then: Advice, now: Advice) -> bool:
        recent = max(self._first_tick, now.tick - KEPT_TICKS) <= then.tick <= now.tick
        return recent and _basis(then) == _basis(now)

    def _take(self, outlook: Outlook | None) -> None:
        self._outlook, self.failure, self._answered_at = outlook, "", time.monotonic()

    def _fail(self, error: Exception) -> None:
        self._take(None)
        self.failure = f"What would help could not be worked out. {self._explain(error)}"
