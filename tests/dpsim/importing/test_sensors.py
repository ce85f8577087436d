import gzip

import numpy as np
import pytest

import dpsim
from dpsim.log.channels import SensorState, Status, has_bits
from dpsim.nmea.geodesy import facing
from dpsim.vessel.sensors import Gyro, PositionReference
from weather_data import InputError
from weather_data.clock import MINUTE, SECOND, to_tick

STILL = np.zeros(900, complex)
TURNING = np.interp(np.arange(900), [0, 300, 800], [350, 350, 440])


def read(log, *names):
    samples = log.read(log.start, log.stop, names)
    return [samples[name] for name in names] if len(names) > 1 else samples[names[0]]


def turning_ship(ship):
    bow, stern = 12 - 3j, -8 + 2j
    return [
        ship.write("bow.log", ship.fixes(bow * facing(TURNING))),
        ship.write("stern.log", ship.fixes(stern * facing(TURNING))),
        ship.write("gyro_1.log", ship.headings(TURNING)),
        ship.write("gyro_2.log", ship.headings(TURNING + 1.1)),
    ]


def test_a_turn_on_the_spot_shows_where_the_antennas_sit_and_is_no_drift(ship, imported):
    log = imported(*turning_ship(ship))
    places = [complex(each.x, each.y) for each in log.vessel.references]
    assert places == pytest.approx([12 - 3j, -8 + 2j], abs=0.1)
    assert [each.name for each in log.vessel.gyros] == ["gyro 1", "gyro 2"]
    assert log.vessel.gyros[1].offset == pytest.approx(1.1, abs=0.02)
    assert np.nanmax(read(log, "gps_drift")) < 0.4
    assert log.vessel.unknown and not log.simulated and len(log.stations) == 1
    assert not any(channel["truth"] for channel in log.channels.values())
    assert type(dpsim.open_log(log.path)) is dpsim.ShipLog


def test_the_vessel_file_places_the_sensors_that_it_names(ship, imported):
    stern, bow = (
        PositionReference(name=name, kind="gnss", x=x, y=y)
        for name, x, y in [("Stern", -8, 2), ("Bow", 12, -3)]
    )
    gyros = Gyro(name="Port"), Gyro(name="Starboard", offset=1)
    vessel = dpsim.load_vessel().model_copy(update={"references": (stern, bow), "gyros": gyros})
    log = imported(*turning_ship(ship), vessel=vessel)
    assert (log.vessel.references, log.vessel.gyros) == (vessel.references, gyros)
    assert "gyro 2 is taken as Starboard, by its order." in log.notes
    assert np.nanmax(read(log, "gps_drift")) < 0.4
    assert (log.stations[0].latitude, log.stations[0].longitude) == pytest.approx((60, 5), abs=1e-6)


