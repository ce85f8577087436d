import numpy as np
import pytest

import dpsim
from dpsim.engine.ensemble import Ensemble, State
from dpsim.scenario import HeadingChange, HeadingPlan, Scenario, ThrusterLoss
from dpsim.simulation import prepare
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE, SECOND

AT_REST = State(0, 0, 0, 0, 0, 0, 0, (0,) * 4, (0,) * 4)
BLACKOUT = [ThrusterLoss(thruster="all")]


def setup_in(sector=None, **weather):
    plan = HeadingPlan(mode="fixed", heading=0, sector=sector)
    return prepare(weather=Weather.steady(**weather), scenario=Scenario(heading=plan), seed=3)


def test_a_settled_run_gives_the_samples_of_a_run():
    setup = setup_in(wind_speed=10, wave_height=1.5, wind_direction=50)
    tracks = Ensemble(setup, AT_REST, 4, 15 * MINUTE).settled([], HOUR)
    samples = dpsim.Run(setup, setup.start).advance(HOUR + 12 * MINUTE)
    for name, values in tracks._asdict().items():
        np.testing.assert_array_equal(values, samples[name][-HOUR:])


def test_without_thrust_or_weather_she_coasts_on_from_the_state():
    state = AT_REST._replace(north=2, east=-1, east_speed=0.2, heading=90, heading_setpoint=90)
    tracks = Ensemble(setup_in(), state, 1, MINUTE).ahead(BLACKOUT, 1, 10 * SECOND + 1)
    assert tracks.north[0, [0, -1]] == pytest.approx([2, 2], abs=0.02)
    assert tracks.east[0, [0, -1]] == pytest.approx([-1, 1], abs=0.03)


def test_members_differ_and_no_try_changes_the_next():
    ensemble = Ensemble(setup_in(wind_speed=10, wave_height=1.5), AT_REST, 2, 5 * MINUTE)
    first = ensemble.ahead([], 2, 5 * MINUTE).drift
    assert ensemble.ahead(BLACKOUT, 2, 5 * MINUTE).drift.max() > 40 > 3 > first.max()
    np.testing.assert_array_equal(ensemble.ahead([], 2, 5 * MINUTE).drift, first)
    assert not np.allclose(*first)


@pytest.mark.parametrize(("sector", "midway"), [(None, 320), ((350, 300), 40)])
def test_a_turn_begins_when_due_and_keeps_to_the_sector(sector, midway):
    ensemble = Ensemble(setup_in(sector), AT_REST, 1, 5 * MINUTE)
    heading = ensemble.ahead([HeadingChange(heading=270, after=1)], 1, 5 * MINUTE).heading[0]
    assert np.cos(np.radians(heading[MINUTE])) > 0.999
    assert heading[3 * MINUTE] == pytest.approx(midway, abs=2)
