import csv

import numpy as np
import pytest
from pydantic import ValidationError

from agent.advice.verdict import Advice, Level, Verdict
from agent.bridge.findings import Finding, Guard
from agent.bridge.limits import Limit, Priority
from agent.watchkeeping import journal
from agent.watchkeeping.briefing import Change
from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.health import fault_conditions, sensor_health
from agent.watchkeeping.readings import Readings
from agent.watchkeeping.units import SpeedUnit, duration_text
from agent.watchkeeping.watchkeeper import Tone
from agent.watchkeeping.wording import certainty_level
from dpsim import Recording, load_vessel
from dpsim.log.channels import Status
from dpsim.scenario import ThrusterLoss, ThrusterRunaway
from weather_data import InputError

LEAVE = Advice(
    10_000,
    Verdict.MAY_LEAVE,
    "Quiet.",
    (0.99, 0.01, 0),
    0.99,
    0.01,
    "99% sure",
    level=Level.HIGH,
    why="Votes.",
)
STAY = Advice(10_000, Verdict.STAY, "Windy.")
RETURN = Advice(10_000, Verdict.RETURN_NOW, "A squall.")


def texts(keeper):
    return [(alert.priority, alert.text) for alert in keeper.alerts.ordered()]


def test_limits_raise_the_highest_priority_passed_in_the_operators_unit(keeper, readings):
    keeper.observe(readings(gps_north=3, gps_east=4.5, anemometer_speed=19), STAY, "", 0)
    assert texts(keeper) == [
        (Priority.WARNING, "Position off by over 5.0 m"),
        (Priority.CAUTION, "Wind over 35 kn"),
    ]


def test_heading_error_is_taken_the_short_way_round(keeper, readings):
    keeper.observe(readings(gyro_heading=359, heading_setpoint=1), STAY, "", 0)
    assert texts(keeper) == []


def test_a_peak_between_two_frames_still_raises_its_alert(keeper, readings):
    north = np.zeros(1200)
    north[-200] = 11
    keeper.observe(readings(tick=10_000), STAY, "", 0)
    keeper.observe(readings(tick=10_300, gps_north=north), STAY, "", 0)
    assert texts(keeper) == [(Priority.ALARM, "Position off by over 10.0 m, 1 min ago")]


def test_wave_groups_raise_one_alert_on_load_but_one_for_each_excursion(keeper, readings):
    raised, groups = [], (np.arange(6000) % 600 < 80) * 1.0  # 40 s in every 5 minutes
    keeper.journal.alert = lambda alert: raised.append(alert.source)
    for tick in range(1200, 6000, 40):
        past = groups[tick - 1200 : tick]
        keeper.observe(readings(tick, power=900 * past, gps_north=6 * past), STAY, "", 0)
        while keeper.alerts.acknowledge():
            pass
    assert (raised.count("Power"), raised.count("Position")) == (1, 8)
    assert texts(keeper) == [(Priority.WARNING, "Power over 80%, 3 min ago")]


def test_a_lack_of_thrust_that_has_passed_says_how_long_ago_it_was(readings):
    def text(short):
        full = {"status": Status.SATURATED * short, "power": 1000 * short}
        return fault_conditions(readings(findings=[Finding(Guard.THRUST)], **full))[0].text

    assert text(np.arange(1200) > 900) == "Not enough thrust"
    assert text(np.arange(1200) < 600) == "Not enough thrust, 4 min ago"


@pytest.mark.parametrize("audible_on_leaving", [True, False])
def test_losing_the_sound_recalls_whoever_left_relying_on_it(keeper, readings, audible_on_leaving):
    keeper.audible = audible_on_leaving
    keeper.observe(readings(), LEAVE, "", 0)
    keeper.leave()
    keeper.audible = False
    keeper.observe(readings(), LEAVE, "", 1)
    assert (Priority.CAUTION, "No sound: alerts cannot be heard") in texts(keeper)
    assert ("sound has failed" in keeper.recall) is audible_on_leaving


def test_limits_must_rise():
    with pytest.raises(ValidationError, match="must rise"):
        Limit(caution=5, alarm=4)


def taken(**channels):
    samples = {name: np.full(1200, value) for name, value in channels.items()}
    return Readings.take(Recording(load_vessel(), 0, samples), 1199)


