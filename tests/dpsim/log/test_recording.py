"""A log needs no simulator: no truth, seed or weather, only the channels that it has."""

import numpy as np
import pytest
import xarray as xr

import agent
import dpsim
from dpsim.log.layout import SEGMENT
from weather_data import InputError
from weather_data.clock import HOUR, MINUTE, to_tick

START = to_tick("2024-05-28T20:00")
TENSION = {"unit": "kN", "resolution": 0.5, "truth": False, "description": "in the tow line"}


def recording(ticks=2 * HOUR, **more):
    north = np.round(np.random.default_rng(0).normal(size=ticks), 2)
    north[100:190] = np.nan
    samples = {"gps_north": north, "gps_east": np.full(ticks, 3.0), "tension": np.arange(ticks) % 9}
    return dpsim.Recording(dpsim.load_vessel(), START, samples | more, {"tension": TENSION})


def test_a_recording_comes_back_whole_from_its_log(tmp_path):
    recorded = recording(SEGMENT + 90)
    recorded.save_log(tmp_path / "ship.zarr")
    log = dpsim.open_log(tmp_path / "ship.zarr")

    assert not isinstance(log, dpsim.SimulatedLog) and log.weather_digest is None
    assert log.channels == recorded.channels and log.channels["tension"] == TENSION
    assert (log.spans, log.breaks, log.abandonments) == (recorded.spans, [], [])
    for name, values in log.read(START - 5, log.stop + 5).items():
        np.testing.assert_array_equal(values, recorded.read(START - 5, log.stop + 5)[name])
    assert np.isnan(log.read(START, log.stop, "gps_drift")["gps_drift"]).sum() == 90
    assert log.envelope("gps_drift", START, log.stop, 50).minima.min() == 3


def test_a_log_without_positions_has_no_drift(tmp_path):
    compass = dpsim.Recording(dpsim.load_vessel(), START, {"gyro_heading": np.ones(MINUTE)})
    log = compass.save_log(tmp_path / "gyro.zarr")
    with pytest.raises(InputError, match=r"no channel 'gps_drift'. Choose from gyro_heading"):
        log.read(START, log.stop, ["gps_drift"])


@pytest.mark.parametrize("ending", ["csv", "parquet", "nc"])
def test_missing_samples_stay_missing_in_an_export(tmp_path, ending):
    import pandas as pd

    log, path = recording().save_log(tmp_path / "ship.zarr"), tmp_path / f"ship.{ending}"
    dpsim.export(log, path)
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet, "nc": xr.load_dataset}[ending]
    expected = log.read(log.start, log.stop)["gps_north"]
    np.testing.assert_allclose(read(path)["gps_north"], expected, atol=1e-6)


def test_xarray_converts_any_log_to_netcdf(tmp_path):
    recorded = recording().save_log(tmp_path / "ship.zarr")
    for log in recorded, dpsim.simulate(tmp_path / "simulated.zarr", days=0.01):
        xr.open_zarr(log.path).to_netcdf(tmp_path / "log.nc")
        converted = xr.load_dataset(tmp_path / "log.nc")
        assert converted["time"].standard_name == "time"
        np.testing.assert_allclose(converted["gps_north"], log.window()["gps_north"], atol=1e-6)


def test_other_samples_replace_a_log_only_when_told(tmp_path):
    recording().save_log(tmp_path)
    other = recording(gps_east=np.zeros(2 * HOUR))
    with pytest.raises(InputError, match="other samples"):
        other.save_log(tmp_path)
    assert other.save_log(tmp_path, overwrite=True).window()["gps_east"].max() == 0


@pytest.mark.parametrize(
    ("start", "samples", "message"),
    [
        (START, {}, "one or more channels"),
        (START, {"gps_north": [1, 2], "gps_east": [1]}, "same length"),
        (START, {"gps_nroth": [1]}, "'gps_nroth' is not a known channel"),
        (START + 1, {"gps_north": [1]}, "whole minute"),
    ],
)
def test_a_faulty_recording_is_refused(start, samples, message):
    with pytest.raises(InputError, match=message):
        dpsim.Recording(dpsim.load_vessel(), start, samples)


def test_a_saved_recording_gives_a_real_ships_dataset(tmp_path):
    log = recording().save_log(tmp_path / "ship.zarr")
    assert agent.build_dataset(log, tmp_path / "dataset").real_ship
