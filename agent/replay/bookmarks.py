"""Bookmarks. They are kept by the log's identity, so they follow a log that is moved."""

import json

import numpy as np
import platformdirs

from weather_data import InputError
from weather_data.outputs import Format, write_text

FORMAT = Format("bookmark file", 1)


class Bookmarks:
    def __init__(self, identity: str) -> None:
        self.path = platformdirs.user_data_path("dpwatch") / "bookmarks" / f"{identity}.json"
        self.notes: dict[int, str] = {}  # by tick, in order of time

    def load(self) -> None:
        if not self.path.exists():
            return
        try:
            stored = json.loads(self.path.read_text(encoding="utf-8-sig"))
            FORMAT.check(stored, self.path)
            pairs = ((int(np.int64(tick)), str(note)) for tick, note in stored["notes"])
            self.notes = dict(sorted(pairs))
        except InputError:
            raise
        except ValueError, KeyError, TypeError, OverflowError:
            raise InputError(f"{self.path} is damaged. Mend it, or move it away.") from None

    def set(self, tick: int, note: str | None) -> None:
        """Add or change the bookmark at `tick`; None removes it."""
        self.load()  # another window may have added some
        notes = {each: text for each, text in self.notes.items() if each != tick}
        pairs = sorted((notes if note is None else notes | {tick: note}).items())
        write_text(self.path, json.dumps(FORMAT.stamp() | {"notes": pairs}))
        self.notes = dict(pairs)
