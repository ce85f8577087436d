from pathlib import Path

import pytest

import dpsim
from dpsim import load_scenario, load_vessel
from weather_data import InputError

FOLDER = Path(dpsim.__file__).parent
DEFAULT = (FOLDER / "vessel" / "shipped" / "default.toml").read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("beam = 9.6", "beam = -9.6", "hull.beam = -9.6: must be at least 2 and at most 100"),
        ("beam = 9.6", 'beam = "wide"', "hull.beam = 'wide': "),
        ("beam = 9.6", "beam = true", "hull: beam = true: "),
        ("beam = 9.6", "beam = nan", "hull.beam = nan: "),
        ("beam = 9.6", "baem = 9.6", "Did you mean beam?"),
        ("beam = 9.6", "beam = 9,6", "line 26"),
        ("beam = 9.6", "beam =\N{NO-BREAK SPACE}9.6", r"'beam =\xa09.6"),
        ("574.128", "57412.8", "hull.displacement = 57412.8: for this vessel it must be at least"),
        ("x = 12", "x = 120", "thrusters[3].x = 120: "),
        ("thrust = 16", "thrust = 16000", "thrusters[3].thrust = 16000: must be at least 0.1 and"),
        ('kind = "azimuth"', 'kind = "tunnel"', "one must be an azimuth"),
        ('switchboard = "port"', 'switchboard = "A"', "must be one of port, starboard"),
    ],
)
def test_a_bad_vessel_file_is_told_its_field_value_and_range(tmp_path, old, new, message):
    path = tmp_path / "vessel.toml"
    path.write_text(DEFAULT.replace(old, new), "utf-8")
    with pytest.raises(InputError) as error:
        load_vessel(path)
    assert message in str(error.value)
    assert str(path) in str(error.value)


def test_one_bad_sensor_gives_one_error(tmp_path):
    path = tmp_path / "vessel.toml"
    path.write_text(DEFAULT.partition("[[gyros]]")[0] + '[[gyros]]\nname = ""\n', "utf-8")
    with pytest.raises(InputError) as error:
        load_vessel(path)
    assert "gyros[1].name" in str(error.value) and "\n" not in str(error.value)


def test_a_word_from_a_fixed_choice_may_be_in_any_case(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text(DEFAULT.replace('kind = "azimuth"', 'kind = "AZIMUTH"'), "utf-8")
    assert load_vessel(path) == load_vessel()
    text = '[heading]\nmode = "Weathervane"\n[[events]]\nkind = "GPS_FREEZE"\nafter = 1\n'
    path.write_text(text, "utf-8")
    shouted = load_scenario(path)
    path.write_text(text.lower(), "utf-8")
    assert shouted == load_scenario(path)


def test_switchboards_may_be_numbered(tmp_path):
    text = DEFAULT.replace('"port"', "1").replace("\nport =", "\n1 =")
    (tmp_path / "vessel.toml").write_text(text, "utf-8")
    assert load_vessel(tmp_path / "vessel.toml").thrusters[0].switchboard == "1"


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "vessel.toml"
    path.write_text(DEFAULT, "utf-8-sig", newline="\r\n")
    assert load_vessel(path) == load_vessel()


@pytest.mark.parametrize(
    "path", sorted((FOLDER / "scenario" / "shipped").iterdir()), ids=lambda path: path.stem
)
def test_shipped_scenarios_load_by_name(path):
    assert load_scenario(path.stem).name == path.stem


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[events]]\nkind = "sqall"', "'squall'"),
        ("[[events]]\nafter = 3", "events[1] lacks its 'kind'"),
        ('[[events]]\nkind = "squall"\nwind = 99', "wind = 99: must be at least 0 and at most 40"),
        ('[[events]]\nkind = "gyro"\nper_day = 1', "needs a duration"),
        ('[[events]]\nkind = "gyro"\nafter = 1\nat = 2008-01-01T00:00:00', "only one of"),
        ('[[events]]\nkind = "gyro"\nat = 10', "2009-12-17T21:00"),
        ('[[events]]\nkind = "gyro"\nat = "1200"', "2009-12-17T21:00"),
        ('[[events]]\nkind = "gyro"\nrate = 40', "must be at least -30 and at most 30"),
        ('[[events]]\nkind = "squall"\nwind_speed = 9', "Did you mean wind?"),
        ('[[events]]\nkind = "squall"\ngust = 9', "field. The fields here are after, at, per_day"),
        ('[heading]\ngain = "high"', "heading.gain is under the wrong [table]"),
        ("[heading]\nheading = 90", "go together"),
        ("", "holds no settings"),
    ],
)
def test_a_bad_scenario_is_told_what_is_wrong(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text, "utf-8")
    with pytest.raises(InputError) as error:
        load_scenario(tmp_path / "bad.toml")
    assert message in str(error.value)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(InputError, match="default, paper, supply"):
        load_vessel("tanker")
