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
from .hours import figure_names, segment_figures
from .job import Job


def simulate_figures(
    job: Job, setups: list[Setup], hours: int, run_tasks: TaskRunner, progress: Progress | None
) -> NDArray[np.float32]:
    """Simulate `hours` of each setup, in the same segments as its log would have.

    Args:
        job: It says which figures are wanted.
        setups: The cases of the study, which differ only in their seed and scenario.
        progress: It is called with the tasks done and the tasks in all.

    Returns:
        Each hour's figures, with the shape (figures, setups, hours).
    """
    start, stop = setups[0].start, setups[0].start + hours * HOUR
    tasks = list(product(range(len(setups)), plan(start, stop)))
    names = figure_names(job)
    table = np.zeros((len(names), len(setups), hours), np.float32)
    done = np.zeros(len(tasks), bool)
    first = header_of(setups[0], stop)
    cases = [(setup.seed, setup.scenario.model_dump_json()) for setup in setups]
    places = [(point.x, point.y, point.z) for point in job.points]
    key = first["identity"], first["fingerprint"], cases, names, places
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
        run_tasks(segment_figures, (job, setups), [tasks[number] for number in left], keep)
    except BaseException:
        cache.save()
        raise
    cache.discard()
    return table
