import gzip
import json
import zipfile

import pytest

import weather_data
from weather_data import InputError

NDBC = """\
#YY  MM DD hh mm WDIR WSPD GST  WVHT   DPD   APD MWD   PRES  TIDE
#yr  mo dy hr mn degT m/s  m/s     m   sec   sec degT   hPa    ft
2012 05 06 07 50  99  5.5  7.0  1.20  8.00  5.00 999 1010.0 99.00
2012 05 06 08 50 999 99.0 99.0  1.30 99.00  5.10  99 1010.0 99.00
"""
NDBC_RIGHT = {
    "time": ["2012-05-06T07:50", "2012-05-06T08:50"],
    "wind_speed": [5.5, None],
    "wind_direction": [99, None],
    "wave_height": [1.2, 1.3],
    "wave_period": [8, None],
    "wave_direction": [None, 99],
}
NDBC_OLD = """\
YY MM DD hh WD   WSPD GST  WVHT  DPD   APD  MWD  BAR    TIDE
97 05 06 07  10  4.0  5.0  0.50  6.00  4.00 999 1010.0
97 05 06 08  20  4.5  5.0  0.60  6.00  4.00 999 1010.0
97 05 06 09  30  5.0  6.0  0.70  6.00  4.00 999 1010.0 99.00
"""


@pytest.mark.parametrize(
    "content",
    [
        NDBC,
        gzip.compress(NDBC.encode()),
        NDBC.lower(),
        NDBC.swapcase().replace("DEGt", "deg"),
        NDBC.replace(" 999 ", " MM ").replace("99.00", "MM").replace("99.0", "MM"),
        "\n".join(";".join(line.split()) for line in NDBC.replace(".", ",").splitlines()),
        "\n".join(
            NDBC.replace("#YY ", "YYYY").replace("WDIR", "WD").splitlines()[i] for i in (0, 3, 2)
        ),
        NDBC + NDBC,
    ],
)
def test_ndbc_has_codes_per_column_in_every_layout(read, listed, content):
    records = read(content)
    assert listed(records) == NDBC_RIGHT
    assert records.attrs["formats"] == ["NDBC"]
    assert records.attrs["notes"] == []


@pytest.mark.parametrize("text", [NDBC_OLD + NDBC, NDBC + NDBC_OLD])
def test_ndbc_years_of_different_eras_may_be_pasted_together(read, listed, text):
    records = listed(read(text))
    assert records["time"][0] == "1997-05-06T07:00"
    assert records["wave_height"] == [0.5, 0.6, 0.7, 1.2, 1.3]


def test_an_ndbc_row_that_lost_a_cell_is_not_read_shifted(read, listed):
    rows = "2012 05 06 09 50 100 7.0 1.40 8.00 5.00 999 1010.0 99.00\n"
    rows += "2012 05 06 10 50 100 6.0 7.0 1.50 8.00 5.00 999 1010.0 99.00\n"
    assert listed(read(NDBC + rows))["wave_height"] == [1.2, 1.3, 1.5]


def test_ndbc_currents_come_from_the_top_bin_in_cm_a_second(read, listed):
    text = "#YY MM DD hh mm DEP01 DIR01 SPD01 DEP02 DIR02 SPD02\n"
    text += "#yr mo dy hr mn m degT cm/s m degT cm/s\n"
    records = listed(read(text + "2012 05 06 08 00 2 40 99\n2012 05 06 07 00 2 30 25 6 50 10\n"))
    assert (records["current_speed"], records["current_direction"]) == ([0.25, 0.99], [30, 40])
    assert "depth" not in records


def test_ndbc_ocean_file_is_refused_as_the_wrong_one(read):
    with pytest.raises(InputError, match="temperature and salinity"):
        read(
            "#YY MM DD hh mm DEPTH OTMP SAL\n#yr mo dy hr mn m degC psu\n2012 05 06 07 00 5 9 31\n"
        )


def test_nora10_gives_the_total_sea_and_the_wind_at_ten_metres(read, listed):
    records = read(
        " NORA10 DATA\n LATITUDE: 60.00, LONGITUDE: 2.00\n"
        "   WIND SPEED  WIND DIRECTION  TOTAL SEA  WIND SEA\n"
        "YEAR M D H W10 W50 D10 D100 HS TP TM DIRP DIRM HS TP DIRP\n"
        "1999 2 3 6 8.0 9.5 200. 205. 3.0 10.0 7.0 240. 230. 1.0 4.0 200.\n"
    )
    assert [values[0] for values in listed(records).values()] == [
        "1999-02-03T06:00",
        8,
        200,
        3,
        10,
        230,
    ]
    assert "MET Norway" in records.attrs["credits"][0]


NORA3 = """\
#NORA3_wave_sub;LONGITUDE:3.0;LATITUDE:56.0
#Variable_name;standard_name;long_name;units
#hs;sea_surface_wave_significant_height;Total significant wave height;m
#thq;sea_surface_wave_{}_direction;Total mean wave direction;degree
time,hs,thq
2001-02-03 04:00:00,1.5,30.5
"""


