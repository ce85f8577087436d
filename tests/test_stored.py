"""Small files as each format first wrote them still open whole. Never remake them."""

import shutil
from pathlib import Path

import pytest

import dpsim
import icm
from agent.replay.bookmarks import Bookmarks
from agent.watchkeeping.autosave import earlier_sessions
from agent.watchkeeping.journal import read_sessions
from ui.console.models.preferences import Preferences
from weather_data.clock import to_tick

STORED = Path(__file__).with_name("stored")


def test_the_consoles_settings(tmp_path):
    # A copy is opened, because a file that cannot be read is renamed.
    preferences = Preferences.load((STORED / "console-1.json").copy_into(tmp_path))
    assert (preferences.palette, preferences.speeds, preferences.head_up) == ("night", "m/s", True)
    limits = preferences.limits["Sea Tern"]
    assert (limits.wind.caution, limits.wind.warning, limits.thrust.warning) == (11, 14, 80)
    assert preferences.recent == ["watch.zarr"]


def test_bookmarks():
    bookmarks = Bookmarks("any log")
    bookmarks.path = STORED / "bookmarks-1.json"
    bookmarks.load()
    assert bookmarks.notes == {to_tick("2009-10-03T00:01"): "Squall på vei"}


def test_a_journal():
    (session,) = read_sessions(STORED / "journal-1.csv")
    assert [tuple(action) for action in session.actions] == [
        (to_tick("2009-10-03T06:00"), "leave", "=on advice", 0),
        (to_tick("2009-10-03T06:02"), "acknowledge", "", None),
    ]


def test_an_icm_memory_votes_as_it_did():
    vote = icm.ICM.load(STORED / "icm-1.npz").vote([[1, 1.5], [1, -1]], [1, 1])
    assert vote.certainty == pytest.approx([0.05960908, 0.97128999])


def test_a_kept_session(tmp_path):
    shutil.unpack_archive(STORED / "session-1.zip", tmp_path)
    (session,) = earlier_sessions(tmp_path)
    setup, stop, _ = session.run()
    assert session.to_offer and session.summary.startswith("stored drill")
    assert (setup.seed, stop - setup.start, setup.scenario.events[0].wind) == (3, 600, 9)
    assert setup.weather.records["wind_speed"].max() == 8


def test_an_imported_log(tmp_path):
    shutil.unpack_archive(STORED / "ship-log-3.zip", tmp_path)
    log = dpsim.open_log(tmp_path)
    (station,) = log.stations
    assert (station.start, station.ending) == (to_tick("2024-05-28"), "unexplained")
    assert log.origin == pytest.approx((60, 5)) and log.notes[0].startswith("GNSS: 420 fixes")
    assert log.vessel.unknown and log.window()["gps_north"].max() == pytest.approx(59.03)
