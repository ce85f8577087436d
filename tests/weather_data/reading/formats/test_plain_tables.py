import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weather_data
from weather_data import InputError

ROWS = ["2024-03-13 00:00,8.2,99,1.25", "2024-03-13 01:00,9,236,", "2024-03-13 02:00,7.5,0,1.875"]
HEADER = "time,wind_speed,wind_direction,wave_height"
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"
RIGHT = {
    "time": ["2024-03-13T00:00", "2024-03-13T01:00", "2024-03-13T02:00"],
    "wind_speed": [8.2, 9, 7.5],
    "wind_direction": [99, 236, 0],
    "wave_height": [1.25, None, 1.875],
}


def hourly(names, *rows):
    lines = [f"2024-03-{13 + i // 24} {i % 24:02}:00,{row}\n" for i, row in enumerate(rows)]
    return f"time,{names}\n" + "".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.upper(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",\n", ",NaN\n").replace(",", "  "),
        "\n".join([HEADER, *ROWS[::-1], ROWS[1]]),
        "Wind speed and wave height, by time\nDate,2024-04-01\nDepth,20\n,,,\n" + CLEAN,
        CLEAN + "Total,24.7,335,3.125\nExported 2024-04-01 by the logger\n",
        CLEAN + "Printed 1 April,,,\n",
        CLEAN.replace(HEADER, HEADER + "\nUTC,m/s,\u00b0,m").encode("cp1252"),
        CLEAN.replace(HEADER, HEADER + "\n-,-,-,-\nTS,m/s,deg,m\n,Avg,Avg,Smp"),
        CLEAN.replace(HEADER, "TIME,MEANWINDSPEED,MEANWINDDIRECTION,SIGNIFICANTWAVEHEIGHT"),
        CLEAN.replace(HEADER, 'time,"Wind speed\n(m/s)","Wind\ndirection",Hs'),
        CLEAN.replace(HEADER, "Time,Wind,,Wave\n,speed,direction,height"),
        CLEAN.replace(HEADER, "Logger,Mast,,Radar\n" + HEADER),
        CLEAN.replace(",0,", ",360,").replace("236", "-124"),
        CLEAN.replace(",0,", ",N,"),
        *(
            CLEAN.replace(",\n", f",{code}\n")
            for code in ("99.00", "-999", "9999", "-9.9", "//", "1e20")
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_records(read, listed, text):
    assert listed(read(text)) == RIGHT


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("wind_speed (knots)", ["10", "99", "20"], [5.144, None, 10.289]),
        ("wind_speed (km/h)", ["36", "99", "999"], [10, 27.5, None]),
        ("wave_height (cm)", ["50", "99", "999"], [0.5, 0.99, None]),
        ("wave_height (cm)", ["950", "999", "1010"], [9.5, 9.99, 10.1]),
        ("wave_period", ["8", "0", "99"], [8, None, None]),
        ("wind_direction", ["99", "-99", "999"], [99, None, None]),
        ("wind_direction", ["-98", "-99", "170"], [262, 261, 170]),
        ("wind_direction", ["NNE", "VRB", "sw"], [22.5, None, 225]),
        ("wind_direction (rad)", ["3.14159265", "0", "-1.57079633"], [180, 0, 270]),
        ("wave_direction (going to)", ["10", "180", "350"], [190, 0, 170]),
        ("current_direction (from)", ["10", "180", "350"], [190, 0, 170]),
        ("Tz", ["10", "", "4"], [14.05, None, 5.62]),
        ("depth", ["20", "99", "999"], [20, None, None]),
        ("depth", ["99", "99", "99"], [99, 99, 99]),
        ("water depth", ["-999", "-1200", "-1201"], [None, 1200, 1201]),
    ],
)
def test_units_conventions_and_codes_are_judged_per_column(read, listed, name, cells, values):
    _, found = listed(read(hourly(name, *cells))).values()
    assert found == values


