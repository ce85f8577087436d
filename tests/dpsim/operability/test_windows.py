import numpy as np
import pytest

from dpsim.operability.windows import can_start, find_windows, wait_quantile

NAN = np.nan


def hours(*rows):
    return np.array([[{"y": 1, "n": 0, "?": NAN}[mark] for mark in row] for row in rows])


def test_a_job_starts_only_where_all_its_hours_are_workable():
    windows = find_windows(hours("nyyyyynyyy"), 2)
    np.testing.assert_array_equal(windows.can_start, [0, 1, 1, 1, 1, 0, 0, 1, 1, NAN])
    assert np.flatnonzero(windows.taken).tolist() == [1, 3, 7]
    assert windows.wait[:9].tolist() == [1, 0, 0, 0, 0, 2, 1, 0, 0]


def test_no_window_reaches_across_a_gap():
    windows = find_windows(hours("yy?yy?yy"), 3)
    assert np.isnan(windows.can_start).all()
    assert not windows.taken.any()


def test_a_wait_is_cut_short_where_the_job_would_reach_into_a_gap():
    windows = find_windows(hours("nn?nnyyynnnn???yyy"), 3)
    assert (windows.wait[3], windows.cut_short[3]) == (2, False)
    assert (windows.wait[6], windows.cut_short[6]) == (4, True)


def test_records_lost_at_random_leave_the_wait_as_it_was():
    random = np.random.default_rng(0)
    workable = np.repeat(np.arange(6000) % 2, random.geometric(1 / 40, 6000)).astype(float)

    def wait(workable):
        windows = find_windows(workable[None], 24)
        whole = ~np.isnan(windows.can_start)
        return wait_quantile(windows.wait[whole], windows.cut_short[whole], 0.9)

    holed = np.where(random.random(len(workable)) < 0.01, NAN, workable)
    assert wait(holed) == pytest.approx(wait(workable), rel=0.07)


def test_a_job_keeps_one_heading_from_start_to_finish():
    windows = find_windows(hours("yynnyyy", "nnyynnn"), 3, np.array([0, 1, 1, 1, 0, 0, 0]))
    assert np.flatnonzero(windows.can_start == 1).tolist() == [4]


def test_a_job_longer_than_the_record_has_no_window_and_no_known_wait():
    windows = find_windows(hours("yyy"), 10)
    assert not windows.taken.any()
    assert np.isnan(wait_quantile(windows.wait, windows.cut_short, 0.5))


@pytest.mark.parametrize("seed", range(20))
def test_starts_equal_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    workable = random.choice([1, 0, NAN], 60, p=[0.8, 0.15, 0.05])
    duration = int(random.integers(1, 8))
    padded = np.append(workable, [NAN] * duration)
    expected = [padded[hour : hour + duration].min() for hour in range(60)]
    np.testing.assert_array_equal(can_start(workable, duration), expected)


@pytest.mark.parametrize("share", [0.5, 0.9])
@pytest.mark.parametrize("seed", range(5))
def test_waits_equal_the_product_limit_estimate_of_a_plain_loop(seed, share):
    random = np.random.default_rng(seed)
    wait, cut_short = random.geometric(0.05, 500) - 1, random.random(500) < 0.2
    hour, still_waiting = -1, 1.0
    while still_waiting > 1 - share:
        hour += 1
        started = np.sum((wait == hour) & ~cut_short)
        still_waiting *= 1 - started / (started + np.sum(wait > hour))
    assert wait_quantile(wait, cut_short, share) == hour


def test_no_waits_give_no_estimate():
    assert np.isnan(wait_quantile(np.zeros(0, int), np.zeros(0, bool), 0.5))
