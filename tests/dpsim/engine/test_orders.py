"""The operator's orders, as the bridge and the truth show them."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from dpsim import Run, Scenario, load_vessel
from dpsim.engine.run import settled
from dpsim.log.channels import SensorState, Status, has_bits
from dpsim.scenario import events
from dpsim.scenario.editing import with_faults_ended
from dpsim.scenario.schedule import planned_headings
from dpsim.scenario.setpoint import leg_at, track
from dpsim.settings import validate
from weather_data import InputError
from weather_data.angles import signed
from weather_data.clock import DAY, HOUR, MINUTE, SECOND, STEP

LIGHT = {"wind_speed": 6, "wind_direction": 40, "wave_height": 0.5, "wave_period": 6}


def setpoint(samples):
    return samples["setpoint_north"].astype(float) + 1j * samples["setpoint_east"]


@pytest.mark.parametrize("vessel", ["default", "supply"])
def test_the_vessel_follows_a_moving_setpoint_under_her_own_thrust(steady_run, vessel):
    run = steady_run(vessel=load_vessel(vessel), **LIGHT)
    still = run.copy().advance(HOUR)
    run.add(events.SetpointChange(north=300, east=-400, speed=0.5))
    samples = run.advance(HOUR)
    place = setpoint(samples)

    # 500 m at 0.5 m/s take 1,000 s, and gathering and losing way add 30 s.
    assert np.flatnonzero(place != 300 - 400j)[-1] == pytest.approx(1030 * SECOND, abs=2)
    assert place[515 * SECOND] == pytest.approx(150 - 200j, abs=0.01)
    assert samples["drift"].max() < 2
    assert np.abs(samples["gps_north"] - samples["north"]).max() < 1
    gathering_way = slice(10 * SECOND, 30 * SECOND)
    assert samples["power"][gathering_way].mean() > 1.2 * still["power"][gathering_way].mean()
    assert all((samples[name] == 1).all() for name in samples if name.endswith("_state"))


def test_without_thrust_the_setpoint_leaves_her_behind_and_a_frozen_fix_stays_put(steady_run):
    run = steady_run(scenario={"way_back": "simulated"}, **LIGHT)
    run.add(events.ThrusterStop(thruster="all"))
    run.add(events.GpsFreeze(sensor=1))
    drifting = run.copy().advance(10 * MINUTE)
    run.add(events.SetpointChange(north=100))
    samples = run.advance(10 * MINUTE)

    for name in ("north", "reference_1_north", "reference_3_north"):
        over_ground = samples[name] + samples["setpoint_north"]
        np.testing.assert_allclose(over_ground, drifting[name], atol=0.01)
    np.testing.assert_allclose(samples["drift"], np.hypot(samples["north"], samples["east"]), 1e-5)
    assert samples["reference_1_state"][-1] == SensorState.FROZEN


@pytest.mark.parametrize("seed", range(5))
def test_any_orders_give_a_smooth_track_that_ends_at_the_last_one(steady_run, seed):
    chance = np.random.default_rng(seed)
    orders = [
        events.SetpointChange(after=after, north=north, east=east, speed=0.4, duration=duration)
        for after, (north, east), duration in zip(
            np.sort(chance.uniform(0, 6, 6)),
            chance.uniform(-30, 30, (6, 2)),
            [None, 0.7] * 3,
            strict=False,
        )
    ]
    setup = steady_run(*orders).setup
    legs = track(setup)
    place = np.array([leg_at(legs, t).at(t) for t in range(setup.start, setup.start + HOUR // 4)])

    assert np.abs(np.diff(place)).max() / STEP < 0.4 + 1e-9
    assert np.abs(np.diff(place, 2)).max() / STEP**2 < 2 * 0.4 / 30 + 1e-9
    assert (place[0], place[-1]) == pytest.approx((0, orders[4].north + 1j * orders[4].east))


def test_a_segment_that_starts_during_a_long_move_joins_it(steady_run):
    run = steady_run({"kind": "setpoint", "after": 0, "east": 4000}, **LIGHT)
    run.advance(3 * HOUR)
    ours, theirs = (each.advance(MINUTE) for each in (run, settled(run.setup, run.tick)[0]))
    assert ours["setpoint_east"][0] == theirs["setpoint_east"][0] == 0.25 * (3 * 3600 - 15)
    np.testing.assert_allclose(ours["east"], theirs["east"], atol=0.05)


def test_a_stopped_thruster_is_known_at_once_and_told_from_a_failed_one(steady_run):
    run = steady_run(**LIGHT)
    run.add(events.ThrusterStop(thruster=3))
    run.add(events.ThrusterLoss(thruster=1))
    stopped = run.advance(5 * MINUTE)
    run.add(events.ThrusterStart(thruster="all"))
    started = run.advance(5 * MINUTE)

    assert stopped["thrusters_lost"][[0, -1]].tolist() == [4, 5]
    assert (stopped["thrusters_stopped"] == 4).all()
    assert not stopped["thruster_3_order"][10 * SECOND :].any()
    assert (started["thrusters_lost"] == 1).all() and not started["thrusters_stopped"].any()
    assert started["thruster_3_feedback"].any() and not started["thruster_1_feedback"].any()


def test_stopping_a_runaway_thruster_saves_her_and_outlasts_the_end_of_faults(steady_run):
    run = steady_run(**LIGHT)
    run.add(events.ThrusterRunaway(thruster=1))
    run.advance(5 * SECOND)
    assert run.copy().advance(10 * MINUTE)["drift"].max() > 10
    run.add(events.ThrusterStop(thruster=1))
    assert run.advance(10 * MINUTE)["drift"].max() < 5
    run.setup = with_faults_ended(run.setup, run.tick)
    assert run.advance(MINUTE)["thrusters_stopped"].all()


@pytest.mark.parametrize(
    ("name", "unit", "next_unit"),
    [
        ("gnss 1", "reference_1", "reference_2"),
        ("Gyro 1", "gyro_1", "gyro_2"),
        ("Wind 1", "anemometer_1", "anemometer_2"),
    ],
)
def test_a_deselected_sensor_has_no_weight_until_it_is_reselected(
    steady_run, name, unit, next_unit
):
    run = steady_run(**LIGHT)
    run.add(events.SensorDeselect(sensor=name))
    out = run.advance(MINUTE)
    run.add(events.SensorReselect(sensor=name))
    back = run.advance(MINUTE)

    voted = slice(2 * SECOND, None)
    assert (out[f"{unit}_state"][voted] == SensorState.DESELECTED).all()
    assert not out[f"{unit}_weight"][voted].any() and out[f"{next_unit}_weight"][voted].all()
    assert (back[f"{unit}_state"][voted] == 1).all() and back[f"{unit}_weight"][voted].all()


def test_deselecting_creeping_receivers_brings_her_back_and_reselecting_keeps_their_error(
    steady_run,
):
    run = steady_run(**LIGHT)
    run.add(events.GpsDrift(rate=1, direction=0))
    assert run.advance(10 * MINUTE)["drift"][-1] > 7
    for name in ("GNSS 1", "GNSS 2"):
        run.add(events.SensorDeselect(sensor=name))
    saved = run.advance(10 * MINUTE)
    run.add(events.SensorReselect(sensor="GNSS 1"))
    again = run.advance(MINUTE)

    assert saved["drift"][-5 * MINUTE :].max() < 2 and saved["reference_3_state"][-1] == 1
    assert again["reference_1_north"][0] == pytest.approx(20, abs=2)
    assert has_bits(again["reference_1_state"][2 * SECOND :], SensorState.DISPUTED).all()
    assert again["drift"].max() < 2


def in_sector(headings, first, width):
    return ((np.asarray(headings) - first + 0.01) % 360 <= width + 0.02).all()


def test_jobs_and_the_turns_between_them_stay_in_the_sector(steady_run):
    plan = {"sector": (200, 160), "shortest_job": 1, "longest_job": 1}
    run = steady_run(scenario={"heading": plan}, **LIGHT)
    planned = [job.heading for job in planned_headings(run.setup, run.tick, run.tick + DAY)]
    assert any(160 < a < 270 and 90 < b < 200 for a, b in itertools.pairwise(planned))
    assert in_sector(run.advance(DAY)["heading_setpoint"], 200, 320)


def test_an_ordered_turn_takes_the_long_way_round_a_forbidden_sector(steady_run):
    plan = {"mode": "fixed", "heading": 150, "sector": (200, 160)}
    run = steady_run(scenario={"heading": plan}, **LIGHT)
    run.add(events.HeadingChange(heading=210))
    turning = run.advance(20 * MINUTE)
    assert turning["heading_setpoint"][15 * MINUTE // 2] == pytest.approx(359.8, abs=0.2)
    assert turning["heading"][-1] == pytest.approx(210, abs=2)


@pytest.mark.parametrize(("weather_from", "edges"), [(20, [20]), (100, [60]), (180, [60, 300])])
def test_weathervaning_stops_at_the_sectors_edge_and_stays_there(steady_run, weather_from, edges):
    plan = {"mode": "fixed", "heading": 0, "sector": (300, 60)}
    weather = LIGHT | {"wind_direction": weather_from, "wave_direction": weather_from}
    run = steady_run(scenario={"heading": plan}, **weather)
    assert not has_bits(run.advance(1)["status"], Status.WEATHERVANING).any()
    run.add(events.HeadingChange())
    samples = run.advance(6 * HOUR)

    assert has_bits(samples["status"], Status.WEATHERVANING).all()
    assert in_sector(samples["heading_setpoint"], 300, 120)
    assert any(np.abs(signed(samples["heading_setpoint"][HOUR:] - e)).max() < 12 for e in edges)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"heading": {"mode": "fixed", "heading": 90, "sector": [300, 60]}}, "90° is outside"),
        ({"heading": {"sector": [0, 360]}}, "leave it out"),
        (
            {"heading": {"sector": [0, 9]}, "events": [{"kind": "heading", "heading": 10}]},
            "outside",
        ),
        ({"events": [{"kind": "thruster_stop"}]}, "give the thruster"),
        ({"events": [{"kind": "setpoint", "per_day": 1, "duration": 5}]}, "not per_day"),
    ],
)
def test_an_order_that_cannot_be_followed_is_refused_in_a_file(fields, message):
    with pytest.raises(InputError, match=message):
        validate(fields, Scenario, "drill.toml")


def test_a_refused_order_changes_nothing(steady_run):
    setup = replace(steady_run().setup, scenario=Scenario(heading={"sector": (300, 60)}))
    run = Run(setup, setup.start)
    with pytest.raises(InputError, match="from 300° clockwise to 60°"):
        run.add(events.HeadingChange(heading=61))
    with pytest.raises(InputError, match="has GNSS 1, GNSS 2, Acoustic, Gyro 1"):
        run.add(events.SensorDeselect(sensor="Radar"))
    assert run.setup is setup
