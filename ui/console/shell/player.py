"""The program that plays the console's tones. `sound.Sounder` runs and watches it.

It is a process of its own because Qt never reconnects to a sound server that has gone away, and
goes on listing a device that has. A new process finds what is really there. It imports nothing of
dpwatch, so that it starts quickly.

Each line of its input is a sound to repeat, as 16-bit mono samples in base 64; an empty line is
silence. The device is fed all the time, so that its loss shows before an alarm needs it. The
program prints `PLAYING` whenever the device has taken more samples. It ends when its input does,
or when another device becomes the default. If it cannot play, it prints why and ends.
"""

import base64
import os
import queue
import signal
import sys
import threading

SAMPLE_RATE_HZ = 44100
PLAYING = "playing"
_BYTES_A_SECOND = 2 * SAMPLE_RATE_HZ
_BUFFER_BYTES = _BYTES_A_SECOND // 5  # so a tone starts and stops within about 0.2 s
_REPORT_BYTES = _BYTES_A_SECOND // 2  # more than the buffers hold, so the device took them
_FEED_INTERVAL_MS = 40
_SILENCE = bytes(_BUFFER_BYTES)
_DUMMY_OUTPUT = b"auto_null"  # PulseAudio's and PipeWire's stand-in when no device is left


def play() -> str:
    """Repeat the latest sound of the input. Return why that failed, or "" for a new device."""
    try:
        from PySide6.QtCore import QCoreApplication, QTimer
        from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
    except ImportError as error:
        return f"Qt's sound library could not be loaded ({error})."

    app = QCoreApplication([])
    devices = QMediaDevices()
    device = devices.defaultAudioOutput()
    if device.isNull() or device.id().data() == _DUMMY_OUTPUT:
        return "No audio device was found."
    form = QAudioFormat()
    form.setSampleRate(SAMPLE_RATE_HZ)
    form.setChannelCount(1)
    form.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    sink = QAudioSink(device, form)
    sink.setBufferSize(_BUFFER_BYTES)
    if (stream := sink.start()) is None:
        return "The audio device could not be opened."
    sounds: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[sounds], daemon=True).start()
    sound, position, unreported = _SILENCE, 0, 0

    def feed() -> None:
        nonlocal sound, position, unreported
        while not sounds.empty():
            sound, position = sounds.get() or _SILENCE, 0
        if devices.defaultAudioOutput() != device:
            app.quit()
        while (taken := stream.write(sound[position : position + sink.bytesFree()])) > 0:
            position, unreported = (position + taken) % len(sound), unreported + taken
        if unreported >= _REPORT_BYTES:
            unreported = 0
            print(PLAYING, flush=True)

    timer = QTimer(interval=_FEED_INTERVAL_MS)
    timer.timeout.connect(feed)
    timer.start()
    app.exec()
    return ""


def _listen(sounds: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        sounds.put(base64.b64decode(line))
    os._exit(0)  # The console has gone, and the main thread may be stuck in the sound server.


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the console, which ends this.
    try:
        print(play(), flush=True)
    finally:
        os._exit(0)  # Python cannot shut down while a thread is reading its input.
