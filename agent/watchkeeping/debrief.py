"""The debrief of a drill: what each event showed, what the trainee did, and what that was worth.

The journal says what was shown and done. The same seed and events, simulated without the
operator's orders, say what would have happened with no action.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import dpsim
from dpsim.scenario.editing import untimed
from dpsim.scenario.schedule import Occurrence, schedule
from dpsim.scenario.setup import Setup
from weather_data import InputError, spans
from weather_data.clock import HOUR, MINUTE
from weather_data.spans import Span

from ..advice.verdict import Verdict
from ..drift import HORIZON, INNER_RING
from . import journal
from .drill import INSTRUCTOR, LIVE, OPERATOR, without_orders
from .journal import JournalSession, Row
from .watchkeeper import NO_SOUND
from .wording import event_name, event_settings

Drift = NDArray[np.float32]  # m, for each tick from the opening on

AFTERMATH = HORIZON * MINUTE  # An event is followed for this many ticks after its end.
# A run that is repeated this closely is the same one, apart from a processor's rounding.
_SAME_METRES, _SAME_SHARE = 0.05, 0.001
_NOT_REPEATED = (
    "This dpwatch does not repeat the logged run, which another version may have simulated. "
    "So the drift with no action cannot be given."
)
_RESPONSES = "return to desk", "acknowledge", "silence", OPERATOR
# The page gives these fields of an event in its name and its times.
_SAID_ELSEWHERE = "thruster", "switchboard", "sensor", "duration", "cut_short"


class Origin(StrEnum):
    """Where an entry comes from. The value is its heading on the page."""

    CARD = "Card"
    ALERT = "Alert"
    PROMPT = "What would help"
    TRAINEE = "Trainee"


class Entry(NamedTuple):
    """Something that was shown or done."""

    origin: Origin
    text: str
    row: Row

    @property
    def tick(self) -> int:
        return self.row.tick

    @property
    def is_sign(self) -> bool:
        """Whether it tells the trainee that something is wrong with the vessel."""
        good_news = self.origin is Origin.CARD and self.row.verdict == Verdict.MAY_LEAVE.text
        no_sound = self.row.detail == NO_SOUND.text
        return not (self.origin is Origin.TRAINEE or good_news or no_sound)

    @property
    def is_response(self) -> bool:
        return self.origin is Origin.TRAINEE and self.row.event.startswith(_RESPONSES)

    @property
    def is_order(self) -> bool:
        return self.origin is Origin.TRAINEE and self.row.event.startswith(OPERATOR)

    def seconds_after(self, other: Entry | None) -> float | None:
        """Return the real seconds since `other`, or None if that is unknown or comes later."""
        if not (other and other.row.wall_time and self.row.wall_time):
            return None
        seconds = (self.row.wall_time - other.row.wall_time).total_seconds()
        return seconds if seconds >= 0 else None


@dataclass(frozen=True)
class EventDebrief:
    """One event, with what came from the tick `start` to the tick `followed_until`."""

    name: str
    settings: str
    start: int
    stop: int | None  # None if it outlasted the drill
    followed_until: int
    verdict: str  # the card's verdict when the event began
    away: bool  # whether the trainee was away from the desk then
    sign: Entry | None  # the first thing shown
    response: Entry | None  # the first answer after that
    order: Entry | None  # the first order
    drift: float  # m, the largest true drift
    drift_without_action: float | None


@dataclass(frozen=True)
class Debrief:
    """A drill from the tick `opening` to the tick `stop`, as `debrief_log` returns it."""

    setup: Setup
    opening: int
    stop: int
    watch_circle: float  # m, at the opening
    events: list[EventDebrief]
    entries: list[Entry]  # all that was shown and done, in order
    verdicts: list[tuple[int, int, str]]  # the ticks [start, stop) of each verdict on the card
    absences: list[Span]
    drift: Drift
    drift_without_action: Drift | None  # None if this simulator does not repeat the run
    warning: str = ""

    @property
    def orders(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_order]


def debrief_log(log: dpsim.Log | str | Path, journal_path: str | Path | None = None) -> Debrief:
    """Debrief a live run that was saved as `log`. By default its journal is the one beside it."""
    log = log if isinstance(log, dpsim.Log) else dpsim.open_log(log)
    if not isinstance(log, dpsim.SimulatedLog):
        raise InputError(f"{log.path} was not simulated, so it is no drill.")
    path = journal.beside(log.path) if journal_path is None else Path(journal_path)
    if not path.exists():
        raise InputError(
            f"{path} does not exist. A debrief needs the journal that the console saves beside "
            "the log of a live run."
        )
    sessions = journal.sessions_of(log, journal.read_sessions(path), path) or []
    if not (live := [each for each in sessions if each.title.startswith(LIVE)]):
        raise InputError(f"{path} is not the journal of the live run that {log.path} holds.")
    opening = min(live[-1].rows[0].tick, log.stop - 1)
    return debrief(log.setup, log.stop, live[-1], log.read(opening, log.stop, ["drift"])["drift"])


def debrief(
    setup: Setup, stop: int, session: JournalSession, logged: Drift | None = None, warning: str = ""
) -> Debrief:
    """Debrief the live run of `setup` up to the tick `stop`, which `session` is the journal of.

    Args:
        logged: The drift that the run's log holds, if it has one.
        warning: A sentence to put at the head of the debrief.
    """
    opening, rows = session.rows[0].tick, [row for row in session.rows if row.tick < stop]
    if stop <= opening + 1:
        raise InputError("The drill has not begun, so there is nothing to debrief.")
    drill = without_orders(setup, session.actions)
    drift = _simulated_drift(setup, opening, stop) if logged is None else logged
    alone: Drift | None = drift
    if drill.scenario != setup.scenario:
        if logged is None or _same(logged, _simulated_drift(setup, opening, stop)):
            alone = _simulated_drift(drill, opening, stop)
        else:
            alone, warning = None, _NOT_REPEATED
    entries, verdicts = list(_entries(rows)), _verdicts(rows, stop)
    absences = list(_absences(rows, stop))

    def event_debrief(when: Occurrence) -> EventDebrief:
        start, until = max(when.start, opening), min(when.stop + AFTERMATH, stop)
        during = [entry for entry in entries if start <= entry.tick < until]
        sign = next((entry for entry in during if entry.is_sign), None)
        answers = during[during.index(sign) :] if sign else []
        followed = slice(start - opening, until - opening)
        return EventDebrief(
            name=event_name(when.event, setup.vessel),
            settings=event_settings(untimed(when.event), _SAID_ELSEWHERE),
            start=start,
            stop=when.stop if when.stop < stop else None,
            followed_until=until,
            verdict=next((v for first, _, v in verdicts[::-1] if first < start), verdicts[0][2]),
            away=any(first < start <= last for first, last in absences),
            sign=sign,
            response=next((entry for entry in answers if entry.is_response), None),
            order=next((entry for entry in during if entry.is_order), None),
            drift=largest(drift[followed]),
            drift_without_action=None if alone is None else largest(alone[followed]),
        )

    events = [event_debrief(when) for when in schedule(drill, opening, stop)]
    circle = re.search(r", watch circle ([\d.]+) m(, position trusted)?$", session.title)
    radius = float(circle[1]) if circle else INNER_RING
    return Debrief(
        setup, opening, stop, radius, events, entries, verdicts, absences, drift, alone, warning
    )


def largest(drift: Drift) -> float:
    """Return the largest of `drift`, or NaN if it all lies in a gap of the weather."""
    return float(np.fmax.reduce(drift))


def _same(one: Drift, other: Drift) -> bool:
    return np.allclose(one, other, rtol=_SAME_SHARE, atol=_SAME_METRES, equal_nan=True)


def _simulated_drift(setup: Setup, opening: int, stop: int) -> Drift:
    """Return the drift of a live run, which is rounded as its log's is."""
    run, drift = dpsim.LiveRun(setup, HOUR), np.full(stop - setup.start, np.nan, np.float32)
    for span in spans.clip(setup.weather.spans, setup.start, stop):
        for first, last in spans.cut(*span, HOUR, span[0]):
            run.advance(last - first)
            samples = run.read(first, last, ["drift"])
            drift[first - setup.start : last - setup.start] = samples["drift"]
    return drift[opening - setup.start :]


