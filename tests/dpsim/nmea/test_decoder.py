import random
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pytest
from pynmeagps import NMEAReader
from pynmeagps.nmeahelpers import haversine

from dpsim.nmea.clock import Clock, NoDateError
from dpsim.nmea.decoder import Decoder, concatenated
from dpsim.nmea.geodesy import facing, offset_of, place_of
from dpsim.nmea.lines import checksum
from weather_data.variables import KNOT

NOON = datetime(2024, 5, 28, 12, tzinfo=UTC).timestamp()
PREFIX = "2024-05-28T12:00:00Z "
PLACE = "6326.3040,N,01024.5390,W"
DEGREES = complex(63 + 26.304 / 60, -10 - 24.539 / 60)


def sentence(text):
    return f"${text}*{checksum(text)}"


def tag(text):
    return f"\\{text}*{checksum(text)}\\"


def fix(clock, talker="GP", quality=2):
    return sentence(f"{talker}GGA,{clock},{PLACE},{quality},12,0.7,12.3,M,41.4,M,,")


HDT = sentence("HEHDT,25.9,T")


def decode(*lines, clock=None):
    return Decoder(clock).read("".join(f"{line}\r\n" for line in lines).encode("latin-1"))


def one(found, quantity):
    (readings,) = (each for origin, each in found.items() if origin.quantity == quantity)
    return readings


def test_the_checksum_is_that_of_a_published_sentence():
    assert checksum("GPGLL,4916.45,N,12311.12,W,225444,A,") == "1D"  # gpsd's "NMEA Revealed"


@pytest.mark.parametrize(
    "text, quantity, value",
    [
        (f"GPGGA,120000,{PLACE},4,12,0.7,12.3,M,41.4,M,,", "position", DEGREES),
        (f"GNGNS,120000,{PLACE},NDN,12,0.7,12.3,41.4,,,V", "position", DEGREES),
        (f"GPRMC,120000,A,{PLACE},0,336,280524,,,D,V", "position", DEGREES),
        ("GPGLL,2200.097,S,01756.346,E", "position", -22.0016167 + 17.9391j),
        ("HETHS,025.9,A", "heading", 25.9),
        ("PSXN,23,-0.78,0.44,26.98,-0.00", "mru_roll", -0.78),
        ("PRDID,1.5,-2.5,90.0", "mru_pitch", 1.5),
        ("PASHR,120000.256,26.99,T,-0.81,0.42,0.12,0.02,0.02,0.01,2,1", "mru_roll", -0.81),
        ("PSIMSNS,120002.4,,1,1,0.13,-0.52,-0.01,200.56,,40,0.000,,M121", "heading", 200.56),
        ("WIMWV,090,R,10,N,A", "relative wind", 5.14444j),
        ("WIMWV,180,R,36,K,A", "relative wind", -10),
        ("WIMWD,270,T,,M,10,N,,M", "true wind", -5.14444j),
        ("SDDPT,60.5,4.5,200", "measured_depth", 65),
        ("SDDPT,60.5,-1.5", "measured_depth", 60.5),
        ("SDDBT,,f,60.5,M,,F", "measured_depth", 60.5),
        ("VDVDR,90,T,,M,2,N", "current", 2j * KNOT),
        ("VDVBW,1.0,0.0,A,0.0,0.5,A", "current off the bow", (-1 + 0.5j) * KNOT),
        ("PSIMSSB,120000,B01,A,,C,N,F,3.0,-4.0,100,0.5,N,,", "target", 3 - 4j),
        ("PSIMSSB,120000,B01,A,,C,H,F,3.0,-4.0,100,0.5,N,,", "target off the bow", -4 + 3j),
        ("IITRC,2,-50.0,P,,V,90.5,B,C", "thruster_2_order", -25),
        ("IITRD,1,100,P,-40.5,P,", "thruster_1_feedback", -40.5),
        ("PDPWC,measured_wave_height,2.25", "measured_wave_height", 2.25),
    ],
)
def test_each_sentence_gives_its_quantity_in_our_units(text, quantity, value):
    readings = one(decode(PREFIX + sentence(text)), quantity)
    assert readings.value[0] == pytest.approx(value, abs=1e-5)
    assert readings.time[0] == NOON


