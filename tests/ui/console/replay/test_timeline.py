from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtGui import QColor

from agent.advice.verdict import Verdict
from agent.replay.outcome import outcome, real_motion
from agent.replay.timeline import AdviceTimeline
from dpsim.log.source import Envelope
from ui.console.drawing.theme import PALETTES
from ui.console.replay.lanes import (
    advice_colour,
    column_extremes,
    drift_colours,
    drift_top,
    fit_names,
    time_labels,
)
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
        envelope = log.envelope("drift", start, start + width, int(columns) - 2)
        lows, highs = column_extremes(envelope, edges)
        column = np.searchsorted(edges, np.arange(start, start + width) + 0.001) - 1
        assert (highs[column] >= drift[first : first + width]).all()
        assert (lows[column] <= drift[first : first + width]).all()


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


def test_names_never_overlap_or_leave_the_lane():
    chance, width = np.random.default_rng(0), lambda text: 6.0 * len(text)
    for count in chance.integers(1, 40, 200):
        places = np.sort(chance.uniform(-5, 605, count))
        marks = [(x, "x" * chance.integers(4, 30)) for x in places]
        extents = [(x, x + width(text)) for x, text in fit_names(marks, 0, 600, width)]
        assert all(0 <= left < right <= 600.001 for left, right in extents)
        assert all(before[1] < after[0] for before, after in pairwise(extents))
    marks = [(0, "leave"), (200, "squall"), (205, "return"), (207, "acknowledge"), (320, "turn")]
    assert list(fit_names(marks, 0, 600, width)) == [
        (0, "leave"),
        (200, "squall, return, \N{HORIZONTAL ELLIPSIS}"),
        (320, "turn"),
    ]


def test_a_hidden_peak_in_the_cursors_own_bin_does_not_set_the_scale():
    envelope = Envelope(np.array([0, 100, 200]), np.zeros(3), np.array([20.0, 90, 40]))
    assert drift_top(envelope, (150, 300), 5) == 20
    assert drift_top(envelope, (150, 150), 5) == 90


def test_at_night_only_a_warning_is_amber_on_the_timeline():
    night = PALETTES["night"]
    calm, warning, _ = drift_colours(night)
    inks = (
        calm,
        advice_colour(night, Verdict.STAY),
        advice_colour(night, Verdict.MAY_LEAVE),
        warning,
    )
    assert [15 < QColor(ink).hue() < 60 for ink in inks] == [False, False, False, True]
