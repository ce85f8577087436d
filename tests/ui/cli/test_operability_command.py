import json

import pandas as pd

JOB = """
name = "<script>lift</script>"
duration_hours = 3
heading = { from = 0, to = 90 }
heading_step = 90
[limits]
drift = 5
wave_height = 2
"""


def test_a_study_writes_its_report_its_tables_and_what_it_assumed(dpwatch, tmp_path, skip_drawing):
    job, out = tmp_path / "job.toml", tmp_path / "study"
    job.write_text(JOB, encoding="utf-8")
    command = "operability", "--job", job, "--out", out, "--days", 1, "--seeds", 1
    outcome = dpwatch(*command)
    assert outcome.code == 0
    summary = pd.read_csv(out / "summary.csv").query("month == 'all'")
    assert summary["heading"].tolist() == ["0", "90", "best"]
    assert outcome.out.startswith(f"{summary['workable'].iloc[-1]:.1%} of the known hours")
    assert len(pd.read_csv(out / "hours.csv")) == 2 * 24
    assert json.loads((out / "study.json").read_text(encoding="utf-8"))["seeds"] == [0]

    page = (out / "report.html").read_text(encoding="utf-8")
    for words in ("Too few years", "tidal stream", "hull.bow_angle", "MET Norway", "&lt;script"):
        assert words in page
    assert "rest on 1 day of weather" in page
    assert "so typical: dynamics.yaw_radius" in page
    assert "<script" not in page
    assert 'src="http' not in page

    skip_drawing()
    assert "--overwrite" in dpwatch(*command).err
    assert dpwatch(*command, "--overwrite").code == 0


GANGWAY = r"""
duration_hours = 2
heading = { from = 0, to = 90 }
heading_step = 90
limits = { heave = 9, pitch = 20, wave_period = 25, current_speed = 3 }
[[points]]
name = '<b>$\odd$ tip'
x = -5
y = 12
z = 9
limits = { vertical_motion = 20, vertical_velocity = 0.05, horizontal_excursion = 50 }
"""


def test_a_gangway_job_says_which_limit_costs_the_hours(dpwatch, tmp_path, skip_drawing):
    job, out = tmp_path / "job.toml", tmp_path / "study"
    job.write_text(GANGWAY, encoding="utf-8")
    command = "operability", "--job", job, "--out", out, "--start", "2008-05-05", "--days", 0.25
    outcome = dpwatch(*command, "--seeds", 1)
    assert "tip: vertical velocity over 0.05 m/s costs the most: 6 h, of which 6 h" in outcome.out
    assert set(pd.read_csv(out / "summary.csv")["binding"]) == {"point_1_vertical_velocity"}
    footprint = pd.read_csv(out / "footprint.csv")
    assert footprint["heading"].unique().tolist() == ["0", "90", "best"]
    assert (footprint[["heave_p95", "point_1_horizontal_excursion_p95"]] > 0).all(axis=None)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "5 m aft of midships" in page
    assert "Footprint by sea state, at each hour&#39;s best heading" in page
    assert "<b>$" not in page

    skip_drawing()
    assert dpwatch(*command, "--seeds", 2, "--overwrite").code == 0
    assert pd.read_csv(out / "forecast.csv")["binding"][0] == "point_1_vertical_velocity"


def test_a_short_weather_file_is_a_forecast(dpwatch, tmp_path):
    job, file, out = tmp_path / "job.toml", tmp_path / "forecast.csv", tmp_path / "study"
    job.write_text(JOB.replace("to = 90", "to = 0"), encoding="utf-8")
    heights = [2.4, 2.2, 1.0, 0.9, 0.8, 0.8, 0.7]
    rows = [f"2027-03-01T{hour:02}:00,6,0,{height}" for hour, height in enumerate(heights)]
    header = "time,wind_speed (m/s),wind_direction,wave_height (m)"
    file.write_text("\n".join([header, *rows]), encoding="utf-8")
    outcome = dpwatch("operability", "--job", job, "--weather", file, "--out", out)
    assert "The first good start is 2027-03-01 02:00 UTC" in outcome.out
    assert "30 of 30 runs" in outcome.out
    assert pd.read_csv(out / "forecast.csv")["chance"].fillna(-1).tolist() == [0, 0, 1, 1, -1, -1]
    assert "Chance that the job" in (out / "report.html").read_text(encoding="utf-8")


def test_a_month_without_records_and_a_vessel_that_never_holds_still_give_a_report(
    dpwatch, tmp_path
):
    job, file, out = tmp_path / "job.toml", tmp_path / "storms.csv", tmp_path / "study"
    job.write_text("duration_hours = 2\nheading = 0\nlimits = {wind_speed = 40}", encoding="utf-8")
    rows = [f"2027-{day}T{hour:02}:00,20,90,7" for day in ("01-31", "03-01") for hour in range(4)]
    header = "time,wind_speed (m/s),wind_direction,wave_height (m)"
    file.write_text("\n".join([header, *rows]), encoding="utf-8")
    outcome = dpwatch("operability", "--job", job, "--weather", file, "--out", out)
    assert "off station in 6 h called workable" in outcome.out
    summary = pd.read_csv(out / "summary.csv", index_col="month")
    assert summary["known_hours"].to_dict() == {"all": 6, "1": 3, "2": 0, "3": 3}
    assert pd.isna(summary["workable"]["2"])
    assert "<td>lost</td>" in (out / "report.html").read_text(encoding="utf-8")
