import numpy as np
import pandas as pd
import pytest

import dpsim
from weather_data import InputError
from weather_data.clock import MINUTE, to_tick

STILL = np.zeros(300, complex)


def sample(log):
    return {name: each[0] for name, each in log.read(log.start + MINUTE, log.stop).items()}


def test_columns_are_read_by_their_names_and_units(ship, imported):
    slow = np.where(np.arange(300) % 60, np.nan, 7.0)
    columns = {
        "Heading (deg)": 90 + np.arange(300) % 2 / 50,
        "Wind speed [kn]": 20,
        "Wind direction": "SE",
        "Hs (ft)": slow,
        "Tz": slow,
        "Current speed (m/s)": 0.5,
        "Current direction (from)": 10,
        "roll": -1.5,
        "Winch load (t)": 12345.6,
        "Remark": "CTD down",
    }
    log = imported(ship.table("log.csv", STILL, **columns))
    expected = {
        "gyro_heading": 90,
        "anemometer_speed": 10.3,
        "anemometer_angle": 45,
        "measured_wave_height": 2.13,
        "measured_wave_period": 9.84,
        "measured_current_direction": 190,
        "mru_roll": -1.5,
        "winch_load": 12345.6,
    }
    assert {name: sample(log)[name] for name in expected} == pytest.approx(expected, abs=0.06)
    assert log.channels["winch_load"]["unit"] == "t"
    assert any("'Remark'" in note and "Left out" in note for note in log.notes)


def test_metres_are_mapped_and_give_no_place(ship, imported, tmp_path):
    north = 6_650_000 + np.where(np.arange(900) < 800, 0, 4.0) + np.arange(900) % 2 / 20
    rows = {"Zeit": ship.times(900).strftime("%d.%m.%Y %H:%M:%S"), "Y": north, "X": 500_000}
    pd.DataFrame(rows).to_csv(tmp_path / "utm.csv", sep=";", decimal=",", index=False)
    log = imported(tmp_path / "utm.csv", columns={"north": "Y", "east": "X"}, time_zone="+02:00")
    assert log.start == to_tick("2024-05-28T21:40")
    assert log.origin is None and log.stations[0].latitude is None
    assert log.read(log.stop - 10, log.stop)["gps_north"][0] == pytest.approx(4, abs=0.1)


def test_numbered_columns_are_sensors_of_their_own(ship, imported):
    latitude, longitude = ship.degrees(STILL + 10)
    log = imported(ship.table("log.csv", STILL, lat2=latitude, lon2=longitude, hdg=90))
    assert [each.name for each in log.vessel.references] == ["GNSS", "GNSS 2"]
    assert (log.vessel.references[1].x, log.vessel.references[1].y) == pytest.approx(
        (0, -10), abs=0.1
    )


def test_a_logs_own_export_gives_back_what_the_bridge_saw(small_log, imported, tmp_path):
    span = small_log.start, small_log.start + 20 * MINUTE
    dpsim.export(small_log, tmp_path / "log.csv", *span)
    log = imported(tmp_path / "log.csv", vessel=small_log.vessel)
    names = "gps_east", "gyro_heading", "anemometer_speed", "thruster_2_feedback", "measured_depth"
    for name in (*names, "measured_current_speed", "power"):
        ours, theirs = (each.read(*span, [name])[name] for each in (log, small_log))
        np.testing.assert_allclose(ours, theirs, atol=0.06, err_msg=name)


@pytest.mark.parametrize(
    "columns, options, message",
    [
        ({"latitude": 6000.5}, {}, "line 2, column 'latitude': '6000.5' is no latitude in decimal"),
        ({"heading": "abc"}, {}, "line 2, column 'heading'"),
        ({"setpoint_north": 1}, {}, "none of setpoint_east"),
        ({"Hs (cubits)": 1}, {}, "--unit wave_height"),
        ({}, {"columns": {"heading": "HDG"}}, "--column heading has no effect"),
        ({}, {"columns": {"bearing": "HDG"}}, "--column: 'bearing'"),
        ({}, {"units": {"wind_speed": "knots"}}, "--unit wind_speed has no effect"),
        ({"time": pd.date_range("2024-01-01", periods=300, freq="min")}, {}, "60 s apart"),
    ],
)
def test_a_mistake_is_named(ship, imported, columns, options, message):
    with pytest.raises(InputError, match=message):
        imported(ship.table("log.csv", STILL, **columns), **options)


def test_empty_cells_zeros_and_missing_codes_are_no_positions(ship, imported):
    path = ship.table("log.csv", STILL)
    rows = pd.read_csv(path)
    for first, value in (100, np.nan), (150, 0), (200, -999):
        rows.loc[first : first + 9, ["latitude", "longitude"]] = value
    rows.to_csv(path, index=False)
    log = imported(path, missing=[-999])
    drift = log.read(log.start, log.stop, ["gps_drift"])["gps_drift"]
    assert np.isnan(drift[[210, 310, 410]]).all() and np.nanmax(drift) < 0.3


def test_a_long_table_is_read_in_blocks_and_its_lines_keep_their_numbers(
    ship, imported, monkeypatch
):
    path = ship.table("log.csv", STILL, heading=90 + np.arange(300) % 2, load=np.arange(300))
    path.write_text("Cruise 7\n\n" + path.read_text())
    expected = imported(path).window().load()
    monkeypatch.setattr("dpsim.importing.files._BLOCK", 5000)
    assert imported(path).window().identical(expected)
    path.write_text(path.read_text().replace(",90,250", ",east,250"))
    with pytest.raises(InputError, match="line 254, column 'heading'"):
        imported(path)


def test_rows_under_a_later_header_keep_to_it_in_every_block(ship, imported, monkeypatch):
    monkeypatch.setattr("dpsim.importing.files._BLOCK", 3000)
    rows = pd.read_csv(path := ship.table("log.csv", STILL))
    swapped = rows[100:][["time", "longitude", "latitude"]]
    path.write_text(rows[:100].to_csv(index=False) + swapped.to_csv(index=False))
    drift = imported(path).window(names=["gps_drift"])["gps_drift"]
    assert drift.count() > 590 and drift.max() < 0.3


def test_a_station_on_the_date_line_is_one_place(ship, imported):
    longitude = np.where(np.arange(300) % 2, 179.999999, -179.999997)
    log = imported(ship.table("log.csv", STILL, longitude=longitude))
    assert "-179.9999990" in log.notes[0]
    assert log.window(names=["gps_drift"])["gps_drift"].max() < 0.4


def test_signed_directions_and_a_height_of_the_sea_floor_are_read_as_weather_is(ship, imported):
    log = imported(ship.table("log.csv", STILL, wave_direction=-30, depth=-80, Hs=[2, 99] * 150))
    names = "measured_wave_direction", "measured_depth", "measured_wave_height"
    assert [sample(log)[name] for name in names] == pytest.approx([330, 80, 2])
