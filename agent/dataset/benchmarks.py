"""Named, versioned benchmarks: frozen settings, and the figures that a build must match."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from dpsim import Scenario, Vessel
from dpsim.batch.writing import simulate_log
from dpsim.engine.run import settled
from dpsim.parallel import Progress
from dpsim.scenario.setup import Setup
from dpsim.settings import Settings
from dpsim.simulation import prepare
from weather_data import InputError
from weather_data.clock import HOUR, to_text

from ..drift import CLASSES
from .build import build_dataset
from .dataset import Dataset
from .header import BENCHMARK_LOG, Header, SplitFigures
from .splits import Period, Split

REFERENCES = Path(__file__).with_name("references")
# The benchmarks that this simulator no longer gives, and a commit that can make each.
RETIRED = {"northsea-weather-v1": "831020e", "northsea-faults-v1": "831020e"}

# Another processor rounds differently, which may move a storm's rows from one class to the next.
TOLERANCE = 0.01
_SLACK = {"rows": 30, "episodes": 2, "days": 2}
_PROBE = HOUR
_SIMULATING = 0.75  # of the time that a build takes


class Benchmark(Settings):
    """The bundled weather over the time of `splits`, with this vessel, scenario and seed."""

    name: str
    seed: int
    vessel: Vessel
    scenario: Scenario
    splits: list[Period]
    figures: dict[Split, SplitFigures]
    probe_ticks: list[int]
    probes: dict[str, tuple[float, float]]  # what `probe` gives

    def setup(self) -> Setup:
        start = self.splits[0].start
        return prepare(vessel=self.vessel, scenario=self.scenario, start=start, seed=self.seed)


def benchmark_names() -> list[str]:
    return sorted(path.stem for path in REFERENCES.glob("*.json"))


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
        known = ", ".join([*benchmark_names(), *RETIRED])
        raise InputError(f"There is no benchmark '{name}'. The benchmarks are {known}.")
    return Benchmark.model_validate_json((REFERENCES / f"{name}.json").read_bytes())


def build_benchmark(
    name: str,
    out: str | Path,
    *,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Dataset:
    """Simulate the benchmark's log into the folder `out`, or resume it, and build its dataset.

    A build that differs from the reference figures is refused. With `overwrite`, a log that
    is there already is replaced.
    """
    benchmark = load_benchmark(name)
    _refuse(benchmark, probe_differences(benchmark))

    def part(first: float, last: float) -> Progress | None:
        return progress and (lambda done, total: progress(first + (last - first) * done / total, 1))

    path, stop = Path(out) / BENCHMARK_LOG, benchmark.splits[-1].stop
    log = simulate_log(
        path,
        benchmark.setup(),
        stop,
        workers=workers,
        overwrite=overwrite,
        progress=part(0, _SIMULATING),
    )
    return build_dataset(
        log,
        out,
        splits=benchmark.splits,
        workers=workers,
        progress=part(_SIMULATING, 1),
        certify=partial(certify, benchmark),
    )


def certify(benchmark: Benchmark, header: Header) -> Header:
    """Give `header` the benchmark's name. Figures that are not the benchmark's are an error."""
    differences = []
    for split, expected in benchmark.figures.items():
        built = header.figures[split]
        for figure, slack in _SLACK.items():
            for name, got, wanted in zip(
                CLASSES, getattr(built, figure), getattr(expected, figure), strict=True
            ):
                if abs(got - wanted) > max(TOLERANCE * wanted, slack):
                    differences.append(f"{got:,} {split} {figure} of {name}, not {wanted:,}")
        got, wanted = built.mean_max_drift or 0, expected.mean_max_drift or 0
        if not math.isclose(got, wanted, rel_tol=TOLERANCE):
            differences.append(f"a mean largest {split} drift of {got:.3f} m, not {wanted:.3f}")
    _refuse(benchmark, differences)
    command = f"dpwatch dataset --benchmark {benchmark.name} --out {benchmark.name}"
    return header.model_copy(update={"benchmark": benchmark.name, "command": command})


def probe(setup: Setup, ticks: Sequence[int]) -> dict[str, tuple[float, float]]:
    """Simulate the hour from each of `ticks`, and return means and standard deviations.

    They are of the drift in each hour, and of every channel over all the hours.
    """
    hours = [settled(setup, tick)[0].advance(_PROBE) for tick in ticks]
    series = {f"drift from {to_text(t)}": h["drift"] for t, h in zip(ticks, hours, strict=True)}
    series |= {name: np.concatenate([hour[name] for hour in hours]) for name in hours[0]}
    return {
        name: (float(f"{values.mean(dtype=float):.6g}"), float(f"{values.std(dtype=float):.6g}"))
        for name, values in series.items()
    }


def probe_differences(benchmark: Benchmark) -> list[str]:
    """Say where a few hours simulated now differ from the reference by 1% of their deviation."""
    found = probe(benchmark.setup(), benchmark.probe_ticks)
    return [
        f"{name} with mean and deviation {found.get(name)}, not {wanted}"
        for name, wanted in benchmark.probes.items()
        if not np.allclose(found.get(name, np.nan), wanted, 1e-5, TOLERANCE * wanted[1])
    ]


def freeze(name: str, dataset: Dataset) -> Path:
    """Ship `dataset`, built from one log of the bundled weather, as a new benchmark."""
    log = dataset.open_log()
    rows = dataset.rows("test", ["tick", "max_drift"]).sort_values(["max_drift", "tick"])
    # From the calmest sea to one of 5 m drift, and the first time that each event happens.
    rows = rows[rows["max_drift"] < 6]
    ticks = rows["tick"].iloc[[0, len(rows) // 2, len(rows) * 9 // 10, -1]].tolist()
    ticks += {each.event.kind: each.start for each in log.events[::-1]}.values()
    benchmark = Benchmark(
        name=name,
        seed=log.seed,
        vessel=log.vessel,
        scenario=log.scenario,
        splits=dataset.splits,
        figures=dataset.header.figures,
        probe_ticks=ticks,
        probes=probe(log.setup, ticks),
    )
    REFERENCES.mkdir(exist_ok=True)
    path = REFERENCES / f"{name}.json"
    with path.open("x", encoding="utf-8") as file:  # a name that is out never changes
        file.write(benchmark.model_dump_json(indent=1) + "\n")
    return path


def _refuse(benchmark: Benchmark, differences: list[str]) -> None:
    if differences:
        raise InputError(
            f"This installation does not reproduce {benchmark.name}: it gives "
            f"{'; '.join(differences[:3])}. Reinstall dpwatch with its pinned libraries. If the "
            "simulator was changed on purpose, the benchmark needs a new version."
        )
