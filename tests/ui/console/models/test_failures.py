"""An old "may leave" never stays on screen, and a bad file never ends the watch."""

import shutil
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from PySide6.QtCore import Qt

import dpsim
from agent import Advisor
from agent.watchkeeping.exercise import plan
from agent.watchkeeping.watchkeeper import Tone
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE


class Flaky:
    """The real advisor, whose every answer first passes through `tamper`."""

    def __init__(self, advisor):
        self._advisor, self.tamper = advisor, lambda advice: advice

    def __getattr__(self, name):
        return getattr(self._advisor, name)

    def watch(self, source):
        watch = self._advisor.watch(source)
        return SimpleNamespace(advise=lambda *moment: self.tamper(watch.advise(*moment)))


@pytest.fixture
def away(operate, log, advisor):
    operator = operate(log, log.start + 3 * HOUR, advisor=Flaky(advisor))
    assert "MAY LEAVE" in operator.card
    operator.leave()
    return operator


def assert_recalled_with_no_advice(operator, reason):
    operator.session.play(True)
    operator.wait(lambda: operator.console.keeper.recall)
    assert reason in operator.read(operator.window.away.picture)
    assert operator.window.sounder.tone is Tone.RECALL
    operator.console.come_back()
    assert "NO ADVICE" in operator.card


def test_a_hanging_advisor_recalls_and_the_console_recovers(away, monkeypatch):
    release = threading.Event()
    away.session.advisor.tamper = lambda advice: release.wait(600) and advice
    monkeypatch.setattr("ui.console.models.session.STALL_SECONDS", 0.1)
    assert_recalled_with_no_advice(away, "stalled")
    assert away.read(away.panel("plot")) == "No data"
    monkeypatch.setattr("ui.console.models.session.STALL_SECONDS", 600)  # no second stall
    release.set()
    away.wait(lambda: "must be acknowledged" in away.card)
    away.console.acknowledge()
    assert "MAY LEAVE" in away.card


def test_advice_that_never_follows_a_jump_is_a_stall(away, log, monkeypatch):
    release = threading.Event()
    away.session.advisor.tamper = lambda advice: release.wait(600) and advice
    away.session.seek(log.start + 2 * HOUR)
    away.wait(lambda: away.session.frame.tick == away.session.tick)
    monkeypatch.setattr("ui.console.models.session.STALL_SECONDS", 0.1)
    away.wait(lambda: "stalled" in away.card)
    release.set()
    away.wait(lambda: not away.session.stalled)


def test_a_failing_advisor_recalls_and_the_instruments_go_on(away):
    away.session.advisor.tamper = Mock(side_effect=RuntimeError("planted"))
    assert_recalled_with_no_advice(away, "The advisor has failed")
    assert "Off position" in away.read(away.panel("plot"))


def test_advice_of_another_moment_is_not_shown(away):
    away.session.advisor.tamper = lambda advice: replace(advice, tick=advice.tick - 1)
    assert_recalled_with_no_advice(away, "fallen behind")


def test_the_end_of_the_log_recalls(away, log):
    away.session.seek(log.stop - 2)
    away.settle()
    assert "MAY LEAVE" in away.card
    away.leave()
    assert_recalled_with_no_advice(away, "The log ends here")
    away.session.seek(log.stop - 5)
    away.settle()
    assert "MAY LEAVE" in away.card


def test_a_failing_console_recalls(away, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(away.session, "poll", Mock(side_effect=RuntimeError("planted")))
        away.console.poll()
    assert away.console.keeper.recall == "The console has failed."
    assert away.window.sounder.tone is Tone.RECALL


def test_slowing_down_never_turns_the_clock_back(operate, log):
    session = operate(log, log.start + 3 * HOUR).session
    session.seek(wanted := session.tick + MINUTE)
    session.worker.deliver = lambda: None  # the picture lags, as it does at high speed
    session.play(True)
    session.poll()
    assert session.tick == wanted


def test_a_pause_is_no_stall(away, monkeypatch, qtbot):
    monkeypatch.setattr("ui.console.models.session.STALL_SECONDS", 0.05)
    qtbot.wait(200)
    assert "MAY LEAVE" in away.read(away.window.away.picture)


def test_a_jump_takes_the_old_advice_off_the_card_at_once(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    operator.session.seek(log.start + 8 * HOUR)
    assert "NO ADVICE" in operator.card


def test_a_foreign_or_damaged_log_gets_a_dialog(operate, log, tmp_path):
    operator = operate(log, log.start + 3 * HOUR)
    (foreign := tmp_path / "<b>photos").mkdir()
    operator.window.dialog_actions.open_log(foreign)
    assert f"{foreign} is not a dpwatch log" in operator.dialog.text.text()
    assert operator.dialog.text.textFormat() == Qt.TextFormat.PlainText
    operator.click(operator.dialog.ok)
    assert "MAY LEAVE" in operator.card

    damaged = shutil.copytree(log.path, tmp_path / "damaged")
    (damaged / "gps_north" / "c.0").write_bytes(b"cut short")
    operator.window.dialog_actions.open_log(damaged)
    operator.settle()
    assert "is damaged at gps_north" in operator.dialog.text.text()
    assert "NO ADVICE" in operator.card


def test_another_vessel_has_instruments_but_no_advice(operate, tmp_path):
    log = dpsim.simulate(tmp_path / "supply", vessel="supply", days=0.2, workers=1)
    operator = operate(
        log, advisor=Advisor.load(Path(__file__).parents[3] / "agent/stored_model_v2")
    )
    assert "NO ADVICE" in operator.card
    assert "model of her own" in operator.card
    for thruster in operator.session.vessel.thrusters:
        assert thruster.name in operator.read(operator.panel("thrusters"))


@pytest.fixture(scope="module")
def broken_weather():
    """Six hours, a gap of two days, and six hours more."""
    records = Weather.bundled().records.isel(time=[*range(7), *range(54, 61)])
    return Weather(records)


def test_a_live_run_passes_a_gap_and_ends_with_its_weather(operate, advisor, broken_weather):
    (_, gap), (resumed, end) = broken_weather.spans
    settings = dpsim.load_vessel(), dpsim.load_scenario()
    operator = operate(plan(advisor, broken_weather, *settings, opening=gap - MINUTE))
    operator.session.set_speed(100)
    operator.session.play(True)
    operator.wait(lambda: operator.session.frame.tick >= resumed)
    assert operator.session.frame.tick < resumed + HOUR
    assert "NO ADVICE" in operator.card

    operator = operate(plan(advisor, broken_weather, *settings, opening=end - MINUTE))
    operator.session.set_speed(100)
    operator.session.play(True)
    operator.wait(lambda: operator.dialog)
    assert "The weather ends here" in operator.dialog.text.text()
    assert "NO ADVICE" in operator.card


def test_replay_has_no_advice_in_a_gap_and_plays_on_past_it(operate, broken_weather, tmp_path):
    log = dpsim.simulate(tmp_path / "log", weather=broken_weather, workers=1)
    operator = operate(log, log.spans[0][1] + HOUR)
    assert "NO ADVICE" in operator.card
    assert operator.read(operator.panel("plot")) == "No data"
    operator.session.play(True)
    operator.wait(lambda: operator.session.frame.tick >= log.spans[1][0])
    operator.session.seek(log.stop)
    operator.wait(lambda: not operator.session.playing)
    assert operator.console.notice == "The log ends here."
