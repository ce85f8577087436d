from datetime import date

import numpy as np
import pytest
import xarray as xr

import weather_data
from weather_data import InputError

TIMES = ["2020-01-01T00:00", "2020-01-01T01:00"]
HOURS = ("time", [0, 1], {"units": "hours since 2020-01-01"})
HS = {"standard_name": "sea_surface_wave_significant_height", "units": "m"}


@pytest.fixture
def read_nc(tmp_path, listed):
    def read(variables, attrs=None, whole=False, **options):
        xr.Dataset(variables, attrs=attrs).to_netcdf(tmp_path / "a.nc")
        records = weather_data.read(tmp_path / "a.nc", **options)
        return records if whole else listed(records)

    return read


def test_in_situ_file_has_slots_flags_float_days_and_tz(read_nc, listed):
    slots, nan = ("TIME", "DEPTH"), np.nan
    flags = {"flag_values": [0, 1, 4], "flag_meanings": "no_qc_performed good_data bad_data"}
    records = read_nc(
        {
            "TIME": ("TIME", [25567, 25567.041666], {"units": "days since 1950-01-01T00:00:00Z"}),
            "DEPH": ("DEPTH", [-25.0, 0.0], {"standard_name": "depth", "positive": "down"}),
            "WSPD": (slots, np.float32([[10.3, nan], [11, nan]]), {"standard_name": "wind_speed"}),
            "GSPD": (slots, [[20, nan], [21, nan]], {"standard_name": "wind_speed_of_gust"}),
            "VAVH": (slots, [[nan, 2], [nan, 7]], HS | {"ancillary_variables": "VAVH_QC"}),
            "VAVH_QC": (slots, [[0, 0], [0, 4]], flags),
            "VTZA": (
                slots,
                [[nan, 6], [nan, 6]],
                {"standard_name": "sea_surface_wave_mean_period"},
            ),
        },
        {"Conventions": "CF-1.6 Copernicus-InSituTAC", "bottom_depth": "140"},
        whole=True,
    )
    assert listed(records) == {
        "time": TIMES,
        "wind_speed": [10.3, 11],
        "wave_height": [2, None],
        "wave_period": [8.43, 8.43],
        "depth": [140, 140],
    }
    assert records.time.values[1] == np.datetime64(TIMES[1])
    assert records.attrs["anemometer_height"] == 25
    assert "Copernicus Marine" in records.attrs["credits"][0]


def era5():
    grid = ("time", "latitude", "longitude")
    heights = np.tile([[1.0, 2.0], [3.0, np.nan]], (2, 1, 1))
    return {
        "time": HOURS,
        "latitude": ("latitude", [55.5, 55.0]),
        "longitude": ("longitude", [359.0, 359.5]),
        "swh": (grid, heights, {"units": "m"}),
        "u10": (grid, np.full((2, 2, 2), -5.0), {"units": "m s**-1"}),
        "v10": (grid, np.zeros((2, 2, 2)), {"units": "m s**-1"}),
        "tp": (grid, np.full((2, 2, 2), 0.001), {"units": "m", "long_name": "Total precipitation"}),
        "mwp": (grid, np.full((2, 2, 2), 10.0), {"units": "s", "long_name": "Mean wave period"}),
    }


def test_a_grid_gives_the_nearest_point_at_sea(read_nc):
    found = read_nc(era5(), position=(55.4, -0.6))
    assert [values[0] for values in found.values()] == [TIMES[0], 5, 90, 2, 11.66]
    assert read_nc(era5(), position=(55, -0.5))["wave_height"] == [3, 3]


@pytest.mark.parametrize(("position", "message"), [(None, "4 positions"), ((-0.5, 55), "km from")])
def test_a_grid_needs_a_position_on_it(read_nc, position, message):
    with pytest.raises(InputError, match=f"{message}.*--position"):
        read_nc(era5(), position=position)


def test_times_may_count_from_the_year_one(read_nc):
    first = 24.0 * (date(2020, 1, 1).toordinal() - 1 + 2)  # the Julian year 1 began 2 days sooner
    hours = ("time", [first, first + 1], {"units": "hours since 1-1-1 00:00:0.0"})
    assert read_nc({"time": hours, "hs": ("time", [1, 2], HS)})["time"] == TIMES


def test_era5s_two_versions_follow_each_other(read_nc):
    swh = (("time", "expver"), [[1, np.nan], [np.nan, 2]])
    assert read_nc({"time": HOURS, "swh": swh})["wave_height"] == [1, 2]


