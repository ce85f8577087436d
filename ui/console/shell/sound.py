"""The alert tones. Each has its own pitch and rhythm, so it can be recognised from another room."""

import base64
import sys
import time

import numpy as np
from PySide6.QtCore import QObject, QProcess

from agent.watchkeeping.watchkeeper import Tone

from . import player
from .player import PLAYING, SAMPLE_RATE_HZ

STALL_SECONDS = 3.0  # An idle device can take 2 s to ask for more samples.
START_SECONDS = 10.0  # the time that a new player gets, on a busy machine
RETRY_SECONDS = 10.0  # between looks for a device; each costs a fraction of a CPU second
URGENT_RETRY_SECONDS = 1.0  # the same, while a tone should be sounding
_STALLED = "The audio device has stopped playing."
_TEST_SECONDS = 2.0
_RAMP_SECONDS = 0.008  # each note fades in and out, so that it does not click

# Loudness, then (Hz, seconds) for each note; 0 Hz is a rest. As in MSC.302(87), an alarm is three
# short signals and a warning two, between 200 and 2,500 Hz.
_MELODIES = {
    Tone.WARNING: (0.5, [(660, 0.18), (0, 0.12)] * 2 + [(0, 5.4)]),
    Tone.ALARM: (0.8, [(990, 0.18), (0, 0.1)] * 3 + [(0, 2.2)]),
    Tone.RECALL: (0.7, [(523, 0.25), (659, 0.25), (784, 0.5), (0, 1.5)]),
    Tone.URGENT_RECALL: (1.0, [(1047, 0.2), (1568, 0.2)] * 3 + [(0, 0.3)]),
}


def waveform(tone: Tone) -> np.ndarray:
    """Return one round of `tone` as 16-bit samples at `SAMPLE_RATE_HZ`."""
    loudness, notes = _MELODIES[tone]
    parts = []
    for pitch, seconds in notes:
        t = np.arange(int(seconds * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
        envelope = np.clip(np.minimum(t, seconds - t) / _RAMP_SECONDS, 0, 1)
        phase = 2 * np.pi * pitch * t
        parts.append(envelope * (0.75 * np.sin(phase) + 0.25 * np.sin(2 * phase)))
    return (32767 * loudness * np.concatenate(parts)).astype(np.int16)


class Sounder(QObject):
    """Repeats one tone at a time through the `player` process, once it is switched on.

    A player that ends, or whose device takes no samples, is replaced by a new one. Until that
    plays, `trouble` is a sentence on why no sound can be made.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.switched_on = False
        self.tone: Tone | None = None
        self.trouble = ""
        self._player: QProcess | None = None
        self._has_played = False  # whether the present player has
        self._heard_at = self._failed_at = self._testing_until = float("-inf")

    def start_test(self) -> None:
        self._testing_until = time.monotonic() + _TEST_SECONDS

    @property
    def test_tone(self) -> Tone | None:
        """The recall tone while a test of the sound is running, and otherwise None."""
        return Tone.RECALL if time.monotonic() < self._testing_until else None

    def sound(self, tone: Tone | None) -> None:
        """Play `tone`, or be silent for None. Call this often, as it also watches the player."""
        changed, self.tone = tone is not self.tone, tone
        if self._player is not None:
            if changed:
                self._send_tone(self._player)
            self._watch(self._player)
        elif self.switched_on:
            pause = URGENT_RETRY_SECONDS if tone else RETRY_SECONDS
            if time.monotonic() - self._failed_at > pause:
                self._start()

    def close(self) -> None:
        self.switched_on, self.tone = False, None
        self._stop()

    def _start(self) -> None:
        self._player = process = QProcess(self)
        self._has_played, self._heard_at = False, time.monotonic()
        process.setStandardErrorFile(QProcess.nullDevice())  # Qt's sound library is talkative
        process.start(sys.executable, ["-P", player.__file__])
        self._send_tone(process)

    def _send_tone(self, process: QProcess) -> None:
        samples = waveform(self.tone).tobytes() if self.tone else b""
        process.write(base64.b64encode(samples) + b"\n")

    def _watch(self, process: QProcess) -> None:
        now, cause = time.monotonic(), ""
        process.waitForReadyRead(0)  # so that a console that was held up does not blame the player
        while process.canReadLine():
            line = bytes(process.readLine().data()).decode(errors="replace").strip()
            if line == PLAYING:
                self._has_played, self._heard_at, self.trouble = True, now, ""
            else:
                cause = line
        ended = process.state() is QProcess.ProcessState.NotRunning
        stalled = now - self._heard_at > (STALL_SECONDS if self._has_played else START_SECONDS)
        if not (cause or ended or stalled):
            return
        self._stop()
        # A player that has played is replaced at once. If it ended by itself, as it does when a
        # headset is plugged in, the next one tells whether there is any trouble.
        if stalled or not self._has_played:
            self.trouble = cause or _STALLED
        if not self._has_played:
            self._failed_at = now

    def _stop(self) -> None:
        if self._player is not None:
            self._player.kill()
            self._player.waitForFinished(1000)
            self._player.deleteLater()
            self._player = None
