"""Closing, saving, exporting and opening journals lose nothing and mislead nobody."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

import dpsim
from agent.watchkeeping import journal
from weather_data.clock import HOUR, MINUTE, to_text


@pytest.fixture
def drill(operate, exercise):
    """A scenario that has run for a moment, untouched by the instructor."""
    setup = replace(exercise.setup, scenario=dpsim.load_scenario("squall"))
    operator = operate(exercise._replace(setup=setup))
    assert not operator.console.loss
    operator.session.play(True)
    operator.wait(lambda: operator.session.frame.tick > exercise.opening)
    assert not operator.window.close()
    return operator


def test_closing_a_drill_offers_to_save_it_and_then_closes(drill, tmp_path):
    drill.qtbot.keyClick(drill.dialog.focusWidget(), Qt.Key.Key_Space)
    drill.choose(tmp_path / "drill")
    drill.wait(lambda: not drill.window.isVisible())
    log = dpsim.open_log(tmp_path / "drill.zarr")
    assert log.stop == drill.session.tick + 1
    assert journal.read_sessions(journal.beside(log.path))[0].logs == {log.identity}


def test_a_drill_whose_save_fails_stays_open_until_it_is_given_up(drill, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(dpsim.LiveRun, "save_log", fail)
    drill.click(drill.dialog.ok)
    drill.choose(tmp_path / "drill")
    drill.wait(lambda: drill.dialog)
    assert "No space left" in drill.dialog.text.text()
    drill.click(drill.dialog.ok)
    drill.settle()
    assert drill.window.isVisible() and not drill.window.close()
    buttons = {each.text(): each for each in drill.dialog.findChildren(QPushButton)}
    drill.click(buttons["Quit without saving"])
    assert not drill.window.isVisible()


def test_the_operators_actions_are_not_lost_unasked(operate, exercise, log):
    study = operate(log, log.start + 3 * HOUR)
    study.console.set_blind(True)
    for operator in study, operate(exercise):
        operator.leave()
        assert not operator.window.close()
        assert "journal" in operator.dialog.text.text()


def test_a_selection_that_is_off_screen_is_not_exported(operate, log, tmp_path):
    operator = operate(log)
    replay, start = operator.session, log.start + 5 * HOUR
    replay.select(log.start, log.start + MINUTE)
    replay.view.show(start, 2 * MINUTE)
    operator.press(Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    assert f"time in view from {to_text(start)}" in operator.dialog.windowTitle()
    replay.view.show(log.start, HOUR)  # as when play moves the view on behind the dialog
    operator.choose(tmp_path / "part")
    operator.settle()
    exported = pd.read_csv(tmp_path / "part.csv")["drift"]
    assert list(exported) == pytest.approx(
        log.read(start, start + 2 * MINUTE, ["drift"])["drift"], abs=1e-4
    )


def write_journal(path, tick, **logs):
    """Write a session for each of `logs`, with one action that is called as the session is."""
    written = journal.Journal()
    for title, identity in logs.items():
        written.begin(title, tick)
        if identity:
            written.name_log(identity)
        written.act(title)
    written.save(path)
    written.close()


@pytest.mark.parametrize(("identity", "doubt"), [("other", "another run"), ("", "does not say")])
def test_a_journal_that_may_be_of_another_run_opens_only_when_confirmed(
    operate, log, tmp_path, identity, doubt
):
    operator = operate(log)
    write_journal(path := tmp_path / "journal.csv", log.start + HOUR, theirs=identity)
    operator.session.open_journal(path)
    operator.settle()
    assert doubt in operator.dialog.text.text() and "theirs" in operator.dialog.text.text()
    assert operator.session.actions == []
    operator.click(operator.dialog.ok)
    assert len(operator.session.actions) == 1


def test_only_this_logs_session_is_taken_from_a_journal(operate, log, tmp_path):
    copy = dpsim.open_log(shutil.copytree(log.path, tmp_path / "copy"))
    for sessions in {"theirs": "other", "ours": log.identity}, {"ours": ""}:  # the last is older
        write_journal(journal.beside(copy.path), log.start + HOUR, **sessions)
        operator = operate(copy)
        assert operator.dialog is None
        assert [action.event for action in operator.session.actions] == ["ours"]
