"""Remake the bundled model: `python -m agent.bundling FOLDER`.

FOLDER takes the logs and datasets, about 20 GB, and the model as FOLDER/model. An interrupted run
resumes. Only the first 80% of the bundled weather is simulated.
"""

import sys
from pathlib import Path

import dpsim
from weather_data import Weather
from weather_data.clock import DAY

from .dataset.build import build_dataset
from .dataset.splits import plan_splits
from .training import train

SCENARIOS = {101: "default", 102: "default", 103: "faults", 104: "faults"}  # by seed


def remake(folder: Path) -> None:
    weather = Weather.bundled()
    splits = plan_splits([weather.spans])
    days = (splits[-1].start - weather.start) / DAY
    datasets = []
    for seed, scenario in SCENARIOS.items():
        print(f"Simulating {days:.0f} days of the {scenario} scenario with seed {seed}", flush=True)
        log = dpsim.simulate(folder / f"{seed}.zarr", scenario=scenario, days=days, seed=seed)
        datasets.append(build_dataset(log, folder / str(seed), splits=splits))
    train(datasets, folder / "model")
    print(f"Copy the files of {folder / 'model'} to agent/predictor/bundled_model.")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    remake(Path(sys.argv[1]))
