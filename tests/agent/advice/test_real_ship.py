"""A real ship gets a forecast, and never "may leave"."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dpsim
from agent import Advisor, Level, Verdict, WhatIf, features
from agent.bridge.findings import Guard
from agent.features.groups import Group
from dpsim.log.channels import SensorState
from weather_data.clock import HOUR, MINUTE, SECOND

SHIPPED = "default", "supply"


@pytest.fixture(scope="module")
def run(on_station):
    return on_station(180)


@pytest.fixture(scope="module")
def samples(run):
    """Three quiet hours with every channel of a bridge, in which a simulated vessel gets leave."""
    return run.read(run.start, run.stop, [n for n, c in run.channels.items() if not c["truth"]])


@pytest.mark.parametrize("trust_position", [False, True])
def test_a_real_ship_that_is_followed_live_gets_the_forecast_and_no_leave(
    bundled, run, samples, trust_position
):
    advisor = Advisor(bundled.model, trust_position)
    ship = dpsim.Recording(run.vessel, run.start, samples)
    simulated, real = (advisor.advise(each, run.stop - 1) for each in (run, ship))

    assert simulated.may_leave and not simulated.caveat and simulated.score is None
    assert (real.verdict, real.countdown, real.hypothetical) == (Verdict.STAY, None, False)
    assert (real.risk, real.level, real.reason) == (simulated.risk, Level.HIGH, simulated.reason)
    assert real.caveat == "No leave is given on a real ship."
    timeline = advisor.timeline(ship)
    assert set(timeline["verdict"]) == {Verdict.STAY}
    assert not timeline["may_leave"].any() and not timeline["would_allow_leave"].any()
    assert not advisor.advise_minutes(features.minutes(ship, run.start + HOUR, run.stop))[
        "may_leave"
    ].any()


def test_her_log_shows_what_the_advice_would_have_been(bundled, run, samples, tmp_path):
    log = dpsim.Recording(run.vessel, run.start, samples).save_log(tmp_path / "ship.zarr")
    simulated, real = bundled.timeline(run), bundled.timeline(dpsim.open_log(log.path))
    assert simulated["may_leave"].any() and not simulated["hypothetical"].any()
    np.testing.assert_equal(real["would_allow_leave"], simulated["may_leave"])
    assert real["hypothetical"].all() and not real["may_leave"].any()
    assert Verdict.MAY_LEAVE not in real["verdict"]

    advice = bundled.advise(log, log.stop - 1)
    assert advice.verdict is Verdict.WOULD_ALLOW_LEAVE and not advice.may_leave
    assert advice.hypothetical and "would have been" in advice.caveat
    unmarked = replace(advice, real_ship=False, hypothetical=False, score=None)
    assert replace(unmarked, verdict=Verdict.MAY_LEAVE) == bundled.advise(run, log.stop - 1)


def test_the_score_counts_an_excursion_out_of_calm_once_its_quarter_has_ended(
    bundled, run, samples
):
    north = samples["gps_north"].copy()
    north[125 * MINUTE : 126 * MINUTE] = 7
    ship = dpsim.Recording(run.vessel, run.start, samples | {"gps_north": north})
    watch = bundled.watch(ship)
    early, before, after = (watch.advise(run.start + n * MINUTE).score for n in (70, 134, 135))

    assert early.text == "The forecast has not been checked on this ship yet."
    assert (before.quarters, before.passed) == (4, 0)
    assert after.text == (
        "So far this ship passed 5 m in 1 of 5 quarters of an hour, against 0.0 forecast. "
        "The forecast missed 1 of them."
    )
    assert after.expected == pytest.approx(bundled.timeline(ship)["forecast_risk"][:61:15].sum())
    assert bundled.advise(ship, run.start + 135 * MINUTE).score == after


def test_a_gap_hides_a_quiet_quarter_from_the_score_but_not_an_excursion(bundled, run, samples):
    north = samples["gps_north"].copy()
    north[65 * MINUTE : 66 * MINUTE] = north[95 * MINUTE : 96 * MINUTE] = np.nan
    north[97 * MINUTE] = 6
    ship = dpsim.Recording(run.vessel, run.start, samples | {"gps_north": north})
    score = bundled.advise(ship, run.start + 105 * MINUTE).score
    assert (score.quarters, score.passed) == (2, 1) and score.text.endswith("hide 1 more.")


@pytest.mark.parametrize("described", [False, True])
@pytest.mark.parametrize(
    "kept",
    [
        ("gps",),
        ("gps", "anemometer", "measured"),
        ("gps", "gyro"),
        ("gps", "gyro", "anemometer"),
        ("gps", "gyro", "anemometer", "mru"),
        ("gps", "gyro", "anemometer", "mru", "thruster_"),
    ],
)
def test_any_channels_beside_the_position_give_a_risk(bundled, run, samples, kept, described):
    vessel = run.vessel.model_copy(update={} if described else {"estimated": ("all",)})
    own = {name: values for name, values in samples.items() if name.startswith(kept)}
    advice = bundled.advise(dpsim.Recording(vessel, run.start, own), run.stop - 1)
    assert advice.verdict is Verdict.STAY and advice.risk < 0.01 and advice.level > Level.NONE
    assert advice.reason.startswith("The vessel has stayed within") and advice.score.quarters == 8


def test_nothing_rests_on_the_stand_in_of_an_unknown_vessel(bundled, run, samples):
    def ship(name):
        sensors = {group: getattr(run.vessel, group) for group in ("references", "gyros")}
        vessel = dpsim.load_vessel(name).model_copy(update=sensors | {"estimated": ("all",)})
        shared = dpsim.log.channels.channels(vessel).keys() & samples.keys()
        return dpsim.Recording(vessel, run.start, {name: samples[name] for name in shared})

    one, other = (features.minutes(ship(name), run.stop - HOUR, run.stop) for name in SHIPPED)
    np.testing.assert_equal(one, other)
    assert (one["lacking"] & Group.DESCRIPTION).all() and np.isnan(one["load_share"]).all()
    advice = bundled.advise(ship("supply"), run.stop - 1)
    assert advice.risk < 0.01 and "vessel file" in WhatIf(ship("supply"), advice).obstacle


def test_rounded_fixes_are_no_jump_but_a_larger_step_is(bundled, run, samples):
    north = np.round(samples["gps_north"] / 2.2 + 0.4) * 2.2
    north[170 * MINUTE + 9 :] += 4
    ship = dpsim.Recording(run.vessel, run.start, {"gps_north": north, "gps_east": 0 * north})
    timeline = bundled.timeline(ship)
    tripped = timeline["tick"][timeline["guards"] & Guard.DRIFT > 0]
    assert tripped[0] == run.start + 171 * MINUTE


@pytest.mark.parametrize("seconds", [10, 11])
def test_a_dropout_of_up_to_ten_seconds_keeps_the_forecast(bundled, run, samples, seconds):
    own = {name: values.copy() for name, values in samples.items()}
    began = 150 * MINUTE - 3 * SECOND
    for name, values in own.items():
        silent = SensorState.SELECTED | SensorState.SILENT if name.endswith("_state") else np.nan
        values[began : began + seconds * SECOND] = silent
    ship = dpsim.Recording(run.vessel, run.start, own)
    watch, timeline = bundled.watch(ship), bundled.timeline(ship)
    assert watch.advise(run.start + began + 5 * SECOND).risk is not None
    assert (watch.advise(run.start + began + 11 * SECOND).risk is None) == (seconds > 10)
    assert np.isnan(timeline["risk"]).any() == (seconds > 10)
    assert [watch.advise(tick).verdict for tick in timeline["tick"][85:95]] == list(
        timeline["verdict"][85:95]
    )


def test_the_forecast_goes_on_without_a_sensor_that_falls_silent(bundled, run, samples):
    own = {name: values.copy() for name, values in samples.items()}
    for name, values in own.items():
        if name.startswith(("anemometer", "reference_2", "mru")):
            values[120 * MINUTE :] = SensorState.SILENT if name.endswith("_state") else np.nan
    never = {name: each for name, each in samples.items() if not name.startswith(("anem", "mru"))}
    silent, without = (dpsim.Recording(run.vessel, run.start, each) for each in (own, never))
    assert not np.isnan(bundled.timeline(silent)["risk"]).any()
    risk = bundled.advise(silent, run.stop - 1).risk
    assert risk is not None and risk == bundled.advise(without, run.stop - 1).risk


def test_no_advice_blames_absent_channels_only_if_the_model_needs_them(bundled, run, samples):
    own = {name: samples[name].copy() for name in ("gps_north", "gps_east")}
    own["gps_north"][-10 * MINUTE : -3 * MINUTE] = np.nan
    ship = dpsim.Recording(run.vessel, run.start, own)
    needy = Advisor.load(Path(__file__).parents[1] / "stored_model_v2")
    for tick in run.stop - 1, run.stop - 9:
        assert bundled.advise(ship, tick).reason == Guard.MISSING.text
        assert needy.advise(ship, tick).reason.endswith("Aft tunnel: not recorded.")
