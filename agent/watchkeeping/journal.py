"""The journal of a watch, as CSV: what was shown, what was done, and when."""

import csv
import io
import math
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from agent.advice.verdict import Advice
from agent.drift import PROBABILITIES
from weather_data import InputError, clock
from weather_data.outputs import Format, write_text

from .alerts import Alert
from .disclosure import Disclosure
from .wording import certainty_level

if TYPE_CHECKING:
    from dpsim import Log
    from weather_data.table import Table

FORMAT = Format("journal", 1)
COLUMNS = (
    "wall_time", "log_time", "kind", "event", "detail", "response_s", "disclosure", "advice",
    *PROBABILITIES, "certainty", "claim", "why", "format_version",
)  # fmt: skip
_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")
HEADER = "\N{BYTE ORDER MARK}" + ",".join(COLUMNS) + "\r\n"  # The mark makes Excel read UTF-8.
_COUNTDOWN = re.compile(r"(?<=Leave comes in )(a minute|\d+ minutes)")


class Action(NamedTuple):
    """Something that the operator or the instructor did."""

    tick: int
    event: str
    detail: str
    response: float | None  # s after the alert or the advice that it answers

    @property
    def text(self) -> str:
        return self.event[:1].upper() + self.event[1:] + (f": {self.detail}" if self.detail else "")

    @property
    def response_text(self) -> str:
        return "" if self.response is None else f"after {self.response:.1f} s"


class Row(NamedTuple):
    """A row of a journal, as it is read back."""

    tick: int
    wall_time: datetime | None  # None if a spreadsheet has saved it in another form
    kind: str
    event: str
    detail: str
    response: float | None
    verdict: str  # the verdict that the card showed

    @property
    def action(self) -> Action:
        return Action(self.tick, self.event, self.detail, self.response)


class JournalSession(NamedTuple):
    """One session in a journal. `logs` holds the identity of each log that it is known to be of."""

    title: str
    logs: set[str]
    rows: list[Row]

    @property
    def actions(self) -> list[Action]:
        return [row.action for row in self.rows if row.kind == "action"]


def beside(log: Path) -> Path:
    """Return the path of the journal that belongs to `log`."""
    return log.resolve().with_name(f"{log.resolve().name}.journal.csv")


def check_unused(log: Path, own_journal: Path | None = None) -> None:
    """Refuse to save a run as `log` if that exists, or has a journal other than `own_journal`."""
    for path in log, beside(log):
        if path.exists() and path != own_journal:
            raise InputError(f"{path} exists. Choose another name.")


class Journal:
    """The journal being written. It goes to a temporary file until `keep_at` names a file.

    Each row is flushed at once, and is also passed to `copy` as a line of text.
    """

    def __init__(self) -> None:
        self.path: Path | None = None
        self.tick = 0
        self.actions: list[Action] = []  # those of this session
        self.copy: Callable[[str], object] = lambda line: None
        self._actions_saved = 0
        self._file: IO[str] = tempfile.TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
        self._shown: dict[str, str] = {}
        self._words: tuple[str, ...] = ()  # the card's words when it was last journalled
        self._verdict_since = time.monotonic()
        self._raised: dict[str, float] = {}  # when each source last raised an alert
        self._failure: OSError | None = None
        self._failed = False
        self._file.write(HEADER)

    def begin(self, title: str, tick: int) -> None:
        self.tick, self._shown, self._words = tick, {}, ()
        self.actions, self._actions_saved = [], 0
        self.note("begin", title)

    def note(self, event: str, detail: str = "") -> None:
        """Note something about the session itself, such as a pause."""
        self._write("session", event, detail)

    def name_log(self, identity: str) -> None:
        """Note that this session replays the log with this `identity`, or was saved as that log."""
        self.note("log", identity)

    @property
    def unsaved(self) -> bool:
        """Whether this session has actions that are in no file."""
        return len(self.actions) > self._actions_saved and (self.path is None or self._failed)

    def show(self, advice: Advice, disclosure: Disclosure) -> None:
        """Note what the card shows, if that has changed.

        A countdown that goes on is no change, nor are decimals that the screen does not show.
        """
        self.tick = advice.tick
        shown = {"disclosure": disclosure.name.lower(), "advice": advice.verdict.text}
        if advice.claim or advice.unfamiliar:
            shown.update(certainty=certainty_level(advice)[1], claim=advice.claim, why=advice.why)
        reason = _COUNTDOWN.sub(str(advice.leave_at), advice.reason)
        words = *shown.values(), *advice.class_percents, reason
        if advice.probabilities is not None:
            chances = (f"{chance:.4f}" for chance in advice.probabilities)
            shown.update(zip(PROBABILITIES, chances, strict=True))
        if shown["advice"] != self._shown.get("advice"):
            self._verdict_since = time.monotonic()
        changed, self._shown, self._words = words != self._words, shown, words
        if changed:
            self._write("shown", "advice", advice.reason)

    def show_prompt(self, text: str) -> None:
        """Note what the card says would help. An empty `text` means that it no longer does."""
        self._write("shown", "prompt", text)

    def alert(self, alert: Alert) -> None:
        if alert.priority is alert.cause:  # a response is timed from before any escalation
            self._raised[alert.source] = time.monotonic()
        self._write("alert", alert.priority.name.lower(), alert.text)

    def act(self, event: str, detail: str = "", answers: str | None = None) -> None:
        """Note an action; `answers` is the source of the alert that it is a response to."""
        self._write("action", event, detail, self._raised.get(answers or ""))

    def follow_advice(self, event: str, detail: str) -> None:
        """Note an action that is a response to the verdict on the card."""
        self._write("action", event, detail, self._verdict_since)

    def _write(self, kind: str, event: str, detail: str, since: float | None = None) -> None:
        response = None if since is None else time.monotonic() - since
        if kind == "action":
            self.actions.append(Action(self.tick, event, detail, response))
        line = _line(self.tick, kind, event, detail, response, self._shown)
        self.copy(line)
        try:
            self._file.write(line)
            self._file.flush()
        except OSError as error:  # a full disk must not end the watch
            self._failure = None if self._failed else error
            self._failed = True

    def take_failure(self) -> OSError | None:
        """Return the error that stopped the writing. Later calls return None."""
        failure, self._failure = self._failure, None
        return failure

    def save(self, path: Path) -> None:
        """Copy the journal so far to `path`."""
        if self.path and path.resolve() == self.path:
            return
        write_text(path, self.text())
        self._actions_saved = len(self.actions)

    def text(self) -> str:
        """Return the journal so far, as its file holds it."""
        self._file.seek(0)
        return self._file.read()  # to the end, where the next row belongs

    def keep_at(self, path: Path) -> None:
        """Save the journal to `path`, and write all further rows there."""
        self.save(path)
        kept = path.open("a+", encoding="utf-8", newline="")
        self.close()
        self._file, self.path, self._failed = kept, path.resolve(), False

    def close(self) -> None:
        with suppress(OSError):  # already reported when the row was written
            self._file.close()


