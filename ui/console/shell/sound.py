"""The alert tones. Each has its own pitch and rhythm, so it can be recognised from another room."""

import time

import numpy as np
from PySide6.QtCore import QBuffer, QByteArray, QLoggingCategory, QObject

from agent.watchkeeping.watchkeeper import Tone

SAMPLE_RATE_HZ = 44100  # samples a second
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
    """Repeats one tone at a time. Without an audio device it is silent, and `trouble` says why."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tone: Tone | None = None
        self._sink: QObject | None = None
        self._buffer = QBuffer(self)
        self._testing_until = 0.0

    def start_test(self) -> None:
        self._testing_until = time.monotonic() + _TEST_SECONDS

    @property
    def test_tone(self) -> Tone | None:
        """The recall tone while a test of the sound is running, and otherwise None."""
        return Tone.RECALL if time.monotonic() < self._testing_until else None

    def trouble(self) -> str:
        """Return a sentence on why no sound can be played, or "" if it can."""
        QLoggingCategory.setFilterRules("qt.multimedia*=false")
        try:
            from PySide6.QtMultimedia import QMediaDevices
        except ImportError as error:
            return f"Qt's sound library could not be loaded ({error})."
        return "No audio device was found." if QMediaDevices.defaultAudioOutput().isNull() else ""

    def sound(self, tone: Tone | None) -> None:
        """Play `tone`, or stop for None. Call this often, to keep the tone repeating."""
        if tone is self.tone and not (self._sink and self._buffer.atEnd()):
            return
        self.tone = tone
        self._stop()
        if tone is not None and not self.trouble():
            self._start(tone)

    def _start(self, tone: Tone) -> None:
        from PySide6.QtMultimedia import QAudioFormat, QAudioSink

        form = QAudioFormat()
        form.setSampleRate(SAMPLE_RATE_HZ)
        form.setChannelCount(1)
        form.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._buffer.setData(QByteArray(waveform(tone).tobytes()))
        self._buffer.open(QBuffer.OpenModeFlag.ReadOnly)
        # A new sink for each round follows the default device when a headset comes or goes.
        self._sink = sink = QAudioSink(form, self)
        sink.start(self._buffer)

    def _stop(self) -> None:
        if self._sink is not None:
            self._sink.reset()  # type: ignore[attr-defined]
            self._sink.deleteLater()
            self._sink = None
            self._buffer.close()
