"""A log's folder while it is written: who may write there, and how a file gets in."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from filelock import FileLock, Timeout

from weather_data import InputError
from weather_data.variables import VARIABLES

from . import documents
from .header import differences, load_header
from .layout import EVENTS, HEADER, LEDGER, SUMMARIES, TIME, WEATHER
from .ledger import Ledger
from .source import GPS_DRIFT

LOCK = ".lock"
SCRATCH = ".partial-"
_ANY_SCRATCH = SCRATCH + "[0-9a-f]" * 32
_SHARD = re.compile(r"c(\.\d+)+")


class Folder(NamedTuple):
    """A folder open for writing. Once `scratch` is deleted, late workers can no longer write."""

    path: Path
    scratch: Path

    def put(self, key: str, content: bytes) -> None:
        """Write the file `key` whole or not at all."""
        partial = self.scratch / uuid4().hex
        partial.write_bytes(content)
        partial.replace(self.path / key)

    def clear(self) -> None:
        """Remove the log. Its header stays, so that a kill leaves a folder known to be ours."""
        (self.path / LEDGER).unlink(missing_ok=True)
        (self.path / EVENTS).unlink(missing_ok=True)
        for entry in _entries(self.path):
            if entry.is_dir():
                shutil.rmtree(entry)


@contextmanager
def locked(path: Path) -> Iterator[Folder]:
    """Be the only writer of `path`. The system drops the lock of a process that is killed."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another process is writing {path}. Wait for it, or stop it.") from None
    with lock:
        for stale in path.glob(_ANY_SCRATCH):
            shutil.rmtree(stale)
        scratch = path.resolve() / f"{SCRATCH}{uuid4().hex}"
        scratch.mkdir()
        try:
            yield Folder(scratch.parent, scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def resumable(path: Path, header: documents.Document, overwrite: bool) -> Ledger | None:
    """What is already done of the log `header` at `path`; None if the folder is to start afresh.

    Raises if the folder holds anything else that may not be replaced.
    """
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, and a log is a folder. Choose another name.")
    if not path.exists() or not _entries(path):
        return None
    old = ledger = None
    with suppress(InputError):
        old = load_header(path)
    with suppress(InputError):
        ledger = Ledger.load(path)
    if old is None and ledger is None:
        raise InputError(f"{path} is not empty and is not a dpwatch log. Choose another folder.")
    if ledger and not ledger.belongs_to(header):
        ledger = None
    # Either of the two is enough to know the log by, so that the other can be repaired.
    unknown = [] if ledger else ["other settings, or of another version"]
    changes = differences(old, header) if old else unknown
    if changes and not overwrite:
        raise InputError(
            f"{path} holds a log with {'; '.join(changes)}. Only the same settings resume it: "
            "choose another name, or add --overwrite."
        )
    # An interrupted --overwrite resumes too, since "the same command" must.
    if not changes and not (overwrite and ledger and ledger.complete):
        return ledger or Ledger.blank(header)
    _check_nothing_foreign(path, [*header["channels"], *(old or {}).get("channels", [])])
    return None


def _check_nothing_foreign(path: Path, channels: list[str]) -> None:
    ours = {HEADER, LEDGER, EVENTS, WEATHER, TIME, GPS_DRIFT, *channels, *VARIABLES}
    ours |= {each.group for each in SUMMARIES}
    for top in _entries(path):
        for entry in (top, *top.rglob("*")):
            if entry.name not in ours and (entry == top or not _SHARD.fullmatch(entry.name)):
                raise InputError(f"{entry} is no part of a log and would be lost. Move it first.")


def _entries(path: Path) -> list[Path]:
    """What `path` holds, besides a writer's lock and scratch folders."""
    return [e for e in sorted(path.iterdir()) if e.name != LOCK and not e.match(_ANY_SCRATCH)]