def test_a_rotated_grid_has_positions_in_two_dimensions(read_nc):
    found = read_nc(
        {
            "time": HOURS,
            "rlat": ("rlat", [1.0, 2.0], {"standard_name": "grid_latitude"}),
            "latitude": (("rlat", "rlon"), [[60, 60.1], [60.2, 60.3]]),
            "longitude": (("rlat", "rlon"), [[2, 2.2], [1.9, 2.1]]),
            "thq": (
                ("time", "rlat", "rlon"),
                np.arange(8.0).reshape(2, 2, 2),
                {"standard_name": "sea_surface_wave_to_direction", "units": "degree"},
            ),
        },
        position=(60.2, 1.9),
    )
    assert found["wave_direction"] == [182, 186]


def test_of_several_heights_the_wind_nearest_ten_metres_is_read(read_nc):
    wind = (("height", "time"), [[9, 9.5], [7, 7.5]], {"standard_name": "wind_speed"})
    records = read_nc({"time": HOURS, "height": ("height", [100, 20]), "w": wind}, whole=True)
    assert (records.wind_speed.values.tolist(), records.attrs["anemometer_height"]) == (
        [7, 7.5],
        20,
    )


NAMES = ("station", ["A", "B"], {"cf_role": "timeseries_id"})
ROW_HOURS = ("obs", [0, 1, 0, 1], HOURS[2])
ROW_HEIGHTS = ("obs", [1.0, 2, 3, 4], HS)


@pytest.mark.parametrize(
    "layout",
    [
        {"id": NAMES, "time": HOURS, "h": (("station", "time"), [[1.0, 2], [3, 4]], HS)},
        {
            "id": NAMES,
            "time": (("station", "obs"), [[5, 6], [0, 1]], HOURS[2]),
            "h": (("station", "obs"), [[1.0, 2], [3, 4]], HS),
        },
        {
            "id": NAMES,
            "time": ROW_HOURS,
            "h": ROW_HEIGHTS,
            "n": ("station", [2, 2], {"sample_dimension": "obs"}),
        },
        {
            "id": NAMES,
            "time": ROW_HOURS,
            "h": ROW_HEIGHTS,
            "i": ("obs", [0, 0, 1, 1], {"instance_dimension": "station"}),
        },
        {"station_id": ("obs", [b"A", b"A", b"B", b"B"]), "time": ROW_HOURS, "h": ROW_HEIGHTS},
    ],
    ids=["shared times", "own times", "contiguous", "indexed", "rows"],
)
def test_a_station_is_chosen_in_each_cf_layout(read_nc, layout):
    assert read_nc(layout, station="B") == {"time": TIMES, "wave_height": [3, 4]}
    with pytest.raises(InputError, match="2 stations: A, B"):
        read_nc(layout)


def test_variables_on_different_time_axes_are_joined(read_nc):
    found = read_nc(
        {
            "waveTime": ("waveTime", [0, 3600], {"units": "seconds since 2020-01-01 00:00:00 UTC"}),
            "acmTime": ("acmTime", [30], {"units": "minutes since 2020-01-01 01:00 +01:00"}),
            "waveHs": ("waveTime", [1.0, 2], HS),
            "acmSpeed": (
                "acmTime",
                [50.0],
                {"standard_name": "sea_water_speed", "units": "cm s-1"},
            ),
        }
    )
    assert (found["wave_height"], found["current_speed"]) == ([1, None, 2], [None, 0.5, None])


def test_another_column_steps_in_for_an_era_and_not_for_an_hour(read_nc):
    hours = ("time", [0, 1, 2, 2000], HOURS[2])
    found = read_nc(
        {
            "time": hours,
            "VAVH": ("time", [5.0] * 4, HS),
            "VHM0": ("time", [1, np.nan, 2, np.nan], HS),
        }
    )
    assert found["wave_height"] == [1, None, 2, 5]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"time": HOURS, "sst": ("time", [9, 9])}, "holds no wind, waves or current"),
        ({"hs": ("n", [1, 2], HS)}, "no time axis"),
        (
            {"time": HOURS, "hs": (("time", "number"), [[1, 2], [3, 4]], HS)},
            "2 series along 'number'",
        ),
        (
            {"time": ("time", [0], HOURS[2] | {"calendar": "360_day"}), "hs": ("time", [1], HS)},
            "360_day",
        ),
    ],
)
def test_what_is_no_single_series_of_weather_is_refused(read_nc, variables, message):
    with pytest.raises(InputError, match=message):
        read_nc(variables)


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_a_file_cut_short_is_refused_and_not_read_as_calm(saved, kind):
    path = saved("", ".nc")
    hours = ("time", np.arange(5000.0), HOURS[2])
    xr.Dataset({"time": hours, "hs": ("time", np.full(5000, 2.0), HS)}).to_netcdf(path, format=kind)
    assert weather_data.read(path).sizes["time"] == 5000
    with pytest.raises(InputError, match="cut short"):
        weather_data.read(saved(path.read_bytes()[:-4000]))


