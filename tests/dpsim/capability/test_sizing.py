import tomllib

import pytest

from dpsim import load_vessel
from dpsim.capability import find_envelope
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
    assert (
        4 + (length > 10) <= find_envelope(estimate(length=length, **counts).vessel).lowest() <= 8
    )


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
