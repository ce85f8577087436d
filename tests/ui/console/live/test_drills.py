"""An instructor prepares, runs, debriefs and repeats a drill, and no ending loses it."""

import json
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QPushButton, QTextBrowser

import dpsim
from agent.watchkeeping import journal
from agent.watchkeeping.autosave import earlier_sessions
from dpsim.scenario import Squall
from ui.console import open_console
from ui.console.models.library import Library
from ui.console.models.live import Live
from ui.console.shell.application import run
from weather_data.clock import MINUTE

Key = Qt.Key


def press_button(operator, text):
    (found,) = (each for each in operator.dialog.findChildren(QPushButton) if each.text() == text)
    operator.click(found)


def samples(run, start, stop):
    return run.read(start, stop, ["drift", "wind_speed", "thrusters_lost"])


def test_a_drill_is_scheduled_run_debriefed_saved_and_restarted(operate, exercise, tmp_path):
    operator = operate(exercise, kept_in=tmp_path / "kept")
    operator.press(Key.Key_F9)
    panel, first, opening = operator.window.instructor.panel, operator.session, exercise.opening
    for kind, minutes in ("Thruster runaway", 1), ("GPS jump", 2), ("Squall", 9.5):
        panel.kind.setCurrentText(kind)
        panel.delay.setValue(minutes)
        operator.click(panel.inject)
    operator.settle()
    assert "GPS jump: GNSS 1, GNSS 2 | Pending, in 2 min | Cancel" in operator.read(panel.schedule)
    operator.click(panel.schedule, panel.schedule.targets()[1])
    operator.let_pass(68)
    assert operator.read(panel.schedule) == (
        "Thruster runaway: Port azimuth | Active, 9 min 52 s left | End | "
        "Squall | Pending, in 8 min 22 s | Cancel"
    )
    operator.type(Key.Key_F8, Key.Key_Return)
    operator.let_pass(52)
    operator.read(panel.schedule)
    operator.click(panel.schedule, panel.schedule.targets()[0])
    operator.let_pass(60)
    assert "runaway" not in operator.read(panel.schedule)

    operator.click(panel.commands["debrief"])
    operator.wait(lambda: operator.dialog)
    text = operator.dialog.findChild(QTextBrowser).toPlainText()
    assert "After 8 s\nThruster stop: Port azimuth" in text
    assert "With no action it would have been" in text
    press_button(operator, "Export...")
    operator.choose(tmp_path / "page")
    assert "1. Thruster runaway: Port azimuth" in (tmp_path / "page.html").read_text("utf-8")
    press_button(operator, "Close")

    operator.click(panel.commands["save drill"])
    operator.choose(tmp_path / "Night watch")
    operator.settle()
    saved = dpsim.load_scenario(tmp_path / "Night watch.toml")
    assert first.setup.scenario.events[0].duration == 1.008
    assert saved.name == "Night watch" and "Night watch" in panel.scenario.text()
    assert "Weather only" not in saved.description
    assert [(each.after, each.duration) for each in saved.events] == [(1, 10), (9.5, 20)]

    operator.click(panel.commands["restart"])
    press_button(operator, "Restart without saving")
    operator.settle()
    assert operator.session.tick == opening and not operator.session.playing
    assert operator.session.run.setup.scenario.events == saved.events
    operator.let_pass(120)
    before, after = (opening, opening + 68 * 2), (opening + 68 * 2, opening + 2 * MINUTE)
    np.testing.assert_equal(samples(operator.session.run, *before), samples(first.run, *before))
    assert samples(operator.session.run, *after)["drift"].max() > 15
    assert samples(first.run, *after)["drift"].max() < 5
    (kept,) = earlier_sessions(tmp_path / "kept")
    assert kept.unsaved and not kept.to_offer and kept.run().stop == first.run.stop


def test_a_scenario_opens_from_a_replay_and_a_bad_file_changes_nothing(operate, log, tmp_path):
    operator = operate(log, kept_in=tmp_path / "kept")
    actions, replay = operator.window.menus.actions, operator.session
    actions["debrief"].trigger()
    operator.wait(lambda: operator.dialog)
    assert "needs the journal" in operator.dialog.text.text()
    press_button(operator, "Close")

    (bad := tmp_path / "bad.toml").write_text("[[events]]\nkind = 'squal'\n")
    actions["open scenario"].trigger()
    press_button(operator, "From a file...")
    operator.choose(bad)
    assert "'squal' is not one of" in operator.dialog.text.text() and operator.session is replay
    press_button(operator, "Close")

    actions["open scenario"].trigger()
    operator.dialog.findChild(QComboBox).setCurrentText("squall")
    press_button(operator, "Open")
    operator.settle()
    (squall,) = operator.console.drill.planned
    assert squall.start == operator.session.tick + 10 * MINUTE and "MAY LEAVE" in operator.card
    assert earlier_sessions(tmp_path / "kept") == []  # Nothing was done in the replay.