def _line(
    tick: int, kind: str, event: str, detail: str, response: float | None, shown: dict[str, str]
) -> str:
    row = shown | {
        "wall_time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "log_time": f"{clock.to_times(tick)}+00:00",
        "kind": kind,
        "event": event,
        "detail": detail,
        "response_s": "" if response is None else f"{response:.2f}",
        "format_version": str(FORMAT.version),
    }
    cells = (_no_formula(row.get(column, "")) for column in COLUMNS)
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue()


def copy_journal(source: Path, path: Path, log: Log | None = None) -> None:
    """Copy the journal at `source` to `path`, noting that its last session was saved as `log`."""
    text = source.read_bytes().decode("utf-8", "replace")
    whole = text[: text.rfind("\n") + 1]  # A power cut can tear the last row.
    named = _line(log.stop - 1, "session", "log", log.identity, None, {}) if log else ""
    write_text(path, whole + named)


def _no_formula(cell: str) -> str:
    """Return `cell` in a form that a spreadsheet will not run as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_MARKS) else cell


def read_sessions(path: Path) -> list[JournalSession]:
    """Return the sessions in the journal at `path`. One window can hold several, in turn."""
    from weather_data.table import read_table

    return _sessions(read_table(path, expect=COLUMNS), path)


def parse_sessions(text: str) -> list[JournalSession]:
    """Return the sessions in what `Journal.text` gives."""
    from weather_data.table import parse_tables

    name = "The journal"
    return _sessions(parse_tables(name, text.encode(), COLUMNS.__contains__)[0], name)


def sessions_of(
    log: Log, sessions: list[JournalSession], path: Path
) -> list[JournalSession] | None:
    """Return those `sessions` of the journal at `path` that are of `log`; None if it is in doubt.

    A journal that names no log at all is trusted if it lies beside this one.
    """
    if own := [each for each in sessions if log.identity in each.logs]:
        return own
    unnamed = not any(each.logs for each in sessions)
    return sessions if unnamed and path.resolve() == beside(log.path) else None


def _sessions(table: Table, source: Path | str) -> list[JournalSession]:
    if not all(table.find(column) for column in (*COLUMNS[:6], "format_version")):
        raise InputError(f"{source} is not a dpwatch journal.")
    table = table.select(table.text(table.require("format_version")) != "")  # not a torn last row
    for version in set(table.numbers(table.require("format_version")).astype(int).tolist()):
        FORMAT.check(FORMAT.stamp() | {"format_version": version}, source)
    sessions = [JournalSession("", set(), [])]  # for any rows before the first "begin"
    for row in _rows(table):
        if (row.kind, row.event) == ("session", "begin"):
            sessions.append(JournalSession(row.detail, set(), []))
        elif (row.kind, row.event) == ("session", "log"):
            sessions[-1].logs.add(row.detail)
        sessions[-1].rows.append(row)
    return [each for each in sessions if each.title or each.actions]


def _rows(table: Table) -> Iterator[Row]:
    walls, times, kinds, events, details = (table.text(table.require(name)) for name in COLUMNS[:5])
    verdicts = table.text(column) if (column := table.find("advice")) else [""] * len(table)
    for row, response in enumerate(table.numbers(table.require("response_s")).tolist()):
        try:
            tick = clock.to_tick(times[row])
        except InputError:
            raise table.error(table.require("log_time"), row, "is not a time") from None
        wall_time = None
        with suppress(ValueError):
            wall_time = datetime.fromisoformat(walls[row])
        detail = details[row].removeprefix("'")
        answered = None if math.isnan(response) else response
        yield Row(tick, wall_time, kinds[row], events[row], detail, answered, verdicts[row])
