import pytest

from dpsim import Job, load_job
from weather_data import InputError


def job(heading, step=30):
    return Job(duration_hours=6, heading=heading, heading_step=step, limits={"drift": 5})


@pytest.mark.parametrize(
    ("heading", "step", "expected"),
    [
        (225, 30, ["225"]),
        (360, 30, ["0"]),
        ("weathervane", 30, ["weathervane"]),
        ("best", 90, ["0", "90", "180", "270"]),
        ({"from": 330, "to": 40}, 30, ["330", "0", "30", "40"]),
        ({"from": 0, "to": 360}, 120, ["0", "120", "240"]),
        ({"from": 10, "to": 10}, 30, ["10"]),
    ],
)
def test_headings_run_clockwise_and_include_both_ends(heading, step, expected):
    assert list(job(heading, step).headings()) == expected


def test_the_example_survives_a_round_trip():
    example = load_job("example")
    assert Job(**example.model_dump(mode="json")) == example


@pytest.mark.parametrize(
    ("heading", "limits", "message"),
    [
        ("400", "drift = 5", "= 400"),
        ('"north"', "drift = 5", '"best", "weathervane" or a range'),
        ("[10, 50]", "drift = 5", "from = 180, to = 270"),
        ("true", "drift = 5", "heading = true"),
        ("{ from = 10 }", "drift = 5", "to is missing"),
        ("0", "", "set at least one of drift"),
        ("0", "drfit = 5", "Did you mean drift"),
        ("0", "thrust_use = 0.8", "thrust_use = 0.8: must be above 1 and at most 100"),
    ],
)
def test_a_mistake_is_named(tmp_path, heading, limits, message):
    file = tmp_path / "job.toml"
    text = f"duration_hours = 6\nheading = {heading}\n[limits]\n{limits}"
    file.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_job(file)
