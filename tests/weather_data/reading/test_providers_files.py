"""Providers' own files against the values they state, where those files are at hand."""

import numpy as np
import pytest
import xarray as xr

import weather_data
from weather_data import VARIABLES, InputError

KNOT, TZ, MEAN, TE, NONE = 1852 / 3600, 1.405, 1.296, 1.166, np.nan
_ = None  # not checked
CCO = {"bad_flags": ["1", "wave_period=2"]}
SIMAR = {"time": "AA,MM,DD,HH", "wind_speed": "VelV", "wind_direction": "DirV"}
MEDS = {"columns": {"wind_speed": "WSPD#1", "wind_direction": "WDIR#1"}, "bad_flags": ["4"]}
IN_KNOTS = {"units": {"wind_speed": "knots"}}

KNOWN = [
    ("NO_TS_MO_6300112.nc", {}, "2016-01-01 00:00", [10.3, 180, 4.1, 7 * TZ]),
    ("NO_TS_MO_6300112.nc", {}, "2016-01-29 18:00", [_, _, 12.5]),
    ("44014h2017.txt.gz", {}, "2016-12-31 23:50", [9.9, 205, 1.38, 5, 198]),
    ("44014h2016.txt.gz", {}, "2015-12-31 23:50", [6.9, 36, 1.22, 8.33, 116]),
    ("ndbc_44014_1996_2digit_year.txt", {}, "1996-01-01 00:00", [4, 53, NONE]),
    ("ndbc_44014_1996_2digit_year.txt", {}, "1996-01-23 22:00", [_, _, 1.49]),
    ("ndbc_44014_2000_ragged_tide.txt", {}, "2000-01-01 00:00", [4.1, 357, 0.67]),
    ("ndbc_44014_2000_ragged_tide.txt", {}, "2000-12-31 23:00", [8.1, 263, 1.31]),
    ("ndbc_44014_2005_minutes.txt", {}, "2005-01-01 00:00", [2.9, 155, 0.54, 10, 113]),
    ("ndbc_46097_201908_10min.txt", {}, "2019-08-01 00:00", [1.6, 231, NONE]),
    ("ndbc_46097_201908_10min.txt", {}, "2019-08-01 00:10", [_, _, 1.07, 8.3, 295]),
    ("ndbc_46097_realtime2_10min.txt", {}, "2019-04-02 13:50", [2, 120]),
    ("ndbc_46097_realtime2_10min.txt", {}, "2019-04-02 13:20", [_, _, 1.5, NONE, 261]),
    ("ndbc_44029_realtime.adcp", {}, "2022-06-05 12:04", [_, _, _, _, _, 0.24, 190]),
    (
        "cmems_AR_TS_MO_Draugen_202307.nc",
        {},
        "2023-07-01 00:00",
        [3.8, 37, 1.04, 10.28, _, 0.26, 258],
    ),
    (
        "era5_point_dudgeon_201702.nc",
        {},
        "2017-02-18 00:00",
        [np.hypot(1.351, 5.275), 165.63, 0.523, _, 347.6],
    ),
    (
        "era5_DutchCoast_grid.nc",
        {"position": (55, -1)},
        "2017-10-27 00:00",
        [_, _, 0.870, 5.221, 332.3],
    ),
    (
        "era5_newcds_data_stream-wave.nc",
        {"position": (-21.5, 113.5)},
        "2009-06-01 00:00",
        [_, _, 1.771],
    ),
    ("nora10_1958.txt", {}, "1958-01-01 00:00", [4.9, 349, 1.9, 9.2, 330]),
    ("nora3_wind_wave_200001.csv", {}, "2000-01-01 00:00", [8.27, 232.1, 0.79, 3.91, 233.07]),
    (
        "erddap_IWBNetwork_5buoys.csv",
        {"station": "M4"},
        "2025-11-01 00:00",
        [7.286 * KNOT, 244, 4.336, 7.852 * MEAN, 256],  # too short for a peak period
    ),
    ("openmeteo_marine_54.54N10.21E.csv", {}, "2025-09-18 00:00", [_, _, 0.46, 2.65 * TE, 215]),
    ("cco_flags.txt", CCO, "2018-12-08 02:00", [_, _, 5.47, 12.5]),
    ("valid_max.nc", {}, "2020-01-01 02:00", [_, _, NONE]),
    ("coastdat_hours.csv", {}, "2014-01-01 15:00", [15.7495, _, 1.8243]),
    ("offset_column.csv", {}, "2009-12-13 00:00", [10.05, 48.1, 1.65]),
    ("simar.txt", {"columns": SIMAR}, "1958-01-04 00:00", [7.9, 172, 2.1, 10.8, 249]),
    ("swan.tab", {"time_format": "%Y%m%d.%H%M%S"}, "2016-10-11 00:00", [_, _, 1.719, 12.9, 250.2]),
    ("constant_direction.csv", IN_KNOTS, "2014-02-10 05:00", [5 * KNOT, 136, 1.9, 13.1, 243]),
    ("openmeteo_energy_period.csv", {}, "2000-01-01 00:00", [_, _, 0.79, 4.05, 233]),
    ("copernicus_toolbox.nc", {}, "2020-01-01 00:00", [15, 200, 3, 9, 210, 0.4, 100]),
    ("copernicus_toolbox.csv", {}, "2020-01-01 00:00", [15, 200, 3, 9, 210, 0.4, 100]),
    ("knmi_hourly.txt", {"units": {"wind_speed": "0.1 m/s"}}, "2000-01-01 01:00", [3, 200]),
    ("meds_two_anemometers.csv", MEDS, "2009-12-13 00:00", [10.1, 48, 1.65, 6.3]),
    ("ndbc_long_second_row.txt", {}, "2009-12-13 00:00", [10.1, 48, 1.65, 6.3, 55]),
]