@pytest.mark.parametrize(
    ("values", "attrs"),
    [
        (np.float32([15, 20]), {"valid_min": 0.0, "valid_max": 15.0}),
        (np.int16([1500, 2000]), {"scale_factor": 0.01, "valid_range": np.int16([0, 1500])}),
    ],
)
def test_values_outside_the_files_valid_range_are_removed(read_nc, values, attrs):
    assert read_nc({"time": HOURS, "hs": ("time", values, HS | attrs)})["wave_height"] == [15, None]


def test_flags_without_meanings_are_asked_about(read_nc):
    variables = {"time": HOURS, "hs": ("time", [1.0, 18], HS), "hs_flag": ("time", [0, 1])}
    with pytest.raises(InputError, match=r"flags 0, 1.*--bad-flag"):
        read_nc(variables)
    assert read_nc(variables, bad_flags=["1"])["wave_height"] == [1, None]


@pytest.mark.parametrize("options", [{}, {"position": (45.2, -5)}])
def test_the_depth_levels_of_the_copernicus_toolbox_are_one_position(read_nc, options):
    def slots(*values):
        return ("time", "depth_level"), [values, values]

    variables = {"time": HOURS, "depth": slots(-4.0, 0, 3), "WSPD": slots(15, np.nan, np.nan)}
    variables |= {"VHM0": slots(np.nan, 3, np.nan), "HCSP": slots(np.nan, np.nan, 0.4)}
    variables |= {"latitude": slots(45.2, 45.2, 45.2), "longitude": slots(-5.0, -5, -5)}
    records = read_nc(variables, whole=True, **options)
    assert records.to_dataarray().values[:, 0].tolist() == [15, 3, 0.4]
    assert records.attrs["anemometer_height"] == 4


def test_the_wind_of_a_file_that_says_it_is_a_buoy_is_from_a_low_mast(read_nc):
    variables = {"time": HOURS, "wspd": ("time", [5.0, 6])}
    assert read_nc(variables, {"source": "moored buoy"}, True).attrs["anemometer_height"] == 4


@pytest.mark.parametrize(
    "attrs",
    [
        [{"standard_name": "x_wind"}, {"standard_name": "y_wind"}],
        [{"GRIB_uvRelativeToGrid": 1, "GRIB_gridType": "lambert"}] * 2,
    ],
)
def test_winds_along_a_grids_axes_are_refused_and_can_be_left_out(read_nc, attrs):
    variables = {"time": HOURS, "hs": ("time", [1, 2], HS)}
    variables |= {"u10": ("time", [9.0, 9], attrs[0]), "v10": ("time", [3.0, 3], attrs[1])}
    for columns in {}, {"wind_u": "u10", "wind_v": "v10"}:
        with pytest.raises(InputError, match=r"grid's axes.*--column wind_speed= "):
            read_nc(variables, columns=columns)
    assert read_nc(variables, columns={"wind_speed": ""}) == {"time": TIMES, "wave_height": [1, 2]}
    true_wind = {"wind_speed": ("time", [10.0, 10]), "wind_direction": ("time", [270.0, 270])}
    assert read_nc(variables | true_wind)["wind_direction"] == [270, 270]


def test_spectra_are_called_spectra_and_their_axes_are_no_columns(read_nc):
    variables = {"time": HOURS, "direction": ("direction", [0.0, 180]), "wnd": ("time", [5.0, 6])}
    variables["efth"] = (("time", "direction"), np.ones((2, 2)))
    with pytest.raises(InputError, match=r"waves are spectra.*--column wave_height= "):
        read_nc(variables)
    records = read_nc(variables, whole=True, columns={"wave_height": ""})
    assert records.wind_speed.values.tolist() == [5, 6]
    assert not any("'direction'" in note for note in records.attrs["notes"])
    with pytest.raises(InputError, match="--column wave_direction has no effect"):
        read_nc(variables, columns={"wave_height": "", "wave_direction": "direction"})
