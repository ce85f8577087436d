from pathlib import Path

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


def test_the_best_heading_is_sought_within_the_sector():
    within = Job(**job("best").model_dump() | {"sector": (330, 40)})
    assert within.headings() == job({"from": 330, "to": 40}).headings()


def test_the_example_survives_a_round_trip():
    example = load_job("example")
    assert Job(**example.model_dump(mode="json")) == example


def test_a_job_file_of_the_first_release_means_what_it_did():
    old = load_job(Path(__file__).with_name("job-0.1.0.toml"))
    limits = {"drift": 5, "heading_error": 5, "roll": 15, "thrust_use": 80}
    assert old.all_limits() == limits | {"wave_height": 2.5, "wind_speed": 15}
    assert (list(old.headings()), old.points) == (["180", "225", "270"], ())


def test_a_limit_on_a_point_is_enough_and_is_named_by_the_points_number():
    hook = {"name": "Hook", "x": 0, "y": 9, "z": 9}
    tip = hook | {"name": "Tip", "limits": {"vertical_velocity": 1.5}}
    job = Job(duration_hours=1, heading=0, points=[hook, tip])
    assert job.all_limits() == job.simulated_limits() == {"point_2_vertical_velocity": 1.5}
    assert job.quantities()["point_2_vertical_velocity"] == ("Tip: vertical velocity", "m/s")
    assert Job(**job.model_dump(mode="json")) == job


POINT = '[[points]]\nname = "Tip"\nx = 0\ny = 20\nz = 15\n'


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
        ("0\nsector = [0, 90]", "drift = 5", "a sector goes with"),
        ('"best"\nsector = [0, 360]', "drift = 5", "two headings must differ"),
        ("0", "current = 1", "Did you mean current_speed"),
        ("0", "period = 9", "Did you mean wave_period"),
        ("0", "gust_speed = 20", "known field. The fields here are drift, .* current_speed"),
        ("0", "swell_height = 2", "The fields here are"),
        ("0", "vertical_motion = 2", "under the wrong"),
        ("0", POINT, "set at least one of drift.*, or one on a point"),
        ("0", f"drift = 5\n{POINT}{POINT}", "each needs a name of its own"),
        ("0", POINT.replace("z = 15", ""), r"points\[1\].z is missing"),
        ("0", POINT + "limits.excursion = 2", "Did you mean horizontal_excursion"),
        ("0", POINT + "limits.vertical = 2", "here are vertical_motion, vertical_velocity, hor"),
        ("0", POINT + "limits.vertical_motion = 0", "must be above 0 and at most 30"),
    ],
)
def test_a_mistake_is_named(tmp_path, heading, limits, message):
    file = tmp_path / "job.toml"
    text = f"duration_hours = 6\nheading = {heading}\n[limits]\n{limits}"
    file.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_job(file)
