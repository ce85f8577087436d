import numpy as np
import pytest

import dpsim
from agent.bridge.signals import Bridge
from agent.whatif.sector import Sector
from agent.whatif.situation import estimate
from dpsim import scenario as events
from dpsim.scenario.schedule import planned_headings
from dpsim.simulation import prepare
from weather_data import Weather
from weather_data.clock import DAY, HOUR, MINUTE


def situation_of(run):
    return estimate(Bridge.read(run, run.stop - HOUR, run.stop), run.stop - 1)


def wear_of(situation):
    return [each.loss for each in situation.faults if each.kind == "thruster_wear"]


def test_the_weather_of_a_sound_ship_is_found_and_no_wear(in_beam_sea):
    now = situation_of(in_beam_sea())
    means = {name: value.item() for name, value in now.means._asdict().items()}
    sizes = {"wind_speed": 12, "wave_height": 2.3, "wave_period": 7, "current_speed": 0.2}
    assert {name: means[name] for name in sizes} == pytest.approx(sizes, rel=0.07)
    bearings = {"wind_direction": 75, "wave_direction": 75, "current_direction": 200}
    assert {name: means[name] % 360 for name in bearings} == pytest.approx(bearings, abs=6)
    assert (now.heading, now.gain, now.turn) == (0, "medium", None)
    assert max(wear_of(now), default=0) < 0.05


def test_the_estimate_keeps_up_with_a_building_sea(in_beam_sea):
    building = events.WeatherChange(after=50, ramp=40, wave_height=2.4)
    now = situation_of(in_beam_sea(wave_height=1.2, events=[building]))
    # The sea is now 2.1 m high, and the mean of the last half hour is 1.65 m.
    assert now.means.wave_height == pytest.approx(2.1, rel=0.1)


def test_a_wave_sensor_that_reads_low_is_corrected(in_beam_sea):
    now = situation_of(in_beam_sea(events=[events.WaveSensorFault(scale=0.65)]))
    assert now.means.wave_height == pytest.approx(2.3, rel=0.1)


def test_worn_thrusters_are_found(in_beam_sea):
    worn = events.ThrusterWear(thruster="all", loss=0.35)
    now = situation_of(in_beam_sea(wave_height=1.5, events=[worn]))
    assert wear_of(now) == pytest.approx([0.35] * 4, abs=0.1)


def test_the_gain_the_power_limit_and_a_stopped_thruster_are_taken_over(on_station):
    orders = events.GainChange(gain="low"), events.ThrusterStop(thruster=2, after=75)
    now = situation_of(on_station(events=[*orders, events.PowerLimit(share=0.4)]))
    assert now.gain == "low" and events.ThrusterLoss(thruster=2) in now.faults
    assert events.PowerLimit(share=0.4) in now.faults


def test_a_planned_turn_is_expected_when_it_is_due():
    setup = prepare(weather=Weather.steady(wind_speed=5, days=3), seed=1)
    job = next(
        each
        for each in planned_headings(setup, setup.start, setup.start + DAY)
        if each.start > setup.start + 2 * HOUR
    )
    run = dpsim.LiveRun(prepare(weather=setup.weather, seed=1, start=job.start - 2 * HOUR))
    run.advance(103 * MINUTE)
    assert situation_of(run).turn is None
    run.advance(10 * MINUTE)
    turn = situation_of(run).turn
    assert (turn.heading, turn.after) == pytest.approx((job.heading, 7), abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_turn_within_a_sector_passes_only_allowed_headings(seed):
    random = np.random.default_rng(seed)
    for first, width, *shares in random.uniform([0, 1, 0, 0], [360, 359, 1, 1], (50, 4)):
        sector = Sector((first, (first + width) % 360))
        start, end = (first + width * np.array(shares)) % 360
        turn = sector.turn(start, end)
        assert turn == pytest.approx(width * (shares[1] - shares[0]))
        assert all(map(sector.allows, start + np.linspace(0, turn)))
        assert not sector.allows(first - (360 - width) / 2)
