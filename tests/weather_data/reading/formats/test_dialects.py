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
    records = read(content, anemometer_height=5)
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
2020-01-01T01:00:00Z,B2,51.001,-6.0,5,30,0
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
    assert listed(read(text, bad_flags=["4"])) == {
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


def test_an_overlong_second_row_is_the_only_one_left_out(read, listed):
    first, second = NDBC.splitlines()[2:]
    records = read(NDBC.replace(second, f"{second} 1 2 3\n{first.replace(' 07 ', ' 09 ')}"))
    assert listed(records)["time"] == ["2012-05-06T07:50", "2012-05-06T09:50"]
    assert any("line 4 has 17 cells under 14" in note for note in records.attrs["notes"])


STATIONS = """<stations><station id="41001">
<history start="2012-05-07" stop="" anemom_height="{}"/>
<history start="2011-01-01" stop="2012-05-07" anemom_height="5.0"/>
<history start="2010-01-01" stop="2011-01-01" anemom_height=""/>
</station>
<station id="41002"><history start="2001-01-01" anemom_height="9"/></station></stations>"""


@pytest.fixture
def folder(tmp_path):
    """folder({name: text}) is the sorted paths of new files, as a shell pattern would list them."""

    def write(texts):
        for name, text in texts.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return sorted(tmp_path / name for name in texts)

    return write


def test_a_buoy_without_a_height_is_taken_at_a_buoys_mast(read, folder):
    records = read(NDBC)
    assert records.attrs["anemometer_height"] == 4
    assert any("--anemometer-height" in note for note in records.attrs["notes"])
    assert "anemometer_height" not in weather_data.read(folder({"chlv2h2012.txt": NDBC})).attrs


def test_the_list_of_stations_gives_the_height_of_the_deployment(folder):
    files = folder({"41001h2012.txt": NDBC, "stationmetadata.xml": STATIONS.format(3)})
    assert weather_data.read(files).attrs["anemometer_height"] == 5
    assert weather_data.read(files[0]).attrs["notes"] == []
    assert weather_data.read(files, anemometer_height=7).attrs["anemometer_height"] == 7
    folder({"stationmetadata.xml": STATIONS[:80]})
    assert weather_data.read(files).attrs["anemometer_height"] == 4


def test_winds_from_two_deployments_are_each_brought_to_ten_metres(folder, listed):
    # ISO 19901-1: 10 m/s at 10 m is 9.372 m/s at 5 m, and 12.086 m/s at 100 m.
    text = "YYYY MM DD hh WSPD GST\n2012 05 06 23 9.372 15\n2012 05 07 00 12.086 15\n"
    files = folder({"41001.txt": text, "stationmetadata.xml": STATIONS.format(100)})
    records = weather_data.read(files)
    assert (listed(records)["wind_speed"], records.attrs["anemometer_height"]) == ([10, 10], 10)


def test_a_stations_other_files_do_not_displace_its_main_file(folder, listed):
    spec, supl, main = folder(
        {
            "41001.spec": "#YY MM DD hh mm WVHT SwH APD MWD\n2012 05 06 07 50 1.4 0.3 3.0 10\n",
            "41001.supl": "#YY MM DD hh mm WSPD WDIR WTIME\n2012 05 06 07 50 9 MM 0741\n",
            "41001.txt": NDBC,
        }
    )
    assert listed(weather_data.read([spec, supl, main])) == NDBC_RIGHT
    assert listed(weather_data.read(spec))["wave_height"] == [1.4]
    with pytest.raises(InputError, match=r"highest one-minute wind.*main file \(.txt\)"):
        weather_data.read(supl)


def test_open_meteos_wave_period_is_the_energy_period(read, listed):
    text = OPEN_METEO.replace("wind_wave_height (m)", "wave_period (s)").replace("0.2,", "10,")
    assert listed(read(text))["wave_period"] == [11.66]
    assert listed(read(text, period_kind="tp"))["wave_period"] == [10]


def test_the_copernicus_toolbox_gives_the_winds_height_as_a_depth(read, listed):
    rows = ["WSPD,-4,15,1", "VHM0,0,3,2", "HCSP,3,0.4,1"]
    text = "platform_id,time,variable,depth,value,value_qc\n"
    text += "".join(f"A,2020-01-01T00:00Z,{row}\n" for row in rows)
    records = read(text + "A,2020-01-01T01:00Z,VHM0,0,4,1\n")
    assert records.attrs["anemometer_height"] == 4
    assert listed(records)["wave_height"] == [3, 4]


def test_stations_that_differ_in_a_windows_letter_stay_apart(read, listed):
    text = "time,station,hs\n2024-03-13,Hywind S\u00f8r,1\n2024-03-13,Hywind S\u00e6r,2\n"
    assert listed(read(text.encode("cp1252"), station="Hywind S\u00e6r"))["wave_height"] == [2]


def test_a_wave_summary_does_not_yield_to_another_providers_file(read, listed):
    spec = "#YY MM DD hh mm WVHT SwH APD\n2012 05 06 07 50 1.4 0.3 3.0\n"
    assert listed(read(spec, "time,hs\n2012-05-06 07:50,2\n"))["wave_height"] == [1.4]
