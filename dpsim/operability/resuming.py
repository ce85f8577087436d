"""Run a study's tasks, keeping what is finished in the user's cache until all are."""

import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from weather_data.cache import cache_folder
from weather_data.clock import HOUR
from weather_data.outputs import Format, replacing

from ..batch.writing import header_of
from ..log.documents import digest
from ..log.layout import plan
from ..parallel import Progress, TaskRunner
from ..scenario.setup import Setup
from .hours import FIGURES, segment_figures

FORMAT = Format("unfinished study", 1)
_SAVE_EVERY = 30  # s


def simulate_figures(
    setups: list[Setup], hours: int, run_tasks: TaskRunner, progress: Progress | None
) -> NDArray[np.float32]:
    """(FIGURES, setups, hours), from the segments that a log of each setup would have."""
    start = setups[0].start
    tasks = list(product(range(len(setups)), plan(start, start + hours * HOUR)))
    file = _checkpoint(setups, start + hours * HOUR)
    try:
        with np.load(file) as kept:
            table, done = kept["table"], kept["done"]
    except (OSError, BadZipFile, EOFError, ValueError):
        table = np.zeros((len(FIGURES), len(setups), hours), np.float32)
        done = np.zeros(len(tasks), bool)
    left = np.flatnonzero(~done)
    saved = time.monotonic()

    def save() -> None:
        with suppress(OSError), replacing(file) as new:  # a study needs no writable cache
            np.savez(new, table=table, done=done)

    def keep(number: int, figures: NDArray[np.float32]) -> None:
        nonlocal saved
        index, segment = tasks[left[number]]
        first = (segment.start - start) // HOUR
        table[:, index, first : first + figures.shape[1]] = figures
        done[left[number]] = True
        if time.monotonic() > saved + _SAVE_EVERY:
            save()
            saved = time.monotonic()
        if progress:
            progress(int(done.sum()), len(done))

    try:
        run_tasks(segment_figures, setups, [tasks[number] for number in left], keep)
    except BaseException:
        if done.any():
            save()
        raise
    with suppress(OSError):
        file.unlink()
    return table


def _checkpoint(setups: list[Setup], stop: int) -> Path:
    """A name that changes with the settings, the simulator and the kind of processor."""
    header = header_of(setups[0], stop)
    identity = FORMAT.stamp() | {
        "first": [header["identity"], header["fingerprint"]],
        "cases": [[setup.seed, setup.scenario.model_dump(mode="json")] for setup in setups],
    }
    folder = cache_folder()
    return folder / "studies" / f"{digest(identity)}.npz"
