import pytest

import dpsim
from agent.predictor.familiarity import outside_fleet, trait_ranges, unlike
from dpsim.capability.sizing import Particulars, estimate_vessel

SUPPLY = dpsim.load_vessel("supply")


def changed(section, **fields):
    return SUPPLY.model_copy(update={section: getattr(SUPPLY, section).model_copy(update=fields)})


def of_length(length):
    return estimate_vessel(Particulars(length=length)).vessel


def test_a_slight_change_or_a_new_name_does_not_disown_a_vessel():
    slight = changed("dynamics", roll_period=SUPPLY.dynamics.roll_period + 0.1)
    assert unlike(slight.model_copy(update={"name": "Renamed"}), [SUPPLY]) is None
    assert (
        unlike(changed("windage", side_centre=SUPPLY.windage.side_centre + 0.2), [SUPPLY]) is None
    )
    assert unlike(changed("sensors", gps=1.0), [dpsim.load_vessel(), SUPPLY]) is None


def test_a_material_change_is_named_against_the_most_similar_vessel():
    reason = unlike(changed("windage", front_area=900), [dpsim.load_vessel(), SUPPLY])
    assert "windage.front_area is 900 here" in reason
    fewer = SUPPLY.model_copy(update={"thrusters": SUPPLY.thrusters[:-1]})
    assert "number of thrusters" in unlike(fewer, [SUPPLY])


@pytest.mark.parametrize(
    ("length", "familiar"), [(10, False), (28, True), (110, True), (250, False)]
)
def test_only_a_vessel_far_outside_the_fleet_is_unfamiliar(length, familiar):
    reason = outside_fleet(of_length(length), trait_ranges(map(of_length, (30, 60, 100))))
    assert (
        reason is None if familiar else f"length is {length} m" in reason and "30 to 100" in reason
    )
