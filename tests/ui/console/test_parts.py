import threading

import numpy as np
import pytest

from agent.advice.advisor import LOOK_BACK
from agent.replay.outcome import outcome
from agent.replay.timeline import Survey
from agent.watchkeeping.exercise import plan
from agent.watchkeeping.watchkeeper import Tone
from dpsim import load_scenario
from dpsim.scenario.schedule import schedule
from ui.console.models.worker import Worker
from ui.console.replay.axis import time_labels
from ui.console.replay.lanes import column_peaks
from ui.console.sound import RATE, waveform
from weather_data.clock import DAY, MINUTE, to_tick


def test_the_worker_drops_superseded_requests_and_reports_failures():
    worker, release, answers = Worker("test"), threading.Event(), []
    worker.submit("busy", release.wait, lambda _: None, answers.append)
    for number in range(100):
        worker.submit("frame", lambda n=number: n, answers.append, answers.append)
    worker.submit("other", lambda: 1 / 0, answers.append, lambda error: answers.append(type(error)))
    release.set()
    worker.wait(60)
    worker.deliver()
    worker.close()
    assert answers == [99, ZeroDivisionError]


def test_every_peak_is_kept_at_every_zoom(log):
    drift, chance = log.read(log.start, log.stop, ["drift"])["drift"], np.random.default_rng(0)
    for _ in range(100):
        width, columns = (
            int(np.exp(chance.uniform(2.4, np.log(len(drift))))),
            chance.integers(50, 900),
        )
        first = chance.integers(0, len(drift) - width + 1)
        start = log.start + int(first)
        edges = np.linspace(start, start + width, columns + 1)
        drawn = column_peaks(log.envelope("drift", start, start + width, int(columns) - 2), edges)
        column = np.searchsorted(edges, np.arange(start, start + width) + 0.001) - 1
        assert (drawn[column] >= drift[first : first + width]).all()


def test_the_timeline_agrees_with_the_card_and_is_cached(log, advisor):
    review = Survey(log, advisor).extend(log.start)
    for tick in range(log.start, log.stop, 37 * MINUTE):
        shares = review.shares(np.array([tick, tick + MINUTE], float))
        assert shares[advisor.advise(log, tick).verdict] == pytest.approx(1)
    minutes = range(log.start + MINUTE, log.stop, MINUTE)
    on_station = [t for t in minutes if not int(log.read(t, t + 1, ["status"])["status"][0]) & 1]
    labels = [found.label for tick in on_station if (found := outcome(log, tick))]
    card = review.scorecard(log.start, log.stop)
    assert (card.scored, card.exceeded) == (len(labels), np.count_nonzero(labels))
    cached = Survey(log, advisor)
    assert cached.review().scorecard(log.start, log.stop) == review.scorecard(log.start, log.stop)
    cached.path.write_bytes(cached.path.read_bytes()[:200])
    assert Survey(log, advisor).review().progress == 0


def test_a_scenarios_minutes_count_from_the_first_that_is_seen(exercise, advisor):
    setup = exercise.setup
    squally = plan(advisor, setup.weather, setup.vessel, load_scenario("squall"))
    (squall,) = schedule(squally.setup, setup.start, setup.start + 5 * DAY)
    assert squall.start == squally.opening + 10 * MINUTE
    assert squally.opening - squally.setup.start == LOOK_BACK


def test_the_axis_has_round_labels_from_years_to_half_seconds():
    start = to_tick("2008-01-01")
    assert list(time_labels(start, start + 730 * DAY, 3).values()) == ["Jan 2008", "Jan 2009"]
    assert list(time_labels(start, start + DAY, 2).values()) == ["1 Jan", "12:00", "2 Jan"]
    assert list(time_labels(start + 1, start + 2, 9).values()) == ["00:00:00.5", "00:00:01"]


def test_each_tone_has_its_own_pitch_within_the_range_for_bridge_alerts():
    pitches = []
    for tone in Tone:
        samples = waveform(tone)
        pitches.append(round(np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)))
    assert all(200 <= pitch <= 2500 for pitch in pitches)
    assert np.diff(sorted(pitches)).min() > 40
