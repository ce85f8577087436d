"""Logs as each format version first wrote them. Never remake them: they stand for old logs."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import dpsim
from weather_data.clock import MINUTE, to_tick


def test_a_log_of_version_1_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    log = dpsim.open_log(tmp_path)
    start = to_tick("2009-12-17T12:00")
    window = log.window()

    assert log.complete and log.spans == [(start, start + 5 * MINUTE)]
    assert len(window) == 51
    # The sum and the peak are as xarray.open_zarr gave them when the log was made.
    assert window.to_dataarray().sum(dtype=float, skipna=False) == pytest.approx(
        2431512.418, abs=0.05
    )
    for name in [*log.channels, "gps_drift"]:
        for points, ticks in ((5, 5 * MINUTE), (1, 60 * MINUTE)):
            peak = log.envelope(name, start, start + ticks, points).maxima.max()
            assert peak == pytest.approx(log.window(names=name)[name].max().item(), abs=0.02)
    assert window["drift"].max() == np.float32(30.55)
    assert log.weather.records["wave_height"].values.tolist() == [4.32, 4.75, 4.73]
    assert [(each.event.kind, each.start) for each in log.events] == [
        ("gps_dropout", start + 2 * MINUTE)
    ]
    assert (log.setup.vessel.name, log.setup.scenario.name) == ("Research vessel, 34 m", "stored")
    assert (log.seed, log.bridged, log.skipped) == (1, [], [])
    assert "MET Norway" in log.credits[0]


def test_a_recorded_log_of_version_2_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-2.zip"), tmp_path)
    log = dpsim.open_log(tmp_path)
    north = np.arange(240) / 100
    north[100:130] = np.nan

    assert log.spans == [(to_tick("2024-05-28T20:00"), to_tick("2024-05-28T20:02"))]
    assert list(log.channels) == ["gps_north", "gps_east"] and len(log.vessel.gyros) == 3
    np.testing.assert_allclose(log.window()["gps_north"], north, atol=1e-6)


def test_a_log_of_version_3_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-3.zip"), tmp_path)
    log = dpsim.open_log(tmp_path)
    north = np.arange(240) * 20.01
    north[100:130] = np.nan

    assert [each.get("bits", 16) for each in log.channels.values()] == [32, 32, 16]
    np.testing.assert_allclose(log.window()["gps_north"], north, atol=1e-3)
    assert log.envelope("gps_drift", log.start, log.stop, 1).maxima == pytest.approx(
        4782.39, abs=0.02
    )


@pytest.mark.parametrize("version", [1, 2, 3])
def test_xarray_reads_every_version_as_we_do(tmp_path, version):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), tmp_path)
    ours, theirs = dpsim.open_log(tmp_path).window(), xr.open_zarr(tmp_path)
    assert set(ours) == set(theirs)
    for name in ours:
        np.testing.assert_allclose(theirs[name], ours[name], rtol=1e-6)
