"""What is frozen of each named benchmark, and the checks that a build matches it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from dpsim.engine.run import settled
from dpsim.settings import Settings
from weather_data import InputError
from weather_data.clock import HOUR, to_text

from ..dataset.header import Header, SplitFigures
from ..dataset.splits import Split
from ..drift import CLASSES
from .recipes import FleetRecipe, Recipe

REFERENCES = Path(__file__).with_name("frozen")
# The benchmarks that this simulator no longer gives, and a commit that can make each.
RETIRED = {"northsea-weather-v1": "831020e", "northsea-faults-v1": "831020e"}

# Another processor rounds differently, which may move a storm's rows from one class to the next.
TOLERANCE = 0.01
_SLACK = {"rows": 30, "episodes": 2, "days": 2}
# A fleet's vessels often cannot hold, and then rounding grows until the tracks differ. Without AVX,
# one log differed by 89 rows and 3 episodes. So its figures have this many times the tolerance.
_FLEET_LEEWAY = 5
_PROBE = HOUR


class ProbedHour(NamedTuple):
    """The hour from the tick `start`, in the log with the number `log`."""

    log: int
    start: int


class Benchmark(Settings):
    """How a benchmark is made, and what it gave when it was frozen."""

    name: str
    recipe: Recipe = Field(discriminator="kind")
    figures: dict[Split, SplitFigures]
    probed_hours: list[ProbedHour]
    probes: dict[str, tuple[float, float]]  # what `probe` gives


def benchmark_names() -> list[str]:
    return sorted(path.stem for path in REFERENCES.glob("*.json"))


def reference_file(name: str) -> Path:
    return REFERENCES / f"{name}.json"


def oracle_file(name: str) -> Path:
    """Return the file that holds the oracle's figures for the test rows of a benchmark."""
    return REFERENCES / f"{name}.oracle.parquet"


def load_benchmark(name: str) -> Benchmark:
    if name in RETIRED:
        raise InputError(
            f"The simulator has changed since {name} was frozen, so only dpwatch at the commit "
            f"{RETIRED[name]} can make it. A stored copy still opens and scores."
        )
    if name not in benchmark_names():
        known = ", ".join(benchmark_names())
        raise InputError(f"There is no benchmark '{name}'. The benchmarks are {known}.")
    return Benchmark.model_validate_json(reference_file(name).read_bytes())


def certify(benchmark: Benchmark, header: Header) -> Header:
    """Give `header` the benchmark's name. Figures that are not the benchmark's are an error."""
    leeway = _FLEET_LEEWAY if isinstance(benchmark.recipe, FleetRecipe) else 1
    differences = []
    for split, expected in benchmark.figures.items():
        built = header.figures[split]
        for figure, slack in _SLACK.items():
            for name, got, wanted in zip(
                CLASSES, getattr(built, figure), getattr(expected, figure), strict=True
            ):
                if abs(got - wanted) > leeway * max(TOLERANCE * wanted, slack):
                    differences.append(f"{got:,} {split} {figure} of {name}, not {wanted:,}")
        got, wanted = built.mean_max_drift or 0, expected.mean_max_drift or 0
        if not math.isclose(got, wanted, rel_tol=leeway * TOLERANCE):
            differences.append(f"a mean largest {split} drift of {got:.3f} m, not {wanted:.3f}")
    refuse(benchmark, differences)
    command = f"dpwatch dataset --benchmark {benchmark.name} --out {benchmark.name}"
    return header.model_copy(update={"benchmark": benchmark.name, "command": command})


def probe(recipe: Recipe, probed: Sequence[ProbedHour]) -> dict[str, tuple[float, float]]:
    """Simulate the `probed` hours, and return means and standard deviations.

    They are of the drift in each hour, and of every channel over all the hours that have it.
    """
    setups = {log: recipe.log(log).setup for log in {each.log for each in probed}}
    hours = [settled(setups[log], start)[0].advance(_PROBE) for log, start in probed]
    series = {
        f"drift of log {log} from {to_text(start)}": hour["drift"]
        for (log, start), hour in zip(probed, hours, strict=True)
    }
    for name in dict.fromkeys(name for hour in hours for name in hour):
        series[name] = np.concatenate([hour[name] for hour in hours if name in hour])
    return {
        name: (float(f"{values.mean(dtype=float):.6g}"), float(f"{values.std(dtype=float):.6g}"))
        for name, values in series.items()
    }


def probe_differences(benchmark: Benchmark) -> list[str]:
    """Say where a few hours simulated now differ from the reference by 1% of their deviation."""
    found = probe(benchmark.recipe, benchmark.probed_hours)
    return [
        f"{name} with mean and deviation {found.get(name)}, not {wanted}"
        for name, wanted in benchmark.probes.items()
        if not np.allclose(found.get(name, np.nan), wanted, 1e-5, TOLERANCE * wanted[1])
    ]


def refuse(benchmark: Benchmark, differences: list[str]) -> None:
    """Raise an error that names the first of `differences` from the benchmark, if any."""
    if differences:
        raise InputError(
            f"This installation does not reproduce {benchmark.name}: it gives "
            f"{'; '.join(differences[:3])}. Reinstall dpwatch with its pinned libraries. If the "
            "simulator was changed on purpose, the benchmark needs a new version."
        )
