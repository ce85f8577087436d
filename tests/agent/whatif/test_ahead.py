"""The truth in these tests is the run itself, continued in other gusts and waves."""

import numpy as np
import pytest
from matplotlib.path import Path

import agent
import dpsim
from agent import Verdict, WhatIf
from dpsim import scenario as events
from dpsim.engine.run import settled
from dpsim.simulation import prepare
from weather_data import InputError
from weather_data.clock import MINUTE, STEP


@pytest.fixture(scope="module")
def run(in_beam_sea):
    return in_beam_sea()


@pytest.fixture(scope="module")
def ahead(run, ask):
    return ask(run)


@pytest.fixture(scope="module")
def truly(run):
    """Return 15 minutes of the samples that follow some events, for each of 40 seeds."""
    now, _ = settled(run.setup, run.setup.start)
    now.advance(run.stop - now.tick)

    def continued(*happenings):
        forks = [now.redrawn(seed) for seed in range(40)]
        for fork in forks:
            for each in happenings:
                fork.add(each)
        return [fork.advance(15 * MINUTE) for fork in forks]

    return continued


def answers(ahead):
    return ahead.ring(), ahead.remedy(), ahead.footprint(), ahead.after_failure()


def test_following_the_suggestion_lowers_the_true_risk_to_about_the_stated_one(ahead, truly):
    best = ahead.remedy().suggestion
    orders = events.HeadingChange(heading=best.heading), events.GainChange(gain=best.gain)
    unaided, followed = (
        np.mean([each["drift"].max() >= 5 for each in runs]) for runs in (truly(), truly(*orders))
    )
    assert ahead.advice.verdict is Verdict.STAY and 45 <= best.heading <= 105
    assert ahead.remedy().text.startswith(f"Turn to {best.heading:03.0f}°")
    assert followed < unaided / 2 and best.risk == pytest.approx(followed, abs=0.1)


def test_the_ring_has_the_cards_risk_on_the_present_heading_and_less_head_to_sea(ahead):
    ring = ahead.ring()
    assert ring.at(0) == ahead.advice.risk > 0.15
    assert ring.at(75) < 0.05 and ring.at(345) > 0.15
    assert np.diff(ring.headings) == pytest.approx(5) and all(ring.allowed)


def test_the_footprint_holds_most_true_runs_and_is_longest_across_her(ahead, truly):
    footprint = ahead.footprint()
    outline = Path(np.c_[footprint.north, footprint.east])
    inside = [outline.contains_points(np.c_[each["north"], each["east"]]).all() for each in truly()]
    assert np.mean(inside) >= 0.9
    assert 1.5 * np.ptp(footprint.north) < np.ptp(footprint.east) < 30


def test_the_seconds_after_a_blackout_are_near_the_true_median(ahead, truly):
    after, runs = ahead.after_failure(), truly(events.ThrusterLoss(thruster="all"))
    true = [np.median([STEP * np.argmax(each["drift"] >= r) for each in runs]) for r in (5, 10)]
    blackout = after.blackout
    assert blackout.seconds_to_rings == pytest.approx(true, rel=0.2)
    assert blackout.seconds[-1] == blackout.seconds_to_rings[1]
    assert -10.5 < blackout.east[-1] < -8  # She drifts downwind, to the outer ring.
    assert after.holds is False and after.worst.seconds_to_rings[0] > true[0]


def test_a_log_and_a_recording_without_truth_give_the_live_answer(run, ahead, ask, tmp_path):
    seen = [name for name, channel in run.channels.items() if not channel["truth"]]
    recording = dpsim.Recording(run.vessel, run.start, run.read(run.start, run.stop, seen))
    assert "drift" not in recording.channels
    assert answers(ask(recording)) == answers(ahead)
    longer = dpsim.simulate(
        tmp_path / "log", weather=run.setup.weather, scenario=run.setup.scenario, days=0.1
    )
    replayed = WhatIf(longer, ahead.advice)
    assert answers(replayed) == answers(ahead)


def test_the_suggestion_keeps_to_the_scenarios_sector(run, ask):
    plan = events.HeadingPlan(mode="fixed", heading=0, sector=(340, 50))
    limited = dpsim.LiveRun(
        prepare(weather=run.setup.weather, scenario=dpsim.Scenario(heading=plan))
    )
    limited.advance(80 * MINUTE + 1)
    ahead = ask(limited)
    ring = ahead.ring()
    assert 30 <= ahead.remedy().suggestion.heading <= 50
    allowed = [heading for heading, ok in zip(ring.headings, ring.allowed, strict=True) if ok]
    assert allowed == [*range(0, 55, 5), 340, 345, 350, 355]


