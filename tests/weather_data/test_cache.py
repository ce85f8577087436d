import numpy as np
import pytest

from weather_data import cache


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")


def reopened(key="key", length=3):
    table = np.zeros(length)
    cache.Cache("test", key, table=table)
    return table.tolist()


def saved():
    kept = cache.Cache("test", "key", table=np.array([1.0, 2, 3]))
    kept.save()
    return kept


def test_only_the_same_work_by_the_same_program_is_taken_up(monkeypatch):
    saved()
    assert reopened() == [1, 2, 3]
    assert reopened(key="other") == [0, 0, 0]
    assert reopened(length=2) == [0, 0]
    monkeypatch.setattr(cache, "source_digest", lambda *_: "edited")
    assert reopened() == [0, 0, 0]


def test_no_damage_gives_an_error_or_a_wrong_number():
    path = saved().path
    whole = path.read_bytes()
    for place in range(len(whole)):
        flipped = whole[:place] + bytes([whole[place] ^ 9]) + whole[place + 1 :]
        for damaged in whole[:place], flipped:
            path.write_bytes(damaged)
            assert reopened() in ([0, 0, 0], [1, 2, 3])


def test_an_unwritable_cache_stops_nothing(tmp_path):
    (tmp_path / "cache").touch()
    saved().discard()
    assert reopened() == [0, 0, 0]


def test_a_user_without_a_home_gets_no_cache_and_no_error(monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("There is no home folder.")

    monkeypatch.undo()
    monkeypatch.setattr("platformdirs.user_cache_path", homeless)
    saved()
    assert reopened() == [0, 0, 0]