def test_a_creep_of_one_receiver_is_caught_before_it_reaches_3_m(ship, imported):
    creep = np.maximum(np.arange(900) - 400, 0) / 60
    files = [ship.write(f"gps{n}", ship.fixes(STILL + n + creep * (n == 2))) for n in range(3)]
    log = imported(*files, ship.write("gyro", ship.headings(np.zeros(900))))
    caught = has_bits(read(log, "reference_3_state"), SensorState.DISPUTED).argmax()
    assert 0.5 < creep[caught // SECOND] < 3
    assert np.nanmax(read(log, "gps_drift")) < 1


def test_a_lost_fix_a_bad_checksum_and_a_gap_are_missing(ship, imported):
    fixes = ship.fixes(STILL)
    far = ship.fixes(STILL + 500)
    fixes[100:110] = [each.replace(",E,2,", ",E,0,") for each in far[100:110]]
    fixes[300:360] = [""] * 60
    path = ship.write("gps", fixes)
    lines = path.read_text().splitlines()
    lines[200:210] = [line.replace(",N,00", ",N,01") for line in lines[200:210]]
    path.write_text("\n".join([*lines, lines[-1][:58]]))
    log = imported(path)
    drift, own, status = read(log, "gps_drift", "reference_1_north", "status")
    for first, last in (100, 110), (200, 210), (300, 360):
        gap = slice(first * SECOND - 1, last * SECOND)
        assert np.isnan(drift[gap]).all() and np.isnan(own[gap]).all()
        assert has_bits(status[gap], Status.GPS_DROPOUT).all()
    assert np.nanmax(drift) < 0.3 and np.isfinite(drift).sum() > 800 * SECOND
    assert "Left out: 10 damaged sentences in gps." in log.notes


def test_a_ship_under_way_raises_no_alert_and_has_no_station(ship, imported):
    track = ship.track((0, 0), (15, 4000 + 1000j))
    log = imported(ship.write("all", ship.fixes(track), ship.headings(np.full(900, 14.0))))
    north, state, status = read(log, "gps_north", "reference_1_state", "status")
    assert not log.stations and has_bits(status, Status.OFF_STATION).all()
    assert (state[10 * SECOND : -4] == SensorState.SELECTED).all()
    np.testing.assert_allclose(np.diff(north[20:-4:2]), 4000 / 900, atol=0.3)


def test_coarse_readings_of_a_ship_at_rest_are_not_frozen(ship, imported):
    fixes = [each[:20] + ",N,00500.000,E,1,9,,,M,,M,," for each in ship.fixes(STILL + 0.5)]
    log = imported(ship.write("all", fixes, ["HCHDT,179,T"] * 900))
    assert all((each[:-4] == 1).all() for each in read(log, "reference_1_state", "gyro_1_state"))


def test_a_sensors_daily_files_are_one_sensor(ship, imported):
    fixes, headings = ship.fixes(STILL), ship.headings(np.zeros(900))
    files = [ship.write("gps", fixes)]
    for number in 1, 2:
        files.append(ship.write(f"gyro{number}-2024-05-29", [""] * 450 + headings[450:]))
        files.append(ship.write(f"gyro{number}-2024-05-28", headings[:450] + [""] * 450))
    log = imported(*files, files[0])
    assert [each.name for each in log.vessel.gyros] == ["gyro1", "gyro2"]
    assert len(log.vessel.references) == 1
    assert np.isfinite(read(log, "gyro_2_heading")[:-2]).all()


def test_two_receivers_that_nothing_tells_apart_are_refused(ship, imported):
    with pytest.raises(InputError, match="two receivers"):
        imported(ship.write("mixed", ship.fixes(STILL), ship.fixes(STILL + 12)))


def test_receivers_of_two_ships_are_refused(ship, imported):
    with pytest.raises(InputError, match="not on one ship"):
        imported(ship.write("a", ship.fixes(STILL)), ship.write("b", ship.fixes(STILL + 900)))


def test_a_transponder_confirms_the_position_and_other_readings_get_their_channels(ship, imported):
    track = ship.track((7, 0), (8, 3 + 2j))
    to_target = (20 + 30j - track) * facing(-90)
    said = ["SDDPT,60,5", "VDVBW,1,0,A,0,0,A", "IITRD,1,50,P,,V,"]
    kinds = [[each] * 900 for each in (*said, "IITRD,4,100,P,-20,P,45", "PRDID,1,-2,")]
    kinds.append([f"PSIMSSB,,B01,A,,C,H,F,{t.imag:.2f},{t.real:.2f},60,1,N,," for t in to_target])
    kinds.append(["WIMWV,30,R,20,N,A", "WIMWV,30,R,20.1,N,A"] * 450)
    path = ship.write("all", ship.fixes(track), ship.headings(np.full(900, 90.0)), *kinds)
    log = imported(path, vessel="paper")
    now = {name: each[0] for name, each in log.read(log.stop - 10, log.stop).items()}
    expected = {
        "anemometer_speed": 10.3,
        "anemometer_angle": 30,
        "measured_depth": 65,
        "measured_current_speed": 0.514,
        "measured_current_direction": 270,
        "mru_roll": -2,
        "thruster_3_feedback": 25,  # the first at the bow
        "thruster_2_feedback": -20,  # the second at the stern
        "thruster_2_angle_feedback": 45,
        "reference_2_north": 3,
        "reference_2_east": 2,
        "reference_2_state": 1,
    }
    assert {name: now[name] for name in expected} == pytest.approx(expected, abs=0.25)
    assert "thruster_3_feedback" not in imported(path).channels


@pytest.mark.parametrize("name", ["packed.gz", "packed.1", "wide.txt"])
def test_a_packed_or_utf_16_file_reads_as_the_plain_one(ship, imported, name):
    plain = ship.write("plain", ship.fixes(STILL[:200]))
    expected, text = read(imported(plain), "gps_north"), plain.read_text()
    content = gzip.compress(text.encode()) if name.startswith("packed") else text.encode("utf-16")
    plain.with_name(name).write_bytes(content)
    np.testing.assert_array_equal(read(imported(plain.with_name(name)), "gps_north"), expected)


def test_a_file_without_dates_needs_one_and_a_stray_date_is_left_out(ship, imported):
    path = ship.write("gps", ship.fixes(STILL))
    lines = path.read_text().splitlines()
    with pytest.raises(InputError, match="--date has no effect"):
        imported(path, date="2020-01-02")
    path.write_text("\n".join([*lines, lines[-1].replace("2024", "2090", 1)]))
    assert imported(path).stop == to_tick("2024-05-28T23:55")
    path.write_text("\n".join(line[21:] for line in lines))
    with pytest.raises(InputError, match="gps: No line gives a date"):
        imported(path)
    assert imported(path, date="2020-01-02").start == to_tick("2020-01-02T23:40")


def test_files_without_a_position_say_what_they_hold_and_leave_the_old_log(ship, imported):
    old = imported(ship.write("gps", ship.fixes(STILL[:200])))
    other = ship.folder / "wind"
    other.write_text("2024-05-28T20:00:08Z WXTS SR0,Dm=208D,Sn=4.4M\n" * 30)
    with pytest.raises(InputError, match=r"(?s)no valid position.*900 readings of heading.*wind"):
        imported(ship.write("gyro", ship.headings(np.zeros(900))), other)
    assert dpsim.open_log(old.path).stop == old.start + 4 * MINUTE


def test_lines_out_of_order_give_the_same_log(ship, imported, monkeypatch):
    monkeypatch.setattr("dpsim.importing.files._BLOCK", 5000)
    path = ship.write("gps", ship.fixes(STILL))
    expected, lines = read(imported(path), "reference_1_east"), path.read_text().splitlines()
    path.write_text("\n".join(lines[500:] + lines[:520]))
    np.testing.assert_array_equal(read(imported(path), "reference_1_east"), expected)
