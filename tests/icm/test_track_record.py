import numpy as np
import pytest
from scipy.special import expit, logit

from icm import TrackRecord


def history(cases, odds_ratio, seed=0, low=-5, high=1):
    """Stated chances, and outcomes whose true odds are `odds_ratio` times the stated ones."""
    random = np.random.default_rng(seed)
    stated = expit(random.uniform(low, high, cases))
    return stated, random.random(cases) < expit(logit(stated) + np.log(odds_ratio))


@pytest.mark.parametrize("ratio", [0.3, 1, 3])
def test_a_long_record_finds_the_true_odds_ratio(ratio):
    stated = np.array([0.02, 0.1, 0.4])
    found = TrackRecord(*history(50_000, ratio)).correct(stated)
    np.testing.assert_allclose(found.factor, ratio, rtol=0.08)
    np.testing.assert_allclose(logit(found.chance), logit(stated) + np.log(found.factor))
    assert found.understated.all() == (ratio > 1) and found.overstated.all() == (ratio < 1)


def test_an_honest_classifier_is_seldom_accused_or_moved_far():
    found = [TrackRecord(*history(300, 1, seed)).correct([0.03, 0.3]) for seed in range(200)]
    assert np.mean([each.understated for each in found]) < 0.01
    assert np.median(np.abs(np.log([each.factor for each in found]))) < 0.06


@pytest.mark.parametrize("seed", range(5))
def test_no_run_of_easy_cases_changes_the_chance_in_a_hard_one(seed):
    stated, happened = history(200, 3, seed)
    easy = np.random.default_rng(seed).uniform(0, 0.002, 20_000)
    diluted = TrackRecord(np.append(stated, easy), np.append(happened, easy < 0))
    hard = np.array([0.025, 0.05, 0.5])
    expected = TrackRecord(stated, happened).correct(hard).chance
    np.testing.assert_array_equal(diluted.correct(hard).chance, expected)


def test_an_empty_record_changes_nothing_even_at_the_extremes():
    assert TrackRecord([], []).correct([0, 0.2, 1]).chance.tolist() == [0, 0.2, 1]
    assert TrackRecord([0, 1], [True, False]).correct([0, 1]).chance.tolist() == [0, 1]


def test_a_window_gives_exactly_what_its_cases_give_alone():
    stated, happened = history(400, 2)
    stop = np.arange(400)
    first = np.maximum(stop - 150, 0)
    replayed = TrackRecord(stated, happened).correct(stated, window=(first, stop))
    for row in 0, 1, 149, 399:
        past = slice(first[row], row)
        alone = TrackRecord(stated[past], happened[past]).correct(stated[[row]])
        assert (alone.chance[0], alone.cases[0]) == (replayed.chance[row], replayed.cases[row])


@pytest.mark.parametrize(
    ("stated", "happened", "message"),
    [([np.nan], [1], "no NaN"), ([2], [1], "0 to 1"), ([0.5], [2], "True or"), ([0.5], [], "each")],
)
def test_bad_input_is_refused(stated, happened, message):
    with pytest.raises(ValueError, match=message):
        TrackRecord(stated, happened)
