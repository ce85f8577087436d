"""Whole jobs, done through the real widgets with the real simulator and the bundled model."""

from dataclasses import replace

import numpy as np
import pandas as pd
from PySide6.QtCore import QDir, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QLineEdit

import dpsim
from agent.advice.verdict import Verdict
from agent.watchkeeping.exercise import plan
from agent.watchkeeping.watchkeeper import Tone
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE, to_text

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def squall_and_recall(operator):
    window, session = operator.window, operator.session
    operator.leave()
    operator.click(window.transport.buttons["instructor"])
    instructor = window.instructor.panel
    instructor.kind.setCurrentText("Squall")
    instructor.form.fields["wind"].setValue(45)
    operator.click(instructor.inject)
    session.set_speed(100)
    operator.click(window.transport.play)
    operator.wait(lambda: operator.console.keeper.recall)


def test_leave_squall_recall_acknowledge_briefing(operate, exercise):
    operator = operate(exercise)
    window = operator.window
    assert not exercise.trained_on
    assert "MAY LEAVE" in operator.card
    assert "Sudden faults cannot be foreseen" in operator.card

    window.sounder.trouble = "No audio device was found."
    operator.settle()
    operator.click(operator.panel("advice").leave)
    assert "you will not hear it" in operator.dialog.text.text()
    operator.click(operator.dialog.cancel)
    assert window.desk.isVisible()

    squall_and_recall(operator)
    assert "RETURN NOW" in operator.read(window.away.picture)
    assert window.sounder.tone is Tone.RECALL
    assert operator.session.speed == 1

    operator.press(Key.Key_A)
    assert window.sounder.tone is not Tone.RECALL
    assert "MAY LEAVE" not in operator.card
    briefing = operator.read(window.desk.briefing)
    assert "While you were away" in briefing
    assert "Recalled: " in briefing
    assert "Advice | May leave | Return now" in briefing
    operator.click(window.desk.briefing, window.desk.briefing.targets()[0])
    assert not window.desk.briefing.isVisible()


def test_an_exercise_is_saved_repeated_and_debriefed(operate, exercise, advisor, tmp_path):
    operator = operate(exercise)
    live = operator.session
    squall_and_recall(operator)
    operator.click(operator.window.away.back)
    operator.press(Key.Key_Space)
    operator.settle()
    seen = live.run.read(exercise.opening, live.run.stop)

    assert not operator.window.close()
    assert "not saved" in operator.dialog.text.text()
    operator.click(operator.dialog.cancel)
    operator.press(Key.Key_S, Modifier.ControlModifier)
    operator.choose(tmp_path / "drill")
    operator.press(Key.Key_S, Modifier.ControlModifier | Modifier.ShiftModifier)
    operator.choose(tmp_path / "drill")
    operator.settle()

    scenario = dpsim.load_scenario(tmp_path / "drill.toml")
    repeated = dpsim.simulate(tmp_path / "again.zarr", scenario=scenario, workers=1)
    for log in (dpsim.open_log(tmp_path / "drill.zarr"), repeated):
        np.testing.assert_equal(log.read(exercise.opening, log.stop), seen)
    again = plan(advisor, exercise.setup.weather, live.vessel, scenario)
    assert again.opening == exercise.opening

    operator.press(Key.Key_O, Modifier.ControlModifier)
    operator.choose(tmp_path / "drill.zarr")
    operator.settle()
    assert operator.session.tick == exercise.opening
    tabs = operator.window.desk.slots["trends"].tabs
    operator.wait(lambda: tabs.width() >= tabs.tabRect(2).right())
    operator.click(tabs, QPointF(tabs.tabRect(2).center()))
    actions = operator.panel("trends", 2)
    assert "Instructor: Squall" in operator.read(actions)
    assert [text.startswith("after ") for text in actions.written if text.endswith(" s")] == [
        True
    ] * 2
    operator.click(actions, actions.targets()[-1])
    operator.settle()
    assert "RETURN NOW" in operator.card


def test_the_instructor_ends_a_fault_and_saves_twice(operate, exercise, tmp_path, monkeypatch):
    operator = operate(exercise)
    live = operator.session
    operator.press(Key.Key_F9)
    instructor = operator.window.instructor.panel

    def run_on(condition):
        live.set_speed(100)
        live.play(True)
        operator.wait(condition)
        live.play(False)
        operator.settle()

    operator.click(instructor.inject)
    instructor.kind.setCurrentText("Thruster loss")
    operator.click(instructor.inject)
    run_on(lambda: live.frame.readings.thrusters[0].lost)
    operator.click(instructor.end)
    ended = live.run.stop
    run_on(lambda: not live.frame.readings.thrusters[0].lost)

    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.directory", lambda _: QDir(tmp_path))
    for _ in range(2):
        operator.press(Key.Key_S, Modifier.ControlModifier)
        operator.choose(operator.dialog.focusWidget().text())
        operator.settle()
    log = dpsim.open_log(tmp_path / "exercise-2.zarr")
    assert [each.stop for each in log.events] == [log.stop, ended]
    np.testing.assert_equal(
        log.read(ended - MINUTE, log.stop), live.run.read(ended - MINUTE, log.stop)
    )

    operator.press(Key.Key_S, Modifier.ControlModifier)
    operator.choose(log.path / "inside")
    assert "Choose a folder outside it" in operator.dialog.text.text()

    debrief = operate(log)
    assert "Thruster loss" not in debrief.read(debrief.window.transport.timeline)
    debrief.press(Key.Key_O)
    assert "Squall, Thruster loss" in debrief.read(debrief.window.transport.timeline)
    assert debrief.session.actions[0].detail == (
        "duration 20 min, extra wind 11.99 m/s, veers by 40°, rises in 1.5 min"
    )


