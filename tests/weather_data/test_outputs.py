from pathlib import Path

import pytest

from weather_data import InputError
from weather_data.outputs import Format, replacing


def write_folder(path, name):
    with replacing(path) as scratch:
        scratch.mkdir()
        (scratch / name).touch()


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
    assert [each.name for each in tmp_path.rglob("*")] == ["out", "new"]


def test_the_working_folder_stays_the_same_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("old", "new"):
        write_folder(".", name)
    assert [each.name for each in Path().iterdir()] == ["new"]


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
