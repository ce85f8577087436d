from unittest.mock import patch

import pytest

import agent
import dpsim
import weather_data
from agent.watchkeeping.exercise import plan
from dpsim.engine.conditions import apply_conditions
from dpsim.engine.run import Run
from dpsim.simulation import prepare
from weather_data import InputError, Weather
from weather_data.clock import DAY, MINUTE


def with_dropout(**timing):
    events = [{"kind": "squall", "per_day": 1}, {"kind": "gps_dropout", "duration": 10} | timing]
    return dpsim.Scenario(events=events, seed=1, start="2008-01-01T01:00", days=0.1)


@pytest.mark.parametrize("timing", [{"after": 144}, {"at": "2008-01-01T00:50"}])
def test_an_event_outside_the_run_is_named(tmp_path, timing):
    with pytest.raises(InputError, match=r"Event 2 \(gps_dropout\).*no part in the run"):
        dpsim.simulate(tmp_path / "log", scenario=with_dropout(**timing))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("timing", [{"after": 143}, {"at": "2008-01-01T00:51"}])
def test_an_event_that_is_partly_inside_the_run_happens(tmp_path, timing):
    log = dpsim.simulate(tmp_path, scenario=with_dropout(**timing))
    assert [e.stop - e.start for e in log.events if e.event.kind == "gps_dropout"] == [MINUTE]


def test_an_event_in_a_gap_in_the_weather_is_named(tmp_path):
    records = weather_data.bundled().isel(time=[0, 1, 2, 30, 31, 32])
    with pytest.raises(InputError, match=r"Event 2 .* in a gap in the weather"):
        dpsim.simulate(tmp_path, weather=records, scenario=with_dropout(after=600), days=2)


def test_a_live_run_that_was_saved_before_its_events_is_repeated(tmp_path):
    weather = Weather.steady(wind_speed=8, wave_height=1)
    live = dpsim.LiveRun(prepare(weather=weather, scenario="gps-trouble"))
    live.advance(20 * MINUTE)
    live.save_scenario(tmp_path / "saved.toml")
    saved = live.save_log(tmp_path / "log")
    for number, scenario in enumerate([tmp_path / "saved.toml", live.repeating_scenario()]):
        again = dpsim.simulate(tmp_path / str(number), weather=weather, scenario=scenario)
        assert again.events == saved.events and len(again.scenario.events) == 4
    with pytest.raises(InputError, match="Event 2"):
        dpsim.simulate(tmp_path / "short", weather=weather, scenario=scenario, days=0.01)


def test_the_console_refuses_an_event_that_is_over_before_the_exercise():
    scenario = with_dropout(at="2007-01-01T00:00")
    with pytest.raises(InputError, match="Event 2"):
        plan(agent.Advisor.load(), Weather.bundled(), dpsim.load_vessel(), scenario)


def test_overlapping_squalls_share_the_work(monkeypatch):
    def counted(weather, ticks):
        asked.append(len(ticks))
        return means(weather, ticks)

    asked, means = [], Weather.means
    squalls = [{"kind": "squall", "per_day": 48, "duration": 600, "wind": 0.1}] * 5
    setup = prepare(scenario=dpsim.Scenario(events=squalls))
    monkeypatch.setattr(Weather, "means", counted)
    run = Run(setup, setup.start)
    with patch("dpsim.engine.run.apply_conditions", wraps=apply_conditions) as applied:
        assert run.advance(DAY)["faults"].all()
    assert applied.call_count < 10
    assert 0 < sum(asked) < DAY / 10