@pytest.mark.parametrize(
    ("sector", "message"),
    [((90, 180), "heads 0°, which is outside"), ((10, 10), "two different"), ((0, 400), "360°")],
)
def test_a_sector_that_cannot_be_is_an_error(run, ask, sector, message):
    with pytest.raises(InputError, match=message):
        ask(run, sector=sector).ring()


def test_it_says_so_when_nothing_helps(on_station, ask):
    ahead = ask(on_station(wave_height=6.5, wave_period=17, wind_speed=4))
    assert ahead.advice.risk > 0.5
    assert ahead.remedy().suggestion is None
    assert ahead.remedy().text == "No turn or change of gain would help much."


def test_a_turn_that_is_under_way_is_not_suggested_again(in_beam_sea, ask):
    orders = events.HeadingChange(heading=75, after=79.5), events.GainChange(gain="high")
    remedy = ask(in_beam_sea(wave_height=2.5, events=orders)).remedy()
    assert remedy.suggestion is None and remedy.text.startswith("Let her finish the turn")


def test_in_a_breeze_she_holds_after_a_failure_and_needs_no_help(on_station, ask):
    ahead = ask(on_station())
    after = ahead.after_failure()
    assert ahead.advice.may_leave and ahead.remedy().text == ""
    assert after.holds and after.worst.seconds_to_rings == (None, None)
    assert "would hold within 5 m" in after.worst.text


def test_a_lost_thruster_in_a_breeze_is_no_reason_to_turn(on_station, ask):
    ahead = ask(on_station(events=[events.ThrusterLoss(thruster=3, after=70)]))
    assert ahead.advice.verdict is Verdict.STAY and ahead.remedy().text == ""
    worst = ahead.after_failure().worst  # The other bow thruster is on this switchboard.
    assert worst.failure == "Switchboard starboard" and worst.seconds_to_rings[0]


@pytest.mark.parametrize(
    ("changes", "obstacle"),
    [
        ({"minutes": 50}, "an hour of unbroken readings"),
        ({"events": [events.GpsDropout(sensor="all", after=79.8)]}, "No position reference"),
        ({"events": [events.ThrusterRunaway(thruster=1, after=79.9)]}, "not following its order"),
    ],
)
def test_nothing_is_simulated_from_readings_that_cannot_be_believed(
    in_beam_sea, ask, changes, obstacle
):
    ahead = ask(in_beam_sea(**changes))
    ring, remedy, footprint, after = answers(ahead)
    assert obstacle in ahead.obstacle and obstacle in after.verdict
    assert [ring, remedy.suggestion, footprint, after.holds, after.blackout] == [None] * 5


def test_the_verdict_on_a_failure_follows_a_stopped_thruster_within_the_minute(on_station, ask):
    run = on_station()
    run.add(events.ThrusterStop(thruster=3))
    run.advance(10)
    assert ask(run).after_failure().holds is False


def test_a_reversed_thruster_is_not_answered_with_a_turn(on_station, ask, bundled):
    run = on_station(95, events=[events.ThrusterReversed(thruster=3, after=70)])
    early, late = WhatIf(run, bundled.advise(run, run.start + 74 * MINUTE)), ask(run)
    for ahead in early, late:
        assert ahead.advice.risk > 0.05 and ahead.remedy().text == ""
    assert "tunnel may be pushing the wrong way" in late.obstacle


def test_a_source_without_a_wave_sensor_gets_no_simulation(run, ask):
    kept = [name for name in run.channels if not name.startswith("measured_wave")]
    ahead = ask(dpsim.Recording(run.vessel, run.start, run.read(run.start, run.stop, kept)))
    assert "needs the channels" in ahead.obstacle and ahead.remedy().suggestion is None


def test_the_rings_follow_the_watch_circle(run, ahead):
    tight = WhatIf(run, agent.Advisor.load(watch_circle=2.5).advise(run, run.stop - 1))
    blackouts = [each.after_failure().blackout for each in (tight, ahead)]
    assert blackouts[0].seconds_to_rings[1] == blackouts[1].seconds_to_rings[0]
    assert "pass 2.5 m" in blackouts[0].text
    assert tight.ring().at(0) == tight.advice.risk and tight.ring().at(75) > ahead.ring().at(75)
