import numpy as np
import pytest

from dpsim.control.wave_filter import Axis, correct, predict, tunings
from dpsim.loads.periods import PERIODS, period_index


def estimates(readings, tuning):
    axis, positions = Axis(), []
    for reading in readings:
        predict(axis, tuning, 0.0, 0.5)
        correct(axis, tuning, reading - axis.position - axis.wave)
        positions.append(axis.position)
    return np.array(positions)


def test_the_filter_settles_on_a_step_at_every_period():
    for tuning in tunings(0.5)[::7]:
        assert estimates(np.ones(1200), tuning)[-1] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("period", [4.0, 8.0, 16.0])
def test_waves_of_the_tuned_period_are_filtered_out_and_slow_motion_passes(period):
    time = np.arange(4000) / 2
    slow, wave = np.sin(2 * np.pi * time / 600), np.sin(2 * np.pi * time / period)
    error = (estimates(slow + wave, tunings(0.5)[period_index(period)]) - slow)[1000:]
    assert error.std() < 0.2 * wave.std()


def test_periods_are_looked_up_to_the_nearest():
    assert [period_index(period) for period in PERIODS * 1.005] == list(range(len(PERIODS)))
    assert (period_index(0.0), period_index(99.0)) == (0, len(PERIODS) - 1)
