import numpy as np
import pytest

import dpsim
from agent.replay.traces import Traces
from weather_data.clock import DAY, HOUR, to_tick


@pytest.fixture(scope="module")
def swinging(tmp_path_factory):
    """For eight days she yaws by two degrees about north, then about south, and so on by turns."""
    ticks = np.arange(8 * DAY)
    heading = 180 * (ticks // DAY % 2) + 2 * np.sin(ticks / 9)
    heading[3 * HOUR + 11] = -40  # one sample's peak
    heading[5 * HOUR : 9 * HOUR] = np.nan
    recording = dpsim.Recording(
        dpsim.load_vessel(), to_tick("2024-01-01"), {"gyro_heading": heading % 360}
    )
    return recording.save_log(tmp_path_factory.mktemp("traces") / "log"), heading


@pytest.mark.parametrize(("width", "points"), [(4 * HOUR, 900), (8 * DAY, 384), (8 * DAY, 96)])
def test_a_direction_is_the_arc_that_it_swept_at_every_zoom(swinging, width, points):
    log, heading = swinging
    ticks, lows, highs = Traces(log).envelope("gyro_heading", log.start, log.start + width, points)
    bins = heading[:width].reshape(len(ticks), -1)
    least, most = np.fmin.reduce(bins, axis=1), np.fmax.reduce(bins, axis=1)

    np.testing.assert_allclose(highs - lows, most - least, atol=0.03)
    np.testing.assert_allclose((lows - least + 180) % 360, 180 + 0 * least, atol=0.03)
    assert np.nanmax(highs - lows) == pytest.approx(42, abs=0.03)
    assert np.nanmax(np.abs(np.diff(lows + highs))) / 2 <= 180.1
