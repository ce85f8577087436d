"""Run a study's tasks, and keep the finished ones in the user's cache until all are done."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from weather_data.cache import Cache
from weather_data.clock import HOUR

from ..batch.writing import header_of
from ..log.layout import plan
from ..parallel import Progress, TaskRunner
from ..scenario.setup import Setup
from .hours import FIGURES, segment_figures


def simulate_figures(
    setups: list[Setup], hours: int, run_tasks: TaskRunner, progress: Progress | None
) -> NDArray[np.float32]:
    """Simulate `hours` of each setup, in the same segments as its log would have.

    Args:
        setups: The cases of the study, which differ only in their seed and scenario.
        progress: It is called with the tasks done and the tasks in all.

    Returns:
        Each hour's figures, with the shape (FIGURES, setups, hours).
    """
    start, stop = setups[0].start, setups[0].start + hours * HOUR
    tasks = list(product(range(len(setups)), plan(start, stop)))
    table = np.zeros((len(FIGURES), len(setups), hours), np.float32)
    done = np.zeros(len(tasks), bool)
    first = header_of(setups[0], stop)
    cases = [(setup.seed, setup.scenario.model_dump_json()) for setup in setups]
    key = first["identity"], first["fingerprint"], cases
    cache = Cache("studies", key, table=table, done=done)
    left = np.flatnonzero(~done)

    def keep(number: int, figures: NDArray[np.float32]) -> None:
        index, segment = tasks[left[number]]
        hour = (segment.start - start) // HOUR
        table[:, index, hour : hour + figures.shape[1]] = figures
        done[left[number]] = True
        cache.checkpoint()
        if progress:
            progress(int(done.sum()), len(done))

    try:
        run_tasks(segment_figures, setups, [tasks[number] for number in left], keep)
    except BaseException:
        cache.save()
        raise
    cache.discard()
    return table
