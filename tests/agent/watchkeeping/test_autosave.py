"""Kept sessions: their bounds, their locks, and files that are damaged or cannot be written."""

import shutil
import zipfile
from pathlib import Path

import pytest

from agent.watchkeeping import autosave, journal
from agent.watchkeeping.autosave import Autosave, earlier_sessions, prune
from agent.watchkeeping.debrief import debrief
from weather_data.clock import MINUTE


def keep(root, title, unsaved=False, waived=True, size=0):
    session = Autosave(root, title)
    session.add_row("x" * size)
    session.update(unsaved)
    if waived:
        with session.without_offer():
            session.update(unsaved)
    session.close()


def test_saved_sessions_go_before_unsaved_ones_and_old_before_new(tmp_path, monkeypatch):
    keep(tmp_path, "crashed", unsaved=True, waived=False)
    for title in "old", "new":
        keep(tmp_path, f"{title} unsaved", unsaved=True)
        keep(tmp_path, f"{title} saved")
    running = Autosave(tmp_path, "running")
    (mine := tmp_path / "mine").mkdir()
    (mine / "journal.csv").touch()
    left = []
    for most in 4, 2, 1:
        monkeypatch.setattr(autosave, "MOST_SESSIONS", most)
        left.append([each.summary for each in prune(tmp_path)])
    assert left == [
        ["new saved", "new unsaved", "old unsaved", "crashed"],
        ["new unsaved", "crashed"],
        ["crashed"],
    ]
    assert len(list(tmp_path.iterdir())) == 3 and running.folder.exists() and mine.exists()
    running.close()


def test_their_size_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "MOST_BYTES", 35_000)
    for number in range(5):
        keep(tmp_path, str(number), size=10_000)
    assert [each.summary for each in prune(tmp_path)] == ["4", "3", "2"]


def test_a_folder_that_cannot_be_written_is_reported_once(tmp_path):
    (tmp_path / "file").touch()
    never, removed = Autosave(tmp_path / "file", "a"), Autosave(tmp_path, "b")
    shutil.rmtree(removed.folder)
    for session in never, removed:
        session.add_row("row")
        assert isinstance(session.take_failure(), OSError) and session.folder is None
        session.update(unsaved=True)
        assert session.take_failure() is None


@pytest.fixture
def stored(tmp_path):
    """A session of format version 1, killed five minutes into a drill with one order."""
    with zipfile.ZipFile(Path(__file__).with_name("kept-session-1.zip")) as archive:
        archive.extractall(tmp_path / "sessions")
    return tmp_path / "sessions"


def test_a_session_of_format_1_is_debriefed(stored):
    (session,) = earlier_sessions(stored)
    setup, stop, _ = session.run()
    made = debrief(setup, stop, journal.read_sessions(session.journal_path)[0])
    assert session.to_offer and session.summary == "live: runaway, seed 0, 5 min"
    assert stop - made.opening == 5 * MINUTE + 1
    assert made.events[0].drift < 5 < made.events[0].drift_without_action


def test_a_damaged_session_still_gives_its_journal(stored, tmp_path):
    (folder,) = stored.iterdir()
    (folder / "session.json").write_text("{")
    with (folder / "journal.csv").open("ab") as file:
        file.write(b'2027,"torn \xc3')
    (session,) = earlier_sessions(stored)
    session.save_journal(tmp_path / "journal.csv")
    assert not session.has_run and session.unsaved
    assert len(journal.read_sessions(tmp_path / "journal.csv")[0].actions) == 1
