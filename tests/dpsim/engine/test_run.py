from dataclasses import replace

import numpy as np
import pytest

from dpsim import Run, Scenario, Setup, load_scenario, load_vessel
from dpsim.engine.run import LEAD_IN
from dpsim.log.channels import channels
from dpsim.scenario import EVENTS, WeatherChange
from weather_data import Weather
from weather_data.clock import HOUR, MINUTE, to_tick
from weather_data.synthesis import synthesise

START = to_tick("2008-03-01")


@pytest.fixture(scope="module")
def setup():
    return Setup(load_vessel(), Weather.bundled(), load_scenario(), 7, START)


def joined(*parts):
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def assert_identical(one, other):
    assert list(one) == list(other)
    for name in one:
        np.testing.assert_array_equal(one[name], other[name], name)


def test_a_run_gives_every_channel_in_the_glossary(setup):
    assert list(Run(setup, START).advance(3)) == list(channels(setup.vessel))


def test_samples_do_not_depend_on_how_the_calls_are_cut(setup, frequent_events):
    setup = replace(setup, scenario=Scenario(events=frequent_events(8, 3)))
    cuts = [1, 0, 7, 119, *np.random.default_rng(0).integers(1, 3000, 30)]
    run = Run(setup, START)
    assert_identical(joined(*map(run.advance, cuts)), Run(setup, START).advance(sum(cuts)))


@pytest.mark.parametrize("kind", EVENTS)
def test_an_added_event_is_repeated_by_the_runs_scenario(setup, kind, every_event):
    event = EVENTS[kind](**every_event[kind])
    event = WeatherChange(wind_speed=20, wave_period=12) if kind == "weather" else event
    if undone := {"thruster_start": "thruster_stop", "sensor_reselect": "sensor_deselect"}.get(
        kind
    ):
        setup = replace(setup, scenario=Scenario(events=[every_event[undone]]))
    run = Run(setup, START)
    before = run.advance(HOUR + 77)
    run.add(event)
    live = joined(before, run.advance(HOUR))
    saved = Scenario.model_validate_json(run.scenario.model_dump_json())
    assert_identical(live, Run(replace(setup, scenario=saved), START).advance(2 * HOUR + 77))
    undisturbed = Run(setup, START).advance(2 * HOUR + 77)
    shown = "measured_current_speed" if kind == "current_sensor" else "north"
    shown = "measured_wave_height" if kind == "wave_sensor" else shown
    assert not np.array_equal(live[shown], undisturbed[shown])


def test_the_vessel_feels_the_weather_that_python_is_given(setup):
    samples = Run(setup, START).advance(HOUR)
    series = synthesise(setup.weather.means, setup.seed, START + 500, START + 900)
    for name in ("wind_speed", "wind_direction", "wave_elevation", "current_speed", "depth"):
        np.testing.assert_array_equal(samples[name][500:900], getattr(series, name))


def test_a_lead_in_makes_a_run_forget_how_it_began(setup):
    start = to_tick("2008-06-10")
    early, late = (Run(setup, start - lead).advance(lead + 10) for lead in (5 * HOUR, LEAD_IN))
    np.testing.assert_allclose(early["north"][-10:], late["north"][-10:], atol=0.01)


def test_a_redrawn_run_keeps_means_and_headings_and_leaves_the_original_alone(setup):
    run = Run(setup, START)
    run.advance(HOUR)
    twin = run.redrawn(1).advance(24 * HOUR)
    original = run.advance(24 * HOUR)
    for name in ("wave_height", "heading_setpoint"):
        np.testing.assert_array_equal(twin[name], original[name])
    assert abs(np.corrcoef(twin["wave_elevation"], original["wave_elevation"])[0, 1]) < 0.05
    np.testing.assert_array_equal(
        original["north"], Run(setup, START).advance(25 * HOUR)["north"][HOUR:]
    )


def test_the_bridge_knows_the_next_heading_twenty_minutes_ahead(setup):
    samples = Run(setup, START).advance(48 * HOUR)
    announced = np.flatnonzero(np.diff(samples["heading_planned"]))[0]
    turning = np.flatnonzero(np.abs(np.diff(samples["heading_setpoint"])) > 0.01)[0]
    assert turning - announced == 20 * MINUTE
    assert samples["heading_setpoint"][turning + 10 * MINUTE] == pytest.approx(
        samples["heading_planned"][turning], abs=1e-3
    )
