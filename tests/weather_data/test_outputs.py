import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from weather_data import InputError, outputs
from weather_data.outputs import Format, Kind, claim, replacing

REPORT = Kind("report", files=("head", "old", "new"))
OLD, NEW = {"head": "old", "old": "old"}, {"head": "new", "new": "new"}
# This dies without any clearing up, at the rename whose number it is given.
KILLED = """
import os, sys
from weather_data.outputs import Kind, replacing
left, replace = int(sys.argv[1]), os.replace
def dying(*paths):
    global left
    left -= 1
    return replace(*paths) if left else os._exit(9)
os.replace = dying
with replacing(".", Kind("report", files=("head", "old", "new"))) as folder:
    for name in "head", "new":
        (folder / name).write_bytes(b"new")
"""


def write_folder(path, name, overwrite=None):
    with replacing(path, REPORT, overwrite) as scratch:
        for file in "head", name:
            (scratch / file).write_text(name, "utf-8")


def held(folder):
    return {each.name: each.is_file() and each.read_text("utf-8") for each in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_bytes(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old", "new"):
        write_folder(tmp_path / "out", name)
    assert held(tmp_path) == {"out": False} and held(tmp_path / "out") == NEW


def test_the_working_folder_stays_the_same_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("old", "new"):
        write_folder(".", name)
    assert held(Path()) == NEW


@pytest.mark.parametrize("step", range(1, 6))
def test_an_interrupt_at_any_rename_leaves_the_old_or_the_new(tmp_path, monkeypatch, step):
    def interrupted(source, target):
        moves.append(source)
        if len(moves) == step:
            raise KeyboardInterrupt
        source.replace(target)

    moves = []
    monkeypatch.chdir(tmp_path)
    write_folder(".", "old")
    monkeypatch.setattr(outputs, "move", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(".", "new")
    assert held(tmp_path) == (OLD if step <= 3 else NEW)


@pytest.mark.parametrize("step", range(1, 6))
def test_the_next_writer_clears_up_after_a_kill_at_any_rename(tmp_path, pytestconfig, step):
    write_folder(tmp_path, "old")
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)}
    command = [sys.executable, "-c", KILLED, str(step)]
    assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == 9
    with pytest.raises(InputError, match="add --overwrite"):
        write_folder(tmp_path, "new", overwrite=False)
    assert held(tmp_path) == (OLD if step <= 3 else NEW)


def test_a_killed_writer_of_a_file_leaves_nothing_for_good(tmp_path):
    path = tmp_path / "a[1].txt"
    script = "import os, sys, weather_data.outputs as o\n"
    script += "with o.replacing(sys.argv[1]) as new: new.touch(); os._exit(9)"
    subprocess.run([sys.executable, "-c", script, path])
    assert held(tmp_path) and not path.exists()
    with replacing(path) as scratch:
        scratch.write_bytes(b"new")
    assert held(tmp_path) == {"a[1].txt": "new"}


@pytest.mark.parametrize("earlier", [False, True])
def test_a_file_that_is_written_meanwhile_stays_and_so_does_the_result(tmp_path, earlier):
    path = tmp_path / "x.csv"
    if earlier:
        path.write_bytes(b"old")
    with claim(path, Kind(), overwrite=True):
        path.write_bytes(b"mine")
        with pytest.raises(InputError, match=r"result is at .*x-2\.csv"), replacing(path) as new:
            new.write_bytes(b"result")
    assert held(tmp_path) == {"x.csv": "mine", "x-2.csv": "result"}


def test_files_put_into_a_claimed_folder_stay(tmp_path):
    with claim(tmp_path / "a", REPORT, overwrite=False):
        (tmp_path / "a" / "notes").write_bytes(b"mine")
        write_folder(tmp_path / "a", "new")
    assert held(tmp_path / "a") == NEW | {"notes": "mine"}

    with claim(tmp_path / "b", REPORT, overwrite=True):
        (tmp_path / "b" / "head").write_bytes(b"mine")
        with pytest.raises(InputError, match="head in the meantime"):
            write_folder(tmp_path / "b", "new")
    assert held(tmp_path / "b") == {"head": "mine", "b-2": False}
    assert held(tmp_path / "b" / "b-2") == NEW


def test_a_second_writer_is_refused_and_does_not_disturb_the_first(tmp_path):
    with replacing(tmp_path, REPORT) as folder, ThreadPoolExecutor() as other:
        (folder / "head").write_bytes(b"first")
        with pytest.raises(InputError, match="Another process is writing"):
            other.submit(write_folder, tmp_path, "new", True).result()
    assert held(tmp_path) == {"head": "first"}


@pytest.mark.parametrize("litter", [".DS_Store", "._head", "Thumbs.db", "desktop.ini"])
def test_a_file_managers_litter_blocks_nothing(tmp_path, litter):
    (tmp_path / litter).write_bytes(b"icons")
    write_folder(tmp_path, "old", overwrite=False)
    write_folder(tmp_path, "new", overwrite=True)
    assert held(tmp_path) == NEW | {litter: "icons"}


def test_a_full_disk_names_the_output_and_leaves_no_new_folder(tmp_path):
    path = tmp_path / "a" / "b" / "x.csv"
    with pytest.raises(OSError, match="disk is full") as raised, replacing(path):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.filename == str(path)
    assert held(tmp_path) == {}


@pytest.mark.parametrize("refusals", [2, 100])
def test_a_file_that_a_scanner_holds_is_waited_for_a_while(tmp_path, monkeypatch, refusals):
    def replace(source, target):
        if len(waits) < refusals:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        os.replace(source, target)  # noqa: PTH105

    path, waits, failure = tmp_path / "x.csv", [], None
    path.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr("time.sleep", waits.append)
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(b"new")
    except PermissionError as error:
        failure = error.filename
    expected = ("new", None) if refusals == 2 else ("old", str(path))
    assert (held(tmp_path), failure) == ({"x.csv": expected[0]}, expected[1])


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ([], "not a dpwatch log"),
        (Format("model", 1).stamp(), "not a"),
        (Format("log", 2).stamp(), "Upgrade"),
    ],
)
def test_foreign_and_newer_formats_are_refused(header, message):
    with pytest.raises(InputError, match=message):
        Format("log", 1).check(header, "x")
