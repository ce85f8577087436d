import numpy as np

from agent.watchkeeping.watchkeeper import Tone
from ui.console.shell.sound import SAMPLE_RATE_HZ, waveform


def test_each_tone_has_its_own_pitch_within_the_range_for_bridge_alerts():
    pitches = []
    for tone in Tone:
        samples = waveform(tone)
        pitches.append(round(np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE_HZ / len(samples)))
    assert all(200 <= pitch <= 2500 for pitch in pitches)
    assert np.diff(sorted(pitches)).min() > 40