@pytest.mark.parametrize(("name", "options", "time", "values"), KNOWN, ids=[k[0] for k in KNOWN])
def test_a_file_gives_its_known_values_and_converts_without_loss(
    real_weather, tmp_path, name, options, time, values
):
    records = weather_data.read(next(real_weather.glob(f"*/{name}")), **options)
    for variable, value in zip(VARIABLES, values, strict=False):
        if value is not None:
            assert float(records[variable].sel(time=time)) == pytest.approx(
                value, rel=1e-3, nan_ok=True
            )
    assert ("depth" in records) == name.startswith("meds")
    weather_data.write(records, tmp_path / "a.csv")
    again = weather_data.read(tmp_path / "a.csv")
    xr.testing.assert_identical(again.assign_attrs(files=records.attrs["files"]), records)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ndbc_44029_realtime.ocean", "temperature and salinity"),
        ("cmems_NO_TS_MO_6200130_no_windspeed.nc", "no values of wind_speed. "),
        ("era5_DutchCoast_grid.nc", "--position"),
        ("erddap_IWBNetwork_5buoys.csv", "5 stations"),
    ],
)
def test_a_file_that_cannot_be_simulated_says_why(real_weather, name, message):
    with pytest.raises(InputError, match=message):
        weather_data.Weather(weather_data.read(real_weather / "formats" / name))


def test_nora3_without_its_remarks_is_caught_by_the_wind(real_weather, read):
    lines = (real_weather / "formats/nora3_wind_wave_200001.csv").read_bytes().splitlines()
    with pytest.raises(InputError, match="--convention wave_direction=to"):
        read(b"\n".join(line for line in lines if not line.startswith(b"#")))


@pytest.mark.parametrize(
    ("name", "options", "variable", "kind"),
    [
        ("erddap_IWBNetwork_5buoys.csv", {"station": "M5"}, "wind_speed", "dropouts"),
        ("cmems_AR_TS_MO_Draugen_202307.nc", {}, "wave_period", "spikes"),
    ],
)
def test_known_faults_that_pass_the_flags_are_reported(real_weather, name, options, variable, kind):
    summary = weather_data.summarise(weather_data.read(real_weather / "formats" / name, **options))
    assert summary["variables"][variable]["suspects"][kind]["count"] >= 2


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("cco_flags.txt", {}, "flags 0, 1, 2, 6"),
        ("simar.txt", {}, "--column time=YEAR,MONTH,DAY,HOUR"),
        ("swan.tab", {}, "--time-format"),
        ("knmi_hourly.txt", {}, "0.1 m/s"),
        ("meds_two_anemometers.csv", {}, "flags 1, 4"),
        ("meds_two_anemometers.csv", {"bad_flags": ["4"]}, "WSPD#1"),
        ("grid_relative_wind.nc", {"position": (60, -5)}, "grid's axes"),
        ("x_wind.nc", {"position": (60, -5), "columns": {"wind_u": "x_wind_10m"}}, "grid's axes"),
        ("ww3_spectra.nc", {}, "waves are spectra"),
        ("gfswave.bull", {}, "format is not known"),
        ("44013.supl", {}, "highest one-minute wind"),
    ],
)
def test_a_file_that_leaves_something_open_is_refused_with_the_cause(
    real_weather, name, options, message
):
    with pytest.raises(InputError, match=message):
        weather_data.read(real_weather / "failing" / name, **options)


def test_the_wind_of_an_erddap_buoy_is_not_taken_as_at_ten_metres(real_weather, read):
    data = (real_weather / "formats/erddap_IWBNetwork_5buoys.csv").read_bytes()
    assert read(data, station="M4").attrs["anemometer_height"] == 4


def test_all_files_of_a_buoy_give_the_values_of_its_main_file(real_weather):
    records = weather_data.read(sorted(real_weather.glob("failing/44013.*")))
    xr.testing.assert_equal(records, weather_data.read(real_weather / "failing/44013.txt"))
    assert records.attrs["anemometer_height"] == 5
