import math

import numpy as np
import pytest

from dpsim import Vessel, assess_capability, load_vessel
from dpsim.capability import find_envelope, single_failures
from dpsim.capability.balance import margin, skeg_loss, thrust_region
from dpsim.capability.envelope import Statics
from dpsim.capability.sizing import Particulars, estimate_vessel

DEFAULT = load_vessel()


def changed(hull=None, thruster=None, **top):
    fields = DEFAULT.model_dump() | top
    fields["hull"] |= hull or {}
    fields["thrusters"] = [each | (thruster or {}) for each in fields["thrusters"]]
    return Vessel(**fields)


def most_push(vessel, index, degrees, lost=()):
    """kN that one thruster gives in a direction."""
    reach = thrust_region(vessel, index, lost, False)
    reach = reach._replace(loads=reach.loads * [[1], [1], [0]])
    load = -1e3 * np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), 0])
    return margin(load, [reach], {}, 1)


def test_an_azimuth_gives_nine_tenths_of_its_thrust_outside_its_forbidden_sector():
    # 6 m apart and 1.9 m across, so the sector is 22.6 degrees to either side of abeam.
    for degrees in (0, 90, 180, 247, 293):
        assert most_push(DEFAULT, 0, degrees) == pytest.approx(72, rel=0.003)
    for degrees in (248, 270, 292):
        assert most_push(DEFAULT, 0, degrees) == pytest.approx(0, abs=1e-3)


def test_a_dead_thruster_forbids_nothing():
    assert most_push(DEFAULT, 0, 270, lost={1}) == pytest.approx(72, rel=0.003)


def test_skeg_loss_follows_the_standard_and_mirrors():
    vessel = changed(hull={"skeg_end": -10})  # 3 m ahead of the azimuths, and 3 m inboard
    spread = math.degrees(math.atan(0.6 * 1.9 / math.hypot(3, 3)))
    starboard = [(math.degrees(a), share) for a, share in skeg_loss(vessel, vessel.thrusters[1])]
    expected = [(135 - spread, 1), (135 + spread, (135 + spread) / 90 - 1), (180, 1)]
    np.testing.assert_allclose(starboard, expected)
    left = 72 * expected[1][1]
    assert most_push(vessel, 1, 135 + spread) == pytest.approx(left, rel=0.003)
    assert most_push(vessel, 0, -135 - spread) == pytest.approx(left, rel=0.003)
    assert skeg_loss(vessel, vessel.thrusters[2]) == []


def test_a_tenth_of_generated_power_stays_in_reserve():
    """Head on, each board drives one 500 kW azimuth, and thrust goes as power^(2/3)."""
    ample = Statics(DEFAULT).utilisation(0, 6)
    short = Statics(changed(switchboards={"port": 250, "starboard": 250})).utilisation(0, 6)
    assert ample / short == pytest.approx((0.9 * 250 / 500) ** (2 / 3), rel=0.01)


def test_thrusters_on_one_switchboard_fail_together():
    alone = changed(switchboards={}, thruster={"switchboard": None})
    assert single_failures(DEFAULT) == {"switchboard port": (0, 2), "switchboard starboard": (1, 3)}
    assert list(single_failures(alone).values()) == [(0,), (1,), (2,), (3,)]
    grouped, single = assess_capability(DEFAULT), assess_capability(alone)
    assert (np.subtract(grouped.worst.level, single.worst.level) < 0.02).all()
    assert sum(grouped.worst.dp_number) < sum(single.worst.dp_number)
    assert (np.less(single.worst.level, single.intact.level)).all()


def test_with_one_switchboard_the_worst_failure_leaves_nothing():
    result = assess_capability(changed(switchboards={}, thruster={"switchboard": "main"}))
    assert result.worst.dp_number == [0] * 36
    assert result.summary[2:] == (0, 0)


@pytest.mark.parametrize("seed", range(4))
def test_the_dp_number_is_the_highest_at_which_all_lower_ones_balance_too(seed):
    random = np.random.default_rng(seed)
    known = Particulars(length=random.uniform(10, 150), azimuths=seed + 1, bow_azimuths=seed % 2)
    vessel = estimate_vessel(known).vessel
    envelope, statics = find_envelope(vessel, [0]), Statics(vessel, [0])
    for index in random.choice(36, 6):
        holds = [statics.utilisation(10 * index, number) <= 1 for number in range(1, 12)]
        assert envelope.dp_number[index] == [*holds, False].index(False)


def test_the_limiting_wind_lies_between_those_of_its_number_and_the_next():
    envelope = find_envelope(DEFAULT)
    assert envelope.dp_number[9] == 6
    assert 13.8 <= envelope.wind_speed(90) < 17.1
    assert envelope.wind_speed(-5) == pytest.approx(envelope.wind_speed([350, 0]).mean(), abs=0.1)
