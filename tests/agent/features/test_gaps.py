import numpy as np

import dpsim
from agent import features
from weather_data.clock import HOUR, MINUTE


def test_an_excursion_beside_a_gap_stays_in_the_peaks():
    north = np.ones(2 * HOUR)
    north[HOUR + 10 : HOUR + 70], north[HOUR + 70 : HOUR + 80] = np.nan, 7.5
    ship = dpsim.Recording(dpsim.load_vessel(), 0, {"gps_north": north, "gps_east": 0 * north})
    minutes = features.minutes(ship, HOUR + 10 * MINUTE, HOUR + 11 * MINUTE)
    assert [minutes[f"drift_peak_{n}"][0] for n in (5, 15, 60)] == [1, 7.5, 7.5]