def test_an_event_beyond_the_weather_is_refused(operate, abeam):
    console = operate(abeam()).console
    with pytest.raises(ValueError, match="no weather at"):
        console.drill.inject(Squall(), 800 * MINUTE)
    assert console.journal.actions == [] and not console.loss


def test_ctrl_c_keeps_the_drill_or_else_asks(operate, styled_app, exercise, tmp_path, capsys):
    def interrupt(operator):
        asked.append(operator.dialog is not None)
        signal.raise_signal(signal.SIGINT)

    for kept_in, expected in (tmp_path, [False]), (None, [False, True]):
        operator, asked = operate(exercise, kept_in=kept_in), []
        operator.console.drill.inject(Squall())
        operator.let_pass(1)
        timer = QTimer(interval=20, timeout=partial(interrupt, operator))
        timer.start()
        run(styled_app, operator.window)
        timer.stop()
        assert asked == expected
    (kept,) = earlier_sessions(tmp_path)
    assert kept.to_offer and kept.run().stop == exercise.opening + 3
    assert capsys.readouterr().err.count("The session is kept") == 1


def test_an_uncaught_exception_keeps_the_drill(exercise, advisor, tmp_path, monkeypatch):
    """One exception comes at every poll, and Qt goes on. Another ends the program."""

    def crash(app, window):
        console = window.console
        console.session.play(False)
        console.session.background.wait(180)
        console.poll()
        console.drill.inject(Squall())
        console.session.worker.wait(180)
        monkeypatch.setattr(console.session, "poll", Mock(side_effect=RuntimeError("planted")))
        with pytest.raises(RuntimeError):
            console.poll()
        shutil.copytree(tmp_path / "data" / "sessions", tmp_path / "as if killed")
        console.session.run.advance(5)
        stops.append(console.session.run.stop)
        window.timer.stop()
        window.deleteLater()
        raise MemoryError

    stops = []
    monkeypatch.setattr("ui.console.shell.application.run", crash)
    monkeypatch.setattr(Library, "live", lambda *_: Live(exercise, advisor))
    with pytest.raises(MemoryError):
        open_console()
    for root in tmp_path / "as if killed", tmp_path / "data" / "sessions":
        (kept,) = earlier_sessions(root)
        (action,) = journal.read_sessions(kept.journal_path)[-1].actions
        assert kept.to_offer and action.event == "instructor: Squall"
        assert [each.kind for each in kept.run().setup.scenario.events] == ["squall"]
    assert [kept.run().stop] == stops


# The console as a user starts it. Once an order has shown, it prints what it has seen.
WATCH_AND_TELL = """
import json, signal
from agent.watchkeeping import orders
from dpsim.scenario import Squall
from ui.console import open_console
from ui.console.models.console import Console

def script(console, poll=Console.poll, told=[]):
    poll(console)
    live = console.session
    if told or not live.settled or not console.readings:
        return
    if not console.journal.actions:
        live.play(False)
        console.drill.inject(Squall(), 20)
        console.orders.propose(orders.choose_gain)
        console.orders.confirm()
        live._move(live.tick + 120)
    elif console.autosave._written_stop == live.run.stop:
        console.journal.act("last")
        told += live.run.read(live.exercise.opening, live.run.stop, ["drift"])["drift"].tolist()
        print(json.dumps(told), flush=True)

Console.poll = script
signal.alarm(300)  # A failing test must not wait for ever.
open_console()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="It sets Linux's data folder, and signals.")
def test_a_killed_drill_is_offered_and_repeats_sample_for_sample(operate, log, tmp_path):
    folders = {f"XDG_{kind}_HOME": str(tmp_path / "home") for kind in ("DATA", "CONFIG")}
    root = tmp_path / "home" / "dpwatch" / "sessions"
    with subprocess.Popen(
        [sys.executable, "-c", WATCH_AND_TELL],
        env=os.environ | folders | {"QT_QPA_PLATFORM": "offscreen"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            seen = json.loads(process.stdout.readline())
            assert earlier_sessions(root) == []  # It is not offered while it runs.
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL

    operator = operate(log, kept_in=root)
    operator.console.recovery.offer()
    operator.wait(lambda: operator.dialog)
    assert operator.dialog.list.currentItem().text().endswith("not saved")
    assert not operator.dialog.list.horizontalScrollBar().isVisible()
    press_button(operator, "Save...")
    operator.choose(tmp_path / "rescued")
    operator.settle()
    rescued = dpsim.open_log(tmp_path / "rescued.zarr")
    assert rescued.read(rescued.setup.opening, rescued.stop, ["drift"])["drift"].tolist() == seen
    (session,) = journal.read_sessions(journal.beside(rescued.path))
    assert [each.event for each in session.actions] == [
        "instructor: Schedule",
        "operator: Gain",
        "last",
    ]
    assert session.logs == {rescued.identity}
    assert "not saved" not in operator.dialog.list.currentItem().text()
    press_button(operator, "Close")
    operator.console.recovery.offer()
    operator.settle()
    assert operator.dialog is None
