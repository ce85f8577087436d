from dataclasses import replace

import numpy as np
import pytest

from dpsim import Scenario, Setup, load_vessel
from dpsim.scenario.schedule import ALWAYS, planned_headings, schedule
from weather_data import InputError, Weather
from weather_data.clock import DAY, HOUR, MINUTE, to_tick

START = to_tick("1958-01-01")  # ticks are negative before 1970
RANDOM = {"kind": "thruster_loss", "per_day": 2, "duration": 600}


def setup_with(*events, seed=0):
    return Setup(load_vessel(), Weather.steady(), Scenario(events=events), seed, START)


def test_jobs_last_twelve_to_twenty_four_hours_on_any_heading():
    planned = planned_headings(setup_with(), START, START + 300 * DAY)
    hours = np.diff([job.start for job in planned]) / HOUR
    assert 12 <= hours.min() < 13.5 < 22.5 < hours.max() <= 24
    assert np.histogram([job.heading for job in planned], 4, (0, 360))[0].min() > 70
    assert planned[0].start <= START


def test_random_events_come_at_their_rate_and_differ_by_seed():
    found = schedule(setup_with(RANDOM), START, START + 500 * DAY)
    assert len(found) == pytest.approx(1000, abs=100)
    assert {each.event.thruster for each in found} == {1, 2, 3, 4}
    assert found != schedule(setup_with(RANDOM, seed=1), START, START + 500 * DAY)


def test_a_window_sees_the_same_events_as_the_whole():
    setup = setup_with(RANDOM)
    whole = schedule(setup, START, START + 20 * DAY)
    for start in range(START, START + 19 * DAY, 7 * HOUR):
        expected = [each for each in whole if each.start < start + HOUR and each.stop > start]
        assert schedule(setup, start, start + HOUR) == expected


def test_events_that_begin_together_choose_their_thrusters_apart():
    brief, lasting = ({"kind": "thruster_loss", "after": 5, "duration": d} for d in (1, 600))
    pairs = set()
    for seed in range(100):
        setup = setup_with(brief, lasting, seed=seed)
        first, second = schedule(setup, START, START + DAY)
        assert schedule(setup, START + HOUR, START + DAY) == [second]
        pairs.add((first.event.thruster, second.event.thruster))
    assert len(pairs) == 16


def test_redrawing_keeps_the_events_that_have_begun():
    setup, fork = setup_with(RANDOM), START + 10 * DAY + 5 * HOUR
    redrawn = replace(setup, noise_seed=5, redrawn_from=fork)
    assert schedule(redrawn, START, fork) == schedule(setup, START, fork)
    later = [
        {each.start for each in schedule(one, fork + DAY, fork + 9 * DAY)}
        for one in (setup, redrawn)
    ]
    assert later[1] and not later[0] & later[1]


def test_events_are_timed_from_the_start_by_the_clock_or_from_the_outset():
    events = [
        {"kind": "gps_freeze", "after": 90, "duration": 2},
        {"kind": "gain", "at": "1958-01-01T03:00+01:00"},
        {"kind": "gyro"},
    ]
    times = [each[:2] for each in schedule(setup_with(*events), START, START + DAY)]
    assert times == [
        (-ALWAYS, ALWAYS),
        (START + 90 * MINUTE, START + 92 * MINUTE),
        (START + 2 * HOUR, ALWAYS),
    ]


@pytest.mark.parametrize(
    ("field", "known"),
    [({"thruster": 5}, r"4 \(Aft tunnel\)"), ({"switchboard": "A"}, "port, starboard")],
)
def test_a_thruster_that_the_vessel_lacks_is_refused(field, known):
    with pytest.raises(InputError, match=known):
        setup_with(dict(kind="thruster_loss", **field))
