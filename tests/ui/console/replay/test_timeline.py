import numpy as np
import pytest

from agent.replay.outcome import outcome, real_motion
from agent.replay.timeline import AdviceTimeline
from ui.console.replay.lanes import column_peaks, time_labels
from weather_data.clock import DAY, MINUTE, to_tick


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


@pytest.mark.parametrize("columns", [40, 900])
def test_the_lane_keeps_the_excursion_and_leaves_out_the_vessel_that_was_put_back(log, columns):
    lost, resumed = log.put_back[0]
    view = "drift", lost - 10 * MINUTE, resumed + 10 * MINUTE, columns
    ticks, _, peaks = real_motion(log, *view)
    inside = (ticks >= lost) & (ticks + (ticks[1] - ticks[0]) <= resumed)
    assert inside.any() and np.array_equal(np.isnan(peaks), inside)
    assert np.nanmax(peaks) > log.scenario.abandon_distance


def test_the_timeline_agrees_with_the_card_and_is_cached(log, advisor):
    review = AdviceTimeline(log, advisor).extend(log.start)
    for tick in range(log.start, log.stop, 37 * MINUTE):
        shares = review.shares(np.array([tick, tick + MINUTE], float))
        assert shares[advisor.advise(log, tick).verdict] == pytest.approx(1)
    minutes = range(log.start, log.stop, MINUTE)
    on_station = [t for t in minutes if not int(log.read(t, t + 1, ["status"])["status"][0]) & 1]
    labels = [found.label for tick in on_station if (found := outcome(log, tick))]
    card = review.scorecard(log.start, log.stop)
    assert (card.scored, card.exceeded) == (len(labels), np.count_nonzero(labels))
    cached = AdviceTimeline(log, advisor)
    assert cached.review().scorecard(log.start, log.stop) == review.scorecard(log.start, log.stop)
    cached.cache.path.write_bytes(cached.cache.path.read_bytes()[:200])
    assert AdviceTimeline(log, advisor).review().progress == 0


def test_the_axis_has_round_labels_from_years_to_half_seconds():
    start = to_tick("2008-01-01")
    assert list(time_labels(start, start + 730 * DAY, 3).values()) == ["Jan 2008", "Jan 2009"]
    assert list(time_labels(start, start + DAY, 2).values()) == ["1 Jan", "12:00", "2 Jan"]
    assert list(time_labels(start + 1, start + 2, 9).values()) == ["00:00:00.5", "00:00:01"]
