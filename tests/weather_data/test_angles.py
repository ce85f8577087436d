import numpy as np

from weather_data.angles import bearing, signed


def test_a_bearing_is_never_360():
    assert [bearing(angle) for angle in (-1e-20, 360.0, -90.0, 725.0)] == [0, 0, 270, 5]
    np.testing.assert_array_equal(bearing(np.array([-1e-20, np.nan, -90])), [0, np.nan, 270])


def test_a_signed_angle_is_the_shortest_turn():
    assert [signed(angle) for angle in (10 - 350, 350 - 10, 180, -180)] == [20, -20, -180, -180]
