import json
import shutil
from pathlib import Path

import pytest

import agent
from weather_data import InputError


def test_an_edited_vessel_in_the_header_is_named(tmp_path):
    copy = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "dataset")
    header = json.loads((copy / "dataset.json").read_text("utf-8"))
    del header["logs"][0]["vessel"]["hull"]
    (copy / "dataset.json").write_text(json.dumps(header), "utf-8")
    with pytest.raises(InputError, match=r"vessel\.hull is missing"):
        agent.load_dataset(copy)
