import json

import pytest

import dpsim
from ui.report.capability import polar_plot


def test_a_new_vessel_has_a_capability(dpwatch, tmp_path):
    file, plot = tmp_path / "ship.toml", tmp_path / "polar.png"
    made = dpwatch("vessel", "new", "--out", file, "--length", 60, "--name", r"$\odd$ Ærø")
    assert made.code == 0
    result = json.loads(dpwatch("capability", "--vessel", file, "--json", "--plot", plot).out)
    assert result["vessel"] == r"$\odd$ Ærø"
    assert result["direction"] == list(range(0, 360, 10))
    assert f"all round is {min(result['dp_number'])}," in made.out
    assert min(result["worst_single_failure"]["dp_number"]) < min(result["dp_number"])
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_the_plot_explains_its_four_numbers_and_owns_up_to_estimates():
    def words(estimated):
        vessel = dpsim.load_vessel("supply").model_copy(update={"estimated": estimated})
        result = dpsim.assess_capability(vessel)
        texts = polar_plot(result).findobj(lambda artist: hasattr(artist, "get_text"))
        return result.summary, " ".join(text.get_text() for text in texts)

    (a, b, c, d), text = words(("thrusters[1].power", "thrusters[2].power", "switchboards"))
    assert f"at least {a} within 30 degrees of the bow, and {b} all round" in text
    assert f"single failure, it is at least {c} and {d}" in text
    assert "Estimated: thrusters (power); switchboards." in text
    assert "stimate" not in words(("sensors", "dynamics.roll_period"))[1]


def test_the_table_has_a_row_for_each_direction(dpwatch):
    rows = [line for line in dpwatch("capability").out.splitlines() if "switchboard " in line]
    assert [int(row.split()[0]) for row in rows] == list(range(0, 360, 10))


def test_no_wind_in_the_table_reaches_the_next_dp_number(dpwatch, tmp_path):
    # After a failure, this vessel holds just under the 10.7 m/s of DP number 5 at 70 degrees.
    particulars = ["--length", "82", "--beam", "18", "--draught", "5", "--bow-power", "1200"]
    dpwatch("vessel", "new", *particulars, "--out", tmp_path / "ship.toml")
    table = dpwatch("capability", "--vessel", tmp_path / "ship.toml").out
    assert ["70", "7", "17.9", "4", "10.6"] in [row.split()[:5] for row in table.splitlines()]


def test_a_vessel_file_is_not_overwritten_unasked(dpwatch, tmp_path):
    file = tmp_path / "ship.toml"
    file.write_text("mine", encoding="utf-8")
    assert "--overwrite" in dpwatch("vessel", "new", "--out", file).err
    assert file.read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    "command",
    ["vessel new --out a.toml", *(f"capability --plot a.{end}" for end in ("png", "svg", "pdf"))],
)
def test_overwrite_replaces_only_an_earlier_output(dpwatch, tmp_path, command):
    *words, name = command.split()
    file = tmp_path / name
    assert [dpwatch(*words, file, "--overwrite").code for _ in range(2)] == [0, 0]
    file.write_text("mine", encoding="utf-8")
    kind = "vessel file" if words[0] == "vessel" else "capability plot"
    assert f"not an earlier {kind}" in dpwatch(*words, file, "--overwrite").err
    assert file.read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--length", "-5"], "length = -5.0: must be at least 8 and at most 400"),
        (["--length", "nan"], "length"),
        (["--tunnels", "0"], "needs a tunnel or a bow azimuth"),
        (["--length", "30", "--draught", "3", "--displacement", "9000"], "displacement = 9000"),
    ],
)
def test_impossible_particulars_are_named(dpwatch, tmp_path, options, message):
    outcome = dpwatch("vessel", "new", "--out", tmp_path / "ship.toml", *options)
    assert outcome.code == 1
    assert message in outcome.err
    assert not list(tmp_path.iterdir())
