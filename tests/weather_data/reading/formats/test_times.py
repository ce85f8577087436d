from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weather_data import InputError
from weather_data.reading import formats
from weather_data.reading.options import Options

RIGHT = ["2024-03-12T23:00", "2024-03-13T13:30"]


def table(names, *rows):
    return "".join(
        f"{row};{height}\n"
        for row, height in zip([names, *rows], ["hs", *range(1, 99)], strict=False)
    )


@pytest.mark.parametrize(
    "cells",
    [
        ("time", "2024-03-12T23:00:00Z", "2024-03-13T13:30:00Z"),
        ("time", "2024-03-13 00:00+01:00", "2024-03-13 08:30 -0500"),
        ("time", "2024-03-12 23:00 UTC", "2024-03-13 14:30 GMT+1"),
        ("time", "2024-03-12T23:00:00.000000000", "2024-03-13T13:29:59.999"),
        ("Timestamp", "12/03/2024 23:00", "13/03/2024 13:30"),
        ("Date/Time", "3/12/2024 11:00 PM", "3/13/2024 1:30\u202fpm"),
        ("Dato", "12.03.2024 23.00", "13.03.2024 13.30"),
        ("datetime", "12/03/24 23:00", "13/03/24 13:30"),
        ("time", "12-Mar-24 23:00", "13-Mar-24 13:30"),
        ("time", "Tuesday, March 12, 2024 11:00 PM", "Wednesday, March 13th, 2024 1:30 PM"),
        ("time", "2024/3/12 23:00", "13/03/2024 13:30"),
        ("time", "202403122300", "202403131330"),
        ("time", "20240312T230000Z", "20240313T133000Z"),
        ("time", "45363,95833", "45364,5625"),
        ("time", "1710284400", "1710336600"),
        ("time", "1710284400000", "1710336600000"),
        ("time (hours since 2024-03-12 00:00)", "23", "37.5"),
        ("Time (GMT+01:00)", "2024-03-12 24:00", "2024-03-13 14:30"),
        ("Time (Europe/Oslo)", "2024-03-13 00:00", "2024-03-13 14:30"),
        (
            "time (local);time (UTC)",
            "2024-03-13 00:00;2024-03-12 23:00",
            "2024-03-13 14:30;2024-03-13 13:30",
        ),
        ("", "2024-03-12 23:00", "2024-03-13 13:30"),
        ("Date;Time", "12.03.2024;23:00", "13.03.2024;13:30:00"),
        ("Time;Date", "11:00 PM;2024-03-12 00:00:00", "1:30 PM;2024-03-13 00:00:00"),
        ("date;time", "20240312;2300", "20240313;1330"),
        ("date;time", "45363;0,958333", "45364;0,5625"),
        ("time;date", "230000;2024-03-12", "133000;2024-03-13"),
        ("date;time", "12.03.2024;23.00.00", "13.03.2024;13.30.00"),
        ("date;hour;minute", "2024-03-12;23;0", "2024-03-13;13;30"),
        ("Year;Month;Day;Time", "2024;3;12;23:00", "2024;3;13;13:30"),
        ("day;month;year;hour;min", "12;3;2024;23;0", "13;3;2024;13;30"),
        ("time;TimeOffset", "2024-03-12 15:00;-08:00", "2024-03-13 06:30;-07:00"),
        ("time;utc_offset", "2024-03-13 00:00;1", "2024-03-13 13:30;0"),
        ("time;Time zone", "2024-03-13 00:00;Europe/Oslo", "2024-03-13 14:30;Europe/Oslo"),
        ("yyyy;mm;dd;hh;mm", "2024;3;12;23;0", "2024;3;13;13;30"),
    ],
    ids=lambda cells: cells[1],
)
def test_times_read_the_same_however_they_are_spelt(read, listed, cells):
    assert listed(read(table(*cells)))["time"] == RIGHT


