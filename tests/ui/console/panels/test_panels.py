from dataclasses import replace

from PySide6.QtCore import Qt

from agent.advice.verdict import Verdict
from weather_data.clock import HOUR

Key = Qt.Key


def test_low_certainty_and_unfamiliar_look_different(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    session = operator.session
    for words, change in {
        "Low certainty": {"low_certainty": True},
        "Never seen anything like this | No certainty can be given": {"unfamiliar": True},
    }.items():
        advice = replace(session.advice, verdict=Verdict.STAY, **change)
        session.frame = session.frame._replace(advice=advice)
        operator.console.poll()
        assert words in operator.card


def test_truth_shows_only_as_the_instructors_overlay(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    assert "True" not in operator.read(operator.panel("plot"))
    operator.press(Key.Key_T)
    drift = log.read(operator.session.tick, operator.session.tick + 1, ["drift"])["drift"][0]
    assert f"True {drift:.1f} m" in operator.read(operator.panel("plot"))