def test_the_instruments_cannot_reach_the_truth():
    readings = taken(north=9, heading=90, roll=20, gps_north=1, gyro_heading=0, mru_roll=0)
    assert (readings.now("north"), readings.now("heading"), readings.now("roll")) == (1, 0, 0)
    assert readings.truth["north"] == 9


def test_without_a_fix_the_position_is_the_dead_reckoning():
    readings = taken(gps_north=1, gps_east=0, estimate_north=4, estimate_east=0, status=2)
    assert readings.now("deviation") == 4
    assert sensor_health(readings)["GPS"].cause == "no reading"


def test_the_thruster_at_fault_is_named(on_station):
    run = on_station(events=[ThrusterLoss(thruster=3), ThrusterRunaway(thruster=2, after=79.9)])
    conditions = fault_conditions(Readings.take(run, run.stop - 1))
    assert [each.text for each in conditions if each.priority is Priority.ALARM] == [
        "Starboard azimuth: not following its order",
        "Forward tunnel: stopped",
    ]


def test_withdrawal_recalls_escalates_and_stands_until_the_operator_is_back(keeper, readings):
    keeper.observe(readings(anemometer_speed=5), LEAVE, "", 0)
    keeper.leave()
    keeper.observe(readings(anemometer_speed=5), LEAVE, "", 1)
    assert keeper.tone(1) is None
    keeper.observe(readings(tick=10_100, anemometer_speed=10, gps_east=2.5), RETURN, "", 2)
    assert keeper.tone(2) is Tone.RECALL
    keeper.observe(readings(tick=10_400, anemometer_speed=10), LEAVE, "", 32)
    assert keeper.tone(32) is Tone.URGENT_RECALL

    keeper.acknowledge()
    assert keeper.tone(33) is None
    assert keeper.briefing.recall == "A squall."
    assert keeper.briefing.absence == "3 min 20 s"
    assert keeper.briefing.changes == [
        Change("Advice", "May leave", "Stay"),  # There is no leave while the recall sounds.
        Change("Wind", "9.7 kn", "19 kn"),
    ]
    assert keeper.briefing.worst_deviation == 2.5


def test_a_recall_sounds_through_an_earlier_silence(keeper, readings):
    keeper.observe(readings(gps_north=6), LEAVE, "", 0)
    keeper.silence(0)
    keeper.leave()
    keeper.observe(readings(gps_north=6), RETURN, "", 1)
    assert keeper.tone(1) is Tone.RECALL


def test_leaving_against_the_advice_recalls_only_when_things_get_worse(keeper, readings):
    keeper.observe(readings(), STAY, "", 0)
    keeper.leave()
    keeper.observe(readings(), STAY, "", 1)
    assert not keeper.recall
    keeper.observe(readings(gps_north=6), STAY, "", 2)
    assert keeper.recall == "Position off by over 5.0 m."


def test_with_advice_switched_off_its_withdrawal_gives_nothing_away(keeper, readings):
    keeper.disclosure = Disclosure.NONE
    keeper.observe(readings(), LEAVE, "", 0)
    keeper.leave()
    keeper.observe(readings(), RETURN, "", 1)
    assert (keeper.recall, keeper.shown.verdict) == ("", Verdict.NO_ADVICE)


def test_each_level_of_disclosure_adds_one_thing():
    shown = [level.of(LEAVE) for level in Disclosure]
    assert [each.may_leave for each in shown] == [False, True, True, True]
    assert [bool(each.claim) for each in shown] == [False, False, True, True]
    assert [each.probabilities is not None for each in shown] == [False, False, False, True]
    assert [bool(each.why) for each in shown] == [False, False, False, True]
    assert [each.reason == "Quiet." for each in shown] == [False, False, False, True]


