import pytest

import agent
import dpsim
from agent.dataset import benchmarks
from agent.dataset.benchmarks import benchmark_names, certify, load_benchmark, probe_differences
from weather_data import InputError


@pytest.fixture(scope="module")
def benchmark(small_dataset, tmp_path_factory):
    """Nine days stand in for the two years."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(benchmarks, "REFERENCES", tmp_path_factory.mktemp("references"))
        benchmarks.freeze("storm-v1", small_dataset)
        return load_benchmark("storm-v1")


def test_the_simulator_still_gives_what_each_benchmark_was_frozen_with(benchmark):
    """If it was changed on purpose, see "A new version" in docs/datasets.md."""
    for each in benchmark, *map(load_benchmark, benchmark_names()):
        assert probe_differences(each) == []


@pytest.mark.parametrize("name", benchmarks.RETIRED)
def test_asking_for_a_retired_benchmark_names_the_commit_that_makes_it(dpwatch, tmp_path, name):
    outcome = dpwatch("dataset", "--benchmark", name, "--out", tmp_path / "built")
    assert outcome.code and "831020e" in outcome.err and not (tmp_path / "built").exists()


def test_another_seed_or_a_slightly_other_ship_is_noticed(benchmark):
    vessel = benchmark.vessel.model_dump()
    vessel["thrusters"][0]["power"] *= 1.03
    for change in {"seed": 1}, {"vessel": vessel}:
        assert probe_differences(benchmarks.Benchmark(**dict(benchmark) | change))


@pytest.mark.parametrize(("more_rows", "accepted"), [(1.005, True), (1.02, False)])
def test_a_build_is_named_only_within_the_tolerance(benchmark, small_dataset, more_rows, accepted):
    test = benchmark.figures["test"]
    test = test.model_copy(update={"rows": [round(n * more_rows) for n in test.rows]})
    header = small_dataset.header.model_copy(update={"figures": benchmark.figures | {"test": test}})
    if accepted:
        assert certify(benchmark, header).benchmark == "storm-v1"
    else:
        with pytest.raises(InputError, match=r"does not reproduce .* test rows of <5m"):
            certify(benchmark, header)


def test_the_command_builds_a_benchmark_from_nothing_and_reports_name_it(
    monkeypatch, tmp_path, dpwatch
):
    """A day stands in for the two years."""
    day = agent.build_dataset(dpsim.simulate(tmp_path / "log", days=1), tmp_path / "day")
    monkeypatch.setattr(benchmarks, "REFERENCES", tmp_path)
    benchmarks.freeze("day-v1", day)
    with pytest.raises(FileExistsError):
        benchmarks.freeze("day-v1", day)

    out = tmp_path / "built"
    assert "day-v1, which matches" in dpwatch("dataset", "--benchmark", "day-v1", "--out", out).out
    assert "--overwrite" in dpwatch("dataset", "--benchmark", "day-v1", "--out", out).err
    (out / "dataset.json").unlink()
    for name in "rows.parquet", "left_out.parquet", "datasheet.md":
        (out / name).unlink()
    assert dpwatch("dataset", "--benchmark", "day-v1", "--out", out).code == 0
    assert "Benchmark: day-v1" in dpwatch("evaluate", out, "--out", tmp_path / "report").out
