"""A vessel that is never put back: how she leaves, and how she returns."""

import numpy as np
import pytest

from dpsim import LiveRun, Scenario, Setup, load_vessel
from dpsim.log.channels import Status, has_bits
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE, SECOND

WEATHER = {"wind_speed": 10, "wind_direction": 40, "wave_height": 1.2, "wave_period": 7}
BLACKOUT = {"kind": "power_limit", "share": 0, "after": 0, "duration": 15}
DRIVE_OFF = {"kind": "thruster_runaway", "thruster": "all", "after": 0, "duration": 15}


@pytest.mark.parametrize("vessel", ["default", "supply"])
@pytest.mark.parametrize("gain", ["low", "high"])
def test_after_a_blackout_she_returns_at_one_knot_and_stops_on_station(steady_run, vessel, gain):
    scenario = {"way_back": "simulated", "gain": gain}
    run = steady_run(BLACKOUT, vessel=load_vessel(vessel), scenario=scenario, **WEATHER)
    samples = run.advance(2 * HOUR)
    drift, place = samples["drift"], samples["north"] + 1j * samples["east"]
    farthest = drift.argmax()
    home = farthest + (drift[farthest:] < 3).argmax()
    speed = np.abs(place[20 * SECOND :] - place[: -20 * SECOND])[farthest:home] / 20

    assert drift.max() > 300 and np.abs(np.diff(place)).max() < 1.5
    assert np.median(speed) == pytest.approx(0.5, abs=0.03) and speed.max() < 2
    assert drift[home:].max() < 5
    assert np.abs(samples["gps_north"] - samples["north"]).max() < 1
    assert all((samples[name] == 1).all() for name in samples if name.endswith("_state"))
    off = has_bits(samples["status"], Status.OFF_STATION)
    assert off[1:][drift[:-1] > 30].all() and off[home + 25 * MINUTE] and not off[-1]
    np.testing.assert_array_equal(has_bits(samples["status"], Status.EXCURSION), off)


def test_a_long_drive_off_winds_nothing_up(steady_run):
    run = steady_run(
        DRIVE_OFF, vessel=load_vessel("supply"), scenario={"way_back": "simulated"}, **WEATHER
    )
    drift = run.advance(3 * HOUR)["drift"][15 * MINUTE :]
    assert drift[0] > 50 and drift[(drift < 3).argmax() :].max() < 6


def test_until_she_is_abandoned_it_makes_no_difference_whether_she_will_be_put_back(steady_run):
    skipped, simulated = (
        steady_run(BLACKOUT, scenario={"way_back": each}, **WEATHER).advance(5 * MINUTE)
        for each in ("skipped", "simulated")
    )
    lost = has_bits(skipped["status"], Status.OFF_STATION).argmax()
    np.testing.assert_array_equal(skipped["north"][:lost], simulated["north"][:lost])
    assert skipped["drift"][lost] < 3 and simulated["drift"][lost] > 29
    assert not has_bits(skipped["status"], Status.EXCURSION).any()


def test_a_live_run_in_weather_that_she_cannot_hold_begins_near_the_setpoint():
    weather = Weather.steady(wind_speed=35, wind_direction=90, wave_height=5, wave_direction=90)
    scenario = Scenario(heading={"mode": "fixed", "heading": 0})
    live = LiveRun(Setup(load_vessel(), weather, scenario, 0, weather.start))
    live.advance(HOUR)
    drift = live.read(live.start, live.stop, ["drift"])["drift"]
    assert drift[0] < 35 and drift[-1] > 1000
