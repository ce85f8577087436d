import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dpsim
from agent import Advisor, Verdict
from agent.advice import advisor
from agent.dataset.splits import plan_splits
from agent.drift import PROBABILITIES
from dpsim.scenario import GainChange, GpsDrift, GpsFreeze, GpsJump
from weather_data import InputError, Weather
from weather_data.clock import DAY, HOUR, MINUTE


@pytest.fixture(scope="module")
def timeline(bundled, small_log):
    return bundled.timeline(small_log)


def test_seek_equals_the_timeline(bundled, small_log, timeline):
    changes = np.flatnonzero(np.diff(timeline["verdict"])) + 1
    assert set(timeline["verdict"][changes]) == set(Verdict) - {Verdict.WOULD_ALLOW_LEAVE}
    for row in np.random.default_rng(0).permutation(changes)[:25]:
        advice = bundled.advise(small_log, timeline["tick"][row])
        assert advice.verdict == timeline["verdict"][row]
        if advice.certainty is not None:
            assert (advice.risk, advice.level) == (timeline["risk"][row], timeline["level"][row])
            assert advice.probabilities == tuple(timeline[p][row] for p in PROBABILITIES)


def test_live_equals_seek_through_a_recall(bundled, small_log, timeline):
    ticks = timeline["tick"]
    recall = ticks[(timeline["verdict"] == Verdict.RETURN_NOW) & (ticks > ticks[0] + 2 * DAY)][0]
    run = dpsim.LiveRun(small_log.setup)
    run.advance(recall - 8 * MINUTE - run.stop)
    watch, seen = bundled.watch(run), set()
    while run.stop < recall + 8 * MINUTE:
        run.advance(97)
        live = watch.advise(run.stop - 1)
        assert live == bundled.advise(small_log, run.stop - 1)
        seen.add(live.verdict)
    assert {Verdict.MAY_LEAVE, Verdict.RETURN_NOW} <= seen


def test_a_watch_that_jumps_about_equals_seek(bundled, small_log):
    watch = bundled.watch(small_log)
    for hours in 70, 69, 75, 40, 200, 3:
        tick = small_log.start + hours * HOUR + 31
        assert watch.advise(tick) == bundled.advise(small_log, tick)


@pytest.mark.parametrize("split", ["validation", "test"])
def test_dataset_rows_equal_the_timeline(bundled, small_dataset, timeline, split):
    rows = bundled.advise_rows(small_dataset, split)
    np.testing.assert_array_equal(rows["tick"], small_dataset.rows(split)["tick"])
    places = np.searchsorted(timeline["tick"], rows["tick"])
    for name, column in timeline.items():
        np.testing.assert_array_equal(rows[name], column[places], name)


def test_the_timeline_does_not_depend_on_its_pieces(bundled, small_log, timeline, monkeypatch):
    monkeypatch.setattr(advisor.judgement, "PIECE", DAY + 7 * MINUTE + 3)
    steps = []
    pieced = bundled.timeline(small_log, progress=lambda *step: steps.append(step))
    np.testing.assert_equal(pieced, timeline)
    assert steps[-1] == (9, 9)


def test_advice_rests_on_no_future(bundled, small_log, doctored):
    tick = small_log.start + 6 * DAY + 41

    def blank_the_rest(name, ticks, values):
        return np.where(ticks <= tick, values, 7)

    minute = tick - 41
    blanked = bundled.timeline(doctored(small_log, blank_the_rest), small_log.start, tick + DAY)
    sound = bundled.timeline(small_log, minute, minute + 1)
    row = np.searchsorted(blanked["tick"], minute)
    np.testing.assert_equal({name: column[[row]] for name, column in blanked.items()}, sound)


