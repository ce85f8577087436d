import itertools

import numpy as np
import pandas as pd
import pytest

from agent.dataset.splits import SPLITS, Period, assign, plan_splits
from weather_data.clock import DAY, HOUR, MINUTE, to_tick, to_times

START = to_tick("2008-01-01")


def lengths(periods, split):
    return [stop - start for start, stop, name in periods if name == split]


def test_the_last_fifth_of_two_years_is_for_testing():
    periods = plan_splits([[(START, START + 730 * DAY)]])
    assert periods[-1] == Period(START + 584 * DAY, START + 730 * DAY, "test")
    assert lengths(periods, "test") == [146 * DAY]


@pytest.mark.parametrize("split", ["validation", "calibration"])
def test_held_out_parts_are_whole_weeks_from_every_season(split):
    periods = plan_splits([[(START, START + 730 * DAY)]])
    assert set(lengths(periods, split)) == {7 * DAY}
    middles = pd.DatetimeIndex(to_times([p.start + 3 * DAY for p in periods if p.split == split]))
    assert set(middles.month % 12 // 3) == {0, 1, 2, 3}


def test_a_gap_in_the_weather_counts_for_no_split():
    spans = [(START, START + 100 * DAY), (START + 300 * DAY, START + 400 * DAY)]
    periods = plan_splits([spans])
    assert periods[-1].start == START + 360 * DAY
    for start, stop, split in periods:
        if split in ("validation", "calibration"):
            assert stop <= START + 104 * DAY or start >= START + 296 * DAY


def test_logs_of_one_weather_share_a_calendar_and_other_years_get_their_own():
    year, half = (START, START + 365 * DAY), (START, START + 180 * DAY)
    later = (START + 3000 * DAY, START + 3100 * DAY)
    alone = plan_splits([[year]])
    assert plan_splits([[year, half]]) == alone
    assert plan_splits([[year], [half]]) == alone
    assert plan_splits([[later], [year]]) == alone + plan_splits([[later]])


@pytest.mark.parametrize("seed", range(30))
def test_any_log_of_a_day_or_more_fills_every_split_and_no_two_share_a_sample(seed):
    random = np.random.default_rng(seed)
    start = int(random.integers(-(10**7), 10**7)) * MINUTE
    stop = start + int(DAY * 200 ** random.random()) // MINUTE * MINUTE
    periods = plan_splits([[(start, stop)]])
    assert (periods[0].start, periods[-1].stop) == (start, stop)
    assert all(a.stop == b.start for a, b in itertools.pairwise(periods))

    ticks = np.arange(start, stop, MINUTE)
    splits = assign(ticks, periods)
    ticks, splits = ticks[splits >= 0], splits[splits >= 0]
    assert set(splits) == set(range(len(SPLITS)))
    assert np.diff(ticks)[np.diff(splits) != 0].min() > HOUR + 15 * MINUTE
    assert ticks[splits == 3].min() > ticks[splits != 3].max()
