"""`Feed`: listen to a ship, record what she sends, and read her latest samples like a log."""

import logging
import math
import re
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from weather_data import InputError
from weather_data.clock import SECOND
from weather_data.spans import Span

from ..importing.survey import unknown_vessel
from ..log.channels import Channel
from ..log.ring import HISTORY
from ..log.source import Samples, Source, select
from ..nmea.sentences import READERS
from ..vessel import Vessel
from .follower import Follower
from .listening import Address, listen
from .places import read_place
from .transcript import Stamper, Transcript

STALL_SECONDS = 5.0  # The feed has stalled after this long without a sensor's reading,
STUCK_SECONDS = 15.0  # or after this long without a new sample.
PERIOD_SECONDS = 0.25  # What has arrived is turned into samples this often.
HERE = "here"

_SAME = 2e-8  # degrees; a sentence rounds a place by less
_FLOOD_SECONDS = 10.0  # A flood is reported for this long after data was last dropped.
_LONGEST_QUEUE = 32 * 2**20  # bytes; beyond this, lines are only recorded
# Only these lines are decoded, as a flood of unknown kinds would cost time for each kind.
_READ = re.compile(rf"\$(?:..)?(?:{'|'.join(READERS)}),".encode())

logger = logging.getLogger(__name__)


class Feed:
    """Follows a ship's NMEA 0183 feed until it is closed. It is a `Source`, and never sends.

    It has no channels until the sensors have been heard for some seconds, and gains more when
    another sensor begins to speak. Until there is a setpoint, she is marked as off station.

    Args:
        address: `udp://HOST:PORT` binds that address of this machine, or joins that multicast
            group. `tcp://HOST:PORT` connects to the ship's server, and again if that ends.
        vessel: The ship's description. Without one, only her sensors are known.
        record: The file to record the feed in, which must not exist. By default it is a new one
            in the user's folder for data.
        setpoint: As for `set_setpoint`. "here" is where she is when the first samples come.
        history: How many of the latest ticks are kept for reading.

    Attributes:
        recording: The file that the feed is recorded in. `dpsim.import_log` reads it.
    """

    simulated = False

    def __init__(
        self,
        address: str,
        vessel: Vessel | None = None,
        record: str | Path | None = None,
        setpoint: str | tuple[float, float] | None = None,
        history: int = HISTORY,
    ) -> None:
        self.address, self._described = Address.parse(address), vessel or unknown_vessel()
        self._setpoint = None if setpoint is None else _place(setpoint)
        self._wants_here = setpoint is not None and self._setpoint is None
        self._follower, self._stamper = Follower(vessel, history), Stamper()
        self._listener = listen(self.address)
        try:
            self._transcript = Transcript(Path(record) if record else None)
        except InputError:
            self._listener.close()
            raise
        self.recording = self._transcript.path
        self._queue, self._lock, self._closed = bytearray(), threading.RLock(), threading.Event()
        self._heard_at = self._advanced_at = self._overflowed_at = -math.inf
        self._failure = ""
        # Lines are stamped on a thread of their own, so that slow work never delays their time.
        self._threads = [
            threading.Thread(target=work, name=f"feed {work.__name__}", daemon=True)
            for work in (self._receive, self._follow)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def samples(self) -> Source | None:
        """The present sensors' samples, if any. It is replaced when the sensors change."""
        return self._follower.samples

    @property
    def vessel(self) -> Vessel:
        return samples.vessel if (samples := self.samples) else self._described

    @property
    def channels(self) -> Mapping[str, Channel]:
        return samples.channels if (samples := self.samples) else {}

    @property
    def start(self) -> int:
        """The oldest tick that can still be read."""
        return samples.start if (samples := self.samples) else self.stop

    @property
    def stop(self) -> int:
        """The tick after the newest sample, by the ship's clock; until there is one, by ours."""
        return samples.stop if (samples := self.samples) else int(time.time()) * SECOND

    @property
    def spans(self) -> list[Span]:
        return samples.spans if (samples := self.samples) else []

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """Return the channels `names`, or all, from `start` to `stop`; NaN where missing."""
        if samples := self.samples:
            return samples.read(start, stop, names)
        select(names, {})
        return {}

    @property
    def setpoint(self) -> tuple[float, float] | None:
        """The latitude and longitude that midships is to hold, once the user has set them."""
        return None if (place := self._setpoint) is None else (place.real, place.imag)

    def set_setpoint(self, place: str | tuple[float, float]) -> None:
        """Measure the drift from `place` from now on. Nothing else ever moves the setpoint.

        Args:
            place: "here", which is her mean position in the last minute, or a latitude and a
                longitude, as degrees or as text such as "63 26.304 N 10 24.539 E".
        """
        chosen = _place(place)
        if chosen is None and not self.trouble:
            chosen = self._follower.here()
        if chosen is None:
            raise InputError("She has no position just now. Wait for one, or type the place.")
        with self._lock:
            self._setpoint, self._wants_here = chosen, False

    @property
    def trouble(self) -> str:
        """Sentences on why there are no fresh samples. It is empty while they flow."""
        now, follower = time.monotonic(), self._follower
        silent = now - self._heard_at > STALL_SECONDS
        if follower.samples and not silent and now - self._advanced_at <= STUCK_SECONDS:
            return ""
        if follower.samples:
            state = "The feed has stalled." if silent else "The ship's clock stands still."
        elif silent:
            state = f"Waiting for readings on {self.address}."
        else:
            state = follower.obstacle or "Finding the ship's sensors."
        return " ".join(filter(None, [state, self._listener.trouble, self._failure]))

    @property
    def cautions(self) -> list[str]:
        """What is amiss although samples may flow, each as "what: how"."""
        dropped_at = max(self._listener.flooded_at, self._overflowed_at)
        flooded = time.monotonic() - dropped_at < _FLOOD_SECONDS
        obstacle = self._follower.obstacle if self.samples else ""
        found = {
            "Feed": "flooded, so some data is dropped" * flooded,
            "Recording": self._transcript.failure,
            "New sensor not used": obstacle,
        }
        return [f"{what}: {how}" for what, how in found.items() if how]

    def close(self) -> None:
        """Stop listening. The samples can still be read."""
        self._closed.set()
        self._threads[0].join()
        self._listener.close()
        self._threads[1].join(STALL_SECONDS)  # It may be waiting for the compiler.
        with self._lock:
            self._transcript.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _receive(self) -> None:
        while not self._closed.is_set():
            sender, lines = self._listener.receive()
            if lines:
                with self._lock:
                    self._pass_on(self._stamper.heard(sender, lines))

    def _pass_on(self, lines: bytes) -> None:
        """Record `lines` and queue them. Call it with the lock, so that both have one order."""
        self._transcript.add(lines)
        if len(self._queue) < _LONGEST_QUEUE:
            self._queue += b"".join(filter(_READ.search, lines.splitlines(keepends=True)))
        else:
            self._overflowed_at = time.monotonic()

    def _follow(self) -> None:
        while not self._closed.wait(PERIOD_SECONDS):
            try:
                self._take_queue()
            except Exception as error:  # The recording and the watch must outlast any bad input.
                logger.exception("Unexpected failure")
                self._failure = f"Reading it failed, and began anew ({type(error).__name__})."
                self._follower.restart()
            self._transcript.sync()

    def _take_queue(self) -> None:
        follower, stop = self._follower, self.samples and self.stop
        with self._lock:
            if self._wants_here and (here := follower.here()) is not None:
                self._setpoint, self._wants_here = here, False
            wanted, held = self._setpoint, follower.setpoint
            if self.samples and wanted is not None and (held is None or abs(wanted - held) > _SAME):
                self._pass_on(self._stamper.setpoint(wanted))
            lines, self._queue, now = bytes(self._queue), bytearray(), self._stamper.now()
        taken_at = time.monotonic()
        if lines and follower.take(lines, now):
            self._heard_at = taken_at
        if self.samples and self.stop != stop:
            self._advanced_at, self._failure = taken_at, ""


def _place(given: str | tuple[float, float]) -> complex | None:
    """Return the place that the user has given, or None for "here"."""
    if not isinstance(given, str):
        return read_place(f"{given[0]:.9f}, {given[1]:.9f}")
    return None if given.strip().lower() == HERE else read_place(given)
