"""The journal of a watch, as CSV: what was shown, what was done, and when."""

import csv
import math
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from agent.advice.verdict import Advice
from agent.drift import PROBABILITIES
from weather_data import InputError, clock
from weather_data.outputs import Format, replacing

from .alerts import Alert
from .disclosure import Disclosure
from .wording import certainty_level

FORMAT = Format("journal", 1)
COLUMNS = (
    "wall_time", "log_time", "kind", "event", "detail", "response_s", "disclosure", "advice",
    *PROBABILITIES, "certainty", "claim", "why", "format_version",
)  # fmt: skip
_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")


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


class Recorded(NamedTuple):
    """One session in a journal. `logs` holds the identity of each log that it is known to be of."""

    title: str
    logs: set[str]
    actions: list[Action]


def beside(log: Path) -> Path:
    """Return the path of the journal that belongs to `log`."""
    return log.resolve().with_name(f"{log.resolve().name}.journal.csv")


class Journal:
    """The journal being written. It goes to a temporary file until `keep_at` names a file.

    Each row is flushed at once.
    """

    def __init__(self) -> None:
        self.path: Path | None = None
        self.tick = 0
        self.actions = 0  # the number of actions in this session
        self._actions_saved = 0
        self._file: IO[str] = tempfile.TemporaryFile("w+", encoding="utf-8", newline="")  # noqa: SIM115
        self._shown: dict[str, str] = {}
        self._reason = ""
        self._verdict_since = time.monotonic()
        self._raised: dict[str, float] = {}  # when each source last raised an alert
        self._failure: OSError | None = None
        self._failed = False
        self._file.write("\N{BYTE ORDER MARK}")  # makes Excel read it as UTF-8
        csv.writer(self._file).writerow(COLUMNS)

    def begin(self, title: str, tick: int) -> None:
        self.tick, self._shown = tick, {}
        self.actions = self._actions_saved = 0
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
        return self.actions > self._actions_saved and (self.path is None or self._failed)

    def show(self, advice: Advice, disclosure: Disclosure) -> None:
        """Note what the card shows, if that has changed."""
        self.tick = advice.tick
        shown = {"disclosure": disclosure.name.lower(), "advice": advice.verdict.text}
        if advice.probabilities is not None:
            chances = (f"{chance:.4f}" for chance in advice.probabilities)
            shown.update(zip(PROBABILITIES, chances, strict=True))
        if advice.claim or advice.unfamiliar:
            shown.update(certainty=certainty_level(advice)[1], claim=advice.claim, why=advice.why)
        if (shown, advice.reason) != (self._shown, self._reason):
            if shown["advice"] != self._shown.get("advice"):
                self._verdict_since = time.monotonic()
            self._shown, self._reason = shown, advice.reason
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
        self.actions += kind == "action"
        row = self._shown | {
            "wall_time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "log_time": f"{clock.to_times(self.tick)}+00:00",
            "kind": kind,
            "event": event,
            "detail": detail,
            "response_s": "" if since is None else f"{time.monotonic() - since:.2f}",
            "format_version": str(FORMAT.version),
        }
        try:
            csv.writer(self._file).writerow(_inert(row.get(column, "")) for column in COLUMNS)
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
        self._file.seek(0)
        text = self._file.read()  # to the end, where the next row belongs even if this fails
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="")
        self._actions_saved = self.actions

    def keep_at(self, path: Path) -> None:
        """Save the journal to `path`, and write all further rows there."""
        self.save(path)
        kept = path.open("a+", encoding="utf-8", newline="")
        self.close()
        self._file, self.path, self._failed = kept, path.resolve(), False

    def close(self) -> None:
        with suppress(OSError):  # already reported when the row was written
            self._file.close()


def _inert(cell: str) -> str:
    """Return `cell` in a form that a spreadsheet will not run as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_MARKS) else cell


def read_sessions(path: Path) -> list[Recorded]:
    """Return the sessions in the journal at `path`. One window can hold several, in turn."""
    from weather_data.table import read_table

    table = read_table(path, expect=COLUMNS)
    if not all(table.find(column) for column in (*COLUMNS[:6], "format_version")):
        raise InputError(f"{path} is not a dpwatch journal.")
    whole = table.text(table.require("format_version")) != ""  # a power cut can tear the last row
    kinds = table.text(table.require("kind"))
    table = table.select(whole & ((kinds == "action") | (kinds == "session")))
    for version in set(table.numbers(table.require("format_version")).astype(int).tolist()):
        FORMAT.check(FORMAT.stamp() | {"format_version": version}, path)
    times, kinds, events, details = (table.text(table.require(name)) for name in COLUMNS[1:5])
    sessions = [Recorded("", set(), [])]  # for any rows before the first "begin"
    for row, response in enumerate(table.numbers(table.require("response_s")).tolist()):
        event, detail = events[row], details[row].removeprefix("'")
        if kinds[row] == "action":
            try:
                tick = clock.to_tick(times[row])
            except InputError:
                raise table.error(table.require("log_time"), row, "is not a time") from None
            answered = None if math.isnan(response) else response
            sessions[-1].actions.append(Action(tick, event, detail, answered))
        elif event == "begin":
            sessions.append(Recorded(detail, set(), []))
        elif event == "log":
            sessions[-1].logs.add(detail)
    return [each for each in sessions if each.title or each.actions]
