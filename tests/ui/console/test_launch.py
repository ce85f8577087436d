import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from ui.console import launch
from weather_data import InputError
from weather_data.clock import HOUR, to_text

RUN_AND_LIST_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from ui.cli import main
main()
"""


def test_a_screenshot_needs_no_display_no_tensorflow_and_exits_cleanly(log, tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    picture, journal = tmp_path / "a.png", tmp_path / "a.csv"
    options = ["--at", to_text(log.start + 3 * HOUR), "--screenshot", picture, "--journal", journal]
    command = [sys.executable, "-c", RUN_AND_LIST_MODULES, "console", log.path, *options]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert not {"tensorflow", "keras"} & set(done.stdout.split())
    assert QImage(picture).size().toTuple() == (1920, 1080)
    assert b"dpwatch console" in picture.read_bytes()[:1024]
    assert ",may leave," in journal.read_text(encoding="utf-8-sig")


def test_the_first_picture_does_not_wait_for_the_compiler():
    code = "import sys, ui.console.shell.window; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(("option", "name"), [("--screenshot", "a.png"), ("--journal", "a.csv")])
def test_overwrite_spares_a_file_that_is_not_ours(dpwatch, log, tmp_path, option, name):
    (path := tmp_path / name).write_bytes(b"mine")
    assert "is not an earlier" in dpwatch("console", log.path, option, path, "--overwrite").err
    assert path.read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--at", "1999-01-01"], "runs from"),
        (["--at", "noon"], "is not a time"),
        (["--model", "nowhere"], "nowhere"),
        (["--seed", "0"], "--seed can only set up a live simulation"),
        (["--depth", "50"], "--weather or its options can only set up a live simulation"),
        (["--size", "10x10"], "write a size from"),
    ],
)
def test_a_mistake_gets_one_message(dpwatch, log, tmp_path, options, message):
    outcome = dpwatch("console", log.path, "--screenshot", tmp_path / "a.png", *options)
    assert outcome.code == 1
    assert message in outcome.err
    assert not (tmp_path / "a.png").exists()


def test_a_replay_from_python_refuses_a_seed(log):
    with pytest.raises(InputError, match="seed can only set up a live simulation"):
        launch.open_console(log.path, seed=1)


def test_a_size_needs_a_screenshot(dpwatch):
    assert "only with --screenshot" in dpwatch("console", "--size", "1920x1080").err


def test_a_missing_library_is_named_with_its_package(monkeypatch):
    monkeypatch.setattr(launch.sys, "platform", "linux")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setattr(launch, "_loads", lambda library: "cursor" not in library)
    launch.check_libraries(window=False)
    with pytest.raises(InputError, match=r"apt-get install libxcb-cursor0$"):
        launch.check_libraries(window=True)
