"""Operating limits, --trust-position and --watch-circle reach what the console shows."""

from PySide6.QtCore import Qt

import dpsim
from agent import Advisor, Limit, OperatingLimits
from weather_data.clock import HOUR


def test_the_card_and_the_timeline_follow_the_operating_limits(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    assert "MAY LEAVE" in operator.card
    assert operator.session.review.scorecard(log.start, log.stop).free > 0

    operator.console.set_limits(OperatingLimits(wind=Limit(warning=1)))
    operator.settle()
    assert "Wind has passed its warning limit." in operator.card
    assert "MAY LEAVE" not in operator.card
    assert operator.session.review.scorecard(log.start, log.stop).free == 0


def test_one_gps_gets_leave_only_if_it_is_trusted(dpwatch, exercise, tmp_path):
    log = dpsim.simulate(tmp_path / "log", vessel="paper", start=exercise.opening, days=0.1)
    for name, options, verdict in (
        ("plain", [], "stay"),
        ("trusted", ["--trust-position"], "may leave"),
    ):
        journal, picture = tmp_path / f"{name}.csv", tmp_path / f"{name}.png"
        outcome = dpwatch(
            "console", log.path, "--journal", journal, "--screenshot", picture, *options
        )
        assert (
            outcome.code == 0 and f",{verdict}," in journal.read_text("utf-8-sig").splitlines()[-1]
        )


def test_the_card_says_when_the_position_is_trusted(operate, log):
    tick = log.start + 3 * HOUR
    assert "trusted" not in operate(log, tick).card
    assert (
        "position is trusted" in operate(log, tick, advisor=Advisor.load(trust_position=True)).card
    )


def test_the_rings_the_card_and_the_limits_share_the_watch_circle(operate, log):
    operator = operate(log, log.start + 3 * HOUR, advisor=Advisor.load(watch_circle=4))
    assert "Risk of passing 4 m" in operator.card
    assert "4 to 8 m" in operator.read(operator.panel("why"))
    assert "8 m" in operator.read(operator.panel("plot")).split(" | ")
    assert {"4 m", "8 m"} <= set(operator.read(operator.window.transport.timeline).split(" | "))
    assert operator.console.keeper.limits.deviation.warning == 4


def test_the_warning_limit_on_position_is_the_watch_circle(operate, log, exercise, tmp_path):
    settings = tmp_path / "console.json"
    operator = operate(log, log.start + 3 * HOUR, settings)
    operator.press(Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    dialog = operator.dialog
    for level, text in ("caution", "1"), ("warning", "1.5"), ("alarm", "3"):
        dialog.fields["deviation", level].setText(text)
    operator.click(dialog.ok)
    assert "must be 2 to 10 m" in dialog.error.text() and operator.session.circle == 5
    dialog.fields["deviation", "warning"].setText("2")
    operator.click(dialog.ok)
    operator.settle()
    for each in operator, operate(exercise, settings=settings):
        assert "Risk of passing 2 m" in each.card
        assert {"2 m", "3 m"} <= set(each.read(each.panel("plot")).split(" | "))

    given = operate(log, log.start + 3 * HOUR, settings, Advisor.load(watch_circle=4))
    assert given.console.keeper.limits.deviation == Limit(caution=2, warning=4, alarm=6)