@pytest.mark.parametrize(
    "text",
    [
        *(f"GPGGA,120000,{PLACE},{quality},0,,,M,,M,," for quality in ("0", "6", "7", "")),
        "GPGGA,120000,0000.0000,N,00000.0000,E,1,12,,,M,,M,,",
        "GPGGA,120000,6326.3040,N,01067.0000,E,1,12,,,M,,M,,",
        "GPGGA,120000,9326.3040,N,01024.0000,E,1,12,,,M,,M,,",
        "GPGGA,120000,6326.3040,,01024.0000,E,1,12,,,M,,M,,",
        "GPGGA,120000,-326.3040,N,01024.0000,E,1,12,,,M,,M,,",
        f"GNGNS,120000,{PLACE},NN,0,,,,,",
        f"GPRMC,120000,V,{PLACE},0,0,280524,,",
        f"GPRMC,120000,A,{PLACE},0,0,280524,,,E",
        f"GPGLL,{PLACE},120000,V",
        "HEHDT,abc,T",
        "HEHDT,,T",
        "HEHDT,361,T",
        "HETHS,25.9,V",
        "WIMWV,90,R,10,N,V",
        "WIMWV,90,R,10,,A",
        "SDDPT,,-0.0,0200",
        "PSIMSSB,120000,B01,A,NRy,C,N,F,0,0,0,0,N,,",
        "IITRC,2,600,R,,V,,B,C",
    ],
)
def test_a_reading_that_is_lost_or_impossible_is_missing(text):
    found = decode(PREFIX + sentence(text))
    assert found and not any(np.isfinite(each.value).any() for each in found.values())


def test_a_seapath_marks_its_heading_invalid_in_the_sentence_before():
    attitude = sentence("PSXN,23,1,2,3,0")
    lines = [sentence("PSXN,20,0,0,2,0"), attitude, sentence("PSXN,20,0,0,1,0"), attitude]
    found = decode(*(PREFIX + line for line in lines))
    np.testing.assert_array_equal(one(found, "heading").value, [np.nan, 3])
    np.testing.assert_array_equal(one(found, "mru_roll").value, [1, 1])


def test_positions_agree_with_pynmeagps():
    draw, lines = random.Random(1), []
    for _ in range(300):
        latitude = f"{draw.randrange(90):02}{draw.uniform(0, 59.9):09.6f},{draw.choice('NS')}"
        longitude = f"{draw.randrange(180):03}{draw.uniform(0, 59.9):07.4f},{draw.choice('EW')}"
        lines.append(sentence(f"GPGGA,120000.00,{latitude},{longitude},1,12,1.0,1.0,M,1.0,M,,"))
    theirs = [NMEAReader.parse(f"{line}\r\n".encode()) for line in lines]
    ours = one(decode(*(PREFIX + line for line in lines)), "position").value
    np.testing.assert_allclose(ours, [complex(each.lat, each.lon) for each in theirs], atol=1e-9)


@pytest.mark.parametrize(
    "prefix, name",
    [
        ("2024-05-28T12:00:00.2500Z ", ""),
        ("2024-05-28T12:00:00.250000Z DPS112 ", "DPS112"),
        ("NAV 2024/05/28 12:00:00.250 CNAV ", "CNAV"),
        ("20240528 130000.25+01:00 ", ""),
        ("2024-05-28 08:30:00,25 -0330 ", ""),
        ("24+149:12:00:00.250 ", ""),
        ("05/28/2024,12:00:00.250,", ""),
        ("28.05.2024 12:00:00.25;", ""),
        ("gyro1\t2024:149:12:00:00.2500\t", "gyro1"),
        ("1716897600.25 ", ""),
        ("17 1716897600250 ", ""),
        (tag("s:HE0001,n:12,c:1716897600250"), "HE0001"),
        ("2024-05-28T12:00:00.25Z 127.0.0.1 UdPbC\0" + tag("s:HE0002"), "HE0002"),
        ("2024-05-28T12:00:00.25Z 127.0.0.1 2001-01-01T00:00:00Z ", "127.0.0.1"),
    ],
)
def test_a_prefix_gives_the_time_and_the_name(prefix, name):
    ((origin, readings),) = decode(prefix + HDT).items()
    assert (origin.name, readings.time[0]) == (name, NOON + 0.25)


def test_a_line_without_a_prefix_goes_with_the_one_before():
    found = decode(f"NAV 2024/05/28 12:00:00.5 SEAPATH {fix('120000.4')}", HDT)
    assert {origin.name for origin in found} == {"SEAPATH"}
    assert one(found, "heading").time[0] == NOON + 0.5
    assert one(found, "position").time[0] == pytest.approx(NOON + 0.4)


def test_damaged_sentences_are_counted_and_their_neighbours_kept():
    decoder = Decoder()
    lines = [
        HDT[4:],  # The recording starts in mid-sentence.
        PREFIX + HDT,
        PREFIX + HDT.replace("25.9", "35.9"),
        PREFIX + HDT[:-1],
        PREFIX + tag("s:A").replace("A", "B", 1) + HDT,
        PREFIX + HDT[:9] + HDT + "\\r\\n" + HDT,
        "\\10\\215iR\xff*%b{" + HDT + "\r",
    ]
    found = decoder.read("\r\n".join([*lines, ""]).encode("latin-1"))
    assert one(found, "heading").value.tolist() == [25.9] * 4
    assert decoder.damaged == 4