@pytest.mark.parametrize(("convention", "direction"), [("to", 210.5), ("from", 30.5)])
@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: text,
        lambda text: text.replace("m\n", "m,,\n").replace("degree\n", "degree,,\n"),
        lambda text: text.replace(",", ";").replace(".5", ",5"),
        lambda text: text.replace(";", "\t").replace(",", "\t"),
    ],
)
def test_nora3_wave_directions_follow_the_lines_above(read, listed, convention, direction, resaved):
    assert listed(read(resaved(NORA3.format(convention))))["wave_direction"] == [direction]


def test_nora3_wave_directions_without_those_lines_need_the_option(read):
    with pytest.raises(InputError, match="--convention wave_direction=to"):
        read(NORA3[NORA3.index("time,") :])


ERDDAP = """\
time,station_id,latitude,longitude,depth,WindSpeed,QC_Flag
UTC,,degrees_north,degrees_east,m,knots,
2020-01-01T00:00:00Z,A1,55.0,-10.0,5,10,0
2020-01-01T00:00:00Z,B2,51.0,-6.0,5,20,0
2020-01-01T01:00:00Z,A1,55.001,-10.0,5,NaN,0
2020-01-01T01:00:00Z,B2,51.001,-6.0,5,30,1
"""


def test_one_of_several_stations_is_chosen_by_name_or_position(read, listed):
    with pytest.raises(InputError, match=r"2 stations: A1, B2. Choose one with --station"):
        read(ERDDAP)
    with pytest.raises(InputError, match=r"no station 'C'. It has A1, B2"):
        read(ERDDAP, station="C")
    for choice in ({"station": "b2"}, {"position": (51.1, -6)}):
        records = listed(read(ERDDAP, **choice))
        assert records["wind_speed"] == [10.289, 15.433]
        assert "depth" not in records


def test_erddap_json_is_its_csv(read, listed):
    names, units, *rows = (line.split(",") for line in ERDDAP.splitlines())
    answer = {"table": {"columnNames": names, "columnUnits": units, "rows": rows}}
    assert listed(read(json.dumps(answer), station="B2")) == listed(read(ERDDAP, station="B2"))


def test_a_grid_in_a_table_needs_a_position(read, listed):
    rows = [
        f"2020-01-01 0{h}:00,{north},3,{hs}"
        for h in (0, 1)
        for north, hs in ((55, 1), (55.5, 2), (56, ""))
    ]
    text = "\n".join(["time,lat,lon,swh", *rows])
    with pytest.raises(InputError, match=r"3 positions.*--position"):
        read(text)
    assert listed(read(text, position=(55.9, 3)))["wave_height"] == [2, 2]


def test_a_long_table_has_one_value_a_row(read, listed):
    rows = ["VHM0,0,1.5,1", "WSPD,-10,7,1", "TEMP,1,12,1", "VTPK,0,25,4"]
    text = "time,variable,depth,value,value_qc\n" + "".join(
        f"2020-01-01T00:00Z,{row}\n" for row in rows
    )
    assert listed(read(text)) == {
        "time": ["2020-01-01T00:00"],
        "wind_speed": [7],
        "wave_height": [1.5],
    }


OPEN_METEO = """\
latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation
56.5,3.25,0.0,7200,Europe/Berlin,GMT+2

time,wind_speed_10m (km/h),wind_wave_height (m),wave_height (m)
2021-07-01T02:00,36,0.2,0.9

time,wave_height_max (m)
2021-07-01,1.4
"""


def test_open_meteo_times_come_to_utc_from_csv_and_json(read, listed):
    answer = {"latitude": 56.5, "longitude": 3.25, "utc_offset_seconds": 7200}
    answer["hourly_units"] = {"time": "iso8601", "wind_speed_10m": "km/h", "wave_height": "m"}
    answer["hourly"] = {"time": ["2021-07-01T02:00"], "wind_speed_10m": [36], "wave_height": [0.9]}
    for text in (OPEN_METEO, OPEN_METEO.replace(",", ";").replace(".", ","), json.dumps(answer)):
        records = read(text)
        assert listed(records) == {
            "time": ["2021-07-01T00:00"],
            "wind_speed": [10],
            "wave_height": [0.9],
        }
        assert (records.attrs["latitude"], records.attrs["anemometer_height"]) == (56.5, 10)


def test_a_zip_archive_is_its_weather_files_and_a_workbook_is_refused(tmp_path, listed):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("buoy.txt", NDBC)
        archive.writestr("README", "Thank you for your order.")
    assert listed(weather_data.read(tmp_path / "a.zip")) == NDBC_RIGHT
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    with pytest.raises(InputError, match="Save the sheet as CSV"):
        weather_data.read(tmp_path / "a.zip")
