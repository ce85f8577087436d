"""What would help: where it shows, when it is withheld, and that it never passes for fresh."""

import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt

import dpsim
from agent.advice.wording import no_advice
from agent.bridge.findings import Guard
from agent.watchkeeping.disclosure import Disclosure
from dpsim.scenario import GainChange
from ui.console.models import look_ahead
from weather_data.clock import HOUR, MINUTE

Key = Qt.Key
pytestmark = pytest.mark.usefixtures("looking_ahead")


@pytest.fixture(scope="module")
def beam_sea(abeam):
    return abeam(wind_speed=10, wave_height=1.9, wave_period=6.5)


def screen(operator):
    pictures = operator.panel("advice").card, operator.panel("plot"), operator.panel("why", 1)
    return " | ".join(map(operator.read, pictures))


def test_replay_shows_it_without_controls_and_a_study_withholds_it(operate, beam_sea, tmp_path):
    setup = beam_sea.setup
    log = dpsim.simulate(tmp_path / "log", weather=setup.weather, scenario=setup.scenario, days=0.1)
    operator = operate(log, log.start + 2 * HOUR)
    operator.type(Key.Key_D)
    after = operator.session.outlook.after_failure
    seconds = f"{after.blackout.failure} | {after.blackout.seconds_to_rings[0]:.0f} s"
    parts = "the risk would be", "Risk over 5%", "Expected footprint", seconds, after.verdict
    assert all(part in screen(operator) for part in parts) and "Order..." not in operator.card
    for seconds_to_rings, warned in ((30.0, None), True), ((None, None), False):
        worst = replace(after.worst, seconds_to_rings=seconds_to_rings)
        claimed = replace(after, holds=True, worst=worst)
        operator.session.look_ahead._take(operator.session.outlook._replace(after_failure=claimed))
        assert ("But in the simulation" in screen(operator)) is warned
    operator.session.look_ahead._take(operator.session.outlook._replace(after_failure=after))
    for level in Disclosure.NONE, Disclosure.ADVICE, Disclosure.CERTAINTY:
        operator.console.disclose(level)
        assert not any(part in screen(operator) for part in parts)


def test_an_old_answer_shows_its_age_and_then_goes_while_the_frames_keep_coming(
    operate, beam_sea, monkeypatch
):
    operator = operate(beam_sea)
    operator.type(Key.Key_D)
    session, release = operator.session, threading.Event()
    assert "Order..." in operator.card and "ago" not in screen(operator)
    monkeypatch.setattr(look_ahead, "work_out", lambda *_: release.wait(60) and None)

    def at(minutes):
        session._move(beam_sea.opening + minutes * MINUTE)
        operator.wait(lambda: session.settled)
        operator.console.poll()
        return screen(operator)

    frame = session.frame
    session.frame = frame._replace(
        advice=replace(frame.advice, guards=Guard.DRIFT | frame.advice.guards)
    )
    operator.console.poll()
    assert "A moment ago: Turn" in operator.card and "Order..." not in operator.card
    try:
        assert at(3).count("3 min ago") == 3 and "Order..." not in operator.card
        operator.type(Key.Key_F8)
        assert not operator.form.isVisible()
        assert "Working out" in at(11) and "Risk over" not in screen(operator)
    finally:
        release.set()


def test_nothing_is_worked_out_until_a_scrubbed_cursor_rests(monkeypatch):
    clock, asked = SimpleNamespace(seconds=0), []
    monkeypatch.setattr(look_ahead, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    monkeypatch.setattr(look_ahead, "_STILL_SECONDS", 2)
    monkeypatch.setattr(look_ahead, "work_out", lambda source, advice: asked.append(advice.tick))
    ahead = look_ahead.LookAhead(str)
    for tick in [0, HOUR, 2 * HOUR, 2 * HOUR, 2 * HOUR]:
        clock.seconds += 1
        ahead.follow(None, no_advice(tick, ""), speed=0)
        ahead.worker.wait(60)
    ahead.worker.close()
    assert asked == [2 * HOUR]


def test_an_order_withdraws_the_answer_at_once(operate, beam_sea):
    operator = operate(beam_sea)
    operator.type(Key.Key_F3, "90")
    assert "Risk on that heading" in operator.form.note.text()
    operator.type(Key.Key_Return)
    operator.settle()
    assert operator.session.outlook is None and "would be" not in operator.card


def test_a_failure_to_look_ahead_is_told_and_leaves_the_advice(operate, beam_sea, monkeypatch):
    def fail(*_):
        raise RuntimeError("planted")

    monkeypatch.setattr(look_ahead, "work_out", fail)
    card = operate(beam_sea).card
    assert "could not be worked out" in card and "STAY" in card and "Risk of passing" in card


def test_the_countdown_ends_when_leave_comes(operate, exercise, monkeypatch):
    monkeypatch.setattr(look_ahead.LookAhead, "due", lambda *_: False)
    operator = operate(exercise)
    operator.session.inject(GainChange())
    operator.let_pass(6 * 60 + 20)
    minutes, seconds = operator.card.split("for ")[1].split(" more")[0].split(":")
    operator.let_pass(60 * int(minutes) + int(seconds) - 1)
    assert "STAY | at the desk, for 0:01 more" in operator.card
    operator.let_pass(1)
    assert "MAY LEAVE" in operator.card
