import errno
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import xarray as xr

import dpsim
import weather_data
from dpsim.log.folder import Folder
from dpsim.log.layout import plan
from dpsim.log.writer import Writing, write_segment
from weather_data import InputError
from weather_data.clock import DAY
from weather_data.outputs import locked

SHORT = {"days": 0.1}
LONG = {"days": 14.25, "scenario": "faults", "seed": 3}  # three segments
COMMAND = [sys.executable, "-c", "import ui.cli; ui.cli.main()", "simulate"]
COMMAND += [f"--{name}={value}" for name, value in LONG.items()]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return dpsim.simulate(tmp_path_factory.mktemp("whole") / "log", workers=1, **LONG)


@pytest.fixture(scope="module")
def short_original(tmp_path_factory):
    return dpsim.simulate(tmp_path_factory.mktemp("short") / "log", **SHORT).path


@pytest.fixture
def short(short_original, tmp_path):
    """The folder of a log with the settings `SHORT`, which a test may change."""
    return shutil.copytree(short_original, tmp_path / "log")


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_a_week(path):
    try:
        return bool(dpsim.open_log(path).spans)
    except InputError:
        return False


def assert_is_the_start_of(path, whole):
    log = dpsim.open_log(path)
    stop = log.spans[-1][1]
    assert not log.complete and log.start + 7 * DAY <= stop < log.stop
    drift, expected = (each.read(log.start, log.stop, "drift")["drift"] for each in (log, whole))
    np.testing.assert_array_equal(drift[: stop - log.start], expected[: stop - log.start])
    assert np.isnan(drift[stop - log.start :]).all()


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither signal")
def test_a_stopped_run_opens_and_resumes_to_the_same_bytes(whole, tmp_path, contents, stop):
    command = [*COMMAND, "--workers=1", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        wait_for(lambda: has_a_week(tmp_path) or process.poll() is not None)
        process.send_signal(getattr(signal, stop))
        said = process.communicate()[1]
    assert process.returncode != 0 and b"Traceback" not in said
    assert_is_the_start_of(tmp_path, whole)
    kept = (tmp_path / "drift/c.0").stat().st_mtime_ns

    assert dpsim.simulate(tmp_path, workers=3, **LONG).complete  # `whole` had one worker.
    assert contents(tmp_path) == contents(whole.path)
    assert (tmp_path / "drift/c.0").stat().st_mtime_ns == kept


def test_a_full_disk_keeps_the_finished_weeks(whole, tmp_path, contents, monkeypatch):
    def write_until_full(file, content):
        nonlocal room
        write(file, content[: max(room, 0)])
        room -= len(content)
        if room < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    room, write = whole.size * 5 // 6, Path.write_bytes
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"is full.*resume"):
        patch.setattr(Path, "write_bytes", write_until_full)
        dpsim.simulate(tmp_path, workers=1, **LONG)
    assert_is_the_start_of(tmp_path, whole)
    opened = xr.open_zarr(tmp_path, create_default_indexes=False)
    assert np.isfinite(opened["drift"][0]) and np.isnan(opened["drift"][-1])
    kept = (tmp_path / "drift/c.0").stat().st_mtime_ns

    dpsim.simulate(tmp_path, overwrite=True, **LONG)
    assert contents(tmp_path) == contents(whole.path)
    assert (tmp_path / "drift/c.0").stat().st_mtime_ns == kept


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(whole, tmp_path, contents):
    from distributed import LocalCluster

    def both_are_busy():
        return all(worker.processing for worker in list(cluster.scheduler.workers.values()))

    def kill_one():
        wait_for(both_are_busy)
        processes[0].kill()

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=0, **options) as cluster:
        address = cluster.scheduler_address
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
        worker += ["--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        worker += ["--dashboard-address=127.0.0.1:0"]
        processes = [subprocess.Popen([*worker, f"--name={name}"]) for name in "ab"]
        try:
            wait_for(lambda: len(cluster.scheduler.workers) == 2)
            with ThreadPoolExecutor() as other:
                killed = other.submit(kill_one)
                dpsim.simulate(tmp_path, scheduler=address, **LONG)
                killed.result()
            assert len(cluster.scheduler.workers) == 1
        finally:
            for process in processes:
                process.kill()
                process.wait()
    assert contents(tmp_path) == contents(whole.path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "seed 0, not 1"),
        ({"days": 0.2}, "end 2008-01-01 02:24:00, not 2008-01-01 04:48:00"),
        ({"scenario": "faults"}, "another scenario"),
        ({"vessel": "supply"}, "another vessel"),
    ],
)
def test_other_settings_are_refused(short, contents, change, message):
    before = contents(short)
    with pytest.raises(InputError, match=message):
        dpsim.simulate(short, **SHORT | change)
    assert contents(short) == before


