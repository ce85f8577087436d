"""The report on a ship gives the figures that were put into her log."""

import numpy as np
import pytest

import agent
from agent.holding.assessment import ALL
from dpsim.log.channels import SensorState, Status
from ui.report.holding import _plot
from weather_data.clock import MINUTE

SENSORS = "gps", "gyro", "anemometer", "reference"


def test_her_footprint_is_counted_by_weather_and_only_on_station(as_real_ship, small_log):
    def edit(samples):
        minute = np.arange(len(samples["status"])) // MINUTE
        samples["anemometer_speed"] = np.where(minute < 60, 2, 12)
        samples["gps_north"] = np.select([minute < 60, minute < 87, minute < 90], [1, 3, 6], 200.0)
        samples["gps_north"][:MINUTE] = np.nan
        samples["gps_east"][:] = 0
        samples["status"][minute >= 90] = Status.OFF_STATION | Status.EXCURSION

    holding = agent.assess_holding(as_real_ship(small_log, 2, SENSORS, edit=edit))
    calm, fresh = (holding.measured["wind_speed", band] for band in (0, 4))
    assert (calm.ticks, calm.largest, calm.outside) == (59 * MINUTE, 1, 0)
    assert (fresh.ticks, fresh.largest, fresh.outside) == (30 * MINUTE, 6, pytest.approx(0.1))
    assert [fresh.within(share) for share in (0.5, 0.95)] == pytest.approx([3, 6], rel=0.01)
    assert [(each.ending, far) for each, far in holding.stations.items()] == [("unexplained", 6)]
    assert "vessel file" in holding.obstacle and not holding.simulated


def test_a_brief_excursion_lies_within_the_plot(as_real_ship, small_log):
    def edit(samples):
        samples["gps_north"][:], samples["gps_east"][:] = 1, 0
        samples["gps_north"][MINUTE : MINUTE + 10] = 8

    holding = agent.assess_holding(as_real_ship(small_log, 2, SENSORS, edit=edit))
    assert _plot(holding).axes[0].get_ylim()[1] > 8


def test_pairs_of_sensors_differ_by_what_was_added_while_they_are_sound(as_real_ship, small_log):
    def edit(samples):
        wobble = np.resize([0.2, -0.2], len(samples["status"]))
        samples["gyro_heading"][:] = 90
        samples["gyro_1_heading"][:], samples["gyro_2_heading"] = 359.5, 0.5 + wobble
        samples["reference_2_north"] = samples["reference_1_north"] + 0.5
        samples["reference_2_east"] = samples["reference_1_east"] + wobble
        samples["reference_2_north"][10 * MINUTE : 15 * MINUTE] += 30
        samples["reference_2_state"][10 * MINUTE : 15 * MINUTE] += SensorState.VOTED_OUT

    holding = agent.assess_holding(as_real_ship(small_log, 1, SENSORS, edit=edit))
    pairs = {(each.first.sensor.name, each.second.sensor.name): each for each in holding.pairs}
    gyros, receivers = pairs["Gyro 1", "Gyro 2"], pairs["GNSS 1", "GNSS 2"]
    assert [*gyros.steady, *gyros.scatter] == pytest.approx([1, 0.2], abs=0.01)
    # She heads east, so north is to port, and east is along her.
    assert [*receivers.steady, *receivers.scatter] == pytest.approx([0, -0.5, 0.2, 0], abs=0.01)
    assert receivers.second.faults == {"voted out": 5 * MINUTE} and not receivers.first.faults


def test_the_simulator_repeats_its_own_footprint_from_the_measured_weather(as_real_ship, small_log):
    log = as_real_ship(small_log, 6, (*SENSORS, "measured"), after=156, described=True)
    holding = agent.assess_holding(log)
    measured, simulated = holding.measured[ALL], holding.simulated[ALL]
    assert measured.within(0.95) > 1.5
    for share in 0.5, 0.95:
        assert simulated.within(share) == pytest.approx(measured.within(share), rel=0.15)
    assert holding.assumptions == ["The controller's gain is medium."]


def test_the_command_writes_a_page_in_which_her_names_stay_text(dpwatch, tmp_path):
    track, log, page = tmp_path / "track.csv", tmp_path / "<i>.zarr", tmp_path / "page.html"
    rows = (f"2024-05-28 20:{n // 60:02}:{n % 60:02},{np.sin(n / 9):.2f},0" for n in range(1200))
    track.write_text("\n".join(["time,north,east", *rows]))
    assert dpwatch("import", track, "--out", log).code == 0
    assert "1 station, with 19 min" in dpwatch("report", log, "--out", page).out
    text = page.read_text("utf-8")
    assert "&lt;i&gt;.zarr" in text and "neither wind nor waves" in text and "no zone" in text

    assert "--overwrite" in dpwatch("report", log, "--out", page).err
    assert dpwatch("report", log, "--out", page, "--overwrite").code == 0
    page.write_text("my own page")
    assert dpwatch("report", log, "--out", page, "--overwrite").code == 1
