from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import dpsim
from agent.advice.verdict import Level, Trend, Verdict
from agent.watchkeeping.units import distance_text
from dpsim.scenario import GpsDropout, PowerLimit
from ui.console.panels.position import RANGES_M
from ui.console.panels.trends import TrendPanel
from weather_data.clock import HOUR, MINUTE

Key = Qt.Key


def test_the_card_words_the_trend_low_certainty_and_the_unfamiliar(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    session = operator.session
    for words, change in {
        "Risk: 9%, steady": {"claim": "Risk: 9%", "trend": Trend.STEADY},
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


def test_dead_reckoning_is_marked_on_the_plot(operate, exercise):
    operator = operate(exercise)
    assert "Dead reckoning" not in operator.read(operator.panel("plot"))
    operator.session.inject(GpsDropout(sensor="all"))
    operator.let_pass(20)
    assert "Dead reckoning" in operator.read(operator.panel("plot"))
    assert "Acoustic |  |  | 0% | no reading" in operator.read(operator.panel("sensors"))


@pytest.mark.parametrize("count", [2, 8, 12])
def test_each_thrusters_name_stands_with_its_own_figures(operate, log, tmp_path, count):
    azimuth = log.vessel.thrusters[0]
    thrusters = tuple(
        azimuth.model_copy(update={"name": f"Pod {n}", "x": 2.5 * n - 16, "y": 0})
        for n in range(1, count + 1)
    )
    samples = {
        f"thruster_{n}_{name}": np.full(MINUTE, 5.0 * n + more)
        for n in range(1, count + 1)
        for more, name in enumerate(("feedback", "angle_feedback", "order", "angle_order"))
    }
    vessel = log.vessel.model_copy(update={"thrusters": thrusters})
    ship = dpsim.Recording(vessel, log.start, samples).save_log(tmp_path / "ship")
    operator = operate(ship, size=(1366, 697))
    panel = operator.panel("thrusters")
    written = operator.read(panel)
    for n in range(1, count + 1):
        at = 5 * n
        assert f"{n}  Pod {n} | {at}% {at + 1:03d}° | {at + 2}% {at + 3:03d}°" in written
    assert panel.cut_short == []
