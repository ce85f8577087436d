"""A log's folder while it is written: whether it may be resumed, and how a file gets in."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from weather_data import InputError
from weather_data.outputs import Kind, check_replaceable, move
from weather_data.variables import VARIABLES

from . import documents
from .header import differences, load_header
from .layout import EVENTS, HEADER, LEDGER, SUMMARIES, TIME, WEATHER
from .ledger import Ledger
from .source import GPS_DRIFT

_SHARDS = "c.[0-9]", "c.[0-9]*[0-9]"
PARTS = HEADER, LEDGER, EVENTS, WEATHER, TIME, GPS_DRIFT, *(each.group for each in SUMMARIES)


class Folder(NamedTuple):
    """A folder open for writing. Once `scratch` is deleted, late workers can no longer write."""

    path: Path
    scratch: Path

    def put(self, key: str, content: bytes) -> None:
        """Write the file `key` whole or not at all."""
        partial = self.scratch / uuid4().hex
        partial.write_bytes(content)
        move(partial, self.path / key)

    def clear(self) -> None:
        """Remove the log. Its header stays, so that a kill leaves a folder known to be ours."""
        (self.path / LEDGER).unlink(missing_ok=True)
        (self.path / EVENTS).unlink(missing_ok=True)
        for entry in self.path.glob("[!.]*"):
            if entry.is_dir():
                shutil.rmtree(entry)


def resumable(path: Path, header: documents.Document, overwrite: bool) -> Ledger | None:
    """Return what is already done of the log `header` at `path`, or None to start afresh.

    Raises:
        InputError: The folder holds something else, which may not be replaced.
    """
    old = ledger = None
    with suppress(InputError):
        old = load_header(path)
    with suppress(InputError, NotADirectoryError):
        ledger = Ledger.load(path)
    # Either of the two is enough to know the log by, so that the other can be repaired.
    if is_log := bool(old or ledger):
        if ledger and not ledger.belongs_to(header):
            ledger = None
        unknown = [] if ledger else ["other settings, or of another version"]
        changes = differences(old, header) if old else unknown
        if changes and not overwrite:
            raise InputError(
                f"{path} holds a log with {'; '.join(changes)}. Only the same settings resume it: "
                "choose another name, or add --overwrite."
            )
        # An interrupted --overwrite resumes too, because the same command must always resume.
        if not changes and not (overwrite and ledger and ledger.complete):
            return ledger or Ledger.blank(header)
    files = *PARTS, *_SHARDS, *VARIABLES, *header["channels"], *(old or {}).get("channels", [])
    # Logs of format version 1 hold the lock file of their writer.
    kind = Kind("log", mark=lambda _: is_log, files=files, beside=(".lock",))
    check_replaceable(path, kind, overwrite=True)
    return None