def test_overwriting_leaves_nothing_of_a_longer_log_with_other_channels(whole, tmp_path, contents):
    path = shutil.copytree(whole.path, tmp_path / "log")
    other = dpsim.simulate(path, overwrite=True, vessel="paper", **SHORT)
    assert other.channels.keys() < whole.channels.keys()
    new = dpsim.simulate(tmp_path / "new", vessel="paper", **SHORT)
    assert contents(path) == contents(new.path)


def test_another_simulators_log_is_not_resumed(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("dpsim.engine.run.LEAD_IN", 240)
        dpsim.simulate(tmp_path, **SHORT)
    with pytest.raises(InputError, match="another version of dpwatch"):
        dpsim.simulate(tmp_path, **SHORT)


def test_an_open_log_never_shows_the_samples_of_its_replacement(short):
    log = dpsim.open_log(short)
    dpsim.simulate(short, **SHORT)
    assert np.isfinite(log.read(log.start, log.stop, "drift")["drift"]).all()

    dpsim.simulate(short, seed=1, overwrite=True, **SHORT)
    with pytest.raises(InputError, match="replaced while it was open"):
        log.read(log.start, log.stop, "north")


def test_overwriting_never_takes_what_is_not_ours(short, tmp_path, contents):
    for folder in (tmp_path, short):
        (folder / "thesis.txt").write_bytes(b"years of work")
    before = contents(tmp_path)

    for path, message in [
        (tmp_path, "is not a dpwatch log"),
        (tmp_path / "thesis.txt", "is a file"),
        (short, "thesis.txt is no part of a log"),
    ]:
        with pytest.raises(InputError, match=message):
            dpsim.simulate(path, overwrite=True, seed=1, **SHORT)
    assert contents(tmp_path) == before


def test_a_mistake_beside_overwrite_loses_nothing(short, contents):
    before = contents(short)
    with pytest.raises(InputError, match="workers must be 1 or more"):
        dpsim.simulate(short, overwrite=True, workers=0, seed=1, **SHORT)
    assert contents(short) == before


@pytest.mark.parametrize("name", ["weather/buoy.csv", "minutes/drift/notes.txt", ".lockfile"])
def test_overwrite_spares_a_users_file_at_any_depth(short, name):
    (short / name).write_text("mine")
    with pytest.raises(InputError, match="no part of a log"):
        dpsim.simulate(short, overwrite=True, seed=1, **SHORT)
    assert (short / name).read_text() == "mine"


def test_a_worker_that_cannot_see_the_log_says_what_a_cluster_needs(tmp_path):
    job = Writing(None, Folder(tmp_path / "log", tmp_path / "log" / "scratch"), {})
    with pytest.raises(InputError, match="shared file system"):
        write_segment(job, plan(0, DAY)[0])
    assert list(tmp_path.iterdir()) == []


def test_two_writers_cannot_share_a_log(tmp_path):
    with locked(tmp_path, folder=True), ThreadPoolExecutor() as other:
        second = other.submit(dpsim.simulate, tmp_path, **SHORT)
        with pytest.raises(InputError, match="Another process is writing"):
            second.result()


def test_free_space_is_checked_first_and_the_estimate_is_enough(whole, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=whole.size))
    with pytest.raises(InputError, match=r"needs about \d+ MB"):
        dpsim.simulate(tmp_path / "log", **LONG)
    assert list(tmp_path.iterdir()) == []


def test_litter_at_any_depth_does_not_block_overwriting(short):
    for name in ".DS_Store", "minutes/.DS_Store", ".lock":
        (short / name).touch()
    assert dpsim.simulate(short, overwrite=True, seed=1, **SHORT).seed == 1


@pytest.fixture
def dropout():
    """Measured records whose wave sensor reads zero for an hour on the second day."""
    records = weather_data.bundled().sel(time=slice("2009-12-17", "2009-12-18")).copy(deep=True)
    records["wave_height"][30] = 0
    return records


def test_weather_that_differs_only_in_provenance_makes_another_log(dropout, tmp_path):
    both = dropout, dropout.assign_attrs(provenance={})
    logs = [dpsim.simulate(tmp_path / str(n), weather=each) for n, each in enumerate(both)]
    lowest = [log.window(names="wave_height")["wave_height"].min() for log in logs]
    assert lowest[0] > 1 > lowest[1]
    assert logs[0].weather_digest == logs[1].weather_digest
    assert logs[0].identity != logs[1].identity
    for log, other in zip(logs, both[::-1], strict=True):
        with pytest.raises(InputError, match="another provenance"):
            dpsim.simulate(log.path, weather=other)


def test_notes_tell_only_of_the_time_that_was_simulated(dropout, tmp_path):
    job = dpsim.Job(duration_hours=1, heading=10, limits={"drift": 3})
    for days, told in (1, False), (2, True):
        log = dpsim.simulate(tmp_path / str(days), weather=dropout, days=days)
        study = dpsim.assess_operability(job, weather=dropout, days=days, seeds=1)
        for notes in log.notes, study.assumptions():
            assert any("2009-12-18" in note for note in notes) == told
