import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def track(tmp_path):
    """Twenty minutes on station, and five under way."""
    north = np.maximum(np.arange(1500) - 1200, 0) + np.arange(1500) % 2 / 20
    time = pd.date_range("2024-05-28", periods=1500, freq="s")
    rows = pd.DataFrame({"time": time, "Y": 60 + north / 111_412, "lon": 5})
    rows.to_csv(tmp_path / "track.csv", index=False)
    return tmp_path / "track.csv"


def test_it_lists_the_stations_and_replaces_a_log_only_when_told(dpwatch, track):
    command = "import", track, "--out", track.with_name("log"), "--column", "latitude=Y"
    assert "until an unexplained departure at 2024-05-28 00:20" in dpwatch(*command).out
    assert "add --overwrite" in dpwatch(*command, "--deliberate", "all").err
    assert "a deliberate departure" in dpwatch(*command, "--deliberate", "all", "--overwrite").out


def test_a_ship_under_way_is_told_that_she_has_no_time_on_station(dpwatch, track):
    lines = track.read_text().splitlines()
    track.write_text("\n".join(["time,lat,lon", *lines[1210:]]))
    outcome = dpwatch("import", track, "--out", track.with_name("log"))
    assert outcome.code == 0 and "no time on station" in outcome.out


def test_a_mistake_leaves_nothing_behind(dpwatch, track):
    outcome = dpwatch("import", track, "--out", track.with_name("log"))
    assert outcome.code == 1 and "--column latitude=NAME" in outcome.err
    assert "does not exist" in dpwatch("import", "nothing", "--out", track.with_name("log")).err
    assert list(track.parent.iterdir()) == [track]
