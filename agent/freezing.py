"""Freeze a new version of a named benchmark: `python -m agent.freezing NAME FOLDER`.

NAME is northsea-weather, northsea-faults or fleet, with the new version, as in fleet-v2. The
dataset is built in FOLDER. Its figures and the oracle's are then written into the package. An
interrupted run resumes.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from dpsim import SimulatedLog, load_scenario, load_vessel
from dpsim.engine.run import LEAD_IN
from weather_data import InputError, Weather
from weather_data.clock import DAY, HOUR

from .benchmark import references
from .benchmark.building import build_recipe
from .benchmark.recipes import FleetRecipe, Recipe, SiteRecipe
from .benchmark.references import Benchmark, ProbedHour
from .dataset.dataset import Dataset
from .dataset.splits import Split, plan_splits
from .evaluation import oracle
from .evaluation.trial import Trial

_FLEET_SEED = 2027  # The bundled model's fleet has the seed 0, and benchmarks/fleet.py has 2017.
_FLEET_HOURS = 48
# A log has about one episode over 10 m, and the test split is to have 100 or more.
_FLEET: dict[Split, int] = {"train": 170, "validation": 30, "calibration": 30, "test": 110}
# Where the vessel cannot hold, the rounding of another processor grows until the tracks differ.
_PROBED_DRIFT = 6  # m
_PROBED_QUANTILES = 0, 0.5, 0.9, 1  # of the test rows' largest drift, among those under that


def _site(scenario: str) -> SiteRecipe:
    splits = plan_splits([Weather.bundled().spans])
    return SiteRecipe(seed=0, vessel=load_vessel(), scenario=load_scenario(scenario), splits=splits)


def _fleet() -> FleetRecipe:
    weather = Weather.bundled()
    test = plan_splits([weather.spans])[-1]
    # A run begins on the hour, and its first weather is interpolated from earlier records too.
    clear = (test.start + DAY) // HOUR * HOUR
    return FleetRecipe(
        seed=_FLEET_SEED,
        hours=_FLEET_HOURS,
        vessels=_FLEET,
        seen_weather=(weather.start, test.start),
        test_weather=(clear, test.stop),
    )


RECIPES: dict[str, Callable[[], Recipe]] = {
    "northsea-weather": partial(_site, "default"),
    "northsea-faults": partial(_site, "faults"),
    "fleet": _fleet,
}


def freeze(
    name: str, recipe: Recipe, folder: Path, reruns: int = oracle.RERUNS, workers: int | None = None
) -> None:
    """Build `recipe` in `folder`, and ship its figures and the oracle's under a new `name`."""
    if name in [*references.benchmark_names(), *references.RETIRED]:
        raise InputError(f"{name} is frozen already, and never changes. Give the next version.")
    dataset = build_recipe(recipe, folder, workers)
    trial = Trial(dataset, "test", resamples=0)
    oracle.ship_tallies(name, trial, oracle.tallies(trial, reruns, workers=workers))
    probed = _hours_to_probe(dataset)
    benchmark = Benchmark(
        name=name,
        recipe=recipe,
        figures=dataset.header.figures,
        probed_hours=probed,
        probes=references.probe(recipe, probed),
    )
    text = benchmark.model_dump_json(indent=1) + "\n"
    references.reference_file(name).write_text(text, encoding="utf-8")


def _hours_to_probe(dataset: Dataset) -> list[ProbedHour]:
    """Choose hours from the calmest to one of 5 m drift, and the mildest of each kind of event."""
    rows = dataset.rows("test", ["log", "tick", "max_drift"])
    rows = rows[rows["max_drift"] < _PROBED_DRIFT].sort_values(["max_drift", "log", "tick"])
    places = [round(share * (len(rows) - 1)) for share in _PROBED_QUANTILES]
    probed = [ProbedHour(*row) for row in rows[["log", "tick"]].iloc[places].to_numpy().tolist()]
    events = []
    for number in range(len(dataset.logs)):
        log = dataset.open_log(number)
        assert isinstance(log, SimulatedLog)
        for start, _, event in log.events:
            drift = log.read(start - LEAD_IN, start + HOUR, ["drift"])["drift"]
            events.append((np.nanmax(drift), event.kind, ProbedHour(number, start)))
    mildest = {kind: hour for _, kind, hour in sorted(events, reverse=True)}
    return [*probed, *sorted(mildest.values())]


def main() -> None:
    parser = argparse.ArgumentParser("python -m agent.freezing", description=__doc__)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--workers", type=int, help="default: one thread for each core")
    options = parser.parse_args()
    family, _, version = options.name.rpartition("-v")
    if family not in RECIPES or not version.isdigit():
        parser.error(f"NAME must be one of {', '.join(RECIPES)}, then -v and a number.")
    print("Building the dataset, and then running the oracle on its test rows.", flush=True)
    try:
        freeze(options.name, RECIPES[family](), options.folder, workers=options.workers)
    except InputError as error:
        parser.exit(1, f"{error}\n")
    print(f"Commit the new files in {references.REFERENCES}.")


if __name__ == "__main__":
    main()
