import socket

import dpsim
from weather_data.clock import HOUR, to_tick


def test_the_options_reach_the_log_and_the_summary(dpwatch, tmp_path):
    out = tmp_path / "første logg"
    options = ("--start", "2009-12-31T20:00", "--days", 1, "--seed", 5, "--vessel", "supply")
    done = dpwatch("simulate", *options, "--scenario", "faults", "--out", out)
    log = dpsim.open_log(out)

    assert done.code == 0
    assert (log.start, log.stop - log.start, log.seed) == (to_tick("2009-12-31T20"), 3 * HOUR, 5)
    assert log.vessel == dpsim.load_vessel("supply")
    assert log.scenario == dpsim.load_scenario("faults")
    for words in ("21,600", "weather ends there", "0 at 0 seams", "MET Norway"):
        assert words in done.out


def test_a_weather_file_is_simulated_and_embedded(dpwatch, tmp_path):
    file = tmp_path / "buoy.csv"
    rows = [f"2020-05-01T0{hour}:00Z,8,270,1.{hour}" for hour in range(4)]
    file.write_text("\n".join(["time,wind_speed,wind_direction,wave_height", *rows]), "utf-8")
    assert dpwatch("simulate", "--weather", file, "--out", tmp_path / "log").code == 0
    file.unlink()
    log = dpsim.open_log(tmp_path / "log")

    assert log.window("2020-05-01T02:00")["wave_height"][0] == 1.2
    assert log.weather.provenance == log.provenance
    assert log.provenance["wave_period"] != "measured"


def test_a_scheduler_that_does_not_answer_is_explained(dpwatch, tmp_path, monkeypatch):
    monkeypatch.setattr("dpsim.parallel.CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = dpwatch("simulate", "--days", 1, "--scheduler", address, "--out", tmp_path / "log")

    assert done.code == 1 and f"No Dask scheduler answers at {address}" in done.err
    assert list(tmp_path.iterdir()) == []


def test_one_weather_option_takes_all_files_of_a_shell_pattern(dpwatch, tmp_path):
    files = [tmp_path / f"hour{hour}.csv" for hour in range(3)]
    for hour, file in enumerate(files):
        file.write_text(f"time,wspd,wdir,hs\n2020-05-01T0{hour}:00Z,8,270,1", "utf-8")
    assert "belongs to no option" in dpwatch("simulate", *files, "--out", tmp_path / "log").err
    assert "14,400" in dpwatch("simulate", "--weather", *files, "--out", tmp_path / "log").out