def test_advice_returns_when_the_references_agree_again(bundled, on_station):
    run = on_station(1000, events=[GpsDrift(after=90, duration=720, rate=0.03)])
    watch, timeline = bundled.watch(run), bundled.timeline(run)
    minutes = (timeline["tick"] - run.start) // MINUTE
    assert run.read(run.start + 6 * HOUR, run.start + 13 * HOUR, ["drift"])["drift"].min() > 5
    assert set(timeline["verdict"][(minutes > 170) & (minutes <= 810)]) == {Verdict.NO_ADVICE}
    advice = watch.advise(run.start + 12 * HOUR + 7)
    assert (advice.verdict, advice.probabilities) == (Verdict.NO_ADVICE, None)
    assert advice.reason == "GNSS 1, GNSS 2, Acoustic: in conflict."
    assert timeline["may_leave"][minutes > 900].all()


def test_a_gps_fault_that_is_over_leaves_no_distrust(bundled, on_station):
    run = on_station(1000, events=[GpsJump(after=90, duration=5), GpsFreeze(after=150, duration=3)])
    assert bundled.timeline(run, run.start + 5 * HOUR)["may_leave"].all()


def test_a_recall_keeps_its_reason_and_shows_no_soothing_numbers(bundled, on_station):
    run = on_station(94, events=[GainChange(after=90.5)])
    advice = bundled.advise(run, run.stop - 1)
    assert (advice.verdict, advice.probabilities) == (Verdict.RETURN_NOW, None)
    assert advice.reason.startswith("Leave was withdrawn because an order was given")


def test_an_unfamiliar_sea_gets_no_leave_and_no_certainty(bundled, on_station):
    run = on_station(wind_speed=1, wave_height=4.5, wave_period=28)
    advice = bundled.advise(run, run.stop - 1)
    assert advice.unfamiliar and advice.certainty is None and not advice.may_leave


def test_a_gain_never_trained_on_is_unfamiliar(bundled, on_station):
    header = bundled.model.header.model_copy(update={"settings_seen": {"gain": (2, 2)}})
    run = on_station()
    advice = Advisor(replace(bundled.model, header=header)).advise(run, run.stop - 1)
    assert (advice.verdict, advice.unfamiliar) == (Verdict.NO_ADVICE, True)


def test_without_readings_or_their_history_there_is_no_advice(bundled, on_station):
    run = on_station()
    watch = bundled.watch(run)
    assert watch.advise(run.stop - 1).may_leave
    for tick, reason in (run.stop, "no readings"), (run.start + HOUR - 1, "an hour"):
        advice = watch.advise(tick)
        assert advice.verdict is Verdict.NO_ADVICE and reason in advice.reason
    assert not len(bundled.timeline(run, run.stop + DAY)["tick"])


def test_an_unfamiliar_vessel_gets_no_advice_and_the_reason(on_station, small_dataset):
    local = Advisor.load(Path(__file__).parents[1] / "stored_model_v2")
    run = on_station(vessel=dpsim.load_vessel("supply"))
    advice = local.advise(run, run.stop - 1)
    assert advice.verdict is Verdict.NO_ADVICE and advice.unfamiliar
    assert "length" in advice.reason and "dpwatch" not in advice.reason
    assert not len(local.timeline(run)["tick"])
    header = local.model.header.model_copy(update={"vessels": [run.vessel.model_dump()]})
    with pytest.raises(InputError, match="another vessel"):
        Advisor(replace(local.model, header=header)).advise_rows(small_dataset, "test")


def test_the_bundled_model_saw_only_the_first_80_percent(bundled, small_log):
    weather = Weather.bundled()
    assert {log.weather for log in bundled.model.header.logs} == {weather.digest}
    test = plan_splits([weather.spans])[-1]
    assert bundled.trained_on_weather(weather.digest) == [(weather.start, test.start)]
    assert bundled.trained_on(small_log) == []


def test_advice_loads_no_tensorflow_nor_pandas(small_log):
    script = (
        "import sys, agent, dpsim; log = dpsim.open_log(sys.argv[1]);"
        "assert agent.Advisor.load().advise(log, log.start + 10**4).probabilities;"
        "print([m for m in ('tensorflow', 'keras', 'sklearn', 'pandas') if m in sys.modules])"
    )
    command = [sys.executable, "-c", script, str(small_log.path)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "[]\n"
