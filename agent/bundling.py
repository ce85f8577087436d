"""Remake the bundled model: `python -m agent.bundling FOLDER [--vessels N] [--workers N]`.

FOLDER takes the fleet's features, about 2 GB, and the model as FOLDER/model. An interrupted run
resumes. The fleet's weather is made from the first 80% of the bundled weather.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from dpsim.parallel import Progress, in_order
from weather_data import InputError, Weather

from .advice.verdict import DEFAULT_CAP
from .dataset.splits import plan_splits
from .features import Columns
from .fleet.runs import Fleet, FleetRun, kept_in, simulated_minutes
from .predictor.familiarity import trait_ranges
from .predictor.learning import Experience, fit_model, learning_rows
from .predictor.model import FleetRecord, Model, TrainingLog, save_model
from .predictor.network import FLEET_PRESET, Preset

SEED = 0
VESSELS = 1500
RUNS = 2  # of each vessel

_HELD_OUT = 5  # One vessel in this many is kept from training.
_EVERY = 2  # One minute in this many is learned from, as neighbours share most of their horizon.


def fleet_model(
    folder: Path,
    size: int = VESSELS,
    workers: int | None = None,
    preset: Preset = FLEET_PRESET,
    progress: Progress | None = None,
) -> Model:
    """Simulate a fleet of `size` vessels into `folder`, and return the model that is fitted to it.

    The vessels that are held out choose the epoch, calibrate the network and give the cases.
    `progress` counts the runs for training, those held out, the epochs, and the runs remembered.
    """
    if size < _HELD_OUT:
        raise InputError(f"A fleet needs {_HELD_OUT} vessels or more, not {size}.")
    weather = Weather.bundled()
    allowed = weather.start, plan_splits([weather.spans])[-1].start
    fleet = Fleet(SEED, weather, allowed)
    runs = [run for number in range(size) for run in fleet.runs(number, RUNS)]
    held_out = np.arange(len(runs)) // RUNS % _HELD_OUT == 0

    def minutes_of(run: FleetRun) -> Columns:
        minutes = kept_in(folder, str(run.setup.seed), lambda: simulated_minutes(run))
        return minutes | {"log": np.array(0)}

    def simulated(chosen: Iterable[bool]) -> Iterator[Columns]:
        wanted = [run for run, is_chosen in zip(runs, chosen, strict=True) if is_chosen]
        return in_order(minutes_of, wanted, workers, progress)

    train, checked = (learning_rows(simulated(chosen), _EVERY) for chosen in (~held_out, held_out))
    well_described = [run.described == run.setup.vessel for run in runs]
    log = TrainingLog(
        identity="fleet", weather=weather.digest, scenario="fleet", seed=SEED, spans=[allowed]
    )
    experience = Experience(
        rows={"train": train, "validation": checked, "calibration": checked},
        remembered=simulated(held_out & well_described),
        logs=[log],
        credits=weather.credits,
        fleet=FleetRecord(size=size, traits=trait_ranges(run.setup.vessel for run in runs)),
    )
    return fit_model(experience, preset, DEFAULT_CAP, SEED, progress)


def _show(done: float, total: float) -> None:
    print(f"\r{done:,.0f} of {total:,.0f}", end="\n" * (done == total), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m agent.bundling", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--vessels", type=int, default=VESSELS, help=f"default: {VESSELS}")
    parser.add_argument("--workers", type=int, help="default: one thread for each core")
    options = parser.parse_args()
    out = options.folder / "model"
    print(f"Simulating {options.vessels} vessels, and then training on them.", flush=True)
    try:
        model = fleet_model(options.folder, options.vessels, options.workers, progress=_show)
        save_model(model, out)
    except InputError as error:
        parser.exit(1, f"{error}\n")
    print(f"Copy the files of {out} to agent/predictor/bundled_model.")


if __name__ == "__main__":
    main()
