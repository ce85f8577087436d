import math

import pytest

from dpsim import load_vessel
from dpsim.thrusters.drive import command, drive_of, follow
from dpsim.thrusters.losses import immersion_of, power_drawn, ventilation
from dpsim.vessel import Thruster

VESSEL = load_vessel()
AZIMUTH, TUNNEL = VESSEL.thrusters[0], VESSEL.thrusters[2]


def test_nominal_thrust_follows_the_standards_example():
    ducted = Thruster(name="A", kind="azimuth", x=0, z=0, diameter=3, power=2000, ducted=True)
    assert ducted.nominal_thrust == pytest.approx(377_520, rel=1e-4)


def obey(drive, thrust, angle, seconds):
    """Order it once a second and step it twice. Return the order after each second."""
    orders = []
    for _ in range(seconds):
        command(drive, thrust, angle)
        follow(drive)
        follow(drive)
        orders.append(drive.order)
    return orders


def test_thrust_ramps_to_full_in_its_ramp_time():
    drive = drive_of(TUNNEL, 0.5, 1)
    orders = obey(drive, -drive.usable, math.pi / 2, 20)
    assert (orders[3], orders[7]) == pytest.approx((-0.5, -1))
    assert drive.feedback == pytest.approx(-1, abs=1e-3)


def test_an_azimuth_slews_the_short_way_and_does_not_push_the_wrong_way_meanwhile():
    drive = drive_of(AZIMUTH, 0.5, 1)
    obey(drive, 2e4, math.radians(-155), 5)
    assert math.degrees(drive.angle) == pytest.approx(-60)
    assert drive.feedback == pytest.approx(0)
    obey(drive, 2e4, math.radians(-155), 20)
    assert (math.degrees(drive.angle), drive.feedback * drive.usable) == pytest.approx((-155, 2e4))


def test_ventilation_grows_with_the_sea_and_is_worst_abeam():
    immersion = immersion_of(VESSEL, AZIMUTH)
    calm, head, beam = (
        ventilation(immersion, *sea) for sea in [(0.0, 8.0, 0.0), (4.0, 8.0, 0.0), (4.0, 8.0, 1.57)]
    )
    assert 1 > calm > head > beam > 0.5


def test_power_goes_as_thrust_to_the_one_and_a_half():
    assert power_drawn(500.0, -0.25) == 62.5
