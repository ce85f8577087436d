"""Events are scheduled, cancelled and ended in a live run, and its scenario still repeats it."""

from pathlib import Path

import numpy as np
import pytest

import dpsim
from dpsim import LiveRun, Scenario
from dpsim.scenario import EVENTS, GpsDropout, Squall, ThrusterWear
from dpsim.scenario.editing import minutes_of
from dpsim.scenario.schedule import timed_events
from dpsim.simulation import prepare, stop_of
from weather_data import InputError, Weather
from weather_data.clock import DAY, MINUTE, to_tick

WEATHER = Weather.steady(wind_speed=8, wave_height=1, current_speed=0.3)


def live_run(*events):
    scenario = Scenario(look_back=2, events=events)
    return LiveRun(prepare(weather=WEATHER, scenario=scenario), history=60 * MINUTE)


def test_any_event_scheduled_ended_or_cancelled_at_any_tick_repeats_from_the_file(
    every_event, tmp_path
):
    random, live = np.random.default_rng(0), live_run()
    every_event = every_event | {"weather": {"wave_height": 2, "wind_speed": 12}}
    for kind, fields in every_event.items():
        for delay in 3 * MINUTE, int(random.integers(20)):
            live.add(EVENTS[kind](**fields), at=live.stop + delay)
        live.advance(int(random.integers(30, 2 * MINUTE)))
        for event in live.setup.scenario.events[-2:]:
            live.end(event)
    live.advance(3 * MINUTE)
    assert [each.kind for each in live.setup.scenario.events] == list(EVENTS)
    assert [each.duration for each in live.setup_as_planned.scenario.events] == [
        kind.model_fields["duration"].default for kind in EVENTS.values()
    ]
    assert "cut_short" not in live.setup_as_planned.scenario.model_dump_json()
    assert max(each.stop for each in timed_events(live.setup)) < live.stop

    live.save_scenario(tmp_path / "drill.toml")
    setup = prepare(weather=WEATHER, scenario=tmp_path / "drill.toml")
    again = LiveRun(setup, history=60 * MINUTE)
    again.advance(stop_of(setup, setup.scenario.days) - setup.start)
    assert again.stop == live.stop and setup.scenario.is_saved_run
    np.testing.assert_equal(again.read(live.start, live.stop), live.read(live.start, live.stop))


def test_rounded_minutes_give_each_tick_back():
    ticks = [*range(500), *range(700 * DAY, 700 * DAY + 500)]
    assert [round(minutes_of(each) * MINUTE) for each in ticks] == ticks


def test_a_squall_that_is_ended_is_gone_a_minute_later():
    ended, whole, calm = live_run(Squall(after=0)), live_run(Squall(after=0)), live_run()
    ended.advance(5 * MINUTE)
    ended.end(ended.setup.scenario.events[0])
    winds = []
    for run in ended, whole, calm:
        run.advance(run.start + 8 * MINUTE - run.stop)
        winds.append(run.read(run.start, run.stop, ["wind_speed"])["wind_speed"])
    np.testing.assert_equal(winds[0][: 5 * MINUTE], winds[1][: 5 * MINUTE])
    np.testing.assert_equal(winds[0][6 * MINUTE :], winds[2][6 * MINUTE :])
    assert (winds[1] - winds[2])[6 * MINUTE :].min() > 5


@pytest.mark.parametrize("event", [ThrusterWear(), GpsDropout(per_day=1, duration=1)])
def test_a_permanent_or_random_event_cannot_be_ended(event):
    live = live_run(event)
    with pytest.raises(InputError, match="random or permanent"):
        live.end(event)
    with pytest.raises(InputError, match="no such squall"):
        live.end(Squall())
    assert live.setup.scenario.events == (event,)


def test_a_run_that_was_saved_without_a_look_back_keeps_its_times_and_its_identity():
    scenario = dpsim.load_scenario(Path(__file__).with_name("saved-run-without-look-back.toml"))
    starts = [each.start for each in timed_events(prepare(scenario=scenario))]
    assert starts == [to_tick(f"2009-12-11T{time}") for time in ("20:40", "20:42", "21:30")]
    assert scenario.is_saved_run
    assert not {"look_back", "cut_short"} & {
        *scenario.model_dump(),
        *scenario.events[0].model_dump(),
    }
