import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import agent
from agent import freezing
from agent.benchmark import references
from agent.benchmark.building import build_recipe
from agent.dataset.splits import plan_splits
from agent.evaluation import oracle
from agent.evaluation.trial import Trial
from weather_data import InputError
from weather_data.clock import DAY, to_tick

SMALL_FLEET = {"train": 1, "validation": 1, "calibration": 1, "test": 2}


def changed(settings, **fields):
    return type(settings)(**dict(settings) | fields)


@pytest.fixture
def own_references(monkeypatch, tmp_path):
    monkeypatch.setattr(references, "REFERENCES", tmp_path)
    monkeypatch.setattr("weather_data.cache.cache_folder", lambda: tmp_path / "cache")


@pytest.mark.parametrize("name", references.RETIRED)
def test_asking_for_a_retired_benchmark_names_the_commit_that_makes_it(dpwatch, tmp_path, name):
    outcome = dpwatch("dataset", "--benchmark", name, "--out", tmp_path / "built")
    assert outcome.code and "831020e" in outcome.err and not (tmp_path / "built").exists()


def test_a_stored_copy_of_a_retired_benchmark_opens_under_its_name(tmp_path):
    copy = shutil.copytree(Path(__file__).parents[1] / "dataset" / "format-1", tmp_path / "copy")
    header = json.loads((copy / "dataset.json").read_bytes()) | {"benchmark": "northsea-faults-v1"}
    (copy / "dataset.json").write_text(json.dumps(header), "utf-8")
    trial = Trial(agent.load_dataset(copy), "test", resamples=0)
    assert trial.dataset.benchmark == "northsea-faults-v1"
    assert oracle.shipped_tallies(trial) is None


def test_the_command_builds_a_benchmark_from_nothing_and_reports_name_it(
    own_references, tmp_path, dpwatch
):
    """A day stands in for the two years."""
    start = to_tick("2008-01-01")
    splits = plan_splits([[(start, start + DAY)]])
    recipe = changed(freezing.RECIPES["northsea-weather"](), splits=splits)
    freezing.freeze("day-v1", recipe, tmp_path / "first", reruns=2)
    with pytest.raises(InputError, match="never changes"):
        freezing.freeze("day-v1", recipe, tmp_path / "first")

    out = tmp_path / "built"
    command = "dataset", "--benchmark", "day-v1", "--out", out
    build_recipe(changed(recipe, seed=1), out)
    assert "--overwrite" in dpwatch(*command).err
    assert "day-v1, which matches" in dpwatch(*command, "--overwrite").out
    assert "Benchmark: day-v1" in dpwatch("evaluate", out, "--out", tmp_path / "report").out


def test_an_interrupted_fleet_resumes_and_is_split_by_vessel(own_references, tmp_path, dpwatch):
    """Five vessels for three hours stand in for the fleet."""
    recipe = changed(freezing.RECIPES["fleet"](), seed=5, hours=3, vessels=SMALL_FLEET)
    out = tmp_path / "fleet"
    freezing.freeze("few-v1", recipe, out, reruns=2)
    for name in "dataset.json", "rows.parquet", "left_out.parquet", "datasheet.md":
        (out / name).unlink()
    shutil.rmtree(out / "logs" / "004.zarr")
    kept = {file: file.stat().st_mtime_ns for file in (out / "logs").glob("*/drift/c.0")}
    assert "few-v1, which matches" in dpwatch("dataset", "--benchmark", "few-v1", "--out", out).out
    assert kept and kept == {file: file.stat().st_mtime_ns for file in kept}

    dataset = agent.load_dataset(out)
    splits = dataset.rows().groupby("log")["split"].agg(set).tolist()
    assert dataset.split_by_vessel
    assert splits == [{"train"}, {"validation"}, {"calibration"}, {"test"}, {"test"}]
    assert dataset.periods("train") == [(dataset.logs[0].start, dataset.logs[0].stop)]
    (batch,) = dataset.windows("test", 4, batch_size=1000)
    assert batch.samples.shape == (len(dataset.rows("test")), 4, len(dataset.channels))
    sheet = (out / "datasheet.md").read_text("utf-8")
    assert "NORA3" in sheet and "| 4 | test | Fleet vessel" in sheet
    trial = Trial(dataset, "test", resamples=0)
    rerun = oracle.tallies(trial, 2)["counts"]
    np.testing.assert_array_equal(oracle.shipped_tallies(trial)["counts"], rerun)
    other = "dataset", out / "logs" / "000.zarr", "--splits-from", out, "--out", tmp_path / "other"
    assert "split by vessel" in dpwatch(*other).err
