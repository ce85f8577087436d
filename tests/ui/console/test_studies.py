"""A study gives nothing away, and its journal tells how the time ran."""

from dataclasses import replace

import pandas as pd
from PySide6.QtCore import QPointF, Qt

import dpsim
from agent.watchkeeping.journal import Action
from ui.console.drawing.pictures import Picture
from weather_data.clock import HOUR, MINUTE, to_text


def on_screen(operator):
    operator.settle()
    pictures = (each for each in operator.window.findChildren(Picture) if each.isVisible())
    return " ".join([operator.window.windowTitle(), *map(operator.read, pictures)])


def test_only_the_instructor_sees_the_scenarios_name(operate, exercise):
    setup = replace(exercise.setup, scenario=dpsim.load_scenario("soliton"))
    operator = operate(exercise._replace(setup=setup))
    assert "soliton" not in on_screen(operator)
    operator.press(Qt.Key.Key_F9)
    assert "soliton" in operator.window.instructor.panel.scenario.text()


def test_a_paused_study_hides_the_name_the_events_and_the_future(operate, log):
    operator = operate(log, now := log.start + 6 * HOUR)
    replay, timeline = operator.session, operator.window.transport.timeline
    replay.actions = [Action(now - HOUR, "instructor: Gyro fault", "", None)]
    replay.view.show(log.start, 12 * HOUR)
    operator.window.desk.slots["trends"].tabs.setCurrentIndex(2)

    def given_away():
        text = on_screen(operator)
        tip = timeline.tip(QPointF(timeline.place(log.start + 241 * MINUTE) * timeline.zoom, 50))
        secrets = log.path.name, "Squall", "runaway", "Gyro fault"
        return [*(secret in text for secret in secrets), "runaway" in tip]

    assert all(given_away())
    operator.window.menus.actions["show certainty"].trigger()
    assert not any(given_away())
    assert operator.console.covered == (now + 1, log.stop)
    assert "Risk of passing" in on_screen(operator) and "5 to 10 m" not in on_screen(operator)
    operator.press(Qt.Key.Key_O)
    assert all(given_away()[1:])


def test_the_journal_has_pauses_speeds_and_jumps(operate, log, tmp_path):
    operator = operate(log, log.start + 3 * HOUR)
    for key in Qt.Key.Key_Space, Qt.Key.Key_Up, Qt.Key.Key_Space:
        operator.press(key)
    operator.session.seek(log.start + HOUR)
    operator.console.journal.save(tmp_path / "journal.csv")
    rows = pd.read_csv(tmp_path / "journal.csv").query("kind == 'session'")
    assert list(rows["event"] + " " + rows["detail"])[2:] == [
        "pause speed 1",
        "play speed 1",
        "play speed 2",
        "pause speed 2",
        f"jump to {to_text(log.start + HOUR)}",
    ]