def test_options_state_what_the_file_leaves_unsaid(read, listed):
    records = read(
        "when,V,Theta,period,hs\n2024-03-13 01:00,10,20,5,7.77\n2024-03-13 02:00,10,20,5,1\n",
        columns={"time": "when", "wind_speed": "v", "wind_direction": "Theta"},
        units={"wind_speed": "kn"},
        conventions={"wind_direction": "to"},
        period_kind="tz",
        time_zone="+01:00",
        anemometer_height=25,
        depth=80,
        missing=[7.77],
    )
    assert {name: values[0] for name, values in listed(records).items()} == {
        "time": "2024-03-13T00:00",
        "wind_speed": 5.144,
        "wind_direction": 200,
        "wave_height": None,
        "wave_period": 7.025,
        "depth": 80,
    }
    assert records.attrs["anemometer_height"] == 25
    assert records.attrs["provenance"]["wave_period"] == "derived"
    assert json.loads(json.dumps(records.attrs)) == records.attrs


def test_the_best_column_is_read(read, listed):
    names = "wind_speed_100m,wind_speed_10m,Tz,Tp,peak direction,mean wave direction,Hmax,Hs"
    first = {k: v[0] for k, v in listed(read(hourly(names, "12,9,5,7,10,20,4,2"))).items()}
    assert list(first.values())[1:] == [9, 2, 7, 20]


def test_a_column_under_the_heading_swell_is_not_the_sea(read):
    assert list(read(",Wind,Swell\nTime,Speed,Hs\n2024-03-13 00:00,5,1\n")) == ["wind_speed"]


def test_a_unit_may_have_a_column_of_its_own(read, listed):
    assert listed(read(hourly("wind_speed,wind_speed_unit", "10,knots")))["wind_speed"] == [5.144]


def test_a_row_that_spills_into_an_unnamed_last_column_is_left_out(read, listed):
    assert listed(read(hourly("wspd,hs,", "5,1,", "5,5,2", "7,3,calm")))["wave_height"] == [1, 3]


def test_components_become_speed_and_direction(read, listed):
    records = listed(read(hourly("u10,v10,current_u,current_v,tp,mwp", "3,4,0,-0.5,0.0001,6")))
    assert (records["wind_speed"], records["wind_direction"]) == ([5], [216.87])
    assert (records["current_speed"], records["current_direction"]) == ([0.5], [180])
    assert records["wave_period"] == [6.996]  # this "tp" is rain


def test_u10_beside_a_direction_is_the_wind_speed(read, listed):
    assert listed(read(hourly("U10 (m/s),Wind dir", "7,200")))["wind_speed"] == [7]


def test_flags_remove_their_own_variable_and_say_the_largest(read, listed):
    text = hourly("hs,hs_qartod,wspd,wind_speed_flag", "1,1,5,good", "9.5,4,6,good", "2,3,7,BAD")
    records = read(text)
    assert listed(records)["wave_height"] == [1, None, None]
    assert listed(records)["wind_speed"] == [5, 6, None]
    removed = records.attrs["removed"]["wave_height"]["quality flags"]
    assert removed == {"count": 2, "largest": 9.5, "time": "2024-03-13 01:00:00"}


def test_flags_of_an_unknown_scheme_are_asked_about_and_can_be_named(read, listed):
    text = hourly("hs,tp,flag", "1,7,0", "18,8,1", "3,25,2")
    with pytest.raises(InputError, match=r"flags 0, 1, 2.*--bad-flag FLAG.*=FLAG.*--bad-flag none"):
        read(text)
    records = listed(read(text, bad_flags=["1", "wave_period=2"]))
    assert (records["wave_height"], records["wave_period"]) == ([1, None, 3], [7, None, None])
    assert listed(read(text, bad_flags=["none"]))["wave_height"] == [1, 18, 3]


@pytest.mark.parametrize("flag", ["3", "4", "9"])
def test_flags_that_are_bad_in_the_usual_schemes_are_asked_about_too(read, listed, flag):
    text = hourly("hs,hs_qc", "1,1", f"9,{flag}")
    for unexplained in text, hourly("hs,hs_qc", f"9,{flag}"):
        with pytest.raises(InputError, match=f"{flag}, and the file does not say.*--bad-flag"):
            read(unexplained)
    assert listed(read(text, bad_flags=[flag]))["wave_height"] == [1, None]
    assert listed(read(text, bad_flags=["none"]))["wave_height"] == [1, 9]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("Buoy M4, hourly\n" + CLEAN, ".csv"),
        (CLEAN, "_buoy.csv"),
        (hourly("buoy_id,wspd", "M4,8"), ".csv"),
        (hourly("station,wspd", "Outer buoy,8"), ".csv"),
        (hourly("station_id,latitude (degrees_north),wspd,hs", "M4,55,8,2"), ".csv"),
    ],
)
def test_a_table_that_shows_a_buoy_has_its_wind_from_a_low_mast(saved, read, text, suffix):
    path = saved(text, suffix)
    about = weather_data.read(path).attrs
    assert about["anemometer_height"] == 4
    assert any("--anemometer-height" in note for note in about["notes"])
    assert weather_data.read(path, anemometer_height=10).attrs["anemometer_height"] == 10
    assert "anemometer_height" not in read(CLEAN).attrs


