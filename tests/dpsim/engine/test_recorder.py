import math

import numpy as np
import pytest

from dpsim import load_vessel
from dpsim.engine.recorder import flush, hold, put, recorder_of
from dpsim.log.channels import channels


def test_values_come_out_in_their_channels_units_and_only_bearings_are_wrapped():
    names = "north", "heading", "mru_roll", "thruster_3_order", "gyro_1_state"
    every, table = channels(load_vessel()), np.full((len(names), 5), np.nan, np.float32)
    recorder = recorder_of({name: every[name] for name in names}, table)
    for slot in range(2):
        for row, value in enumerate([-400.0, -math.pi / 2, -math.pi / 18, -0.25]):
            put(recorder, row, slot, value * (slot + 1))
    hold(recorder, 4, 0, 17.0, 4)
    flush(recorder, 1, 3)
    expected = [[-400, -800], [270, 180], [-10, -20], [-25, -50], [17, 17]]
    assert table[:, 2:4] == pytest.approx(np.array(expected))
    assert np.isnan(table[:, [0, 1, 4]]).all()
