"""The motion of a point on board, against geometry, SciPy's rotations and wave theory."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import dpsim
from dpsim.operability.limits import Point
from dpsim.operability.points import point_motion
from weather_data.clock import HOUR

VESSEL = dpsim.load_vessel()
DRAUGHT = VESSEL.hull.draught
CHANNELS = ("north", "east", "heave", "roll", "pitch", "heading", "heading_setpoint")


def motion_of(samples, x=0.0, y=0.0, height=0.0):
    return point_motion(samples, Point(name="Tip", x=x, y=y, z=DRAUGHT + height), VESSEL)


@pytest.mark.parametrize(
    ("pose", "place", "rise", "excursion"),
    [
        ({"heave": 1}, {"x": 10, "y": 20, "height": 5}, -1, 0),
        ({"roll": 30}, {"y": 20}, -10, 20 - 300**0.5),
        ({"pitch": 30}, {"x": 20}, 10, 20 - 300**0.5),
        ({"roll": 30, "east": -5}, {"height": 10}, 75**0.5 - 10, 0),
        ({"pitch": 30, "north": 5}, {"height": 10}, 75**0.5 - 10, 0),
        ({"heading": 30, "heading_setpoint": 330}, {"y": 20}, 0, 20),
        ({"heading": 90, "heading_setpoint": 90, "north": 3, "east": 4}, {"x": 9}, 0, 5),
    ],
)
def test_each_motion_moves_a_point_as_on_paper(pose, place, rise, excursion):
    motion = motion_of({name: np.full(1, pose.get(name, 0.0)) for name in CHANNELS}, **place)
    assert motion["vertical_motion"][0] == pytest.approx(rise)
    assert motion["horizontal_excursion"][0] == pytest.approx(excursion, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_any_pose_agrees_with_scipys_rotations(seed):
    random = np.random.default_rng(seed)
    samples = dict(zip(CHANNELS, random.uniform(-25, 25, (7, 50)), strict=True))
    samples["heading"] = random.uniform(0, 360, 50)
    x, y, height = random.uniform(-20, 20, 3)
    angles = np.column_stack([samples[name] for name in ("heading", "pitch", "roll")])
    lever = [x, y, -height]  # forward, starboard and down
    place = Rotation.from_euler("ZYX", angles, degrees=True).apply(lever)
    place += np.column_stack([samples[name] for name in ("north", "east", "heave")])
    place -= Rotation.from_euler("Z", samples["heading_setpoint"][:, None], True).apply(lever)

    motion = motion_of(samples, x, y, height)
    np.testing.assert_allclose(motion["vertical_motion"], -place[:, 2])
    np.testing.assert_allclose(motion["horizontal_excursion"], np.hypot(*place[:, :2].T))


def test_the_velocity_of_a_six_second_heave_is_its_amplitude_times_its_frequency():
    samples = {name: np.zeros(120) for name in CHANNELS}
    samples["heave"] = 1.5 * np.sin(2 * np.pi * (np.arange(120) + 0.5) / 12)
    fastest = np.abs(motion_of(samples)["vertical_velocity"]).max()
    assert fastest == pytest.approx(1.5 * 2 * np.pi / 6, rel=0.015)


@pytest.mark.parametrize("side", [0, 40, 90, 180, 270])
@pytest.mark.parametrize(("x", "y"), [(15, 0), (0, 15), (-10, -10)])
def test_in_very_long_waves_a_point_follows_the_water_under_it(steady_run, side, x, y):
    """The surface there is that at midships, with each frequency ahead by k times the distance."""
    sea = steady_run(wave_height=1, wave_period=30, wave_direction=side).advance(2 * HOUR)
    frequency = np.fft.rfftfreq(2 * HOUR, 0.5)
    wave_number = (2 * np.pi * frequency) ** 2 / 9.81
    upwave = x * np.cos(np.radians(side)) + y * np.sin(np.radians(side))

    def long_waves(series, lead=0):
        return np.fft.irfft(np.fft.rfft(series) * (frequency < 1 / 15) * np.exp(1j * lead))

    midships = long_waves(sea["wave_elevation"])
    surface = long_waves(sea["wave_elevation"], wave_number * upwave)
    rise = long_waves(motion_of(sea, x, y)["vertical_motion"])
    assert rise.std() == pytest.approx(surface.std(), rel=0.03)
    assert np.corrcoef(rise, surface)[0, 1] > 0.99
    if abs(upwave) > 10:  # the tilt alone, which the heave that both share would hide
        assert np.corrcoef(rise - midships, surface - midships)[0, 1] > 0.75


# R/V Gunnerus in Hs 2 m: standard deviations of vertical motion (m) and velocity (m/s), by Tp (s),
# the waves' side (degrees) and the point's x and y (m). They are heave + y roll - x pitch from the
# complex response tables in MCSimPython's vessel data, summed over a JONSWAP sea with cos^6
# spreading. The tables' roll is reversed first, since it leans against the slope of long waves.
GUNNERUS = {
    (6, 0, 0, 0): (0.28, 0.29),
    (6, 0, -15, 0): (0.61, 0.68),
    (6, 0, 0, 15): (0.59, 0.70),
    (6, 90, 15, 0): (0.61, 0.73),
    (6, 90, 0, 15): (2.14, 2.73),
    (6, 90, 0, -15): (1.92, 2.37),
    (8, 0, 0, 0): (0.37, 0.32),
    (8, 0, -15, 0): (0.61, 0.58),
    (8, 0, 0, 15): (0.55, 0.57),
    (8, 90, 15, 0): (0.57, 0.60),
    (8, 90, 0, 15): (1.65, 2.05),
    (8, 90, 0, -15): (1.49, 1.79),
    (12, 0, 0, 0): (0.46, 0.29),
    (12, 0, -15, 0): (0.56, 0.41),
    (12, 0, 0, 15): (0.51, 0.38),
    (12, 90, 15, 0): (0.53, 0.39),
    (12, 90, 0, 15): (0.95, 1.03),
    (12, 90, 0, -15): (0.89, 0.92),
}


@pytest.mark.parametrize(("period", "side", "x", "y"), GUNNERUS)
def test_vertical_motion_agrees_with_gunnerus_response_tables(steady_run, period, side, x, y):
    sea = steady_run(wave_height=2, wave_period=period, wave_direction=side).advance(4 * HOUR)
    motion = motion_of(sea, x, y)
    ours = np.array([motion[name].std() for name in ("vertical_motion", "vertical_velocity")])
    tables = GUNNERUS[period, side, x, y]
    print(period, side, x, y, ours.round(2), tables, (ours / tables).round(2))
    assert ours[0] == pytest.approx(tables[0], rel=0.25)
    assert 0.75 < ours[1] / tables[1] < 1.5  # Heave has the sea's spectrum, so it is too fast.