def test_day_and_month_that_could_be_swapped_need_the_option(read, listed):
    text = table("time", "01/03/2024 10:00", "01/03/2024 11:00")
    with pytest.raises(InputError, match=r"line 2.*two different dates.*--date-order"):
        read(text)
    assert listed(read(text, date_order="dmy"))["time"][0] == "2024-03-01T10:00"
    assert listed(read(text, date_order="mdy"))["time"][0] == "2024-01-03T10:00"
    assert listed(read(text.replace("time", "time (mm/dd/yyyy)")))["time"][0] == "2024-01-03T10:00"


@pytest.mark.parametrize("second", ["02/03/2024 00:00", "03/02/2024 00:00"])
def test_records_that_run_through_midnight_show_their_order(read, listed, second):
    first = "01/03/2024 23:00" if second.startswith("02") else "03/01/2024 23:00"
    assert listed(read(table("time", first, second)))["time"] == [
        "2024-03-01T23:00",
        "2024-03-02T00:00",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("time", "13/03/2024 10:00", "03/14/2024 11:00"), "line 3.*order of the rows above"),
        (table("time", "2024-02-28 10:00", "2024-02-30 10:00"), "line 3"),
        (table("time", "2024-02-28 10:00", "2024-02-28 25:00"), "line 3.*time of day"),
        (table("time", "0024-02-28 10:00"), "line 2"),
        (table("year;month;day;hour", "2024;13;1;0"), "line 2: '2024 13 1' is not a date"),
        (table("date;time", "2024-03-01;13.5"), "decimal hours"),
        (table("time", "0", "3600"), "--column time=NAME"),
        (table("Time(norwegian mean time)", "01.03.2024 10:00"), "--time-zone"),
        (table("time (local)", "2024-03-01 10:00"), "--time-zone"),
        (table("time", "2024-03-01 10:00 CET"), "'CET'.*--time-zone"),
        (table("time;timezone", "2024-03-01 10:00;EST"), "'EST'.*--time-zone"),
        ("All times are local time\n" + table("time", "2024-03-01 10:00"), "--time-zone"),
        (table("time;timezone", "2024-03-01 10:00;+8"), "--time-zone"),
        (table("time", "2024-03-01-05-10"), "--time-format"),
        (table("time", *["2024-03-01"] * 24), "more than once with different values"),
    ],
)
def test_doubtful_times_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_hours_and_minutes_just_after_midnight_are_not_hours(read, listed):
    assert listed(read(table("date;time", "2024-03-13;0010")))["time"] == ["2024-03-13T00:10"]


def test_a_zone_named_above_the_table_is_used(read, listed):
    records = read("Time zone;UTC-3\n\n" + table("time", "2024-03-01 10:00"))
    assert listed(records)["time"] == ["2024-03-01T13:00"]


@pytest.mark.parametrize("direction", [1, -1])
def test_the_hour_that_comes_twice_in_autumn_is_told_apart_by_order(read, listed, direction):
    rows = [f"2024-10-27 0{hour}:00;{n}\n" for n, hour in enumerate([1, 2, 2, 3], 1)]
    records = listed(read("time;hs\n" + "".join(rows[::direction]), time_zone="europe/oslo"))
    assert [time[-5:] for time in records["time"]] == ["23:00", "00:00", "01:00", "02:00"]
    assert records["wave_height"] == [1, 2, 3, 4]


