"""A simulated ship is sent through NMEA, and followed."""

import re
import socket
import time
import tracemalloc

import numpy as np
import pytest

import dpsim
from dpsim.feed import feed as feed_module
from dpsim.feed.follower import Follower
from dpsim.feed.transcript import Stamper, Transcript
from dpsim.log.channels import SensorState
from dpsim.nmea.lines import checksum
from dpsim.nmea.writing import sentences
from weather_data import InputError
from weather_data.clock import HOUR, MINUTE, SECOND

ORIGIN = 53.324 + 1.32j
NAVIGATION = ["gps_north", "gps_east", "gyro_heading"]
RECEIVERS = [f"reference_{n}_{axis}" for n in (1, 2) for axis in ("north", "east")]


class Player:
    """Plays a log to a `Follower`, with each line arriving at the very time of its tag."""

    def __init__(self, source, start, vessel=None, history=HOUR):
        self.source, self.tick, self.recorded = source, start, b""
        self.follower, self.stamper = Follower(vessel, history), Stamper()
        self.stamper.now = lambda: self.tick / SECOND
        self.stamper._keep_pace = lambda _: None

    def send(self, lines):
        self.recorded += lines
        self.follower.take(lines, self.stamper.now())

    def play(self, ticks, names=None, step=10 * SECOND, edit=lambda line: line):
        stop, batch = self.tick + ticks, b""
        text = b"".join(sentences(self.source, self.tick, stop, names))
        for line in text.splitlines():
            tick = int(re.search(rb"c:(\d+)", line)[1]) // 500
            if tick != self.tick and tick % step == 0:
                self.send(batch)
                batch = b""
            self.tick = tick
            batch += self.stamper.heard("127.0.0.1", [edit(line)])
        self.send(batch)
        self.tick = stop

    def set(self, place):
        self.send(self.stamper.setpoint(place))

    def last(self, name, ticks=1):
        samples = self.follower.samples
        return samples.read(samples.stop - ticks, samples.stop, [name])[name]


@pytest.fixture
def player(small_log):
    return Player(small_log, small_log.start + 5 * HOUR)


@pytest.mark.parametrize("described", [True, False])
def test_importing_the_recording_gives_the_samples_that_were_followed(
    small_log, tmp_path, described
):
    vessel, start = small_log.vessel if described else None, small_log.start + 5 * HOUR
    player = Player(small_log, start, vessel)
    player.play(20 * SECOND, step=3)
    player.set(ORIGIN)
    player.play(7 * MINUTE, step=97)
    (tmp_path / "feed.nmea").write_bytes(player.recorded)
    log = dpsim.import_log(tmp_path / "feed.nmea", tmp_path / "log", vessel=vessel)
    live = player.follower.samples

    assert (live.vessel, live.channels) == (log.vessel, log.channels)
    assert player.tick - live.stop <= 2 * SECOND
    stretch = start + 4 * MINUTE, live.stop  # The two votes began seconds apart, and have met.
    for name, values in live.read(*stretch).items():
        if not name.startswith("setpoint"):  # Their origins differ.
            np.testing.assert_allclose(
                values, log.read(*stretch, [name])[name], atol=0.011, err_msg=name
            )
    own = small_log.read(*stretch, ["gps_drift"])["gps_drift"]
    np.testing.assert_allclose(live.read(*stretch, ["gps_drift"])["gps_drift"], own, atol=0.4)


def test_only_the_user_sets_the_setpoint(player):
    player.play(2 * MINUTE, NAVIGATION)  # Its own $PDPWS comes each minute.
    assert player.follower.setpoint is None and player.last("status") == 17
    assert abs(player.follower.here() - ORIGIN) < 1e-4
    set_at = player.tick
    player.set(ORIGIN + 100 / 111_292)
    player.play(2 * MINUTE, NAVIGATION)
    assert player.last("gps_north") == pytest.approx(-100, abs=5) and player.last("status") == 0
    assert player.follower.samples.spans[-1][0] == set_at


def test_a_late_sensor_joins_and_hides_no_creep(small_log):
    start = small_log.start + 5 * HOUR
    samples = small_log.read(start, start + HOUR, [*RECEIVERS, "gyro_heading", "measured_depth"])
    samples["reference_2_north"][6 * MINUTE :] += np.arange(54 * MINUTE) / MINUTE
    player = Player(dpsim.Recording(small_log.vessel, start, samples), start)

    def without_places(line):
        return b"" if b"PDPWA" in line else line

    player.play(12 * MINUTE, [*RECEIVERS, "gyro_heading"], MINUTE, without_places)
    before, past = player.follower.samples, player.last("gps_north", 10 * MINUTE)
    stop = before.stop
    player.play(6 * MINUTE, None, MINUTE, without_places)
    after = player.follower.samples

    assert set(after.channels) - set(before.channels) == {"measured_depth"}
    assert after.vessel == before.vessel and after.spans == [(before.start, after.stop)]
    kept = after.read(stop - 10 * MINUTE, stop - 2 * SECOND, ["gps_north"])
    np.testing.assert_array_equal(kept["gps_north"], past[: -2 * SECOND])
    assert int(player.last("reference_2_state")[0]) & SensorState.DISPUTED


