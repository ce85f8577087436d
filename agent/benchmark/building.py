"""Simulate the logs of a benchmark, and build its dataset from them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from dpsim.batch.writing import simulate_log
from dpsim.parallel import Progress, in_order
from weather_data import InputError

from ..dataset.build import build_dataset
from ..dataset.dataset import Dataset
from ..dataset.header import Header
from .recipes import FleetRecipe, PlannedLog, Recipe
from .references import certify, load_benchmark, probe_differences, refuse

_SIMULATING = 0.6  # of the time that a build takes


def build_benchmark(
    name: str,
    out: str | Path,
    *,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Dataset:
    """Simulate the benchmark's logs into the folder `out`, or resume them, and build its dataset.

    A build that differs from the reference figures is refused. With `overwrite`, a log that is
    there already is replaced if it has other settings or is of another simulator.
    """
    benchmark = load_benchmark(name)
    refuse(benchmark, probe_differences(benchmark))
    named = partial(certify, benchmark)
    return build_recipe(benchmark.recipe, Path(out), workers, overwrite, progress, named)


def build_recipe(
    recipe: Recipe,
    out: Path,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    certify: Callable[[Header], Header] | None = None,
) -> Dataset:
    """Simulate the logs of `recipe` and build its dataset. `certify` is as for `build_dataset`."""

    def part(first: float, last: float) -> Progress | None:
        return progress and (lambda done, total: progress(first + (last - first) * done / total, 1))

    def simulate(
        log: PlannedLog, workers: int | None = 1, progress: Progress | None = None
    ) -> Path:
        path, setup, stop = log
        write = partial(simulate_log, out / path, setup, stop, workers=workers, progress=progress)
        try:
            write()
        except InputError:
            if not overwrite:
                raise
            write(overwrite=True)
        return out / path

    # Drawing a vessel changes the process's warning filters for a moment, so no thread does that.
    logs = [recipe.log(number) for number in range(recipe.size)]
    simulating = part(0, _SIMULATING)
    build = partial(
        build_dataset, out=out, workers=workers, progress=part(_SIMULATING, 1), certify=certify
    )
    if isinstance(recipe, FleetRecipe):
        paths = list(in_order(simulate, logs, workers, simulating))
        return build(paths, vessel_splits=recipe.vessel_splits)
    return build(simulate(logs[0], workers, simulating), splits=recipe.splits)