@pytest.mark.parametrize("behind", [75, -3, -7200])
def test_the_fixes_set_a_wrong_clock_for_their_own_file_and_the_next(behind):
    prefix = datetime.fromtimestamp(NOON - behind, UTC).isoformat() + " "
    clock = Clock()
    assert one(decode(prefix + fix("120000"), HDT, clock=clock), "heading").time[0] == NOON
    assert one(decode(prefix + HDT, clock=Clock().following([clock])), "heading").time[0] == NOON


def test_a_date_that_is_1024_weeks_early_is_mended_by_the_loggers():
    lines = [sentence("GPZDA,000000.00,16,12,1994,00,00"), fix("235959.5")]
    found = decode(*(f"2014-08-01T00:00:00.2Z {line}" for line in lines))
    assert one(found, "position").time[0] == datetime(2014, 8, 1, tzinfo=UTC).timestamp() - 0.5


def test_a_receiver_that_has_hung_does_not_stop_the_clock():
    lines = [
        f"{int(NOON) + second} {each}" for second in range(200) for each in (fix("120000"), HDT)
    ]
    np.testing.assert_array_equal(one(decode(*lines), "heading").time, NOON + np.arange(200))


def test_sentences_without_a_logger_take_the_receivers_time_through_midnight():
    date = sentence("GPZDA,235959,28,05,2024,,")
    found = decode(fix("235958"), date, HDT, fix("000001"), HDT)
    np.testing.assert_array_equal(one(found, "position").time - NOON, [43_198, 43_201])
    np.testing.assert_array_equal(one(found, "heading").time - NOON, [43_199, 43_201])


@pytest.mark.parametrize("before", ["", "12:00:00 ", "01/02/2024 12:00:00 ", "$UNIXD,148.5,0\n"])
def test_lines_that_give_no_sure_date_need_one(before):
    with pytest.raises(NoDateError, match="--date"):
        decode(before + fix("120000"))
    assert one(decode(before + fix("120000"), clock=Clock(NOON + 3000)), "position").time == NOON


def recording(seconds):
    lines = []
    for second in range(seconds):
        clock = f"12{second // 60:02}{second % 60:02}"
        time = f"2024-05-28T12:{clock[2:4]}:{clock[4:]}.1Z "
        lines += [time + "gps " + fix(clock), HDT, time + tag("s:W1") + sentence("WIMWV,1,R,2,M,A")]
        lines += [sentence(f"GPRMC,{clock},A,{PLACE},0,0,280524,,"), sentence("PSXN,23,1,2,3,4")]
    return "\r\n".join([*lines, ""]).encode()


@pytest.mark.parametrize("seed", range(3))
def test_bytes_give_the_same_readings_however_they_are_split(seed):
    data, decoder, draw = recording(70), Decoder(), random.Random(seed)
    cuts = [0, *sorted(draw.sample(range(len(data)), 40)), len(data)]
    parts = [decoder.read(data[start:stop]) for start, stop in pairwise(cuts)]
    whole = Decoder().read(data)
    assert set().union(*parts) == whole.keys()
    for origin, readings in whole.items():
        np.testing.assert_array_equal(
            concatenated([p[origin] for p in parts if origin in p]), readings
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_changed_bytes_never_crash_the_decoder_or_move_a_checked_fix(seed):
    data, draw = bytearray(recording(20)), random.Random(seed)
    for line in draw.sample(range(0, len(data), 200), 25):  # Two changes in a line could cancel.
        data[line + draw.randrange(50)] = draw.choice([*b"$*,\\.-09", draw.randrange(256)])
    for origin, readings in Decoder().read(bytes(data) + draw.randbytes(500) + b"\n").items():
        if origin.quantity == "position" and origin.checked:
            np.testing.assert_allclose(readings.value, DEGREES)


def test_metres_agree_with_the_published_length_of_a_degree_and_undo_themselves():
    # A degree at 60 degrees is 111,412 m of latitude and 55,800 m of longitude (WGS 84).
    assert offset_of(60.001 + 0.001j, 60) == pytest.approx(111.412 + 55.800j, abs=1e-3)
    far = place_of(500 * facing(70), origin := -47 + 179.999j)
    assert far.imag < 0 and offset_of(far, origin) == pytest.approx(500 * facing(70))
    assert haversine(origin.real, origin.imag, far.real, far.imag) == pytest.approx(0.5, rel=0.005)
