import numpy as np
import pytest

from agent.advice.verdict import Verdict
from agent.replay.bookmarks import Bookmarks
from agent.replay.review import UNKNOWN, Review
from weather_data import InputError
from weather_data.clock import MINUTE

START = 1000 * MINUTE


def review(verdicts, labels, trained=()):
    letters = {"L": Verdict.MAY_LEAVE, "S": Verdict.STAY, "R": Verdict.RETURN_NOW, "?": UNKNOWN}
    verdicts = np.array([letters[letter] for letter in verdicts], np.int8)
    labels = np.array([UNKNOWN if digit == "?" else int(digit) for digit in labels], np.int8)
    return Review(START, verdicts, labels, list(trained), np.zeros(len(labels), np.float32))


def minutes(ticks):
    return ((ticks - START) // MINUTE).tolist()


def test_a_run_of_wrong_advice_is_one_miss_and_unknown_time_is_no_recall():
    found = review("LLLRSLLL??", "01120001??")
    assert minutes(found.misses) == [1, 7]
    assert minutes(found.recalls) == [3]
    assert found.covers(START, START + 8 * MINUTE)
    assert not found.covers(START, START + 9 * MINUTE)


def test_the_scorecard_leaves_out_training_time_and_minutes_without_a_label():
    card = review("LLLRSLLL", "011200?1", [(0, START + 2 * MINUTE)]).scorecard(START, 10**9)
    assert card._asdict() == {
        "scored": 5, "free": 3, "wrong": 2, "exceeded": 3, "recalls": 1, "trained": 2, "pending": 0
    }  # fmt: skip


def test_shares_equal_a_plain_count():
    verdicts = np.random.default_rng(0).integers(0, 4, 600).astype(np.int8)
    shares = Review(START, verdicts, verdicts * 0, [], np.zeros(600, np.float32)).shares(
        START + MINUTE * np.arange(0, 601.0, 50)
    )
    for verdict in Verdict:
        assert shares[verdict] == pytest.approx((verdicts == verdict).reshape(-1, 50).mean(axis=1))


@pytest.mark.parametrize("points", [1, 7, 5000])
def test_the_risk_keeps_its_peaks_at_every_zoom(points):
    risk, verdicts = np.random.default_rng(0).random(600, np.float32), np.ones(600, np.int8)
    view = START - 1000, START + 601 * MINUTE, points
    ticks, lows, highs = Review(START, verdicts, verdicts, [], risk).risk_envelope(*view)
    bins = np.searchsorted(ticks, START + MINUTE * np.arange(600), side="right") - 1
    assert (lows[bins] <= risk).all() and (risk <= highs[bins]).all()
    assert set(highs[bins]) <= set(risk)


def test_bookmarks_of_two_windows_add_up_and_a_damaged_file_is_not_overwritten(
    monkeypatch, tmp_path
):
    monkeypatch.setattr("platformdirs.user_data_path", lambda _: tmp_path)
    one, other = Bookmarks("log"), Bookmarks("log")
    one.set(9, "søk")
    other.set(4, "first")
    assert other.notes == {4: "first", 9: "søk"}
    one.set(9, None)
    assert one.notes == {4: "first"}
    one.path.write_text('{"format": "dpwatch bookm', encoding="utf-8")
    with pytest.raises(InputError, match="damaged"):
        one.set(1, "new")
    assert one.path.read_text(encoding="utf-8").endswith("bookm")
    one.path.write_text('{"format": "dpwatch bookmark file", "format_version": 2}', "utf-8")
    with pytest.raises(InputError, match="Upgrade"):
        one.load()
