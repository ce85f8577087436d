"""The motion of a point on board, against geometry and SciPy's rotations."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import dpsim
from dpsim.operability.limits import Point
from dpsim.operability.points import point_motion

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
