import math

import numpy as np
import pytest
from scipy.optimize import minimize

from dpsim import Vessel, load_vessel
from dpsim.control.allocation import allocate, allocation_of, carry_on
from dpsim.thrusters.losses import USABLE, forbidden_zones

# Kind, x, y and usable kN; then (X kN, Y kN, N kN m) and half the sum of squared forces, as
# quta 0.1.0 (MIT) finds it without forbidden sectors.
REFERENCE = [
    ("azimuth", -13, 3, 80),
    ("azimuth", -13, -3, 80),
    ("tunnel", 12, 0, 32),
    ("tunnel", 10.5, 0, 32),
]
OPTIMA = [
    ((50, 0, 0), 625.00),
    ((0, 50, 0), 314.08),
    ((0, 0, 300), 74.11),
    ((40, -60, 200), 867.92),
    ((0, 115, 50), 1671.81),
    ((100, 100, 0), 3756.30),
    ((0, 118, 60), 1802.00),
    ((150, 60, 0), 6077.27),
]
FOUR_AZIMUTHS = [("azimuth", x, y, 40) for x in (-10, 10) for y in (-3, 3)]


def vessel_with(layout, bias=0):
    thrusters = [
        {
            "name": str(i),
            "kind": kind,
            "x": x,
            "y": y,
            "z": 1,
            "diameter": 1.9,
            "power": 300,
            "thrust": kn / USABLE,
        }
        for i, (kind, x, y, kn) in enumerate(layout)
    ]
    return Vessel(
        **load_vessel().model_dump()
        | {"thrusters": thrusters, "switchboards": {}, "thruster_bias": bias}
    )


def without_sectors(vessel):
    allocation = allocation_of(vessel, 1.0)
    return allocation._replace(zones=allocation.zones[:0])


def settle(allocation, load, steps=600):
    """Return the kN that each thruster is ordered to give after `steps` seconds of one load."""
    orders = allocation.orders
    for _ in range(steps):
        allocate(allocation, tuple(1e3 * float(part) for part in load))
    return orders["thrust"][:, None] * np.column_stack([orders["cos"], orders["sin"]]) / 1e3


def load_of(vessel, forces):
    x, y = np.array([(each.x, each.y) for each in vessel.thrusters]).T
    return np.array([*forces.sum(axis=0), x @ forces[:, 1] - y @ forces[:, 0]])


@pytest.mark.parametrize(("load", "cost"), OPTIMA)
def test_steady_allocation_is_within_two_percent_of_the_optimum(load, cost):
    vessel = vessel_with(REFERENCE)
    forces = settle(without_sectors(vessel), load)
    assert 0.5 * (forces**2).sum() == pytest.approx(cost, rel=0.02)
    assert load_of(vessel, forces) == pytest.approx(load, abs=0.7)


def test_another_layout_agrees_with_a_general_optimiser():
    vessel = vessel_with(FOUR_AZIMUTHS)
    for load in [(120, 40, 200), (-30, 110, -400), (0, 0, 1500)]:
        best = minimize(
            lambda f: 0.5 * f @ f,
            np.zeros(8),
            constraints=[
                {"type": "eq", "fun": lambda f, b=load: load_of(vessel, f.reshape(4, 2)) - b},
                {"type": "ineq", "fun": lambda f: 40**2 - (f.reshape(4, 2) ** 2).sum(axis=1)},
            ],
        )
        forces = settle(without_sectors(vessel), load)
        assert 0.5 * (forces**2).sum() == pytest.approx(best.fun, rel=0.02)


@pytest.mark.parametrize("load", [(0, 200, 0), (300, -200, 250), (-400, 0, -500)])
def test_heading_comes_first_when_saturated(load):
    vessel = vessel_with(REFERENCE)
    allocation = allocation_of(vessel, 1.0)
    given = load_of(vessel, settle(allocation, load))
    assert given[2] == pytest.approx(load[2], abs=15)
    assert math.dist(given[:2], load[:2]) > 30
    assert math.hypot(allocation.budget.short_x, allocation.budget.short_y) > 30e3


