import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

import dpsim
from agent.watchkeeping import journal
from agent.watchkeeping.exercise import plan
from dpsim.scenario import Scenario, ThrusterRunaway
from dpsim.scenario.description import HeadingPlan
from weather_data.clock import HOUR

Key = Qt.Key


def given(operator):
    operator.settle()
    return operator.session.run.setup.scenario.events


def test_every_order_is_given_by_keyboard_journalled_and_repeated(operate, exercise, tmp_path):
    operator = operate(exercise)
    live = operator.session
    for keys, question in [
        ((Key.Key_F4,), "Select high gain?"),
        ((Key.Key_F3, "213"), "Turn to 213°?"),
        ((Key.Key_F2, "3", Key.Key_Tab, "-4"), "Move the setpoint 5.0 m towards 307°?"),
        ((Key.Key_F5, Key.Key_Down, Key.Key_Down, Key.Key_Down), "Stop Aft tunnel?"),
        ((Key.Key_F6, Key.Key_Down), "Deselect GNSS 2?"),
        ((Key.Key_F5, Key.Key_End), "Restart Aft tunnel?"),
        ((Key.Key_F6, Key.Key_Down), "Reselect GNSS 2?"),
        ((Key.Key_F3, Key.Key_Backtab, Key.Key_Down), "Keep the bow into the weather?"),
    ]:
        operator.type(*keys)
        assert operator.form.words.text() == question
        operator.type(Key.Key_Return)
        operator.let_pass(15)
        assert not operator.form.isVisible() and "STAY" in operator.card
    readings = operator.console.readings
    assert (readings.gain, readings.setpoint, readings.weathervaning) == ("high", (3, -4), True)
    assert (live.speed, operator.console.preferences.palette) == (1, "dusk")
    assert not any(alert.waiting for alert in operator.console.keeper.alerts.ordered())

    operator.console.journal.save(tmp_path / "journal.csv")
    actions = journal.read_sessions(tmp_path / "journal.csv")[-1].actions
    assert [(each.tick - exercise.opening, each.text) for each in actions[:2]] == [
        (0, "Operator: Gain: gain high"),
        (30, "Operator: Heading: heading 213°"),
    ]
    assert len(actions) == 8 and actions[-1].detail == "weathervane" and live.unsaved
    live.run.save_scenario(tmp_path / "drill.toml")
    again = dpsim.simulate(tmp_path / "again", scenario=tmp_path / "drill.toml", workers=1)
    span = exercise.opening, live.run.stop
    np.testing.assert_equal(again.read(*span), live.run.read(*span))


def test_nothing_is_ordered_without_a_confirmation(operate, exercise):
    operator = operate(exercise)
    for button in operator.window.desk.order_bar.buttons.values():
        operator.click(button)
        operator.click(operator.form.cancel)
    operator.type(Key.Key_F3, "90", Key.Key_Escape, Key.Key_Return)
    assert not operator.form.isVisible()
    operator.type(Key.Key_F4)
    operator.leave()
    operator.type(Key.Key_Return, Key.Key_F4, Key.Key_Return)
    assert given(operator) == ()


@pytest.mark.parametrize(("head_up", "east"), [(False, 90), (True, 316)])
def test_a_click_on_the_plot_proposes_that_heading_or_position(operate, exercise, head_up, east):
    operator = operate(exercise)
    operator.console.prefer(head_up=head_up)
    plot = operator.panel("plot")
    operator.read(plot)
    centre = plot.targets()[-1]
    for pixels, verb in (plot.height() / 2 - 40 * plot.zoom, "Turn to"), (80, "Move the setpoint"):
        operator.click(plot, centre + QPointF(pixels, 0))
        question = operator.form.words.text()
        assert question.startswith(verb) and int(question[-5:-2]) == pytest.approx(east, abs=2)


def test_a_heading_outside_the_sector_is_refused_in_the_form(operate, exercise, advisor):
    setup = exercise.setup
    scenario = Scenario(heading=HeadingPlan(mode="fixed", heading=0, sector=(300, 60)))
    operator = operate(plan(advisor, setup.weather, setup.vessel, scenario, None, exercise.opening))
    operator.type(Key.Key_F3, "180", Key.Key_Return)
    assert "outside the allowed sector" in operator.form.error.text() and operator.form.isVisible()
    assert given(operator) == () and not operator.session.unsaved


def test_an_order_is_timed_from_the_alarm_that_it_answers(operate, exercise, monkeypatch):
    operator = operate(exercise)
    operator.session.inject(ThrusterRunaway(thruster=3))
    operator.let_pass(5)
    noted = []
    monkeypatch.setattr(operator.console.journal, "act", lambda *a, answers: noted.append(answers))
    thrusters = operator.panel("thrusters")
    operator.read(thrusters)
    operator.click(thrusters, thrusters.targets()[1])
    operator.click(operator.form.confirm)
    assert noted == ["thruster Forward tunnel"]


def test_replay_has_no_controls(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    operator.type(Key.Key_F3)
    assert not (operator.form.isVisible() or operator.window.desk.order_bar.isVisible())
    for panel in map(operator.panel, ("thrusters", "sensors")):
        assert operator.read(panel) and panel.targets() == []
