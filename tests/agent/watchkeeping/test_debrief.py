"""The debrief of a scripted drill, whose times are known and whose drifts are simulated apart."""

import numpy as np
import pytest

import agent
import dpsim
import weather_data
from agent.advice.verdict import Advice, Verdict
from agent.watchkeeping import journal
from agent.watchkeeping.debrief import debrief
from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.drill import journal_entry, planned, without_orders
from agent.watchkeeping.journal import Action
from dpsim.scenario import (
    GainChange,
    GpsDropout,
    Scenario,
    Squall,
    ThrusterRunaway,
    ThrusterStop,
    ThrusterWear,
    WaveSensorFault,
)
from dpsim.simulation import prepare
from ui.report.debrief import debrief_page
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE, SECOND

WEATHER = Weather.steady(wind_speed=6, wave_height=0.5, days=0.2)
NAME = "<b>$x^$ & co"
EVENTS = (
    WaveSensorFault(after=1, duration=1),
    ThrusterRunaway(after=20, duration=3, thruster=1),
    GainChange(after=30),
)


def setup_with(*events):
    return prepare(weather=WEATHER, scenario=Scenario(name=NAME, look_back=5, events=events))


@pytest.fixture(scope="module")
def drill(tmp_path_factory):
    """The trainee leaves, is recalled 4 s into a runaway, and stops the thruster after 9 s."""
    run, written = dpsim.LiveRun(setup_with(*EVENTS), HOUR), journal.Journal()
    opening = run.setup.opening

    def show(seconds, verdict, reason):
        run.advance(opening + seconds * SECOND + 1 - run.stop)
        written.show(Advice(run.stop - 1, verdict, reason), Disclosure.EXPLANATION)

    written.begin(f"live: {NAME}, seed 0, watch circle 3 m", opening)
    show(0, Verdict.MAY_LEAVE, "Quiet.")
    written.act("leave desk")
    show(1204, Verdict.RETURN_NOW, "<i>Runaway</i>.")
    show(1207, Verdict.RETURN_NOW, "<i>Runaway</i>.")
    written.act("return to desk")
    show(1209, Verdict.STAY, "Still.")
    run.add(order := ThrusterStop(thruster="Port azimuth"))
    written.act(*journal_entry(order))
    show(1500, Verdict.STAY, "Still.")
    log = run.save_log(tmp_path_factory.mktemp("drill") / "drill.zarr")
    written.name_log(log.identity)
    written.save(journal.beside(log.path))
    written.close()
    return log


def test_each_event_has_its_sign_its_response_and_both_drifts(drill):
    made = agent.debrief_log(drill.path)
    unseen, runaway = made.events
    start = drill.setup.opening + 20 * MINUTE
    alone = dpsim.LiveRun(setup_with(*EVENTS), HOUR)
    alone.advance(drill.stop - drill.start)
    drifts = [each.read(start, drill.stop, ["drift"])["drift"].max() for each in (drill, alone)]

    assert (unseen.sign, unseen.response, unseen.order) == (None, None, None)
    assert unseen.drift == unseen.drift_without_action < 1
    assert (runaway.name, runaway.start) == ("Thruster runaway: Port azimuth", start)
    assert (runaway.verdict, runaway.away, made.watch_circle) == ("may leave", True, 3)
    firsts = runaway.sign, runaway.response, runaway.order
    assert [(each.tick - start) / SECOND for each in firsts] == [4, 7, 9]
    assert 0 <= runaway.order.seconds_after(runaway.sign) < 60
    assert [runaway.drift, runaway.drift_without_action] == drifts
    assert drifts[0] < 5 and drifts[1] > 20
    assert made.absences == [(drill.setup.opening, start + 7 * SECOND)]


def test_the_page_stands_alone_and_users_text_stays_text(drill, dpwatch, tmp_path):
    command = "debrief", drill.path, "--out", tmp_path / "page.html"
    assert dpwatch(*command).code == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Debrief: &lt;b&gt;$x^$ &amp; co" in page and "&lt;i&gt;Runaway" in page
    assert "<i>" not in page and "href=" not in page
    assert page.count("src=") == page.count('src="data:image/png') == 1
    assert "After 9 s" in page and "Nothing was shown" in page
    assert "--overwrite" in dpwatch(*command).err


def test_a_missing_or_foreign_journal_is_named(drill, dpwatch, tmp_path):
    other = journal.Journal()
    other.begin("live: other", drill.start)
    other.save(tmp_path / "other.csv")
    other.close()
    for name, message in ("none.csv", "does not exist"), ("other.csv", "is not the journal of"):
        outcome = dpwatch(
            "debrief", drill.path, "--out", tmp_path / "a.html", "--journal", tmp_path / name
        )
        assert message in outcome.err and not (tmp_path / "a.html").exists()


def test_a_log_that_does_not_repeat_keeps_its_own_drift_and_gets_no_comparison(drill):
    (session,) = journal.read_sessions(journal.beside(drill.path))
    logged = np.full(drill.stop - drill.setup.opening, 7, np.float32)
    made = debrief(drill.setup, drill.stop, session, logged)
    assert [(each.drift, each.drift_without_action) for each in made.events] == [(7, None)] * 2
    assert "does not repeat" in made.warning


def test_a_drill_without_orders_across_a_gap_in_the_weather():
    records = weather_data.bundled().isel(time=[0, 1, 2, 30, 31])
    setup = prepare(
        weather=records, scenario=Scenario(events=(Squall(after=600), Squall(after=1810)))
    )
    begin = journal.Row(setup.start, None, "session", "begin", "live: gap", None, "")
    made = debrief(setup, setup.weather.stop, journal.JournalSession("live: gap", set(), [begin]))
    in_gap, after_gap = made.events
    assert np.isnan(in_gap.drift) and after_gap.drift == after_gap.drift_without_action > 0
    assert "The trainee gave no order" in debrief_page(made)


def test_only_the_operators_orders_are_taken_out():
    scheduled, instructed = GainChange(after=30, gain="low"), GainChange(after=1, gain="high")
    ordered = GainChange(after=1, gain="low")
    setup = setup_with(scheduled, instructed, ordered)
    tick = setup.opening + MINUTE - 1
    actions = [Action(tick, "instructor: Gain", "gain high", None)]
    actions += [Action(tick, *journal_entry(ordered), None)]
    assert without_orders(setup, actions).scenario.events == (scheduled, instructed)


def test_the_plan_lists_what_is_not_over_and_says_what_can_be_ended():
    worn, random = ThrusterWear(thruster=2), GpsDropout(per_day=48, duration=600)
    setup = setup_with(*EVENTS, worn, random)
    listed = planned(setup, setup.opening + 21 * MINUTE)
    assert [each.event for each in listed if each.event] == list(EVENTS[1:])
    assert {each.name for each in listed if not each.event} == {
        "Thruster wear: Starboard azimuth",
        "GPS dropout: GNSS 1, GNSS 2",
    }
