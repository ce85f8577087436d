import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import netCDF4
import pytest

from weather_data.clock import MINUTE, to_text

# What a second command does first, without its slow imports.
CLAIM = """
import pathlib, sys
from weather_data.outputs import Kind, claim
path = pathlib.Path(sys.argv[1])
claim(path, Kind("output", files=() if path.suffix else ("any",)), True).__enter__()
"""


@pytest.fixture(params=["dataset", "evaluate", "operability", "export"])
def command(request, day_log, day_dataset):
    """A command's words, the name of its output, and a file that it writes."""
    return {
        "dataset": ([day_log.path, "--workers=1"], "out", "out/datasheet.md"),
        "evaluate": ([day_dataset.path, "--workers=1"], "out", "out/report.html"),
        "operability": (["--job=example", "--days=0.5", "--seeds=1"], "out", "out/report.html"),
        "export": ([day_log.path, "--end", to_text(day_log.start + MINUTE)], "x.csv", "x.csv"),
    }[request.param], request.param


def test_a_running_command_holds_its_output_and_spares_a_file_that_appears(
    dpwatch, command, tmp_path, monkeypatch, skip_drawing
):
    skip_drawing()
    (words, out, written), name = command
    words = [name, *words, "--out", tmp_path / out]

    @contextmanager
    def meddling(_label):
        second = subprocess.run([sys.executable, "-c", CLAIM, tmp_path / out], capture_output=True)
        assert second.returncode == 1 and b"Another process is writing" in second.stderr
        (tmp_path / written).write_bytes(b"mine")
        yield None

    monkeypatch.setattr(sys.modules[f"ui.cli.{name}"], "progress_bar", meddling)
    outcome = dpwatch(*words)
    assert outcome.code == 1 and (tmp_path / written).read_bytes() == b"mine"
    assert Path(outcome.err.split("The result is at ")[1].removesuffix(" instead.")).exists()
    assert not list(tmp_path.rglob(".*"))


def test_a_name_that_the_terminal_cannot_show_is_no_error(tmp_path):
    command = [sys.executable, "-m", "ui.cli", "weather", "convert", tmp_path / "a.csv", "--out"]
    (tmp_path / "a.csv").write_text("time,wind_speed (m/s)\n2027-01-01,5\n2027-01-02,6", "utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*command, tmp_path / "Łeba.csv"], env=environment, capture_output=True)
    assert done.returncode == 0 and rb"\u0141eba.csv" in done.stdout


def test_netcdf_is_exported_under_a_folder_that_the_library_cannot_name(
    dpwatch, small_log, tmp_path, monkeypatch
):
    def as_on_windows(path, mode):
        if not str(Path(path).parent).isascii():
            raise PermissionError(13, "Permission denied", path)
        return dataset(path, mode)

    dataset, out, folder = netCDF4.Dataset, tmp_path / "Plön" / "x.nc", Path.cwd()
    monkeypatch.setattr(netCDF4, "Dataset", as_on_windows)
    command = "export", small_log.path, "--out", out, "--overwrite", "--end"
    assert [dpwatch(*command, f"2009-12-12T00:0{n}").code for n in (1, 2)] == [0, 0]
    with dataset("x", memory=out.read_bytes()) as file:
        assert (len(file["time"]), Path.cwd()) == (240, folder)


@pytest.mark.parametrize("name", ["dataset", "evaluate"])
def test_the_number_of_workers_is_checked(dpwatch, day_log, day_dataset, tmp_path, name):
    source = day_log if name == "dataset" else day_dataset
    outcome = dpwatch(name, source.path, "--out", tmp_path / "out", "--workers=0")
    assert "workers must be 1 or more" in outcome.err and not list(tmp_path.iterdir())
