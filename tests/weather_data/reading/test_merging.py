import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import weather_data
from weather_data import VARIABLES, InputError
from weather_data.variables import make_records


def hourly(name, hours, value, minute=0):
    return f"time,{name}\n" + "".join(f"2024-03-13 {h:02}:{minute:02},{value}\n" for h in hours)


def test_files_join_by_time_and_by_variable(read, listed):
    records = listed(
        read(hourly("hs", [2, 3], 2), hourly("hs", [0, 1], 1), hourly("wspd", [1], 5, 30))
    )
    assert records["wave_height"] == [1, 1, None, 2, 2]
    assert records["wind_speed"] == [None, None, 5, None, None]


def test_a_later_file_fills_the_gaps_of_an_earlier_and_no_more(read):
    records = read(hourly("hs", [0, 1, 2, 5, 6], 1), hourly("hs", range(7), 2, minute=30))
    assert records.wave_height.dropna("time").values.tolist() == [1, 1, 1, 2, 2, 2, 1, 1, 2]
    assert any("3 values of wave_height in" in note for note in records.attrs["notes"])


def test_an_option_overrules_one_file_but_among_several_only_fills_in(read, listed):
    stated, silent = hourly("wspd (m/s)", [0], 10), hourly("wspd", [1], 10)
    assert listed(read(stated, units={"wind_speed": "knots"}))["wind_speed"] == [5.144]
    assert listed(read(stated, silent, units={"wind_speed": "knots"}))["wind_speed"] == [10, 5.144]


def test_a_unit_meant_for_another_file_leaves_a_converted_one_alone(read, saved, tmp_path):
    weather_data.write(read(hourly("wspd", [0], 10)), tmp_path / "a.csv")
    files = [tmp_path / "a.csv", saved(hourly("wspd", [1], 36))]
    assert weather_data.read(files, units={"wind_speed": "km/h"}).wind_speed.values.tolist() == [
        10,
        10,
    ]


def test_winds_from_different_heights_are_brought_to_one(read, listed):
    # ISO 19901-1: 10 m/s at 10 m is 10 (1 + 0.0573 sqrt(2.5) ln 10) = 12.086 m/s at 100 m.
    records = read(hourly("wind_speed_100m", [0], 12.086), hourly("wind_speed_10m", [1], 10))
    assert listed(records)["wind_speed"] == [10, 10]
    assert records.attrs["anemometer_height"] == 10


def but_files(records):
    return records.assign_attrs(files=[])


@pytest.mark.parametrize("suffix", [".csv", ".nc"])
def test_a_converted_file_reads_back_with_all_that_was_known(read, tmp_path, suffix):
    rows = "".join(f'2024-03-13 0{h}:00,"=A, ""1""",30,270,90,5,9,{h}\n' for h in range(6))
    text = "time,station,wspd (kn),wdir,mwd,Tz,hs,hs_qc\n" + rows
    records = read(
        text,
        conventions={"wave_direction": "from"},
        anemometer_height=4,
        depth=3,
        max_gap=2,
        bad_flags=["3", "4"],
    )
    weather_data.write(records, tmp_path / f"a{suffix}")
    again = weather_data.read(tmp_path / f"a{suffix}")
    xr.testing.assert_identical(but_files(again), but_files(records))
    assert weather_data.is_converted(tmp_path / f"a{suffix}")


def test_a_converted_file_of_a_newer_version_is_refused(read, saved, tmp_path):
    weather_data.write(read(hourly("hs", [0], 1)), tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text(encoding="utf-8")
    with pytest.raises(InputError, match="newer dpwatch"):
        weather_data.read(saved(text.replace('version"":1', 'version"":2')))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data(), st.sampled_from([".csv", ".nc"]))
def test_any_records_survive_writing_and_reading(tmp_path_factory, data, suffix):
    ticks = sorted(data.draw(st.sets(st.integers(-(10**9), 4 * 10**9), min_size=1, max_size=5)))
    values = {}
    for name in data.draw(st.sets(st.sampled_from(list(VARIABLES)), min_size=1)):
        kind = VARIABLES[name]
        value = st.floats(kind.lowest, kind.highest - 1e-3) | st.sampled_from(
            [kind.lowest, min(99.9, kind.highest), min(9999, kind.highest - 1)]
        )
        rest = st.lists(value | st.just(np.nan), min_size=len(ticks) - 1, max_size=len(ticks) - 1)
        values[name] = np.round([data.draw(value), *data.draw(rest)], 6).astype(float)
    records = make_records((np.array(ticks) * 500).astype("datetime64[ms]"), values)
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    weather_data.write(records, path)
    xr.testing.assert_equal(weather_data.read(path), records)
