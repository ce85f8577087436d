"""Positions that are kilometres from the setpoint keep their centimetres, wherever they go."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import dpsim
from dpsim.engine.run import settled
from weather_data import Weather
from weather_data.clock import HOUR

POSITIONS = ["north", "drift", "gps_north", "estimate_north", "reference_3_north", "setpoint_east"]


@pytest.fixture(scope="module")
def far_log(tmp_path_factory):
    events = [{"kind": "power_limit", "share": 0, "after": 10}]
    events.append({"kind": "setpoint", "after": 0, "east": 1000})
    return dpsim.simulate(
        tmp_path_factory.mktemp("far") / "log",
        weather=Weather.steady(wind_speed=15, wave_height=2),
        scenario=dpsim.Scenario(way_back="simulated", events=events),
        days=0.1,
    )


def test_a_log_holds_far_positions_to_the_centimetre(far_log):
    simulated = settled(far_log.setup, far_log.start)[0].advance(far_log.stop - far_log.start)
    stored = far_log.read(far_log.start, far_log.stop + 1, [*POSITIONS, "gps_drift"])
    for name in POSITIONS:
        assert np.abs(simulated[name]).max() >= 1000 and np.isnan(stored[name][-1])
        np.testing.assert_allclose(stored[name][:-1], simulated[name], atol=0.006, rtol=0)
    for name in ("north", "gps_drift"):
        for points in (2, 100):  # from the hours' extremes, and from the minutes'
            extremes = far_log.envelope(name, far_log.start, far_log.start + 4 * HOUR, points)
            found = np.nanmin(extremes.minima), np.nanmax(extremes.maxima)
            wanted = np.nanmin(stored[name]), np.nanmax(stored[name])
            assert found == pytest.approx(wanted, abs=0.02)


def test_xarray_and_every_export_give_the_same_far_positions(far_log, tmp_path):
    for ending in ("csv", "parquet", "nc"):
        dpsim.export(far_log, tmp_path / f"far.{ending}", names=POSITIONS)
    tables = pd.read_csv(tmp_path / "far.csv"), pd.read_parquet(tmp_path / "far.parquet")
    window = far_log.window(names=POSITIONS)
    for read in (*tables, xr.load_dataset(tmp_path / "far.nc"), xr.open_zarr(far_log.path)):
        for name in POSITIONS:
            np.testing.assert_allclose(read[name], window[name], atol=0.002, rtol=0)


def test_an_ordinary_log_has_only_channels_of_16_bits(small_log):
    stored = xr.open_zarr(small_log.path, mask_and_scale=False, create_default_indexes=False)
    assert {each.dtype for each in stored.data_vars.values()} == {np.dtype("int16")}
    assert "thrusters_stopped" not in stored


def test_a_recording_of_a_vessel_that_sails_away_is_judged_and_stored(tmp_path):
    north = np.linspace(0, 2500, 7200)
    readings = {"reference_1_north": north, "reference_1_east": north / 2}
    readings["gyro_1_heading"] = np.cos(north)
    vessel = dpsim.load_vessel("paper")
    recording = dpsim.Recording(vessel, "2024-05-28T20:00", dpsim.judge_sensors(vessel, readings))
    stored = recording.save_log(tmp_path).window()["gps_north"]
    assert stored[-1] == pytest.approx(2500 - vessel.references[0].x, abs=0.1)