def test_nothing_on_the_timeline_gives_the_outcome_away(operate, log):
    operator = operate(log, log.start + 230 * MINUTE)
    transport = operator.window.transport

    def shown():
        operator.settle()
        return f"{operator.read(transport.timeline)} | {operator.read(transport.scorecard)}"

    operator.session.view.show(log.start + 2 * HOUR, 170 * MINUTE)
    hidden = shown()
    assert "runaway" not in hidden
    assert "| 15 m |" in hidden
    assert "\u201d | 0.00% |" in hidden
    assert "Recalls | 0" in hidden
    operator.press(Key.Key_O)
    asked = shown()
    assert "runaway" in asked
    assert "| 15 m |" not in asked
    assert "Recalls | 1" in asked

    operator.press(Key.Key_O)
    operator.press(Key.Key_0)
    assert "Squall" in shown()
    operator.session.play(True)
    assert "Squall" not in shown()


def test_open_jump_to_a_miss_read_why(operate, log):
    operator = operate(log)
    transport = operator.window.transport
    operator.click(transport.buttons["next wrong advice"])
    operator.settle()
    miss = operator.session.tick
    assert 225 * MINUTE <= miss - log.start <= 240 * MINUTE
    assert "MAY LEAVE" in operator.card
    assert "hidden until you ask" in operator.read(transport.scorecard)

    operator.press(Key.Key_O)
    drift = log.read(miss + 1, miss + 1 + 15 * MINUTE, ["drift"])["drift"].max()
    assert f"{drift:.1f} m" in operator.read(transport.scorecard)
    assert "advice wrong" in operator.read(transport.scorecard)

    advice, why = operator.session.advice, operator.read(operator.panel("why"))
    assert advice.why in why
    assert f"{advice.cases[0].wave_height:.1f} m" in why

    operator.press(Key.Key_R)
    operator.settle()
    assert operator.session.advice.verdict is Verdict.RETURN_NOW
    operator.press(Key.Key_Backspace)
    assert operator.session.tick == miss


def test_a_similar_case_opens_in_replay(operate, tmp_path):
    swell = Weather.steady(wind_speed=5, wave_height=3.5, wave_period=15, days=0.5)
    log = dpsim.simulate(tmp_path / "log", weather=swell, workers=1)
    operator = operate(log, log.start + 11 * HOUR)
    why, cases = operator.panel("why"), operator.session.advice.cases
    why.first = first = next(index for index, case in enumerate(cases) if case.recent)
    operator.read(why)
    operator.click(why, why.targets()[0])
    assert operator.session.tick == cases[first].tick


def test_step_go_to_bookmark_select_and_export(operate, log, qtbot, tmp_path):
    operator = operate(log)
    replay, timeline = operator.session, operator.window.transport.timeline

    def answer(text):
        field = operator.dialog.findChild(QLineEdit)
        field.setText(text)
        qtbot.keyClick(field, Key.Key_Return)

    operator.press(Key.Key_G)
    answer("1999-01-01")
    assert "runs from" in operator.dialog.error.text()
    answer(to_text(log.start + 3 * HOUR))
    operator.press(Key.Key_Right)
    assert replay.tick == log.start + 3 * HOUR + 1

    operator.press(Key.Key_B)
    answer("<img src=x> & co")
    operator.press(Key.Key_E)
    assert 240 * MINUTE <= replay.tick - log.start <= 243 * MINUTE
    operator.press(Key.Key_M, Modifier.ShiftModifier)
    operator.settle()
    operator.read(timeline)
    here = QPointF(timeline.place(replay.tick) * timeline.zoom, 50)
    assert "&lt;img src=x&gt; &amp; co" in timeline.tip(here)
    assert operate(log).session.bookmarks.notes == {replay.tick: "<img src=x> & co"}

    turn = QWheelEvent(
        here, here, QPoint(), QPoint(0, 120 * 30), Qt.MouseButton.NoButton, Modifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    timeline.wheelEvent(turn)
    assert replay.view.width == 10
    assert replay.view.start <= replay.tick <= replay.view.stop

    operator.press(Key.Key_0)
    qtbot.mousePress(timeline, Qt.MouseButton.RightButton, pos=QPoint(300, 50))
    qtbot.mouseMove(timeline, QPoint(320, 50))
    qtbot.mouseRelease(timeline, Qt.MouseButton.RightButton, pos=QPoint(320, 50))
    start, stop = replay.selection
    operator.click(operator.window.transport.buttons["export"])
    operator.choose(tmp_path / "part")
    operator.settle()
    table = pd.read_csv(tmp_path / "part.csv")
    assert list(table)[-3:] == ["advice", "risk", "certainty"]
    exported = table["drift"]
    np.testing.assert_allclose(exported, log.read(start, stop, ["drift"])["drift"], atol=1e-4)


def test_a_case_from_another_log_opens_beside_the_live_watch(operate, exercise, log):
    operator = operate(exercise)
    live, why = operator.session, operator.panel("why")
    case = replace(live.advice.cases[0], log=log.identity, recent=False, tick=log.start + HOUR)
    live.frame = live.frame._replace(advice=replace(live.advice, cases=(case,)))
    operator.console.poll()
    operator.read(why)
    assert why.targets() == []
    operator.console.library.find_logs([str(log.path)])
    operator.read(why)
    operator.click(why, why.targets()[0])
    (other,) = operator.window.others
    assert other.console.session.tick == case.tick
    assert operator.session is live
