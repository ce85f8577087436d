"""Fetch the chunks of an open log."""

from pathlib import Path

import numpy as np

from weather_data import InputError

from . import documents, shards
from .layout import HEADER, Codes, Level


class Files:
    """The files of an open log, which someone may overwrite with another while it is read."""

    def __init__(self, path: Path, header: documents.Document) -> None:
        self._path, self._header = path, header
        self._header_file = path / HEADER
        self._written = self._header_file.stat().st_mtime_ns

    def check_unchanged(self) -> None:
        try:
            written = self._header_file.stat().st_mtime_ns
        except FileNotFoundError:
            raise InputError(f"{self._path} was moved or removed while it was open.") from None
        if written != self._written:
            now = documents.load_header(self._path)
            if any(now[key] != self._header[key] for key in ("identity", "fingerprint")):
                raise InputError(f"{self._path} was replaced while it was open. Open it again.")
            self._written = written

    def chunk(self, level: Level, name: str, number: int) -> Codes:
        segment, slot = divmod(number, level.chunks)
        key = level.key(name, segment)
        try:
            raw = shards.read_chunk(self._path / key, slot, level.chunks)
        except (FileNotFoundError, shards.DamageError) as error:
            raise documents.damaged(self._path, key, error) from None
        finally:
            self.check_unchanged()
        return np.frombuffer(raw, "<i2").reshape(level.rows, *level.columns)
