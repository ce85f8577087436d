import sys
from pathlib import Path

import netCDF4
import pytest
import xarray as xr

import weather_data


@pytest.mark.parametrize("name", ["format-1.csv", "format-1.nc"])
def test_a_file_of_the_first_release_opens_whole(listed, name):
    records = weather_data.read(Path(__file__).with_name(name))
    assert listed(records) == {
        "time": ["2024-03-13T00:00", "2024-03-13T01:00"],
        "wind_speed": [18.52, 9.26],
        "wind_direction": [270, 280],
        "wave_height": [2, None],
        "wave_period": [7.025, 8.43],
        "depth": [47, 47],
    }
    attrs = records.attrs
    assert (attrs["station"], attrs["anemometer_height"], attrs["max_gap"]) == ("S\u00f8r", 4, 2)
    assert attrs["provenance"]["wave_period"] == "derived"
    assert attrs["removed"]["wave_height"]["quality flags"]["largest"] == 9
    assert any("taken as UTC" in note for note in attrs["notes"])


def test_netcdf_is_written_and_read_where_its_library_cannot_open_the_path(tmp_path):
    # On Linux it takes a byte that is not UTF-8 to give netCDF4 the trouble that it has on Windows.
    path = tmp_path / ("\u0141eba\udcff" if sys.platform == "linux" else "\u0141eba") / "a.nc"
    path.parent.mkdir()
    weather_data.write(weather_data.bundled(), path)
    xr.testing.assert_equal(weather_data.read(path), weather_data.bundled())
    assert weather_data.is_converted(path)


def test_other_programs_find_the_time_of_a_netcdf_file(tmp_path):
    weather_data.write(weather_data.bundled().isel(time=[0, 1]), tmp_path / "a.nc")
    with netCDF4.Dataset(tmp_path / "a.nc") as file:
        assert file["time"].standard_name == "time"