def test_the_journal_holds_what_was_shown_and_times_the_responses(
    keeper, readings, tmp_path, monkeypatch
):
    now = [100.0]
    monkeypatch.setattr(journal.time, "monotonic", lambda: now[0])
    keeper.observe(readings(), LEAVE, "", 0)
    keeper.journal.keep_at(path := tmp_path / "wåtch.csv")
    now[0] = 104
    keeper.leave()
    keeper.observe(readings(), RETURN, "", 4)
    now[0] = 140
    keeper.observe(readings(), RETURN, "", 40)
    keeper.acknowledge()
    keeper.journal.save(tmp_path / "copy.csv")
    keeper.journal.act("note", '=HYPERLINK("x"), ø')

    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["kind"], row["advice"]) for row in rows[:3]] == [
        ("shown", "may leave"),
        ("action", "may leave"),
        ("shown", "return now"),
    ]
    assert (rows[0]["claim"], rows[0]["p_under_5m"]) == ("99% sure", "0.9900")
    assert rows[0]["log_time"] == "1970-01-01T01:23:20.000+00:00"
    assert all(row["wall_time"][0].isdigit() for row in rows)
    assert rows[-1]["detail"] == '\'=HYPERLINK("x"), ø'
    assert journal.read_sessions(path)[0].actions == [
        (10_000, "leave desk", "the card said may leave", 4),
        (10_000, "return to desk", "A squall.", 36),
        (10_000, "note", '=HYPERLINK("x"), ø', None),
    ]


def test_a_countdown_is_journalled_only_when_its_end_moves(keeper):
    for tick, wait, end in (0, "3 minutes", 360), (240, "a minute", 360), (360, "3 minutes", 720):
        reason = f"Calm. Leave comes in {wait} if the risk stays this low."
        unseen = (1 - tick / 1e6, tick / 1e6, 0)
        advice = Advice(tick, Verdict.STAY, reason, unseen, leave_at=end)
        keeper.journal.show(advice, keeper.disclosure)
    assert keeper.journal.text().count("Leave comes in 3 minutes") == 2
    assert "a minute" not in keeper.journal.text()


def test_a_failed_save_leaves_the_journal_whole(keeper, tmp_path):
    keeper.journal.act("first")
    (tmp_path / "file").touch()
    with pytest.raises((InputError, OSError)):
        keeper.journal.save(tmp_path / "file" / "journal.csv")
    assert keeper.journal.unsaved
    keeper.journal.act("second")
    keeper.journal.save(path := tmp_path / "journal.csv")
    assert [each.event for each in journal.read_sessions(path)[0].actions] == ["first", "second"]
    assert not keeper.journal.unsaved


def test_a_foreign_or_newer_journal_is_refused(tmp_path):
    path = tmp_path / "other.csv"
    path.write_text("time,kind\n1,2\n", encoding="utf-8")
    with pytest.raises(InputError, match="not a dpwatch journal"):
        journal.read_sessions(path)
    path.write_text(",".join(journal.COLUMNS) + "\n" + "action," * 14 + "2\n", encoding="utf-8")
    with pytest.raises(InputError, match="Upgrade"):
        journal.read_sessions(path)


def test_a_journal_whose_last_row_is_torn_keeps_the_rest(tmp_path):
    row = "now,1970-01-01T00:00:01,action,silence"
    text = f"{','.join(journal.COLUMNS)}\n{row}{',' * 11}1\n{row[:-3]}"
    (path := tmp_path / "torn.csv").write_text(text, encoding="utf-8")
    assert journal.read_sessions(path)[0].actions == [(2, "silence", "", None)]


def test_words():
    assert [duration_text(ticks) for ticks in (1, 120, 7320, 180_000)] == [
        "0.5 s",
        "1 min",
        "1 h 1 min",
        "1 d 1 h",
    ]
    assert SpeedUnit.KNOTS.text(10) == "19 kn"
    assert SpeedUnit.KNOTS.text(10, "m") == "10.0 m"
    assert certainty_level(LEAVE) == (3, "High certainty")
    assert certainty_level(Advice(0, Verdict.STAY, "", level=Level.LOW)) == (1, "Low certainty")
    assert certainty_level(Advice(0, Verdict.STAY, "", unfamiliar=True))[0] == 0


def test_whoever_leaves_a_real_ship_is_recalled_when_the_risk_rises(keeper, readings):
    def stay(risk):
        return Advice(10_000, Verdict.STAY, f"Risk {risk}.", risk=risk, real_ship=True)

    keeper.observe(readings(), stay(0.01), "", 0)
    keeper.leave()
    keeper.observe(readings(), stay(0.04), "", 1)
    assert not keeper.recall
    keeper.observe(readings(), stay(0.2), "", 2)
    assert keeper.recall == "Risk 0.2."
