import tracemalloc

import numpy as np
import pytest

import dpsim
import weather_data
from dpsim import LiveRun
from dpsim.batch.segments import UnbrokenRun
from dpsim.scenario import (
    GainChange,
    HeadingChange,
    PowerLimit,
    SensorDeselect,
    SetpointChange,
    Squall,
    ThrusterLoss,
    ThrusterStop,
    WeatherChange,
)
from dpsim.simulation import prepare
from weather_data import InputError, Weather
from weather_data.clock import DAY, HOUR, MINUTE


def assert_same_samples(live, log):
    seen, stored = (each.read(live.start, live.stop) for each in (live, log))
    assert list(seen) == list(stored)
    for name in seen:
        np.testing.assert_array_equal(seen[name], stored[name], err_msg=name)


@pytest.fixture(scope="module")
def lesson():
    live = LiveRun(prepare(start="2009-03-01T10:00", seed=7))
    live.advance(HOUR + 17)
    for event in (
        Squall(),
        ThrusterLoss(duration=10),
        HeadingChange(heading=100),
        WeatherChange(wave_height=2.5),
        GainChange(),
        SetpointChange(north=400, speed=1),
        SensorDeselect(sensor="Gyro 1"),
        ThrusterStop(thruster="all", duration=4),
    ):
        live.add(event)
        for ticks in (1, 7, 5 * MINUTE + 3):
            live.advance(ticks)
    return live


def test_the_saved_log_holds_what_was_seen(lesson, tmp_path):
    log = lesson.save_log(tmp_path / "lesson")

    assert log.spans == lesson.spans
    assert_same_samples(lesson, log)
    assert (log.events[0].event.kind, log.events[0].start) == ("squall", log.start + HOUR + 17)
    assert len(log.events) == 8 and log.abandonments
    for ours, theirs in zip(
        *(each.envelope("drift", log.start, log.stop, 500) for each in (lesson, log)), strict=True
    ):
        np.testing.assert_array_equal(ours, theirs)


def test_the_saved_scenario_repeats_the_run(lesson, tmp_path):
    file = tmp_path / "lesson.toml"
    lesson.save_scenario(file)
    log = dpsim.simulate(tmp_path / "again", scenario=file)
    again = LiveRun(prepare(scenario=file))
    again.advance(lesson.stop - lesson.start)

    assert (log.start, log.stop, log.seed) == (lesson.start, lesson.stop, 7)
    assert_same_samples(lesson, log)
    assert_same_samples(lesson, again)
    assert log.scenario.name == "lesson"
    assert (
        'kind = "squall"\nafter = 60.142 # minutes: 1:00:08 in, at 2009-03-01 11:00:08'
        in file.read_text()
    )
    with pytest.raises(InputError, match="exists"):
        lesson.save_scenario(file)


def test_a_vessel_far_off_passes_a_seam_without_a_jump_and_the_log_repeats_that(tmp_path):
    week = weather_data.bundled().sel(time=slice("2009-06-10", "2009-06-17"))
    live = LiveRun(prepare(weather=week.drop_isel(time=range(2, 160))), history=5 * HOUR + 1)
    live.advance(7 * HOUR)  # It passes the gap, and stands two hours before the seam.
    live.add(PowerLimit(share=0, duration=100))
    live.advance(5 * HOUR)
    log = live.save_log(tmp_path)
    seen = live.read(live.start, live.stop)

    assert live.spans == [(live.stop - 5 * HOUR - 1, log.start + 7 * DAY + 3 * HOUR)]
    assert seen["drift"][2 * HOUR] > 1000 and seen["drift"][-1] < 3
    assert np.hypot(np.diff(seen["north"]), np.diff(seen["east"])).max() < 1.5
    assert_same_samples(live, log)
    assert list(log.seams.values()) == [0] and len(log.spans) == 2
    drift = live.read(live.start - 2, live.stop + 2, ["drift"])["drift"]
    assert np.flatnonzero(np.isnan(drift)).tolist() == [0, 1, len(drift) - 2, len(drift) - 1]


def test_segments_may_be_asked_for_in_any_order_after_a_gap():
    records = weather_data.bundled().isel(time=[*range(30), *range(160, 340)])
    live = LiveRun(prepare(weather=records), history=HOUR)
    live.add(PowerLimit(share=0))
    starter, seams = UnbrokenRun(), [live.setup.start + days * DAY for days in (14, 7)]
    runs = {seam: starter(live.setup, seam)[0] for seam in seams}
    for seam in reversed(seams):
        while live.stop <= seam:
            live.advance(min(seam + 1 - live.stop, HOUR))
        seen = live.read(seam, seam + 1, ["drift"])["drift"]
        assert seen > 1000 and seen == pytest.approx(runs[seam].advance(1)["drift"], abs=0.1)


def test_a_scenario_saved_without_a_way_back_is_still_a_saved_run(lesson):
    fields = lesson.repeating_scenario().model_dump(exclude_none=True)
    assert fields.pop("way_back") == "simulated" and dpsim.Scenario(**fields).is_saved_run


def test_gaps_are_passed_at_once_and_the_run_ends_with_the_weather(tmp_path):
    records = weather_data.bundled().isel(time=[*range(30), *range(50, 54)])
    live = LiveRun(prepare(weather=records), history=DAY + HOUR)
    live.advance(30 * HOUR)
    assert live.stop == live.setup.start + 51 * HOUR and not live.ended

    live.advance(DAY)
    assert live.ended and live.stop == Weather(records).stop
    assert len(live.spans) == 2
    assert_same_samples(live, live.save_log(tmp_path))


def test_memory_stays_flat():
    live = LiveRun(prepare(), history=HOUR)
    tracemalloc.start()
    try:
        held = []
        for _ in range(3):
            for _ in range(10):
                live.advance(DAY // 100)
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[2] - held[0] < 50_000  # The samples of each round take 3 MB.
