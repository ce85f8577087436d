from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from agent.advice.verdict import Level, Verdict
from agent.watchkeeping.briefing import distance_text
from dpsim.scenario import PowerLimit
from ui.console.panels.position import RANGES_M
from ui.console.panels.trends import TrendPanel
from weather_data.clock import HOUR, MINUTE

Key = Qt.Key


def test_low_certainty_and_unfamiliar_look_different(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    session = operator.session
    for words, change in {
        "Low certainty": {"level": Level.LOW},
        "Never seen anything like this | No certainty can be given": {
            "unfamiliar": True,
            "level": Level.NONE,
            "claim": "",
        },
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


def deviation_trend(operator):
    (trends,) = operator.window.findChildren(TrendPanel)
    return trends.trends[0].curve.getData()[1]


def test_the_live_plot_and_trend_follow_her_out(operate, exercise):
    operator = operate(exercise)
    operator.session.inject(PowerLimit(share=0))
    operator.settle()
    operator.session.run.advance(15 * MINUTE)
    operator.session._move(operator.session.run.stop - 1)
    operator.settle()

    metres = operator.console.readings.now("deviation")
    written = operator.read(operator.panel("plot")).split(" | ")
    assert metres > 100 and {distance_text(metres), "OFF STATION"} <= set(written)
    assert distance_text(min(each for each in RANGES_M if metres < 0.95 * each)) in written
    assert (np.diff(deviation_trend(operator)[-60:]) > 0).all()


def test_a_vessel_that_was_put_back_is_not_drawn_in_replay(operate, log):
    ((lost, resumed),) = [span for span in log.abandonments if span[0] < log.start + 5 * HOUR]
    operator = operate(log, lost + 10 * MINUTE)
    assert "OFF STATION | Off position | -- m" in operator.read(operator.panel("plot"))
    trend = deviation_trend(operator)
    assert np.isnan(trend[-59:]).all() and np.isfinite(trend[:-62]).all()

    north, _ = operate(log, resumed + MINUTE).console.readings.track(5 * MINUTE)
    assert np.isfinite(north).sum() == MINUTE + 1
