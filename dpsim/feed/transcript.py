"""The recording of a feed: each line as it came, after its time of arrival and its sender.

The live samples are made from these very lines, so importing the file reads what was followed.
"""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import numpy as np
import platformdirs

from weather_data import InputError

from ..nmea import formatting
from ..nmea.lines import checksum

_TAG_TIME = re.compile(rb"\\(?:[^\\]*,)?c:(\d{13}|\d{10})[,*]")
_SYNC_SECONDS = 1.0  # A power cut loses no more than this, and a crash of the program nothing.
_LONGEST_LEAP = 3600.0  # s; a tag that is further ahead has a wrong clock


class Stamper:
    """Puts the time of arrival and the sender before each line.

    A file that is played faster than real time would arrive all at once. So where the times in
    tag blocks run faster than this machine's clock, the stamps keep pace with them.
    """

    def __init__(self) -> None:
        self._epoch = time.time() - time.monotonic()  # A step of the system's clock is no gap.
        self._tags_ahead: float | None = None  # s by which the tags lead the stamps

    def now(self) -> float:
        """Return the stamp of a line that arrives now, in seconds since 1970."""
        return self._epoch + time.monotonic()

    def heard(self, sender: str, lines: Iterable[bytes]) -> bytes:
        """Return `lines` stamped. A setpoint among them is made inert, as only the user sets it."""
        stamped = []
        for line in lines:
            if tag := _TAG_TIME.search(line):
                self._keep_pace(int(tag[1]) / 10 ** (len(tag[1]) - 10))
            stamped.append(
                self._stamp(sender, line.replace(b"\0", b"").replace(b"$PDPWS", b"#PDPWS"))
            )
        return b"".join(stamped)

    def setpoint(self, place: complex) -> bytes:
        """Return the line that sets the setpoint to `place`, latitude + i longitude."""
        body = f"PDPWS,{formatting.as_bytes(formatting.position(np.array([place]))).decode()},"
        return self._stamp("operator", f"${body}*{checksum(body)}".encode())

    def _keep_pace(self, tagged: float) -> None:
        ahead = tagged - self.now()
        if self._tags_ahead is None or ahead - self._tags_ahead > _LONGEST_LEAP:
            self._tags_ahead = ahead
        self._epoch += max(ahead - self._tags_ahead, 0)

    def _stamp(self, sender: str, line: bytes) -> bytes:
        when = datetime.fromtimestamp(self.now(), UTC).isoformat(timespec="milliseconds")
        return f"{when.removesuffix('+00:00')}Z {sender} ".encode() + line + b"\n"


class Transcript:
    """A new file that lines are added to. No file is ever replaced.

    Args:
        path: By default it is named after the present time, in the user's folder for data.

    Attributes:
        failure: A few words on why the last lines were not recorded, or else empty.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path, self.failure = path or _unused_path(), ""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("xb")
        except OSError as error:
            cause = "it exists already" if self.path.exists() else error.strerror
            raise InputError(
                f"The feed cannot be recorded in {self.path}: {cause}. Choose another name."
            ) from None
        self._synced_at, self._empty = time.monotonic(), True

    def add(self, lines: bytes) -> None:
        """Hand `lines` to the system. If the disk refuses them, later lines are still tried."""
        self._empty = False
        try:
            self._file.write(lines)
            self._file.flush()
        except OSError as error:
            self.failure = f"lines are lost ({error.strerror})"
        else:
            self.failure = ""

    def sync(self) -> None:
        """Have the system write to the disk, if that is due. It may take long, unlike `add`."""
        if time.monotonic() - self._synced_at >= _SYNC_SECONDS:
            self._synced_at = time.monotonic()
            with suppress(OSError, ValueError):  # `add` reports a disk that has failed.
                os.fsync(self._file.fileno())

    def close(self) -> None:
        """Close the file, and remove it if nothing ever came."""
        with suppress(OSError):
            self._file.close()
            if self._empty:
                self.path.unlink()


def _unused_path() -> Path:
    folder = platformdirs.user_data_path("dpwatch") / "feeds"
    stem = datetime.now(UTC).strftime("%Y-%m-%dT%H%M%SZ")
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}.nmea" for n in count(1))
    return next(path for path in paths if not path.exists())
