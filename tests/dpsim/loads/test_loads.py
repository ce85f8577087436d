"""Loads against mind-ocean/ship-dynamic-positioning-capability-prognosis (e732bb8)."""

import math

import pytest

from dpsim import Vessel, load_vessel
from dpsim.loads.exposure import exposure_of, flow_at
from dpsim.loads.forces import current_load, drift_load, wind_load

HULL = {
    "length": 86.56,
    "beam": 18.8,
    "draught": 5,
    "displacement": 5500,
    "submerged_length": 95.85,
    "submerged_centre": -0.13,
    "bow_angle": 27.4,
    "aft_waterplane": 1.034,
    "side_area": 440.9,
    "side_centre": 4.717,
}
WINDAGE = {"front_area": 391.7, "side_area": 1203.3, "side_centre": 6.014}
# DP number: wind m/s, Hs m, Tp s. The current is 0.75 m/s.
WEATHER = {3: (5.4, 0.8, 5.5), 6: (13.8, 3.1, 8.5), 9: (24.4, 7.4, 10.5)}
# DP number, direction, then X, Y, N of wind, current and waves, with y to port.
ROWS = [
    (3, 0, (-4917, 0, 0), (-1899, 0, 0), (-3396, 0, 0)),
    (3, 30, (-4258, 9711, 226511), (-1644, 38168, 1005998), (-3141, 12202, 29601)),
    (3, 90, (0, 19421, 116800), (0, 76336, 360078), (-690, 24403, -49954)),
    (3, 150, (4258, 9711, -109711), (1644, 38168, -480728), (3545, 12202, -79555)),
    (3, 180, (4917, 0, 0), (1899, 0, 0), (4507, 0, 0)),
    (3, 300, (-2459, -16819, -246740), (-949, -66109, -1074825), (-2429, -21134, -4005)),
    (6, 0, (-32113, 0, 0), (-1899, 0, 0), (-28762, 0, 0)),
    (6, 30, (-27811, 63419, 1479313), (-1644, 38168, 1005998), (-26599, 75383, 182879)),
    (6, 90, (0, 126838, 762804), (0, 76336, 360078), (-5845, 150766, -308618)),
    (6, 150, (27811, 63419, -716508), (1644, 38168, -480728), (30028, 75383, -491498)),
    (6, 180, (32113, 0, 0), (1899, 0, 0), (38175, 0, 0)),
    (6, 300, (-16057, -109845, -1611426), (-949, -66109, -1074825), (-20572, -130567, -24743)),
    (9, 0, (-100394, 0, 0), (-1899, 0, 0), (-98811, 0, 0)),
    (9, 30, (-86943, 198263, 4624678), (-1644, 38168, 1005998), (-91381, 245111, 594640)),
    (9, 90, (0, 396526, 2384705), (0, 76336, 360078), (-20079, 490223, -1003486)),
    (9, 150, (86943, 198263, -2239973), (1644, 38168, -480728), (103160, 245111, -1598126)),
    (9, 180, (100394, 0, 0), (1899, 0, 0), (131149, 0, 0)),
    (9, 300, (-50197, -343401, -5037696), (-949, -66109, -1074825), (-70676, -424545, -80451)),
]


@pytest.mark.parametrize(("number", "direction", "wind", "current", "waves"), ROWS)
def test_loads_are_within_a_thousandth_of_the_reference(number, direction, wind, current, waves):
    vessel = Vessel(**load_vessel("supply").model_dump() | {"hull": HULL, "windage": WINDAGE})
    hull, angle = exposure_of(vessel, air_density=1.23), math.radians(direction)
    speed, height, period = WEATHER[number]
    for ours, (x, y, n) in [
        (wind_load(hull, flow_at(speed, angle)), wind),
        (current_load(hull, flow_at(0.75, angle)), current),
        (drift_load(hull, height, period, angle), waves),
    ]:
        assert ours[:2] == pytest.approx(
            (x, -y), rel=1e-3, abs=2e-5 * math.hypot(x, y) + 10 * (y == 0)
        )
        assert ours[2] == pytest.approx(-n, rel=1e-3, abs=200 * (n == 0))