def test_a_time_that_the_zone_skips_shows_that_the_zone_is_wrong(read):
    with pytest.raises(InputError, match="02:30:00 does not exist in Europe/Oslo"):
        read(table("time", "2024-03-31 02:30"), time_zone="Europe/Oslo")
    fixed = read(table("time", "2024-03-31 02:30"), time_zone="+01:00")
    assert fixed.time.values[0] == np.datetime64("2024-03-31T01:30")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2045, 1, 1)),
    st.sampled_from([10, 60, 180, 1440]),
    st.integers(1, 40),
    st.sampled_from(
        [
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d/%m/%y",
            "%m-%d-%y",
            "%y-%m-%d",
            "%d.%m.%y",
            "%d %b %Y",
            "%Y%m%d",
        ]
    ),
    st.sampled_from([" %H:%M", " %I:%M:%S %p", "T%H%M"]),
)
def test_times_are_read_right_or_refused_but_never_misread(start, minutes, count, date, clock):
    times = [
        start.replace(second=0, microsecond=0) + timedelta(minutes=minutes * i)
        for i in range(count)
    ]
    text = table("time", *(time.strftime(date + clock) for time in times))
    try:
        with formats.opened("t", text.encode(), Options()) as (source,):
            assert (source.ticks == np.array(times, "datetime64[s]").astype(int) * 2).all()
    except InputError as error:
        assert "--date-order" in str(error)


def test_an_hour_after_a_hyphen_is_not_an_offset(read, listed):
    hours = [f"2014-01-01-{hour:02}" for hour in range(24)]
    found = listed(read(table("time(YYYY-MM-DD-HH)", *hours)))["time"]
    assert found == [f"2014-01-01T{hour:02}:00" for hour in range(24)]


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (("AA;ME;DI;HO;MI", "2024;3;12;23;0", "2024;3;13;13;30"), {}),
        (("jour;heure", "20240312;2300", "20240313;1330"), {}),
        (("an;jour;heure", "24;072;23h00", "24;073;13h30"), {"time_format": "%y %j %Hh%M"}),
    ],
)
def test_times_can_be_named_in_parts(read, listed, cells, options):
    with pytest.raises(InputError, match="--column time=YEAR,MONTH,DAY,HOUR"):
        read(table(*cells))
    columns = {"time": cells[0].replace(";", ",")}
    assert listed(read(table(*cells), columns=columns, **options))["time"] == RIGHT


def test_a_time_of_day_under_an_unknown_name_can_be_added(read, listed):
    text = table("date;klokke", "2024-03-12;22:00", "2024-03-12;23:00")
    with pytest.raises(InputError, match="--column time=DATE,TIME"):
        read(text)
    assert listed(read(text, columns={"time": "date,klokke"}))["time"][1] == RIGHT[0]


def test_an_unknown_spelling_can_be_stated_as_a_pattern(read, listed):
    text = "%\n% Time hs\n% [ ] [cm]\n%\n20240312.230000 150\n20240313.133000 200\n"
    with pytest.raises(InputError, match=r"line 5.*--time-format"):
        read(text)
    assert listed(read(text, time_format="%Y%m%d.%H%M%S")) == {
        "time": RIGHT,
        "wave_height": [1.5, 2],
    }
    with pytest.raises(InputError, match=r"line 5.*does not fit --time-format"):
        read(text, time_format="%Y-%m-%d")
    for pattern in ("%H:%M", "%Y%m%d%Q", "yyyy-mm-dd", "%Y%m%d%d"):
        with pytest.raises(InputError, match="not a strftime pattern"):
            read(text, time_format=pattern)


@pytest.mark.parametrize("pattern", ["%d_%m_%Y", "%d_%m_%Y %H:%M"])
def test_a_pattern_may_cover_the_column_of_the_time_of_day_or_not(read, listed, pattern):
    text = table("date;time", "12_03_2024;23:00", "13_03_2024;13:30")
    assert listed(read(text, time_format=pattern))["time"] == RIGHT


def test_local_times_are_read_once_their_zone_is_stated(read, listed):
    text = table("time", "2024-03-13 00:00 CET", "2024-03-13 14:30 CET")
    assert listed(read(text, time_zone="+01:00"))["time"] == RIGHT


def test_years_of_two_digits_are_from_1950_to_2049(read, listed):
    for cells in ("time", "13-Mar-58", "13-Mar-49"), ("yy;mm;dd", "58;3;13", "49;3;13"):
        assert listed(read(table(*cells)))["time"] == ["1958-03-13T00:00", "2049-03-13T00:00"]