def _card_rows(rows: list[Row]) -> list[Row]:
    """Return the rows in which the verdict changes. Those of the advisor's start are left out."""
    shown = [row for row in rows if (row.kind, row.event) == ("shown", "advice")]
    started = [row for row in shown if not row.detail.startswith("Starting")] or shown or rows
    return started[:1] + [row for last, row in pairwise(started) if row.verdict != last.verdict]


def _verdicts(rows: list[Row], stop: int) -> list[tuple[int, int, str]]:
    changes = _card_rows(rows)
    ends = [row.tick for row in changes[1:]] + [stop]
    return [(row.tick, end, row.verdict) for row, end in zip(changes, ends, strict=True)]


def _entries(rows: list[Row]) -> Iterator[Entry]:
    """Yield the changes of verdict, the alerts, the prompts and the trainee's actions."""
    changes, prompt = set(_card_rows(rows)[1:]), ""
    for row in rows:
        if row in changes:
            yield Entry(Origin.CARD, f"{row.verdict.upper()}. {row.detail}".strip(), row)
        elif row.kind == "alert":
            yield Entry(Origin.ALERT, row.action.text, row)
        elif (row.kind, row.event) == ("shown", "prompt") and row.detail not in ("", prompt):
            yield Entry(Origin.PROMPT, prompt := row.detail, row)
        elif row.kind == "action" and not row.event.startswith(INSTRUCTOR):
            event, detail = row.event.removeprefix(OPERATOR), row.detail
            if row.event.startswith(OPERATOR):  # "Gain: gain high" reads better as "Gain: high".
                detail = detail.removeprefix(f"{event.partition(' ')[0].lower()} ")
            action = row.action._replace(event=event, detail=detail)
            yield Entry(Origin.TRAINEE, action.text, row)


def _absences(rows: list[Row], stop: int) -> Iterator[Span]:
    moves = [row for row in rows if row.event in ("leave desk", "return to desk")]
    for row, end in zip(moves, [*(row.tick for row in moves[1:]), stop], strict=False):
        if row.event == "leave desk":
            yield row.tick, end
