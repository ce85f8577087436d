"""Save each session automatically, so that no closed window or crash can lose it.

A session has a folder in the user's data folder. It holds the journal and, for a live run, all that
simulates it again: the vessel, the scenario, the seed, the weather records and how far it has got.
The console that writes a folder holds its lock, which the system drops when that process ends.
"""

import json
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import platformdirs
from filelock import FileLock, Timeout

from dpsim.scenario import Scenario
from dpsim.scenario.setup import Setup
from dpsim.settings import validate
from dpsim.vessel import Vessel
from weather_data import InputError
from weather_data.outputs import Format, write_text

from . import journal
from .units import duration_text

FORMAT = Format("kept session", 1)
MOST_SESSIONS, MOST_BYTES = 100, 200 * 10**6
SAVE_SECONDS = 1.0  # A crash loses at most this much real time of a run.
_STATE, _JOURNAL, _LOCK = "session.json", "journal.csv", "lock"
_TIME_IN_NAME = "%Y%m%dT%H%M%S%fZ"
_FOLDER_NAME = re.compile(r"(\d{8}T\d{12}Z)-[0-9a-f]{8}")
_OTHER_SIMULATOR = (
    "This run was simulated by another version of dpwatch or on another kind of processor, so its "
    "samples may differ from those that were seen."
)


def default_folder() -> Path:
    return platformdirs.user_data_path("dpwatch") / "sessions"


class Autosave:
    """Writes one session into a new folder of `root`. Without a `root` it keeps nothing.

    A failure to write never ends the watch: `take_failure` reports it, once.
    """

    def __init__(self, root: Path | None, title: str) -> None:
        self.folder: Path | None = None  # None while nothing is being kept
        self._failure: Exception | None = None
        self._state = FORMAT.stamp() | {"title": title, "unsaved": False, "offer": True}
        self._origin: dict[str, str] = {}  # the hashes of the run's weather and simulator
        self._written: object = None  # the `unsaved` flag and the scenario that were last written
        self._written_stop, self._written_at = 0, 0.0
        if root is None:
            return
        folder = root / f"{datetime.now(UTC):{_TIME_IN_NAME}}-{uuid4().hex[:8]}"
        self._lock = FileLock(folder / _LOCK)
        with self._writing():
            folder.mkdir(parents=True)
            self._lock.acquire()
            self.folder = folder
        self.add_row(journal.HEADER)
        self.update(unsaved=False)

    def add_row(self, line: str) -> None:
        """Append a line of the journal."""
        if folder := self.folder:
            with self._writing(), (folder / _JOURNAL).open("ab") as file:
                file.write(line.encode("utf-8", "replace"))

    def update(
        self, unsaved: bool, run: tuple[Setup, int] | None = None, now: bool = False
    ) -> None:
        """Note whether the session has `unsaved` work, and the setup and the end of its `run`.

        If only the run's end has changed, that is written every `SAVE_SECONDS`, or with `now`.
        """
        scenario, stop = (run[0].scenario, run[1]) if run else (None, 0)
        due = now or time.monotonic() - self._written_at >= SAVE_SECONDS
        changed = (unsaved, scenario) != self._written or (due and stop != self._written_stop)
        if not (changed and (folder := self.folder)):
            return
        with self._writing():
            self._state |= {"unsaved": unsaved, "run": run and self._described(folder, *run)}
            write_text(folder / _STATE, json.dumps(self._state))
        self._written, self._written_stop = (unsaved, scenario), stop
        self._written_at = time.monotonic()

    def _described(self, folder: Path, setup: Setup, stop: int) -> dict[str, Any]:
        if not self._origin:
            from dpsim.batch.writing import fingerprint
            from dpsim.log.metadata import save_weather

            save_weather(folder, setup.weather.records)
            self._origin = {"weather": setup.weather.digest, "fingerprint": fingerprint(setup)}
        return self._origin | {
            "vessel": setup.vessel.model_dump(mode="json"),
            "scenario": setup.scenario.model_dump(mode="json"),
            "seed": setup.seed,
            "start": setup.start,
            "opening": setup.opening,
            "stop": stop,
        }

    @contextmanager
    def without_offer(self) -> Iterator[None]:
        """If the session ends within this block, keep it but do not offer it at the next start."""
        self._state["offer"], self._written = False, None
        try:
            yield
        finally:
            self._state["offer"], self._written = True, None

    def take_failure(self) -> Exception | None:
        """Return the error that stopped the keeping. Later calls return None."""
        failure, self._failure = self._failure, None
        return failure

    def close(self, keep: bool = True) -> None:
        """Stop writing, and delete the session unless `keep` is true."""
        folder, self.folder = self.folder, None
        if folder:
            self._lock.release()
            if not keep:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._failure = error
            self.close()


