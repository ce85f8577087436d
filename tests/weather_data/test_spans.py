import numpy as np
import pytest

from weather_data import spans


def ticks(stretches):
    return [tick for start, stop in stretches for tick in range(start, stop)]


@pytest.mark.parametrize("seed", range(20))
def test_spans_behave_as_the_sets_of_ticks_that_they_stand_for(seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(60) < rng.random()
    held = (np.flatnonzero(mask) - 20).tolist()
    start, stop = sorted(rng.integers(-30, 50, 2).tolist())
    found = spans.where(mask, -20)

    assert ticks(found) == held
    assert spans.length(found) == len(held)
    assert spans.join((tick, tick + 1) for tick in held) == found
    assert ticks(spans.clip(found, start, stop)) == [t for t in held if start <= t < stop]
    outside = [t for t in range(start, stop) if t not in held]
    assert ticks(spans.between(found, start, stop)) == outside
    assert ticks(spans.cut(start, stop, 7, 3)) == list(range(start, stop))


def test_cuts_fall_on_the_grid_of_the_origin():
    assert spans.cut(-5, 17, 7, 3) == [(-5, -4), (-4, 3), (3, 10), (10, 17)]


def test_only_a_break_inside_a_span_splits_it():
    assert spans.split([(0, 10), (20, 30)], [0, 4, 15, 30]) == [(0, 4), (4, 10), (20, 30)]


def test_spans_that_overlap_or_touch_are_joined():
    assert spans.join([(5, 9), (0, 5), (6, 7), (12, 13)]) == [(0, 9), (12, 13)]


@pytest.mark.parametrize("seed", range(20))
def test_two_sets_of_spans_combine_as_their_ticks_do(seed):
    rng = np.random.default_rng(seed)
    first, second = (spans.where(rng.random(60) < rng.random(), -20) for _ in range(2))
    a, b = set(ticks(first)), set(ticks(second))

    for combine, held in (spans.union, a | b), (spans.intersect, a & b), (spans.subtract, a - b):
        found = spans.as_list(combine(first, second))
        assert found == spans.where(np.isin(range(-20, 40), list(held)), -20)
    assert spans.contains(first, range(-25, 45)).tolist() == [t in a for t in range(-25, 45)]
