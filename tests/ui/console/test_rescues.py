"""The operator saves the vessel by doing what the card says, beside the same run left alone."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt

import dpsim
from agent.watchkeeping.exercise import plan
from dpsim.scenario import GpsDrift, Scenario, ThrusterRunaway, WeatherChange
from weather_data.clock import MINUTE

Key = Qt.Key


@pytest.fixture
def drill(operate, exercise, advisor):
    def begin(event):
        setup = exercise.setup
        scenario = Scenario(events=(event,))
        return operate(plan(advisor, setup.weather, setup.vessel, scenario, None, exercise.opening))

    return begin


def largest_drifts(operator, minutes):
    """Return the largest true drift in the first `minutes`, as it was and with no action."""
    exercise, run = operator.session.exercise, operator.session.run
    alone, stop = dpsim.LiveRun(exercise.setup), exercise.opening + minutes * MINUTE
    for each in run, alone:
        each.advance(stop - each.stop)
    return [each.read(exercise.opening, stop, ["drift"])["drift"].max() for each in (run, alone)]


def watch_until_prompted(operator, step, most):
    for _ in range(most // step):
        operator.let_pass(step)
        if "Order..." in operator.card:
            return operator.card
    raise AssertionError(f"The card never said what to do: {operator.card}")


def follow_the_card(operator):
    card = operator.panel("advice").card
    operator.click(card, card.targets()[0])
    question = operator.form.words.text()
    operator.click(operator.form.confirm)
    return question


def test_a_building_beam_sea(operate, abeam, looking_ahead):
    sea = WeatherChange(after=1, ramp=30, wave_height=2.4, wave_period=6.5, wind_speed=13)
    operator = operate(abeam(sea, wind_speed=7, wave_height=0.8, wave_period=6))
    assert "MAY LEAVE" in operator.card
    followed = []
    for minutes in 18, 6, 6, 6:
        operator.let_pass(60 * minutes)
        if "Order..." in operator.card:
            followed.append(follow_the_card(operator))
    assert followed[0].startswith("Turn to")
    saved, alone = largest_drifts(operator, 90)
    assert saved < 5 and alone > 10


def test_a_runaway_thruster(drill, tmp_path):
    operator = drill(ThrusterRunaway(after=0.1, thruster=1))
    assert "Stop Port azimuth" in watch_until_prompted(operator, 1, 12)
    operator.let_pass(5)  # to read, and to reach for the keys
    operator.type(Key.Key_F8, Key.Key_Return)
    operator.let_pass(120)
    operator.let_pass(1)
    assert "STAY" in operator.card and "Port azimuth: stopped by the operator" in operator.card
    assert "Port azimuth | Stopped | by order" in operator.read(operator.panel("thrusters"))
    alerts = operator.console.keeper.alerts.ordered()
    assert [each.state for each in alerts if "azimuth" in each.text] == ["rectified"]
    saved, alone = largest_drifts(operator, 10)
    assert saved < 5 and alone > 30

    operator.console.journal.save(tmp_path / "journal.csv")
    rows = pd.read_csv(tmp_path / "journal.csv", keep_default_na=False)
    told, done, over = rows[rows.event.str.match("prompt|operator")].itertuples()
    assert told.detail.startswith("Stop Port azimuth") and over.detail == ""
    assert (done.event, done.detail) == ("operator: Thruster stop", "thruster Port azimuth")


def test_a_creeping_gnss(drill):
    operator = drill(GpsDrift(after=0.1, rate=0.5, direction=0))
    assert "GNSS receivers can creep together" in watch_until_prompted(operator, 30, 300)
    assert {"In conflict", "Acoustic"} <= set(operator.read(operator.panel("plot")).split(" | "))
    operator.let_pass(30)
    assert follow_the_card(operator) == "Deselect GNSS 1 and GNSS 2?"
    operator.let_pass(26 * 60)
    assert "STAY" in operator.card and "No reference on a second principle" in operator.card
    saved, alone = largest_drifts(operator, 29)
    assert saved < 3 and alone > 13

    sensors = operator.panel("sensors")
    operator.read(sensors)
    operator.click(sensors, sensors.targets()[0])
    assert "Its offset is kept" in operator.form.note.text()
    operator.click(operator.form.confirm)
    operator.let_pass(10)
    gnss = operator.console.readings.references[0]
    assert not gnss.deselected and gnss.north > 13
    assert "in conflict" in operator.card and "MAY LEAVE" not in operator.card
