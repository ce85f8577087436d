import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import agent
from agent import freezing
from agent.benchmark import references
from agent.benchmark.building import build_recipe
from agent.benchmark.references import benchmark_names, certify, load_benchmark, probe_differences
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


@pytest.mark.parametrize("name", ["northsea-weather-v2", "northsea-faults-v2", "fleet-v1"])
def test_the_simulator_still_gives_what_each_benchmark_was_frozen_with(name):
    """If it was changed on purpose, see "A new version" in docs/datasets.md."""
    assert name in benchmark_names()
    assert probe_differences(load_benchmark(name)) == []


@pytest.mark.parametrize("name", benchmark_names())
def test_each_benchmark_ships_the_oracle_for_all_its_test_rows(name):
    shipped = pd.read_parquet(references.oracle_file(name))
    assert len(shipped) == sum(load_benchmark(name).figures["test"].rows)
    runs = shipped[["<5m", "5-10m", ">10m"]].sum(axis=1)
    assert (runs.min(), runs.max()) == (2, oracle.RERUNS)


def test_the_fleets_test_vessels_and_weather_are_unseen(bundled):
    recipe = load_benchmark("fleet-v1").recipe
    (trained,) = bundled.model.header.logs
    assert recipe.seed != trained.seed
    assert max(recipe.seen_weather[1], trained.spans[-1][1]) < recipe.test_weather[0]
    for number in range(recipe.size - recipe.vessels["test"], recipe.size, 20):
        setup = recipe.log(number).setup
        assert setup.weather.start >= recipe.test_weather[0]
        assert bundled.knows(setup.vessel)
        assert all(event.after is None for event in setup.scenario.events)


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


def test_another_seed_or_a_slightly_other_ship_is_noticed():
    site, fleet = load_benchmark("northsea-weather-v2"), load_benchmark("fleet-v1")
    vessel = site.recipe.vessel.model_dump()
    vessel["thrusters"][0]["power"] *= 1.03
    for benchmark, change in (site, {"seed": 1}), (site, {"vessel": vessel}), (fleet, {"seed": 1}):
        assert probe_differences(changed(benchmark, recipe=changed(benchmark.recipe, **change)))


@pytest.mark.parametrize(
    ("name", "more_rows", "accepted"),
    [
        ("northsea-weather-v2", 1.005, True),
        ("northsea-weather-v2", 1.02, False),
        ("fleet-v1", 1.02, True),
        ("fleet-v1", 1.06, False),
    ],
)
def test_a_build_is_named_only_within_the_tolerance(small_dataset, name, more_rows, accepted):
    benchmark = load_benchmark(name)
    test = benchmark.figures["test"]
    test = test.model_copy(update={"rows": [round(n * more_rows) for n in test.rows]})
    header = small_dataset.header.model_copy(update={"figures": benchmark.figures | {"test": test}})
    if accepted:
        assert certify(benchmark, header).benchmark == name
    else:
        with pytest.raises(InputError, match=r"does not reproduce .* test rows of <5m"):
            certify(benchmark, header)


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