def test_a_mark_on_the_odd_row_is_asked_about_and_an_odd_empty_flag_is_not(read, listed):
    with pytest.raises(InputError, match="flags blank, e"):
        read(hourly("hs,flag", "1,", "9,E", "1,"))
    assert listed(read(hourly("hs,flag", "1,1", "2,", "3,1")))["wave_height"] == [1, 2, 3]


@pytest.mark.parametrize(("name", "value", "hours"), [("dp", 0, 12), ("dp", 90, 50)])
def test_a_column_of_one_constant_is_asked_about(read, listed, name, value, hours):
    text = hourly(f"hs,{name},theta", *(f"{1 + i / 50},{value},{200 + i}" for i in range(hours)))
    with pytest.raises(InputError, match=f"'dp' is {value} in every row.*wave_direction=dp"):
        read(text)
    for column, first in ("dp", value), ("theta", 200):
        assert listed(read(text, columns={"wave_direction": column}))["wave_direction"][0] == first
    assert list(read(text, columns={"wave_direction": ""})) == ["wave_height"]


def test_a_study_may_hold_a_variable_fixed_under_our_own_name(read):
    text = hourly("wind_speed,wind_direction", *(f"{i / 5},270" for i in range(60)))
    assert (read(text).wind_direction == 270).all()


def test_one_of_two_columns_of_one_name_can_be_chosen(read, listed):
    text = hourly("WSPD,WSPD", "5,6")
    with pytest.raises(InputError, match="--column 'wind_speed=WSPD#2'"):
        read(text)
    with pytest.raises(InputError, match="WSPD#1 or WSPD#2"):
        read(text, columns={"wind_speed": "WSPD"})
    for label, speed in ("WSPD#1", 5), ("wspd#2", 6):
        assert listed(read(text, columns={"wind_speed": label}))["wind_speed"] == [speed]


def test_a_unit_may_carry_a_factor(read, listed):
    prose = (
        "HH = time (hour) of the wind speed\nFF = mean wind speed (in 0.1 m/s) in the period\n\n"
    )
    text = (
        prose + "# STN,YYYYMMDD, HH, FF\n\n" + "".join(f"1,20240313,{h},3{h}\n" for h in range(4))
    )
    with pytest.raises(InputError, match=r"speak of 0.1 m/s. Add --unit wind_speed="):
        read(text)
    records = listed(read(text, units={"wind_speed": "0.1 m/s"}))
    assert (records["time"][1], records["wind_speed"][1]) == ("2024-03-13T01:00", 3.1)
    named = read(hourly("wind speed (0.1 m/s),Hs (0.01 m)", "31,150"))
    assert named.to_dataarray().values.ravel().tolist() == [3.1, 1.5]
    assert "anemometer_height" not in named.attrs


@pytest.mark.parametrize(
    ("options", "option"),
    [
        ({"station": "A"}, "--station"),
        ({"position": (55, 3)}, "--position"),
        ({"period_kind": "tz"}, "--period-kind"),
        ({"anemometer_height": 5}, "--anemometer-height"),
        ({"units": {"wind_speed": "kn"}}, "--unit wind_speed"),
        ({"conventions": {"wave_direction": "to"}}, "--convention wave_direction"),
        ({"bad_flags": ["1"]}, "--bad-flag 1"),
        ({"time_zone": "+01:00"}, "--time-zone"),
        ({"date_order": "dmy"}, "--date-order"),
        ({"columns": {"wind_u": "a"}}, "--column wind_u"),
    ],
)
def test_an_option_that_cannot_take_effect_is_an_error(read, options, option):
    with pytest.raises(InputError, match=f"{option} has no effect"):
        read("time,hs,a\n2024-03-13T00:00Z,1,2\n", **options)


