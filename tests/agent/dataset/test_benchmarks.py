import pytest

import agent
import dpsim
from agent.dataset import benchmarks
from agent.dataset.benchmarks import benchmark_names, certify, load_benchmark, probe_differences
from weather_data import InputError

WEATHER = next(name for name in benchmark_names() if "weather" in name)


@pytest.mark.parametrize("name", benchmark_names())
def test_the_simulator_still_gives_what_the_benchmark_was_frozen_with(name):
    """If it was changed on purpose, see "A new version" in docs/benchmark.md."""
    assert probe_differences(load_benchmark(name)) == []


@pytest.mark.parametrize("name", benchmark_names())
def test_each_class_has_30_test_episodes(name):
    assert min(load_benchmark(name).figures["test"].episodes) >= 30


def test_another_seed_or_a_slightly_other_ship_is_noticed():
    benchmark = load_benchmark(WEATHER)
    vessel = benchmark.vessel.model_dump()
    vessel["thrusters"][0]["power"] *= 1.03
    for change in {"seed": 1}, {"vessel": vessel}:
        assert probe_differences(benchmarks.Benchmark(**dict(benchmark) | change))


@pytest.mark.parametrize(("more_rows", "accepted"), [(1.005, True), (1.02, False)])
def test_a_build_is_named_only_within_the_tolerance(small_dataset, more_rows, accepted):
    benchmark = load_benchmark(WEATHER)
    test = benchmark.figures["test"]
    test = test.model_copy(update={"rows": [round(n * more_rows) for n in test.rows]})
    header = small_dataset.header.model_copy(update={"figures": benchmark.figures | {"test": test}})
    if accepted:
        assert certify(benchmark, header).benchmark == WEATHER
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
