"""One risk drives the rule, is the only one shown, and can be checked by counting."""

import re
from itertools import pairwise

import numpy as np
import pytest

import dpsim
from agent import Advisor, Level, Verdict, features
from agent.advice import causes, objections, percents, rule
from agent.bridge.findings import Finding, Guard
from agent.drift import PROBABILITIES
from agent.features import NAMES
from dpsim.scenario import GainChange, PowerLimit, ThrusterLoss, ThrusterWear
from weather_data import InputError


@pytest.fixture(scope="module")
def timeline(bundled, small_log):
    return bundled.timeline(small_log)


@pytest.fixture(scope="module")
def cards(bundled, small_log, timeline):
    watch = bundled.watch(small_log)
    return [watch.advise(tick) for tick in timeline["tick"][::131]]


def test_the_risk_drives_the_rule_and_the_classes_add_up_to_it(timeline):
    blocked = (timeline["guards"] > 0) | timeline["unfamiliar"]
    granted = rule.grant(timeline["risk"], timeline["tick"], blocked=blocked)
    assert granted.any() and (granted == timeline["may_leave"]).all()
    inside, between, far = (timeline[name] for name in PROBABILITIES)
    np.testing.assert_allclose(between + far, timeline["risk"], atol=1e-6)
    np.testing.assert_allclose(inside, 1 - timeline["risk"], atol=1e-6)


def test_the_card_gives_one_risk_and_never_speaks_of_the_machinery(cards):
    assert len({card.claim for card in cards}) > 10
    for card in cards:
        words = f"{card.reason} {card.why}"
        assert not re.search("network|vote|weight|nan", f"{words} {card.claim}".lower())
        assert "%" not in re.sub("limit of 5%", "", words)


def test_counting_the_listed_cases_gives_the_sentence_and_about_the_risk(cards):
    counted = [card for card in cards if "similar" in card.why]
    gaps = []
    for card in counted:
        passed = sum(case.outcome > 0 for case in card.cases)
        assert card.why.startswith(f"{passed or 'None'} of {len(card.cases)} similar situations")
        if "record" not in card.why and "wrong" not in card.why:
            gaps.append(passed / len(card.cases) - card.risk)
    assert len(gaps) > 30 and abs(np.mean(gaps)) < 0.015 and np.abs(gaps).max() < 0.15


@pytest.mark.parametrize("cap", [0.005, 0.02, 0.05, 0.1, 0.125])
def test_the_written_figures_add_up_and_read_on_the_right_side_of_the_cap(cap):
    random = np.random.default_rng(0)
    for risk in [*random.uniform(0.01, 0.99, 200), *(cap * random.uniform(0.98, 1.02, 200)), cap]:
        text = percents.risk(risk, cap)
        shown = float(text.removeprefix("under ").rstrip("%"))
        assert (shown > 100 * cap) == (risk > cap) and 0 <= shown - 100 * risk + 1e-9 < 1
        parts = percents.classes(risk, risk * random.random(), cap)
        if not text.startswith("under"):
            figures = [0 if each == "<1%" else float(each.strip(">%")) for each in parts]
            assert figures[1] + figures[2] == pytest.approx(shown)
    assert (percents.risk(0, 0.05), percents.risk(1, 0.05)) == ("under 1%", "over 99%")


def test_the_level_rates_the_advice_that_is_given():
    leave = np.array([1, 1, 1, 1, 0, 0, 0, 0], bool)
    risk = np.array([0.001, 0.001, 0.02, 0.04, 0.01, 0.01, 0.08, 0.74])
    levels = rule.levels(leave, risk, 0.05, np.arange(8) == 5, np.arange(8) == 1)
    assert [Level(each).name[0] for each in levels] == list("HMMLLHMH")


def test_a_vessel_that_is_already_far_off_is_not_given_a_fair_chance(bundled, on_station):
    stopped = [ThrusterLoss(thruster=number, after=80) for number in (1, 2)]
    run = on_station(81, events=stopped, **AHEAD)
    assert 9.5 < run.read(run.stop - 1, run.stop, ["drift"])["drift"] < 20
    advice = bundled.advise(run, run.stop - 1)
    assert advice.claim == "Risk of passing 5 m: over 99%" and advice.class_percents[2] == ">99%"
    assert advice.reason == "Starboard azimuth, Port azimuth: stopped."


BEAM = {"wind_direction": 90, "wave_direction": 90}
AHEAD = {"wind_direction": 0, "wave_direction": 0}


@pytest.mark.parametrize(
    ("weather", "events", "cause"),
    [
        (BEAM | {"wave_height": 2.2}, [], "bow thrusters are near their limit in a sea of 2"),
        (BEAM | {"wind_speed": 24, "wave_height": 0.3}, [], "limit in a wind on the beam"),
        (AHEAD | {"wave_height": 5, "wave_period": 16}, [], "swings to and fro in a swell"),
        (BEAM | {"wind_speed": 11}, [ThrusterWear(thruster="all", loss=0.45)], "may be worn"),
        (BEAM | {"wind_speed": 14}, [PowerLimit(share=0.12)], "near the power limit"),
        (AHEAD, [GainChange(gain="low")], "At low gain"),
    ],
)
def test_the_reason_names_the_physical_cause(on_station, weather, events, cause):

    run = on_station(events=events, **weather)
    minute = {name: c.item() for name, c in features.minutes(run, run.stop - 1, run.stop).items()}
    assert cause in causes.of_risk(minute, run.vessel, 5)


def test_a_ship_with_only_position_and_heading_gets_a_cause_without_false_readings():
    minute = dict.fromkeys(NAMES, np.nan) | {"drift_peak_60": 4.2}
    cause = causes.of_risk(minute, dpsim.load_vessel(), 5)
    assert cause == "The vessel has been up to 4.2 m off in the last hour."


def test_any_two_guards_give_whole_sentences_and_a_past_one_is_told_in_the_past():
    for first, second in pairwise([*Guard, *reversed(Guard)]):
        found = [Finding(first, "Unit", "stopped"), Finding(second, "Unit", "frozen")]
        for findings in found, []:
            assert re.fullmatch(
                r"([A-Z][^.]*\w\. ?){1,2}", objections.present(first | second, findings)
            )
        assert not re.search(r"\b(is|has|cannot)\b", objections.past(first, []))


@pytest.mark.parametrize(
    "weather",
    [{"current_speed": 1.2, "current_direction": 180}, {"wave_height": 0.4, "wave_period": 26}],
)
def test_harmless_but_unusual_weather_is_familiar(bundled, on_station, weather):
    timeline = bundled.timeline(
        on_station(200, **AHEAD, wind_speed=3, **{"wave_height": 0.4} | weather)
    )
    assert not timeline["unfamiliar"].any() and timeline["verdict"][-1] == Verdict.MAY_LEAVE


@pytest.mark.parametrize("circle", [1.9, 10.5, float("nan")])
def test_a_watch_circle_outside_2_to_10_m_is_refused(bundled, circle):
    with pytest.raises(InputError, match="2 to 10 m"):
        Advisor(bundled.model, watch_circle=circle)
