import math

import pytest

from dpsim import load_vessel
from dpsim.thrusters.drive import drive_of, follow, turn
from dpsim.thrusters.losses import immersion_of, power_drawn, ventilation
from dpsim.vessel import Thruster

VESSEL = load_vessel()
AZIMUTH, TUNNEL = VESSEL.thrusters[0], VESSEL.thrusters[2]


def test_nominal_thrust_follows_the_standards_example():
    ducted = Thruster(name="A", kind="azimuth", x=0, z=0, diameter=3, power=2000, ducted=True)
    assert ducted.nominal_thrust == pytest.approx(377_520, rel=1e-4)


def test_thrust_ramps_to_full_in_its_ramp_time():
    drive, orders = drive_of(TUNNEL, 0.5), []
    for _ in range(40):
        follow(drive, 0.0, -drive.usable)
        orders.append(drive.order)
    assert (orders[7], orders[15]) == pytest.approx((-0.5, -1))
    assert drive.feedback == pytest.approx(-1, abs=1e-3)


def test_an_azimuth_slews_the_short_way_and_does_not_push_the_wrong_way_meanwhile():
    drive, force = drive_of(AZIMUTH, 0.5), (-2e4, -1e4)
    for _ in range(10):
        turn(drive, math.atan2(force[1], force[0]))
        follow(drive, *force)
    assert math.degrees(drive.angle) == pytest.approx(-60)
    assert drive.feedback == 0


def test_ventilation_grows_with_the_sea_and_is_worst_abeam():
    immersion = immersion_of(VESSEL, AZIMUTH)
    calm, head, beam = (
        ventilation(immersion, *sea) for sea in [(0.0, 8.0, 0.0), (4.0, 8.0, 0.0), (4.0, 8.0, 1.57)]
    )
    assert 1 > calm > head > beam > 0.5


def test_power_goes_as_thrust_to_the_one_and_a_half():
    assert power_drawn(500.0, -0.25) == 62.5