def test_a_bulletin_is_said_to_be_of_no_known_format(read):
    rows = "".join(f" | 12 {hour:2} | 1.10 13.0 290 |\n" for hour in range(20))
    with pytest.raises(InputError, match="its format is not known"):
        read(f" | day hour | Hs Tp dir |\n{rows}  Tp : Peak period of each wave field\n")


def test_a_refusal_of_several_stations_can_be_followed(read, listed):
    text = "time,rig,hs\n2024-03-13,A,1\n2024-03-13,B,2\n"
    with pytest.raises(InputError, match="--column station=NAME"):
        read(text)
    assert listed(read(text, columns={"station": "rig"}, station="B"))["wave_height"] == [2]


@pytest.mark.parametrize(
    ("text", "message", "options", "values"),
    [
        (hourly("hs", "125", "140"), "--unit", {"units": {"wave_height": "cm"}}, [1.25, 1.4]),
        (hourly("hs", "88", "88", "2"), "--missing", {"missing": [88]}, [None, None, 2]),
        (hourly("hs,H", "88,1"), "--column", {"columns": {"wave_height": "H"}}, [1]),
        (hourly("H", "1"), "--column wave_height", {"columns": {"wave_height": "H"}}, [1]),
        (hourly("hs (yd)", "1"), "--unit", {"units": {"wave_height": "0.9144 m"}}, [0.914]),
        (
            hourly("wdir", "3.1", "0", "0"),
            "--unit",
            {"units": {"wind_direction": "deg"}},
            [3.1, 0, 0],
        ),
        (
            "Directions: going to\n" + hourly("wdir", "10"),
            "--convention",
            {"conventions": {"wind_direction": "to"}},
            [190],
        ),
    ],
)
def test_a_remedy_leads_to_the_right_values(read, listed, text, message, options, values):
    with pytest.raises(InputError, match=message):
        read(text)
    assert list(listed(read(text, **options)).values())[1:] == [values]


def test_of_a_repeated_time_the_good_value_is_kept(read, listed):
    text = "time,hs,qc\n2024-03-13 00:00,9,4\n2024-03-13 00:00,1,1\n"
    assert listed(read(text, bad_flags=["4"]))["wave_height"] == [1]


@pytest.mark.parametrize("odd", ["5,1,2", "2"])
def test_one_row_of_the_wrong_length_is_left_out_and_noted(read, listed, odd):
    records = read(hourly("wspd,hs", "5,1", odd, "7,3"))
    assert listed(records)["wave_height"] == [1, 3]
    assert any("line 3 has" in note for note in records.attrs["notes"])


def test_rows_may_all_drop_their_empty_last_cells(read, listed):
    assert listed(read(hourly("wspd,hs", "5,1", "6", "7", "8")))["wind_speed"] == [5, 6, 7, 8]


def test_a_depth_is_a_sensors_where_it_is_shallow_or_layered(read, listed):
    assert "depth" not in read(hourly("hs,depth", "1,0.5"))
    rows = [f"2024-03-13 0{hour}:00,{depth},{depth / 20}" for hour in range(3) for depth in (20, 5)]
    records = listed(read("\n".join(["time,depth,current_speed", *rows])))
    assert records["current_speed"] == [0.25] * 3
    assert "depth" not in records