@pytest.mark.parametrize("layout", [REFERENCE, FOUR_AZIMUTHS, [REFERENCE[0], REFERENCE[2]]])
@pytest.mark.parametrize("bias", [0, 0.15])
def test_no_load_puts_a_thruster_past_its_limit_or_in_a_forbidden_sector(layout, bias):
    vessel = vessel_with(layout, bias)
    allocation, chance = allocation_of(vessel, 1.0), np.random.default_rng(1)
    for _ in range(1500):
        load = chance.normal(size=3) * [1, 1, 10] * 10 ** chance.uniform(-1, 3)
        forces = settle(allocation, load, steps=chance.integers(1, 8))
        assert (np.hypot(*forces.T) <= np.array([kn for *_, kn in layout]) * (1 + 1e-4)).all()
        for sector in forbidden_zones(vessel):
            x, y = forces[sector.thruster]
            off_centre = abs(math.remainder(math.atan2(y, x) - sector.centre, math.tau))
            assert off_centre > sector.half_width - 1e-4 or math.hypot(x, y) < 1e-6


@pytest.mark.parametrize("layout", [REFERENCE, FOUR_AZIMUTHS])
@pytest.mark.parametrize("bias", [0, 0.15])
def test_a_modest_load_from_any_side_is_given_in_spite_of_the_sectors(layout, bias):
    vessel = vessel_with(layout, bias)
    allocation = allocation_of(vessel, 1.0)
    for angle in np.radians(np.arange(0, 360, 5)):
        load = (50 * math.cos(angle), 50 * math.sin(angle), 100 * math.sin(2 * angle))
        given = load_of(vessel, settle(allocation, load, steps=120))
        assert given / [1, 1, 12] == pytest.approx(np.divide(load, [1, 1, 12]), abs=1)


def test_a_lost_thruster_is_given_nothing_and_the_others_make_up():
    vessel = vessel_with(REFERENCE)
    forces = settle(allocation_of(vessel, 1.0, lost={0, 2}), (20, 30, 0))
    assert not forces[[0, 2]].any()
    assert load_of(vessel, forces) == pytest.approx((20, 30, 0), abs=0.5)


def test_a_power_limit_holds_and_spares_the_moment():
    vessel = vessel_with(REFERENCE)
    forces = settle(allocation_of(vessel, 1.0, power=200), (100, 60, 200), steps=200)
    power = (300 * (np.hypot(*forces.T) / [80, 80, 32, 32]) ** 1.5).sum()
    assert 190 < power <= 200 * (1 + 1e-9)
    assert load_of(vessel, forces)[2] == pytest.approx(200, rel=0.05)


def test_biased_azimuths_cancel_and_point_their_jets_away_from_each_other():
    vessel = vessel_with(REFERENCE, bias=0.15)
    forces = settle(allocation_of(vessel, 1.0), (0, 0, 0))
    assert forces[:2] == pytest.approx(np.array([[0, -12], [0, 12]]), abs=0.5)
    assert load_of(vessel, forces) == pytest.approx((0, 0, 0), abs=0.1)


@pytest.mark.parametrize("load", [(150, 0, 0), (0, 125, 0), (-110, 70, 100)])
def test_the_bias_costs_no_capability(load):
    vessel = vessel_with(REFERENCE, bias=0.3)
    given = load_of(vessel, settle(allocation_of(vessel, 1.0), load))
    assert given == pytest.approx(load, abs=1.5)


def test_an_azimuth_left_alone_has_nothing_to_be_biased_against():
    forces = settle(allocation_of(vessel_with(REFERENCE, bias=0.15), 1.0, lost={0}), (0, 0, 0))
    assert np.abs(forces[1]).max() < 0.2


def test_a_new_allocation_carries_on_from_the_present_orders():
    vessel = vessel_with(REFERENCE, bias=0.15)
    old = allocation_of(vessel, 1.0)
    before = settle(old, (-60, 0, 0))
    new = carry_on(allocation_of(vessel, 1.0, lost={2}), old)
    assert settle(new, (-60, 0, 0), steps=1)[:2] == pytest.approx(before[:2], abs=1.5)