def test_a_sentence_that_is_cut_short_changes_nothing(player):
    player.play(6 * MINUTE, NAVIGATION, MINUTE)
    samples = player.follower.samples
    player.play(
        SECOND, NAVIGATION, edit=lambda line: line.partition(b",T*")[0] + b",T" * (b"HDT" in line)
    )
    player.play(MINUTE, NAVIGATION)
    assert player.follower.samples is samples and player.tick - samples.stop <= SECOND


@pytest.mark.parametrize(("silence", "spans"), [(2 * MINUTE, 1), (11 * MINUTE, 2)])
def test_a_silence_is_missing_data(player, silence, spans):
    player.play(MINUTE, NAVIGATION)
    player.tick += silence
    player.play(MINUTE, NAVIGATION)
    assert len(player.follower.samples.spans) == spans
    missing = np.isnan(player.last("gps_north", silence + 90 * SECOND))
    assert missing.sum() == pytest.approx(silence, abs=2) and not missing[-50 * SECOND :].any()


def redated(line):
    if b"ZDA" not in line:
        return line
    body = line.split(b"$")[1][:-3].replace(b",12,12,", b",11,12,").decode()
    return f"${body}*{checksum(body)}".encode()


def test_one_wrong_date_is_passed_over_and_a_lasting_one_begins_anew(player):
    def dates_only(line):
        return b"" if b"GGA" in line else redated(line)

    player.play(MINUTE, NAVIGATION)
    first = player.follower.samples
    player.play(SECOND, NAVIGATION, edit=dates_only)
    player.play(20 * SECOND, NAVIGATION)
    assert player.follower.samples is first and player.tick - first.stop <= SECOND

    player.play(MINUTE, NAVIGATION, edit=redated)
    assert player.tick - player.follower.samples.stop == pytest.approx(24 * HOUR, abs=SECOND)


def test_memory_stays_flat(player):
    player.play(7 * MINUTE, NAVIGATION, MINUTE)
    held = []
    tracemalloc.start()
    for _ in range(2):
        player.play(20 * MINUTE, NAVIGATION, 4 * MINUTE)
        player.recorded = b""
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 40_000  # The readings of that time take 115,000 bytes.


def test_a_file_that_is_played_fast_keeps_its_pace():
    tagged = [b"\\s:a,c:%d*00\\$X" % milliseconds for milliseconds in (10**12, 10**12 + 60_000)]
    lines = Stamper().heard("ship", [*tagged, b"$Y"]).splitlines()
    times = np.array([line[:23].decode() for line in lines], "datetime64[ms]")
    assert np.diff(times).astype(float) / 1000 == pytest.approx([60, 0], abs=0.5)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_feed_is_followed_through_rubbish_recorded_and_stalls(
    small_log, free_port, tmp_path, monkeypatch
):
    monkeypatch.setattr(feed_module, "PERIOD_SECONDS", 0.02)
    start, rubbish = small_log.start + 5 * HOUR, np.random.default_rng(0).bytes(100_000)
    record = tmp_path / "feed.nmea"
    with (
        socket.create_server(("127.0.0.1", free_port)) as server,
        dpsim.Feed(f"tcp://127.0.0.1:{free_port}", record=record, setpoint="here") as feed,
        server.accept()[0] as ship,
    ):
        assert feed.trouble.startswith("Waiting") and (feed.channels, feed.spans) == ({}, [])
        with pytest.raises(InputError, match="no position just now"):
            feed.set_setpoint("here")
        ship.sendall(b"".join(sentences(small_log, start, start + MINUTE, NAVIGATION)))
        until(lambda: b"operator $PDPWS" in record.read_bytes())
        ship.sendall(rubbish + b"\n")
        ship.sendall(b"".join(sentences(small_log, start + MINUTE, start + 3 * MINUTE, NAVIGATION)))
        until(lambda: feed.stop >= start + 3 * MINUTE - SECOND)
        assert record.read_bytes().count(b"$GPGGA") == 3 * MINUTE  # before it is closed
        assert feed.read(feed.stop - MINUTE, feed.stop, ["gps_drift"])["gps_drift"].max() < 5
        assert feed.vessel.unknown and feed.setpoint == pytest.approx((53.324, 1.32), abs=1e-4)
        monkeypatch.setattr(feed_module, "STALL_SECONDS", 0.1)
        until(lambda: feed.trouble == "The feed has stalled.")
        feed.close()
        assert ship.recv(1) == b""

    (station,) = dpsim.import_log(record, tmp_path / "log").stations
    assert (station.latitude, station.longitude) == pytest.approx(feed.setpoint, abs=1e-7)


def test_a_recording_replaces_nothing_and_leaves_no_empty_file(free_port, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path)
    one, other = Transcript(), Transcript()
    one.add(b"mine")
    assert one.path != other.path
    with pytest.raises(InputError, match="exists already"):
        dpsim.Feed(f"udp://127.0.0.1:{free_port}", record=one.path)
    dpsim.Feed(f"udp://127.0.0.1:{free_port}").close()  # The refused one has freed the port.
    one.close(), other.close()
    assert [file.read_bytes() for file in tmp_path.glob("feeds/*")] == [b"mine"]


def test_a_full_disk_is_a_caution(free_port, tmp_path):
    class Full:
        def write(self, _):
            raise OSError(28, "No space left on device")

    with dpsim.Feed(f"udp://127.0.0.1:{free_port}", record=tmp_path / "x") as feed:
        file, feed._transcript._file = feed._transcript._file, Full()
        feed._transcript.add(b"line")
        feed._transcript._file = file
        assert feed.cautions == ["Recording: lines are lost (No space left on device)"]
