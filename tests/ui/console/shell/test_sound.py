import shutil
import subprocess

import numpy as np
import pytest

from agent import Limit, OperatingLimits
from agent.watchkeeping.watchkeeper import Tone
from ui.console.shell.sound import SAMPLE_RATE_HZ, waveform
from weather_data.clock import HOUR


def test_each_tone_has_its_own_pitch_within_the_range_for_bridge_alerts():
    pitches = []
    for tone in Tone:
        samples = waveform(tone)
        pitches.append(round(np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE_HZ / len(samples)))
    assert all(200 <= pitch <= 2500 for pitch in pitches)
    assert np.diff(sorted(pitches)).min() > 40


class SoundServer:
    """A PulseAudio server of the test's own, whose one speaker can be unplugged and recorded."""

    def __init__(self, socket):
        self.socket = socket

    def start(self, wait):
        options = "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"
        module = f"module-native-protocol-unix socket={self.socket} auth-anonymous=1"
        self.process = subprocess.Popen(
            ["pulseaudio", *options, "-L", module], stderr=subprocess.DEVNULL
        )
        wait(self.plug_in)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def control(self, *words):
        return subprocess.run(["pactl", *words], capture_output=True, check=False).returncode == 0

    def plug_in(self):
        return self.control("load-module", "module-null-sink", "sink_name=desk")

    def pitch_heard(self, wait):
        """Record the speaker until it has sounded for 0.1 s, and return the pitch in Hz."""
        path = self.socket.with_name("recording")
        form = "--format=s16le", "--channels=1", f"--rate={SAMPLE_RATE_HZ}", "--latency-msec=50"
        with path.open("wb") as file:
            recorder = subprocess.Popen(["parec", "--device=desk.monitor", *form], stdout=file)
        try:
            wait(lambda: np.count_nonzero(np.fromfile(path, np.int16)) > SAMPLE_RATE_HZ / 10)
        finally:
            recorder.kill()
            recorder.wait()
        samples = np.fromfile(path, np.int16)
        return np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE_HZ / len(samples)


@pytest.mark.skipif(not all(map(shutil.which, ("pulseaudio", "pactl"))), reason="no PulseAudio")
def test_the_alarm_returns_with_the_sound_and_its_absence_is_shown(
    operate, log, tmp_path_factory, monkeypatch, request
):
    server = SoundServer(tmp_path_factory.mktemp("sound") / "socket")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{server.socket}")
    for name in ("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "PIPEWIRE_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(server.socket.parent))  # away from the machine's own sound
    monkeypatch.setattr("ui.console.models.console.Console.attentive", True)
    operator = operate(log, log.start + 3 * HOUR)
    window, wait = operator.window, operator.wait
    request.addfinalizer(server.stop)
    server.start(wait)
    window.sounder.switched_on = True
    operator.console.set_limits(OperatingLimits(wind=Limit(alarm=1)))

    for take_away, bring_back in (
        (lambda: server.control("unload-module", "module-null-sink"), server.plug_in),
        (server.stop, lambda: server.start(wait)),
        (
            lambda: server.control("suspend-sink", "desk", "1"),
            lambda: server.control("suspend-sink", "desk", "0"),
        ),
    ):
        assert server.pitch_heard(wait) == pytest.approx(990, abs=10)
        take_away()
        wait(window.top_bar.no_sound.isVisible)
        wait(lambda: "No sound" in operator.read(operator.panel("alerts")))
        bring_back()
        wait(window.top_bar.silence.isVisible)
    assert server.pitch_heard(wait) == pytest.approx(990, abs=10)
