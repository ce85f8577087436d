import json

import pytest

import agent
import dpsim
from dpsim.scenario import HeadingPlan, Scenario
from weather_data import Weather

AT = "2008-01-01T01:20"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    sea = Weather.steady(wind_speed=12, wind_direction=75, wave_height=2.3, wave_period=7)
    scenario = Scenario(heading=HeadingPlan(mode="fixed", heading=0))
    path = tmp_path_factory.mktemp("advise") / "beam.zarr"
    return dpsim.simulate(path, weather=sea, scenario=scenario, days=0.1)


def test_json_and_words_give_the_answer_of_the_library(dpwatch, log):
    ahead = agent.WhatIf(log, agent.Advisor.load().advise(log, AT), (340, 50))
    best, blackout = ahead.remedy().suggestion, ahead.after_failure().blackout
    command = "advise", log.path, "--at", AT, "--sector", 340, 50
    answer, words = json.loads(dpwatch(*command, "--json").out), dpwatch(*command).out

    marks = [answer.pop(name) for name in ("may_leave", "hypothetical", "caveat", "score")]
    assert marks == [False, False, "", None]
    assert list(answer) == ["advice", "risk", "reason", "after_failure", "suggestion"]
    assert (answer["advice"], answer["risk"]) == ("stay", ahead.advice.risk)
    assert answer["suggestion"] == {"heading": best.heading, "gain": best.gain, "risk": best.risk}
    assert answer["after_failure"]["holds"] is False
    assert answer["after_failure"]["blackout"]["seconds_to_rings"] == [*blackout.seconds_to_rings]
    for sentence in (
        "STAY",
        answer["reason"],
        ahead.advice.claim,
        ahead.remedy().text,
        blackout.text,
    ):
        assert sentence in words
    assert ahead.after_failure().verdict in answer["reason"]
    assert words.count(ahead.after_failure().verdict) == 1


def test_the_first_hour_has_no_figures(dpwatch, log):
    answer = json.loads(dpwatch("advise", log.path, "--at", "2008-01-01T00:30", "--json").out)
    assert (answer["advice"], answer["risk"], answer["suggestion"]) == ("no advice", None, None)
    assert answer["after_failure"] == {"holds": None, "worst": None, "blackout": None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--at", "2009-01-01"], "runs from 2008-01-01 00:00:00 to 2008-01-01 02:24:00"),
        (["--at", "noon"], "is not a time"),
        (["--at", AT, "--sector", 90, 180], "outside the sector"),
        (["--at", AT, "--watch-circle", 30], "2 to 10 m"),
    ],
)
def test_a_mistake_is_named(dpwatch, log, options, message):
    outcome = dpwatch("advise", log.path, *options)
    assert outcome.code == 1 and message in outcome.err and not outcome.out