def test_waves_against_strong_winds_need_their_convention_stated(read, listed):
    text = hourly("wind_speed,wind_direction,wave_direction", *["14,270,95"] * 6)
    with pytest.raises(InputError, match=r"against 100%.*--convention wave_direction=to"):
        read(text)
    assert listed(read(text, conventions={"wave_direction": "to"}))["wave_direction"][0] == 275
    assert listed(read(text, conventions={"wave_direction": "from"}))["wave_direction"][0] == 95
    assert listed(read(text.replace(",14,", ",3,")))["wave_direction"][0] == 95


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (hourly("wspd,hs", *["5,5,1,5"] * 3), {}, "line 2 has 5 cells.*decimal comma"),
        (hourly("hs", "125", "131", "140"), {}, "impossible as wave_height in m.*--unit"),
        (hourly("current_speed", "12"), {}, "impossible as current_speed"),
        (hourly("wind_speed", *["25"] * 200), {}, "median, 25, is too high.*--unit"),
        ("Wind in knots\n" + CLEAN, {}, "speak of knots.*--unit wind_speed"),
        (CLEAN + "Wind in knots\n", {}, "speak of knots"),
        ("Directions: going to\n" + CLEAN, {}, "going to.*--convention wind_direction"),
        ("time,wspd,time,hs\n2024-03-13,5,2024-03-14,1\n", {}, "several columns are named 'time'"),
        ("date,time,hs\n2024-03-13,0:00,1\n,1:00,2\n,2:00,3\n", {}, "line 3, have no date"),
        (hourly("wind_direction", "3.1", "4.7", "0.2"), {}, "radians"),
        (hourly("wind_speed (furlongs)", "3"), {}, "'furlongs' is not a unit"),
        (hourly("hs,hs", "1,2"), {}, "two different columns are named 'hs'"),
        (hourly("temperature", "12"), {}, "holds no wind, waves or current.*'temperature'"),
        (hourly("hs", "", "99"), {}, "no usable values in 'hs'"),
        ("\n".join(ROWS), {}, "holds no wind"),
        (HEADER, {}, "no rows"),
        ("#YY MM DD hh mm WDIR WSPD GST\n", {}, "no rows"),
        (CLEAN, {"columns": {"wave_period": "T"}}, "no column is named 'T'"),
        (CLEAN, {"units": {"wind_speed": "m"}}, "'m' is not one of m/s, knots"),
        (CLEAN, {"anemometer_height": 0}, "must be from 1 to 300"),
        (CLEAN, {"time_zone": "Mars"}, "no time zone"),
    ],
)
def test_what_is_doubtful_is_refused_with_cause_and_remedy(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(CLEAN)),
            st.integers(0, 12),
            st.text(',;\t \n"#-:.09eTx(', max_size=3),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_a_mangled_file_gives_sound_records_or_a_message(tmp_path_factory, edits):
    text = CLEAN
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "mangled.csv"
    path.write_text(text, encoding="utf-8")
    try:
        records = weather_data.read(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert weather_data.summarise(records)["records"] <= len(ROWS) + 1


@pytest.mark.parametrize(
    "header",
    [
        "time,Wind speed,Direction,Wave height,Period,Direction",
        "time,U10,Udir,Hs,Tp,Dir",
        "time,TWS (m/s),TWD,Hs (mtr),Peak Period (s),Mean Direction (deg)",
        "time,WS_ms_Avg,wind_deg,wave_ht_sig,perpw,dirpw",
        "time,wnd,wind_bearing,Hs total sea (m),Tp total sea (s),Wave dir (deg cw from N)",
    ],
)
def test_headers_as_people_and_loggers_write_them(read, header):
    records = read(f"{header}\n2024-03-01 00:00,8,South-West,1.5,7,240\n")
    assert records.to_dataarray().values.ravel().tolist() == [8, 225, 1.5, 7, 240]


def test_bare_directions_that_stand_before_their_subjects_are_not_guessed(read):
    records = read("time,Direction,Hs,Direction,Wind\n2024-03-01,240,1.5,225,8\n")
    assert list(records) == ["wind_speed", "wave_height"]


def test_aligned_columns_may_have_spaces_in_their_names(read):
    records = read(
        "Time              Wind speed (kn)  Hs (m)\n2024-03-01 06:00  36               1.5\n"
    )
    assert (records.wind_speed.item(), records.wave_height.item()) == (18.52, 1.5)
    assert records.time.dt.hour.item() == 6


def test_a_column_that_may_hold_a_lacking_variable_is_named(read):
    notes = read("time,Hs,T (s),Temp\n2024-03-01,1.5,7,9\n").attrs["notes"]
    assert "'T (s)' is not read. If it is wave_period, add --column wave_period=NAME." in notes


def test_components_from_different_heights_are_refused_until_a_pair_is_chosen(read, listed):
    text = hourly("u10,u100,v100", "1,3,4")
    with pytest.raises(InputError, match="--column wind_u=NAME --column wind_v=NAME"):
        read(text)
    assert listed(read(text, columns={"wind_u": "u100", "wind_v": "v100"}))["wind_speed"] == [5]
