"""Exported sentences are read back by two programs that are not ours: pynmeagps and gpsd."""

import json
import shutil
import subprocess
from collections import defaultdict
from datetime import time
from functools import reduce
from operator import xor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pynmeagps import NMEAReader

import dpsim
from dpsim.nmea import formatting
from dpsim.nmea.writing import sentences, writable
from dpsim.scenario import Scenario
from dpsim.vessel.sensors import PositionReference
from weather_data import InputError
from weather_data.clock import HOUR, MINUTE, to_tick, to_times

# A degree of latitude and of longitude at 53.324 N on the WGS 84 ellipsoid, in metres.
NORTH, EAST = 111_292.4, 66_632.7


def heard(source, start=None, stop=None, names=None):
    """The tick and the text of each sentence, by its source and its type."""
    text = b"".join(sentences(source, start or source.start, stop or source.stop, names))
    found = defaultdict(list)
    for line in text.decode("ascii").removesuffix("\r\n").split("\r\n"):
        _, tag, sentence = line.split("\\")
        for checked in tag, sentence[1:]:
            assert reduce(xor, checked[:-3].encode()) == int(checked[-2:], 16)
        assert len(sentence) <= 80
        name, milliseconds = (field[2:] for field in tag[:-3].split(","))
        found[name, sentence[1:].partition(",")[0]].append((int(milliseconds) // 500, sentence))
    return found


def parsed(lines, *fields):
    messages = [NMEAReader.parse(sentence) for _, sentence in lines]
    return [np.array([getattr(each, field) for each in messages]) for field in fields]


def fields_of(lines, index):
    return np.array([float(sentence[:-3].split(",")[index]) for _, sentence in lines])


def metres(lines):
    latitude, longitude = parsed(lines, "lat", "lon")
    return (latitude - 53.324) * NORTH + 1j * (longitude - 1.32) * EAST


def ship(samples, start="2026-12-31T23:59"):
    """A recording of a vessel whose one antenna is 20 m forward and 5 m to port."""
    antenna = PositionReference(name="Mast, Ø*1", kind="gnss", x=20, y=-5)
    vessel = dpsim.load_vessel("supply").model_copy(update={"references": (antenna,)})
    return dpsim.Recording(vessel, start, samples)


def test_each_sensor_speaks_under_its_name_at_its_rate(small_log):
    start = small_log.start + 5 * HOUR
    lines, own = heard(small_log, start, start + MINUTE), small_log.read(start, start + MINUTE)
    counts = {key: len(each) for key, each in lines.items() if key[1] not in ("PDPWC", "PDPWA")}
    assert counts == {
        **{(name, "GPGGA"): 120 for name in ("GNSS1", "GNSS2")},
        **{(name, "HEHDT"): 120 for name in ("Gyro1", "Gyro2", "Gyro3")},
        **{(name, "WIMWV"): 60 for name in ("Wind1", "Wind2")},
        **{("Thrusters", kind): 4 * 120 for kind in ("IITRC", "IITRD")},
        ("Acoustic", "PSIMSSB"): 30,
        ("Acoustic", "PDPWT"): 6,
        ("Motion", "PSXN"): 120,
        ("Depth", "SDDPT"): 6,
        ("Current", "IIVDR"): 6,
        ("Clock", "GPZDA"): 60,
        ("DP", "PDPWS"): 1,
    }

    def close(found, expected, within):
        np.testing.assert_allclose(found, expected, atol=within, rtol=0)

    # The simulator's own noise is all that parts the antenna from where it truly was.
    antenna = own["north"] + 1j * own["east"] + (2 + 0.5j) * np.exp(1j * np.radians(own["heading"]))
    close(metres(lines["GNSS2", "GPGGA"]), antenna, 0.8)
    close(parsed(lines["Gyro2", "HEHDT"], "headingT")[0], own["gyro_2_heading"], 1e-3)
    angle, speed = parsed(lines["Wind2", "WIMWV"], "angle", "speed")
    close(angle, own["anemometer_2_angle"][::2] % 360, 1e-3)
    close(speed, own["anemometer_2_speed"][::2], 1e-3)
    close(fields_of(lines["Motion", "PSXN"], 2), own["mru_roll"], 1e-3)
    close(fields_of(lines["Depth", "SDDPT"], 1), own["measured_depth"][1::20], 1e-3)
    knots = fields_of(lines["Current", "IIVDR"], 5)
    close(knots * 0.514444, own["measured_current_speed"][1::20], 1e-3)
    transducer = own["reference_3_north"] - np.cos(np.radians(own["gyro_heading"]))  # 1 m aft
    close(fields_of(lines["Acoustic", "PSIMSSB"], 8), -transducer[::4], 1e-3)
    assert list(fields_of(lines["Thrusters", "IITRD"][:4], 1)) == [2, 4, 1, 3]  # odd at the bow
    rpm = fields_of(lines["Thrusters", "IITRD"][2::4], 2)
    close(rpm * np.abs(rpm) / 100, own["thruster_3_feedback"], 0.02)
    named = {sentence.split(",")[1] for _, sentence in lines["DP", "PDPWC"]}
    assert "measured_wave_height" in named
    assert not any(small_log.channels[name]["truth"] for name in named)


def test_a_fix_is_the_antennas_and_follows_the_setpoint():
    samples = {"gps_north": [1, 1, np.nan], "gps_east": [0, 0, 0], "gyro_heading": [0, 90, 90]}
    lines = heard(ship(samples | {"setpoint_north": [0, 100, 100]}))
    fixes = lines["Mast1", "GPGGA"]
    assert metres(fixes[:2]) == pytest.approx([21 - 5j, 106 + 20j], abs=0.005)
    assert lines["Mast1", "PDPWA"][0][1].startswith("$PDPWA,20.00,-5.00*")
    assert fixes[2][1].startswith("$GPGGA,235901.00,,,,,0,00,")
    assert [sentence[:26] for _, sentence in lines["DP", "PDPWS"]] == [
        "$PDPWS,5319.440000,N,00119",
        "$PDPWS,5319.493912,N,00119",
    ]


def test_a_silent_receiver_has_no_fix_from_the_start_and_a_frozen_one_repeats(tmp_path):
    events = [
        {"kind": "gps_dropout", "after": 2, "duration": 1},
        {"kind": "gps_freeze", "after": 6, "duration": 1},
    ]
    scenario = Scenario.model_validate({"events": events})
    log = dpsim.simulate(tmp_path / "log", scenario=scenario, start="2009-12-17", days=0.01)
    fixes = heard(log)["GNSS1", "GPGGA"]
    lost = [tick - log.start for tick, sentence in fixes if ",0,00," in sentence]
    assert lost == list(range(2 * MINUTE, 3 * MINUTE))
    assert len(set(metres(fixes[6 * MINUTE : 7 * MINUTE]))) == 1


def test_a_vessel_that_was_put_back_has_no_fix(small_log):
    start = small_log.put_back[0][0]
    fixes = heard(small_log, start - 1, start + 2)["GNSS1", "GPGGA"]
    assert [",0,00," in sentence for _, sentence in fixes] == [False, True, True]


def test_the_pieces_of_a_stretch_are_the_whole(small_log):
    def text(*edges):
        pieces = sentences(small_log, *(small_log.start + HOUR + edge for edge in edges))
        return [line for line in b"".join(pieces).splitlines() if b"PDPW" not in line]

    assert text(0, 333) + text(333, 600) == text(0, 600)


@pytest.mark.skipif(not shutil.which("gpsdecode"), reason="gpsd's gpsdecode is not installed")
def test_gpsd_reads_every_fix_across_midnight(dpwatch, tmp_path):
    north = np.linspace(0, 24, 2 * MINUTE)
    samples = {"gps_north": north, "gps_east": 0 * north, "gyro_heading": 0 * north}
    log = ship(samples | {"power": north}).save_log(tmp_path / "log")
    assert dpwatch("export", log.path, "--out", tmp_path / "x.nmea").code == 0
    text = (tmp_path / "x.nmea").read_bytes()
    said = subprocess.run(["gpsdecode"], input=text, capture_output=True, check=True).stdout
    fixes = {
        to_tick(each["time"]): each for each in map(json.loads, said.splitlines()) if "lat" in each
    }

    assert fixes.keys() >= set(range(log.start + 1, log.stop))
    for tick, fix in fixes.items():
        assert (fix["lat"] - 53.324) * NORTH == pytest.approx(
            20 + north[tick - log.start], abs=0.01
        )
        assert (fix["lon"] - 1.32) * EAST == pytest.approx(-5, abs=0.01)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.floats(-89.9, 89.9), st.floats(-180, 180), st.integers(0, 2**33))
def test_any_place_and_time_reads_back(latitude, longitude, tick):
    ticks, place = np.array([tick]), np.array([complex(latitude, longitude)])
    fields = formatting.position(place), formatting.time_of_day(ticks), "A,A"
    line = formatting.as_bytes(formatting.lines("x", ticks, "GPGLL", *fields))
    read = NMEAReader.parse(line.rpartition(b"\\")[2])
    assert (read.lat, read.lon) == pytest.approx((latitude, longitude), abs=1e-8)
    seconds = tick // 2 % 86_400
    assert read.time == time(seconds // 3600, seconds // 60 % 60, seconds % 60, tick % 2 * 500_000)


def test_rounding_carries_into_the_degrees():
    place = np.array([-59.9999999999 + 0.9999999999j])
    assert formatting.as_bytes(formatting.position(place)) == b"6000.000000,S,00100.000000,E"
    assert formatting.as_bytes(formatting.direction([359.999], 2)) == b"0.00"


def test_only_the_chosen_channels_are_written(small_log):
    names = ["gps_north", "gps_east", "gain"]
    lines = heard(small_log, stop=small_log.start + 1, names=writable(small_log, names))
    assert [kind for _, kind in lines] == ["GPZDA", "PDPWS", "PDPWA", "GPGGA", "PDPWC"]


@pytest.mark.parametrize("name", ["drift", "gps_north", "gyro_1_weight", "gps_drift"])
def test_a_channel_that_no_sentence_carries_is_refused(small_log, tmp_path, name):
    with pytest.raises(InputError, match=f"No sentence carries '{name}'"):
        dpsim.export(small_log, tmp_path / "x.nmea", names=["gain", name])


def test_overwrite_replaces_an_export_and_no_ships_file(dpwatch, small_log, tmp_path):
    out = tmp_path / "x.nmea"
    command = ("export", small_log.path, "--overwrite", "--end", "2009-12-12T00:01", "--out", out)
    assert dpwatch(*command).code == dpwatch(*command).code == 0
    out.write_bytes(b"$HEHDT,58.12,T*21\r\n")
    assert "not an earlier export" in dpwatch(*command).err


def test_an_imported_log_keeps_its_place_and_its_deliberate_departure(tmp_path):
    north = np.r_[np.zeros(20 * MINUTE), np.arange(10 * MINUTE) * 0.5]
    latitude, times = -47 + north / 111_171, to_times(to_tick("2021-03-12") + np.arange(len(north)))
    rows = (f"{time},{place:.8f},-8.5" for time, place in zip(times, latitude, strict=True))
    (tmp_path / "a.csv").write_text("\n".join(["time,latitude,longitude", *rows]), encoding="utf-8")
    first = dpsim.import_log(tmp_path / "a.csv", tmp_path / "first", deliberate="all")
    dpsim.export(first, tmp_path / "b.nmea")
    second = dpsim.import_log(tmp_path / "b.nmea", tmp_path / "second")

    assert second.origin == pytest.approx((-47, -8.5), abs=1e-7)
    assert [(each.stop, each.ending) for each in second.stations] == [
        (first.stations[0].stop, "deliberate")
    ]
    assert second.channels.keys() == first.channels.keys()
    np.testing.assert_allclose(second.window().gps_north, north, atol=0.02)
