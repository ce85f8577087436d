import tomllib

import numpy as np
import pytest

from dpsim import load_vessel
from dpsim.capability import find_envelope
from dpsim.capability.envelope import DIRECTIONS, Statics
from dpsim.capability.sizing import Particulars, estimate_vessel
from dpsim.vessel.file import vessel_toml


def estimate(**known):
    return estimate_vessel(Particulars(**known))


def test_what_is_given_is_kept_and_not_marked():
    vessel, rules = estimate(length=61.25, draught=4.125, side_area=555, bow_power=640)
    assert (vessel.hull.length, vessel.hull.draught) == (61.25, 4.125)
    assert vessel.windage.side_area == 555
    assert [each.power for each in vessel.thrusters[2:]] == [640, 640]
    given = {"hull.length", "hull.draught", "windage.side_area", "thrusters[3].power"}
    assert not given & {*rules, *vessel.estimated}
    assert {"hull.beam", "windage.front_area", "thrusters[1].power"} <= set(vessel.estimated)


def test_a_ship_with_published_particulars_is_estimated_within_a_fifth():
    """The MSV of mind-ocean's capability prognosis."""
    vessel, _ = estimate(length=98.7, beam=23.4)
    assert vessel.hull.draught == pytest.approx(6.5, rel=0.2)
    assert vessel.hull.side_area == pytest.approx(667.4, rel=0.2)
    assert vessel.windage.front_area == pytest.approx(611, rel=0.2)
    assert vessel.windage.side_area == pytest.approx(1769, rel=0.2)


@pytest.mark.parametrize("field", ["beam", "draught", "displacement"])
def test_any_one_size_gives_the_others(field):
    hull = estimate(length=70).vessel.hull
    again = estimate(**{field: getattr(hull, field)}).vessel.hull
    assert again.length == pytest.approx(70, rel=0.02)


@pytest.mark.parametrize("length", [8, 15, 60, 400])
@pytest.mark.parametrize("layout", [(2, 2, 0), (1, 1, 0), (4, 4, 2), (3, 0, 1)])
def test_estimated_thrusters_have_a_usual_dp_number_all_round(length, layout):
    counts = dict(zip(("azimuths", "tunnels", "bow_azimuths"), layout, strict=True))
    statics, least = Statics(estimate(length=length, **counts).vessel), 4 + (length > 10)
    assert all(statics.utilisation(direction, least) <= 1 for direction in DIRECTIONS)
    assert any(statics.utilisation(direction, 9) > 1 for direction in DIRECTIONS[9:])


SHALLOW = {"length": 12, "beam": 3.5, "draught": 0.8, "displacement": 12, "tunnels": 1}


def test_a_shallow_boat_with_one_tunnel_reaches_its_dp_number_and_says_how():
    boat = estimate(**SHALLOW)
    assert find_envelope(boat.vessel).dp_number[9::18] == [5, 5]
    assert "ESTIMATE: retractable" in vessel_toml(*boat)
    (warning,) = boat.warnings()
    assert "lowered below the keel" in warning
    assert estimate(length=60).warnings() == []


def test_a_tunnel_of_known_power_stays_in_the_hull_and_its_shortfall_is_told():
    boat = estimate(**SHALLOW, bow_power=5)
    tunnel = boat.vessel.thrusters[-1]
    assert tunnel.z > tunnel.diameter / 2
    (warning,) = boat.warnings()
    assert "abeam is 3, where 5 is usual" in warning


def test_a_ship_too_large_for_any_one_tunnel_is_told_so():
    ship = estimate(length=390, beam=58, draught=16, tunnels=1)
    assert ship.vessel.thrusters[-1].power == 30_000
    assert "more thrusters" in ship.warnings()[-1]


@pytest.mark.parametrize("seed", range(30))
def test_any_proportions_get_the_dp_number_abeam_that_the_manual_gives(seed):
    random = np.random.default_rng(seed)
    length = np.exp(random.uniform(np.log(8), np.log(250)))
    beam = 0.81 * length**0.7 * random.uniform(0.7, 1.3)
    draught = max(beam / random.uniform(2.2, 5.5), 0.5)
    vessel, _ = estimate(
        length=length,
        beam=beam,
        draught=draught,
        displacement=max(length * beam * draught * random.uniform(0.4, 0.85), 5),
        azimuths=int(random.integers(1, 5)),
        tunnels=int(random.integers(1, 3)),
        bow_azimuths=int(random.random() < 0.2),
    )
    number = 5 if length < 15 else 6 if length < 30 else 7
    assert max(Statics(vessel).utilisation(side, number) for side in (90, 270)) <= 1


def test_the_file_reads_back_as_the_same_vessel(tmp_path):
    vessel, rules = estimate(name='Å "x"\n[hull] # \\', length=45, bow_azimuths=1)
    (tmp_path / "v.toml").write_text(vessel_toml(vessel, rules), encoding="utf-8")
    assert load_vessel(tmp_path / "v.toml") == vessel


def test_thruster_power_corrected_in_the_file_takes_full_effect(tmp_path):
    weak, strong = (estimate(length=60, azimuth_power=p, bow_power=p) for p in (100, 900))
    text = vessel_toml(*weak).replace("power = 100.0", "power = 900.0")
    (tmp_path / "v.toml").write_text(text, encoding="utf-8")
    assert load_vessel(tmp_path / "v.toml") == strong.vessel


def test_every_number_that_was_not_given_is_marked_in_the_file():
    text = vessel_toml(*estimate(length=45, beam=11, azimuth_power=700))
    settings = [line for line in text.splitlines() if " = " in line and "# " in line[1:]]
    unmarked = [line for line in settings if "ESTIMATE" not in line and line[0] != "#"]
    values = [value for line in unmarked for value in tomllib.loads(line).values()]
    assert [value for value in values if not isinstance(value, str)] == [45, 11, 700, 700]