class KeptRun(NamedTuple):
    setup: Setup
    stop: int
    warning: str  # why it may not repeat exactly; empty if it does


@dataclass(frozen=True)
class EarlierSession:
    """A session that has ended. If its `state` cannot be read, it still has its journal."""

    folder: Path
    began: datetime
    state: dict[str, Any]

    @property
    def summary(self) -> str:
        """Its title and, for a live run, how long that has gone on since its opening."""
        title = str(self.state.get("title", "a journal"))
        if run := self.state.get("run"):
            return f"{title}, {duration_text(max(run['stop'] - 1 - run['opening'], 0))}"
        return title

    @property
    def unsaved(self) -> bool:
        """Whether it has work that is in none of the user's own files."""
        return bool(self.state.get("unsaved", True))

    @property
    def to_offer(self) -> bool:
        """Whether it has unsaved work that the user has never been asked about."""
        return self.unsaved and bool(self.state.get("offer"))

    @property
    def has_run(self) -> bool:
        return bool(self.state.get("run"))

    @property
    def journal_path(self) -> Path:
        return self.folder / _JOURNAL

    @property
    def size(self) -> int:
        """The bytes that its files hold."""
        return sum(file.stat().st_size for file in self.folder.rglob("*") if file.is_file())

    def mark(self, **flags: bool) -> None:
        """Set `unsaved` or `offer`."""
        if self.state:
            self.state.update(flags)
            write_text(self.folder / _STATE, json.dumps(self.state))

    def run(self) -> KeptRun:
        """Return the setup and the end from which its live run can be simulated again."""
        from dpsim.batch.writing import fingerprint
        from dpsim.log.metadata import load_weather

        run, source = self.state["run"], str(self.folder / _STATE)
        vessel = validate(run["vessel"], Vessel, source)
        scenario = validate(run["scenario"], Scenario, source)
        try:
            weather = load_weather(self.folder, run["weather"])
        except InputError:
            raise InputError(f"The weather in {self.folder} is damaged.") from None
        setup = Setup(vessel, weather, scenario, run["seed"], run["start"])
        warning = "" if fingerprint(setup) == run["fingerprint"] else _OTHER_SIMULATOR
        return KeptRun(setup, run["stop"], warning)

    def save_log(self, path: Path) -> str:
        """Write its run as a log, with the journal beside it. Return any warning."""
        from dpsim.batch.writing import simulate_log

        journal.check_unused(path)
        setup, stop, warning = self.run()
        log = simulate_log(path, setup, stop)
        journal.copy_journal(self.journal_path, journal.beside(path), log)
        self.mark(unsaved=False)
        return warning

    def save_journal(self, path: Path) -> None:
        journal.copy_journal(self.journal_path, path)
        self.mark(unsaved=self.unsaved and self.has_run)

    def delete(self) -> None:
        shutil.rmtree(self.folder)


def earlier_sessions(root: Path) -> list[EarlierSession]:
    """Return the sessions in `root` that no console is writing, the latest first."""
    found = []
    for path in sorted(root.glob(f"*/{_JOURNAL}"), reverse=True):
        if name := _FOLDER_NAME.fullmatch(path.parent.name):
            began = datetime.strptime(name[1], _TIME_IN_NAME).replace(tzinfo=UTC)
            with suppress(Timeout, OSError), FileLock(path.parent / _LOCK, timeout=0):
                found.append(EarlierSession(path.parent, began, _read_state(path.parent)))
    return found


def _read_state(folder: Path) -> dict[str, Any]:
    try:
        state = json.loads((folder / _STATE).read_bytes())
        FORMAT.check(state, folder)
    except OSError, ValueError:
        return {}
    return dict(state)


def prune(root: Path) -> list[EarlierSession]:
    """Delete the sessions beyond `MOST_SESSIONS` and `MOST_BYTES`, and return the others.

    Saved ones go first, then unsaved ones, and last those still to be offered; of each, the oldest.
    """
    sessions, kept, size = earlier_sessions(root), set[Path](), 0
    for each in sorted(sessions, key=lambda each: (each.to_offer, each.unsaved), reverse=True):
        with suppress(OSError):  # Another console may be pruning too.
            own = min(each.size, MOST_BYTES // 2)  # One huge session must not drive out all others.
            if len(kept) < MOST_SESSIONS and size + own <= MOST_BYTES:
                kept.add(each.folder)
                size += own
            else:
                each.delete()
    return [each for each in sessions if each.folder in kept]
