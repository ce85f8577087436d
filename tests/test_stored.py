"""Small files that the commit 831020e wrote still open whole."""

from pathlib import Path

import pytest

import icm
from agent.replay.bookmarks import Bookmarks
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
